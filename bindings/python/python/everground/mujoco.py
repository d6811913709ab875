"""Endless ground in MuJoCo: a height field and solids that follow a robot."""

import math
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from everground import Terrain, _world_geom
from everground._patch import around, require_z_up
from everground._solid_pool import SolidPool

__all__ = ["FollowingField"]

_MAX_CELLS = 4096

if tuple(int(part) for part in mujoco.mj_versionString().split(".")[:2]) < (4, 1):
    raise ImportError(
        f"MuJoCo {mujoco.mj_versionString()} throws a body about when it lies on many cells of a height field; "
        'run pip install "mujoco>=4.1"'
    )


class FollowingField:
    """Adds a height field and the solids on it to a spec, before it is compiled. Call `follow` before each step.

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
        solids: int | bool = True,
        **geom: Any,
    ) -> None:
        """There is always ground within `reach` metres of the followed place, along each axis.

        MuJoCo has no holes, so they are pits of `hole_depth`. `solids` is how many trunks, boulders, walls and
        decks the model has room for: `True` for a number that suits the reach, and `False` for none.
        Other keywords, such as `friction`, go to the geoms, which take nothing from the model's `<default>`.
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
        """That of the height field and its geom."""
        self._hole_depth, self._cell_size = hole_depth, terrain.cell_size
        # It is half as wide again, so it moves once in each half of a reach.
        columns, rows = (2 * math.ceil(1.5 * reach / size) for size in terrain.cell_size)
        self._cells = (columns, rows)
        self._half = np.multiply(self._cells, terrain.cell_size) / 2
        self._slack = self._half - reach
        self._has_own_masks = "contype" in geom or "conaffinity" in geom
        self._shown: tuple[Terrain, mujoco.MjModel] | None = None
        self._position = np.zeros(3)
        self._solids = SolidPool(name, reach, solids)
        _world_geom.add_field(spec, name, self._cells, geom)
        self._solids.add_to(spec, geom)

    def follow(self, model: mujoco.MjModel, data: mujoco.MjData, place: ArrayLike) -> bool:
        """Keeps ground under an (X, Y) or (X, Y, Z). Returns whether the heights changed, for `redraw`.

        The heights are in the model, so simulations that run at the same time need a model and a field each.
        """
        x, y = np.asarray(place)[:2]
        is_near = abs(x - self._position[0]) <= self._slack[0] and abs(y - self._position[1]) <= self._slack[1]
        must_move = not is_near or self._shown != (self.terrain, model)
        if must_move:
            self._check(model)
            self._fill(model, data, place)
        self._solids.follow(self.terrain, model, data, x, y)
        return must_move

    def recentre(self) -> None:
        """Makes the next `follow` start afresh. A run then repeats to the bit, wherever the one before it ended."""
        self._shown = None
        self._solids.recentre()

    def redraw(self, model: mujoco.MjModel, view: Any) -> None:
        """Sends the heights to what draws its own copy of them: a `Renderer`, a passive viewer or an `MjrContext`."""
        index = model.hfield(self.name).id
        if hasattr(view, "update_hfield"):
            view.update_hfield(index)
        elif isinstance(view, mujoco.MjrContext):
            mujoco.mjr_uploadHField(model, view, index)
        elif hasattr(view, "_mjr_context"):
            # A renderer has no method for it.
            if view._gl_context:
                view._gl_context.make_current()
            mujoco.mjr_uploadHField(model, view._mjr_context, index)
        else:
            raise TypeError(
                f"view is a {type(view).__name__}, but must be a Renderer, a passive viewer or an MjrContext"
            )

    def _check(self, model: mujoco.MjModel) -> None:
        require_z_up(self.terrain)
        if self.terrain.cell_size != self._cell_size:
            raise ValueError(f"the terrain's cells are {self.terrain.cell_size}, but the field has {self._cell_size}")
        if mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, self.name) < 0:
            raise ValueError(f"the model has no geom {self.name!r}; compile the spec after making the FollowingField")
        if not self._has_own_masks and _world_geom.is_untouchable(model, self.name):
            raise ValueError(
                "no moving geom collides with the field, so the robot would fall through it; give FollowingField "
                "the contype and conaffinity of the model's floor, or the name that its <pair>s use"
            )

    def _fill(self, model: mujoco.MjModel, data: mujoco.MjData, place: ArrayLike) -> None:
        corner, heights = around(self.terrain, place, self._cells)
        holes = np.isnan(heights)
        low = self.terrain.height_range[0] if holes.all() else float(np.nanmin(heights))
        low = math.floor(low - self._hole_depth * holes.any())
        rises = np.where(holes, 0.0, heights.astype(np.float64) - low)
        # A power of two scales exactly.
        span = 2.0 ** math.ceil(math.log2(max(rises.max(), 1)))
        model.hfield(self.name).data[:] = rises / span
        self._position = np.array([*(corner + self._half), low])
        _world_geom.place_field(model, data, self.name, self._position, self._half, span)
        _world_geom.refit(model, data, model.geom(self.name).id)
        self._shown = (self.terrain, model)
