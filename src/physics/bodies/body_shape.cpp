// The colliders and mass properties of boxes, spheres and capsules.
#include "physics/bodies/body_shape.h"

#include <numbers>

#include "core/fail.h"
#include "physics/bodies/mass.h"

namespace karst::physics {
namespace {

Piece piece_of(const Solid& shape) {
    if (shape.kind == Solid::Kind::box) return {Vec(0), 0.5 * shape.size};
    return {Vec(0), 0.5 * (shape.size.y - shape.size.x) * up, 0.5 * shape.size.x};
}

BodyShape box_geometry(const Bounds& box, double density, double friction) {
    MassAccumulator masses;
    masses.add(box, density, friction);
    FloatGrid floats(box);
    floats.add(box);
    BodyShape geometry = masses.geometry();
    floats.fill_in(geometry, geometry.center);
    return geometry;
}

/// Its floats are sampled, and the rest is the closed form of a cylinder and two half balls.
BodyShape round_geometry(const Solid& shape, double density, double friction) {
    constexpr int samples = 12;
    const Piece piece = piece_of(shape);
    MassAccumulator masses;
    FloatGrid floats(piece.bounds());
    const Vec cell = shape.size / double{samples};
    for_each_voxel(Box::cube({}, samples), [&](VoxelPos p) {
        const Vec low = piece.bounds().min + Vec(p.vec()) * cell;
        if (!holds(shape, low + 0.5 * cell)) return;
        masses.add({low, low + cell}, density, friction);
        floats.add(Bounds{low, low + cell});
    });
    const double r = piece.radius;
    const double h = piece.half.y;
    const double tube = std::numbers::pi * r * r * 2 * h;
    const double ends = std::numbers::pi * r * r * r * 4 / 3;
    const double across = (tube / 4 + ends / 5) * r * r;
    const double along = tube * h * h / 3 + ends * (h * h + 0.75 * h * r + r * r / 5);
    BodyShape geometry = masses.geometry();
    floats.fill_in(geometry, geometry.center);
    for (Float& part : geometry.floats) part.volume *= (tube + ends) / masses.volume();
    geometry.center = Vec(0);
    geometry.mass = density * (tube + ends);
    geometry.inertia = density * inertia_from(diagonal({across, along, across}));
    return geometry;
}

}  // namespace

bool holds(const Solid& shape, Vec point) {
    const Piece piece = piece_of(shape);
    const Vec beyond = glm::abs(point) - piece.half;
    return piece.radius > 0 ? glm::length(glm::max(beyond, 0.0)) < piece.radius : most(beyond) < 0;
}

Result<Collider> collider_of(const Solid& shape) {
    const Vec size = shape.size;
    if (shape.kind > Solid::Kind::capsule) return fail("a shape must be a box, a sphere or a capsule");
    if (!within(size, largest_body) || least(size) < 0.01)
        return fail("a shape is {} x {} x {}, but each size must be from 0.01 to {}", size.x, size.y, size.z,
                    largest_body);
    if (shape.kind == Solid::Kind::sphere && least(size) != most(size))
        return fail("a sphere's three sizes must be the same");
    if (shape.kind != Solid::Kind::box && (size.x != size.z || size.y < size.x))
        return fail("a capsule must be as deep as it is wide, and at least as high");
    return Collider({piece_of(shape)});
}

Result<BodyShape> body_shape_of(const Solid& shape, double voxel_size) {
    Result<Collider> collider = collider_of(shape);
    if (!collider) return pass_on(collider);
    const Material plain;
    const double density = plain.density * volume_of(Vec(voxel_size));
    BodyShape geometry = collider->round() ? round_geometry(shape, density, plain.friction)
                                           : box_geometry(collider->bounds(), density, plain.friction);
    geometry.collider = std::move(*collider);
    geometry.core = 0.5 * least(shape.size);
    return geometry;
}

}  // namespace karst::physics
