// What all shapes share: construction, the passing on of errors, and bounds. A shape is a few fields and a
// box, as "field/shape_data.h" describes.
#include <glm/common.hpp>

#include "field/shape_data.h"

namespace karst::field {

ShapeData ShapeData::of(const Field& distance, const Extent& extent, MaterialId id) {
    const Field solid = make({.op = Op::solid, .value = static_cast<double>(id)});
    return {distance, id, id, if_negative(solid, distance, far), if_negative(solid, far, distance), extent};
}

Shape failed_shape(const Field& error) {
    return shape_from({.distance = error});
}

Shape refuse_stamp(const char* function) {
    return failed_shape(invalid(
        fmt::format("{}: a stamp has no distance to work with; add it afterwards, with union", function)));
}

std::array<Field, 3> differences(const Field& field, const Field& step) {
    return {field.at(x() + step, y(), z()) - field, field.at(x(), y() + step, z()) - field,
            field.at(x(), y(), z() + step) - field};
}

Field length(const std::array<Field, 3>& v) {
    // x and z are added first, so that their sum is computed once for a column.
    return sqrt(square(v[0]) + square(v[2]) + square(v[1]));
}

Shape shape_from(ShapeData data) {
    return Shape(std::move(data));
}

Shape::Shape() : Shape(ShapeData()) {}

Shape::Shape(ShapeData data) {
    for (const Field* part :
         {&data.material, &data.nearest_material, &data.solid_distance, &data.fluid_distance}) {
        if (data.distance.error().empty() && !part->error().empty()) data.distance = *part;
    }
    // A side with no end stays so, however the box was moved or scaled.
    for (int a = 0; a < 3; ++a) {
        if (data.extent.low[a] < -far / 2) data.extent.low[a] = -far;
        if (data.extent.high[a] > far / 2) data.extent.high[a] = far;
    }
    data.extent.growth = std::min(data.extent.growth, far);
    data_ = std::make_shared<ShapeData>(std::move(data));
}

Field Shape::distance() const {
    return data_->distance;
}

std::string_view Shape::error() const {
    return data_->distance.error();
}

std::optional<Box> Shape::bounds() const {
    const Extent& extent = data_->extent;
    if (extent.empty()) return Box{};
    if (!extent.ends()) return std::nullopt;
    const auto in_world = [](glm::dvec3 p) {
        return VoxelPos::from(glm::clamp(p, -1.0 * world_limit, 1.0 * world_limit));
    };
    return Box{in_world(glm::floor(extent.low)), in_world(glm::ceil(extent.high))};
}

}  // namespace karst::field
