"""Arrays from NumPy, Warp or anything with DLPack, such as torch. Those on the device are used where they lie."""

from typing import Any

import numpy as np
import warp as wp

from everground._arrays import Floats, copy_of

Shape = tuple[int | None, ...]
"""None stands for any length."""

_FLOATS = {np.dtype(np.float32): wp.float32, np.dtype(np.float64): wp.float64}


def view(name: str, value: Any, *shapes: Shape) -> Any:
    """A Warp array of `float32` or `float64` in the value's own memory, if it can be. It has one of the shapes."""
    if isinstance(value, wp.array):
        array = value
    elif isinstance(value, np.ndarray | np.generic) or not hasattr(value, "__dlpack__"):
        array = _of_host(name, value)
    else:
        # A tensor that records gradients refuses to be shared, and Warp has no arrays without an axis.
        value = value.detach() if getattr(value, "requires_grad", False) else value
        array = wp.from_dlpack(value[None] if getattr(value, "ndim", 1) == 0 else value)
    scalar = getattr(array.dtype, "_wp_scalar_type_", array.dtype)
    if scalar not in _FLOATS.values():
        raise TypeError(f"{name} must hold float32 or float64, not {getattr(scalar, '__name__', scalar)}")
    if array.dtype is not scalar:
        array = array.view(scalar)
    if not any(_fits(array.shape, shape) for shape in shapes):
        wanted = " or ".join(str(shape).replace("None", "M") for shape in dict.fromkeys(shapes))
        raise ValueError(f"{name} has shape {array.shape}, but must have {wanted}")
    return array


def on_device(name: str, value: Any, device: Any, *shapes: Shape) -> Any:
    array = view(name, value, *shapes)
    return array if array.device == device else array.contiguous().to(device)


def on_host(name: str, value: Any, *shapes: Shape) -> Floats:
    """A copy."""
    array = view(name, value, *shapes)
    if array.device.is_cuda:
        # The copy goes by the null stream, which does not wait for a stream that torch has made.
        wp.synchronize_stream(array.device)
    return np.array(array.numpy(), np.float64)


def as_column(array: Any) -> Any:
    return array if array.ndim == 2 else _restrided(array, (array.shape[0], 1), (array.strides[0], 0))


def repeated(array: Any, shape: tuple[int, ...]) -> Any:
    """A view with more axes in front."""
    return _restrided(array, shape, (0,) * (len(shape) - array.ndim) + tuple(array.strides))


def answers(out: Any, shape: tuple[int, int], device: Any) -> Any:
    """A new array, or the user's `out` as a Warp array."""
    if out is None:
        return wp.empty(shape, dtype=wp.float32, device=device)
    is_shared = isinstance(out, wp.array) or (_is_plain(out) and out.flags.writeable)
    if not is_shared and (isinstance(out, np.ndarray) or not hasattr(out, "__dlpack__")):
        raise TypeError("out must be a writable array of float32")
    array = view("out", out, shape)
    if array.dtype is not wp.float32 or array.device != device:
        raise TypeError(f"out holds {array.dtype.__name__} on {array.device}, but the answers are float32 on {device}")
    return array


def _fits(found: tuple[int, ...], wanted: Shape) -> bool:
    return len(found) == len(wanted) and all(want in (None, size) for size, want in zip(found, wanted, strict=True))


def _is_plain(value: Any) -> bool:
    is_float = type(value) is np.ndarray and value.dtype in _FLOATS
    return is_float and value.flags.aligned and min(value.strides, default=0) >= 0


def _of_host(name: str, value: Any) -> Any:
    array = np.atleast_1d(value if _is_plain(value) else copy_of(name, value))
    if array.ndim > 3:
        raise ValueError(f"{name} has shape {array.shape}, which is too many axes")
    return _borrowed(array, array.ctypes.data, _FLOATS[array.dtype], array.shape, array.strides, "cpu")


def _restrided(array: Any, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
    return _borrowed(array, array.ptr, array.dtype, shape, strides, array.device)


def _borrowed(owner: Any, pointer: int, dtype: Any, shape: Any, strides: Any, device: Any) -> Any:
    # The deleter frees nothing, but keeps the owner alive.
    return wp.array(ptr=pointer, dtype=dtype, shape=shape, strides=strides, device=device, deleter=lambda *_: owner)
