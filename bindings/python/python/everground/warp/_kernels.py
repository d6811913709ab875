"""The kernels that `Windows` launches."""

# Warp checks a kernel's types as it compiles it. Its stubs lack indexing and much of the arithmetic.
# mypy: disable-error-code="assignment, index, misc, operator, untyped-decorator"

from itertools import product
from typing import Any

import warp as wp

from everground.warp._ground import SIDE, Frame, Ground, height_at_cells, ray_distance, to_cells, walk

wp.set_module_options({"enable_backward": False})

# The packet's layout is drawn in src/windows.rs.
WINDOW_WORDS = 9
BLOCK_WORDS = 3
Row: Any = wp.types.vector(SIDE, wp.uint32)


@wp.struct
class Pose:
    """A sensor in its robot's window."""

    cells: wp.vec2
    z: wp.float64
    rotation: wp.quat
    heading: wp.vec2
    """The cosine and sine of its yaw."""


@wp.func
def _double(packet: wp.array[wp.uint32], word: int) -> wp.float64:
    return wp.cast(wp.uint64(packet[word]) | (wp.uint64(packet[word + 1]) << wp.uint64(32)), wp.float64)


@wp.kernel
def unpack(
    packet: wp.array[wp.uint32], windows: int, serial: int, frames: wp.array[Frame], rows: wp.array2d[Row]
) -> None:
    """A thread for each window, and then one for each block."""
    index = wp.tid()
    if index < windows:
        word = index * WINDOW_WORDS
        frame = Frame()
        frame.shift = wp.vec2i(int(packet[word + 1]), int(packet[word + 2])) * SIDE
        frame.corner = wp.vec2d(_double(packet, word + 3), _double(packet, word + 5))
        frame.level = _double(packet, word + 7)
        frame.serial = serial
        frames[int(packet[word])] = frame
        return
    word = windows * WINDOW_WORDS + (index - windows) * BLOCK_WORDS
    robot, shape, source = int(packet[word]), packet[word + 1], int(packet[word + 2]) - 1
    slot = int(shape >> wp.uint32(14))
    kept_rows, kept_columns = int(shape >> wp.uint32(6)) | 1, int(shape << wp.uint32(1)) | 1
    row = Row()
    for j in range(SIDE):
        if (kept_rows >> j) & 1:
            for i in range(SIDE):
                source += (kept_columns >> i) & 1
                row[i] = packet[source]
        rows[robot, slot * SIDE + j] = row


@wp.kernel
def locate(ground: Ground, places: wp.array2d[Any], rotations: wp.array2d[Any], poses: wp.array[Pose]) -> None:
    robot = wp.tid()
    pose = Pose()
    pose.cells = to_cells(ground, robot, wp.vec2d(wp.float64(places[robot, 0]), wp.float64(places[robot, 1])))
    if places.shape[1] == 3:
        pose.z = wp.float64(places[robot, 2])
    given = rotations[robot % rotations.shape[0]]
    if rotations.shape[1] == 4:
        parts = wp.quat(float(given[1]), float(given[2]), float(given[3]), float(given[0]))
        pose.rotation = parts / wp.length(parts)
        forward = wp.quat_rotate(pose.rotation, wp.vec3(1.0, 0.0, 0.0))
        yaw = wp.atan2(forward[1], forward[0])
        pose.heading = wp.vec2(wp.cos(yaw), wp.sin(yaw))
    else:
        half = given[0] / type(given[0])(2)
        pose.rotation = wp.quat(0.0, 0.0, float(wp.sin(half)), float(wp.cos(half)))
        pose.heading = wp.vec2(float(wp.cos(given[0])), float(wp.sin(given[0])))
    poses[robot] = pose


@wp.kernel
def scan(ground: Ground, poses: wp.array[Pose], pattern: wp.array2d[Any], out: wp.array2d[float]) -> None:
    robot, point = wp.tid()
    heading = poses[robot].heading
    offset = heading * float(pattern[point, 0]) + wp.vec2(-heading[1], heading[0]) * float(pattern[point, 1])
    cells = poses[robot].cells + wp.cw_mul(offset, wp.vec2(ground.cells_per_metre))
    out[robot, point] = height_at_cells(ground, robot, cells)


@wp.kernel
def lidar(
    ground: Ground, poses: wp.array[Pose], directions: wp.array2d[Any], max_distance: float, out: wp.array2d[float]
) -> None:
    robot, ray = wp.tid()
    pose = poses[robot]
    direction = wp.vec3(float(directions[ray, 0]), float(directions[ray, 1]), float(directions[ray, 2]))
    out[robot, ray] = walk(ground, robot, pose.cells, pose.z, wp.quat_rotate(pose.rotation, direction), max_distance)


@wp.kernel
def cast(
    ground: Ground, starts: wp.array3d[Any], directions: wp.array3d[Any], max_distance: float, out: wp.array2d[float]
) -> None:
    robot, ray = wp.tid()
    start, way = starts[robot, ray], directions[robot, ray]
    exact = wp.vec3d(wp.float64(start[0]), wp.float64(start[1]), wp.float64(start[2]))
    direction = wp.vec3(float(way[0]), float(way[1]), float(way[2]))
    out[robot, ray] = ray_distance(ground, robot, exact, direction, max_distance)


# A type that was first met in a launch would compile the whole module again.
for _first, _second in product((wp.float32, wp.float64), repeat=2):
    wp.overload(locate, {"places": wp.array2d[_first], "rotations": wp.array2d[_second]})
    wp.overload(cast, {"starts": wp.array3d[_first], "directions": wp.array3d[_second]})
for _first in (wp.float32, wp.float64):
    wp.overload(scan, {"pattern": wp.array2d[_first]})
    wp.overload(lidar, {"directions": wp.array2d[_first]})
