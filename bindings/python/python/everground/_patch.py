"""The vertices around a place, for simulators that take their own grids and meshes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from everground import Terrain
from everground._arrays import Floats


def require_z_up(terrain: Terrain) -> None:
    if terrain.up != "z":
        raise ValueError('the simulator has Z up, so make the terrain with up="z"')


def around(terrain: Terrain, place: ArrayLike, cells: tuple[int, int]) -> tuple[Floats, NDArray[np.float32]]:
    """The least corner and the heights of a rectangle of so many cells along X and Y, centred as nearly as can be."""
    origin = np.zeros(2) if terrain.is_endless else np.array(terrain.extent[0])
    middle = (np.asarray(place, np.float64)[:2] - origin) / terrain.cell_size
    if not np.isfinite(middle).all():
        raise ValueError(f"the place is {place!r}, but must be finite")
    first = np.rint(middle - np.divide(cells, 2))
    heights = terrain.fill_grid((int(first[0]), int(first[1])), (cells[1] + 1, cells[0] + 1))
    return origin + first * terrain.cell_size, heights
