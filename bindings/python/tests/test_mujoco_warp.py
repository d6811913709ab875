"""Real mujoco-warp, on Warp's CPU device. Each new model compiles new kernels, so all use the example's rover."""

import runpy

import numpy as np
import pytest
from conftest import ROOT
from numpy.testing import assert_allclose, assert_array_equal
from test_manual import blocks_of

from everground import Edit, Terrain

wp = pytest.importorskip("warp")
mujoco = pytest.importorskip("mujoco")
mjw = pytest.importorskip("mujoco_warp")
# It compiles in less time, and runs nearly as fast.
wp.config.optimization_level = 1

from everground.mujoco_warp import FollowingFields  # noqa: E402
from everground.warp import Windows  # noqa: E402

EXAMPLE = str(ROOT / "bindings/python/examples/worlds.py")
ROVER = runpy.run_path(EXAMPLE)["ROVER"]
COURSE = Terrain.preset("course", up="z")


@pytest.fixture(autouse=True)
def on_the_processor_and_out_of_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with wp.ScopedDevice("cpu"):
        yield


def simulator(windows, spec=None, **keywords):
    spec = spec or mujoco.MjSpec.from_string(ROVER)
    fields = FollowingFields(windows, spec, **keywords)
    model = spec.compile()
    warp_model, data = mjw.put_model(model), mjw.make_data(model, nworld=windows.count)
    fields.attach(model, warp_model, data)
    return fields, model, warp_model, data


def with_fixed_field(heights, half):
    spec, (rows, columns) = mujoco.MjSpec.from_string(ROVER), heights.shape
    size = [half, half, np.ptp(heights), 1]
    spec.add_hfield(name="fixed", nrow=rows, ncol=columns, size=size, userdata=heights.ravel())
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_HFIELD, hfieldname="fixed", pos=[0, 0, heights.min()])
    return spec


def heights_by_rays(fields, model, world, places):
    fields.copy_into(model, mujoco.MjData(model), world)
    data, down, geom = mujoco.MjData(model), np.array([0.0, 0, -1]), np.zeros(1, np.int32)
    data.qpos[2] = 99
    mujoco.mj_forward(model, data)
    return np.array([50 - mujoco.mj_ray(model, data, [*place, 50], down, None, 1, -1, geom) for place in places])


def test_64_worlds_feel_no_move_and_match_one_fixed_field(rng):
    origin = np.array([8.0, 8e5, 0])
    fields, _, warp_model, data = simulator(Windows(COURSE, 64, 0.6, origins=np.tile(origin, (64, 1))))
    fixed = with_fixed_field(COURSE.fill_grid((160 - 320, 16_000_000 - 320), (641, 641)), 16).compile()
    # One twin starts each step from the same state, and the other is left to itself.
    fixed_model, twin, free_twin = mjw.put_model(fixed), *(mjw.make_data(fixed, nworld=64) for _ in range(2))
    starts, yaws = data.qpos.numpy().copy(), rng.uniform(-np.pi, np.pi, 64)
    starts[:, :3] += COURSE.course_tiles(origin[:2] + rng.uniform(-11, 11, (64, 2))).start - origin
    starts[:, 3], starts[:, 6] = np.cos(yaws / 2), np.sin(yaws / 2)
    for each in (data, twin, free_twin):
        each.qpos.assign(starts)
        each.ctrl.fill_(10.0)

    fields.follow(data.qpos[:, :2])
    has_moved, errors = [], []
    for _ in range(220):
        before = data.geom_xpos.numpy()[:, 0].copy()
        fields.follow(data.qpos[:, :2])
        has_moved.append((data.geom_xpos.numpy()[:, 0] != before).any(axis=1))
        for key in ("qpos", "qvel", "qacc_warmstart"):
            wp.copy(getattr(twin, key), getattr(data, key))
        mjw.step(warp_model, data)
        mjw.step(fixed_model, twin)
        mjw.step(fixed_model, free_twin)
        errors.append(np.abs(data.qvel.numpy() - twin.qvel.numpy())[:, :3].max(axis=1))
    has_moved, errors = np.array(has_moved), np.array(errors)

    assert has_moved.sum() > 500 and has_moved.sum(axis=0).min() >= 3 and not data.overflow.numpy().any()
    # In m/s. Rounding now and then picks another contact, as it does between two fixed fields.
    for steps in (has_moved, ~has_moved):
        assert (np.percentile(errors[steps], [50, 90, 100]) < [1e-5, 3e-4, 0.15]).all()
    apart = np.linalg.norm((data.qpos.numpy() - free_twin.qpos.numpy())[:, :3], axis=1)
    assert np.median(apart) < 0.06 and apart.max() < 0.5


def test_each_field_is_its_windows_ground_through_edits_and_resets(rng):
    heights = rng.normal(size=(200, 300)) + 2000
    terrain = Terrain.from_array(heights, (0.25, 0.5), (7, -9), up="z")
    origins = np.column_stack([rng.uniform(20, 60, (3, 2)), [1990, 2000, 2010]])
    # The model has a field of its own, far below, and a frame that turns its first body.
    spec = with_fixed_field(np.eye(2, dtype=np.float32) - 99, 1)
    spec.worldbody.first_body().set_frame(spec.worldbody.add_frame(euler=[0, 0, 30]))
    fields, model, warp_model, data = simulator(Windows(terrain, 3, 2.0, origins=origins), spec, hole_depth=5)
    for step, places in enumerate(rng.uniform(-5, 5, (3, 3, 2)).repeat(2, axis=0)):
        if step == 3:
            holes = (Edit("hole", centre=place, radius=1) for place in places + origins[:, :2])
            fields.windows.terrain = terrain = terrain.edited(*holes)
        fields.follow(places)
        for world in range(3):
            points = places[world] + rng.uniform(-2, 2, (50, 2))
            exact = terrain.heights(points + origins[world, :2]) - origins[world, 2]
            found, is_ground = heights_by_rays(fields, model, world, points), np.isfinite(exact)
            assert_allclose(found[is_ground], exact[is_ground], rtol=0, atol=1e-4)
            if step == 3:
                assert heights_by_rays(fields, model, world, places[world : world + 1]) < np.nanmin(exact) - 5
    assert_array_equal(warp_model.geom_dataid.numpy()[:, :2], [[0, 2], [0, 3], [0, 4]])
    assert_array_equal(warp_model.hfield_data.numpy()[:4], [1, 0, 0, 1])
    assert_array_equal(data.geom_xquat.numpy()[:, 1], [[1, 0, 0, 0]] * 3)


def test_a_world_that_has_blown_up_keeps_its_field_and_one_off_the_map_has_a_pit():
    terrain = Terrain.from_array(np.full((9, 9), 3.0), up="z")
    fields, model, _, _ = simulator(Windows(terrain, 2, 1.0))
    fields.follow([[4, 4], [4, 4]])
    fields.follow([[np.nan, 4], [900, 4]])
    assert_allclose(heights_by_rays(fields, model, 0, [[4.1, 4.2]]), 3)
    assert_allclose(heights_by_rays(fields, model, 1, [[900.1, 4.2]]), -7, atol=1)


def test_the_robot_is_as_it_was():
    plain = mujoco.MjModel.from_xml_string(ROVER)
    _, model, warp_model, _ = simulator(Windows(COURSE, 2, 1.0), friction=[0.4, 0, 0])
    assert (model.nbody, model.nmocap) == (plain.nbody, 0)
    for key in ("body_mass", "body_subtreemass", "body_invweight0"):
        assert_allclose(getattr(warp_model, key).numpy()[0], getattr(plain, key), 1e-6)
    for key in ("geom_friction", "geom_solref", "geom_rbound"):
        assert_allclose(getattr(warp_model, key).numpy()[-1, 1:], getattr(plain, key), 1e-6)
    assert_allclose(warp_model.geom_friction.numpy()[0, 0], [0.4, 0, 0])


def test_mistakes_are_named():
    windows, spec = Windows(COURSE, 2, 1.0), mujoco.MjSpec.from_string(ROVER)
    early = spec.compile()
    with pytest.raises(ValueError, match="hole_depth is -1"):
        FollowingFields(windows, spec, hole_depth=-1)
    fields = FollowingFields(windows, spec)
    model = spec.compile()
    with pytest.raises(ValueError, match="call attach"):
        fields.follow(np.zeros((2, 2)))
    with pytest.raises(ValueError, match="compile the spec after"):
        fields.attach(early, mjw.put_model(early), mjw.make_data(early, nworld=2))
    with pytest.raises(ValueError, match="3 worlds, but 2 windows"):
        fields.attach(model, mjw.put_model(model), mjw.make_data(model, nworld=3))
    with pytest.raises(ValueError, match="world is 2"):
        simulator(windows)[0].copy_into(model, mujoco.MjData(model), 2)
    with pytest.raises(ValueError, match="would fall through"):
        aloof = ROVER.replace('size="0.16"', 'size="0.16" contype="2" conaffinity="2"')
        simulator(windows, mujoco.MjSpec.from_string(aloof))


def test_the_example_runs():
    names = runpy.run_path(EXAMPLE, run_name="__main__")
    assert np.isfinite(names["scans"]).all() and np.median(names["data"].qpos.numpy()[:, 0]) > 1.5


def test_the_pages_code_runs(tmp_path):
    (tmp_path / "robot.xml").write_text(ROVER)
    # Warp reads a kernel's source from its file.
    (tmp_path / "page.py").write_text("\n".join(blocks_of("docs/warp.md")), "utf-8")
    names = runpy.run_path("page.py", run_name="page")
    assert_allclose(names["clearances"].numpy(), 0.5, atol=1e-4)
    assert_allclose(names["data"].qpos.numpy()[:, 2], 0.16, atol=0.01)
