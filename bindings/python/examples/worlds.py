"""64 rovers drive over an endless obstacle course in mujoco-warp, each on a height field that follows it."""

import mujoco
import mujoco_warp as mjw
import numpy as np

from everground import OBSTACLES, Terrain
from everground.mujoco_warp import FollowingFields
from everground.warp import Windows

WHEEL = '<body pos="{} {} 0"><joint name="{}" axis="0 1 0" armature="0.05"/><geom size="0.16" mass="1"/></body>'
ROVER = f"""<mujoco><option timestep="0.01" integrator="implicitfast"/>
<worldbody><body pos="0 0 0.17"><freejoint/><geom type="box" size=".36 .16 .06" mass="8" contype="0" conaffinity="0"/>
{"".join(WHEEL.format(0.6 * (k // 2) - 0.3, 0.6 * (k % 2) - 0.3, k) for k in range(4))}</body></worldbody>
<actuator>{"".join(f'<velocity joint="{k}" kv="2" forcerange="-8 8"/>' for k in range(4))}</actuator></mujoco>"""

if __name__ == "__main__":
    terrain = Terrain.preset("course", seed=1, up="z")
    # Each world has its origin amid a tile, up to 1,000 km away, so the simulator's float32 stays near zero.
    tiles = terrain.course_tiles(np.random.default_rng(1).uniform((0, -1e6), (48, 1e6), (99, 2)))
    origins = tiles.start[tiles.obstacle != OBSTACLES.index("gaps")][:64]
    windows = Windows(terrain, count=64, reach=1.0, origins=origins)

    spec = mujoco.MjSpec.from_string(ROVER)
    fields = FollowingFields(windows, spec)
    model = spec.compile()
    warp_model, data = mjw.put_model(model), mjw.make_data(model, nworld=64)
    fields.attach(model, warp_model, data)

    data.ctrl.fill_(10.0)
    for _ in range(170):
        fields.follow(data.qpos[:, :2])
        mjw.step(warp_model, data)

    pattern = np.mgrid[-0.8:0.8:17j, -0.5:0.5:11j].reshape(2, -1).T
    scans = windows.height_scan(data.qpos[:, :2], data.qpos[:, 3:7], pattern).numpy()
    print(
        f"{len(scans)} rovers drove {data.qpos.numpy()[:, 0].mean():.1f} m, and see {np.nanstd(scans):.2f} m of relief"
    )
