"""A rover crosses the Moon in MuJoCo, on a height field that follows it. `python rover.py 1000` drives a kilometre."""

import sys

import mujoco
import numpy as np
from numpy.typing import NDArray

from everground import Terrain
from everground.mujoco import FollowingField

WHEELS = [(x, y) for y in (0.9, -0.9) for x in (0.9, -0.9)]
WHEEL = """
<body pos="{x} {y} -0.05">
  <joint type="slide" stiffness="1500" damping="250"/> <joint name="axle{k}" axis="0 1 0" armature="0.5"/>
  <geom size="0.42" mass="6"/>
</body>"""
ROVER = f"""
<mujoco>
  <option gravity="0 0 -1.62" timestep="0.005" integrator="implicitfast"/>
  <worldbody>
    <body name="rover">
      <freejoint/> <geom type="box" size="0.8 0.4 0.08" mass="80"/>
      {"".join(WHEEL.format(k=k, x=x, y=y) for k, (x, y) in enumerate(WHEELS))}
    </body>
  </worldbody>
  <actuator>{"".join(f'<velocity joint="axle{k}" kv="60" forcerange="-40 40"/>' for k in range(4))}</actuator>
</mujoco>"""
SPEED = 1.5 / 0.42
"""Of the wheels, in radians a second."""


def drive(terrain: Terrain, metres: float) -> tuple[NDArray[np.float64], int]:
    """Heads east. Returns its path, and how often the field has moved."""
    spec = mujoco.MjSpec.from_string(ROVER)
    field = FollowingField(terrain, spec, reach=3.0)
    model = spec.compile()
    data = mujoco.MjData(model)
    data.qpos[2] = terrain.heights([0, 0]) + 0.7

    path, moves = [data.qpos[:3].copy()], 0
    while data.qpos[0] < metres and data.time < 10 + 2 * metres:
        moves += field.follow(model, data, data.qpos[:3])
        steering = np.clip(3 * data.body("rover").xmat[3], -0.8, 0.8)
        data.ctrl[:] = SPEED * (1 + steering * np.sign([y for _, y in WHEELS]))
        mujoco.mj_step(model, data, nstep=10)
        path.append(data.qpos[:3].copy())
    return np.array(path), moves


if __name__ == "__main__":
    path, moves = drive(Terrain.preset("lunar", seed=1, up="z"), float(sys.argv[1]) if len(sys.argv) > 1 else 100)
    print(f"It drove {path[-1, 0]:.0f} m and climbed {path[-1, 2] - path[0, 2]:.1f} m, over {moves} moves of its field")
