"""A map's own coordinates, and routes."""

import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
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
    assert_allclose(laid.heights(points[:, :2]), points[:, 2], atol=0.2)
    with pytest.raises(ValueError, match="max_grade"):
        terrain.find_route((0, 0), (300, 120), max_grade=0)


def test_the_example_plans_a_road_between_latitudes_and_longitudes(tmp_path, monkeypatch, capsys):
    pyproj = pytest.importorskip("pyproj")
    monkeypatch.chdir(tmp_path)
    rows = "\n".join(" ".join(str(2 * column) for column in range(101)) for _ in range(101))
    Path("slope.asc").write_text(f"ncols 101\nnrows 101\nxllcenter 498500\nyllcenter 5093000\ncellsize 30\n{rows}\n")
    Path("slope.prj").write_text(pyproj.CRS("EPSG:32632").to_wkt("WKT1_ESRI"))
    monkeypatch.setattr("sys.argv", ["survey", "slope.asc", "46.0,8.99", "46.01,9.01"])
    runpy.run_path(str(ROOT / "bindings/python/examples/survey.py"), run_name="__main__")
    assert "highest at 46.0100, 9.0100" in capsys.readouterr().out
    road = Terrain.from_file("road.tif")
    to_map = pyproj.Transformer.from_crs("EPSG:4326", road.crs, always_xy=True)
    # The zone's middle meridian has the easting 500,000.
    assert road.heights(road.from_map(to_map.transform(9.0, 46.0))) == pytest.approx(100, abs=1e-3)
