"""Edits in the user's axes. The library checks their keys."""

import math
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from everground._arrays import copy_of

_Keys = list[tuple[str, Any]]
_PLACES = ("centre", "points", "slope")
_AREAS = ("raise", "lower", "trench", "flatten", "hole", "paint", "clear")
_POINT_AXES = {"road": "XYZ", "bridge": "XYZ"} | dict.fromkeys(_AREAS, "XY")


class Edit:
    """One change to a place, for `Terrain.edited`, along the axes of the terrain that it is applied to.

    Its kinds and keys are those of a recipe's `[[edit]]`:

        Edit("trench", points=[(0, 0), (30, 5)], width=2, depth=1, material="dirt")

    A recipe's `turn` is degrees clockwise. `yaw` may stand in for it, in radians anticlockwise, as a `Prop` has it.
    """

    def __init__(self, kind: str, **keys: Any) -> None:
        self._keys: dict[str, Any] = {}
        for spelling, value in [("kind", kind), *keys.items()]:
            # As the library reads it, so that no spelling of a place is left in the wrong axes.
            name = spelling.strip().lower().replace("-", "_")
            if name in self._keys and value is not None:
                raise TypeError(f"{name} is spelt in two ways; keep to one")
            if value is not None:
                self._keys[name] = _plain(name, value)
        if "yaw" in self._keys and ("turn" in self._keys or not isinstance(self._keys["yaw"], float)):
            raise TypeError("yaw is one number of radians, and stands in for turn")

    @staticmethod
    def crater(centre: ArrayLike, radius: float, depth: float, **keys: Any) -> "Edit":
        """A bowl that is `depth` deep at its centre, with a rim at `radius`."""
        return Edit("crater", centre=centre, radius=radius, depth=depth, **keys)

    @staticmethod
    def flatten(centre: ArrayLike, radius: float, height: float, **keys: Any) -> "Edit":
        """Level ground inside `radius`, blended into the land outside it."""
        return Edit("flatten", centre=centre, radius=radius, height=height, **keys)

    def __repr__(self) -> str:
        keys = [f"{name}={value!r}" for name, value in self._keys.items() if name != "kind"]
        return f"Edit({', '.join([repr(self._keys['kind']), *keys])})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Edit) and self._keys == other._keys

    def _with_y_up(self, up: str, *, mirrored: bool) -> _Keys:
        keys = dict(self._keys)
        if "yaw" in keys:
            keys["turn"] = -math.degrees(keys.pop("yaw")) % 360
        if up == "z":
            _check_points(keys)
            keys |= {name: _y_up(keys[name], mirrored) for name in _PLACES if name in keys}
            if "size" in keys:
                keys["size"] = _y_up(keys["size"], mirrored=False)
        return list(keys.items())


def _check_points(keys: dict[str, Any]) -> None:
    """The library's own message would ask for points with Y up."""
    axes = _POINT_AXES.get(str(keys["kind"]).strip().lower())
    if axes and "points" in keys and np.shape(keys["points"])[1:] != (len(axes),):
        raise ValueError(f"points has shape {np.shape(keys['points'])}, but must be a list of ({', '.join(axes)})")


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    return value if isinstance(value, str) else copy_of(name, value).tolist()


def _y_up(value: Any, mirrored: bool) -> Any:
    match value:
        case [float(x), float(y)]:
            return [x, 0.0 - y if mirrored else y]
        case [float(x), float(y), float(z)]:
            return [x, z, 0.0 - y if mirrored else y]
        case list():
            return [_y_up(each, mirrored) for each in value]
    return value


def with_y_up(edits: Iterable[object], up: str, mirrored: bool) -> list[str | _Keys]:
    """Those that are not `mirrored` keep the user's signs. They have the same faults, so they serve for messages."""
    plain: list[str | _Keys] = []
    for edit in edits:
        if not isinstance(edit, Edit | str):
            raise TypeError(f"an edit is an Edit or its line of text, not {type(edit).__name__}; unpack a list with *")
        plain.append(edit if isinstance(edit, str) else edit._with_y_up(up, mirrored=mirrored))
    return plain
