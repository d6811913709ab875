"""Microseconds for each pixel of a rover's first frame at a place, on one thread."""

import time
from typing import Any

import numpy as np

import everground
from everground import Terrain

ROCKS = (
    'version = 3\npreset = "lunar"\nscatter = [{ kind = "rock", size = 0.9, spacing = 9, smallest = 0.015, cover = 1 }]'
)
WORLDS = {name: Terrain.preset(name, up="z") for name in ("course", "mainland", "lunar")}
WORLDS["lunar, with rocks from 1.5 cm"] = Terrain.from_recipe(ROCKS, seed=1, up="z")
SETTINGS: list[dict[str, Any]] = [{"props": False}, {}, {"sun": (0.2, 0.9, 0.3)}]
LOOKING_DOWN = [np.cos(0.15), 0, np.sin(0.15), 0]

everground.set_threads(1)
print("| | The ground | With solids | And shadows |\n|---|--:|--:|--:|")
for name, terrain in WORLDS.items():
    row = []
    for settings in SETTINGS:
        fresh = Terrain.from_recipe(str(terrain.recipe), up="z")
        places = np.column_stack([np.full(5, 60.0), np.arange(5) * 2000.0])
        eyes = np.column_stack([places, fresh.heights(places) + 1.6])
        start = time.perf_counter()
        frames = fresh.camera(eyes, [LOOKING_DOWN], (160, 120), 0.75, **settings)
        row.append(f"{(time.perf_counter() - start) / frames.depth.size * 1e6:.1f}")
    print("|", " | ".join([name, *row]), "|")
