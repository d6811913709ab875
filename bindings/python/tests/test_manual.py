"""The manual's code and the examples run as they stand."""

import re
import runpy

import pytest
from conftest import ROOT


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "bindings/python/README.md"])
def test_a_pages_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    blocks, names = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL), {}
    assert blocks
    for block in blocks:
        exec(block, names)


@pytest.mark.parametrize(("name", "report"), [("scans", "4096 robots"), ("lidar", "hit"), ("rover", "moves")])
def test_an_example_runs(name, report, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", [name])
    runpy.run_path(str(ROOT / f"bindings/python/examples/{name}.py"), run_name="__main__")
    assert report in capsys.readouterr().out
