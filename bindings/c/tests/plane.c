// Every kind of query on a tilted plane, whose answers are formulas.
#include "check.h"

// Nothing is square or at the origin, so swapped axes show.
enum { COLUMNS = 41, ROWS = 31 };
static const eg_vec2 ORIGIN = {100, -200}, CELL = {2, 0.5};

static double plane(double x, double z) { return 0.25 * (x - ORIGIN.x) - 0.5 * (z - ORIGIN.z) + 10; }

static eg_vec3 up(void) { return times(vec3(-0.25, 1, 0.5), 1 / sqrt(1 + 0.25 * 0.25 + 0.5 * 0.5)); }

// Vertex (2, 2) is a hole.
static eg_terrain *make(void) {
    float heights[ROWS * COLUMNS];
    for (int k = 0; k < ROWS * COLUMNS; k++)
        heights[k] = (float)plane(ORIGIN.x + k % COLUMNS * CELL.x, ORIGIN.z + k / COLUMNS * CELL.z);
    heights[2 * COLUMNS + 2] = NAN;
    return eg_terrain_from_array(heights, COLUMNS, ROWS, ORIGIN, CELL);
}

static void facts(const eg_terrain *terrain) {
    eg_vec2 cell;
    CHECK(eg_cell_size(terrain, &cell) == EG_OK && cell.x == CELL.x && cell.z == CELL.z);
    eg_bounds box;
    CHECK(eg_extent(terrain, &box) == EG_OK);
    CHECK(is_at(box.min, vec3(100, 2.5, -200)) && is_at(box.max, vec3(180, 30, -185)));
    CHECK(eg_recipe(terrain, NULL, 0) == 0 && eg_biome(terrain, 140, -190, NULL, 0) == 0);
}

static void points(const eg_terrain *terrain) {
    eg_vec2 places[22] = {{104, -199}, {99, -190}};
    for (int k = 2; k < 22; k++) places[k] = spread(vec2(140, -191), 5, k);
    double heights[22];
    eg_vec3 normals[22], normal;
    eg_surface_kind surfaces[22], surface;
    CHECK(eg_heights(terrain, places, 22, heights) == EG_OK && eg_normals(terrain, places, 22, normals) == EG_OK);
    CHECK(eg_surfaces(terrain, places, 22, surfaces) == EG_OK);
    for (int k = 0; k < 22; k++) {
        double x = places[k].x, z = places[k].z;
        if (k < 2) {
            CHECK(isnan(heights[k]) && isnan(eg_height(terrain, x, z)) && isnan(normals[k].y));
            CHECK(eg_normal(terrain, x, z, &normal) == EG_NONE && surfaces[k] == EG_SURFACE_NONE);
            continue;
        }
        CHECK(NEAR(heights[k], plane(x, z)) && eg_height(terrain, x, z) == heights[k]);
        CHECK(eg_normal(terrain, x, z, &normal) == EG_OK && is_at(normal, up()) && is_at(normals[k], up()));
        CHECK(eg_surface(terrain, x, z, &surface) == EG_OK && surface == surfaces[k]);
    }
}

static void rays(const eg_terrain *terrain) {
    eg_vec3 origin = {140, plane(140, -190) + 3, -190}, way = {0.6, -0.8, 0};
    double clearance = 3 * up().y, closing = -dot(way, up());
    eg_ray ray = {origin, times(way, 7), INFINITY};
    eg_hit hit;
    CHECK(eg_cast_ray(terrain, ray, &hit) == EG_OK && NEAR(hit.distance, clearance / closing));
    CHECK(is_at(hit.point, plus(origin, times(way, hit.distance))) && is_at(hit.normal, up()));
    CHECK(eg_sweep_sphere(terrain, ray, 0.5, &hit) == EG_OK && NEAR(hit.distance, (clearance - 0.5) / closing));
    CHECK(eg_closest_point(terrain, origin, INFINITY, &hit) == EG_OK && NEAR(hit.distance, clearance));
    CHECK(is_at(hit.point, minus(origin, times(up(), clearance))));
    CHECK(eg_closest_point(terrain, origin, clearance - 0.01, &hit) == EG_NONE);
    ray.max_distance = clearance / closing - 0.01;
    CHECK(eg_cast_ray(terrain, ray, &hit) == EG_NONE);
    CHECK(eg_cast_ray(terrain, (eg_ray){{104, 50, -199}, {0, -1, 0}, 100}, &hit) == EG_NONE);
}

// It is longer than the block that the binding converts at a time.
static void a_long_batch(const eg_terrain *terrain) {
    enum { COUNT = 16500 };
    eg_ray *rays = malloc(COUNT * sizeof *rays);
    eg_hit *hits = guarded(COUNT * sizeof *hits);
    for (int k = 0; k < COUNT; k++) rays[k] = (eg_ray){{120 + k * 1e-3, 40, -190}, {0, k % 3 ? -1 : 1, 0}, 100};
    CHECK(eg_cast_rays(terrain, rays, COUNT, hits) == EG_OK && is_intact(hits, COUNT * sizeof *hits));
    for (int k = 0; k < COUNT; k++)
        CHECK(k % 3 ? NEAR(hits[k].distance, 40 - plane(rays[k].origin.x, -190))
                    : hits[k].distance == INFINITY && isnan(hits[k].point.x));
    rays[16400].direction.y = 0;
    CHECK(eg_cast_rays(terrain, rays, COUNT, hits) == EG_ERROR && SAYS("ray 16400: "));
    free(rays), free(hits);
}

static void triangles(const eg_terrain *terrain) {
    eg_triangle triangle;
    CHECK(eg_terrain_triangle(terrain, 111.8, -196.05, &triangle) == EG_OK);
    CHECK(triangle.id.i == 5 && triangle.id.j == 7 && triangle.id.half == 1);
    eg_vec3 everywhere = {INFINITY, INFINITY, INFINITY};
    LIST(eg_triangle, all, eg_triangles_in, terrain, times(everywhere, -1), everywhere);
    CHECK(all_count == 2 * (COLUMNS - 1) * (ROWS - 1) - 6);
    for (int k = 0; k < all_count; k++) {
        const eg_vec3 *corners = all[k].vertices;
        eg_vec3 area = cross(minus(corners[1], corners[0]), minus(corners[2], corners[0]));
        CHECK(is_at(times(area, 1 / length(area)), up()) && corners[0].y == plane(corners[0].x, corners[0].z));
    }
    eg_triangle *few = guarded(3 * sizeof *few);
    CHECK(eg_triangles_in(terrain, times(everywhere, -1), everywhere, few, 3) == all_count);
    CHECK(is_at(few[2].vertices[1], all[2].vertices[1]) && is_intact(few, 3 * sizeof *few));
    free(all), free(few);
}

static void grids(const eg_terrain *terrain) {
    float grid[2][4];
    CHECK(eg_fill_grid(terrain, -1, 1, 4, 2, &grid[0][0]) == EG_OK);
    CHECK(isnan(grid[0][0]) && grid[0][3] == plane(104, -199.5) && grid[1][1] == plane(100, -199) && isnan(grid[1][3]));

    eg_height_patch patch;
    LIST(float, heights, eg_patch_around, terrain, 140.5, -190.1, 3, &patch);
    CHECK(patch.columns == 5 && patch.rows == 14 && heights_count == 5 * 14);
    for (int k = 0; k < heights_count; k++) {
        double x = patch.centre.x + (k % 5 / 4.0 - 0.5) * patch.width.x;
        double z = patch.centre.z + (k / 5 / 13.0 - 0.5) * patch.width.z;
        CHECK(NEAR(patch.centre.y + heights[k], plane(x, z)));
    }
    free(heights);
}

int main(void) {
    eg_terrain *terrain = make();
    facts(terrain);
    points(terrain);
    rays(terrain);
    a_long_batch(terrain);
    triangles(terrain);
    grids(terrain);
    eg_terrain_free(terrain);
}
