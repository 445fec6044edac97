// Solids as signed distances. A voxel is solid where the distance at its centre is below zero.
// Lengths are in voxels. Any thread may make and use shapes. None of these fails: see `Shape::error`.
#pragma once

#include <glm/vec3.hpp>
#include <limits>
#include <optional>
#include <vector>

#include "karst/field/field.h"
#include "karst/voxel/volume.h"

namespace karst::field {

struct ShapeData;
struct Paint;

/// An immutable solid and its materials. Errors pass on as they do for a `Field`.
/// Until `as` says otherwise, it is made of material 1.
class Shape {
public:
    /// Nothing at all.
    Shape();

    /// All of one material.
    [[nodiscard]] Shape as(MaterialId material) const;
    /// Changes the material where all that `where` asks for holds.
    [[nodiscard]] Shape paint(MaterialId material, const Paint& where) const;

    [[nodiscard]] Shape translate(double x, double y, double z) const;
    [[nodiscard]] Shape translate(glm::dvec3 offset) const { return translate(offset.x, offset.y, offset.z); }
    /// Degrees, anticlockwise about X, then Y, then Z. Quarter turns are exact.
    [[nodiscard]] Shape rotate(double x_deg, double y_deg, double z_deg) const;
    [[nodiscard]] Shape scale(double factor) const { return scale(factor, factor, factor); }
    /// A negative factor flips the axis.
    [[nodiscard]] Shape scale(double x, double y, double z) const;
    /// The shape together with its mirror image in each chosen axis.
    [[nodiscard]] Shape mirror(bool x, bool y, bool z) const;
    /// Repeats without end. A period of 0 leaves that axis alone. Copies may overlap; along an axis on
    /// which the shape has no end, the part around 0 is repeated.
    [[nodiscard]] Shape tile(double x, double y, double z) const;

    /// Only the outermost `thickness` of the solid.
    [[nodiscard]] Shape shell(double thickness) const;
    /// Moves the surface outwards.
    [[nodiscard]] Shape displace(const Field& amount) const;
    /// Moves each part by these offsets.
    [[nodiscard]] Shape warp(const Field& x, const Field& y, const Field& z) const;
    /// Left out of the levels whose cells are wider than `size`, where it would only cost time.
    [[nodiscard]] Shape detail(double size) const;

    [[nodiscard]] Field distance() const;
    /// A box that holds all its voxels, not always tightly. Nothing if it may have no end.
    [[nodiscard]] std::optional<Box> bounds() const;
    /// Empty if the shape is valid.
    [[nodiscard]] std::string_view error() const;

private:
    explicit Shape(ShapeData data);
    friend Shape shape_from(ShapeData data);
    friend const ShapeData& data_of(const Shape& shape) { return *shape.data_; }

    std::shared_ptr<const ShapeData> data_;
};

struct Paint {
    std::optional<Shape> inside{};
    std::optional<Field> where{};           ///< Where this is above zero.
    std::optional<Field> above{}, below{};  ///< Heights.
    std::optional<Field> depth{};           ///< No further than this under the surface.
    /// Of the surface, in degrees: 0 is level, 90 a wall and 180 a ceiling.
    std::optional<double> steeper_than{}, flatter_than{};
};

// These are centred on the origin, take full sizes, and stand along Y.
[[nodiscard]] Shape sphere(double radius);
[[nodiscard]] Shape box(double x, double y, double z);
[[nodiscard]] Shape cylinder(double radius, double height);
/// `height` includes the round ends.
[[nodiscard]] Shape capsule(double radius, double height);
/// Its tip is up.
[[nodiscard]] Shape cone(double radius, double height);
[[nodiscard]] Shape torus(double ring_radius, double tube_radius);

/// Solid below `height`.
[[nodiscard]] Shape plane(double height);
/// Solid below `height`, which is read at y = 0.
[[nodiscard]] Shape heightfield(const Field& height);
/// Solid where `distance` is below zero.
[[nodiscard]] Shape implicit(const Field& distance);
/// The voxels of a volume, with its ids. It has no distance, so it cannot be shelled, displaced or smoothed.
[[nodiscard]] Shape stamp(Volume volume);

/// The last shape that holds a voxel gives its material.
[[nodiscard]] Shape union_of(const std::vector<Shape>& shapes);
/// These two keep the materials of `a`.
[[nodiscard]] Shape intersect(const Shape& a, const Shape& b);
[[nodiscard]] Shape subtract(const Shape& a, const Shape& b);

// The same, with the seam rounded wherever the two distances differ by less than `width`.
[[nodiscard]] Shape smooth_union(const Shape& a, const Shape& b, double width);
[[nodiscard]] Shape smooth_intersect(const Shape& a, const Shape& b, double width);
[[nodiscard]] Shape smooth_subtract(const Shape& a, const Shape& b, double width);

struct Scatter {
    /// On a shape other than a plane or a height field, the surface is sought between two heights. The
    /// lower should be in solid ground; where there are caves, it may find their floors.
    Shape ground = plane(0);
    double lowest = -2048, highest = 2048;
    double spacing = 16;  ///< There is one place in each square this wide.
    Field chance = 1;     ///< That a place is used, read at its point on the ground.
    double min_scale = 1, max_scale = 1;
    bool random_turn = true;  ///< Turns each copy by a random angle about Y.
    std::uint32_t seed = 0;
};

/// Copies of `item`, each with its origin on the ground. The item must have `bounds`.
[[nodiscard]] Shape scatter(const Shape& item, const Scatter& options);

/// Exactly the voxels of a box.
[[nodiscard]] inline Shape box_of(const Box& voxels) {
    const glm::dvec3 size(voxels.size());
    return box(size.x, size.y, size.z).translate(glm::dvec3(voxels.min.vec()) + size / 2.0);
}

}  // namespace karst::field
