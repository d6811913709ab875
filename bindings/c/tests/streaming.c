// An engine that keeps just what the streamer tells it to, and checks what it would draw against the queries.
#include "check.h"

enum { MOST = 2000 };
static struct { eg_chunk_key key; eg_chunk *chunk; } chunks[MOST];
static uint64_t tiles[MOST];
static int chunk_count, tile_count;

static int find_chunk(eg_chunk_key key) {
    for (int k = 0; k < chunk_count; k++)
        if (chunks[k].key.i == key.i && chunks[k].key.j == key.j && chunks[k].key.level == key.level) return k;
    return -1;
}

// Returns how many chunks arrived.
static int64_t apply_changes(const eg_streamer *streamer) {
    LIST(eg_chunk_key, dropped, eg_streamer_dropped, streamer);
    for (int k = 0; k < dropped_count; k++) {
        int at = find_chunk(dropped[k]);
        CHECK(at >= 0);
        eg_chunk_free(chunks[at].chunk);
        chunks[at] = chunks[--chunk_count];
    }
    LIST(eg_chunk_key, loaded, eg_streamer_loaded, streamer);
    for (int k = 0; k < loaded_count; k++) {
        CHECK(find_chunk(loaded[k]) < 0 && chunk_count < MOST);
        chunks[chunk_count].key = loaded[k];
        CHECK((chunks[chunk_count++].chunk = eg_streamer_chunk(streamer, loaded[k])));
    }
    LIST(uint64_t, gone, eg_streamer_dropped_props, streamer);
    for (int k = 0; k < gone_count; k++) {
        int at = 0;
        while (at < tile_count && tiles[at] != gone[k]) at++;
        CHECK(at < tile_count && eg_streamer_props(streamer, gone[k], NULL, 0) == EG_ERROR && SAYS("not loaded"));
        tiles[at] = tiles[--tile_count];
    }
    int64_t arrived = eg_streamer_loaded_props(streamer, tiles + tile_count, MOST - tile_count);
    CHECK(arrived >= 0 && (tile_count += (int)arrived) <= MOST);
    free(dropped), free(loaded), free(gone);
    return loaded_count;
}

// Returns whether any of it is under water.
static int check_chunk(const eg_terrain *terrain, const eg_chunk *chunk) {
    eg_layout layout;
    CHECK(eg_chunk_layout(chunk, &layout) == EG_OK);
    LIST(eg_chunk_vertex, vertices, eg_chunk_vertices, chunk);
    LIST(eg_water_vertex, water, eg_chunk_water, chunk);
    CHECK(layout.columns == 65 && vertices_count == 65 * 65 && (water_count == 0 || water_count == vertices_count));
    float total = 0, share;
    for (int surface = EG_SURFACE_GRASS; surface <= EG_SURFACE_ASPHALT; surface++)
        if (eg_chunk_weights(chunk, surface, &share, 1) == vertices_count) total += share;
    CHECK(fabs(total - 1) < 1e-4);
    int is_wet = 0;
    for (int k = 0; k < vertices_count; k += 97) {
        const eg_chunk_vertex *own = &vertices[k];
        eg_vec2 place = {layout.origin.x + own->position[0], layout.origin.z + own->position[2]};
        CHECK(own->position[1] == eg_height(terrain, place.x, place.z) && own->normal[1] > 0);
        if (k % 65 % 2 == 0 && k / 65 % 2 == 0) CHECK(own->coarse_height == own->position[1]);
        double level;
        CHECK(eg_water_levels(terrain, &place, 1, &level) == EG_OK);
        CHECK(!isnan(level) == (own->position[1] < eg_sea_level(terrain)));
        if (!isnan(level)) CHECK(water_count > 0 && water[k].level == level), is_wet = 1;
    }
    free(vertices), free(water);
    return is_wet;
}

// How many of the patches' triangles lie over a place.
static int count_covers(const eg_chunk_patch *patches, int64_t count, eg_vec2 place) {
    int covers = 0;
    for (const eg_chunk_patch *patch = patches; patch < patches + count; patch++) {
        int at = find_chunk(patch->key);
        CHECK(at >= 0 && patch->morph[0] < patch->morph[1]);
        double width = 32 << patch->key.level;
        if (floor(place.x / width) != 2 * patch->key.i + patch->quarter % 2) continue;
        if (floor(place.z / width) != 2 * patch->key.j + patch->quarter / 2) continue;
        eg_layout layout;
        CHECK(eg_chunk_layout(chunks[at].chunk, &layout) == EG_OK);
        LIST(eg_chunk_vertex, vertices, eg_chunk_vertices, chunks[at].chunk);
        LIST(uint32_t, indices, eg_chunk_indices, chunks[at].chunk);
        eg_range range = layout.quarters[patch->quarter];
        for (const uint32_t *own = indices + range.start; own < indices + range.start + range.count; own += 3) {
            int is_inside = 1;
            for (int k = 0; k < 3; k++) {
                const float *a = vertices[own[k]].position, *b = vertices[own[(k + 1) % 3]].position;
                double x = place.x - layout.origin.x - a[0], z = place.z - layout.origin.z - a[2];
                is_inside &= (b[2] - a[2]) * x - (b[0] - a[0]) * z > 0;
            }
            covers += is_inside;
        }
        free(vertices), free(indices);
    }
    return covers;
}

static void check_view(const eg_terrain *terrain, const eg_streamer *streamer, eg_vec3 eye) {
    LIST(eg_chunk_patch, patches, eg_streamer_patches, streamer);
    for (int k = 1; k < 20; k++) CHECK(count_covers(patches, patches_count, spread(vec2(eye.x, eye.z), 150, k)) == 1);
    free(patches);
    eg_vec3 focus;
    CHECK(eg_streamer_focus(streamer, &focus) == EG_OK && focus.x == eye.x && focus.z == eye.z);
    int wet = 0;
    for (int k = 0; k < chunk_count; k++) wet += check_chunk(terrain, chunks[k].chunk);
    CHECK(wet > 0);
}

// The tiles have each prop and structure near the eye once.
static void check_tiles(const eg_terrain *terrain, const eg_streamer *streamer, eg_vec3 eye, int structures) {
    eg_vec2 min = {eye.x - 10, eye.z - 10}, max = {eye.x + 10, eye.z + 10};
    int64_t near = 0;
    for (int tile = 0; tile < tile_count; tile++) {
        LIST(eg_prop, props, eg_streamer_props, streamer, tiles[tile]);
        for (int k = 0; k < props_count; k++)
            near += fabs(props[k].position.x - eye.x) < 10 && fabs(props[k].position.z - eye.z) < 10;
        LIST(eg_structure, built, eg_streamer_structures, streamer, tiles[tile]);
        for (int k = 0; k < built_count; k++) CHECK(built[k].kind == EG_STRUCTURE_BUILDING), structures--;
        free(props), free(built);
    }
    CHECK(near > 0 && near == eg_props_in(terrain, min, max, NULL, 0) && structures == 0);
}

int main(void) {
    eg_terrain *wild = eg_terrain_from_recipe("version = 3\n[surface]\nsea_level = 0\n"
                                              "[[layer]]\nkind = 'noise'\noctaves = 1\namplitude = 20");
    CHECK(wild);
    eg_terrain *land = eg_terrain_edited(wild, "{ kind = 'flatten', centre = [0, 0], radius = 30, height = 30 }\n"
                                               "{ kind = 'flatten', centre = [100, 0], radius = 30, height = -30 }\n"
                                               "{ kind = 'place_prop', prop = 'palm', centre = [-8, 0], height = 9 }");
    eg_stream_settings settings = eg_stream_settings_default();
    CHECK(settings.detail == 4 && settings.view_distance == 24000 && settings.prop_reach == 0);
    settings.detail = 2, settings.view_distance = 250, settings.prop_reach = 30;
    eg_streamer *streamer = eg_streamer_new(land, settings);
    eg_vec3 eye = {0.5, 32, 0.25};

    CHECK(eg_streamer_update(streamer, eye, 1 / 60.0) == EG_OK && apply_changes(streamer) > 0);
    CHECK(eg_streamer_missing(streamer) > 0);
    check_view(land, streamer, eye);
    CHECK(eg_streamer_finish(streamer, eye) == EG_OK && apply_changes(streamer) > 0);
    CHECK(eg_streamer_missing(streamer) == 0 && NEAR(eg_streamer_drawn_height(streamer, 1, 1), 30));
    check_view(land, streamer, eye);
    check_tiles(land, streamer, eye, 0);

    eg_terrain *built = eg_terrain_edited(land, "{ kind = 'crater', centre = [-3, 0], radius = 2, depth = 1 }\n"
                                                "{ kind = 'building', centre = [20, 0], size = [6, 5, 6] }\n"
                                                "{ kind = 'place_prop', prop = 'palm', centre = [-8, 3], height = 9 }");
    CHECK(eg_streamer_set_terrain(streamer, built) == EG_OK);
    eg_terrain_free(wild), eg_terrain_free(land);
    CHECK(eg_streamer_finish(streamer, eye) == EG_OK && apply_changes(streamer) > 0);
    int64_t replaced = eg_streamer_dropped(streamer, NULL, 0);
    CHECK(replaced > 0 && replaced < chunk_count - 10);
    CHECK(fabs(eg_streamer_drawn_height(streamer, -3, 0) - 29) < 1e-3);
    check_view(built, streamer, eye);
    check_tiles(built, streamer, eye, 1);

    eg_streamer_free(streamer), eg_terrain_free(built);
    while (chunk_count > 0) eg_chunk_free(chunks[--chunk_count].chunk);
}
