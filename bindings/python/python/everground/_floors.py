"""What a robot would stand on: the ground, or a deck or a block, but not one that is over its head."""

import numpy as np

from everground import Terrain
from everground._arrays import Floats

DEEPEST = 5.0
"""Metres under a robot at which anything lower is read, and a hole too."""
HIGHEST = 1.0
"""Metres over a robot at which anything higher is read."""
_GAP_DEPTH = 0.5
"""A gap is more than so many metres below both its sides. A course's boxes are not."""
_SPOKES = np.einsum(
    "s,ak,r->sark", [1, -1], [(np.cos(a), np.sin(a)) for a in np.arange(4) * np.pi / 4], [0.3, 0.6, 0.9]
)
"""Where to look for a gap's sides, in metres: (side, direction, distance, 2)."""
_AROUND = np.vstack([(0, 0), _SPOKES.reshape(-1, 2)])
_UP, _DOWN = np.array([0.0, 0, 1]), np.array([0.0, 0, -1])


def drops(terrain: Terrain, places: Floats, height: float, farthest: float, solids: bool) -> Floats:
    """How far the floors at (N, 2) places are below a height: 0 inside a wall or a hill, and at most `farthest`."""
    origins = np.empty((len(places), 3))
    origins[:, :2], origins[:, 2] = places, height
    distances = np.fmin(terrain.cast_rays(origins, _DOWN, farthest, props=solids).distance, farthest)
    # A ray that starts underground meets nothing.
    return np.where(terrain.heights(places) >= height, 0.0, distances)


def ground_under(terrain: Terrain, point: Floats, solids: bool) -> float:
    """The height of the floor below a point. Over a gap that legs can span, it is that of the gap's lower side."""
    found = drops(terrain, point[:2] + _AROUND, point[2], DEEPEST, solids)
    below, beside = found[0], found[1:].reshape(_SPOKES.shape[:3])
    across = np.where(beside > 0, beside, DEEPEST).min(axis=2).max(axis=0).min()
    return float(point[2] - (across if below - across > _GAP_DEPTH else below))


def scan(terrain: Terrain, point: Floats, places: Floats, solids: bool) -> Floats:
    """The heights of the floors at places round a point, less the point's."""
    # The rays start just under any ceiling.
    headroom = float(np.fmin(0.99 * terrain.cast_rays(point, _UP, 2 * HIGHEST, props=solids).distance, HIGHEST))
    return np.maximum(headroom - drops(terrain, places, point[2] + headroom, HIGHEST + DEEPEST, solids), -DEEPEST)
