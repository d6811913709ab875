"""The solids near a robot, as geoms of MuJoCo's world body that are used again and again."""

import math
import warnings
from typing import Any

import mujoco
import numpy as np

from everground import Solid, Terrain, _world_geom

_MAX_REACH = 40.0
"""Metres. A field may reach for kilometres, over more trees than a model can hold."""
_AREA_EACH = 16.0
"""Square metres for each geom, by default. The preset with most solids, `lunar`, fills about two thirds of them."""
_PEBBLE = 0.1
"""Metres across. A power law has too many that are smaller for any model."""
_FEWEST = 64
_MOST = 10_000
_UNUSED_CONTYPE = 1 << 30
"""It meets nothing. With no bit at all, the compiler would leave the geom out of the world's tree of boxes."""
_ROCK_BULK = 0.8
"""An ellipsoid of this share of a rock's box has about its volume."""
_BARK, _STONE = (0.5, 0.36, 0.24, 1), (0.6, 0.58, 0.55, 1)


class SolidPool:
    """Geoms that stand for the solids within a reach of a place. Those that are spare are unseen and meet nothing."""

    def __init__(self, field: str, reach: float, count: int | bool) -> None:
        reach = min(reach, _MAX_REACH)
        self._half, self._slack = 1.5 * reach, 0.5 * reach
        if count is True:
            count = max(math.ceil((2 * self._half) ** 2 / _AREA_EACH), _FEWEST)
        if not isinstance(count, int | np.integer) or not 0 <= count <= _MOST:
            raise ValueError(f"solids is {count!r}, but must be True, False or a whole number from 0 to {_MOST}")
        self._field, self._names = field, [f"{field}/solid{index}" for index in range(count)]
        self._shown: tuple[Terrain, mujoco.MjModel] | None = None
        self._middle = (0.0, 0.0)

    def add_to(self, spec: mujoco.MjSpec, attributes: dict[str, Any]) -> None:
        """The geoms take the field's contacts, but not its look."""
        spare = {"type": mujoco.mjtGeom.mjGEOM_SPHERE, "size": [_world_geom.SPECK] * 3, "material": "", "rgba": [0] * 4}
        _world_geom.add_specks(spec, self._names, attributes | spare | {"contype": _UNUSED_CONTYPE, "conaffinity": 0})

    def recentre(self) -> None:
        self._shown = None

    def follow(self, terrain: Terrain, model: mujoco.MjModel, data: mujoco.MjData, x: float, y: float) -> None:
        is_near = abs(x - self._middle[0]) <= self._slack and abs(y - self._middle[1]) <= self._slack
        if not self._names or (is_near and self._shown == (terrain, model)):
            return
        solids = terrain.solids_in((x - self._half, y - self._half), (x + self._half, y + self._half))
        solids = [solid for solid in solids if max(solid.size) + 2 * solid.radius >= _PEBBLE]
        if len(solids) > len(self._names):
            _warn(
                f"{len(solids)} solids are near ({x:.0f}, {y:.0f}), but the model has room for only the nearest "
                f"{len(self._names)}; give solids={len(solids)} or more, or a shorter reach"
            )
            solids = sorted(solids, key=lambda solid: _distance(solid, x, y))[: len(self._names)]
        if solids and _world_geom.is_paired(model, self._field):
            _warn(
                f"the <pair>s that name {self._field!r} do not cover the solids near it, which collide only by contype "
                "and conaffinity; give solids=False to do without them"
            )

        # The compiler numbers a body's geoms in the order of their adding.
        field, geoms = model.geom(self._field), model.geom(self._names[0]).id + np.arange(len(self._names))
        used, spare = np.split(geoms, [len(solids)])
        for geom, solid in zip(used, solids, strict=True):
            _shape(model, geom, solid)
            _world_geom.move(model, data, geom, solid.centre, solid.quaternion)
        model.geom_contype[used], model.geom_conaffinity[used] = field.contype, field.conaffinity
        model.geom_contype[spare] = model.geom_conaffinity[spare] = model.geom_rgba[spare] = 0
        # Under the field, their boxes are seldom opened.
        model.geom_pos[spare] = data.geom_xpos[spare] = field.pos - (0, 0, 1)
        model.geom_aabb[spare] = 0
        model.geom_sameframe[spare] = mujoco.mjtSameFrame.mjSAMEFRAME_NONE
        _world_geom.refit(model, data, geoms)
        self._shown, self._middle = (terrain, model), (x, y)


def _warn(message: str) -> None:
    """Points at the caller of `FollowingField.follow`."""
    warnings.warn(message, RuntimeWarning, stacklevel=4)


def _shape(model: mujoco.MjModel, geom: int, solid: Solid) -> None:
    """Sets the type, and all that the compiler would have derived from the size."""
    half, radius = np.divide(solid.size, 2), solid.radius
    if solid.corners is not None:
        # MuJoCo cannot stretch a mesh once it is compiled.
        kind, size = mujoco.mjtGeom.mjGEOM_ELLIPSOID, tuple(_ROCK_BULK * half)
    elif radius == 0:
        kind, size = mujoco.mjtGeom.mjGEOM_BOX, tuple(half)
    elif half[2] > 0:
        kind, size = mujoco.mjtGeom.mjGEOM_CAPSULE, (radius, half[2], 0)
    else:
        kind, size = mujoco.mjtGeom.mjGEOM_SPHERE, (radius, 0, 0)
    model.geom_type[geom], model.geom_size[geom] = kind, size
    model.geom_rbound[geom] = np.linalg.norm(half) + radius
    model.geom_aabb[geom] = [0, 0, 0, *(half + radius)]
    model.geom_rgba[geom] = _BARK if kind == mujoco.mjtGeom.mjGEOM_CAPSULE else _STONE


def _distance(solid: Solid, x: float, y: float) -> float:
    """From a place to the solid's side, at the height of its centre. A long wall's centre may be far away."""
    turn = np.empty(9)
    mujoco.mju_quat2Mat(turn, np.array(solid.quaternion))
    local = np.array([x - solid.centre[0], y - solid.centre[1], 0]) @ turn.reshape(3, 3)
    return float(np.linalg.norm(np.maximum(np.abs(local) - np.divide(solid.size, 2), 0))) - solid.radius
