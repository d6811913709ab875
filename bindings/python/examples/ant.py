"""Gymnasium's Ant paddles blindly on an obstacle course. `python ant.py ant.jpg` draws it, with its height scan."""

import sys
from typing import Any

import imageio.v3 as imageio
import numpy as np

from everground import Terrain
from everground.gymnasium import make

PHASES = np.array([0, 0, 1, 2, 1, 3, 0, 1]) * np.pi / 2
CAMERA = {"distance": 4.0, "azimuth": 130, "elevation": -29}
VIEW: dict[str, Any] = {"render_mode": "rgb_array", "width": 800, "height": 400, "default_camera_config": CAMERA}
STONE = {"material": "", "rgba": (0.66, 0.72, 0.78, 1)}

terrain = Terrain.preset("course", seed=1, up="z")
env = make("Ant-v5", terrain, level=4, obstacle="boxes", reach=14, floor=STONE, **VIEW)
ant: Any = env.unwrapped
ant.model.light_pos[0], ant.model.light_dir[0] = (6, 5, 7), (-0.57, -0.48, -0.67)  # A low sun shows the relief.

observation, info = env.reset(seed=3)
for step in range(72):
    action = 0.35 * np.sin(step * np.pi / 6 + PHASES, dtype=np.float32)
    observation, reward, terminated, truncated, info = env.step(action)
    if terminated:
        break
print(f"At level {info['level']}, it got {info['distance_from_origin']:.1f} m from its start")

if len(sys.argv) > 1:
    env.render()  # This makes the viewer.
    for point in ant.scan_points:
        ant.mujoco_renderer.viewer.add_marker(pos=point, size=np.full(3, 0.021), rgba=np.array([1, 0.25, 0.1, 1]))
    imageio.imwrite(sys.argv[1], np.asarray(env.render()))
env.close()
