"""The root body of a robot in MuJoCo, which is free or else slides in the plane of X and Z."""

import itertools
import math

import mujoco
import numpy as np

from everground._arrays import Floats

_FREE, _SLIDE = int(mujoco.mjtJoint.mjJNT_FREE), int(mujoco.mjtJoint.mjJNT_SLIDE)
_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


def require_mobile(model: mujoco.MjModel) -> None:
    kinds, data = model.jnt_type[:2].tolist(), mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    if kinds[:1] != [_FREE] and not (kinds == [_SLIDE] * 2 and np.allclose(data.xaxis[:2], [(1, 0, 0), (0, 0, 1)])):
        raise ValueError("the robot cannot walk: its first joint must be free, or its first two slide along X and Z")


class Robot:
    """The first body of a model that has a joint."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._model, self._data = model, data
        self.body = int(model.jnt_bodyid[0])
        self.is_planar = bool(model.jnt_type[0] != _FREE)
        mujoco.mj_kinematics(model, data)
        self.home: Floats = data.xpos[self.body].copy()
        """Where the model has it."""
        self._body_pos = model.body_pos[self.body].copy()
        self.shift = np.zeros(3)
        """From there to where it is reset."""

        geoms = model.body_rootid[model.geom_bodyid] == model.body_rootid[self.body]
        boxes = model.geom_aabb[geoms, None]
        turned = np.einsum(
            "gij,gcj->gci", data.geom_xmat[geoms].reshape(-1, 3, 3), boxes[..., :3] + boxes[..., 3:] * _CORNERS
        )
        self.outline: Floats = (data.geom_xpos[geoms, None] + turned).reshape(-1, 3)
        """The corners of its geoms' boxes, as the model has it standing."""

    @property
    def position(self) -> Floats:
        """From the joints, since `xpos` is a step behind them."""
        qpos = self._data.qpos
        if not self.is_planar:
            return np.array(qpos[:3])
        x, z = qpos[:2] - self._model.qpos0[:2]
        return np.array(self.home + self.shift + (x, 0, z))

    def places_of(self, pattern: Floats) -> Floats:
        """From (M, 2) metres ahead of it and to its left."""
        yaw = self._yaw()
        cos, sin = math.cos(yaw), math.sin(yaw)
        turned: Floats = pattern @ np.array([[cos, sin], [-sin, cos]])
        return self.position[:2] + turned

    def rebase(self, shift: Floats) -> None:
        """Moves the pose that MuJoCo resets it to. A planar robot has no joint along Y, so its rails are moved."""
        self.shift = shift
        if self.is_planar:
            self._model.body_pos[self.body] = self._body_pos + shift
        else:
            self._model.qpos0[:3] = self.home + shift

    def qpos_of(self, origin: Floats) -> Floats:
        """What the first three of `qpos` must lose, to be measured from a point."""
        return np.array([*(origin - self.shift)[::2], 0]) if self.is_planar else origin

    def _yaw(self) -> float:
        if self.is_planar:
            return 0.0
        w, x, y, z = self._data.qpos[3:7]
        return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
