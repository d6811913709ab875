"""What rays have met, and a camera's frames of that."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from everground._arrays import Floats, copy_of

if TYPE_CHECKING:
    from everground import Terrain

Solids = tuple[NDArray[np.uintp], NDArray[np.uintp], list[int], list[int], list[str]]
"""The rays that met a solid, and the row of each in three lists: of surfaces, kinds and ids."""

_MAX_PIXELS = 1 << 26
_SUN_REACH = 50e3
"""Metres within which land casts a shadow."""
_LIFT = 1e-3
"""Metres from a surface at which the way to the sun starts."""


class _HitArrays(NamedTuple):
    distance: Floats
    point: Floats
    normal: Floats


class Hits(_HitArrays):
    """Points that were found. A miss has the distance inf, and NaN for the rest.

    Where the question had NaN in it, so has the distance. A label is worked out when it is first read.
    """

    _terrain: "Terrain | None" = None
    _solids: Solids | None = None

    @property
    def hit(self) -> NDArray[np.bool_]:
        """False for a miss, and masked where the distance is NaN."""
        hit, unknown = np.isfinite(self.distance), np.isnan(self.distance)
        return np.ma.MaskedArray(hit, unknown) if unknown.any() else hit

    @cached_property
    def surface(self) -> NDArray[np.int8]:
        """Indices into SURFACES. It is -1 for a miss and for a trunk."""
        terrain = self._found_on()
        return self._with_solids(terrain.surfaces(self.point[..., [0, 1 if terrain.up == "z" else 2]]), 0)

    @cached_property
    def kind(self) -> NDArray[np.int8]:
        """Indices into KINDS, for a prop or a structure. It is -1 for a miss and for the ground."""
        return self._with_solids(np.full(self.distance.shape, -1, np.int8), 1)

    @cached_property
    def id(self) -> NDArray[np.object_]:
        """The `id` of the prop or the structure. It is "" for a miss and for the ground."""
        return self._with_solids(np.full(self.distance.shape, "", object), 2)

    def __getstate__(self) -> dict[str, Any] | None:
        """A terrain's samples could be far larger than the labels."""
        return vars(self) if self._terrain is None else {key: getattr(self, key) for key in ("surface", "kind", "id")}

    def _found_on(self) -> "Terrain":
        if self._terrain is None:
            raise AttributeError("only the Hits that a query returns have labels")
        return self._terrain

    def _with_solids(self, labels: NDArray[Any], column: int) -> NDArray[Any]:
        self._found_on()
        if self._solids is not None:
            rays, rows, *columns = self._solids
            labels.flat[rays.astype(np.intp)] = np.array(columns[column], labels.dtype)[rows]
        return labels


def new_hits(arrays: tuple[Floats, Floats, Floats], solids: Solids | None, terrain: "Terrain") -> Hits:
    # A named tuple's own constructor is slower.
    hits = tuple.__new__(Hits, arrays)
    hits._solids, hits._terrain = solids, terrain
    return hits


class Frames(NamedTuple):
    """What cameras see. Each array has the shape of the poses, then (rows, columns) from the top left."""

    depth: Floats
    """Metres along the camera's axis. The sky's is inf."""
    point: Floats
    normal: Floats
    surface: NDArray[np.int8]
    kind: NDArray[np.int8]
    id: NDArray[np.object_]
    shadow: NDArray[np.bool_] | None
    """Whether the sun is hidden from the point, or behind its face. It is None with no sun."""


def camera(
    terrain: "Terrain",
    poses: tuple[ArrayLike, ArrayLike],
    size: tuple[int, int],
    fov: float,
    max_distance: float,
    sun: ArrayLike | None,
    props: bool,
) -> Frames:
    columns, rows = size
    count = math.prod(copy_of("positions", poses[0]).shape[:-1])
    if min(size) < 1 or max(count, 1) * columns * rows > _MAX_PIXELS:
        raise ValueError(f"size is {size} for {count} poses, but a call may have from 1 to {_MAX_PIXELS} pixels")
    if not 0 < fov < math.pi:
        raise ValueError(f"fov is {fov}, but must be in radians, above 0 and below π")
    to_sun = None if sun is None else _unit(sun)
    pixel = 2 * math.tan(fov / 2) / rows
    right, up = np.meshgrid(np.arange(columns) - (columns - 1) / 2, (rows - 1) / 2 - np.arange(rows))
    across = [-right * pixel, up * pixel] if terrain.up == "z" else [up * pixel, right * pixel]
    beams = np.stack([np.ones_like(up), *across], axis=-1)
    hits = terrain._beams(*poses, beams, max_distance, props)
    depth = hits.distance / np.linalg.norm(beams, axis=-1)
    shadow = None if to_sun is None else _shadow(terrain, hits, to_sun, props)
    return Frames(depth, hits.point, hits.normal, hits.surface, hits.kind, hits.id, shadow)


def _unit(sun: ArrayLike) -> Floats:
    way = copy_of("sun", sun)
    if way.shape != (3,) or not 0 < np.linalg.norm(way) < np.inf:
        raise ValueError(f"sun is {sun!r}, but must be three numbers that point towards it")
    return way / float(np.linalg.norm(way))


def _shadow(terrain: "Terrain", hits: Hits, to_sun: Floats, props: bool) -> NDArray[np.bool_]:
    facing = hits.normal @ to_sun
    starts = (hits.point + _LIFT * hits.normal)[facing > 0]
    shadow: NDArray[np.bool_] = facing <= 0
    shadow[facing > 0] = terrain.blocks_sight(starts, starts + _SUN_REACH * to_sun, props=props)
    return shadow
