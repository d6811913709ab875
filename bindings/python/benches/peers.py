"""Races scans and lidars on `course` against stored ground, on one thread. See docs/benchmarks.md.

It needs `pip install embreex warp-lang trimesh`.
"""

import os
import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import warp as wp
from embreex import mesh_construction, rtcore_scene
from numpy.typing import NDArray

import everground
from everground import Terrain
from everground.isaac_lab import tile_mesh

Array = NDArray[Any]

CELL, SIDE, ROBOTS, ROUNDS = 0.05, 80.0, 4096, 9
CORNER = np.array([-4.0, -4.0])
"""The stored ground is 10 by 10 tiles, of every difficulty."""


@wp.kernel  # type: ignore[untyped-decorator]
def cast(mesh: wp.uint64, starts: wp.array[wp.vec3], ways: wp.array[wp.vec3], reach: float, out: wp.array[float]):  # type: ignore[no-untyped-def]  # noqa: ANN201
    index = wp.tid()
    query = wp.mesh_query_ray(mesh, starts[index], ways[index], reach)
    out[index] = wp.where(query.result, query.t, np.inf)


class Stored:
    """The same ground as a grid and as two BVHs, from its corner at (0, 0)."""

    def __init__(self, terrain: Terrain) -> None:
        (mesh,), _ = tile_mesh(terrain, CORNER + SIDE / 2, (SIDE, SIDE))
        vertices, faces = np.asarray(mesh.vertices, np.float32), np.asarray(mesh.faces, np.int32)
        self.grid = vertices[:, 2].reshape(round(SIDE / CELL) + 1, -1).copy()
        start = time.perf_counter()
        self.scene = rtcore_scene.EmbreeScene()
        mesh_construction.TriangleMesh(self.scene, vertices, faces)
        self.embree(np.zeros((1, 3), np.float32), np.ones((1, 3), np.float32), 1)
        middle = time.perf_counter()
        self.mesh = wp.Mesh(wp.array(vertices, dtype=wp.vec3), wp.array(faces.ravel()))
        print(f"Building took embreex {middle - start:.1f} s, and Warp {time.perf_counter() - middle:.1f} s.")

    def nearest(self, x: Array, y: Array) -> Array:
        i, j = ((metres * np.float32(1 / CELL) + 0.5).astype(np.intp) for metres in (x, y))
        return self.grid.ravel().take(j * self.grid.shape[1] + i)

    def triangles(self, x: Array, y: Array) -> Array:
        x, y, flat, columns = x * np.float32(1 / CELL), y * np.float32(1 / CELL), self.grid.ravel(), self.grid.shape[1]
        i, j = np.floor(x), np.floor(y)
        u, v, first = x - i, y - j, j.astype(np.intp) * columns + i.astype(np.intp)
        low, high, side = (
            flat.take(first),
            flat.take(first + columns + 1),
            flat.take(first + np.where(u > v, 1, columns)),
        )
        return low + (side - low) * np.maximum(u, v) + (high - side) * np.minimum(u, v)  # type: ignore[no-any-return]

    def embree(self, starts: Array, ways: Array, reach: float) -> Array:
        found = self.scene.run(starts, ways, dists=np.full(len(starts), reach, np.float32), query="DISTANCE")
        return np.where(found < reach, found, np.inf)

    def warp(self, starts: Array, ways: Array, reach: float) -> Array:
        out = wp.empty(len(starts), dtype=float)
        rays = [wp.array(array, dtype=wp.vec3, copy=False) for array in (starts, ways)]
        wp.launch(cast, len(starts), [self.mesh.id, *rays, reach, out])
        return np.asarray(out.numpy())


def race(title: str, entrants: dict[str, Callable[[], Array]]) -> None:
    """They take turns, and the median counts. Answers are compared with the first entrant's."""
    answers = {name: entrant().ravel() for name, entrant in entrants.items()}
    times = np.median([[timeit.timeit(each, number=1) for each in entrants.values()] for _ in range(ROUNDS)], axis=0)
    exact = next(iter(answers.values()))
    print(f"\n| {title} | ms | ns each | Beside the first | Off by over 5 mm |\n|---|--:|--:|--:|--:|")
    for (name, found), seconds in zip(answers.items(), times, strict=True):
        wrong = 1 - np.isclose(found, exact, rtol=0, atol=5e-3).mean()
        each, ratio = seconds * 1e9 / exact.size, seconds / times[0]
        print(f"| {name} | {seconds * 1e3:.1f} | {each:.1f} | {ratio:.2f} | {wrong:.2%} |")


def turned(yaws: Array, pattern: Array) -> tuple[Array, Array]:
    """In `float32`, as the peers' users have it."""
    cos, sin = (part(yaws).astype(np.float32)[:, None] for part in (np.cos, np.sin))
    x, y = pattern[:, :2].T.astype(np.float32)
    return cos * x - sin * y, sin * x + cos * y


def scans(terrain: Terrain, stored: Stored, rng: np.random.Generator) -> None:
    places, yaws = rng.uniform(1, SIDE - 1, (ROBOTS, 2)), rng.uniform(-np.pi, np.pi, ROBOTS)
    pattern = np.stack(np.meshgrid(np.linspace(-0.8, 0.8, 17), np.linspace(-0.5, 0.5, 11)), axis=-1).reshape(-1, 2)
    local, top = places.astype(np.float32), 3.0
    down = np.tile(np.array([0, 0, -1], np.float32), (ROBOTS * len(pattern), 1))

    def points() -> tuple[Array, Array]:
        x, y = turned(yaws, pattern)
        return x + local[:, :1], y + local[:, 1:]

    def by_rays(caster: Callable[[Array, Array, float], Array]) -> Array:
        x, y = points()
        return top - caster(np.stack([x, y, np.full_like(x, top)], axis=-1).reshape(-1, 3), down, 10)

    entrants: dict[str, Callable[[], Array]] = {
        "everground": lambda: terrain.height_scan(places + CORNER, yaws, pattern),
        "NumPy, triangles of a grid": lambda: stored.triangles(*points()),
        "NumPy, nearest vertex": lambda: stored.nearest(*points()),
        "embreex": lambda: by_rays(stored.embree),
        "Warp, on the processor": lambda: by_rays(stored.warp),
    }
    race("4,096 scans of 17 by 11", entrants)


def lidars(terrain: Terrain, stored: Stored, rng: np.random.Generator) -> None:
    count, reach = 64, 10.0
    places, yaws = rng.uniform(reach, SIDE - reach, (count, 2)), rng.uniform(-np.pi, np.pi, count)
    heights = terrain.height_scan(places + CORNER, yaws, rng.uniform(-0.3, 0.3, (20, 2))).max(axis=1) + 0.6
    up, around = np.meshgrid(np.radians(np.linspace(-30, 2, 16)), np.linspace(0, 2 * np.pi, 360, endpoint=False))
    pattern = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], axis=-1).reshape(-1, 3)
    positions, cached = np.column_stack([places + CORNER, heights]), terrain.with_cache(32 << 20)

    def by_rays(caster: Callable[[Array, Array, float], Array]) -> Array:
        x, y = turned(yaws, pattern)
        ways = np.stack([x, y, np.broadcast_to(pattern[:, 2].astype(np.float32), x.shape)], axis=-1).reshape(-1, 3)
        return caster(np.column_stack([places, heights]).astype(np.float32).repeat(len(pattern), axis=0), ways, reach)

    entrants: dict[str, Callable[[], Array]] = {
        "everground, `with_cache`": lambda: cached.lidar(positions, yaws, pattern, reach),
        "everground": lambda: terrain.lidar(positions, yaws, pattern, reach),
        "embreex": lambda: by_rays(stored.embree),
        "Warp, on the processor": lambda: by_rays(stored.warp),
    }
    race("64 lidars of 16 by 360, to 10 m", entrants)


def calls(terrain: Terrain) -> None:
    names = {
        "terrain": terrain,
        "place": np.ones((1, 2)),
        "yaw": np.ones(1),
        "out": np.ones((1, 1)),
        "point": np.ones((1, 3)),
    }
    print("\n| A whole call, for one point | ns |\n|---|--:|")
    for call in [
        "height(1.0, 1.0)",
        "heights(place)",
        "heights(place, out=yaw)",
        "height_scan(place, yaw, place)",
        "height_scan(place, yaw, place, out=out)",
        "lidar(point, yaw, point, 0.0)",
        "cast_rays(point, point, 0.0)",
    ]:
        seconds = np.median(timeit.repeat(f"terrain.{call}", number=20_000, repeat=ROUNDS, globals=names))
        print(f"| `{call}` | {seconds / 20_000 * 1e9:.0f} |")


if __name__ == "__main__":
    everground.set_threads(1)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    wp.set_device("cpu")
    course = Terrain.preset("course", seed=1, up="z")
    peers = Stored(course)
    scans(course, peers, np.random.default_rng(1))
    lidars(course, peers, np.random.default_rng(2))
    calls(course)
