"""A rover's camera on the Moon: light, depth, normals and a mask of each rock. Give it a file's name for a picture."""

import sys

import matplotlib.pyplot as plt
import numpy as np

from everground import KINDS, Terrain

RECIPE = """version = 3
preset = "lunar"
scatter = [{ kind = "rock", size = 0.9, spacing = 9, smallest = 0.015, exponent = 2.2, cover = 1, max_slope = 60 }]"""
moon = Terrain.from_recipe(RECIPE, seed=1, up="z")

craters = moon.craters_in((-100, -100), (100, 100), min_radius=6)
freshest = np.argmax(craters.depth / craters.radius)
x, y = craters.centre[freshest, :2] - (craters.radius[freshest] + 5, 0)
pitch, sun = 0.3, np.array([0.2, 0.9, 0.3])
eye, looking_down = [x, y, moon.heights([x, y]) + 1.6], [np.cos(pitch / 2), 0, np.sin(pitch / 2), 0]
frames = moon.camera(eye, looking_down, size=(640, 400) if sys.argv[1:] else (64, 40), fov=0.75, sun=sun)

rocks, numbers = np.unique(frames.id, return_inverse=True)
print(f"{len(rocks) - 1} rocks cover {np.mean(frames.kind == KINDS.index('rock')):.1%} of the frame")

if sys.argv[1:]:
    light = np.nan_to_num(np.where(np.asarray(frames.shadow), 0.01, frames.normal @ sun)) ** 0.55
    colours = np.random.default_rng(1).uniform(0.25, 1, (len(rocks), 3))[numbers]
    mask = np.where((frames.id != "")[..., None], colours, 0.25 * light[..., None])
    depth = (
        plt.colormaps["turbo_r"](np.log(frames.depth / 2) / np.log(60))[..., :3] * (frames.depth < np.inf)[..., None]
    )
    panels = [[np.dstack([light] * 3), mask], [depth, np.nan_to_num(frames.normal / 2 + 0.5)]]
    plt.imsave(sys.argv[1], np.vstack([np.hstack(row) for row in panels]).clip(0, 1))
