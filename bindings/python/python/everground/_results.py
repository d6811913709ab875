"""What queries return."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from everground._arrays import Floats, check_out


class RoadPoints(NamedTuple):
    """Points of roads' centre lines, and their unit directions on the map. NaN where there is none."""

    point: Floats
    direction: Floats


class Road(NamedTuple):
    """A stretch of road."""

    points: Floats
    """(N, 3), on the middle of its surface."""
    width: float


class RoadStarts(NamedTuple):
    """Places to put vehicles, each in a right-hand lane."""

    point: Floats
    yaw: Floats
    """Along the lane, in radians anticlockwise from the first axis, as `height_scan` takes it."""


class Village(NamedTuple):
    """A village of the recipe's."""

    name: str
    centre: tuple[float, float, float]
    """On its road."""


class Solid(NamedTuple):
    """All that lies within `radius` of a turned box. A wall has no radius, and a post's box is a line."""

    centre: tuple[float, float, float]
    quaternion: tuple[float, float, float, float]
    """As (w, x, y, z)."""
    size: tuple[float, float, float]
    """The box's whole sides."""
    radius: float
    surface: str
    corners: Floats | None = None
    """A rock is the convex hull of these, (20, 3), which lie inside the box and along its axes."""


class Structure(NamedTuple):
    """A block, a bridge, a building, a field or a signpost."""

    id: str
    kind: str
    name: str
    """The kind of your own that its edit or its rule names, or else its kind."""
    position: tuple[float, float, float]
    """The middle of a block, the first point of a bridge, and for the others the middle of their floor."""
    size: tuple[float, float, float]
    yaw: float
    """Radians, anticlockwise from above, as `Edit` takes it."""
    solids: list[Solid]


class Craters(NamedTuple):
    """Craters, in metres."""

    centre: Floats
    """(N, 3), on the ground."""
    radius: Floats
    """Out to the crest of the rim."""
    depth: Floats
    """How far each lowers the ground at its centre."""


class CourseTiles(NamedTuple):
    """Tiles of an obstacle course. Where there is none, the obstacle is -1 and the rest NaN."""

    obstacle: NDArray[np.int8]
    """Indices into OBSTACLES."""
    difficulty: Floats
    """From 0 to 1."""
    start: Floats
    """The middle of the level platform, on the ground."""
    size: Floats
    """The side, in metres."""


class Prop(NamedTuple):
    """A tree, bush, boulder or rock."""

    id: str
    kind: str
    name: str
    """That of its rule in the recipe, or else its kind."""
    position: tuple[float, float, float]
    """Its foot."""
    height: float
    radius: float
    """That of its trunk, or of the ball of a boulder or round a rock."""
    yaw: float
    """Radians, anticlockwise from above, as `Edit` takes it."""
    variety: float
    """From 0 to 1, for choosing a model."""


class Export(NamedTuple):
    """The files that were written, and what you need to know to load them."""

    files: list[Path]
    notes: list[str]


@dataclass(frozen=True, eq=False)
class ReliefMap:
    """A picture, which shows in a notebook, or by `imshow(map.pixels, extent=map.extent)`."""

    pixels: NDArray[np.uint8] = field(repr=False)
    """sRGB, of shape (rows, columns, 3)."""
    extent: tuple[float, float, float, float]
    """The left, right, bottom and top edges, in metres."""
    png: bytes = field(repr=False)

    def _repr_png_(self) -> bytes:
        return self.png


def sight_lines(blocked: Floats, out: NDArray[Any] | None) -> NDArray[Any]:
    """From 1, 0 and NaN. Truths have no NaN, so theirs is a mask."""
    if out is None:
        return np.ma.MaskedArray(blocked != 0, np.isnan(blocked))
    if isinstance(out, np.ndarray) and out.dtype == bool:
        raise ValueError("a start or an end is not finite, which an out of bool cannot show; give an out of floats")
    check_out(out, blocked.shape, blocked.dtype)
    out[...] = blocked
    return out


def road_points(table: Floats) -> RoadPoints:
    return RoadPoints(table[..., :3], table[..., 3:])


def course_tiles(table: Floats) -> CourseTiles:
    obstacle = np.where(np.isnan(table[..., 0]), -1, table[..., 0]).astype(np.int8)
    return CourseTiles(obstacle, table[..., 1], table[..., 2:5], table[..., 5])
