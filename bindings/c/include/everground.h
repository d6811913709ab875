// everground: endless procedural terrain, with exact queries that regenerate the ground instead of storing it.
// This header is C99 and C++. The licence is MIT or Apache-2.0.
//
//     eg_terrain *terrain = eg_terrain_preset("alpine", 7);
//     if (!terrain) return puts(eg_last_error());
//     double y = eg_height(terrain, 120.0, -40.0);
//     eg_terrain_free(terrain);
//
// AXES AND UNITS
//     The axes are right-handed: x is east, y is up and z is south. Lengths are metres, and angles are radians.
//     Triangles wind anticlockwise, seen from above. Endless ground reaches 2^40 cells from the origin, so subtract
//     your own origin from a position before you make it a float. Text and paths are UTF-8, and end with a zero.
//
// THE SAME BITS
//     A world gives the same answers on every machine and in every language, so long as the thread rounds to nearest
//     and keeps subnormal numbers. Linking with -ffast-math turns the latter off.
//
// ERRORS
//     What a function returns    Where there is no answer    On failure
//     A pointer                                              NULL
//     A double                   NaN                         NaN
//     An eg_status               EG_NONE                     EG_ERROR
//     An int64_t                 0                           EG_ERROR, which is -1
//
//     After a failure, eg_last_error() says why, and buffers may be partly written. No call unwinds into your code.
//     A null pointer is a failure, but for an array of no items, and for the functions that free, which ignore it.
//
// LISTS AND TEXT
//     A function that ends with `out, capacity` writes up to `capacity` items, and returns how many there are in all.
//     If that is more than `capacity`, call it again with more room. With `NULL, 0` it only counts, for the same work.
//     The zero at the end of a text counts as an item, and a text that is cut short still has one.
//
// OWNERSHIP
//     Every buffer is yours, and no call keeps a pointer that you gave it. The arrays of one call must not overlap.
//     An eg_terrain, eg_streamer, eg_chunk or eg_mesh is yours too, until you give it to its own `_free` function.
//     None needs the one that it was made from, so free them in any order.
//
// THREADS
//     Any number of threads may share what a function takes as a pointer to const. A terrain never changes, and its
//     queries run on the calling thread and take no lock. A call that takes a plain pointer, to free an object or to
//     update a streamer, must be the only one on that object.
//     A streamer, or reading a file, starts a pool of threads: one for each core, or RAYON_NUM_THREADS. They last as
//     long as the process, so do not unload the library after that, or use either in a forked child.


#ifndef EVERGROUND_H
#define EVERGROUND_H

// Generated in bindings/c, by `cbindgen -c cbindgen.toml src/lib.rs -o include/everground.h`.

#include <stddef.h>
#include <stdint.h>

// The room for an id or a village's name, with its zero.
#define EG_NAME_SIZE 64

// Compare it with `EG_OK`, since `EG_ERROR` is true too.
typedef enum {
    // `eg_last_error` says why.
    EG_ERROR = -1,
    // There is no answer, as for a ray that misses, and nothing was written.
    EG_NONE = 0,
    // It is done, or the answer is written.
    EG_OK = 1,
} eg_status;

// What the ground or a solid is made of.
typedef enum {
    EG_SURFACE_NONE = -1,
    EG_SURFACE_GRASS = 0,
    EG_SURFACE_SAND,
    EG_SURFACE_ROCK,
    EG_SURFACE_SNOW,
    EG_SURFACE_WATER,
    EG_SURFACE_DIRT,
    EG_SURFACE_GRAVEL,
    EG_SURFACE_ASPHALT,
} eg_surface_kind;

typedef enum {
    // It has a `radius`.
    EG_SOLID_BALL,
    // All within `radius` of a line along y, whose length is `size.y`.
    EG_SOLID_CAPSULE,
    // Its whole sides are `size`.
    EG_SOLID_BOX,
    // The convex hull of `eg_rock_corners`, multiplied by `scale`.
    EG_SOLID_ROCK,
} eg_solid_shape;

typedef enum {
    EG_PROP_CONIFER,
    EG_PROP_BROADLEAF,
    EG_PROP_PALM,
    // It stops nothing.
    EG_PROP_SHRUB,
    // It is solid as a ball.
    EG_PROP_BOULDER,
    // It is angular, and solid just as it is drawn.
    EG_PROP_ROCK,
} eg_prop_kind;

typedef enum {
    EG_STRUCTURE_BLOCK,
    EG_STRUCTURE_BRIDGE,
    EG_STRUCTURE_BUILDING,
    // Crops, which stop nothing.
    EG_STRUCTURE_FIELD,
    EG_STRUCTURE_SIGNPOST,
} eg_structure_kind;

// How many triangles a prop's mesh may spend: a few thousand, a few hundred or a few dozen.
typedef enum {
    EG_DETAIL_NEAR,
    EG_DETAIL_MIDDLE,
    EG_DETAIL_FAR,
} eg_prop_detail;

// The mesh of a square of up to 64 by 64 quads, with its materials and its water.
typedef struct eg_chunk eg_chunk;

// The triangles of a prop or a structure. They need no texture. Draw both sides.
typedef struct eg_mesh eg_mesh;

// Keeps the ground around a moving eye ready, on other threads, and says what to draw. Each frame:
//
// 1. Call `eg_streamer_update`.
// 2. Free your meshes of `eg_streamer_dropped`. Then upload an `eg_streamer_chunk` for each of `eg_streamer_loaded`.
// 3. Draw each of `eg_streamer_patches`, and morph its heights in the vertex shader. That closes the cracks.
typedef struct eg_streamer eg_streamer;

// Ground that never changes. It remembers up to 16 MB of coarse facts, which make it quicker and change no answer.
typedef struct eg_terrain eg_terrain;

// A place or a direction on the map.
typedef struct {
    double x;
    double z;
} eg_vec2;

// A point or a direction in space.
typedef struct {
    double x;
    double y;
    double z;
} eg_vec3;

// A box along the world's axes.
typedef struct {
    eg_vec3 min;
    eg_vec3 max;
} eg_bounds;

// A straight path.
typedef struct {
    eg_vec3 origin;
    // It may have any length but zero.
    eg_vec3 direction;
    // More than 10,000 km, even infinity, is cut to that. A ray that stays near the ground so far can take seconds.
    double max_distance;
} eg_ray;

// The lasting name of a triangle. Vertex (i, j) of a recipe is at `(i, j) * cell_size`.
//
//       (i, j) +-------+ (i+1, j)      x is to the right, and z is down
//              | 0   / |
//              |   /   |
//              | /   1 |
//     (i, j+1) +-------+ (i+1, j+1)
typedef struct {
    int64_t i;
    int64_t j;
    int32_t half;
} eg_triangle_id;

// A point of the ground that a query has found.
typedef struct {
    // Along the ray, or from the point that was asked about.
    double distance;
    eg_vec3 point;
    // The triangle's upward unit normal, from whichever side it was met. For a sweep it points to the sphere's centre.
    eg_vec3 normal;
    eg_triangle_id triangle;
} eg_hit;

// What a ray or a sphere met first: a prop, a structure, or else the ground.
typedef struct {
    // Along the ray. It is 0 for a start inside a solid.
    double distance;
    eg_vec3 point;
    // Out of a solid, or as in an `eg_hit`.
    eg_vec3 normal;
    // What the ground or the solid is made of there. A trunk has none.
    eg_surface_kind surface;
    // The id of the prop, or "".
    char prop[EG_NAME_SIZE];
    // The id of the structure, or "".
    char structure[EG_NAME_SIZE];
} eg_impact;

typedef struct {
    eg_triangle_id id;
    eg_vec3 vertices[3];
} eg_triangle;

// Where a rectangle of heights lies. Its frame is at its own centre, so that floats hold it anywhere.
typedef struct {
    eg_vec3 centre;
    // From its first vertex to its last.
    eg_vec2 width;
    // The vertices along x.
    size_t columns;
    // The vertices along z.
    size_t rows;
} eg_height_patch;

// A point on the centre line of a road, or of a bridge's deck.
typedef struct {
    eg_vec3 point;
    // Its length is 1. Roads run both ways, so its sign means nothing.
    eg_vec2 direction;
} eg_road_point;

typedef struct {
    char name[EG_NAME_SIZE];
    // On its road.
    eg_vec3 centre;
} eg_village;

// A turn from a thing's own axes to the world's. Its length is 1.
typedef struct {
    double x;
    double y;
    double z;
    double w;
} eg_quaternion;

// A part of a prop or a structure that stops things. Make its shape about zero, turn it, and move it to its centre.
// What its shape does not use is 0.
typedef struct {
    eg_solid_shape shape;
    // What a tyre or a foot finds on it.
    eg_surface_kind surface;
    eg_vec3 centre;
    eg_quaternion quaternion;
    eg_vec3 size;
    eg_vec3 scale;
    double radius;
} eg_solid;

// A tree, a bush, a boulder or a rock. To draw it, multiply its mesh by `scale`, turn it, and move it to its position.
typedef struct {
    // Its lasting name. An edit of the kind "remove_prop" takes it.
    char id[EG_NAME_SIZE];
    eg_prop_kind kind;
    // The sRGB levels to multiply its mesh's colours by.
    uint8_t tint[3];
    // Its foot, on the ground.
    eg_vec3 position;
    double height;
    // That of its trunk, or of a boulder's ball.
    double radius;
    // Anticlockwise, seen from above.
    double turn;
    // By `turn`, and a rock is tipped over too.
    eg_quaternion quaternion;
    eg_vec3 scale;
    // From 0 to 1, for choosing a model.
    double variety;
} eg_prop;

// A block, a bridge, a building, a field or a signpost.
typedef struct {
    // Its lasting name. An edit of the kind "demolish" takes it.
    char id[EG_NAME_SIZE];
    eg_structure_kind kind;
    // The middle of a block, the first point of a bridge, and for the others the middle of their floor.
    eg_vec3 position;
    // Its whole sides before it is turned. A bridge's are its length, 0 and its width.
    eg_vec3 size;
    // Anticlockwise, seen from above.
    double turn;
} eg_structure;

typedef struct {
    float position[3];
    float normal[3];
    // sRGB.
    uint8_t colour[3];
} eg_mesh_vertex;

// How much ground a streamer keeps ready. Start from `eg_stream_settings_default`.
typedef struct {
    // How far each level reaches, in its own chunk widths, from 2 to 16. Default: 4.
    double detail;
    // From 1 m to 1,000 km. Default: 24 km.
    double view_distance;
    // The most bytes that chunks may take. `detail` is lowered until they fit. Default: 256 MB.
    size_t memory_budget;
    // How far props are kept, in their own heights, up to 400. Default: 0, for no props or structures.
    double prop_reach;
} eg_stream_settings;

// The name of a chunk. Chunk (0, 0) starts at vertex (0, 0).
typedef struct {
    int64_t i;
    int64_t j;
    // 0 is full detail, and each level doubles the size of the quads.
    uint8_t level;
} eg_chunk_key;

// A quarter of a chunk, to draw.
typedef struct {
    eg_chunk_key key;
    // An index into the `quarters` of that chunk's layout.
    uint8_t quarter;
    // Heights blend linearly into their `coarse_height` between these distances, from `eg_streamer_focus` to a
    // vertex's (x, 0, z).
    double morph[2];
} eg_chunk_patch;

// A run of a chunk's indices.
typedef struct {
    size_t start;
    size_t count;
} eg_range;

typedef struct {
    // Positions count from it. Its y is 0.
    eg_vec3 origin;
    // The vertices in a row.
    size_t columns;
    // What each `eg_chunk_patch` draws. A quarter that is off the ground has no indices.
    eg_range quarters[4];
} eg_layout;

typedef struct {
    // Its y is the terrain's height to the bit, or 0 in a hole.
    float position[3];
    float normal[3];
    // Its height on the next coarser level, to morph to.
    float coarse_height;
    // sRGB.
    uint8_t colour[3];
} eg_chunk_vertex;

typedef struct {
    // It goes on under the shore, so that a mesh can end there. It is NaN where the ground is over a metre above it.
    float level;
    // Metres a second, along x and z.
    float flow[2];
    // sRGB, of deep water.
    uint8_t colour[3];
} eg_water_vertex;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why the calling thread's last failed call failed, or "" if none has. Success does not clear it. The text lasts until
// that thread's next failure, or its end.
const char *eg_last_error(void);

// An endless world: "highlands", "alpine", "dunes", "canyons", "islands", "fbm", "classic", "continent", "course",
// "lunar" or "mainland", which has rivers, roads and villages.
eg_terrain *eg_terrain_preset(const char *name, uint64_t seed);

// From the text of a recipe, with its edits. It opens no file, so a recipe with height maps needs `eg_terrain_open`.
eg_terrain *eg_terrain_from_recipe(const char *recipe);

// From a file: a recipe with the maps that it names, or a height map.
eg_terrain *eg_terrain_open(const char *path);

// Finite ground from a copy of some samples: `heights[j * columns + i]` lies at `origin + (i, j) * cell_size`. NaN is
// a hole.
eg_terrain *eg_terrain_from_array(const float *heights, size_t columns, size_t rows, eg_vec2 origin, eg_vec2 cell_size);

// A new terrain with more edits, one to a line, in the keys of a recipe's `[[edit]]`:
//
//     { kind = "crater", centre = [120, -40], radius = 6, depth = 2 }
//     { kind = "block", centre = [0, 90, 0], size = [4, 1, 4], turn = 30 }
//
// An edit's `turn` is degrees clockwise. The old terrain stays as it is and shares its memory, so to undo is to keep
// it.
eg_terrain *eg_terrain_edited(const eg_terrain *terrain, const char *edits);

// A new terrain with the same answers, and a memory of up to `bytes` that keeps heights too. With 0 it remembers
// nothing.
eg_terrain *eg_terrain_with_cache(const eg_terrain *terrain, size_t bytes);

void eg_terrain_free(eg_terrain *terrain);

// A hash of the world with its edits. Equal worlds have the same one, in every language and on every machine.
eg_status eg_revision(const eg_terrain *terrain, uint64_t *out);

// Its recipe as commented TOML, with its edits. Ground from an array has none.
int64_t eg_recipe(const eg_terrain *terrain, char *out, size_t capacity);

// Its edits as `eg_terrain_edited` takes them, the oldest first, and exact to the bit.
int64_t eg_edits(const eg_terrain *terrain, char *out, size_t capacity);

// How many of its edits remove a prop or a structure from where the recipe no longer puts one. Those do nothing.
int64_t eg_unmatched_edits(const eg_terrain *terrain);

// The metres between vertices.
eg_status eg_cell_size(const eg_terrain *terrain, eg_vec2 *out);

// A box that no ground is outside of. A recipe's heights are bounds, and so wider than what you will meet.
eg_status eg_extent(const eg_terrain *terrain, eg_bounds *out);

// The height of the sea, if there is one.
double eg_sea_level(const eg_terrain *terrain);

// The height of the triangle that is drawn at (x, z). There is none over a hole or off the ground.
double eg_height(const eg_terrain *terrain, double x, double z);

// Writes `count` heights, with NaN where there is no ground. Neighbours in the array that are close share the work.
eg_status eg_heights(const eg_terrain *terrain, const eg_vec2 *places, size_t count, double *out);

// The upward unit normal of the triangle there.
eg_status eg_normal(const eg_terrain *terrain, double x, double z, eg_vec3 *out);

// Writes `count` normals, which are NaN where there is no ground.
eg_status eg_normals(const eg_terrain *terrain, const eg_vec2 *places, size_t count, eg_vec3 *out);

// What the ground is made of.
eg_status eg_surface(const eg_terrain *terrain, double x, double z, eg_surface_kind *out);

// Writes `count` surfaces, with `EG_SURFACE_NONE` where there is no ground.
eg_status eg_surfaces(const eg_terrain *terrain, const eg_vec2 *places, size_t count, eg_surface_kind *out);

// The name of the recipe's own material there, or else that of the surface, such as "grass".
int64_t eg_material(const eg_terrain *terrain, double x, double z, char *out, size_t capacity);

// The name of the biome, in a world that has them.
int64_t eg_biome(const eg_terrain *terrain, double x, double z, char *out, size_t capacity);

// The height of the sea, lake or river there. Dry ground has none.
double eg_water_level(const eg_terrain *terrain, double x, double z);

// Writes `count` water levels, with NaN where there is none.
eg_status eg_water_levels(const eg_terrain *terrain, const eg_vec2 *places, size_t count, double *out);

// Metres a second: downstream in a river, and zero in a lake or the sea. Dry ground has none.
eg_status eg_water_flow(const eg_terrain *terrain, double x, double z, eg_vec2 *out);

// Where a ray first meets the ground, from above or from below. No ray leaks between triangles.
eg_status eg_cast_ray(const eg_terrain *terrain, eg_ray ray, eg_hit *out);

// The same, but trunks, boulders and structures stop it too. Leaves, shrubs and crops do not.
eg_status eg_cast_ray_with_props(const eg_terrain *terrain, eg_ray ray, eg_impact *out);

// Writes `count` hits. A miss has an infinite distance, and NaN for its point and normal. A run of 128 or more rays
// that start close together shares the ground, so keep each sensor's rays together.
eg_status eg_cast_rays(const eg_terrain *terrain, const eg_ray *rays, size_t count, eg_hit *out);

// The same, but solids stop them too.
eg_status eg_cast_rays_with_props(const eg_terrain *terrain, const eg_ray *rays, size_t count, eg_impact *out);

// Where a sphere whose centre moves along a ray first touches the ground. It cannot tunnel. The distance is how far
// the centre has moved, and is 0 if the sphere starts in or under the ground.
eg_status eg_sweep_sphere(const eg_terrain *terrain, eg_ray ray, double radius, eg_hit *out);

// The same, but solids stop it too.
eg_status eg_sweep_sphere_with_props(const eg_terrain *terrain, eg_ray ray, double radius, eg_impact *out);

// The first surface at or straight below a point, of the ground or of a solid: what a foot or a wheel would come down
// on.
eg_status eg_floor_below(const eg_terrain *terrain, eg_vec3 point, eg_impact *out);

// The nearest point of the ground, if one is within `max_distance`, which may be infinite. The ground is a sheet with
// no inside, so compare with `eg_height` to tell above from below.
eg_status eg_closest_point(const eg_terrain *terrain, eg_vec3 point, double max_distance, eg_hit *out);

// The triangle at (x, z), which a full-detail chunk has too.
eg_status eg_terrain_triangle(const eg_terrain *terrain, double x, double z, eg_triangle *out);

// The triangles whose bounding boxes touch a box, for your own narrow phase. Its heights may be infinite. It may cover
// up to 16,384 by 16,384 cells of endless ground.
int64_t eg_triangles_in(const eg_terrain *terrain, eg_vec3 min, eg_vec3 max, eg_triangle *out, size_t capacity);

// The whole cells within `reach` of (x, z) along each axis, for an engine's own height field. It writes `patch`, and
// lists the heights above that patch's centre, row by row from the least x and z. NaN is a hole. The surface is the
// terrain's if cells are split as in `eg_triangle_id`. It need not be square, and ends where the ground does.
int64_t eg_patch_around(const eg_terrain *terrain,
                        double x,
                        double z,
                        double reach,
                        eg_height_patch *patch,
                        float *out,
                        size_t capacity);

// Writes the heights of `columns * rows` vertices, row by row, from vertex (i, j) on. A hole, or a vertex off the
// ground, is NaN.
eg_status eg_fill_grid(const eg_terrain *terrain, int64_t i, int64_t j, size_t columns, size_t rows, float *out);

// The nearest point of road, if one is within `max_distance` on the map.
eg_status eg_nearest_road(const eg_terrain *terrain, double x, double z, double max_distance, eg_road_point *out);

// The nearest village, if one is within `max_distance` on the map. It looks at most 256 km out.
eg_status eg_nearest_village(const eg_terrain *terrain, double x, double z, double max_distance, eg_village *out);

// The shortest way by road between the roads that are nearest to two places, as points on their surface at most 20 m
// apart. It fails if there is none. Each end must be within 20 km of a road, and within 500 km of the other.
int64_t eg_road_route(const eg_terrain *terrain, eg_vec2 from, eg_vec2 to, eg_vec3 *out, size_t capacity);

// The solids of all props and structures whose bounds meet a rectangle: what a physics engine needs beside the ground.
// Its sides are at most 100 km long.
int64_t eg_solids_in(const eg_terrain *terrain, eg_vec2 min, eg_vec2 max, eg_solid *out, size_t capacity);

// The corners of every `EG_SOLID_ROCK`, before it is scaled.
int64_t eg_rock_corners(eg_vec3 *out, size_t capacity);

// The props whose feet are from `min` up to, but not including, `max`. Rectangles that tile the map give each once.
int64_t eg_props_in(const eg_terrain *terrain, eg_vec2 min, eg_vec2 max, eg_prop *out, size_t capacity);

// The prop with this id, if it stands on this terrain.
eg_status eg_terrain_prop(const eg_terrain *terrain, const char *id, eg_prop *out);

// The `name` of its rule in the recipe, or else that of its kind.
int64_t eg_prop_name(const eg_terrain *terrain, const char *id, char *out, size_t capacity);

// The structures whose bounds meet a rectangle. Its sides are at most 100 km long.
int64_t eg_structures_in(const eg_terrain *terrain, eg_vec2 min, eg_vec2 max, eg_structure *out, size_t capacity);

// The structure with this id, if it stands on this terrain.
eg_status eg_terrain_structure(const eg_terrain *terrain, const char *id, eg_structure *out);

// The kind of your own that its edit or its rule names, or else the name of its kind.
int64_t eg_structure_name(const eg_terrain *terrain, const char *id, char *out, size_t capacity);

// What is solid of one structure. They may overlap.
int64_t eg_structure_solids(const eg_terrain *terrain, const char *id, eg_solid *out, size_t capacity);

// The mesh of an `eg_prop_kind` at an `eg_prop_detail`: 1 high, with its foot at the origin. Each `variant` is another
// of the kind.
eg_mesh *eg_prop_mesh(int32_t kind, int32_t detail, uint64_t variant);

// The mesh of the structure with this id. It counts from the structure's position, and is turned already.
eg_mesh *eg_structure_mesh(const eg_terrain *terrain, const char *id);

void eg_mesh_free(eg_mesh *mesh);

int64_t eg_mesh_vertices(const eg_mesh *mesh, eg_mesh_vertex *out, size_t capacity);

// Three to a triangle.
int64_t eg_mesh_indices(const eg_mesh *mesh, uint32_t *out, size_t capacity);

eg_stream_settings eg_stream_settings_default(void);

// It generates nothing until the first update.
eg_streamer *eg_streamer_new(const eg_terrain *terrain, eg_stream_settings settings);

void eg_streamer_free(eg_streamer *streamer);

// Moves the eye, `seconds` after the last update. It waits only for the few coarsest chunks, at the start or after a
// jump, and for those that edits have changed. While a chunk is late, its parent is drawn.
eg_status eg_streamer_update(eg_streamer *streamer, eg_vec3 eye, double seconds);

// An update that waits until the whole view is at full detail. What is drawn then depends on nothing but `eye`.
eg_status eg_streamer_finish(eg_streamer *streamer, eg_vec3 eye);

// Streams another terrain from the next update on. After edits, made or undone, only what they touch is replaced: that
// update lists it as both dropped and loaded.
eg_status eg_streamer_set_terrain(eg_streamer *streamer, const eg_terrain *terrain);

// The chunks that the last update let go.
int64_t eg_streamer_dropped(const eg_streamer *streamer, eg_chunk_key *out, size_t capacity);

// The chunks that the last update brought.
int64_t eg_streamer_loaded(const eg_streamer *streamer, eg_chunk_key *out, size_t capacity);

// Makes the mesh of a loaded chunk, on the calling thread. It regenerates no ground.
eg_chunk *eg_streamer_chunk(const eg_streamer *streamer, eg_chunk_key key);

// What to draw. Together they cover the view once.
int64_t eg_streamer_patches(const eg_streamer *streamer, eg_chunk_patch *out, size_t capacity);

// The point that morph distances are measured from.
eg_status eg_streamer_focus(const eg_streamer *streamer, eg_vec3 *out);

// How many chunks the view still lacks.
int64_t eg_streamer_missing(const eg_streamer *streamer);

// The height of the patches as they are drawn. While chunks load it can be above the ground, so keep the camera over
// it.
double eg_streamer_drawn_height(const eg_streamer *streamer, double x, double z);

// The tiles of props and structures that the last update let go. No tile's number is used again.
int64_t eg_streamer_dropped_props(const eg_streamer *streamer, uint64_t *out, size_t capacity);

// The tiles that the last update brought. There are none unless the settings have a `prop_reach`.
int64_t eg_streamer_loaded_props(const eg_streamer *streamer, uint64_t *out, size_t capacity);

// The props of a loaded tile.
int64_t eg_streamer_props(const eg_streamer *streamer, uint64_t tile, eg_prop *out, size_t capacity);

// The structures of a loaded tile.
int64_t eg_streamer_structures(const eg_streamer *streamer, uint64_t tile, eg_structure *out, size_t capacity);

void eg_chunk_free(eg_chunk *chunk);

// Where it lies, and how its vertices and indices are arranged.
eg_status eg_chunk_layout(const eg_chunk *chunk, eg_layout *out);

// Row by row.
int64_t eg_chunk_vertices(const eg_chunk *chunk, eg_chunk_vertex *out, size_t capacity);

// Three to a triangle. Triangles at holes are left out.
int64_t eg_chunk_indices(const eg_chunk *chunk, uint32_t *out, size_t capacity);

// Each vertex's share of an `eg_surface_kind`, or none if that does not show on the chunk. A vertex's shares add up to
// 1. Under water they are those of the bed.
int64_t eg_chunk_weights(const eg_chunk *chunk, int32_t surface, float *out, size_t capacity);

// The water at each vertex, or none on a dry chunk.
int64_t eg_chunk_water(const eg_chunk *chunk, eg_water_vertex *out, size_t capacity);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* EVERGROUND_H */
