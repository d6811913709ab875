// The rules of the diagonal. They mirror `Half` and `along_coarser_edge`.

// The corners of the triangle at a position within a cell.
fn triangle_corners(fraction: vec2f) -> array<vec2i, 3> {
    return array(vec2i(i32(fraction.x + fraction.y > 1.0)), vec2i(1, 0), vec2i(0, 1));
}

// The step to one end of the coarser grid's edge, or diagonal, that a vertex halves.
fn along_coarser_edge(vertex: vec2i) -> vec2i {
    return (vertex & vec2i(1)) * vec2i(1, -1);
}

// Three numbers, one of which is whole on each edge of a triangle.
fn edge_coordinates(cells: vec2f) -> vec3f {
    return vec3f(cells, cells.x + cells.y);
}
