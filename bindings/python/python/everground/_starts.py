"""Where a robot's episodes begin."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.utils.seeding import np_random
from numpy.typing import ArrayLike

from everground import Solid, Terrain
from everground._arrays import Floats, copy_of
from everground._tiles import Course, layer_of

LEVELS = 10
_STEEPEST = 0.1
"""Rise over run, from a start to the ground round it."""
_RING = np.array([(np.cos(a), np.sin(a)) for a in np.arange(8) * np.pi / 4])
"""A metre from a start."""
_CLEARING = 2.0
"""Metres from a start to the nearest solid."""
_SEARCHES = (250.0, 1000.0, 4000.0, 16_000.0, 64_000.0)
"""Metres from the terrain's middle, along each axis. The middle may be far out at sea."""


class Starts:
    """A curriculum on a course, gentle ground elsewhere, or the place that the user gives."""

    def __init__(
        self,
        terrain: Terrain,
        start: ArrayLike | None,
        level: int | None,
        obstacle: str | Sequence[str] | None,
        solids: bool,
    ) -> None:
        wants_tiles = level is not None or obstacle is not None
        if start is not None:
            if wants_tiles:
                raise ValueError("start fixes the place, so it cannot go with level or obstacle")
            given_start(terrain, start, solids)
        has_tiles = wants_tiles or (start is None and layer_of(terrain) is not None)
        self._curriculum = Curriculum(terrain, obstacle, level) if has_tiles else None
        self._start, self._solids = start, solids
        self._rng = np.random.default_rng()
        self._farthest: float | None = None
        self.info: dict[str, int] = {}
        """The episode's level, if it is one of the curriculum's."""

    def record(self, distance: float) -> None:
        """Takes the robot's metres from its start, along X or Y, after each step."""
        self._farthest = max(self._farthest or 0, distance)

    def next(self, terrain: Terrain, seed: int | None, options: dict[str, Any]) -> Floats:
        if len(options) > 1 or not set(options) <= {"level", "start"}:
            raise ValueError(f"options has {', '.join(map(repr, options))}, but may have either 'level' or 'start'")
        if seed is not None:
            # A stream of its own leaves the stock environment's noise as it is for this seed.
            self._rng = np_random(seed)[0].spawn(1)[0]
        curriculum = self._curriculum
        if "level" in options:
            if curriculum is None:
                raise ValueError("there are no levels, since the terrain is not a course or the start is fixed")
            curriculum.set_level(options["level"])
        elif curriculum and seed is not None:
            curriculum.restart()
        elif curriculum and self.info and self._farthest is not None:
            curriculum.judge(self._farthest)
        self._farthest, self.info = None, {}

        start = options.get("start", self._start)
        if start is not None:
            return given_start(terrain, start, self._solids)
        if curriculum is None:
            return gentle_start(terrain, self._rng)
        self.info = {"level": curriculum.level}
        return curriculum.next_start(terrain, self._rng)


class Curriculum:
    """Fresh tiles of a level. Level 3 has difficulties from 0.3 to 0.4, and levels that a course lacks are skipped."""

    def __init__(self, terrain: Terrain, obstacle: str | Sequence[str] | None, level: int | None) -> None:
        self._course = Course(terrain, obstacle)
        self._levels = [level for level in range(LEVELS) if self._course.has(_band_of(level))]
        if not self._levels:
            raise ValueError(f"the course has no tile of {obstacle!r} near the origin")
        self.set_level(self._levels[0] if level is None else level)
        self._first_level = self.level
        self._tile_size = 0.0

    def set_level(self, level: int) -> None:
        if level not in self._levels:
            raise ValueError(f"level is {level!r}, but this course has the levels {self._levels}")
        self.level = int(level)

    def restart(self) -> None:
        self.level = self._first_level

    def judge(self, farthest: float) -> None:
        """The level rises if the robot left its tile, and falls if it did not get half as far."""
        change = 1 if farthest >= self._tile_size / 2 else -1 if farthest < self._tile_size / 4 else 0
        self.level = self._levels[min(max(self._levels.index(self.level) + change, 0), len(self._levels) - 1)]

    def next_start(self, terrain: Terrain, rng: np.random.Generator) -> Floats:
        tile = terrain.course_tiles(self._course.draw(_band_of(self.level), 1, rng)[0])
        self._tile_size = float(tile.size)
        return tile.start


def _band_of(level: int) -> tuple[float, float]:
    return level / LEVELS, (level + 1) / LEVELS


def gentle_start(terrain: Terrain, rng: np.random.Generator) -> Floats:
    """A random point of dry and nearly level ground, clear of solids."""
    low, high = np.array(terrain.extent)
    middle = (low + high) / 2
    for reach in _SEARCHES:
        # Half of a map's width is left for the robot to walk on.
        half = np.minimum(reach, (high - low) / 4)
        for count in (64, 2048):
            places = rng.uniform(middle - half, middle + half, (count, 2))
            heights, rings = terrain.heights(places), places[:, None] + _RING
            is_gentle = (np.abs(terrain.heights(rings) - heights[:, None]) <= _STEEPEST).all(axis=1)
            for place, height, ring in zip(places[is_gentle], heights[is_gentle], rings[is_gentle], strict=True):
                is_wet = (terrain.water_levels(ring) > height - _STEEPEST).any()
                if not is_wet and all(
                    _is_slight(own) for own in terrain.solids_in(place - _CLEARING, place + _CLEARING)
                ):
                    return np.array([*place, height])
    raise ValueError(f"found no dry, clear ground with a slope under {_STEEPEST} to start on; give start=(X, Y)")


def _is_slight(solid: Solid) -> bool:
    """Whether a robot can start beside it, as it can beside a stone."""
    return max(solid.size) + 2 * solid.radius < 0.3


def given_start(terrain: Terrain, start: ArrayLike, solids: bool) -> Floats:
    """The ground at an (X, Y), or the first floor below an (X, Y, Z)."""
    point = copy_of("start", start)
    if point.shape not in ((2,), (3,)) or not np.isfinite(point).all():
        raise ValueError(f"start is {start!r}, but must be a finite (X, Y) or (X, Y, Z)")
    # A point that is on a floor would count as inside it.
    above = np.array([*point[:2], (point[2] if len(point) == 3 else terrain.heights(point)) + 0.01])
    floor = terrain.cast_rays(above, (0, 0, -1), 1e5, props=solids)
    if not np.isfinite(floor.distance):
        raise ValueError(f"there is no ground under the start {start!r}: it is over a hole, off the map or underground")
    if floor.distance == 0:
        raise ValueError(f"the start {start!r} is inside a solid; to stand on that, give an (X, Y, Z) above it")
    return floor.point
