#include "voxel/graph/grid_transform.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace karst {

std::optional<GridTransform> GridTransform::of(const Placement& placement) {
    // The bound also turns away NaN, and keeps the conversion to integers defined.
    const auto is_whole = [](glm::dvec3 v) {
        return glm::all(glm::lessThan(glm::abs(v), glm::dvec3(1e15))) &&
               glm::all(glm::lessThan(glm::abs(v - glm::round(v)), glm::dvec3(1e-6)));
    };
    if (!is_whole(placement.origin)) return std::nullopt;
    GridTransform transform{.shift = glm::round(placement.origin)};
    unsigned reached = 0;  // A bit for each output axis.
    for (std::uint8_t source = 0; source < 3; ++source) {
        const glm::dvec3 image = glm::round(placement.axes[source]);
        if (!is_whole(placement.axes[source]) || glm::dot(image, image) != 1) return std::nullopt;
        const auto axis = static_cast<std::size_t>(glm::dot(glm::abs(image), {0, 1, 2}));
        transform.source_axis[axis] = source;
        transform.negated[axis] = image.x + image.y + image.z < 0;
        reached |= 1U << axis;
    }
    return reached == 7 ? std::optional(transform) : std::nullopt;
}

Pose GridTransform::pose() const {
    glm::dmat3 axes(0);
    for (int a = 0; a < 3; ++a) axes[source_axis[a]][a] = negated[a] ? -1 : 1;
    return pose_of({axes, shift});
}

GridTransform operator*(const GridTransform& outer, const GridTransform& inner) {
    GridTransform product{.shift = outer.map_point(inner.shift)};
    for (int axis = 0; axis < 3; ++axis) {
        product.source_axis[axis] = inner.source_axis[outer.source_axis[axis]];
        product.negated[axis] = outer.negated[axis] != inner.negated[outer.source_axis[axis]];
    }
    return product;
}

}  // namespace karst
