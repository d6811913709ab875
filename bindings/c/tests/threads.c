// Threads share a terrain with its memory, and each has its own last error.
#include "check.h"
#include <pthread.h>

enum { THREADS = 4, PLACES = 300 };
static eg_terrain *shared;
static eg_village village;
static double expected[PLACES];

static eg_vec2 place(int k) { return spread(vec2(village.centre.x, village.centre.z), 40, k); }

static void *work(void *name) {
    CHECK(!strcmp(eg_last_error(), "") && !eg_terrain_preset(name, 1));
    for (int k = 0; k < PLACES; k++) CHECK(above(shared, place(k), 0).y == expected[k]);
    eg_impact road;
    CHECK(eg_floor_below(shared, plus(village.centre, vec3(0, 1, 0)), &road) == EG_OK);
    CHECK(fabs(road.distance - 1) < 0.01 && road.surface == EG_SURFACE_ASPHALT && SAYS(name));
    return NULL;
}

int main(void) {
    eg_terrain *alone = eg_terrain_preset("mainland", 1);
    CHECK(eg_nearest_village(alone, 0, 0, INFINITY, &village) == EG_OK && strlen(village.name) > 2);
    CHECK(eg_nearest_village(alone, 0, 0, hypot(village.centre.x, village.centre.z) - 1, &village) == EG_NONE);
    for (int k = 0; k < PLACES; k++) expected[k] = above(alone, place(k), 0).y;
    shared = eg_terrain_with_cache(alone, 32 << 20);

    CHECK(!eg_terrain_preset("main's", 1));
    char *names[THREADS] = {"first", "second", "third", "fourth"};
    pthread_t threads[THREADS];
    for (int k = 0; k < THREADS; k++) CHECK(pthread_create(&threads[k], NULL, work, names[k]) == 0);
    for (int k = 0; k < THREADS; k++) CHECK(pthread_join(threads[k], NULL) == 0);
    CHECK(SAYS("main's"));
    eg_terrain_free(alone), eg_terrain_free(shared);
}
