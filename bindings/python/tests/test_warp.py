"""Windows on Warp's CPU device, against the terrain's own answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import everground
from everground import PRESETS, Edit, Terrain

wp = pytest.importorskip("warp")
# It compiles in less time, and runs nearly as fast.
wp.config.optimization_level = 1

from everground.warp import Ground, Windows, _windows, height_at, ray_distance  # noqa: E402

COURSE = Terrain.preset("course", up="z")
PATTERN = np.mgrid[-0.8:0.8:17j, -0.5:0.5:11j].reshape(2, -1).T


class Foreign:
    """An array that has nothing but DLPack, as a tensor does."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def holed_map(rng):
    heights = rng.normal(size=(61, 83)) * 0.2
    heights[rng.random(heights.shape) < 0.03] = np.nan
    return Terrain.from_array(heights, (0.25, 0.5), (-10.25, -14), up="z")


def quaternions(yaws, pitches, rolls):
    (cy, cp, cr), (sy, sp, sr) = (part(np.array([yaws, pitches, rolls]) / 2) for part in (np.cos, np.sin))
    w, x = cr * cp * cy + sr * sp * sy, sr * cp * cy - cr * sp * sy
    return np.column_stack([w, x, cr * sp * cy + sr * cp * sy, cr * cp * sy - sr * sp * cy])


def assert_scans_agree(windows, places, rng, atol=1e-4):
    """All of the reach is there, corners too. Past it, a point is right or NaN, and NaN once out of any window."""
    terrain, origins = windows.terrain, windows.origins
    corners = np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]])
    near = np.vstack([corners, rng.uniform(-1, 1, (100, 2))]) * windows.reach
    widest = windows.reach + 17.1 * np.array(terrain.cell_size)
    pattern = np.vstack([near, rng.uniform(-1, 1, (100, 2)) * widest, np.eye(2) * widest, np.eye(2) * -widest])
    found = windows.height_scan(places, 0.0, pattern).numpy()
    exact = terrain.height_scan(places + origins[:, :2], 0.0, pattern) - origins[:, 2:]
    assert np.isnan(found[:, -4:]).all()
    exact[:, len(near) :][np.isnan(found[:, len(near) :])] = np.nan
    assert_allclose(found, exact, rtol=2e-7, atol=atol)


def assert_distances_agree(found, exact, atol=2e-4):
    """In `float32`, a ray that grazes the ground may meet it elsewhere."""
    assert np.isfinite(exact).mean() > 0.1 and np.isinf(exact).mean() > 0.1
    assert np.isclose(found, exact, rtol=0, atol=atol).mean() > 0.999


@pytest.mark.parametrize("name", [*PRESETS, "map", "refined"])
def test_scans_agree_through_walks_teleports_and_edits(name, rng):
    terrain = Terrain.preset(name, up="z") if name in PRESETS else holed_map(rng)
    terrain = terrain.refined(0.125) if name == "refined" else terrain
    cell = max(terrain.cell_size)
    spread = 3000 * cell if terrain.is_endless else 12
    windows = Windows(terrain, 12, rng.uniform(5, 20) * cell, "cpu")
    places = rng.uniform(-spread, spread, (12, 2))
    for step in range(300 if name in ("course", "map") else 20):
        # From a small part of a cell to more than a window.
        places += rng.normal(size=places.shape) * cell * 2.0 ** rng.uniform(-3, 5, (12, 1))
        is_reset = (rng.random(12) < 0.03) | (np.abs(places).max(axis=1) > 2 * spread)
        places[is_reset] = rng.uniform(-spread, spread, (is_reset.sum(), 2))
        windows.follow(places)
        if step % 50 == 10:
            first, second = np.clip(places[:2], *terrain.extent)
            level = Edit.flatten(first, radius=3 * cell, height=np.nan_to_num(terrain.heights(first)) + cell)
            windows.terrain = windows.terrain.edited(level, Edit("hole", centre=second, radius=2 * cell))
        assert_scans_agree(windows, places, rng)


def test_vertices_keep_their_bits_and_a_rim_is_ground(rng):
    terrain = holed_map(rng)
    windows = Windows(terrain, 1, 16.0, "cpu")
    windows.follow([[0, 0]])
    # Vertices, and the middles of edges and diagonals, out past the map's own edge.
    pattern = np.mgrid[-11:11:0.125, -15:17:0.25].reshape(2, -1).T
    pattern = pattern[pattern[:, 1] <= 16]
    found, exact = windows.height_scan([[0, 0]], 0, pattern).numpy()[0], terrain.heights(pattern)
    assert_allclose(found, exact, rtol=0, atol=1e-6)
    is_vertex = (pattern % terrain.cell_size == 0).all(axis=1)
    windows.terrain = solid = Terrain.from_array(rng.normal(size=(99, 199)), terrain.cell_size, (-20, -20), up="z")
    found = windows.height_scan([[0, 0]], 0, pattern[is_vertex]).numpy()[0]
    assert_array_equal(found, solid.heights(pattern[is_vertex]))


def test_a_step_uploads_only_what_has_changed(rng):
    windows = Windows(COURSE, 256, 3.0, "cpu")
    places, yaws = rng.uniform((0, -4000), (80, 4000), (256, 2)), rng.uniform(-np.pi, np.pi, 256)
    sizes = []
    for _ in range(100):
        places += 0.03 * np.column_stack([np.cos(yaws), np.sin(yaws)])
        windows.follow(places)
        sizes.append(windows.uploaded_bytes)
    assert 0 < np.mean(sizes[30:]) * 4096 / 256 < 600_000
    windows.follow(places)
    assert windows.uploaded_bytes == 0


@pytest.mark.parametrize("threads", [1, 3])
def test_a_large_refill_goes_in_several_packets(threads, rng, monkeypatch):
    monkeypatch.setattr(_windows, "_PACKET_WORDS", 100_000)
    everground.set_threads(threads)
    windows, places = Windows(COURSE, 100, 3.0, "cpu"), rng.uniform(0, 900, (100, 2))
    windows.follow(places)
    assert windows.uploaded_bytes > 4 * 100_000
    assert_scans_agree(windows, places, rng)


def test_an_interrupted_refresh_leaves_nothing_stale(rng, monkeypatch):
    windows, places = Windows(COURSE, 8, 1.0, "cpu"), rng.uniform(0, 900, (8, 2))
    windows.follow(places)

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(wp, "copy", interrupt)
        windows.follow(places + 1)
    assert np.isnan(windows.height_scan(places, 0, PATTERN).numpy()).all()
    windows.follow(places + 1)
    assert_scans_agree(windows, places + 1, rng)


def test_float64_places_are_precise_a_million_kilometres_out(rng):
    windows, places = Windows(COURSE, 64, 2.0, "cpu"), rng.uniform(-1e3, 1e3, (64, 2)) + np.array([1e9, -1e9])
    windows.follow(places)
    assert_scans_agree(windows, places, rng)
    positions = np.column_stack([places, COURSE.heights(places) + 0.5])
    yaws, directions = rng.uniform(-4, 4, 64), rng.normal(size=(200, 3))
    assert_distances_agree(
        windows.lidar(positions, yaws, directions).numpy(), COURSE.lidar(positions, yaws, directions, 2.0)
    )


def test_origins_let_float32_stand_anywhere(rng):
    terrain = Terrain.preset("alpine", up="z")
    far = rng.uniform(-1e9, 1e9, (32, 2))
    windows = Windows(terrain, 32, 9.0, "cpu", origins=np.column_stack([far, terrain.heights(far)]))
    places = rng.uniform(-3, 3, (32, 2)).astype(np.float32)
    # Less than a cell, so that only the frame changes, and then far enough for a refill.
    for shift in (0, 0.01, 5e5):
        windows.origins[::2] += (shift, shift, 0.001)
        windows.follow(places)
        assert_scans_agree(windows, places, rng, atol=2e-5)
    heights = windows.height_scan(places, 0, [[0, 0]]).numpy()
    positions, directions = np.hstack([places, heights + 1]), rng.normal(size=(200, 3))
    exact = terrain.lidar(positions + windows.origins, 0.0, directions, 9.0)
    assert_distances_agree(windows.lidar(positions, 0, directions).numpy(), exact, atol=1e-4)


def test_a_scan_takes_the_yaw_of_a_quaternion(rng):
    windows, places = Windows(COURSE, 50, 1.0, "cpu"), rng.uniform(0, 900, (50, 3))
    yaws, pitches, rolls = rng.uniform(-1, 1, (3, 50)) * [[30], [1.4], [3]]
    windows.follow(places)
    exact = COURSE.height_scan(places[:, :2], yaws, PATTERN)
    for turns in (yaws, yaws[:, None], quaternions(yaws, pitches, rolls) * -3):
        assert_allclose(windows.height_scan(places, turns, PATTERN).numpy(), exact, rtol=0, atol=1e-4)


@pytest.mark.parametrize("name", ["course", "lunar", "map"])
def test_rays_agree_from_above_and_below(name, rng):
    terrain = holed_map(rng) if name == "map" else Terrain.preset(name, up="z")
    windows = Windows(terrain, 40, 4.0, "cpu")
    places = rng.uniform(-8, 8, (40, 2)) * (1 if name == "map" else 50)
    for step in range(6):
        places += rng.normal(size=places.shape) * 0.7
        windows.follow(places)
        if step == 3:
            windows.terrain = terrain = terrain.edited(*(Edit("hole", centre=at, radius=1) for at in places[:5]))
        feet = places[:, None] + rng.uniform(-1, 1, (40, 100, 2))
        starts = np.dstack([feet, np.nan_to_num(terrain.heights(feet)) + rng.uniform(-0.3, 1, (40, 100))])
        directions = rng.normal(size=starts.shape)
        # Along the axes and the diagonal, where a walk divides by zero.
        directions[:, :6] = [[0, 0, -1], [0, 0, 2], [1, 0, -1], [0, -1, 0], [1, 1, -1], [-1, -1, -0.1]]
        found = windows.cast_rays(starts, directions, 3.0).numpy()
        assert_distances_agree(found, terrain.cast_rays(starts, directions, 3.0).distance)
        for shared, rays in ((directions[0], slice(6)), (directions[0, 0], 0)):
            assert_array_equal(windows.cast_rays(starts, shared, 3.0).numpy()[:, rays], found[:, rays])
        turns = quaternions(*rng.uniform(-3, 3, (3, 40)))
        found = windows.lidar(starts[:, 0], turns, directions[0], 3.0).numpy()
        assert_distances_agree(found, terrain.lidar(starts[:, 0], turns, directions[0], 3.0))


def test_no_ray_slips_through_a_vertex_or_an_edge(rng):
    terrain = Terrain.from_array(rng.uniform(0, 0.1, (41, 41)), 0.25, (-5, -5), up="z")
    windows = Windows(terrain, 1, 4.0, "cpu")
    windows.follow([[0, 0]])
    feet = np.mgrid[-2:2:0.125, -2:2:0.125].reshape(2, -1).T
    for start in ([0, 0, 4], [0.3, -0.7, 5]):
        directions = np.column_stack([feet, terrain.heights(feet)]) - start
        found = windows.lidar([start], 0, directions, np.inf).numpy()[0]
        assert_allclose(found, np.linalg.norm(directions, axis=1), rtol=0, atol=1e-5)


def test_a_ray_that_leaves_its_window_is_unknown():
    windows = Windows(COURSE, 1, 1.0, "cpu")
    windows.follow([[0, 0]])
    directions = [[1, 0, 0], [0, 0, 1], [0, 0, -1], [0, 0, 0], [np.inf, 0, 0]]
    assert_allclose(
        windows.lidar([[0, 0, 50]], 0, directions, 99).numpy(), [[np.nan, np.inf, 50, np.nan, np.nan]], 1e-6
    )


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e300])
def test_a_robot_that_has_blown_up_spoils_only_its_own_row(bad, rng):
    windows, places = Windows(COURSE, 4, 1.0, "cpu"), rng.uniform(0, 90, (4, 3))
    assert np.isnan(windows.height_scan(places, 0, PATTERN).numpy()).all()
    windows.follow(places)
    turns = np.tile([1.0, 0, 0, 0], (4, 1))

    def answers(places, turns):
        down = windows.lidar(places, turns, [[0, 0, -1]], 99)
        return np.hstack([windows.height_scan(places, turns, PATTERN).numpy(), down.numpy()])

    expected = answers(places, turns)
    broken, spun = places.copy(), turns.copy()
    broken[0, 1], spun[1, 2], spun[2] = bad, bad, 0
    windows.follow(broken)
    assert np.isnan(answers(broken, spun)[:3]).all()
    assert_array_equal(answers(broken, spun)[3], expected[3])
    windows.follow(places)
    assert_allclose(answers(places, turns), expected, rtol=0, atol=1e-4)


def test_arrays_of_any_kind_are_shared(rng):
    windows, state = Windows(COURSE, 9, 1.0, "cpu"), rng.uniform(0, 60, (9, 7)).astype(np.float32)
    places, yaws = state[:, :3], state[:, 5]
    exact = COURSE.height_scan(places[:, :2], yaws, PATTERN)
    kinds = [
        lambda array: array,
        lambda array: array[::-1].astype(">f8")[::-1],
        np.ndarray.tolist,
        Foreign,
        lambda array: wp.array(array, dtype=wp.float64),
        lambda array: wp.array(array, dtype={2: wp.vec2, 3: wp.vec3}.get(array.shape[-1], float)),
    ]
    for kind in kinds:
        windows.follow(kind(places))
        found = windows.height_scan(kind(places), kind(yaws), kind(PATTERN))
        assert np.from_dlpack(found).ctypes.data == found.ptr
        assert_allclose(found.numpy(), exact, rtol=0, atol=1e-4)
    for kind in (kinds[0], Foreign):
        assert _windows._arrays.on_device("places", kind(places), windows.device, (9, 3)).ptr == state.ctypes.data
        observations = np.zeros((9, 200), np.float32)
        out = kind(observations[:, 13:])
        assert windows.height_scan(places, yaws, PATTERN, out=out) is out
        assert_allclose(observations, np.pad(exact, [(0, 0), (13, 0)]), rtol=0, atol=1e-4)
    assert windows.height_scan(places, yaws, np.zeros((0, 2))).shape == (9, 0)


@wp.kernel(enable_backward=False)
def probe(ground: Ground, exact: wp.array[wp.vec3d], rounded: wp.array[wp.vec3], out: wp.array[wp.vec4]):
    robot = wp.tid()
    a, b, down = exact[robot], rounded[robot], wp.vec3(0.0, 0.0, -1.0)
    out[robot] = wp.vec4(
        height_at(ground, robot, wp.vec2d(a[0], a[1])),
        height_at(ground, robot, wp.vec2(b[0], b[1])),
        2.0 - ray_distance(ground, robot, a, down, 9.0),
        2.0 - ray_distance(ground, robot, b, down, 9.0),
    )


def test_a_users_kernel_reads_the_windows(rng):
    windows = Windows(COURSE, 20, 1.0, "cpu", origins=rng.uniform(0, 1e7, (20, 2)))
    points = np.column_stack([rng.uniform(-5, 5, (21, 2)), np.full(21, 2)]).astype(np.float32)
    ground, out = windows.ground, wp.empty(21, dtype=wp.vec4)
    windows.follow(points[:20])
    wp.launch(probe, 21, [ground, wp.array(points, dtype=wp.vec3d), wp.array(points, dtype=wp.vec3), out])
    # The last has no window.
    exact = np.append(COURSE.heights(points[:20, :2] + windows.origins[:, :2]), np.nan)
    assert_allclose(out.numpy(), np.tile(exact, (4, 1)).T, rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda _: Windows(Terrain.preset("course"), 2), ValueError, 'up="z"'),
        (lambda _: Windows("course", 2), TypeError, "must be a Terrain"),
        (lambda _: Windows(COURSE, 0), ValueError, "count is 0"),
        (lambda _: Windows(COURSE, 10**12), ValueError, "from 1 to 1048576"),
        (lambda _: Windows(COURSE, 2.5), TypeError, "integer"),
        (lambda _: Windows(COURSE, 2, np.nan), ValueError, "reach is nan"),
        (lambda _: Windows(COURSE, 2, 52), ValueError, "at most 51.2 m"),
        (lambda _: Windows(COURSE, 10**6), ValueError, "would take 68.9 GiB"),
        (lambda _: Windows(COURSE, 2, origins=[0, 0]), ValueError, r"origins has shape \(2,\)"),
        (lambda w: w.follow(np.zeros((3, 2))), ValueError, r"\(3, 2\), but must have \(2, 2\) or \(2, 3\)"),
        (lambda w: w.follow(np.zeros((2,) * 5)), ValueError, "places has shape"),
        (lambda w: w.follow(None), TypeError, "places must hold real numbers"),
        (lambda w: w.follow(Foreign(np.zeros((2, 2), int))), TypeError, "float32 or float64, not int64"),
        (lambda w: w.height_scan(np.eye(2), np.zeros(3), PATTERN), ValueError, "yaws has shape"),
        (lambda w: w.height_scan(np.eye(2), 0, PATTERN.T), ValueError, r"must have \(M, 2\)"),
        (lambda w: w.height_scan(np.eye(2), 0, np.eye(2), out=np.eye(2)), TypeError, "out holds float64"),
        (lambda w: w.height_scan(np.eye(2), 0, np.eye(2), out=[[0, 0]] * 2), TypeError, "out must be a writable"),
        (lambda w: w.height_scan(np.eye(2), 0, PATTERN, out=wp.zeros((2, 2))), ValueError, "out has shape"),
        (lambda w: w.lidar(np.eye(2), 0, np.eye(3)), ValueError, "positions has shape"),
        (lambda w: w.lidar(np.eye(2, 3), 0, np.eye(3), -1), ValueError, "max_distance is -1"),
        (lambda w: w.cast_rays(np.ones((2, 5, 3)), np.ones((2, 4, 3))), ValueError, "directions has shape"),
        (lambda w: setattr(w, "terrain", Terrain.preset("lunar", up="z")), ValueError, "the terrain's cells"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call(Windows(COURSE, 2, 1.0, "cpu"))
