"""Races a step of 4,096 robots on `course`, with windows and with a stored Warp mesh. See docs/benchmarks.md.

It needs Linux, and `pip install warp-lang trimesh`. It runs on one thread of the processor, whose own time counts.
"""

# Warp checks a kernel's types as it compiles it. Its stubs lack indexing and much of the arithmetic.
# mypy: disable-error-code="attr-defined, misc, untyped-decorator"

import math
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import warp as wp

import everground
from everground import Terrain
from everground.isaac_lab import tile_mesh
from everground.warp import Windows

ROBOTS, SPEED, RATE = 4096, 1.5, 50
SIDE, CORNER = 80.0, (-4.0, -4.0)
"""The stored ground is 10 by 10 tiles, of every difficulty."""
SETTLING, STEPS, ROUNDS = 100, 200, 9
"""The first steps are not counted, since a new window has room to spare."""
PATTERN = np.mgrid[-0.8:0.8:17j, -0.5:0.5:11j].reshape(2, -1).T
REACHES = (3.0, math.ceil(100 * math.hypot(0.8, 0.5)) / 100)
"""The default, and the least that holds the pattern at any yaw."""


@wp.kernel(enable_backward=False)
def scan_mesh(
    mesh: wp.uint64,
    places: wp.array[wp.vec2],
    yaws: wp.array[float],
    pattern: wp.array[wp.vec2],
    out: wp.array2d[float],
) -> None:
    robot, point = wp.tid()
    cos, sin = wp.cos(yaws[robot]), wp.sin(yaws[robot])
    place = places[robot] + wp.mat22(cos, -sin, sin, cos) * pattern[point]
    query = wp.mesh_query_ray(mesh, wp.vec3(place[0], place[1], 3.0), wp.vec3(0.0, 0.0, -1.0), 10.0)
    out[robot, point] = wp.where(query.result, 3.0 - query.t, wp.nan)


def timed(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[Any, float]:
    """Its result, and its milliseconds."""
    start = time.thread_time()
    return work(*arguments, **keywords), (time.thread_time() - start) * 1e3


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def built(build: Callable[[], Any]) -> tuple[Any, str]:
    """It, and the cells of the table for its time and for what it adds to the process."""
    before = resident_megabytes()
    result, milliseconds = timed(build)
    return result, f"{milliseconds / 1e3:.2f} | {resident_megabytes() - before:.0f}"


class Robots:
    """They go straight, in random directions, and stay within `SIDE` of their origins. Their arrays are `float32`."""

    def __init__(self, terrain: Terrain, reach: float, origins: Any) -> None:
        rng, margin = np.random.default_rng(1), 1 + (SETTLING + STEPS) * SPEED / RATE
        self.exact_places, yaws = rng.uniform(margin, SIDE - margin, (ROBOTS, 2)), rng.uniform(-np.pi, np.pi, ROBOTS)
        self.stride = np.column_stack([np.cos(yaws), np.sin(yaws)]) * SPEED / RATE
        self.places, self.yaws = wp.array(self.exact_places, wp.vec2), wp.array(yaws, float)
        self.pattern, self.scans = wp.array(PATTERN, wp.vec2), wp.empty((ROBOTS, len(PATTERN)))
        self.windows = Windows(terrain, ROBOTS, reach, origins=origins)
        self.windows.follow(self.places)

    def refresh(self) -> float:
        self.exact_places += self.stride
        self.places.assign(self.exact_places)
        return timed(self.windows.follow, self.places)[1]

    def scan(self) -> float:
        return timed(self.windows.height_scan, self.places, self.yaws, self.pattern, out=self.scans)[1]

    def settle(self) -> None:
        for _ in range(SETTLING):
            self.refresh()


def refreshes(terrain: Terrain, reach: float) -> None:
    """Each robot has ground of its own. A scan comes between refreshes, as in use, and takes their caches."""
    robots = Robots(terrain, reach, np.column_stack([np.zeros(ROBOTS), SIDE * np.arange(ROBOTS)]))
    robots.settle()
    steps = np.array([(robots.refresh(), robots.windows.uploaded_bytes / 1e6, robots.scan()) for _ in range(STEPS)])
    mean, most = steps.mean(axis=0), steps.max(axis=0)
    print(f"| {reach} m | {mean[0]:.2f} | {most[0]:.2f} | {mean[1]:.2f} | {most[1]:.2f} |")


def race(terrain: Terrain, reach: float, mesh: Any, mesh_cost: str) -> None:
    """They take turns, and the median counts. Answers are compared with the terrain's own."""
    robots, cost = built(lambda: Robots(terrain, reach, np.tile(CORNER, (ROBOTS, 1))))
    robots.settle()
    by_mesh, times, errors = wp.empty_like(robots.scans), [], []
    for _ in range(ROUNDS):
        on_windows = robots.refresh() + robots.scan()
        arguments = [mesh.id, robots.places, robots.yaws, robots.pattern, by_mesh]
        _, on_mesh = timed(wp.launch, scan_mesh, by_mesh.shape, arguments)
        places = robots.places.numpy() + np.array(CORNER)
        exact, on_host = timed(terrain.height_scan, places, robots.yaws.numpy(), PATTERN)
        times.append((on_windows, on_mesh, on_host))
        errors.append([np.abs(found.numpy() - exact).max() * 1e3 for found in (robots.scans, by_mesh)])
    median, error = np.median(times, axis=0), np.max(errors, axis=0)
    print("\n| A step | ms | Building, s | Memory, MB | Greatest error, mm |\n|---|--:|--:|--:|--:|")
    print(f"| Windows, with a reach of {reach} m | {median[0]:.1f} | {cost} | {error[0]:.3f} |")
    print(f"| A stored mesh | {median[1]:.1f} | {mesh_cost} | {error[1]:.3f} |")
    print(f"| `Terrain.height_scan`, on the host | {median[2]:.1f} | | | |")


if __name__ == "__main__":
    everground.set_threads(1)
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    wp.set_device("cpu")
    # Compiling is no part of building.
    wp.load_module(device="cpu")
    course = Terrain.preset("course", seed=1, up="z")
    Windows(course, 1).follow([[0, 0]])
    print("\n| Reach | A refresh, ms | At most | Uploaded, MB | At most |\n|---|--:|--:|--:|--:|")
    for metres in REACHES:
        refreshes(course, metres)
    (ground,), _ = tile_mesh(course, np.add(CORNER, SIDE / 2), (SIDE, SIDE))
    vertices, faces = np.asarray(ground.vertices, np.float32), np.asarray(ground.faces, np.int32).ravel()
    stored = built(lambda: wp.Mesh(wp.array(vertices, dtype=wp.vec3), wp.array(faces)))
    for metres in REACHES:
        race(course, metres, *stored)
