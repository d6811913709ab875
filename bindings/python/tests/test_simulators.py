"""Real MuJoCo, and the mesh that Isaac Lab would take."""

import runpy

import mujoco
import numpy as np
import pytest
from conftest import ROOT
from numpy.testing import assert_allclose

from everground import Edit, Terrain
from everground.isaac_lab import tile_mesh
from everground.mujoco import FollowingField


def by_rays(model, data, places, start):
    mujoco.mj_forward(model, data)
    down, geom = np.array([0.0, 0, -1]), np.zeros(1, np.int32)
    return np.array([start - mujoco.mj_ray(model, data, [*place, start], down, None, 1, -1, geom) for place in places])


@pytest.mark.parametrize("name", ["course", "lunar", "alpine"])
def test_mj_ray_agrees_with_heights_wherever_the_field_is(rng, name):
    terrain, spec = Terrain.preset(name, up="z"), mujoco.MjSpec()
    field = FollowingField(terrain, spec, 3)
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


def test_a_tile_is_a_mesh_from_the_origin_with_a_start_in_its_middle():
    terrain = Terrain.preset("course", up="z").edited(Edit("hole", centre=(42, 18), radius=0.5))
    (mesh,), origin = tile_mesh(terrain, (40, 16), (8.0, 6.0))
    assert_allclose(mesh.bounds[:, :2], [[0, 0], [8, 6]])
    assert_allclose(origin, [4, 3, terrain.height(40, 16)], atol=1e-9)
    centres = mesh.triangles_center
    assert_allclose(centres[:, 2], terrain.heights(centres[:, :2] + (36, 13)), atol=1e-9)
    assert (mesh.face_normals[:, 2] > 0).all() and 600 < 2 * 160 * 120 - len(mesh.faces) < 900
    with pytest.raises(ValueError, match="whole cells"):
        tile_mesh(terrain, (0, 0), (8.01, 8))
    with pytest.raises(ValueError, match='up="z"'):
        tile_mesh(Terrain.preset("course"), (0, 0), (8, 8))
