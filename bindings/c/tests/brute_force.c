// Rays and nearest points among mountains, against a search of every triangle and solid around them.
#include "check.h"

enum { RAYS = 200 };
static const double REACH = 30;

// Möller and Trumbore's test. A miss is infinitely far.
static double to_triangle(eg_ray ray, const eg_vec3 corners[3]) {
    eg_vec3 first = minus(corners[1], corners[0]), second = minus(corners[2], corners[0]);
    eg_vec3 offset = minus(ray.origin, corners[0]), p = cross(ray.direction, second), q = cross(offset, first);
    double scale = 1 / dot(first, p), u = dot(offset, p) * scale, v = dot(ray.direction, q) * scale;
    double distance = dot(second, q) * scale;
    return u >= 0 && v >= 0 && u + v <= 1 && distance >= 0 && distance <= ray.max_distance ? distance : INFINITY;
}

static double from_segment(eg_vec3 point, eg_vec3 start, eg_vec3 end) {
    eg_vec3 along = minus(end, start), offset = minus(point, start);
    return length(minus(offset, times(along, fmin(fmax(dot(offset, along) / dot(along, along), 0), 1))));
}

static double from_triangle(eg_vec3 point, const eg_vec3 corners[3]) {
    eg_vec3 normal = cross(minus(corners[1], corners[0]), minus(corners[2], corners[0]));
    double nearest = to_triangle((eg_ray){point, times(normal, -1 / length(normal)), INFINITY}, corners);
    for (int k = 0; k < 3; k++) nearest = fmin(nearest, from_segment(point, corners[k], corners[(k + 1) % 3]));
    return nearest;
}

// From a ball or an upright capsule.
static double from_solid(eg_vec3 point, const eg_solid *solid) {
    CHECK(solid->shape == (solid->size.y > 0 ? EG_SOLID_CAPSULE : EG_SOLID_BALL));
    eg_vec3 offset = minus(point, solid->centre);
    offset.y = fmax(fabs(offset.y) - solid->size.y / 2, 0);
    return length(offset) - solid->radius;
}

// Steps by the distance to the solid, and so cannot pass it.
static double to_solid(eg_ray ray, const eg_solid *solid) {
    for (double distance = 0; distance <= ray.max_distance;) {
        double gap = from_solid(plus(ray.origin, times(ray.direction, distance)), solid);
        if (gap < 1e-9) return distance;
        distance += gap;
    }
    return INFINITY;
}

// The foot of the first tree that is found.
static eg_vec2 find_woods(const eg_terrain *terrain) {
    for (int k = 0; k < 100; k++) {
        eg_vec2 at = spread(vec2(1e6, -2e6), 2e4, k);
        if (eg_solids_in(terrain, at, vec2(at.x + 30, at.z + 30), NULL, 0) >= 8) return vec2(at.x + 15, at.z + 15);
    }
    CHECK(!"there are no woods");
    return vec2(0, 0);
}

int main(void) {
    eg_terrain *terrain = eg_terrain_preset("alpine", 7);
    eg_vec2 centre = find_woods(terrain);
    eg_vec2 min = {centre.x - REACH - 6, centre.z - REACH - 6}, max = {centre.x + REACH + 6, centre.z + REACH + 6};
    LIST(eg_triangle, triangles, eg_triangles_in, terrain, vec3(min.x, -1e9, min.z), vec3(max.x, 1e9, max.z));
    LIST(eg_solid, solids, eg_solids_in, terrain, min, max);

    eg_ray rays[RAYS];
    for (int k = 0; k < RAYS; k++) {
        eg_vec2 heading = spread(vec2(0, 0), 1, 3 * k + 1);
        eg_vec3 way = {heading.x, -0.2, heading.z};
        rays[k] = (eg_ray){above(terrain, spread(centre, 5, k), 2), times(way, 1 / length(way)), REACH};
    }
    eg_hit hits[RAYS], hit;
    eg_impact impacts[RAYS], impact;
    CHECK(eg_cast_rays(terrain, rays, RAYS, hits) == EG_OK);
    CHECK(eg_cast_rays_with_props(terrain, rays, RAYS, impacts) == EG_OK);

    int on_ground = 0, on_props = 0, misses = 0;
    for (int k = 0; k < RAYS; k++) {
        double ground = INFINITY, solid = INFINITY, nearest = INFINITY;
        eg_triangle_id id = {0, 0, 0};
        for (const eg_triangle *own = triangles; own < triangles + triangles_count; own++) {
            double distance = to_triangle(rays[k], own->vertices);
            if (distance < ground) ground = distance, id = own->id;
            if (k < 20) nearest = fmin(nearest, from_triangle(rays[k].origin, own->vertices));
        }
        for (int n = 0; n < solids_count; n++) solid = fmin(solid, to_solid(rays[k], &solids[n]));
        if (k < 20) CHECK(eg_closest_point(terrain, rays[k].origin, 5, &hit) == EG_OK && NEAR(hit.distance, nearest));

        CHECK(eg_cast_ray(terrain, rays[k], &hit) == (isinf(ground) ? EG_NONE : EG_OK));
        CHECK(hits[k].distance == (isinf(ground) ? INFINITY : hit.distance));
        if (!isinf(ground)) {
            CHECK(NEAR(hit.distance, ground));
            CHECK(hit.triangle.i == id.i && hit.triangle.j == id.j && hit.triangle.half == id.half);
        }

        double first = fmin(ground, solid);
        CHECK(eg_cast_ray_with_props(terrain, rays[k], &impact) == (isinf(first) ? EG_NONE : EG_OK));
        CHECK(impacts[k].distance == (isinf(first) ? INFINITY : impact.distance));
        CHECK(isinf(first) || NEAR(impact.distance, first));
        CHECK((impacts[k].prop[0] != 0) == (solid < ground) && impacts[k].structure[0] == 0);
        on_ground += ground < solid, on_props += solid < ground, misses += !!isinf(first);
    }
    CHECK(on_ground >= 5 && on_props >= 5 && misses >= 5);
    free(triangles), free(solids);
    eg_terrain_free(terrain);
}
