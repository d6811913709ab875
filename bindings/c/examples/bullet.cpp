// Endless ground in Bullet, as one shape with no tiles and no upkeep. Crates 100 km apart fall on it and come to rest.
#include <btBulletDynamicsCommon.h>
#include <everground.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>

static eg_vec3 toEverground(const btVector3 &point) { return {point.x(), point.y(), point.z()}; }
static btVector3 toBullet(eg_vec3 point) { return {point.x, point.y, point.z}; }

// Bullet asks a concave shape for the triangles in a box, and this one regenerates them. The terrain must outlive it.
class TerrainShape : public btConcaveShape {
public:
    explicit TerrainShape(const eg_terrain *terrain) : terrain(terrain) {
        // Bullet leaves this type to others. It would take CUSTOM_CONCAVE_SHAPE_TYPE for its own distance field.
        m_shapeType = FAST_CONCAVE_MESH_PROXYTYPE;
        if (eg_extent(terrain, &extent) != EG_OK) throw std::runtime_error(eg_last_error());
    }

    void processAllTriangles(btTriangleCallback *callback, const btVector3 &min, const btVector3 &max) const override {
        // Bullet may call from several threads.
        thread_local std::vector<eg_triangle> triangles;
        int64_t count;
        for (;; triangles.resize(count)) {
            count = eg_triangles_in(terrain, toEverground(min), toEverground(max), triangles.data(), triangles.size());
            if (count == EG_ERROR) throw std::runtime_error(eg_last_error());
            if (size_t(count) <= triangles.size()) break;
        }
        for (int64_t k = 0; k < count; k++) {
            const eg_triangle &own = triangles[k];
            btVector3 corners[] = {toBullet(own.vertices[0]), toBullet(own.vertices[1]), toBullet(own.vertices[2])};
            // Bullet's two numbers cannot name every triangle, but they can tell those under one body apart.
            callback->processTriangle(corners, int(own.id.j & 0xffff), int(own.id.i & 0xffff) * 2 + own.id.half);
        }
    }

    void getAabb(const btTransform &pose, btVector3 &min, btVector3 &max) const override {
        btTransformAabb(toBullet(extent.min), toBullet(extent.max), getMargin(), pose, min, max);
    }

    void calculateLocalInertia(btScalar, btVector3 &inertia) const override { inertia.setZero(); }
    void setLocalScaling(const btVector3 &) override { throw std::logic_error("a terrain cannot be scaled"); }
    const btVector3 &getLocalScaling() const override { return scaling; }
    const char *getName() const override { return "everground"; }

private:
    const eg_terrain *terrain;
    eg_bounds extent;
    const btVector3 scaling{1, 1, 1};
};

// The least height of a 1 m crate above the ground, among points 10 cm apart.
static double clearance(const eg_terrain *terrain, const btTransform &pose) {
    double least = INFINITY;
    for (int k = 0; k < 11 * 11 * 11; k++) {
        btVector3 point = pose * (btVector3(k % 11 - 5, k / 11 % 11 - 5, k / 121 - 5) / 10);
        least = std::min(least, point.y() - eg_height(terrain, point.x(), point.z()));
    }
    return least;
}

int main() {
    std::unique_ptr<eg_terrain, decltype(&eg_terrain_free)> terrain(eg_terrain_preset("dunes", 7), eg_terrain_free);
    TerrainShape terrainShape(terrain.get());
    btRigidBody ground(0, nullptr, &terrainShape);
    ground.setFriction(1);

    const btScalar mass = 50;
    btBoxShape crateShape(btVector3(0.5, 0.5, 0.5));
    btVector3 inertia;
    crateShape.calculateLocalInertia(mass, inertia);
    std::vector<std::unique_ptr<btRigidBody>> crates;
    for (int k = 0; k < 9; k++) {
        double x = (k % 3 - 1) * 100e3, z = (k / 3 - 1) * 100e3;
        btVector3 start(x, eg_height(terrain.get(), x, z) + 3, z);
        crates.emplace_back(new btRigidBody(mass, nullptr, &crateShape, inertia));
        crates.back()->setCenterOfMassTransform(btTransform(btQuaternion(k, 0.3, 0), start));
        crates.back()->setFriction(0.9);
    }

    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
    world.addRigidBody(&ground);
    for (auto &crate : crates) world.addRigidBody(crate.get());
    for (int step = 0; step < 15 * 60; step++) world.stepSimulation(1.0 / 60, 0);

    int resting = 0;
    for (auto &crate : crates) {
        const btVector3 &at = crate->getCenterOfMassPosition();
        double gap = clearance(terrain.get(), crate->getWorldTransform());
        std::printf("(%9.1f, %9.1f): %s, %+.1f mm above the ground\n", at.x(), at.z(),
                    crate->isActive() ? "moving" : "asleep", gap * 1e3);
        resting += !crate->isActive() && std::abs(gap) < 0.01;
    }
    std::printf("%d of %zu crates rest on the ground\n", resting, crates.size());
    return size_t(resting) == crates.size() ? 0 : 1;
}
