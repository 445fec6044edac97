// Finds where a path goes on from, after it hits a block's shape, a liquid's level, a model or the smooth
// surface. The hit is snapped to its rectangle and, where that plane is not exact, moved just off it, so that
// the next ray cannot hit the same face.
#include "render/path/face_frame.h"

#include "trace/models/model_layer.h"
#include "trace/shapes/block_shapes.h"
#include "trace/smooth/smooth_walk.h"

namespace karst {

glm::dvec3 hit_point_on_patch(const Snapshot& voxels, const Ray& ray, const Hit& hit, Side side) {
    if (is_on_triangle(voxels, hit)) {
        const SmoothPoint at = smooth_point(voxels, hit, ray.at(hit.distance));
        return at.point + (side == Side::before ? at.gap() : -at.gap());
    }
    const FacePatch patch = patch_of(voxels, ray, hit);
    const glm::dvec3 corner(hit.voxel.vec());
    const glm::dvec3 travelled = glm::dvec3(ray.direction) * double{hit.distance};
    const glm::dvec3 aside = side == Side::before ? patch.normal : -patch.normal;
    if (hit.model == 0) {
        const double gap = hit.part >= first_diagonal ? face_inset / 2 : 0;
        return corner + (patch.nearest(ray.origin - corner + travelled, face_inset) + gap * aside);
    }
    // In the model's voxels: more than the rounding of a position at the world's edge, at the least scale.
    constexpr double gap = 1.0 / (1 << 10);
    const ModelLayer::Part& part = model_layer_of(voxels)->parts()[hit.model - 1];
    const glm::dvec3 within = part.inverse_axes * (ray.origin - part.placed.origin + travelled) - corner;
    return part.placed.axes * (corner + patch.nearest(within, gap) + gap * aside) + part.placed.origin;
}

}  // namespace karst
