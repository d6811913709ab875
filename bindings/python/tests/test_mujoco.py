"""Real MuJoCo, with Gymnasium's robots."""

import runpy
import sys
from pathlib import Path

import gymnasium
import mujoco
import numpy as np
import pytest
from conftest import ROOT
from numpy.testing import assert_allclose, assert_array_equal

from everground import Edit, Terrain
from everground.mujoco import FollowingField

ASSETS = Path(gymnasium.__file__).parent / "envs/mujoco/assets"
ROBOTS = {"Ant": "ant.xml", "Hopper": "hopper.xml", "Humanoid": "humanoid.xml", "HalfCheetah": "half_cheetah.xml"}

pytestmark = pytest.mark.filterwarnings("ignore:.*settotalmass", "ignore:Attach conflict")


@pytest.fixture(autouse=True)
def keep_mujocos_log_out_of_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def level_ground(height):
    return Terrain.from_array(np.full((81, 81), height), 0.5, (-20, -20), up="z")


def spec_of(robot, extra=""):
    return mujoco.MjSpec.from_string((ASSETS / ROBOTS[robot]).read_text().replace("</mujoco>", extra + "</mujoco>"))


def environment(robot, spec, path):
    path.write_text(spec.to_xml())
    return gymnasium.make(f"{robot}-v5", xml_file=str(path)).unwrapped


def by_rays(model, data, places, start):
    mujoco.mj_forward(model, data)
    down, geom = np.array([0.0, 0, -1]), np.zeros(1, np.int32)
    return np.array([start - mujoco.mj_ray(model, data, [*place, start], down, None, 1, -1, geom) for place in places])


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("ground", ["following", "exported"])
def test_the_ground_is_solid_and_has_friction_whatever_the_models_defaults(tmp_path, robot, ground):
    terrain, path = level_ground(-0.25), tmp_path / "land.xml"
    terrain.export(path, (-8, -8), (8, 8))
    spec = spec_of(robot, f'<include file="{path}"/>' if ground == "exported" else "")
    spec.delete(spec.geom("floor"))
    field = FollowingField(terrain, spec) if ground == "following" else None
    model = spec.compile()
    data = mujoco.MjData(model)
    while data.time < 4:
        if field:
            field.follow(model, data, data.xpos[1])
        mujoco.mj_step(model, data)
    assert data.xipos[1:, 2].min() > -0.25
    # On a slope of 1 in 10, a robot with no friction would slide 2 m in this time.
    start = data.subtree_com[1].copy()
    model.opt.gravity[0] = 0.98
    mujoco.mj_step(model, data, nstep=round(2 / model.opt.timestep))
    assert abs(data.subtree_com[1, 0] - start[0]) < 0.3


def test_an_exported_geom_is_as_plain_as_a_following_one(tmp_path):
    level_ground(0).export(tmp_path / "land.xml", (-8, -8), (8, 8))
    odd = 'contype="0" condim="1" friction="0" margin="1" gap="1" solref="1 2" priority="3" euler="9 9 9" group="4"'
    spec = mujoco.MjSpec.from_string(
        f'<mujoco><default><geom {odd}/></default><include file="{tmp_path}/land.xml"/></mujoco>'
    )
    field = FollowingField(level_ground(0), spec, solids=False)
    model = spec.compile()
    field.follow(model, mujoco.MjData(model), (0, 0))
    plain = mujoco.MjModel.from_xml_string('<mujoco><worldbody><geom size="1"/></worldbody></mujoco>')
    for key in ("contype", "conaffinity", "condim", "friction", "margin", "gap", "solref", "priority", "quat", "group"):
        assert_array_equal(getattr(model, f"geom_{key}"), np.repeat(getattr(plain, f"geom_{key}"), 2, axis=0), key)


@pytest.mark.parametrize("robot", ROBOTS)
def test_masses_rewards_and_observations_are_as_without_the_field(tmp_path, rng, robot):
    """The robots keep their floor, and the field lies under it."""
    spec = spec_of(robot)
    without = environment(robot, spec, tmp_path / "without.xml")
    field = FollowingField(level_ground(-5), spec)
    with_field = environment(robot, spec, tmp_path / "with.xml")
    assert_array_equal(with_field.model.body_mass, without.model.body_mass)
    assert_array_equal(with_field.reset(seed=1)[0], without.reset(seed=1)[0])
    for action in rng.uniform(-0.4, 0.4, (40, *without.action_space.shape)):
        field.follow(with_field.model, with_field.data, with_field.data.xpos[1])
        np.testing.assert_equal(with_field.step(action)[:3], without.step(action)[:3])


@pytest.mark.parametrize("name", ["course", "lunar"])
@pytest.mark.parametrize("is_attached", [False, True])
def test_cameras_keep_the_models_scale(name, is_attached):
    spec = spec_of("Humanoid")
    spec.delete(spec.geom("floor"))
    if is_attached:
        robot, spec = spec, mujoco.MjSpec()
        spec.worldbody.add_frame(pos=[40, 9, 300], euler=[0, 0, 30]).attach_body(robot.body("torso"), "robot/")
    before = spec.compile().stat
    terrain = Terrain.preset(name, up="z")
    field = FollowingField(terrain, spec)
    model = spec.compile()
    data = mujoco.MjData(model)
    field.follow(model, data, (500, 300))
    assert_allclose([model.stat.extent, *model.stat.center], [before.extent, *before.center], atol=1e-5)
    assert_allclose(by_rays(model, data, [(502.1, 301)], 5000), terrain.height(502.1, 301), atol=1e-4)


@pytest.mark.skipif(sys.platform != "linux", reason="it draws with EGL")
def test_a_depth_camera_sees_near_ground_after_each_move():
    terrain = Terrain.preset("lunar", up="z")
    rig = '<body mocap="true"><camera name="down"/><geom size="0.1" pos="0 0 0.5"/></body>'
    spec = mujoco.MjSpec.from_string(f"<mujoco><worldbody>{rig}</worldbody></mujoco>")
    field = FollowingField(terrain, spec)
    model = spec.compile()
    data = mujoco.MjData(model)
    with mujoco.Renderer(model, 9, 9) as renderer:
        renderer.enable_depth_rendering()
        for place, view in [((0.2, 0.1), renderer), ((310.3, -95.6), renderer), ((-70, 9), renderer._mjr_context)]:
            data.mocap_pos[0] = [*place, terrain.height(*place) + 1.5]
            assert field.follow(model, data, place)
            field.redraw(model, view)
            mujoco.mj_forward(model, data)
            renderer.update_scene(data, "down")
            assert renderer.render()[4, 4] == pytest.approx(1.5, abs=0.02)


def test_a_box_that_covers_many_cells_rests():
    terrain, spec = Terrain.preset("course", up="z"), mujoco.MjSpec()
    start = terrain.course_tiles([40, 16]).start
    box = spec.worldbody.add_body(pos=np.add(start, [0, 0, 0.12]))
    box.add_freejoint()
    box.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=[0.5, 0.4, 0.1])
    field = FollowingField(terrain, spec)
    model = spec.compile()
    data = mujoco.MjData(model)
    field.follow(model, data, start)
    mujoco.mj_step(model, data, nstep=400)
    assert_allclose(data.qpos[:3], np.add(start, [0, 0, 0.1]), atol=0.005)
    assert np.abs(data.qvel).max() < 0.01


def test_a_mujoco_that_throws_boxes_about_is_refused(monkeypatch):
    monkeypatch.setattr(mujoco, "mj_versionString", lambda: "3.3.0")
    with pytest.raises(ImportError, match=r"mujoco>=4\.1"):
        runpy.run_path(str(ROOT / "bindings/python/python/everground/mujoco.py"))


def test_a_field_that_has_moved_far_collides_in_a_world_with_other_geoms():
    terrain, spec = Terrain.preset("lunar", up="z"), mujoco.MjSpec()
    for x in range(5):
        spec.worldbody.add_geom(size=[0.2, 0, 0], pos=[x, 0, 0])
    dumbbell = spec.worldbody.add_body()
    dumbbell.add_freejoint()
    for x in (-0.4, 0.4):
        dumbbell.add_geom(size=[0.3, 0, 0], pos=[x, 0, 0])
    field = FollowingField(terrain, spec)
    model = spec.compile()
    data = mujoco.MjData(model)
    for place in [(900, -700), (-5000, 20)]:
        mujoco.mj_resetData(model, data)
        data.qpos[:3] = [*place, terrain.height(*place) + 0.6]
        field.follow(model, data, place)
        mujoco.mj_step(model, data, nstep=400)
        assert data.qpos[2] > terrain.height(*data.qpos[:2]) + 0.2


def test_a_placed_field_has_the_bounds_that_the_compiler_would_give_it():
    spec = mujoco.MjSpec.from_string('<mujoco><worldbody><geom size="1"/></worldbody></mujoco>')
    field = FollowingField(Terrain.preset("alpine", up="z"), spec, 30, solids=False)
    model = spec.compile()
    field.follow(model, mujoco.MjData(model), (700, -90))
    spec.hfield(field.name).size = model.hfield(field.name).size
    spec.geom(field.name).pos = model.geom(field.name).pos
    compiled = spec.compile()
    for key in ("geom_size", "geom_rbound", "geom_aabb"):
        assert_allclose(getattr(model, key), getattr(compiled, key), err_msg=key)
    assert_allclose(model.bvh_aabb[0], compiled.bvh_aabb[0])


def test_a_robot_that_would_fall_through_is_refused_with_the_remedy():
    def follow(pair="", **keywords):
        ball = '<body><freejoint/><geom name="ball" size="1" contype="2" conaffinity="0"/></body>'
        spec = mujoco.MjSpec.from_string(f"<mujoco><worldbody>{ball}</worldbody>{pair}</mujoco>")
        field = FollowingField(level_ground(-0.9), spec, **keywords)
        model = spec.compile()
        data = mujoco.MjData(model)
        field.follow(model, data, (0, 0))
        mujoco.mj_forward(model, data)
        return data.ncon

    with pytest.raises(ValueError, match="conaffinity"):
        follow()
    assert follow(conaffinity=2) > 0
    assert follow('<contact><pair geom1="ball" geom2="floor"/></contact>', name="floor") > 0


def test_robots_whose_fields_overlap_rest_as_on_one():
    terrain, spec = Terrain.preset("course", up="z"), mujoco.MjSpec()
    for x in (-0.5, 0.5):
        ball = spec.worldbody.add_body(pos=[x, 0, terrain.height(x, 0) + 0.3])
        ball.add_freejoint()
        ball.add_geom(size=[0.2, 0, 0])
    fields = [FollowingField(terrain, spec, 1, name=name) for name in "ab"]
    model = spec.compile()
    data = mujoco.MjData(model)
    for _ in range(400):
        for field, place in zip(fields, model.body_pos[1:], strict=True):
            field.follow(model, data, place)
        mujoco.mj_step(model, data)
    assert_allclose(data.xpos[1:], model.body_pos[1:] - [0, 0, 0.1], atol=0.005)


@pytest.mark.parametrize("name", ["course", "lunar", "alpine"])
def test_mj_ray_agrees_with_heights_wherever_the_field_is(rng, name):
    terrain, spec = Terrain.preset(name, up="z"), mujoco.MjSpec()
    field = FollowingField(terrain, spec, 3, solids=False)
    model = spec.compile()
    data = mujoco.MjData(model)
    for centre in [*rng.uniform(-300, 300, (12, 2)), (1e6, -2e6)]:
        for edits in ([], [Edit.crater(centre, 2, 1)]):
            field.terrain = terrain.edited(*edits)
            assert field.follow(model, data, centre)
            mujoco.mj_resetData(model, data)
            assert not field.follow(model, data, np.add(centre, 0.5))
            places = np.add(centre, 0.5) + rng.uniform(-3, 3, (100, 2))
            assert_allclose(by_rays(model, data, places, 5000), field.terrain.heights(places), rtol=0, atol=1e-4)


def test_exported_tiles_load_together_in_their_places(tmp_path, rng):
    terrain = Terrain.preset("course", up="z")
    files = terrain.export(tmp_path / "land.xml", (60, -3), (72, 9), tile=121).files
    includes = "".join(f'<include file="{file.name}"/>' for file in files)
    (tmp_path / "scene.xml").write_text(f"<mujoco>{includes}</mujoco>")
    model, places = mujoco.MjModel.from_xml_path(str(tmp_path / "scene.xml")), rng.uniform((60, -3), (72, 9), (999, 2))
    assert_allclose(by_rays(model, mujoco.MjData(model), places, 9), terrain.heights(places), rtol=0, atol=1e-4)


def test_a_move_of_the_field_changes_no_contact():
    terrain, spec = Terrain.preset("lunar", up="z"), mujoco.MjSpec()
    field = FollowingField(terrain, spec, 6)
    ball = spec.worldbody.add_body(pos=[0.2, 0.1, terrain.height(0.2, 0.1) + 0.295])
    ball.add_freejoint()
    ball.add_geom(size=[0.3, 0, 0])
    model = spec.compile()
    data, accelerations = mujoco.MjData(model), []
    for place in [(-2, 2), (2, -2), (-3, -3)]:
        assert field.follow(model, data, place)
        mujoco.mj_forward(model, data)
        assert data.ncon > 0
        accelerations.append(data.qacc.copy())
    assert_allclose(accelerations, accelerations[:1] * 3, atol=0.02)


def test_the_rover_drives_a_kilometre_on_its_wheels():
    drive = runpy.run_path(str(ROOT / "bindings/python/examples/rover.py"))["drive"]
    terrain = Terrain.preset("lunar", 1, up="z")
    path, moves = drive(terrain, 1000)
    clearance = path[:, 2] - terrain.heights(path[:, :2])
    assert np.linalg.norm(path[-1, :2] - path[0, :2]) >= 1000 and moves > 300
    assert clearance.min() > 0.1 and clearance.max() < 1.5
