#include "physics/bodies/body_shape.h"

#include <array>
#include <numbers>

#include "core/fail.h"
#include "physics/collision/voxels.h"

namespace karst::physics {
namespace {

/// Kilograms a cubic metre: about air's, so that everything has a mass.
constexpr double least_density = 1;

double volume_of(Vec size) {
    return size.x * size.y * size.z;
}

glm::dmat3 diagonal(Vec v) {
    return {v.x, 0, 0, 0, v.y, 0, 0, 0, v.z};
}

/// From the mass-weighted sum of each point times its transpose.
glm::dmat3 inertia_from(const glm::dmat3& spread) {
    return glm::dmat3(spread[0][0] + spread[1][1] + spread[2][2]) - spread;
}

/// Sums boxes into a geometry's mass and floats.
class MassAccumulator {
public:
    explicit MassAccumulator(const Bounds& bounds)
        : corner_(bounds.min), cell_((bounds.max - bounds.min) / double{side}) {}

    void add(const Bounds& box, double density, double friction) {
        const Vec size = box.max - box.min;
        const double mass = density * volume_of(size);
        mass_ += mass;
        moment_ += mass * box.center();
        spread_ += mass * (glm::outerProduct(box.center(), box.center()) + diagonal(size * size / 12.0));
        volume_ += volume_of(size);
        friction_ += friction * volume_of(size);
        const Box cells = Bounds{(box.min - corner_) / cell_, (box.max - corner_) / cell_}.voxels();
        for_each_voxel(intersection(cells, Box::cube({}, side)), [&](VoxelPos p) {
            const Vec low = corner_ + Vec(p.vec()) * cell_;
            const Bounds part{glm::max(box.min, low), glm::min(box.max, low + cell_)};
            const double volume = volume_of(glm::max(part.max - part.min, 0.0));
            Float& sum = floats_[p.x + side * (p.y + side * p.z)];
            sum = {sum.center + volume * part.center(), sum.volume + volume};
        });
    }

    [[nodiscard]] double volume() const { return volume_; }

    /// With no collider.
    [[nodiscard]] BodyShape geometry() const {
        BodyShape made{
            .collider = {}, .center = moment_ / mass_, .mass = mass_, .floats = {}, .float_size = cell_};
        made.inertia = inertia_from(spread_ - mass_ * glm::outerProduct(made.center, made.center));
        made.friction = friction_ / volume_;
        for (const Float& sum : floats_) {
            if (sum.volume > 0) made.floats.push_back({sum.center / sum.volume - made.center, sum.volume});
        }
        return made;
    }

private:
    static constexpr int side = 3;

    Vec corner_, cell_;
    double mass_ = 0, volume_ = 0, friction_ = 0;
    Vec moment_{0};
    glm::dmat3 spread_{0};
    std::array<Float, std::size_t{side} * side * side> floats_{};
};

Piece piece_of(const Solid& shape) {
    if (shape.kind == Solid::Kind::box) return {Vec(0), 0.5 * shape.size};
    return {Vec(0), 0.5 * (shape.size.y - shape.size.x) * up, 0.5 * shape.size.x};
}

/// Its floats are sampled, and the rest is the closed form of a cylinder and two half balls.
BodyShape round_figure(const Solid& shape, double density, double friction) {
    constexpr int samples = 12;
    const Piece piece = piece_of(shape);
    MassAccumulator masses(piece.bounds());
    const Vec cell = shape.size / double{samples};
    for_each_voxel(Box::cube({}, samples), [&](VoxelPos p) {
        const Vec low = piece.bounds().min + Vec(p.vec()) * cell;
        if (holds(shape, low + 0.5 * cell)) masses.add({low, low + cell}, density, friction);
    });
    const double r = piece.radius;
    const double h = piece.half.y;
    const double tube = std::numbers::pi * r * r * 2 * h;
    const double ends = std::numbers::pi * r * r * r * 4 / 3;
    const double across = (tube / 4 + ends / 5) * r * r;
    const double along = tube * h * h / 3 + ends * (h * h + 0.75 * h * r + r * r / 5);
    BodyShape geometry = masses.geometry();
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
    MassAccumulator masses(collider->bounds());
    masses.add(collider->bounds(), density, plain.friction);
    BodyShape geometry = collider->round() ? round_figure(shape, density, plain.friction) : masses.geometry();
    geometry.collider = std::move(*collider);
    geometry.core = 0.5 * least(shape.size);
    return geometry;
}

Result<BodyShape> body_shape_of(const Volume& volume, const MaterialTable& materials, Vec scale,
                                double voxel_size) {
    const Box box = volume.bounds();
    if (least(scale) <= 0) return fail("a body's scale must be positive");
    if (most(Vec(box.size()) * glm::max(scale, 1.0)) > largest_body)
        return fail("a body's model may be at most {} voxels across", largest_body);
    Voxels voxels(volume, materials);
    std::vector<Piece> pieces = pieces_in(voxels, box).pieces;
    if (pieces.empty()) return fail("a body needs a shape, or a model with solid voxels");

    MassAccumulator masses({Vec(0), Vec(box.size()) * scale});
    double thinnest = 1;
    volume.for_each_solid([&](VoxelPos p, MaterialId id) {
        const Material& material = voxels.material(id);
        const double density = std::max<double>(material.density, least_density) * volume_of(Vec(voxel_size));
        const Vec corner = p - box.min;
        for (const ShapeBox& part : voxels.boxes(id)) {
            masses.add({(corner + Vec(part.min)) * scale, (corner + Vec(part.max)) * scale}, density,
                       material.friction);
            thinnest = std::min(thinnest, least(part.max - part.min));
        }
    });
    BodyShape geometry = masses.geometry();
    for (Piece& piece : pieces)
        piece = {piece.center * scale - geometry.center, piece.half * scale, 0, piece.open};
    geometry.core = pieces.size() == 1 ? least(pieces[0].half) : 0.5 * thinnest * least(scale);
    geometry.collider = Collider(std::move(pieces));
    geometry.center += Vec(box.min.vec()) * scale;
    return geometry;
}

}  // namespace karst::physics
