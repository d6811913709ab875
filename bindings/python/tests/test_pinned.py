"""The heights that the library pins, through Python's own paths."""

import re
import tomllib

import numpy as np
import pytest
from conftest import ROOT

from everground import PRESETS, Terrain

SOURCE = (ROOT / "tests/same_bits.rs").read_text()
PLACES = [(3.0, 5.0), (-71_234.5, -9_876.25), (4.0e11, -3.0e11)]


def spread(centre, reach, count):
    steps = np.arange(count, dtype=np.uint32)[:, None] * np.array([3_242_174_889, 2_447_445_413], np.uint32)
    return centre + steps.view(np.int32) / (2**31 - 1) * reach


def fnv(arrays):
    value = 0xCBF29CE484222325
    for byte in b"".join(np.asarray(array, "<f8").tobytes() for array in arrays):
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_has_its_pinned_heights(name):
    pinned = [int(text, 16) for text in re.search(rf'\("{name}", \[(.*?)\]\)', SOURCE)[1].split(",")]
    terrain = Terrain.preset(name, 0x0123456789ABCDEF)
    for place, expected in zip(np.array(PLACES) * min(1, terrain.cell_size[0]), pinned, strict=True):
        singly = [terrain.height(*point) for point in spread(place, 3e4, 200)]
        batches = [terrain.heights(spread(place, reach, 250)) for reach in (5e4, 6.0, 0.7)]
        grid = terrain.fill_grid((place / terrain.cell_size).astype(np.int64) - 10, (21, 21))
        assert fnv([singly, *batches, grid]) == expected


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_saved_world_has_the_revision_that_it_has_everywhere(up):
    path = ROOT / "tests/released/saved/world.toml"
    terrain = Terrain.from_file(path, up=up)
    assert terrain.revision == int(path.with_suffix(".revision").read_text(), 16)
    assert terrain.sea_level == tomllib.loads(path.read_text("utf-8"))["surface"]["sea_level"]
