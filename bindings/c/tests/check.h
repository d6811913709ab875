// What the tests share. Each test is a program, whose one argument is the root of the checkout.
#include <everground.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
    ((condition) ? (void)0 \
                 : (fprintf(stderr, "%s:%d: %s\nthe last error: %s\n", __FILE__, __LINE__, #condition, \
                            eg_last_error()), \
                    exit(1)))

#define NEAR(a, b) (fabs((a) - (b)) < 1e-6)
#define SAYS(words) (strstr(eg_last_error(), words) != NULL)

// Declares `name` and `name_count`, and lists everything into exactly enough room. Free `name` afterwards.
#define LIST(type, name, function, ...) \
    int64_t name##_count = function(__VA_ARGS__, NULL, 0); \
    CHECK(name##_count >= 0); \
    type *name = guarded(sizeof(type) * (size_t)name##_count); \
    CHECK(function(__VA_ARGS__, name, (size_t)name##_count) == name##_count); \
    CHECK(is_intact(name, sizeof(type) * (size_t)name##_count))

// The sanitizer does not see Rust's own stores, so a buffer is followed by bytes that must stay as they are.
enum { GUARD_SIZE = 256, GUARD_BYTE = 0xa5 };

static inline void *guarded(size_t size) { return memset(malloc(size + GUARD_SIZE), GUARD_BYTE, size + GUARD_SIZE); }

static inline int is_intact(const void *buffer, size_t size) {
    for (size_t k = 0; k < GUARD_SIZE; k++)
        if (((const unsigned char *)buffer)[size + k] != GUARD_BYTE) return 0;
    return 1;
}

static inline eg_vec2 vec2(double x, double z) { return (eg_vec2){x, z}; }
static inline eg_vec3 vec3(double x, double y, double z) { return (eg_vec3){x, y, z}; }
static inline eg_vec3 plus(eg_vec3 a, eg_vec3 b) { return vec3(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline eg_vec3 minus(eg_vec3 a, eg_vec3 b) { return vec3(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline eg_vec3 times(eg_vec3 a, double b) { return vec3(a.x * b, a.y * b, a.z * b); }
static inline double dot(eg_vec3 a, eg_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double length(eg_vec3 a) { return sqrt(dot(a, a)); }
static inline int is_at(eg_vec3 a, eg_vec3 b) { return length(minus(a, b)) < 1e-6; }

static inline eg_vec3 cross(eg_vec3 a, eg_vec3 b) {
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// Point `k` of those that tests/same_bits.rs spreads over a square, by exact arithmetic.
static inline eg_vec2 spread(eg_vec2 centre, double reach, uint32_t k) {
    double x = (double)(int32_t)(k * 3242174889u) / INT32_MAX, z = (double)(int32_t)(k * 2447445413u) / INT32_MAX;
    return vec2(centre.x + x * reach, centre.z + z * reach);
}

static inline eg_vec3 above(const eg_terrain *terrain, eg_vec2 place, double metres) {
    return vec3(place.x, eg_height(terrain, place.x, place.z) + metres, place.z);
}

static inline uint64_t revision_of(const eg_terrain *terrain) {
    uint64_t revision;
    CHECK(eg_revision(terrain, &revision) == EG_OK);
    return revision;
}

// The path lasts until the next call.
static inline const char *in_folder(const char *folder, const char *name) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static inline char *read_text(const char *path) {
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    size_t size = (size_t)ftell(file);
    char *text = calloc(size + 1, 1);
    rewind(file);
    CHECK(fread(text, 1, size, file) == size && fclose(file) == 0);
    return text;
}
