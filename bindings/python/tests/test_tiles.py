"""Sampled tiles, against a survey of the course."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from everground import OBSTACLES, Edit, Terrain, sample_tiles


def course(up="z", **keys):
    lines = "".join(f"{key} = {value!r}\n" for key, value in keys.items())
    return Terrain.from_recipe(f'version = 3\ncell_size = 0.5\n[[layer]]\nkind = "course"\n{lines}', up=up)


def places_of(tiles, up="z"):
    return np.delete(tiles.start, 2 if up == "z" else 1, axis=-1)


@pytest.mark.parametrize(("growth_x", "growth_z"), [(0.03, 0.0), (-0.02, 0.05), (0.0, -0.04), (0.0, 0.0)])
@pytest.mark.parametrize("band", [(0.0, 0.1), (0.42, 0.47), (0.9, 1.0)])
def test_every_tile_that_fits_comes_once_before_any_comes_twice(up, growth_x, growth_z, band):
    terrain = course(up, tile_size=100, difficulty=0.4, spread=0.15, growth_x=growth_x, growth_z=growth_z)
    survey = terrain.course_tiles(np.mgrid[-4000:4001:100, -4000:4001:100].reshape(2, -1).T)
    fits = (
        (survey.obstacle == OBSTACLES.index("gaps")) & (band[0] <= survey.difficulty) & (survey.difficulty <= band[1])
    )
    if not fits.any():
        with pytest.raises(ValueError, match=r"the course's are from 0\.4 to 0\.55"):
            sample_tiles(terrain, 1, obstacle="gaps", difficulty=band)
        return
    for count in (fits.sum(), 2 * fits.sum()):
        tiles = sample_tiles(terrain, count, obstacle="gaps", difficulty=band, rng=1)
        assert len(tiles.start) == count
        assert_array_equal(np.unique(tiles.start, axis=0), np.unique(survey.start[fits], axis=0))


def test_the_presets_tiles_are_even_in_difficulty_and_repeat_by_seed():
    terrain = Terrain.preset("course", up="z")
    tiles = sample_tiles(terrain, 2000, obstacle=["boxes", "waves"], rng=1)
    assert_allclose(np.histogram(tiles.difficulty, 10, (0, 1))[0], 200, atol=50)
    assert {OBSTACLES[index] for index in tiles.obstacle} == {"boxes", "waves"}
    np.testing.assert_equal(tuple(tiles), tuple(sample_tiles(terrain, 2000, obstacle=["boxes", "waves"], rng=1)))
    assert np.abs(sample_tiles(terrain, 200, difficulty=0.33, rng=1).difficulty - 0.33).max() <= 0.05
    assert sample_tiles(terrain, 0).start.shape == (0, 3)


def test_scans_hold_with_float32_places(rng):
    terrain = Terrain.preset("course", up="z")
    places = places_of(sample_tiles(terrain, 1000, rng=rng)) + rng.uniform(-3, 3, (1000, 2))
    pattern = rng.uniform(-1, 1, (50, 2))
    exact, rounded = (terrain.height_scan(places.astype(kind), np.zeros(1000), pattern) for kind in "df")
    assert_allclose(rounded, exact, rtol=0, atol=0.02)


def test_a_tile_with_a_hole_at_its_start_is_left_out():
    terrain = course(tile_size=100).edited(Edit("hole", centre=(0, 0), radius=3))
    assert np.abs(places_of(sample_tiles(terrain, 7000, difficulty=(0.5, 0.6), rng=1))).max(axis=1).min() == 100


@pytest.mark.parametrize(
    ("terrain", "keywords", "message"),
    [
        (Terrain.preset("dunes"), {}, "no tiles"),
        (Terrain.from_array(np.zeros((2, 2))), {}, "no tiles"),
        (course(), {"obstacle": "stairs"}, "has stairs_up, stairs_down"),
        (course(obstacles=["gaps"]), {"obstacle": "boxes"}, "has gaps$"),
        (course(), {"difficulty": 0.9}, r"from 0\.5 to 0\.6"),
        (course(), {"difficulty": (0.55, 0.55)}, "no tile"),
        (course(), {"difficulty": (0.6, 0.5)}, "a least and a greatest"),
        (course(), {"difficulty": 5}, "from 0 to 1"),
        (course(), {"difficulty": np.nan}, "from 0 to 1"),
        (course(), {"count": -1}, "count is -1"),
    ],
)
def test_what_cannot_exist_is_refused(terrain, keywords, message):
    with pytest.raises(ValueError, match=message):
        sample_tiles(terrain, **{"count": 1} | keywords)
