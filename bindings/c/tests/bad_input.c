// Bad input is refused, with a message that names its cause.
#include "check.h"

#define REFUSED(call, words) CHECK((call) == EG_ERROR && SAYS(words))
#define NOT_MADE(call, words) CHECK(!(call) && SAYS(words))

static void worlds(const char *root, const eg_terrain *terrain) {
    NOT_MADE(eg_terrain_preset("alpin", 1), "did you mean `alpine`?");
    NOT_MADE(eg_terrain_preset("al\xff", 1), "`name` is not UTF-8, from byte 2 on");
    NOT_MADE(eg_terrain_from_recipe("version = 3\nsede = 1"), "line 2");
    NOT_MADE(eg_terrain_open("nowhere.toml"), "nowhere.toml");
    char *stamped = read_text(in_folder(root, "tests/released/saved/stamped.toml"));
    NOT_MADE(eg_terrain_from_recipe(stamped), "use eg_terrain_open");
    free(stamped);

    const float heights[4] = {0};
    NOT_MADE(eg_terrain_from_array(heights, 0, 4, vec2(0, 0), vec2(1, 1)), "at least 2");
    NOT_MADE(eg_terrain_from_array(heights, 2, 2, vec2(0, 0), vec2(1, -1)), "distance between");
    NOT_MADE(eg_terrain_edited(terrain, "{ kind = 'hole', centre = [0, 0], radius = 1 }\n\n{ a = 1 }"), "line 3: ");
    NOT_MADE(eg_terrain_edited(terrain, "{ kind = 'hole', centre = [0, 0], radius = -1 }"), "radius");
    NOT_MADE(eg_terrain_edited(terrain, "{ kind = 'stamp', file = 'a.png', centre = [0, 0] }"), "needs a.png");
}

static void sizes(const eg_terrain *terrain) {
    float grid[4] = {0};
    eg_vec2 places[2] = {{0, 0}};
    double heights[2];
    eg_triangle triangle;
    eg_height_patch patch;
    NOT_MADE(eg_terrain_from_array(grid, SIZE_MAX / 2 + 2, 2, vec2(0, 0), vec2(1, 1)), "rows are more than");
    NOT_MADE(eg_terrain_from_array(grid, 40000, 40000, vec2(0, 0), vec2(1, 1)), "rows are more than");
    REFUSED(eg_fill_grid(terrain, 0, 0, SIZE_MAX / 2 + 2, 2, grid), "more than memory can hold");
    REFUSED(eg_fill_grid(terrain, 0, 0, SIZE_MAX / 8, 2, grid), "more than memory can hold");
    REFUSED(eg_heights(terrain, places, (size_t)-1, heights), "`places` has");
    REFUSED(eg_heights(terrain, places, 1, (double *)((uintptr_t)heights + 1)), "`out` is not aligned");
    REFUSED(eg_triangles_in(terrain, vec3(0, 0, 0), vec3(1, 1, 1), &triangle, (size_t)-1), "`out` has");
    REFUSED(eg_triangles_in(terrain, vec3(0, 0, 0), vec3(1e9, 1, 1e9), NULL, 0), "cells under the box");
    REFUSED(eg_patch_around(terrain, 0, 0, 1e9, &patch, NULL, 0), "samples");
    REFUSED(eg_solids_in(terrain, vec2(0, 0), vec2(1e9, 1e9), NULL, 0), "rectangle");

    // These are not errors.
    CHECK(eg_fill_grid(terrain, INT64_MAX, INT64_MIN, 2, 2, grid) == EG_OK && isnan(grid[0]) && isnan(grid[3]));
    CHECK(eg_fill_grid(terrain, 0, 0, 0, 5, NULL) == EG_OK && eg_fill_grid(terrain, 0, 0, 5, 0, NULL) == EG_OK);
    CHECK(eg_heights(terrain, NULL, 0, NULL) == EG_OK && eg_cast_rays(terrain, NULL, 0, NULL) == EG_OK);
    CHECK(isnan(eg_height(terrain, NAN, 0)) && isnan(eg_height(terrain, 0, 1e300)));
}

static void queries(const eg_terrain *terrain) {
    eg_hit hit;
    eg_impact impact;
    eg_prop prop;
    eg_village village;
    REFUSED(eg_cast_ray(terrain, (eg_ray){{0, 0, 0}, {0, 0, 0}, 1}, &hit), "direction");
    REFUSED(eg_cast_ray(terrain, (eg_ray){{NAN, 0, 0}, {0, 1, 0}, 1}, &hit), "origin");
    REFUSED(eg_cast_ray(terrain, (eg_ray){{0, 0, 0}, {0, 1, 0}, NAN}, &hit), "NaN");
    REFUSED(eg_sweep_sphere(terrain, (eg_ray){{0, 0, 0}, {0, 1, 0}, 1}, -1, &hit), "radius");
    REFUSED(eg_floor_below(terrain, vec3(0, INFINITY, 0), &impact), "`point` is");
    REFUSED(eg_nearest_village(terrain, 0, 0, -1, &village), "`max_distance` is -1");
    REFUSED(eg_terrain_prop(terrain, "oak", &prop), "the prop's id");
    REFUSED(eg_structure_solids(terrain, "hut", NULL, 0), "id");
    NOT_MADE(eg_prop_mesh(99, EG_DETAIL_FAR, 0), "`kind` is 99");
    NOT_MADE(eg_prop_mesh(EG_PROP_PALM, -1, 0), "`detail` is -1");
}

static void streaming(const eg_terrain *terrain) {
    eg_stream_settings settings = eg_stream_settings_default();
    eg_streamer *streamer = eg_streamer_new(terrain, settings);
    REFUSED(eg_streamer_update(streamer, vec3(NAN, 0, 0), 0), "`eye` is");
    NOT_MADE(eg_streamer_chunk(streamer, (eg_chunk_key){1, 2, 255}), "chunk (1, 2) of level 255 is not loaded");
    eg_streamer_free(streamer);
    settings.detail = 0;
    NOT_MADE(eg_streamer_new(terrain, settings), "detail");
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    eg_terrain *terrain = eg_terrain_preset("highlands", 1);
    worlds(arguments[1], terrain);
    sizes(terrain);
    queries(terrain);
    streaming(terrain);
    eg_terrain_free(terrain);
}
