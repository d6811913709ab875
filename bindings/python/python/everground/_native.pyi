import os
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, final, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from everground._arrays import Floats
from everground._edits import Edit
from everground._hits import Frames, Hits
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

__all__ = ["KINDS", "OBSTACLES", "PRESETS", "SURFACES", "Terrain", "_Rings", "__version__", "set_threads"]

_Up: TypeAlias = Literal["y", "z"]
_Pair: TypeAlias = Sequence[float] | NDArray[Any]
_Path: TypeAlias = str | os.PathLike[str]
_Out: TypeAlias = NDArray[np.floating[Any]] | None

__version__: str
PRESETS: tuple[str, ...]
SURFACES: tuple[str, ...]
KINDS: tuple[str, ...]
OBSTACLES: tuple[str, ...]

def set_threads(count: int | None) -> None: ...

@final
class _Rings:
    def __new__(cls, terrain: Terrain, count: int, reach: float, blocks: tuple[int, int]) -> _Rings: ...
    def refresh(self, places: Floats, origins: Floats, packet: NDArray[np.uint32]) -> tuple[int, int, int, bool]: ...

@final
class Terrain:
    @staticmethod
    def preset(name: str, seed: int = 1, *, cell_size: float | None = None, up: _Up = "y") -> Terrain: ...
    @staticmethod
    def from_recipe(
        text: str, *, seed: int | None = None, cell_size: float | None = None, up: _Up = "y"
    ) -> Terrain: ...
    @staticmethod
    def from_array(
        heights: ArrayLike, cell_size: float | _Pair = 1.0, origin: _Pair = (0.0, 0.0), *, up: _Up = "y"
    ) -> Terrain: ...
    @staticmethod
    def from_file(
        path: _Path,
        *,
        up: _Up = "y",
        seed: int | None = None,
        cell_size: float | _Pair | None = None,
        heights: _Pair | None = None,
        raw_size: tuple[int, int] | None = None,
        byte_order: Literal["little", "big"] | None = None,
        encoding: Literal["grey", "terrain-rgb", "terrarium"] | None = None,
        map_unit: str | None = None,
        height_unit: str | None = None,
        no_data: float | None = None,
    ) -> Terrain: ...
    def refined(self, cell_size: float, roughness: float = 1.0, seed: int = 1) -> Terrain: ...
    def with_cache(self, bytes: float) -> Terrain: ...
    def edited(self, *edits: Edit | str) -> Terrain: ...
    @property
    def up(self) -> _Up: ...
    @property
    def cell_size(self) -> tuple[float, float]: ...
    @property
    def extent(self) -> tuple[tuple[float, float], tuple[float, float]]: ...
    @property
    def is_endless(self) -> bool: ...
    @property
    def height_range(self) -> tuple[float, float]: ...
    @property
    def sea_level(self) -> float | None: ...
    @property
    def crs(self) -> str | None: ...
    @property
    def revision(self) -> int: ...
    @property
    def recipe(self) -> str | None: ...
    @property
    def edits(self) -> list[str]: ...
    def height(self, x: float, y: float, /) -> float | None: ...
    def biome(self, x: float, y: float, /) -> str | None: ...
    def material(self, x: float, y: float, /) -> str | None: ...
    def heights(self, points: ArrayLike, *, out: _Out = None) -> Floats: ...
    def height_scan(
        self, places: ArrayLike, yaws: ArrayLike, pattern: ArrayLike, *, props: bool = False, out: _Out = None
    ) -> Floats: ...
    def to_map(self, points: ArrayLike) -> Floats: ...
    def from_map(self, coordinates: ArrayLike) -> Floats: ...
    def normals(self, points: ArrayLike, *, out: _Out = None) -> Floats: ...
    def triangles(self, points: ArrayLike, *, out: _Out = None) -> Floats: ...
    def surfaces(self, points: ArrayLike, *, out: NDArray[np.signedinteger[Any]] | None = None) -> NDArray[np.int8]: ...
    def water_levels(self, points: ArrayLike, *, out: _Out = None) -> Floats: ...
    def water_flows(self, points: ArrayLike, *, out: _Out = None) -> Floats: ...
    def nearest_roads(self, points: ArrayLike, max_distance: float = ...) -> RoadPoints: ...
    def road_route(self, start: _Pair, goal: _Pair) -> Floats: ...
    def find_route(
        self,
        start: _Pair,
        goal: _Pair,
        *,
        max_grade: float = 0.2,
        spacing: float = 8.0,
        wading_depth: float = 0.0,
        max_places: int = 200_000,
    ) -> Floats: ...
    def plan_road(
        self,
        start: _Pair,
        goal: _Pair,
        *,
        max_grade: float = 0.2,
        spacing: float = 8.0,
        wading_depth: float = 0.0,
        max_places: int = 200_000,
    ) -> Floats: ...
    def road_starts(self, centre: _Pair, count: int, spacing: float) -> RoadStarts: ...
    def nearest_village(self, x: float, y: float, /, max_distance: float = ...) -> Village | None: ...
    def roads_in(self, min: _Pair, max: _Pair) -> list[Road]: ...
    def junctions_in(self, min: _Pair, max: _Pair) -> Floats: ...
    def villages_in(self, min: _Pair, max: _Pair) -> list[Village]: ...
    def structures_in(self, min: _Pair, max: _Pair) -> list[Structure]: ...
    def solids_in(self, min: _Pair, max: _Pair) -> list[Solid]: ...
    def craters_in(self, min: _Pair, max: _Pair, min_radius: float = 0.0) -> Craters: ...
    def course_tiles(self, points: ArrayLike) -> CourseTiles: ...
    def props_in(self, min: _Pair, max: _Pair) -> list[Prop]: ...
    def fill_grid(self, first: Sequence[int], shape: Sequence[int], *, out: _Out = None) -> NDArray[np.float32]: ...
    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: float = 1000.0,
        *,
        props: bool = False,
        out: Hits | None = None,
    ) -> Hits: ...
    def lidar(
        self,
        positions: ArrayLike,
        rotations: ArrayLike,
        pattern: ArrayLike,
        max_distance: float = 100.0,
        *,
        props: bool = False,
        out: _Out = None,
    ) -> Floats: ...
    def camera(
        self,
        positions: ArrayLike,
        rotations: ArrayLike,
        size: int | tuple[int, int] = (160, 120),
        fov: float = 1.0,
        max_distance: float = 1000.0,
        *,
        sun: ArrayLike | None = None,
        props: bool = True,
    ) -> Frames: ...
    def _beams(
        self, positions: ArrayLike, rotations: ArrayLike, pattern: ArrayLike, max_distance: float, props: bool
    ) -> Hits: ...
    @overload
    def blocks_sight(
        self, starts: ArrayLike, ends: ArrayLike, *, props: bool = False, out: NDArray[np.bool_] | None = None
    ) -> NDArray[np.bool_]: ...
    @overload
    def blocks_sight(
        self, starts: ArrayLike, ends: ArrayLike, *, props: bool = False, out: NDArray[np.floating[Any]]
    ) -> Floats: ...
    def closest_points(self, points: ArrayLike, max_distance: float, *, out: Hits | None = None) -> Hits: ...
    def floors_below(self, points: ArrayLike, *, out: Hits | None = None) -> Hits: ...
    def export(
        self,
        path: _Path,
        min: _Pair,
        max: _Pair,
        *,
        step: int = 1,
        tile: int | None = None,
        heights: _Pair | None = None,
        at_origin: bool = False,
        colours: bool = False,
        splat_maps: bool = False,
        props: bool = False,
        no_overlap: bool = False,
    ) -> Export: ...
    def relief_map(
        self, centre: _Pair | None = None, width: float | None = None, size: int | tuple[int, int] = (600, 600)
    ) -> ReliefMap: ...
