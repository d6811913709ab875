"""A 32-ring lidar on eight lunar rovers, as point clouds."""

import numpy as np

from everground import Terrain

terrain = Terrain.preset("lunar", seed=1, up="z")
up, around = np.meshgrid(np.radians(np.linspace(-25, 5, 32)), np.linspace(0, 2 * np.pi, 360, endpoint=False))
pattern = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], axis=-1).reshape(-1, 3)

places = np.column_stack([np.arange(8) * 500.0, np.zeros(8)])
positions = np.column_stack([places, terrain.heights(places) + 1.5])
distances = terrain.lidar(positions, np.zeros(8), pattern, max_distance=80)

for position, ranges in zip(positions, distances, strict=True):
    hit = np.isfinite(ranges)
    cloud = position + pattern[hit] * ranges[hit, None]
    print(
        f"X = {position[0]:4.0f} m: {hit.mean():.0%} of the rays hit, at heights that span {np.ptp(cloud[:, 2]):.1f} m"
    )
