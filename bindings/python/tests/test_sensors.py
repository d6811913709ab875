"""Labels, cameras, and scans with solids."""

import pickle

import mujoco
import numpy as np
import pytest
from conftest import at_height
from numpy.testing import assert_allclose, assert_array_equal

from everground import KINDS, SURFACES, Edit, Hits, Terrain

ROCKS = '[[scatter]]\nkind = "rock"\nsize = 0.8\nspacing = 5\nsmallest = 0.08\ncover = 1\nstrays = 1\n'
HILLS = 'version = 3\n[[layer]]\nkind = "noise"\namplitude = 1\nwavelength = 25\n'


def yard(up):
    """Level grass, with a slab of sand 3 m up at X = 10, and a tree at X = -10."""
    terrain = Terrain.from_recipe("version = 3", up=up)
    centre, size = at_height(terrain, [[10, 0], [4, 4]], [3, 1])
    slab = Edit("block", centre=centre, size=size, material="sand")
    return terrain.edited(slab, Edit("place_prop", prop="conifer", centre=(-10, 0), height=20))


def in_mujoco(terrain, reach):
    """The ground's triangles and each rock as meshes, and the rock of each geom."""
    spec = mujoco.MjSpec()
    places = np.stack(np.meshgrid(*[np.arange(-reach, reach)] * 2), -1).reshape(-1, 1, 2)
    corners = terrain.triangles(np.add(places, [[0.1, 0.5], [0.9, 0.5]])).reshape(-1, 3)
    spec.add_mesh(name="ground", uservert=corners.ravel(), userface=np.arange(len(corners)), inertia=3)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="ground")
    ids = {rock.position: rock.id for rock in terrain.props_in((-reach - 2,) * 2, (reach + 2,) * 2)}
    solids = terrain.solids_in((-reach, -reach), (reach, reach))
    for index, solid in enumerate(solids):
        spec.add_mesh(name=str(index), uservert=solid.corners.ravel())
        geom = spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=str(index))
        geom.pos, geom.quat = solid.centre, solid.quaternion
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    return model, data, ["", *(ids[solid.centre] for solid in solids)]


def test_depth_labels_and_shadows_agree_with_mujocos_rays():
    terrain = Terrain.from_recipe(HILLS + ROCKS, up="z")
    model, data, ids = in_mujoco(terrain, 8)
    eyes = at_height(terrain, [[-2, 0], [1, 2]], 2.5)
    turns = np.zeros((2, 4))
    for turn, angles in zip(turns, [[0.3, 1.0, 0], [-2.0, 1.1, 0.4]], strict=True):
        mujoco.mju_euler2Quat(turn, angles, "zyx")
    sun = np.array([0.6, 0.64, 0.48])
    frames = terrain.camera(eyes, turns, (40, 30), 0.8, sun=sun)

    agreeing = []
    for pose, row, column in np.ndindex(frames.depth.shape):
        beam, geom = np.zeros(3), np.zeros(1, np.int32)
        mujoco.mju_rotVecQuat(beam, [1, *(np.array([19.5 - column, 14.5 - row]) / 15 * np.tan(0.4))], turns[pose])
        normal = np.zeros(3)
        depth = mujoco.mj_ray(model, data, eyes[pose], beam, None, 1, -1, geom, normal)
        start = eyes[pose] + depth * beam + 1e-3 * normal
        is_dark = normal @ sun <= 0 or mujoco.mj_ray(model, data, start, sun, None, 1, -1, np.zeros(1, np.int32)) >= 0
        at = pose, row, column
        assert abs(frames.depth[at] - depth) < 1e-4
        assert frames.id[at] == ids[geom[0]]
        assert_allclose(frames.normal[at], normal, atol=1e-3)
        agreeing.append(frames.shadow[at] == is_dark)
    assert np.mean(agreeing) > 0.999
    assert 0.03 < frames.shadow.mean() < 0.7 and len(np.unique(frames.id)) > 10
    assert_array_equal(frames.kind == KINDS.index("rock"), frames.id != "")
    assert_array_equal(frames.surface == SURFACES.index("rock"), frames.id != "")


def test_a_camera_sees_the_same_along_either_axes():
    y_up, z_up = (Terrain.preset("highlands", up=up) for up in "yz")
    height = y_up.height(5, 9) + 3
    first = y_up.camera([5, height, 9], 0.7, (24, 16), sun=(1, 0.5, 2))
    second = z_up.camera([5, -9, height], 0.7, (24, 16), sun=(1, -2, 0.5))
    assert first.depth.shape == (16, 24) and np.isinf(first.depth).any() and np.isfinite(first.depth).any()
    assert_allclose(first.depth, second.depth, rtol=1e-12)
    for name in ("surface", "kind", "id", "shadow"):
        assert_array_equal(getattr(first, name), getattr(second, name))


@pytest.mark.parametrize(
    ("keys", "says"),
    [({"fov": 60}, "radians"), ({"size": 0}, "size"), ({"size": 10**5}, "pixels"), ({"sun": (0, 0, 0)}, "sun")],
)
def test_a_camera_that_cannot_be_is_refused(keys, says):
    with pytest.raises(ValueError, match=says):
        yard("z").camera([0, 0, 1], 0, **keys)


def test_hits_say_what_they_are_on(up):
    terrain = yard(up)
    (slab,), (tree,) = terrain.structures_in((0, -5), (20, 5)), terrain.props_in((-20, -5), (0, 5))
    above = at_height(terrain, [[0, 0], [10, 0], [-10, 0], [np.nan, 0]], 30)
    found = terrain.cast_rays(above, at_height(terrain, [0, 0], -1), props=True)
    for hits in (found, terrain.floors_below(above), pickle.loads(pickle.dumps(found))):
        assert_array_equal(hits.surface, [SURFACES.index("grass"), SURFACES.index("sand"), -1, -1])
        assert_array_equal(hits.kind, [-1, KINDS.index("block"), KINDS.index("conifer"), -1])
        assert list(hits.id) == ["", slab.id, tree.id, ""]
    assert terrain.floors_below(above[1]).id == slab.id
    assert_array_equal(terrain.closest_points(above[:3], 40).surface, SURFACES.index("grass"))
    with pytest.raises(AttributeError, match="a query returns"):
        _ = Hits(*found).id


def test_a_scan_reads_the_solids_below_its_sensor(up):
    terrain = yard(up)
    pattern = [[0, 0], [5, 0]]
    assert_array_equal(terrain.height_scan([5, 0], 0, pattern), [0, 0])
    assert_allclose(terrain.height_scan([5, 0], 0, pattern, props=True), [0, 3.5], atol=1e-9)
    sensors = at_height(terrain, [[5, 0]] * 5, [4, 3.2, 1, -1, np.nan])
    expected = [[0, 3.5], [0, 3.2], [0, 0], [0, 0], [np.nan] * 2]
    assert_allclose(terrain.height_scan(sensors, 0, pattern, props=True), expected, atol=1e-9)


def test_a_scan_takes_a_lidars_poses(rng):
    terrain = Terrain.preset("alpine", up="z")
    positions, pattern = rng.uniform(-50, 50, (4, 3)), rng.uniform(-2, 2, (9, 2))
    yaws, turns = np.full(4, 0.5), np.zeros((4, 4))
    for turn, tilt in zip(turns, rng.uniform(-1, 1, (4, 2)), strict=True):
        mujoco.mju_euler2Quat(turn, [0.5, *tilt], "zyx")
    expected = terrain.height_scan(positions[:, :2], yaws, pattern)
    for rotations in (turns, turns[:1], yaws[:, None]):
        assert_allclose(terrain.height_scan(positions, rotations, pattern), expected, atol=1e-9)


def test_craters_are_listed_along_the_users_axes():
    moon = Terrain.preset("lunar", up="z")
    craters = moon.craters_in((0, 100), (200, 400), min_radius=5)
    assert len(craters.radius) > 10 and craters.radius.min() >= 5 and craters.depth.min() > 0
    assert ((craters.centre[:, :2] >= (0, 100)) & (craters.centre[:, :2] <= (200, 400))).all()
    assert_array_equal(craters.centre[:, 2], moon.heights(craters.centre[:, :2]))
