"""The class `Windows`: its arguments, its memory, and the launches of its kernels."""

import math
import operator
from typing import Any

import numpy as np
import warp as wp

from everground import Terrain
from everground._arrays import Floats
from everground._native import _Rings
from everground._patch import require_z_up
from everground.warp import _arrays, _kernels
from everground.warp._ground import SIDE, Frame, Ground

_MAX_COUNT = 1 << 20
_MAX_REACH = 1024
"""In cells."""
_MAX_HEIGHTS = (1 << 31) - 1
"""In all windows together, which is 8 GiB."""
_PACKET_WORDS = 1 << 22
"""A refill of more than these 16 MiB goes in several packets."""


class Windows:
    """A window of exact vertex heights round each of many robots, on a Warp device. Call `follow` before each query.

    Arguments may be NumPy, Warp or torch arrays. Answers are Warp arrays of `float32`, or `out` if it is given.
    """

    def __init__(
        self, terrain: Terrain, count: int, reach: float = 3.0, device: Any = None, *, origins: Any = None
    ) -> None:
        """There is always ground within `reach` metres of each followed place, along each axis."""
        _check_terrain(terrain)
        count = operator.index(count)
        if not 1 <= count <= _MAX_COUNT:
            raise ValueError(f"count is {count}, but must be from 1 to {_MAX_COUNT}")
        most = _MAX_REACH * min(terrain.cell_size)
        if not 0 < reach <= most:
            raise ValueError(f"reach is {reach}, but must be above 0 and at most {most:g} m on these cells")
        # The reach, with its last cell's far side and a margin for rounding, may start anywhere in a block.
        across, along = (math.ceil((2 * reach / size + 1.03) / SIDE) + 1 for size in terrain.cell_size)
        heights = across * along * SIDE**2
        if count * heights > _MAX_HEIGHTS:
            raise ValueError(
                f"{count} windows with a reach of {reach} m would take {count * heights / 2**28:.1f} GiB, but the "
                "most is 8 GiB; lower count or reach"
            )
        self.count, self.reach = count, float(reach)
        # By its name, so that torch's devices will do.
        self.device = wp.get_device(None if device is None else str(device))
        self.origins = np.zeros((count, 3)) if origins is None else origins
        self.uploaded_bytes = 0
        """What the last refresh sent to the device."""
        self.ground: Any = Ground()
        """The argument for your own kernels. It stays valid as the windows move."""
        self.ground.heights = wp.empty((count, heights), dtype=wp.float32, device=self.device)
        self.ground.frames = wp.empty(count, dtype=Frame, device=self.device)
        self.ground.vertices = wp.vec2i(across * SIDE, along * SIDE)
        self.ground.cells_per_metre = wp.vec2d(*(1 / size for size in terrain.cell_size))
        self._rows = self.ground.heights.view(wp.uint32).reshape((count, -1, SIDE)).view(_kernels.Row)
        self._poses = wp.empty(count, dtype=_kernels.Pose, device=self.device)

        whole = _kernels.WINDOW_WORDS + across * along * _kernels.BLOCK_WORDS + heights
        words = min(count * whole, max(whole, _PACKET_WORDS))
        self._staging = wp.empty(words, dtype=wp.uint32, device="cpu", pinned=self.device.is_cuda)
        self._staged_words = self._staging.numpy()
        self._packet = wp.empty(words, dtype=wp.uint32, device=self.device)
        self._unpacked: Any = None
        self._serial = 0
        self._terrain, self._blocks = terrain, (across, along)
        self._followed: tuple[Floats, Floats] | None = None
        self._empty()

    @property
    def terrain(self) -> Terrain:
        """Replace it with an edited one, or any other on the same cells, and every window is refilled at once."""
        return self._terrain

    @terrain.setter
    def terrain(self, terrain: Terrain) -> None:
        _check_terrain(terrain)
        if terrain.cell_size != self._terrain.cell_size:
            raise ValueError(f"the terrain's cells are {terrain.cell_size}, but the windows' {self._terrain.cell_size}")
        if terrain is not self._terrain:
            self._terrain = terrain
            self._empty()
            if self._followed is not None:
                self._refresh(*self._followed)

    @property
    def origins(self) -> Floats:
        """(N, 3) points of the world, from which each robot's places and heights count.

        Assign (N, 2) or (N, 3), or change rows in place. The change holds from the next `follow`.
        """
        return self._origins

    @origins.setter
    def origins(self, origins: Any) -> None:
        given = _arrays.on_host("origins", origins, (self.count, 2), (self.count, 3))
        self._origins = np.pad(given, [(0, 0), (0, 3 - given.shape[1])])

    def follow(self, places: Any) -> None:
        """Keeps ground round (N, 2) or (N, 3) places. It reads them on the host, so it waits for the device."""
        given = _arrays.on_host("places", places, (self.count, 2), (self.count, 3))
        self._followed = (np.ascontiguousarray(given[:, :2]), self._origins.copy())
        self._refresh(*self._followed)

    def height_scan(self, places: Any, yaws: Any, pattern: Any, *, out: Any = None) -> Any:
        """(N, M) heights at an (M, 2) pattern, turned by yaws or by the yaws of (N, 4) quaternions as (w, x, y, z).

        A point outside its window, or over a hole, is NaN.
        """
        points = _arrays.on_device("pattern", pattern, self.device, (None, 2))
        self._locate(_arrays.on_device("places", places, self.device, (self.count, 2), (self.count, 3)), "yaws", yaws)
        return self._answer(_kernels.scan, points.shape[0], [self._poses, points], out)

    def lidar(
        self, positions: Any, rotations: Any, directions: Any, max_distance: float | None = None, *, out: Any = None
    ) -> Any:
        """(N, M) distances from (N, 3) positions, along (M, 3) directions that yaws or quaternions turn.

        Rays go as far as the reach, unless told otherwise. A miss is inf, and a ray that leaves its window is NaN.
        """
        ways = _arrays.on_device("directions", directions, self.device, (None, 3))
        self._locate(_arrays.on_device("positions", positions, self.device, (self.count, 3)), "rotations", rotations)
        return self._answer(_kernels.lidar, ways.shape[0], [self._poses, ways, self._metres(max_distance)], out)

    def cast_rays(self, starts: Any, directions: Any, max_distance: float | None = None, *, out: Any = None) -> Any:
        """As `lidar`, for (N, M, 3) starts and (N, M, 3), (M, 3) or (3,) directions that are not turned."""
        points = _arrays.on_device("starts", starts, self.device, (self.count, None, 3))
        ways = _arrays.on_device("directions", directions, self.device, points.shape, points.shape[1:], (3,))
        ways = _arrays.repeated(ways, points.shape)
        return self._answer(_kernels.cast, points.shape[1], [points, ways, self._metres(max_distance)], out)

    def _empty(self) -> None:
        nowhere = Frame()
        nowhere.corner = wp.vec2d(math.nan, math.nan)
        self.ground.frames.fill_(nowhere)
        self._rings = _Rings(self._terrain, self.count, self.reach, self._blocks)

    def _refresh(self, places: Floats, origins: Floats) -> None:
        self.uploaded_bytes = 0
        try:
            is_all = False
            while not is_all:
                # The device may still be reading the last packet.
                if self._unpacked is not None:
                    wp.synchronize_event(self._unpacked)
                windows, blocks, words, is_all = self._rings.refresh(places, origins, self._staged_words)
                if windows:
                    self._upload(windows, blocks, words)
        except BaseException:
            # After Ctrl-C, the host may count on a packet that the device never had.
            self._empty()
            raise

    def _upload(self, windows: int, blocks: int, words: int) -> None:
        self._serial = self._serial % (2**31 - 1) + 1
        wp.copy(self._packet, self._staging, count=words)
        arguments = [self._packet, windows, self._serial, self.ground.frames, self._rows]
        wp.launch(_kernels.unpack, windows + blocks, arguments, device=self.device)
        if self.device.is_cuda:
            self._unpacked = wp.get_stream(self.device).record_event(self._unpacked)
        self.uploaded_bytes += 4 * words

    def _locate(self, places: Any, name: str, rotations: Any) -> None:
        shapes = [(self.count,), (self.count, 1), (self.count, 4), (1,), (1, 4)]
        turns = _arrays.as_column(_arrays.on_device(name, rotations, self.device, *shapes))
        wp.launch(_kernels.locate, self.count, [self.ground, places, turns, self._poses], device=self.device)

    def _metres(self, max_distance: float | None) -> float:
        if max_distance is not None and not max_distance >= 0:
            raise ValueError(f"max_distance is {max_distance}, but must be at least 0")
        return self.reach if max_distance is None else float(max_distance)

    def _answer(self, kernel: Any, each: int, arguments: list[Any], out: Any) -> Any:
        answers = _arrays.answers(out, (self.count, each), self.device)
        wp.launch(kernel, answers.shape, [self.ground, *arguments, answers], device=self.device)
        return answers if out is None else out


def _check_terrain(terrain: Terrain) -> None:
    if not isinstance(terrain, Terrain):
        raise TypeError(f"terrain must be a Terrain, not {type(terrain).__name__}")
    require_z_up(terrain)
