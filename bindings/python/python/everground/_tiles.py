"""Random tiles of an obstacle course, by obstacle and difficulty."""

import itertools
import math
import operator
import tomllib
from collections.abc import Sequence
from typing import Any

import numpy as np

from everground._arrays import Floats, copy_of
from everground._native import OBSTACLES, Terrain
from everground._results import CourseTiles

_FARTHEST = 4096.0
"""Metres from the origin along each axis, within which `float32` is right to about 0.1 mm."""
_BAND = 0.1
"""A wider range of difficulties is split into bands, lest the endless plains at 0 and 1 crowd out the rest."""
_PATIENCE = 2**14
"""So many candidates with no match mean that there is none."""
_SLOP = 1e-9
"""Three tenths are not quite 0.3."""


def sample_tiles(
    terrain: Terrain,
    count: int,
    *,
    obstacle: str | Sequence[str] | None = None,
    difficulty: float | tuple[float, float] | None = None,
    rng: np.random.Generator | int | None = None,
) -> CourseTiles:
    """Random tiles within 4 km of the origin. None comes twice until all that are like it have come once.

    `obstacle` is one or several of `OBSTACLES`. `difficulty` is a least and a greatest, or one number for all within
    0.05 of it. The tiles are spread evenly over as much of that range as the course has. `rng` may be a seed.
    """
    if operator.index(count) < 0:
        raise ValueError(f"count is {count}, but must not be negative")
    course, rng = Course(terrain, obstacle), np.random.default_rng(rng)
    low, high = _range_of(difficulty)
    edges = np.linspace(low, high, max(math.ceil((high - low) / _BAND - _SLOP), 1) + 1)
    bands = [band for band in itertools.pairwise(edges) if course.has(band)]
    if not bands:
        raise ValueError(
            f"no tile{'' if obstacle is None else f' of {obstacle!r}'} within {_FARTHEST:g} m of the origin has a "
            f"difficulty from {low:g} to {high:g}; the course's are from {course.easiest:.3g} to {course.hardest:.3g}"
        )
    chosen = rng.integers(len(bands), size=count)
    places = np.empty((count, 2))
    for index, band in enumerate(bands):
        places[chosen == index] = course.draw(band, int(np.sum(chosen == index)), rng)
    return terrain.course_tiles(places)


def _range_of(difficulty: float | tuple[float, float] | None) -> tuple[float, float]:
    ends = copy_of("difficulty", (0, 1) if difficulty is None else difficulty)
    if ends.shape not in ((), (2,)) or not 0 <= ends.flat[0] <= ends.flat[-1] <= 1:
        raise ValueError(f"difficulty is {difficulty!r}, but must be from 0 to 1: a number, or a least and a greatest")
    low, high = ends if ends.shape else np.clip(ends + np.array([-_BAND, _BAND]) / 2, 0, 1)
    return float(low), float(high)


def layer_of(terrain: Terrain) -> dict[str, Any] | None:
    """The keys of the course that `course_tiles` describes."""
    layers = tomllib.loads(terrain.recipe or "").get("layer", [])
    return next((layer for layer in reversed(layers) if layer["kind"] == "course"), None)


class Course:
    """The tiles near the origin that have some obstacles.

    A band of difficulty may be one tile in a thousand, so the recipe's gradient says where to look for it.
    """

    def __init__(self, terrain: Terrain, obstacle: str | Sequence[str] | None) -> None:
        layer = layer_of(terrain)
        if layer is None:
            raise ValueError('the terrain has no tiles; take the preset "course", or a recipe with that layer')
        present = layer.get("obstacles") or OBSTACLES
        names = present if obstacle is None else [obstacle] if isinstance(obstacle, str) else list(obstacle)
        if not names or not set(names) <= set(present):
            raise ValueError(f"obstacle is {obstacle!r}, but this course has {', '.join(dict.fromkeys(present))}")
        self._terrain, self._obstacles = terrain, [OBSTACLES.index(name) for name in names]
        self._spread = layer["spread"]

        # Several are asked, since a tile with a hole in its middle has no answer.
        side = float(np.nanmax(terrain.course_tiles(np.linspace((0, 0), (_FARTHEST, _FARTHEST), 9)).size))
        most = math.floor(_FARTHEST / side - 0.5)
        steps = np.arange(-most, most + 1)
        # Columns are in the order of growing difficulty. A recipe's z is -Y.
        self._columns = steps * math.copysign(side, layer["growth_x"])
        self._rows = steps * (side if terrain.up == "y" else -side)
        self._of_columns = steps * abs(layer["growth_x"])
        self._of_rows = steps * layer["growth_z"] + layer["difficulty"]
        self.easiest = float(np.clip(self._of_columns[0] + self._of_rows.min(), 0, 1))
        self.hardest = float(np.clip(self._of_columns[-1] + self._of_rows.max() + self._spread, 0, 1))

    def has(self, band: tuple[float, float]) -> bool:
        """Whether a tile has a difficulty in the band. The answer is the same each time."""
        return len(self._find(band, 1, np.random.default_rng(0), _PATIENCE)) > 0

    def draw(self, band: tuple[float, float], count: int, rng: np.random.Generator) -> Floats:
        """The middles of tiles in a band that it `has`."""
        return np.resize(self._find(band, count, rng, math.inf), (count, 2))

    def _find(self, band: tuple[float, float], count: int, rng: np.random.Generator, patience: float) -> Floats:
        """The middles of at least so many different tiles in random order, or of all that were found."""
        low, high = band[0] - _SLOP, band[1] + _SLOP
        least = low - self._spread if low > self._spread else -np.inf
        firsts = np.searchsorted(self._of_columns, least - self._of_rows)
        lasts = np.searchsorted(self._of_columns, (high if high < 1 else np.inf) - self._of_rows)
        ends = np.cumsum(lasts - firsts)
        tries = 4 * count + 32
        while True:
            picks = rng.choice(ends[-1], min(tries, ends[-1]), replace=False)
            rows = np.searchsorted(ends, picks, side="right")
            places = np.column_stack([self._columns[lasts[rows] - (ends[rows] - picks)], self._rows[rows]])
            tiles = self._terrain.course_tiles(places)
            fits = np.isin(tiles.obstacle, self._obstacles) & (low <= tiles.difficulty) & (tiles.difficulty <= high)
            if np.count_nonzero(fits) >= count or tries >= min(ends[-1], patience):
                return places[fits]
            tries *= 4
