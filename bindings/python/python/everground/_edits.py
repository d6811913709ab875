"""Edits in the user's axes. The library reads and checks them as its own lines of text."""

import json
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from everground._arrays import copy_of

_PLACES = ("centre", "points", "slope")


class Edit:
    """One change to a place, for `Terrain.edited`, along the axes of the terrain that it is applied to.

    Its kinds and keys are those of a recipe's `[[edit]]`:

        Edit("trench", points=[(0, 0), (30, 5)], width=2, depth=1, material="dirt")
    """

    def __init__(self, kind: str, **keys: Any) -> None:
        self._keys = {name: _plain(name, value) for name, value in {"kind": kind, **keys}.items() if value is not None}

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

    def _line(self, up: str) -> str:
        keys = {name: _y_up(value) if up == "z" and name in _PLACES else value for name, value in self._keys.items()}
        return "{ " + ", ".join(f"{_toml(name)} = {_toml(value)}" for name, value in keys.items()) + " }"


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    return value if isinstance(value, str) else copy_of(name, value).tolist()


def _y_up(value: Any) -> Any:
    match value:
        case [float(x), float(y)]:
            return [x, 0.0 - y]
        case [float(x), float(y), float(z)]:
            return [x, z, 0.0 - y]
        case list():
            return [_y_up(each) for each in value]
    return value


def _toml(value: Any) -> str:
    # JSON's strings and truths are TOML's, and so are Python's floats and lists.
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str | bool) else repr(value)


def lines_of(edits: Iterable[object], up: str) -> list[str]:
    lines = []
    for edit in edits:
        if not isinstance(edit, Edit | str):
            raise TypeError(f"an edit is an Edit or its line of text, not {type(edit).__name__}; unpack a list with *")
        lines.append(edit if isinstance(edit, str) else edit._line(up))
    return lines
