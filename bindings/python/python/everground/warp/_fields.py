"""Kernels that unroll each window which has changed into a MuJoCo height field: `measure`, `place`, then `fill`."""

# Warp checks a kernel's types as it compiles it. Its stubs lack indexing and much of the arithmetic.
# mypy: disable-error-code="attr-defined, call-arg, call-overload, index, misc, no-any-return, operator"
# mypy: disable-error-code="untyped-decorator"

import warp as wp

from everground.warp._ground import Ground, vertex_height

wp.set_module_options({"enable_backward": False})

_BASE = 1.0
"""Metres of solid under a field's lowest vertex."""


@wp.struct
class Range:
    low: float
    high: float
    has_holes: bool


@wp.struct
class State:
    serial: int
    """That of the window which the field shows."""
    is_stale: bool
    low: float
    """The height in the world of the field's level 0."""


@wp.struct
class Fields:
    geom: int
    states: wp.array[State]
    row_ranges: wp.array2d[Range]
    sizes: wp.array[wp.vec4]
    """These and the rises are parts of the simulator's `hfield_size` and `hfield_data`."""
    rises: wp.array3d[float]


@wp.func
def _has_changed(ground: Ground, fields: Fields, world: int) -> bool:
    """A robot that is nowhere leaves its field as it was."""
    frame = ground.frames[world]
    return frame.serial != fields.states[world].serial and wp.isfinite(frame.corner)


@wp.kernel
def measure(ground: Ground, fields: Fields) -> None:
    world, row = wp.tid()
    if not _has_changed(ground, fields, world):
        return
    shift = ground.frames[world].shift
    found = Range(wp.inf, -wp.inf, False)
    for column in range(ground.vertices[0]):
        height = vertex_height(ground, world, shift, column, row)
        if wp.isnan(height):
            found.has_holes = True
        else:
            found.low = wp.min(found.low, height)
            found.high = wp.max(found.high, height)
    fields.row_ranges[world, row] = found


@wp.kernel
def place(
    ground: Ground,
    fields: Fields,
    hole_depth: float,
    lowest_ground: float,
    boxes: wp.array3d[wp.vec3],
    radii: wp.array2d[float],
    positions: wp.array2d[wp.vec3],
) -> None:
    """Sets all that MuJoCo's compiler would have derived from the heights."""
    world = wp.tid()
    state = fields.states[world]
    state.is_stale = _has_changed(ground, fields, world)
    if state.is_stale:
        whole = fields.row_ranges[world, 0]
        for row in range(1, ground.vertices[1]):
            part = fields.row_ranges[world, row]
            whole.low = wp.min(whole.low, part.low)
            whole.high = wp.max(whole.high, part.high)
            whole.has_holes = whole.has_holes or part.has_holes
        low = wp.where(wp.isfinite(whole.low), whole.low, lowest_ground)
        state.low = wp.floor(low - wp.where(whole.has_holes, hole_depth, 0.0))
        # A power of two scales exactly.
        span = wp.float32(1.0)
        while span < whole.high - state.low:
            span *= 2.0
        frame = ground.frames[world]
        half = wp.cw_div(wp.vec2d(ground.vertices - wp.vec2i(1)), ground.cells_per_metre * wp.float64(2.0))
        middle, sides = wp.vec2(frame.corner + half), wp.vec2(half)
        positions[world, fields.geom] = wp.vec3(middle[0], middle[1], float(wp.float64(state.low) - frame.level))
        fields.sizes[world] = wp.vec4(sides[0], sides[1], span, _BASE)
        boxes[world, fields.geom, 0] = wp.vec3(0.0, 0.0, (span - _BASE) / 2.0)
        boxes[world, fields.geom, 1] = wp.vec3(sides[0], sides[1], (span + _BASE) / 2.0)
        radii[world, fields.geom] = wp.length(wp.vec3(sides[0], sides[1], span))
        state.serial = frame.serial
    fields.states[world] = state


@wp.kernel
def fill(ground: Ground, fields: Fields) -> None:
    world, row = wp.tid()
    state = fields.states[world]
    if not state.is_stale:
        return
    shift, per_span = ground.frames[world].shift, 1.0 / fields.sizes[world][2]
    for column in range(ground.vertices[0]):
        height = vertex_height(ground, world, shift, column, row)
        fields.rises[world, row, column] = wp.where(wp.isnan(height), 0.0, (height - state.low) * per_span)
