"""Geoms of MuJoCo's world body, which can be moved and resized after the model is compiled.

A mocap body would be simpler to move, but a body shows in a robot's observations, rewards and total mass.
"""

import copy
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from everground._arrays import Floats

_BASE = 1.0
"""Metres of solid under the field's lowest vertex."""
SPECK = 1e-6
"""A geom's size in metres until it is placed."""
_NOT_INHERITED = (
    *("contype", "conaffinity", "condim", "priority", "friction", "solmix", "solref", "solimp", "margin", "gap"),
    *("adhesion", "surfacevel", "fromto", "meshname", "material", "rgba", "group"),
)
"""A model's `<default>` describes its robot, so these take MuJoCo's own defaults."""


def add_field(spec: mujoco.MjSpec, name: str, cells: tuple[int, int], attributes: dict[str, Any]) -> None:
    columns, rows = cells
    flat = np.zeros((rows + 1) * (columns + 1), np.float32)
    spec.add_hfield(name=name, nrow=rows + 1, ncol=columns + 1, size=[SPECK] * 4, userdata=flat)
    add_specks(spec, [name], attributes | {"type": mujoco.mjtGeom.mjGEOM_HFIELD, "hfieldname": name})


def add_specks(spec: mujoco.MjSpec, names: list[str], attributes: dict[str, Any]) -> None:
    """Adds geoms amid the model. The compiler takes the cameras' scale from the model's bounds, which then stay."""
    blank = mujoco.MjSpec()
    plain = {key: getattr(blank.default.geom, key) for key in _NOT_INHERITED if hasattr(blank.default.geom, key)}
    neighbour = spec.worldbody.first_body() or spec.worldbody.first_geom()
    for name in names:
        geom = spec.worldbody.add_geom(name=name, **plain | attributes)
        if neighbour is not None:
            geom.pos = neighbour.pos
            if neighbour.frame is not None:
                geom.set_frame(neighbour.frame)


def settings_of(geom: mujoco.MjsGeom) -> dict[str, Any]:
    """The keywords that give another geom this one's contacts and look."""
    keys = (key for key in _NOT_INHERITED if hasattr(geom, key) and key not in ("fromto", "meshname"))
    return {key: copy.copy(getattr(geom, key)) for key in keys}


def is_untouchable(model: mujoco.MjModel, name: str) -> bool:
    """Whether the model has solid geoms that can fall, and none of them collides with this one."""
    geom = model.geom(name)
    is_solid = (model.geom_contype | model.geom_conaffinity) != 0
    can_fall = is_solid & (model.body_dofnum[model.body_weldid[model.geom_bodyid]] > 0)
    collides = (model.geom_contype & geom.conaffinity) | (model.geom_conaffinity & geom.contype)
    return bool(can_fall.any() and not collides[can_fall].any() and not is_paired(model, name))


def is_paired(model: mujoco.MjModel, name: str) -> bool:
    geom = model.geom(name).id
    return geom in model.pair_geom1 or geom in model.pair_geom2


def place_field(
    model: mujoco.MjModel, data: mujoco.MjData, name: str, position: Floats, half: Floats, span: float
) -> None:
    """Sets all that the compiler would have derived. `position` is the middle of the field at its level 0."""
    geom = model.geom(name).id
    model.hfield(name).size[:] = [*half, span, _BASE]
    model.geom_size[geom] = [*half, span / 4 + _BASE / 2]
    model.geom_rbound[geom] = np.linalg.norm([*half, max(span, _BASE)])
    model.geom_aabb[geom] = [0, 0, (span - _BASE) / 2, *half, (span + _BASE) / 2]
    move(model, data, geom, position, (1, 0, 0, 0))


def move(model: mujoco.MjModel, data: mujoco.MjData, geom: int, position: ArrayLike, quaternion: ArrayLike) -> None:
    model.geom_pos[geom] = position
    model.geom_quat[geom] = quaternion
    model.geom_sameframe[geom] = mujoco.mjtSameFrame.mjSAMEFRAME_NONE
    # A ray or a picture may come before the next step.
    data.geom_xpos[geom] = position
    mujoco.mju_quat2Mat(data.geom_xmat[geom], model.geom_quat[geom])


def refit(model: mujoco.MjModel, data: mujoco.MjData, geoms: ArrayLike) -> None:
    """Updates the world body's tree of boxes, after these geoms have been moved or resized."""
    nodes = slice(model.body_bvhadr[0], model.body_bvhadr[0] + model.body_bvhnum[0])
    boxes, children, depths = model.bvh_aabb[nodes], model.bvh_child[nodes], model.bvh_depth[nodes]
    leaves = np.isin(model.bvh_nodeid[nodes], geoms)
    moved = model.bvh_nodeid[nodes][leaves]
    turns, own = data.geom_xmat[moved].reshape(-1, 3, 3), model.geom_aabb[moved]
    boxes[leaves, :3] = model.geom_pos[moved] + np.einsum("gij,gj->gi", turns, own[:, :3])
    boxes[leaves, 3:] = np.einsum("gij,gj->gi", np.abs(turns), own[:, 3:])
    for depth in reversed(range(depths.max(initial=0))):
        forks = (depths == depth) & (children[:, 0] >= 0)
        below = boxes[children[forks]]
        low, high = (below[..., :3] - below[..., 3:]).min(axis=1), (below[..., :3] + below[..., 3:]).max(axis=1)
        boxes[forks] = np.hstack([low + high, high - low]) / 2
