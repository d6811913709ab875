// Finds a village, counts its houses, and digs a crater in its road.
#include <everground.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int has_worked) {
    if (has_worked) return;
    fprintf(stderr, "error: %s\n", eg_last_error());
    exit(1);
}

int main(void) {
    eg_terrain *land = eg_terrain_preset("mainland", 1);
    require(land != NULL);
    eg_village village;
    require(eg_nearest_village(land, 0, 0, INFINITY, &village) == EG_OK);
    double x = village.centre.x, z = village.centre.z;

    // Count a list, make room, and then fill it.
    eg_vec2 min = {x - 500, z - 500}, max = {x + 500, z + 500};
    int64_t count = eg_structures_in(land, min, max, NULL, 0);
    require(count != EG_ERROR);
    eg_structure *structures = malloc((size_t)count * sizeof *structures);
    require(eg_structures_in(land, min, max, structures, (size_t)count) == count);
    int houses = 0;
    for (int64_t k = 0; k < count; k++) houses += structures[k].kind == EG_STRUCTURE_BUILDING;
    free(structures);
    printf("%s lies at (%.0f, %.0f), and has %d houses\n", village.name, x, z, houses);

    // An edit is a line of text, and gives a new terrain.
    char edit[128];
    snprintf(edit, sizeof edit, "{ kind = 'crater', centre = [%f, %f], radius = 8, depth = 2 }", x, z);
    eg_terrain *dug = eg_terrain_edited(land, edit);
    require(dug != NULL);
    eg_hit hit;
    eg_ray down = {{x, village.centre.y + 100, z}, {0, -1, 0}, 1000};
    require(eg_cast_ray(dug, down, &hit) == EG_OK);
    double depth = eg_height(land, x, z) - hit.point.y;
    printf("The crater there is %.1f m deep\n", depth);

    eg_terrain_free(dug);
    eg_terrain_free(land);
    return houses > 0 && depth > 1.8 && depth < 2.2 ? 0 : 1;
}
