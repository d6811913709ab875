"""The solids that a FollowingField puts in a model."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from everground import Edit, Terrain
from everground.mujoco import FollowingField

LEVEL = Terrain.from_array(np.zeros((201, 201)), 1, (-100, -100), up="z")
# With two geoms, its contacts are found through the world's tree of boxes.
DUMBBELL = '<body><freejoint/><geom name="ball" size="0.2" pos="0 0.1 0"/><geom size="0.2" pos="0 -0.1 0"/></body>'


def simulation(terrain, extra="", **keywords):
    spec = mujoco.MjSpec.from_string(f"<mujoco><worldbody>{DUMBBELL}</worldbody>{extra}</mujoco>")
    field = FollowingField(terrain, spec, **keywords)
    model = spec.compile()
    return field, model, mujoco.MjData(model)


def run(field, model, data, seconds):
    while data.time < seconds:
        field.follow(model, data, data.qpos[:3])
        mujoco.mj_step(model, data, nstep=10)


def distances(model, data, origins, directions):
    geom = np.zeros(1, np.int32)
    return np.array(
        [mujoco.mj_ray(model, data, *ray, None, 1, 1, geom) for ray in zip(origins, directions, strict=True)]
    )


def test_a_body_rests_on_a_block_and_falls_when_it_is_gone():
    field, model, data = simulation(LEVEL.edited(Edit("block", centre=(60, -40, 1), size=(3, 2, 0.5), yaw=0.7)))
    data.qpos[:3] = 60.5, -39.6, 1.6
    run(field, model, data, 1)
    assert_allclose(data.qpos[:3], [60.5, -39.6, 1.45], atol=0.002)
    field.terrain = LEVEL
    run(field, model, data, 2.5)
    assert data.qpos[2] == pytest.approx(0.2, abs=0.002)


@pytest.mark.parametrize("solids", [True, False])
def test_a_body_is_stopped_by_a_trunk_that_was_out_of_reach(solids):
    terrain = LEVEL.edited(Edit("place_prop", prop="conifer", centre=(12, 0), height=20))
    (tree,) = terrain.props_in((0, -1), (20, 1))
    field, model, data = simulation(terrain, solids=solids)
    data.qpos[2], model.opt.gravity[0] = 0.2, 3
    run(field, model, data, 4.5)
    if solids:
        assert data.qpos[0] == pytest.approx(12 - np.sqrt((tree.radius + 0.2) ** 2 - 0.1**2), abs=0.02)
    else:
        assert data.qpos[0] > 15


def test_mujocos_rays_meet_the_solids_where_the_terrains_do(rng):
    woods = Terrain.preset("highlands", up="z")
    places = np.array([prop.position for prop in woods.props_in((0, 0), (600, 600)) if prop.kind == "conifer"][::5][:5])
    ends = [places[0] + (-9, -3, 1), places[0] + (9, 4, 4)]
    terrain = woods.edited(
        Edit("bridge", points=[tuple(end) for end in ends], width=3),
        Edit("place_prop", prop="boulder", centre=tuple(places[1, :2] + 2), height=2),
    )
    field, model, data = simulation(terrain)
    met = 0
    for place in places:
        field.follow(model, data, place)
        origins = place + rng.uniform((-3, -3, 0), (3, 3, 4), (300, 3))
        directions = rng.normal(size=(300, 3))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        expected = terrain.cast_rays(origins, directions, 3, props=True).distance
        is_outside = (expected > 0) & (origins[:, 2] > terrain.heights(origins[:, :2]))
        found = distances(model, data, origins, directions)
        assert_allclose(np.where((found < 0) | (found > 3), np.inf, found)[is_outside], expected[is_outside], atol=1e-3)
        met += np.sum((expected < terrain.cast_rays(origins, directions, 3).distance) & is_outside)
    assert met > 100


def test_the_worlds_tree_of_boxes_loses_no_contact(rng):
    blocks = [Edit("block", centre=(*rng.uniform(20, 26, 2), 0.5), size=(2, 0.3, 1), yaw=yaw) for yaw in range(20)]
    field, model, data = simulation(LEVEL.edited(*blocks))
    counts = []
    for place in rng.uniform((18, 18, 0.3), (28, 28, 1.2), (200, 3)):
        data.qpos[:3] = place
        field.follow(model, data, place)
        for flags in (0, mujoco.mjtDisableBit.mjDSBL_MIDPHASE):
            model.opt.disableflags = flags
            mujoco.mj_forward(model, data)
            counts.append(data.ncon)
    assert counts[::2] == counts[1::2] and np.count_nonzero(counts) > 40


def test_spare_geoms_change_nothing():
    _, without, _ = simulation(LEVEL, solids=False)
    _, model, data = simulation(LEVEL)
    assert_array_equal(model.body_mass, without.body_mass)
    assert_allclose([model.stat.extent, model.stat.meansize], [without.stat.extent, without.stat.meansize], atol=1e-5)
    mujoco.mj_forward(model, data)
    assert not (model.geom_type[data.contact.geom] == mujoco.mjtGeom.mjGEOM_SPHERE).all(axis=1).any()


def test_solids_take_the_fields_contacts():
    terrain = LEVEL.edited(Edit("block", centre=(0, 0, 1), size=(2, 2, 2)))
    field, model, data = simulation(terrain, friction=(0.2, 0, 0), priority=1, condim=4)
    data.qpos[2] = 2.19
    run(field, model, data, 0.01)
    assert data.contact.friction[:, 0].tolist() == [0.2, 0.2] and data.contact.dim.tolist() == [4, 4]


def test_a_full_pool_keeps_the_nearest_and_says_so():
    wall = Edit("block", centre=(1, 30, 1), size=(0.2, 70, 2))
    posts = [Edit("block", centre=(-x, 0, 1), size=(0.2, 0.2, 2)) for x in (4, 2, 3)]
    field, model, data = simulation(LEVEL.edited(*posts, wall), solids=2)
    with pytest.warns(RuntimeWarning, match="give solids=4"):
        field.follow(model, data, (0, 0))
    assert_allclose(distances(model, data, [(0, 0, 1)] * 2, [(1, 0, 0), (-1, 0, 0)]), [0.9, 1.9])


def test_pairs_that_miss_the_solids_are_reported():
    terrain = LEVEL.edited(Edit("block", centre=(0, 0, 1), size=(2, 2, 2)))
    field, model, data = simulation(terrain, '<contact><pair geom1="ball" geom2="everground"/></contact>')
    with pytest.warns(RuntimeWarning, match="<pair>"):
        field.follow(model, data, (0, 0))


@pytest.mark.parametrize("solids", [-1, 2.5, 10**6, None])
def test_a_bad_number_of_solids_is_refused(solids):
    with pytest.raises(ValueError, match="solids is"):
        simulation(LEVEL, solids=solids)


def test_a_rock_is_an_ellipsoid_of_its_volume():
    spatial = pytest.importorskip("scipy.spatial")
    terrain = Terrain.from_recipe("version = 3", up="z").edited(
        Edit("place_prop", prop="rock", centre=(2, 0), height=1)
    )
    spec = mujoco.MjSpec.from_string(
        "<mujoco><worldbody><body><freejoint/><geom size='.1'/></body></worldbody></mujoco>"
    )
    field = FollowingField(terrain, spec)
    model = spec.compile()
    field.follow(model, mujoco.MjData(model), (0, 0))
    (rock,), geom = terrain.solids_in((0, -2), (4, 2)), model.geom("everground/solid0")
    assert geom.type == mujoco.mjtGeom.mjGEOM_ELLIPSOID
    assert 4 / 3 * np.pi * geom.size.prod() == pytest.approx(spatial.ConvexHull(rock.corners).volume, rel=0.05)
