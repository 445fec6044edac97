// What a `Shape` holds: fields for its distance and its materials, and a bounding box.
#pragma once

#include <array>
#include <glm/vec3.hpp>

#include "field/graph/node.h"
#include "karst/field/shape.h"

namespace karst::field {

/// A box that holds a shape. Sides with no end are at +-`far` or beyond.
struct Extent {
    glm::dvec3 low{-far}, high{far};
    /// Moving the surface out by a distance of 1 widens the box by at most this.
    double growth = 1;
    bool stamped = false;  ///< It holds a stamp, which has a sign but no true distance.

    static Extent none() { return {glm::dvec3(far), glm::dvec3(-far)}; }
    static Extent around(glm::dvec3 half) { return {-half, half}; }

    [[nodiscard]] bool empty() const { return low.x > high.x || low.y > high.y || low.z > high.z; }
    [[nodiscard]] bool ends(int axis) const { return low[axis] > -far / 2 && high[axis] < far / 2; }
    [[nodiscard]] bool ends() const { return ends(0) && ends(1) && ends(2); }
    [[nodiscard]] Extent grown(double distance) const {
        return {low - distance * growth, high + distance * growth, growth, stamped};
    }
};

/// The least box that holds two others.
[[nodiscard]] Extent hull(const Extent& a, const Extent& b);

/// What a stamp or a tree is made of.
struct Voxels {
    std::shared_ptr<const Stamp> fine;
    std::shared_ptr<const Stamp> coarse;  ///< For the levels whose cells are over 3 of its voxels wide.
    double radius = 0;                    ///< No voxel reaches further from the Y axis.
};

struct Ball {
    glm::dvec3 center;
    double radius;
    MaterialId material;
};

/// A shape is nothing but fields, so an evaluated scene is one graph of nodes.
struct ShapeData {
    Field distance = far;
    Field material = 1;          ///< Right where `distance` is below zero, and cheap to prune.
    Field nearest_material = 1;  ///< Right everywhere, for what moves the surface outwards.
    Field solid_distance = far;  ///< To the parts whose material is solid...
    Field fluid_distance = far;  ///< ...and to the rest, such as water and plants.
    Extent extent = Extent::none();
    bool is_height = false;          ///< Whether `distance` is y less a height.
    std::optional<Ball> ball{};      ///< If it is just that: the commonest brush has a faster path.
    std::optional<Voxels> voxels{};  ///< If it is just that: variants of this kind scatter faster.

    /// All of one material.
    static ShapeData of(const Field& distance, const Extent& extent, MaterialId id = 1);

    /// Passes the distances through one function, and the materials through another.
    template <class OnDistance, class OnMaterial>
    [[nodiscard]] ShapeData map(const OnDistance& on_distance, const OnMaterial& on_material) const {
        return {on_distance(distance),       on_material(material),       on_material(nearest_material),
                on_distance(solid_distance), on_distance(fluid_distance), extent};
    }
    template <class OnDistance>
    [[nodiscard]] ShapeData map(const OnDistance& on_distance) const {
        return map(on_distance, [](const Field& same) { return same; });
    }
};

[[nodiscard]] Shape shape_from(ShapeData data);
/// Its distance is only a sign, so it leaves the smooth surface of its neighbours as it is.
[[nodiscard]] Shape shape_of(const Voxels& voxels);
[[nodiscard]] Shape failed_shape(const Field& error);
/// For a function that needs distances and was given a stamp.
[[nodiscard]] Shape refuse_stamp(const char* function);

/// The differences of a field over `step` along each axis.
[[nodiscard]] std::array<Field, 3> differences(const Field& field, const Field& step);
[[nodiscard]] Field length(const std::array<Field, 3>& v);

}  // namespace karst::field
