// Union, intersection and subtraction of shapes, sharp or smooth. On signed distances these are minimum and
// maximum. Each also works out the result's materials and its bounding box. In a union, the later shape's
// material wins.
#include <glm/common.hpp>
#include <span>

#include "field/shape_data.h"

namespace karst::field {
namespace {

Extent overlap(const Extent& a, const Extent& b) {
    if (a.empty() || b.empty()) return Extent::none();
    const glm::dvec3 low = glm::max(a.low, b.low);
    const glm::dvec3 high = glm::min(a.high, b.high);
    // Boxes that do not meet leave a flat one between them, which can still be grown.
    const glm::dvec3 middle = (low + high) / 2.0;
    return {glm::min(low, middle), glm::max(high, middle), std::max(a.growth, b.growth),
            a.stamped || b.stamped};
}

ShapeData join(const ShapeData& a, const ShapeData& b) {
    return {min(a.distance, b.distance),
            if_negative(b.distance, b.material, a.material),
            if_negative(b.distance - max(a.distance, 0), b.nearest_material, a.nearest_material),
            min(max(a.solid_distance, -b.fluid_distance), b.solid_distance),
            min(max(a.fluid_distance, -b.solid_distance), b.fluid_distance),
            hull(a.extent, b.extent)};
}

/// The union of many shapes, as a balanced tree, which keeps the expression shallow.
ShapeData join_all(std::span<const Shape> shapes) {
    if (shapes.size() == 1) return data_of(shapes[0]);
    return join(join_all(shapes.first(shapes.size() / 2)), join_all(shapes.subspan(shapes.size() / 2)));
}

/// Quilez's quadratic smooth minimum: up to `width` / 4 less than the minimum.
Field smooth_min(const Field& a, const Field& b, double width) {
    return min(a, b) - square(max(width - abs(a - b), 0)) * (0.25 / width);
}

/// The part of `a` where `limit` is below zero.
Shape cut(const Shape& a, const Field& limit, double width, const Extent& extent) {
    ShapeData data = data_of(a).map(
        [&](const Field& d) { return width > 0 ? -smooth_min(-d, -limit, width) : max(d, limit); });
    data.extent = extent;
    return shape_from(std::move(data));
}

}  // namespace

Extent hull(const Extent& a, const Extent& b) {
    if (a.empty()) return b;
    if (b.empty()) return a;
    return {glm::min(a.low, b.low), glm::max(a.high, b.high), std::max(a.growth, b.growth),
            a.stamped || b.stamped};
}

Shape union_of(const std::vector<Shape>& shapes) {
    return shapes.empty() ? Shape() : shape_from(join_all(shapes));
}

Shape intersect(const Shape& a, const Shape& b) {
    return smooth_intersect(a, b, 0);
}

Shape subtract(const Shape& a, const Shape& b) {
    return smooth_subtract(a, b, 0);
}

Shape smooth_union(const Shape& a, const Shape& b, double width) {
    if (Checks checks("smooth_union"); checks.size("the width", width).failed())
        return failed_shape(checks.error());
    ShapeData data = join(data_of(a), data_of(b));
    if (width == 0) return shape_from(std::move(data));
    if (data.extent.stamped) return refuse_stamp("smooth_union");
    data.distance = smooth_min(a.distance(), b.distance(), width);
    data.material = data.nearest_material;
    data.solid_distance = smooth_min(max(data_of(a).solid_distance, -data_of(b).fluid_distance),
                                     data_of(b).solid_distance, width);
    data.extent = data.extent.grown(width / 4);
    return shape_from(std::move(data));
}

Shape smooth_intersect(const Shape& a, const Shape& b, double width) {
    if (Checks checks("smooth_intersect"); checks.size("the width", width).failed())
        return failed_shape(checks.error());
    if (width > 0 && hull(data_of(a).extent, data_of(b).extent).stamped)
        return refuse_stamp("smooth_intersect");
    return cut(a, b.distance(), width, overlap(data_of(a).extent, data_of(b).extent));
}

Shape smooth_subtract(const Shape& a, const Shape& b, double width) {
    if (Checks checks("smooth_subtract"); checks.size("the width", width).failed())
        return failed_shape(checks.error());
    Extent extent = data_of(a).extent;
    extent.stamped = extent.stamped || data_of(b).extent.stamped;
    return width > 0 && extent.stamped ? refuse_stamp("smooth_subtract")
                                       : cut(a, -b.distance(), width, extent);
}

Shape Shape::shell(double thickness) const {
    if (Checks checks("shell"); checks.size("the thickness", thickness).failed())
        return failed_shape(checks.error());
    if (data_->extent.stamped) return refuse_stamp("shell");
    // A wall thinner than a cell would be full of holes.
    return cut(*this, -distance() - max(thickness, blur()), 0, data_->extent);
}

}  // namespace karst::field
