"""Structures, villages and roads, along both sets of axes."""

import numpy as np
import pytest
from conftest import at_height
from numpy.testing import assert_allclose

from everground import Edit, Terrain


def on_map(terrain, points):
    return np.delete(points, 2 if terrain.up == "z" else 1, axis=-1)


def turned(quaternion, vector):
    w, axis = quaternion[0], np.array(quaternion[1:])
    return vector + 2 * np.cross(axis, np.cross(axis, vector) + w * vector)


def test_a_block_lies_along_the_users_axes_and_bears_what_is_above_it(up):
    flat = Terrain.from_array(np.zeros((101, 101)), 1, (-50, -50), up=up)
    centre, size = at_height(flat, [10, 20], 5), at_height(flat, [16, 2], 4)
    terrain = flat.edited(Edit("block", centre=centre, size=size, yaw=0.5, name="crate"))
    (block,) = terrain.structures_in((0, 10), (20, 30))
    (solid,) = block.solids
    assert (block.kind, block.name, solid.radius) == ("block", "crate", 0) and block.yaw == pytest.approx(0.5)
    assert_allclose([block.position, block.size, solid.centre, solid.size], [centre, size, centre, size])
    tip = on_map(terrain, centre + turned(solid.quaternion, np.array([7.9, 0, 0])))
    assert_allclose(tip, [10 + 7.9 * np.cos(0.5), 20 + 7.9 * np.sin(0.5) * (1 if up == "z" else -1)])
    points = [at_height(flat, tip, 9), at_height(flat, tip, 2), at_height(flat, tip, -1), [np.nan] * 3]
    assert_allclose(terrain.floors_below(points).distance, [2, 2, np.inf, np.nan])
    assert terrain.edited(Edit("demolish", id=block.id)).structures_in((0, 10), (20, 30)) == []


def test_a_route_leads_from_a_start_on_the_road_to_a_village(up):
    terrain = Terrain.preset("mainland", 1, up=up)
    village = terrain.nearest_village(0, 0)
    goal = on_map(terrain, village.centre)
    assert terrain.villages_in(goal - 50, goal + 50) == [village] and terrain.nearest_village(0, 0, 10) is None
    assert sum(own.kind == "building" for own in terrain.structures_in(goal - 500, goal + 500)) >= 10
    starts = terrain.road_starts(goal, 8, 500)
    ahead = np.stack([np.cos(starts.yaw), np.sin(starts.yaw) * (1 if up == "z" else -1)], axis=1)
    along = terrain.nearest_roads(on_map(terrain, starts.point)).direction
    assert np.abs((ahead * along).sum(axis=1)).min() > 0.9
    route = terrain.road_route(on_map(terrain, starts.point[-1]), goal)
    assert_allclose(route[-1], village.centre, atol=0.1)
    assert_allclose(terrain.floors_below(route + at_height(terrain, [0, 0], 1)).distance, 1, atol=0.06)
    points = np.concatenate([road.points for road in terrain.roads_in(goal - 2e4, goal + 2e4)])
    junctions = terrain.junctions_in(goal - 2e4, goal + 2e4)
    assert len(junctions) > 0 and np.linalg.norm(points - junctions[0], axis=1).min() < 1
    with pytest.raises(ValueError, match="its start has no road"):
        Terrain.preset("dunes", up=up).road_route((0, 0), (1, 1))
