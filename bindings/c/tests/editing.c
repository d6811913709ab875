// Edits, and the props, structures and meshes that they make.
#include "check.h"

static const double PI = 3.14159265358979323846;

static eg_vec3 turned(eg_quaternion turn, eg_vec3 vector) {
    eg_vec3 axis = {turn.x, turn.y, turn.z}, twice = times(cross(axis, vector), 2);
    return plus(vector, plus(times(twice, turn.w), cross(axis, twice)));
}

static eg_terrain *edited(const eg_terrain *terrain, const char *format, const char *id) {
    char line[200];
    snprintf(line, sizeof line, format, id);
    eg_terrain *made = eg_terrain_edited(terrain, line);
    CHECK(made);
    return made;
}

// Lists a mesh's vertices, once its indices have been checked.
static eg_mesh_vertex *vertices_of(eg_mesh *mesh, int64_t *count) {
    LIST(eg_mesh_vertex, vertices, eg_mesh_vertices, mesh);
    LIST(uint32_t, indices, eg_mesh_indices, mesh);
    CHECK(indices_count > 0 && indices_count % 3 == 0);
    for (int k = 0; k < indices_count; k++) CHECK(indices[k] < vertices_count);
    free(indices), eg_mesh_free(mesh);
    *count = vertices_count;
    return vertices;
}

static eg_vec3 vector(const float parts[3]) { return vec3(parts[0], parts[1], parts[2]); }

static void a_crater_travels_as_text(void) {
    eg_terrain *land = eg_terrain_preset("dunes", 3);
    eg_terrain *dug = eg_terrain_edited(land, "{ kind = 'crater', centre = [10, -20], radius = 8, depth = 3 }\r\n\n"
                                              "{ kind = 'hole', centre = [50, 0], radius = 2 }\n"
                                              "{ kind = 'paint', centre = [0, 50], radius = 5, material = 'gravel' }");
    CHECK(fabs(eg_height(land, 10, -20) - eg_height(dug, 10, -20) - 3) < 1e-3);
    CHECK(isnan(eg_height(dug, 50, 0)) && !isnan(eg_height(land, 50, 0)));
    eg_surface_kind surface;
    CHECK(eg_surface(dug, 0, 50, &surface) == EG_OK && surface == EG_SURFACE_GRAVEL);
    char *cut = guarded(4);
    CHECK(eg_material(dug, 0, 50, cut, 4) == sizeof "gravel" && !strcmp(cut, "gra") && is_intact(cut, 4));
    CHECK(eg_material(dug, 50, 0, cut, 4) == 0 && !strcmp(cut, ""));

    LIST(char, lines, eg_edits, dug);
    LIST(char, recipe, eg_recipe, dug);
    CHECK(recipe_count == (int64_t)strlen(recipe) + 1 && revision_of(dug) != revision_of(land));
    eg_terrain *copies[] = {eg_terrain_edited(land, lines), eg_terrain_from_recipe(recipe),
                            eg_terrain_with_cache(dug, 0)};
    eg_terrain_free(land);
    for (int k = 0; k < 3; k++) {
        CHECK(revision_of(copies[k]) == revision_of(dug) && eg_height(copies[k], 12, -19) == eg_height(dug, 12, -19));
        CHECK(eg_unmatched_edits(copies[k]) == 0);
        eg_terrain_free(copies[k]);
    }
    free(cut), free(lines), free(recipe), eg_terrain_free(dug);
}

static void a_block(const eg_terrain *land) {
    eg_terrain *built = eg_terrain_edited(
        land, "{ kind = 'block', centre = [5, 900, 7], size = [8, 2, 4], turn = 30, material = 'dirt', name = 'hut' }");
    eg_vec3 centre = {5, 900, 7}, east = {cos(PI / 6), 0, sin(PI / 6)};
    LIST(eg_structure, block, eg_structures_in, built, vec2(0, 0), vec2(10, 10));
    CHECK(block_count == 1 && block->kind == EG_STRUCTURE_BLOCK && NEAR(block->turn, -PI / 6));
    eg_structure same;
    CHECK(eg_terrain_structure(built, block->id, &same) == EG_OK && is_at(same.position, centre));
    LIST(char, name, eg_structure_name, built, block->id);
    CHECK(!strcmp(name, "hut") && is_at(same.size, vec3(8, 2, 4)));

    LIST(eg_solid, box, eg_structure_solids, built, block->id);
    CHECK(box_count == 1 && box->shape == EG_SOLID_BOX && box->surface == EG_SURFACE_DIRT);
    CHECK(is_at(box->centre, centre) && is_at(box->size, same.size));
    CHECK(is_at(turned(box->quaternion, vec3(1, 0, 0)), east));

    eg_impact impact;
    CHECK(eg_floor_below(built, vec3(5, 910, 7), &impact) == EG_OK && NEAR(impact.point.y, 901));
    CHECK(!strcmp(impact.structure, block->id) && !impact.prop[0] && impact.surface == EG_SURFACE_DIRT);
    CHECK(eg_floor_below(built, vec3(5, 890, 7), &impact) == EG_OK && !impact.structure[0]);
    CHECK(NEAR(impact.point.y, eg_height(land, 5, 7)));
    eg_ray ray = {minus(centre, times(east, 20)), east, 50};
    CHECK(eg_sweep_sphere_with_props(built, ray, 0.5, &impact) == EG_OK && NEAR(impact.distance, 20 - 4 - 0.5));
    CHECK(is_at(impact.normal, times(east, -1)));

    int64_t count;
    eg_mesh_vertex *vertices = vertices_of(eg_structure_mesh(built, block->id), &count);
    for (int k = 0; k < count; k++) {
        eg_vec3 corner = vector(vertices[k].position);
        CHECK(fabs(fabs(dot(corner, east)) - 4) < 1e-4 && dot(corner, vector(vertices[k].normal)) > 0.99);
    }

    eg_terrain *razed = edited(built, "{ kind = 'demolish', id = '%s' }", block->id);
    CHECK(eg_terrain_structure(razed, block->id, &same) == EG_NONE && eg_structure_name(razed, block->id, NULL, 0) == 0);
    CHECK(!eg_structure_mesh(razed, block->id) && SAYS("no structure"));
    free(block), free(name), free(box), free(vertices), eg_terrain_free(built), eg_terrain_free(razed);
}

// A rock is solid just as it is drawn, so its mesh and its solid must have the same corners.
static void a_rock(const eg_terrain *land) {
    eg_terrain *strewn = eg_terrain_edited(land, "{ kind = 'place_prop', prop = 'rock', centre = [3, 4], height = 2 }");
    LIST(eg_prop, rock, eg_props_in, strewn, vec2(0, 0), vec2(10, 10));
    LIST(eg_solid, solid, eg_solids_in, strewn, vec2(0, 0), vec2(10, 10));
    CHECK(rock_count == 1 && rock->kind == EG_PROP_ROCK && is_at(rock->position, above(land, vec2(3, 4), 0)));
    CHECK(solid_count == 1 && solid->shape == EG_SOLID_ROCK && rock->height == 2);

    eg_vec3 corners[20];
    CHECK(eg_rock_corners(corners, 20) == 20);
    int64_t count;
    eg_mesh_vertex *vertices = vertices_of(eg_prop_mesh(rock->kind, EG_DETAIL_NEAR, 0), &count);
    for (int k = 0; k < count; k++) {
        eg_vec3 at = vector(vertices[k].position), scale = rock->scale;
        at = plus(rock->position, turned(rock->quaternion, vec3(at.x * scale.x, at.y * scale.y, at.z * scale.z)));
        double nearest = INFINITY;
        for (int n = 0; n < 20; n++) {
            eg_vec3 own = {corners[n].x * solid->scale.x, corners[n].y * solid->scale.y, corners[n].z * solid->scale.z};
            nearest = fmin(nearest, length(minus(at, plus(solid->centre, turned(solid->quaternion, own)))));
        }
        CHECK(nearest < 1e-5);
    }

    eg_impact impact;
    eg_prop same;
    CHECK(eg_floor_below(strewn, plus(rock->position, vec3(0, 5, 0)), &impact) == EG_OK);
    CHECK(eg_terrain_prop(strewn, impact.prop, &same) == EG_OK && !strcmp(same.id, rock->id));
    LIST(char, name, eg_prop_name, strewn, rock->id);
    CHECK(!strcmp(name, "rock"));
    eg_terrain *cleared = edited(strewn, "{ kind = 'remove_prop', id = '%s' }", rock->id);
    CHECK(eg_terrain_prop(cleared, rock->id, &same) == EG_NONE);
    free(rock), free(solid), free(vertices), free(name), eg_terrain_free(strewn), eg_terrain_free(cleared);
}

static void a_tree_has_fewer_vertices_further_off(void) {
    int64_t counts[3];
    for (int detail = EG_DETAIL_NEAR; detail <= EG_DETAIL_FAR; detail++)
        free(vertices_of(eg_prop_mesh(EG_PROP_CONIFER, detail, 1), &counts[detail]));
    CHECK(counts[0] > counts[1] && counts[1] > counts[2]);
}

static void a_route_follows_a_laid_road(const eg_terrain *land) {
    eg_terrain *paved = eg_terrain_edited(land, "{ kind = 'road', points = [[0, 55, 30], [200, 65, 30]], width = 6 }");
    LIST(eg_vec3, route, eg_road_route, paved, vec2(20, 50), vec2(180, 0));
    CHECK(fabs(route[0].x - 20) < 0.1 && fabs(route[route_count - 1].x - 180) < 0.1);
    for (int k = 0; k < route_count; k++) {
        CHECK(NEAR(route[k].z, 30) && fabs(route[k].y - (55 + route[k].x / 20)) < 0.01);
        CHECK(k == 0 || length(minus(route[k], route[k - 1])) <= 20);
    }
    eg_road_point road;
    CHECK(eg_nearest_road(paved, 100, 50, 21, &road) == EG_OK && is_at(road.point, above(paved, vec2(100, 30), 0)));
    CHECK(NEAR(fabs(road.direction.x), 1) && eg_nearest_road(paved, 100, 50, 19, &road) == EG_NONE);
    CHECK(eg_road_route(land, vec2(20, 50), vec2(180, 0), NULL, 0) == EG_ERROR && SAYS("no route"));
    free(route), eg_terrain_free(paved);
}

int main(void) {
    eg_terrain *cluttered = eg_terrain_preset("highlands", 1);
    eg_terrain *land = eg_terrain_edited(
        cluttered, "{ kind = 'flatten', centre = [100, 0], radius = 200, height = 60, clear_props = true }");
    a_crater_travels_as_text();
    a_block(land);
    a_rock(land);
    a_tree_has_fewer_vertices_further_off();
    a_route_follows_a_laid_road(land);
    eg_terrain_free(cluttered), eg_terrain_free(land);
}
