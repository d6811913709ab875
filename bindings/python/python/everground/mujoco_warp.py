"""Endless ground in mujoco-warp: a height field for each world, which follows its robot."""

from typing import Any

import mujoco
import numpy as np
import warp as wp

from everground import _world_geom
from everground.warp import Windows, _fields

__all__ = ["FollowingFields"]


class FollowingFields:
    """Adds a height field to a spec, before it is compiled. Then `attach` gives each world its own.

    A field is its window's vertices, so the triangles under a robot stay as they were when it moves.
    """

    def __init__(
        self, windows: Windows, spec: mujoco.MjSpec, *, name: str = "everground", hole_depth: float = 10.0, **geom: Any
    ) -> None:
        """MuJoCo has no holes, so they are pits of `hole_depth`. Other keywords, such as `friction`, go to the geom."""
        if not 0 <= hole_depth <= 1e4:
            raise ValueError(f"hole_depth is {hole_depth}, but must be from 0 to 10000")
        self.windows = windows
        self.name = name
        """That of the height field and its geom."""
        self._hole_depth = hole_depth
        self._has_own_masks = "contype" in geom or "conaffinity" in geom
        self._columns, self._rows = (int(count) for count in windows.ground.vertices)
        self._simulator: tuple[Any, Any] | None = None
        _world_geom.add_field(spec, name, (self._columns - 1, self._rows - 1), geom)

    def attach(self, model: mujoco.MjModel, warp_model: Any, warp_data: Any) -> None:
        """Takes the compiled model, and what `put_model` and `make_data` made of it. Call it before any step."""
        self._check(model, warp_model, warp_data)
        worlds, device = self.windows.count, self.windows.device
        geom, vertices = model.geom(self.name).id, self._rows * self._columns

        def for_each_world(array: Any) -> Any:
            rows = np.broadcast_to(array.numpy(), (worlds, *array.numpy().shape[1:]))
            return wp.array(np.ascontiguousarray(rows), dtype=array.dtype, device=device)

        # The worlds' fields go after those that the model has.
        first_field, first_vertex = warp_model.hfield_size.size, warp_model.hfield_data.size
        added = {
            "hfield_size": np.tile(model.hfield(self.name).size, (worlds, 1)),
            "hfield_nrow": np.full(worlds, self._rows),
            "hfield_ncol": np.full(worlds, self._columns),
            "hfield_adr": first_vertex + vertices * np.arange(worlds),
        }
        for key, values in added.items():
            old = getattr(warp_model, key)
            setattr(warp_model, key, wp.array(np.concatenate([old.numpy(), values]), dtype=old.dtype, device=device))
        rises = wp.zeros(first_vertex + worlds * vertices, dtype=wp.float32, device=device)
        wp.copy(rises, warp_model.hfield_data)
        warp_model.hfield_data = rises
        warp_model.nhfield, warp_model.nhfielddata = first_field + worlds, rises.size
        for key in ("geom_dataid", "geom_aabb", "geom_rbound"):
            setattr(warp_model, key, for_each_world(getattr(warp_model, key)))
        warp_model.geom_dataid[:, geom].assign(np.arange(first_field, first_field + worlds, dtype=np.int32))
        # mujoco-warp's quaternions are (w, x, y, z).
        warp_data.geom_xquat[:, geom].fill_(wp.quat(1.0, 0.0, 0.0, 0.0))

        self._fields: Any = _fields.Fields()
        self._fields.geom = geom
        self._fields.states = wp.zeros(worlds, dtype=_fields.State, device=device)
        self._fields.row_ranges = wp.empty((worlds, self._rows), dtype=_fields.Range, device=device)
        self._fields.sizes = warp_model.hfield_size[first_field:]
        self._fields.rises = rises[first_vertex:].reshape((worlds, self._rows, self._columns))
        self._simulator = (warp_model, warp_data)

    def follow(self, places: Any) -> None:
        """Moves the windows to (N, 2) or (N, 3) places, and refills the fields of those that have changed."""
        model, data = self._attached()
        self.windows.follow(places)
        ground, device, rows = self.windows.ground, self.windows.device, (self.windows.count, self._rows)
        pits = [self._hole_depth, self.windows.terrain.height_range[0]]
        bounds = [model.geom_aabb, model.geom_rbound, data.geom_xpos]
        wp.launch(_fields.measure, rows, [ground, self._fields], device=device)
        wp.launch(_fields.place, self.windows.count, [ground, self._fields, *pits, *bounds], device=device)
        wp.launch(_fields.fill, rows, [ground, self._fields], device=device)

    def copy_into(self, model: mujoco.MjModel, data: mujoco.MjData, world: int) -> None:
        """Puts one world's field in the host's model, to draw it or to step it in MuJoCo."""
        _, warp_data = self._attached()
        if not 0 <= world < self.windows.count:
            raise ValueError(f"world is {world}, but must be from 0 to {self.windows.count - 1}")
        size = self._fields.sizes[world : world + 1].numpy()[0]
        model.hfield(self.name).data[:] = self._fields.rises[world].numpy()
        position = warp_data.geom_xpos[world].numpy()[self._fields.geom]
        _world_geom.place_field(model, data, self.name, position, size[:2], size[2])
        _world_geom.refit(model, data, self._fields.geom)

    def _attached(self) -> tuple[Any, Any]:
        if self._simulator is None:
            raise ValueError("the fields are in no simulator yet; call attach(model, warp_model, warp_data) first")
        return self._simulator

    def _check(self, model: mujoco.MjModel, warp_model: Any, warp_data: Any) -> None:
        if mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, self.name) < 0:
            raise ValueError(f"the model has no geom {self.name!r}; compile the spec after making the FollowingFields")
        if warp_model.ngeom != model.ngeom:
            raise ValueError("warp_model was not made from this model")
        if warp_data.nworld != self.windows.count:
            raise ValueError(f"there are {warp_data.nworld} worlds, but {self.windows.count} windows")
        if warp_data.qpos.device != self.windows.device:
            raise ValueError(f"the worlds are on {warp_data.qpos.device}, but the windows on {self.windows.device}")
        vertices = warp_model.hfield_data.size + self.windows.ground.heights.size
        if vertices >= 1 << 31:
            raise ValueError(f"the model's height fields would have {vertices} vertices, but the most is 2**31 - 1")
        if not self._has_own_masks and _world_geom.is_untouchable(model, self.name):
            raise ValueError(
                "no moving geom collides with the fields, so the robots would fall through them; give FollowingFields "
                "the contype and conaffinity of the model's floor, or the name that its <pair>s use"
            )
