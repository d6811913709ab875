"""The manual's code, the released manual's and the examples run as they stand."""

import re
import runpy
from types import SimpleNamespace

import pytest
from conftest import ROOT
from numpy.testing import assert_array_equal


def blocks_of(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "bindings/python/README.md", "tests/released/manual/python.md"]
)
def test_a_pages_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    blocks, names = blocks_of(page), {}
    assert blocks
    for block in blocks:
        exec(block, names)
    if "sub_terrain" in names:
        (mesh,), _ = names["sub_terrain"](0.5, SimpleNamespace(size=(8.0, 8.0)))
        assert_array_equal(mesh.extents[:2], [8, 8])


@pytest.mark.parametrize(
    ("name", "report"), [("scans", "4096 robots"), ("lidar", "hit"), ("rover", "moves"), ("moon", "rocks cover")]
)
def test_an_example_runs(name, report, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", [name])
    runpy.run_path(str(ROOT / f"bindings/python/examples/{name}.py"), run_name="__main__")
    assert report in capsys.readouterr().out
