// The hashes that the library pins in tests/same_bits.rs, through C's own paths.
#include "check.h"

// `mainland` goes through the same calls, and its scattered heights take half a minute in an unoptimised build.
static const char *const PRESETS[] = {"highlands", "alpine",  "dunes",     "canyons", "islands",
                                      "fbm",       "classic", "continent", "course",  "lunar"};
static const eg_vec2 PLACES[] = {{3.0, 5.0}, {-71234.5, -9876.25}, {4.0e11, -3.0e11}};
static const uint64_t FNV_START = 0xcbf29ce484222325;

static char *pins;
static uint64_t hash = FNV_START;

static void add(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    for (int shift = 0; shift < 64; shift += 8) hash = (hash ^ (bits >> shift & 0xff)) * 0x100000001b3;
}

static void add_vector(eg_vec3 vector) { add(vector.x), add(vector.y), add(vector.z); }

static void add_text(const char *text) {
    while (*text) add(*text++);
}

// Compares the hash so far with one of the pins that follow a quoted name, and starts the next.
static void expect(const char *name, int index) {
    char quoted[99];
    snprintf(quoted, sizeof quoted, "\"%s\"", name);
    const char *at = strstr(pins, quoted);
    CHECK(at);
    for (int k = 0; k <= index; k++) at = strstr(at, "0x") + 2;
    uint64_t pinned = 0;
    for (int group = 0; group < 4; group++) pinned = pinned << 16 | strtoul(at + 5 * group, NULL, 16);
    if (hash != pinned) fprintf(stderr, "%s, %d: the hash is %016llx\n", name, index, (unsigned long long)hash);
    CHECK(hash == pinned);
    hash = FNV_START;
}

static eg_terrain *preset(const char *name) { return eg_terrain_preset(name, 0x0123456789abcdef); }

static double cell_size(const eg_terrain *terrain) {
    eg_vec2 size;
    CHECK(eg_cell_size(terrain, &size) == EG_OK);
    return size.x;
}

// Ground with finer cells ends sooner.
static eg_vec2 place_on(const eg_terrain *terrain, int index) {
    double scale = fmin(cell_size(terrain), 1);
    return vec2(PLACES[index % 3].x * scale, PLACES[index % 3].z * scale);
}

static void add_heights(const eg_terrain *terrain, eg_vec2 place) {
    for (int k = 0; k < 200; k++) add(above(terrain, spread(place, 3e4, k), 0).y);
    const double reaches[] = {5e4, 6.0, 0.7};
    for (int batch = 0; batch < 3; batch++) {
        eg_vec2 places[250];
        double heights[250];
        for (int k = 0; k < 250; k++) places[k] = spread(place, reaches[batch], k);
        CHECK(eg_heights(terrain, places, 250, heights) == EG_OK);
        for (int k = 0; k < 250; k++) add(heights[k]);
    }
    float grid[21 * 21];
    int64_t i = (int64_t)(place.x / cell_size(terrain)), j = (int64_t)(place.z / cell_size(terrain));
    CHECK(eg_fill_grid(terrain, i - 10, j - 10, 21, 21, grid) == EG_OK);
    for (int k = 0; k < 21 * 21; k++) add(grid[k]);
}

static void presets(void) {
    for (int index = 0; index < 10; index++) {
        eg_terrain *terrain = preset(PRESETS[index]);
        for (int place = 0; place < 3; place++) {
            add_heights(terrain, place_on(terrain, place));
            expect(PRESETS[index], place);
        }
        eg_terrain_free(terrain);
    }
}

static void a_recipe(const char *root) {
    char *text = read_text(in_folder(root, "tests/released/recipes/keys.toml"));
    eg_terrain *terrain = eg_terrain_from_recipe(text);
    for (int place = 0; place < 3; place++) add_heights(terrain, PLACES[place]);
    expect("keys", 0);
    eg_terrain_free(terrain);
    free(text);
}

static void rays(void) {
    for (int index = 0; index < 7; index++) {
        eg_terrain *terrain = preset(PRESETS[index]);
        for (int k = 0; k < 24; k++) {
            eg_vec3 origin = above(terrain, spread(place_on(terrain, index), 2e4, k), 12);
            eg_vec2 heading = spread(vec2(0, 0), 1, k + 1);
            eg_hit hit;
            if (eg_cast_ray(terrain, (eg_ray){origin, {heading.x, -0.15, heading.z}, 400}, &hit) == EG_OK)
                add(hit.distance), add_vector(hit.point), add_vector(hit.normal);
            else
                add(-1);
        }
        eg_terrain_free(terrain);
    }
    expect("rays on the first presets", 0);
}

static void add_props(const eg_terrain *terrain, eg_vec2 centre, double reach) {
    const char *const kinds[] = {"conifer ", "broadleaf ", "palm ", "shrub ", "boulder ", "rock "};
    eg_vec2 min = {centre.x - reach, centre.z - reach}, max = {centre.x + reach, centre.z + reach};
    eg_prop props[500];
    int64_t count = eg_props_in(terrain, min, max, props, 500);
    CHECK(count >= 0 && count <= 500);
    for (eg_prop *prop = props; prop < props + count; prop++) {
        add_text(kinds[prop->kind]), add_text(prop->id);
        add_vector(prop->position), add(prop->height), add(prop->turn), add(prop->variety);
    }
}

static void props(void) {
    for (int index = 0; index < 7; index++) {
        eg_terrain *terrain = preset(PRESETS[index]);
        for (int k = 0; k < 12; k++) add_props(terrain, spread(PLACES[2], 2e4, k), 25);
        eg_terrain_free(terrain);
    }
    expect("the first presets' props and their ids", 0);
}

static void a_saved_world(const char *root, const char *recipe, const char *revision) {
    eg_terrain *terrain = eg_terrain_open(in_folder(root, recipe));
    char *pinned = read_text(in_folder(root, revision));
    CHECK(revision_of(terrain) == strtoull(pinned, NULL, 16));
    free(pinned);
    eg_terrain_free(terrain);
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    const char *root = arguments[1];
    pins = read_text(in_folder(root, "tests/same_bits.rs"));
    presets();
    a_recipe(root);
    rays();
    props();
    a_saved_world(root, "tests/released/saved/world.toml", "tests/released/saved/world.revision");
    a_saved_world(root, "tests/released/saved/stamped.toml", "tests/released/saved/stamped.revision");
    free(pins);
}
