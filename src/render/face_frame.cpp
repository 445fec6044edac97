#include "render/face_frame.h"

#include "trace/model_layer.h"

namespace karst {

glm::dvec3 hit_point_on_model(const Snapshot& voxels, const Ray& ray, const Hit& hit, Side side) {
    // In the model's voxels: more than the rounding of a position at the world's edge, at the least scale.
    constexpr double gap = 1.0 / (1 << 10);
    const ModelLayer::Part& part = voxels.model_layer()->parts()[hit.model - 1];
    const glm::dvec3 corner(hit.voxel.vec());
    const glm::dvec3 offset =
        ray.origin - part.placed.origin + glm::dvec3(ray.direction) * double{hit.distance};
    glm::dvec3 within = glm::clamp(part.inverse_axes * offset - corner, gap, 1 - gap);
    const int axis = static_cast<int>(hit.face) / 2;
    const int outwards = normal_of(hit.face)[axis];
    within[axis] = std::max(outwards, 0) + outwards * (side == Side::before ? gap : -gap);
    return part.placed.axes * (corner + within) + part.placed.origin;
}

}  // namespace karst
