"""One of Gymnasium's MuJoCo environments, on a terrain.

The simulation is in the terrain's own coordinates. The stock code takes the floor to be at Z = 0 and the start to be
at the origin, so while it runs, the root's `qpos` is measured from the start and from the ground under the robot.
"""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import mujoco
import numpy as np
from gymnasium.envs.mujoco.mujoco_env import MujocoEnv
from gymnasium.envs.registration import load_env_creator
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from everground import Terrain, _floors, _world_geom
from everground._arrays import Floats, copy_of
from everground._floor_look import fit_texture
from everground._patch import require_z_up
from everground._robot import Robot, require_mobile
from everground._starts import Starts
from everground.mujoco import FollowingField

_GRID = np.mgrid[-0.8:0.8:17j, -0.5:0.5:11j].reshape(2, -1).T
_LINE = np.column_stack([np.linspace(-0.8, 1.6, 25), np.zeros(25)])


class TerrainEnv(MujocoEnv):
    """What `make` wraps. Each is also an instance of its stock environment's class."""

    metadata = {"render_modes": ["human", "rgb_array", "depth_array", "rgbd_tuple"]}  # noqa: RUF012
    field: FollowingField
    scan_pattern: Floats
    """(M, 2): metres ahead of the robot and to its left. The observation ends with a height for each."""
    start: Floats
    """The point of the floor at which this episode began."""

    def __new__(cls, stock: Any, *_: Any, **__: Any) -> Self:
        mixed: type[Self] = _mixed_with(stock)
        return object.__new__(mixed)

    def __init__(
        self,
        stock: str | type[MujocoEnv],
        terrain: Terrain,
        *,
        scan: ArrayLike | bool = True,
        start: ArrayLike | None = None,
        level: int | None = None,
        obstacle: str | Sequence[str] | None = None,
        reach: float = 4.0,
        solids: int | bool = True,
        floor: dict[str, Any] | None = None,
        **keywords: Any,
    ) -> None:
        if not isinstance(terrain, Terrain):
            raise TypeError(f'terrain is {terrain!r}, but must be a Terrain, such as Terrain.preset("course", up="z")')
        require_z_up(terrain)
        if not reach > 0:
            raise ValueError(f"reach is {reach}, but must be above 0")
        own: dict[str, Any] = {"scan": scan, "start": start, "level": level, "obstacle": obstacle}
        own |= {"reach": reach, "solids": solids, "floor": floor}
        self._arguments = (stock, terrain), own | keywords
        self._terrain, self._reach, self._solids, self._floor = terrain, reach, solids, floor or {}

        self._starts = Starts(terrain, start, level, obstacle, bool(solids))
        self._anchor = np.zeros(2) if terrain.is_endless else np.array(terrain.extent[0])
        """A vertex, from which the field's strides are counted."""
        self._shown_qpos: tuple[Floats, Floats] | None = None
        """While the stock code runs: the true first three, and those that it was shown."""
        self._is_drawn = False
        self.start = np.zeros(3)

        super().__init__(**keywords)
        self.scan_pattern = _pattern_of(scan, _LINE if self._robot.is_planar else _GRID)
        self.observation_space = _with_scan(self.observation_space, len(self.scan_pattern))
        if hasattr(self, "observation_structure"):
            self.observation_structure["height_scan"] = len(self.scan_pattern)

    def __reduce__(self) -> tuple[Any, ...]:
        """As Gymnasium's own do, it pickles as its arguments."""
        arguments, keywords = self._arguments
        return functools.partial(TerrainEnv, **keywords), arguments

    def _initialize_simulation(self) -> tuple[mujoco.MjModel, mujoco.MjData]:
        """Gymnasium takes a model only from this method or from a file, which would round its numbers."""
        stock, _ = super()._initialize_simulation()
        require_mobile(stock)
        spec = mujoco.MjSpec.from_file(self.fullpath)
        planes = [geom for geom in spec.worldbody.geoms if geom.type == mujoco.mjtGeom.mjGEOM_PLANE]
        if len(planes) != 1:
            raise ValueError(f"{self.fullpath} has {len(planes)} planes in its world body, but must have one floor")
        (floor,) = planes
        self._floor_height = float(floor.pos[2])
        self._stride = fit_texture(spec, floor, np.array(self._terrain.cell_size))
        name, settings = floor.name or "floor", _world_geom.settings_of(floor)
        if not isinstance(self._floor, dict) or not self._floor.keys() <= settings.keys():
            raise ValueError(f"floor is {self._floor!r}, but must be a dict with keys among {', '.join(settings)}")
        settings |= self._floor
        spec.delete(floor)
        reach = self._reach + self._stride.max() / 2
        self.field = FollowingField(self._terrain, spec, reach, name=name, solids=self._solids, **settings)
        # The floor counted towards the cameras' scale.
        spec.stat.extent, spec.stat.center = stock.stat.extent, stock.stat.center
        model = spec.compile()
        model.vis.global_.offwidth = stock.vis.global_.offwidth
        model.vis.global_.offheight = stock.vis.global_.offheight
        data = mujoco.MjData(model)
        self._robot = Robot(model, data)
        return model, data

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """A seed also takes the curriculum back to its first level. `options` may have a `level` or a `start`."""
        start = self._starts.next(self.field.terrain, seed, options or {})
        self._stand_at(start)
        try:
            observation, info = super().reset(seed=seed)
        finally:
            self._show_true_qpos()
        return np.concatenate([observation, self._scan()]), info | self._starts.info

    def reset_model(self) -> Any:
        self._show_qpos_from(self._robot.shift)
        return super().reset_model()

    def step(self, action: NDArray[np.float32]) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        # The stock code reads no height before it simulates, so any will do.
        self._show_qpos_from(self._robot.shift)
        try:
            observation, reward, terminated, truncated, info = super().step(action)
        finally:
            self._show_true_qpos()
        self._starts.record(float(np.abs(self._robot.position - self.start)[:2].max()))
        return np.concatenate([observation, self._scan()]), reward, terminated, truncated, info | self._starts.info

    def do_simulation(self, ctrl: Any, n_frames: int) -> None:
        with self._true_qpos():
            self._follow()
            super().do_simulation(ctrl, n_frames)

    def set_state(self, qpos: Floats, qvel: Floats) -> None:
        """Takes what `data.qpos` and `data.qvel` hold."""
        self.data.qpos[:] = qpos
        with self._true_qpos():
            self._follow()
            super().set_state(self.data.qpos.copy(), qvel)  # type: ignore[no-untyped-call]

    @property
    def is_healthy(self) -> Any:
        if self._shown_qpos is not None:
            return super().is_healthy  # type: ignore[misc]
        self._show_qpos_from(self._ground_origin())
        try:
            return super().is_healthy  # type: ignore[misc]
        finally:
            self._show_true_qpos()

    @property
    def scan_points(self) -> Floats:
        """(M, 3): where the scan meets the floor now."""
        return np.column_stack([self._robot.places_of(self.scan_pattern), self._robot.position[2] + self._scan()])

    def render(self) -> Any:
        """The lights and the free camera go with the robot."""
        renderer, middle = self.mujoco_renderer, self.data.subtree_com[self._robot.body].copy()
        fixed = (self.model.light_bodyid == 0) & (self.model.light_mode == mujoco.mjtCamLight.mjCAMLIGHT_FIXED)
        self.data.light_xpos[fixed] = self.model.light_pos[fixed] + self.data.xpos[self._robot.body] - self._robot.home
        if renderer.viewer is None:
            renderer.default_cam_config = (renderer.default_cam_config or {}) | {"lookat": middle}
        else:
            renderer.viewer.cam.lookat[:] = middle
            renderer.viewer.make_context_current()
            if not self._is_drawn:
                self.field.redraw(self.model, renderer.viewer.con)
        self._is_drawn = True
        return super().render()  # type: ignore[no-untyped-call]

    def _stand_at(self, start: Floats) -> None:
        """Puts the model's origin at a point of the floor, or as far above it as keeps the robot out of a slope."""
        outline = self._robot.outline + start - (0, 0, self._floor_height)
        top = self._robot.home[2] + start[2] - self._floor_height
        drops = _floors.drops(self.field.terrain, outline[:, :2], top, _floors.DEEPEST, bool(self._solids))
        # A box's corner may be below the stock floor too.
        lift = np.max(top - drops - np.maximum(outline[:, 2], start[2]), where=drops > 0, initial=0)
        self.start = start
        self._robot.rebase(start + np.array([0, 0, lift - self._floor_height]))
        self.field.recentre()

    def _follow(self) -> None:
        place = self._anchor + np.rint((self._robot.position[:2] - self._anchor) / self._stride) * self._stride
        if self.field.follow(self.model, self.data, place):
            self._is_drawn = False

    def _scan(self) -> Floats:
        if not len(self.scan_pattern):
            return np.empty(0)
        robot = self._robot
        return _floors.scan(self.field.terrain, robot.position, robot.places_of(self.scan_pattern), bool(self._solids))

    def _ground_origin(self) -> Floats:
        ground = _floors.ground_under(self.field.terrain, self._robot.position, bool(self._solids))
        return np.array([*self.start[:2], ground - self._floor_height])

    def _show_qpos_from(self, origin: Floats) -> None:
        true = self.data.qpos[:3].copy()
        self.data.qpos[:3] -= self._robot.qpos_of(origin)
        self._shown_qpos = true, self.data.qpos[:3].copy()

    def _show_true_qpos(self) -> None:
        """Keeps any change that the stock code made, and otherwise every bit."""
        if self._shown_qpos is not None:
            true, shown = self._shown_qpos
            self.data.qpos[:3] = true + (self.data.qpos[:3] - shown)
            self._shown_qpos = None

    @contextmanager
    def _true_qpos(self) -> Iterator[None]:
        """For MuJoCo's sake. If the stock code called, it then goes on from the ground that the robot has reached."""
        is_stock_running = self._shown_qpos is not None
        self._show_true_qpos()
        yield
        if is_stock_running:
            self._show_qpos_from(self._ground_origin())


@functools.cache
def _mixed_with(entry_point: Any) -> Any:
    stock = load_env_creator(entry_point) if isinstance(entry_point, str) else entry_point
    if not (isinstance(stock, type) and issubclass(stock, MujocoEnv)):
        raise ValueError(f"{getattr(stock, '__name__', stock)} is not a MuJoCo environment, as Ant-v5 is")
    return type(f"{stock.__name__}OnTerrain", (TerrainEnv, stock), {"metadata": stock.metadata, "__module__": __name__})


def _pattern_of(scan: ArrayLike | bool | None, usual: Floats) -> Floats:
    if scan is None or isinstance(scan, bool):
        return usual.copy() if scan else np.empty((0, 2))
    pattern = copy_of("scan", scan)
    if pattern.shape[1:] != (2,) or not np.isfinite(pattern).all():
        raise ValueError(f"scan has shape {pattern.shape}, but must be True, False or (M, 2) finite metres")
    return pattern


def _with_scan(space: Any, count: int) -> Box:
    if not isinstance(space, Box) or len(space.shape) != 1:
        raise ValueError(f"the environment observes a {space}, but must observe a Box of one dimension")
    low, high = np.append(space.low, [-_floors.DEEPEST] * count), np.append(space.high, [_floors.HIGHEST] * count)
    return Box(low, high, dtype=np.float64)
