"""A map's own coordinates, and routes."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from everground import Edit, Terrain


def test_a_map_keeps_its_coordinates_through_edits_pickles_and_exports(tmp_path, up):
    heights = np.arange(121 * 121).reshape(121, 121) % 997
    heights.astype(">i2").tofile(tmp_path / "N44W072.hgt")
    read = Terrain.from_file(tmp_path / "N44W072.hgt", up=up)
    edited = read.edited(Edit.crater(np.mean(read.extent, axis=0), 900, 5))
    edited.export(tmp_path / "out.tif", *read.extent)
    degrees = np.array([[-72 + 30 / 120, 45 - 7 / 120], [-71 - 2 / 120, 44 + 11 / 120]])
    copies = [pickle.loads(pickle.dumps(edited)), Terrain.from_file(tmp_path / "out.tif", up=up), read.refined(200, 0)]
    for terrain in (read, *copies):
        places = terrain.from_map(degrees)
        assert terrain.crs == "EPSG:4326"
        assert_allclose(terrain.heights(places), [heights[7, 30], heights[109, 118]], atol=1e-3)
        assert_allclose(terrain.to_map(places), degrees, rtol=0, atol=1e-12)
        assert_allclose(terrain.from_map(degrees + np.array([360, 0])), places, atol=1e-6)


def test_other_ground_is_on_no_map():
    terrain = Terrain.preset("dunes")
    assert terrain.crs is None
    with pytest.raises(ValueError, match="on no map"):
        terrain.to_map([0, 0])


def test_a_route_keeps_to_its_grade_and_a_planned_road_can_be_laid():
    terrain = Terrain.preset("dunes", up="z")
    route = terrain.find_route((0, 0), (300, 120), max_grade=0.15)
    assert_array_equal(route[[0, -1], :2], [[0, 0], [300, 120]])
    assert_allclose(route[:, 2], terrain.heights(route[:, :2]))
    legs = np.diff(route, axis=0)
    assert (np.abs(legs[:, 2]) <= 0.1501 * np.hypot(legs[:, 0], legs[:, 1])).all()
    points = terrain.plan_road((0, 0), (300, 120))
    laid = terrain.edited(Edit("road", points=points, width=6))
    assert_allclose(laid.heights(points[:, :2]), points[:, 2], atol=0.1)
    with pytest.raises(ValueError, match="max_grade"):
        terrain.find_route((0, 0), (300, 120), max_grade=0)
