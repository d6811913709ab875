"""Endless procedural terrain with exact heights, scans and rays."""

from everground._edits import Edit
from everground._hits import Frames, Hits
from everground._native import KINDS, OBSTACLES, PRESETS, SURFACES, Terrain, __version__, set_threads
from everground._results import (
    CourseTiles,
    Craters,
    Export,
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
    "KINDS",
    "OBSTACLES",
    "PRESETS",
    "SURFACES",
    "CourseTiles",
    "Craters",
    "Edit",
    "Export",
    "Frames",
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
