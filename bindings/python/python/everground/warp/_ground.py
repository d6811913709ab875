"""The windows as kernels see them, and the functions that read their triangles.

A place is turned into cells from its window's corner in `float64`. All else is small, so `float32` is enough for it.
"""

# Warp checks a kernel's types as it compiles it. Its stubs lack indexing and much of the arithmetic.
# mypy: disable-error-code="attr-defined, call-overload, index, no-any-return, operator, untyped-decorator"

from typing import Any

import warp as wp

SIDE = 8
"""Vertices along a block's side. A block's heights lie together, so that a move writes whole cache lines."""
_FARTHEST = 1e9
"""In metres. It keeps a vertical ray's arithmetic finite."""


@wp.struct
class Frame:
    """Where one window is."""

    corner: wp.vec2d
    """Its least vertex, in the robot's frame. NaN if the robot is nowhere."""
    level: wp.float64
    """The height of that frame's origin."""
    shift: wp.vec2i
    """Where that vertex is in the ring."""
    serial: int
    """That of the packet which last changed it."""


@wp.struct
class Ground:
    """All the windows, as an argument for a kernel. Pass it on to `height_at` and `ray_distance`."""

    heights: wp.array2d[float]
    frames: wp.array[Frame]
    vertices: wp.vec2i
    """Of one window, along X and Y."""
    cells_per_metre: wp.vec2d


@wp.func
def _column_offset(ground: Ground, shift: wp.vec2i, column: int) -> int:
    ring = column + shift[0]
    ring = wp.where(ring < ground.vertices[0], ring, ring - ground.vertices[0])
    return (ring & -SIDE) * SIDE + (ring & (SIDE - 1))


@wp.func
def _row_offset(ground: Ground, shift: wp.vec2i, row: int) -> int:
    ring = row + shift[1]
    ring = wp.where(ring < ground.vertices[1], ring, ring - ground.vertices[1])
    return (ring & -SIDE) * ground.vertices[0] + (ring & (SIDE - 1)) * SIDE


@wp.func
def vertex_height(ground: Ground, robot: int, shift: wp.vec2i, column: int, row: int) -> float:
    """In the world, of a vertex that counts from the window's corner."""
    return ground.heights[robot, _row_offset(ground, shift, row) + _column_offset(ground, shift, column)]


@wp.func
def to_cells(ground: Ground, robot: int, place: wp.vec2d) -> wp.vec2:
    return wp.vec2(wp.cw_mul(place - ground.frames[robot].corner, ground.cells_per_metre))


@wp.func
def _is_inside(ground: Ground, cells: wp.vec2) -> bool:
    last = wp.vec2(ground.vertices - wp.vec2i(1))
    return cells[0] >= 0.0 and cells[1] >= 0.0 and cells[0] < last[0] and cells[1] < last[1]


@wp.func
def _triangle(ground: Ground, robot: int, shift: wp.vec2i, column: int, row: int, is_north: bool) -> wp.vec3:
    """The heights of a cell's least corner, of the right angle of one of its halves, and of its greatest corner."""
    north = int(is_north)
    first = vertex_height(ground, robot, shift, column, row)
    side = vertex_height(ground, robot, shift, column + 1 - north, row + north)
    return wp.vec3(first, side, vertex_height(ground, robot, shift, column + 1, row + 1))


@wp.func
def _rise(triangle: wp.vec3, within: wp.vec2) -> float:
    """From the least corner. It has no branch, since the half that a point is in is a coin toss."""
    return (triangle[1] - triangle[0]) * wp.max(within) + (triangle[2] - triangle[1]) * wp.min(within)


@wp.func
def _height_in(ground: Ground, robot: int, column: int, row: int, is_north: bool, cells: wp.vec2) -> float:
    frame = ground.frames[robot]
    triangle = _triangle(ground, robot, frame.shift, column, row, is_north)
    return float(wp.float64(triangle[0]) - frame.level) + _rise(triangle, cells - wp.vec2(float(column), float(row)))


@wp.func
def _height_on_rim(ground: Ground, robot: int, cells: wp.vec2) -> float:
    """A triangle owns its border, so the very rim of a hole or a map is ground."""
    for row in range(wp.max(int(wp.ceil(cells[1])) - 1, 0), int(cells[1]) + 1):
        for column in range(wp.max(int(wp.ceil(cells[0])) - 1, 0), int(cells[0]) + 1):
            northward = (cells[1] - float(row)) - (cells[0] - float(column))
            height = _height_in(ground, robot, column, row, northward > 0.0, cells)
            if wp.isnan(height) and northward == 0.0:
                height = _height_in(ground, robot, column, row, True, cells)
            if not wp.isnan(height):
                return height
    return wp.nan


@wp.func
def height_at_cells(ground: Ground, robot: int, cells: wp.vec2) -> float:
    if not _is_inside(ground, cells):
        return wp.nan
    column, row = int(cells[0]), int(cells[1])
    height = _height_in(ground, robot, column, row, cells[1] - float(row) > cells[0] - float(column), cells)
    if wp.isnan(height):
        return _height_on_rim(ground, robot, cells)
    return height


@wp.func
def _distance_to_side(within: float, speed: float) -> float:
    return wp.where(speed == 0.0, wp.inf, (wp.where(speed > 0.0, 1.0, 0.0) - within) / speed)


@wp.func
def walk(ground: Ground, robot: int, cells: wp.vec2, z: wp.float64, direction: wp.vec3, max_distance: float) -> float:
    """Follows a ray from triangle to triangle, until its gap above the ground changes sign.

    Each triangle starts from the gap at which the last one ended, so no ray slips between two.
    """
    way = direction / wp.length(direction)
    if not (_is_inside(ground, cells) and wp.isfinite(z) and wp.length(way) < 2.0 and max_distance >= 0.0):
        return wp.nan
    frame = ground.frames[robot]
    speed = wp.cw_mul(wp.vec2(way[0], way[1]), wp.vec2(ground.cells_per_metre))
    # The start's height in the world is split in two, so that gaps are as precise on a summit as at sea level.
    base = float(z + frame.level)
    above_base = float(z + frame.level - wp.float64(base))
    end = wp.min(max_distance, _FARTHEST)
    column, row = int(cells[0]), int(cells[1])
    near, near_gap = wp.float32(0.0), wp.float32(wp.nan)
    while column >= 0 and row >= 0 and column < ground.vertices[0] - 1 and row < ground.vertices[1] - 1:
        start = cells - wp.vec2(float(column), float(row))
        to_column, to_row = _distance_to_side(start[0], speed[0]), _distance_to_side(start[1], speed[1])
        leave = wp.min(wp.min(to_column, to_row), end)
        to_diagonal = (start[1] - start[0]) / (speed[0] - speed[1])
        far = wp.where(near < to_diagonal and to_diagonal < leave, to_diagonal, leave)
        middle = start + speed * (0.5 * (near + far))
        triangle = _triangle(ground, robot, frame.shift, column, row, middle[1] > middle[0])
        clearance = above_base - (triangle[0] - base)
        far_gap = clearance + way[2] * far - _rise(triangle, start + speed * far)
        if wp.isnan(near_gap):
            near_gap = clearance + way[2] * near - _rise(triangle, start + speed * near)
        if near_gap == 0.0:
            return near
        if (near_gap > 0.0 and far_gap <= 0.0) or (near_gap < 0.0 and far_gap >= 0.0):
            return near + (far - near) * (near_gap / (near_gap - far_gap))
        if far == end:
            return wp.inf
        if far == to_column:
            column += wp.where(speed[0] > 0.0, 1, -1)
        elif far == to_row:
            row += wp.where(speed[1] > 0.0, 1, -1)
        near, near_gap = far, far_gap
    return wp.nan


@wp.func
def height_at(ground: Ground, robot: int, place: Any) -> float:
    """The height at a `vec2` or `vec2d`, in the robot's frame. NaN outside its window, or over a hole."""
    if robot < 0 or robot >= ground.frames.shape[0]:
        return wp.nan
    return height_at_cells(ground, robot, to_cells(ground, robot, wp.vec2d(place)))


@wp.func
def ray_distance(ground: Ground, robot: int, start: Any, direction: wp.vec3, max_distance: float) -> float:
    """Metres from a `vec3` or `vec3d` to the ground. A miss is inf, and a ray that leaves the window first is NaN."""
    if robot < 0 or robot >= ground.frames.shape[0]:
        return wp.nan
    exact = wp.vec3d(start)
    return walk(ground, robot, to_cells(ground, robot, wp.vec2d(exact[0], exact[1])), exact[2], direction, max_distance)
