"""Endless ground in MuJoCo: a height field that follows a robot."""

import math
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from everground import Terrain
from everground._patch import around, require_z_up

__all__ = ["FollowingField"]

_MAX_CELLS = 4096
_BASE = 1.0
"""Metres of solid under the field's lowest vertex."""


class FollowingField:
    """Adds a height field to a spec, before it is compiled. Call `follow` before each step.

    The field moves by whole cells, so the triangles under the robot stay as they were.
    """

    def __init__(
        self,
        terrain: Terrain,
        spec: mujoco.MjSpec,
        reach: float = 4.0,
        *,
        name: str = "everground",
        hole_depth: float = 10.0,
        **geom: Any,
    ) -> None:
        """There is always ground within `reach` metres of the followed place, along each axis.

        MuJoCo has no holes, so they are pits of `hole_depth`. Other keywords, such as `friction`, go to the geom.
        """
        require_z_up(terrain)
        most = _MAX_CELLS * min(terrain.cell_size) / 3
        if not 0 < reach <= most:
            raise ValueError(f"reach is {reach}, but must be above 0 and at most {most:g} m on these cells")
        if not 0 <= hole_depth <= 1e4:
            raise ValueError(f"hole_depth is {hole_depth}, but must be from 0 to 10000")
        self.terrain = terrain
        """Replace it with an edited one, and the next `follow` shows the edit."""
        self.name = name
        """That of the height field, its geom and its mocap body."""
        self._hole_depth, self._cell_size = hole_depth, terrain.cell_size
        # It is half as wide again, so it moves once in each half of a reach.
        columns, rows = (2 * math.ceil(1.5 * reach / size) for size in terrain.cell_size)
        self._cells = (columns, rows)
        self._half = np.multiply(self._cells, terrain.cell_size) / 2
        self._slack = self._half - reach
        # MuJoCo fixes its bounds when it compiles, so this leaves room for edits. A power of two scales exactly.
        low, high = terrain.height_range
        self._span = 2.0 ** math.ceil(math.log2(2 * (high - low + hole_depth) + 100))
        self._shown: tuple[Terrain, mujoco.MjModel] | None = None
        self._position = np.zeros(3)

        flat = np.zeros((rows + 1) * (columns + 1), np.float32)
        spec.add_hfield(
            name=name, nrow=rows + 1, ncol=columns + 1, size=[*self._half, self._span, _BASE], userdata=flat
        )
        body = spec.worldbody.add_body(name=name, mocap=True)
        body.add_geom(name=name, type=mujoco.mjtGeom.mjGEOM_HFIELD, hfieldname=name, **geom)

    def follow(self, model: mujoco.MjModel, data: mujoco.MjData, place: ArrayLike) -> bool:
        """Keeps ground under an (X, Y) or (X, Y, Z). Returns whether the heights changed, for a viewer.

        The heights are in the model, so each simulation needs a model of its own.
        """
        x, y = np.asarray(place)[:2]
        is_near = abs(x - self._position[0]) <= self._slack[0] and abs(y - self._position[1]) <= self._slack[1]
        is_stale = not is_near or self._shown != (self.terrain, model)
        if is_stale:
            self._fill(model, place)
        # Every time, since a reset of the data takes a mocap body home.
        data.mocap_pos[model.body(self.name).mocapid[0]] = self._position
        return is_stale

    def _fill(self, model: mujoco.MjModel, place: ArrayLike) -> None:
        require_z_up(self.terrain)
        if self.terrain.cell_size != self._cell_size:
            raise ValueError(f"the terrain's cells are {self.terrain.cell_size}, but the field has {self._cell_size}")
        corner, heights = around(self.terrain, place, self._cells)
        holes = np.isnan(heights)
        low = self.terrain.height_range[0] if holes.all() else float(np.nanmin(heights))
        low = math.floor(low - self._hole_depth * holes.any())
        levels = np.where(holes, 0.0, (heights.astype(np.float64) - low) / self._span)
        if levels.max() > 1:
            raise ValueError(f"the ground here spans over {self._span} m, so it needs a new FollowingField")
        model.hfield(self.name).data[:] = levels
        self._position[:] = [*(corner + self._half), low]
        self._shown = (self.terrain, model)
