"""Gymnasium's robots on terrain, against their stock selves and MuJoCo's rays."""

import pickle
import re
import runpy
import sys
import tempfile
from pathlib import Path

import gymnasium
import mujoco
import numpy as np
import pytest
from conftest import ROOT
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from everground import OBSTACLES, Edit, Terrain
from everground.gymnasium import make

ROBOTS = ["Ant-v5", "Humanoid-v5", "HalfCheetah-v5", "Hopper-v5", "Walker2d-v5"]
COURSE = Terrain.preset("course", up="z")
PLATEAU = Terrain.from_array(np.full((161, 161), 300), 0.5, (960, -540), up="z")
MIDDLE = np.array([1000, -500, 300.0])
ANT = Path(gymnasium.__file__).parent / "envs/mujoco/assets/ant.xml"

pytestmark = pytest.mark.filterwarnings("ignore:.*settotalmass", "ignore:.*A Box", "ignore:.*For Box action")
draws = pytest.mark.skipif(sys.platform != "linux", reason="it draws with EGL")


@pytest.fixture(autouse=True)
def keep_mujocos_log_out_of_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(env, position, quaternion=(1, 0, 0, 0)):
    """Holds a free robot still at a point, and returns the next step."""
    raw = env.unwrapped
    raw.model.opt.gravity[:], raw.model.opt.disableflags = 0, mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    raw.set_state(np.concatenate([position, quaternion, raw.init_qpos[7:]]), np.zeros(raw.model.nv))
    return env.step(np.zeros(raw.model.nu, np.float32))


def returns(env, episodes, steps):
    totals = np.zeros(episodes)
    for seed in range(episodes):
        env.reset(seed=seed)
        env.action_space.seed(seed)
        for _ in range(steps):
            _, reward, terminated, _, _ = env.step(env.action_space.sample())
            totals[seed] += reward
            if terminated:
                break
    return totals


@pytest.mark.parametrize("robot", ROBOTS)
def test_gymnasiums_checker_passes(robot):
    # Its check of pictures opens a window.
    env = make(robot, COURSE, level=3).unwrapped
    check_env(env, skip_render_check=True)
    assert env.spec.make().reset(seed=1)[1]["level"] == 3


@pytest.mark.parametrize("robot", [*ROBOTS, "HumanoidStandup-v5"])
def test_on_level_ground_a_robot_is_its_stock_self(robot):
    keywords = {"exclude_current_positions_from_observation": False}
    stock, ours = gymnasium.make(robot, **keywords), make(robot, PLATEAU, scan=False, **keywords)
    old, new = stock.unwrapped.model, ours.unwrapped.model
    assert_array_equal(new.body_mass, old.body_mass)
    assert new.stat.extent == old.stat.extent and ours.observation_space == stock.observation_space
    assert ours.spec.max_episode_steps == stock.spec.max_episode_steps
    for key in ("contype", "conaffinity", "condim", "friction", "margin", "solref", "solimp", "rgba", "matid"):
        assert_array_equal(getattr(new.geom("floor"), key), getattr(old.geom("floor"), key), key)

    # Until it lands, a plane and a height field cannot differ.
    for env in (stock, ours):
        env.unwrapped.model.opt.disableflags = mujoco.mjtDisableBit.mjDSBL_CONTACT
    action = np.full(old.nu, 0.1, np.float32)
    for call in (lambda env: env.reset(seed=4), lambda env: env.step(action)):
        (*expected, expected_info), (*found, info) = call(stock), call(ours)
        assert_allclose(np.hstack(found), np.hstack(expected), atol=1e-7)
        assert info.keys() == expected_info.keys()
        assert_allclose(np.hstack([*info.values()]), np.hstack([*expected_info.values()]), atol=1e-7)


@pytest.mark.parametrize("robot", ROBOTS[:3])
def test_on_level_ground_the_mean_return_is_the_stock_one(robot):
    stock, ours = (returns(env, 20, 30) for env in (gymnasium.make(robot), make(robot, PLATEAU, scan=False)))
    assert ours.mean() == pytest.approx(stock.mean(), abs=2 * stock.std() / np.sqrt(len(stock)))


def test_the_scan_is_what_mujocos_rays_find_in_the_robots_heading(rng):
    pattern = rng.uniform(-2, 2, (150, 2))
    terrain = COURSE.edited(Edit("block", centre=(49, 9, 1), size=(1, 1, 1.6)))
    env = make("Ant-v5", terrain, scan=pattern, start=(48, 8))
    env.reset(seed=1)
    quaternion = np.zeros(4)
    mujoco.mju_euler2Quat(quaternion, [2.0, 0.3, -0.4], "zyx")
    observation, *_ = put(env, (48.2, 8.1, 1.5), quaternion)
    raw, geom = env.unwrapped, np.zeros(1, np.int32)
    places = (48.2 + 8.1j) + pattern @ [1, 1j] * np.exp(2j)
    raw.model.geom_group[raw.model.geom_bodyid > 0] = 1
    world = np.array([1, 0, 0, 0, 0, 0], np.uint8)
    found = [
        1 - mujoco.mj_ray(raw.model, raw.data, [p.real, p.imag, 2.5], [0, 0, -1], world, 1, -1, geom) for p in places
    ]
    assert_allclose(observation[-150:], found, atol=1e-4)
    assert np.isclose(found, 0.3).any() and np.ptp(found) > 0.3
    assert_allclose(raw.scan_points, np.column_stack([places.real, places.imag, np.add(found, 1.5)]), atol=1e-4)


def test_height_and_health_are_from_the_floor_that_the_robot_is_over():
    deck = Edit("block", centre=(1010, -500, 301.3), size=(6, 6, 0.2))
    wall = Edit("block", centre=(1001, -500, 302), size=(0.4, 6, 4))
    holes = [Edit("hole", centre=(990, -500), radius=4)]
    env = make("Ant-v5", PLATEAU.edited(deck, wall, *holes), scan=[(0, 0), (1, 0)], start=MIDDLE[:2])
    env.reset(seed=1)
    for offset, height, scan, is_healthy in [
        ((0, 0, 0.6), 0.6, (-0.6, 1), True),
        ((10, 0, 0.6), 0.6, (-0.6, -0.6), True),
        ((10, 0, 2.0), 0.6, (-0.6, -0.6), True),
        ((6.5, 0, 1.8), 1.8, (-1.8, -0.4), False),
        ((-10, 0, 0.6), 5, (-5, -5), False),
    ]:
        observation, _, terminated, _, info = put(env, MIDDLE + offset)
        assert_allclose([observation[0], *observation[-2:]], [height, *scan], atol=1e-6)
        assert env.unwrapped.is_healthy == is_healthy != terminated
        assert info["x_position"] == pytest.approx(offset[0]) and observation in env.observation_space
        assert_allclose(env.unwrapped.data.qpos[:3], MIDDLE + offset)
    env.reset(options={"start": MIDDLE + np.array([10, 0, 3])})
    assert_allclose(env.unwrapped.start, [1010, -500, 301.4])


def test_a_robot_astride_a_gap_is_healthy():
    env = make("Ant-v5", COURSE, level=9, obstacle="gaps")
    env.reset(seed=1)
    line = env.unwrapped.start[:2] + np.outer(np.linspace(0, 3.5, 30), [1, 0])
    assert COURSE.heights(line).min() < -1.4
    assert_allclose([put(env, (*place, 0.6))[0][0] for place in line], 0.6, atol=1e-6)


def test_a_planar_robot_runs_on_its_tile_and_the_field_goes_with_it():
    env = make("HalfCheetah-v5", Terrain.preset("dunes", up="z"), start=(700, -90))
    env.reset(seed=1)
    raw = env.unwrapped
    terrain, qpos = raw.field.terrain, raw.init_qpos.copy()
    qpos[:2] = 50, terrain.height(750, -90) - terrain.height(700, -90) + 0.3
    raw.set_state(qpos, np.zeros(9))
    for _ in range(20):
        observation, _, _, _, info = env.step(np.zeros(6, np.float32))
    mujoco.mj_forward(raw.model, raw.data)
    x, y, z = raw.data.body("torso").xpos
    assert y == -90 and info["x_position"] == pytest.approx(x - 700) and 0.3 < z - terrain.height(x, y) < 0.8
    assert observation[0] + 0.7 == pytest.approx(z - terrain.height(x, y))
    assert_allclose(observation[-25:], terrain.heights([(x + ahead / 10, y) for ahead in range(-8, 17)]) - z, atol=1e-6)


def test_a_robot_starts_clear_of_a_slope():
    slope = Terrain.from_array(np.tile(np.arange(41) * 0.5, (41, 1)), 1, up="z")
    raw = make("HalfCheetah-v5", slope, start=(20, 20), reset_noise_scale=0).unwrapped
    raw.reset(seed=1)
    assert raw.data.ncon == 0 and raw.data.body("torso").xpos[2] < 11.1


def test_the_level_follows_how_far_the_robot_gets():
    env, starts = make("Ant-v5", COURSE, level=8, obstacle="waves"), set()
    levels = [env.reset(seed=1)[1]["level"]]
    for metres in (4.1, 4.1, 3, 1, None, -4.1, 0, 0):
        if metres is not None:
            assert put(env, env.unwrapped.start + np.array([0, metres, 0.6]))[4]["level"] == levels[-1]
        levels.append(env.reset()[1]["level"])
        tile = COURSE.course_tiles(env.unwrapped.data.qpos[:2])
        assert OBSTACLES[tile.obstacle] == "waves" and levels[-1] <= 10 * tile.difficulty <= levels[-1] + 1
        starts.add(tuple(tile.start))
    assert levels == [8, 9, 9, 9, 8, 8, 9, 8, 7] and len(starts) == 8
    assert env.reset(options={"level": 2})[1]["level"] == env.reset()[1]["level"] == 2
    assert env.reset(seed=1)[1]["level"] == 8


def test_a_seed_repeats_an_episode_to_the_bit_wherever_the_last_one_ended():
    env = make("Ant-v5", COURSE, start=(48, 8))
    first = returns(env, 1, 20)
    put(env, (52, 8, 2))
    put(env, (49, 8, 2))
    env.unwrapped.model.opt.gravity[2], env.unwrapped.model.opt.disableflags = -9.81, 0
    assert returns(env, 1, 20) == first


@pytest.mark.parametrize("name", ["islands", "alpine", "lunar"])
def test_elsewhere_it_starts_on_fresh_dry_gentle_ground(name):
    terrain = Terrain.preset(name, up="z")
    env, starts = make("Humanoid-v5", terrain), []
    for seed in range(5):
        assert env.reset(seed=seed)[0][0] == pytest.approx(1.4, abs=0.06)
        starts.append(env.unwrapped.start)
    places, heights = np.array(starts)[:, :2], np.array(starts)[:, 2]
    assert len(set(heights)) == 5 and not (terrain.water_levels(places) > heights).any()
    assert terrain.normals(places)[:, 2].min() > 0.97


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vectors_and_pickles_are_the_same_environment(mode, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    env = make("Ant-v5", COURSE, level=5, scan=[(1, 0)], ctrl_cost_weight=7, max_episode_steps=2)
    action = np.full(8, 0.3, np.float32)
    copy = pickle.loads(pickle.dumps(env))
    envs = gymnasium.make_vec(pickle.loads(pickle.dumps(env.spec)), 2, mode)
    assert_equal(envs.reset(seed=6)[0][1], env.reset(seed=7)[0])
    copy.reset(seed=7)
    for _ in range(2):
        expected = env.step(action)[:4]
        assert_equal([column[1] for column in envs.step(np.array([action] * 2))[:4]], list(expected))
        assert_equal(copy.step(action)[:4], expected)
    assert envs.step(np.array([action] * 2))[4]["level"].tolist() == [4, 4]
    envs.close()
    assert not list(tmp_path.glob("*.xml"))


def test_a_model_of_ones_own_keeps_its_pairs_and_the_height_of_its_floor(tmp_path):
    text = ANT.read_text().replace('name="floor" pos="0 0 0"', 'name="floor" pos="0 0 -2"')
    pair = '<contact><pair geom1="floor" geom2="torso_geom"/></contact></mujoco>'
    (tmp_path / "own.xml").write_text(text.replace("</mujoco>", pair))
    raw = make("Ant-v5", PLATEAU, xml_file="./own.xml", reset_noise_scale=0, floor={"friction": (3, 0, 0)}).unwrapped
    assert raw.reset(seed=1)[0][0] == pytest.approx(0.75) and raw.data.qpos[2] == pytest.approx(302.75)
    assert raw.model.npair == 1 and raw.model.geom("floor").friction[0] == 3


@draws
def test_pictures_show_the_ground_where_the_robot_now_is():
    view = {"width": 48, "height": 48, "render_mode": "rgbd_tuple", "reach": 2}
    env = make("Ant-v5", COURSE, level=9, obstacle="stairs_up", **view)
    env.reset(seed=1)
    _, before = env.render()
    env.reset(seed=2, options={"level": 4})
    _, after = env.render()
    env.close()
    fresh = make("Ant-v5", COURSE, level=4, obstacle="stairs_up", **view)
    fresh.reset(seed=2)
    assert_array_equal(after, fresh.render()[1])
    assert np.mean(after != before) > 0.3 and np.mean(after < 1) > 0.7
    fresh.close()


@draws
def test_the_floors_pattern_stays_still_when_the_field_moves():
    env = make("Ant-v5", PLATEAU, start=MIDDLE[:2], width=64, height=64, render_mode="rgb_array", reach=6)
    env.reset(seed=1)
    pictures, middles = [], []
    for detour in (0, 5.2):
        for x in (detour, 2.4):
            put(env, MIDDLE + np.array([x, 0, 0.6]))
        pictures.append(env.render().astype(int))
        middles.append(env.unwrapped.model.geom("floor").pos[0])
    env.close()
    assert middles[0] != middles[1] and pictures[0].std() > 50
    assert np.abs(pictures[0] - pictures[1]).mean() < 2


@pytest.mark.parametrize(
    ("robot", "terrain", "keywords", "message"),
    [
        ("CartPole-v1", COURSE, {}, "not a MuJoCo environment"),
        ("Swimmer-v5", COURSE, {}, "cannot walk"),
        ("Reacher-v5", COURSE, {}, "cannot walk"),
        ("Ant-v5", "course", {}, "must be a Terrain"),
        ("Ant-v5", Terrain.preset("course"), {}, 'up="z"'),
        ("Ant-v5", COURSE, {"scan": [1, 2, 3]}, "scan has shape"),
        ("Ant-v5", COURSE, {"floor": {"grip": 1}}, "keys among"),
        ("Ant-v5", COURSE, {"level": 10}, "has the levels"),
        ("Ant-v5", COURSE, {"obstacle": "lava"}, "stairs_up"),
        ("Ant-v5", COURSE, {"level": 1, "start": (0, 0)}, "cannot go with"),
        ("Ant-v5", COURSE, {"reach": -0.1}, "reach is -0.1"),
        ("Ant-v5", COURSE, {"start": (0, np.nan)}, "finite"),
        ("Ant-v5", PLATEAU, {"level": 1}, "no tiles"),
        ("Ant-v5", PLATEAU, {"start": (0, 0)}, "no ground"),
        ("Ant-v5", COURSE.edited(Edit("block", centre=(0, 0, 0), size=(1, 1, 1))), {"start": (0, 0)}, "inside a solid"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(robot, terrain, keywords, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make(robot, terrain, **keywords)


@pytest.mark.parametrize(
    ("options", "message"), [({"levle": 1}, "'levle'"), ({"level": 1}, "no levels"), (None, "give start=")]
)
def test_a_bad_reset_is_refused_with_its_cause(options, message):
    env = make("Hopper-v5", Terrain.from_array(np.tile(np.arange(20), (20, 1)), up="z"))
    with pytest.raises(ValueError, match=message):
        env.reset(seed=1, options=options)


@draws
@pytest.mark.parametrize(
    "block", re.findall(r"```python\n(.*?)```", (ROOT / "docs/mujoco.md").read_text("utf-8"), re.S)
)
def test_each_block_of_the_page_runs_by_itself(block, capsys):
    exec(block, {})
    assert capsys.readouterr().out


def test_the_example_runs(capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["ant"])
    runpy.run_path(str(ROOT / "bindings/python/examples/ant.py"), run_name="__main__")
    assert "from its start" in capsys.readouterr().out


def test_an_episode_starts_among_pebbles():
    rocks = 'version = 3\nscatter = [{ kind = "rock", size = 0.9, spacing = 9, smallest = 0.015, cover = 1 }]'
    env = make("Ant-v5", Terrain.from_recipe(rocks, up="z"), reach=2, solids=300)
    env.reset(seed=1)
    assert 50 < np.sum(env.unwrapped.model.geom_type == mujoco.mjtGeom.mjGEOM_ELLIPSOID) < 300
