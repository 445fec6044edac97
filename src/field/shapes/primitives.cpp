// The basic shapes, each as a signed distance and a bounding box. The distances of the solids are exact, but
// for the cone's, which is too small beyond its rim and tip. A height field gives only the vertical distance,
// and a stamp of voxels gives little more than a sign.
#include <glm/common.hpp>

#include "field/shape_data.h"

namespace karst::field {
namespace {

Shape primitive(const Checks& checks, const Field& distance, const Extent& extent) {
    return checks.failed() ? failed_shape(checks.error()) : shape_from(ShapeData::of(distance, extent));
}

Field from_axis() {
    return sqrt(square(x()) + square(z()));
}

/// From how far a point is beyond each pair of sides.
Field box_distance(const std::array<Field, 3>& beyond) {
    const auto& [dx, dy, dz] = beyond;
    return length({max(dx, 0), max(dy, 0), max(dz, 0)}) + min(max(max(dx, dz), dy), 0);
}

Shape below(const Field& height, double top) {
    ShapeData data = ShapeData::of(y() - height, {.high = {far, top, far}});
    data.is_height = true;
    return shape_from(std::move(data));
}

}  // namespace

Shape sphere(double radius) {
    if (Checks checks("sphere"); checks.size("the radius", radius).failed())
        return failed_shape(checks.error());
    ShapeData data = ShapeData::of(length({x(), y(), z()}) - radius, Extent::around(glm::dvec3(radius)));
    data.ball = {glm::dvec3(0), radius, 1};
    return shape_from(std::move(data));
}

Shape box(double x, double y, double z) {
    return primitive(
        Checks("box").size("the width", x).size("the height", y).size("the depth", z),
        box_distance({abs(field::x()) - x / 2, abs(field::y()) - y / 2, abs(field::z()) - z / 2}),
        Extent::around(glm::dvec3(x, y, z) / 2.0));
}

Shape cylinder(double radius, double height) {
    return primitive(Checks("cylinder").size("the radius", radius).size("the height", height),
                     box_distance({from_axis() - radius, abs(y()) - height / 2, -far}),
                     Extent::around({radius, height / 2, radius}));
}

Shape capsule(double radius, double height) {
    return primitive(
        Checks("capsule").size("the radius", radius).within("the height", height, 2 * radius, largest_size),
        length({x(), max(abs(y()) - (height / 2 - radius), 0), z()}) - radius,
        Extent::around({radius, height / 2, radius}));
}

Shape cone(double radius, double height) {
    const double slant = std::sqrt(radius * radius + height * height);
    const Field side = from_axis() * (height / slant) + (y() - height / 2) * (radius / slant);
    return primitive(
        Checks("cone").size("the radius", radius).within("the height", height, 1e-6, largest_size),
        max(max(side, from_axis() - radius), abs(y()) - height / 2),
        Extent::around({radius, height / 2, radius}));
}

Shape torus(double ring_radius, double tube_radius) {
    const double outer = ring_radius + tube_radius;
    return primitive(
        Checks("torus").size("the ring's radius", ring_radius).size("the tube's radius", tube_radius),
        length({from_axis() - ring_radius, y(), 0}) - tube_radius,
        Extent::around({outer, tube_radius, outer}));
}

Shape plane(double height) {
    Checks checks("plane");
    return checks.offset("the height", height).failed() ? failed_shape(checks.error())
                                                        : below(height, height);
}

Shape heightfield(const Field& height) {
    return below(height.at(x(), 0, z()), far);
}

Shape implicit(const Field& distance) {
    return shape_from(ShapeData::of(distance, {}));
}

Shape stamp(Volume volume) {
    const auto voxels = std::make_shared<Stamp>(std::move(volume));
    const Box bounds = voxels->bounds;
    if (bounds.empty()) return {};
    const glm::dvec3 low(bounds.min.vec());
    const glm::dvec3 high(bounds.max.vec());
    const glm::dvec3 middle = (low + high) / 2.0;
    const glm::dvec3 half = high - middle;
    const Field id = make({.op = Op::stamp, .arguments = {x(), y(), z()}, .stamp = voxels});
    const Field to_box = box_distance(
        {abs(x() - middle.x) - half.x, abs(y() - middle.y) - half.y, abs(z() - middle.z) - half.z});
    const Field distance = if_negative(id - 0.5, max(to_box, 0.5), -0.5);
    ShapeData data{distance, id, id, distance, far, {low, high, 1, true}};
    const glm::dvec3 corner = glm::max(-low, high);
    data.voxels = {voxels, voxels, std::sqrt(corner.x * corner.x + corner.z * corner.z)};
    return shape_from(std::move(data));
}

Shape shape_of(const Voxels& voxels) {
    const auto id_in = [](const std::shared_ptr<const Stamp>& stamp) {
        return make({.op = Op::stamp, .arguments = {x(), y(), z()}, .stamp = stamp});
    };
    const Field fine = id_in(voxels.fine);
    const Field id =
        voxels.coarse == voxels.fine ? fine : if_negative(3 - blur(), id_in(voxels.coarse), fine);
    const Field distance = if_negative(id - 0.5, far, -far);
    const Box bounds = enclosing(voxels.fine->bounds, voxels.coarse->bounds);
    ShapeData data{distance, id, id, distance, far, {bounds.min.vec(), bounds.max.vec(), 1, true}};
    data.voxels = voxels;
    return shape_from(std::move(data));
}

}  // namespace karst::field
