"""Converts and checks the arrays that the extension cannot use in place."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def _numbers(name: str, value: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asanyarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from None
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return np.where(array.mask, np.nan, array.data) if isinstance(array, np.ma.MaskedArray) else array


def copy_of(name: str, value: ArrayLike) -> Floats:
    """What is masked becomes NaN."""
    return np.array(_numbers(name, value), dtype=np.float64, order="C")


def samples_of(value: ArrayLike, flip: bool, most: int) -> NDArray[np.float32]:
    array = _numbers("heights", value)
    if array.ndim != 2 or min(array.shape) < 2 or array.size > most:
        raise ValueError(f"heights has shape {array.shape}, but must have (rows, columns), from 4 to {most} in all")
    with np.errstate(over="ignore"):
        return np.array(array[::-1] if flip else array, dtype=np.float32, order="C")


def broadcast(names: list[str], first: Floats, second: Floats) -> tuple[Floats, ...]:
    try:
        return np.broadcast_arrays(first, second)
    except ValueError:
        raise ValueError(f"{names[0]} {first.shape} and {names[1]} {second.shape} do not broadcast together") from None


def check_out(out: object, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if out.dtype.kind != dtype.kind:
        raise TypeError(f"out holds {out.dtype}, but the answers are {dtype}")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but must have {shape}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
