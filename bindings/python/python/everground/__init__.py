"""Endless procedural terrain with exact heights, scans and rays."""

from everground._edits import Edit
from everground._native import OBSTACLES, PRESETS, SURFACES, Terrain, __version__, set_threads
from everground._results import (
    CourseTiles,
    Export,
    Hits,
    Prop,
    ReliefMap,
    Road,
    RoadPoints,
    RoadStarts,
    Solid,
    Structure,
    Village,
)
from everground._tiles import sample_tiles

__all__ = [
    "OBSTACLES",
    "PRESETS",
    "SURFACES",
    "CourseTiles",
    "Edit",
    "Export",
    "Hits",
    "Prop",
    "ReliefMap",
    "Road",
    "RoadPoints",
    "RoadStarts",
    "Solid",
    "Structure",
    "Terrain",
    "Village",
    "__version__",
    "sample_tiles",
    "set_threads",
]
