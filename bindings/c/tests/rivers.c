// Water flows downhill, and biomes have the names that the recipe gives them.
#include "check.h"

static void check_biome(const eg_terrain *terrain, const char *recipe, eg_vec2 place) {
    char name[32], table[64];
    int64_t count = eg_biome(terrain, place.x, place.z, name, sizeof name);
    CHECK(count > 1 && count == (int64_t)strlen(name) + 1);
    snprintf(table, sizeof table, "[[biome]]\nname = \"%s\"", name);
    CHECK(strstr(recipe, table));
}

int main(void) {
    eg_terrain *terrain = eg_terrain_preset("continent", 1);
    LIST(char, recipe, eg_recipe, terrain);
    int rivers = 0;
    for (int k = 0; k < 5000 && rivers < 3; k++) {
        eg_vec2 place = spread(vec2(0, 0), 3000, k), flow;
        double level = eg_water_level(terrain, place.x, place.z);
        if (k < 10) check_biome(terrain, recipe, place);
        if (k < 10) CHECK(eg_water_flow(terrain, place.x, place.z, &flow) == (isnan(level) ? EG_NONE : EG_OK));
        if (isnan(level)) continue;
        CHECK(level > eg_height(terrain, place.x, place.z) && eg_water_flow(terrain, place.x, place.z, &flow) == EG_OK);
        double downstream = eg_water_level(terrain, place.x + 2 * flow.x, place.z + 2 * flow.z);
        CHECK(!(downstream > level));
        rivers += downstream < level;
    }
    CHECK(rivers == 3);
    free(recipe), eg_terrain_free(terrain);
}
