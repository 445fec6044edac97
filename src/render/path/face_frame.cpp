// Finds where a path goes on from, after it hits a block's shape, a liquid's level, a model or the smooth
// surface. The hit is snapped to its rectangle and, where that plane is not exact, moved just off it, so that
// the next ray cannot hit the same face.
#include "render/path/face_frame.h"

#include "trace/models/model_layer.h"
#include "trace/shapes/block_shapes.h"
#include "trace/smooth/smooth_walk.h"

namespace karst {
namespace {

/// In the model's voxels: more than the rounding of a position at the world's edge, at the least scale.
constexpr double gap_in_models = 1.0 / (1 << 10);

/// `on_surface` takes the point of a hit to that from which the path goes on. Both count from the hit's
/// voxel, in the space of its terrain or model.
glm::dvec3 moved_in_voxel(const Snapshot& voxels, const Ray& ray, const Hit& hit, const auto& on_surface) {
    const glm::dvec3 corner(hit.voxel.vec());
    const glm::dvec3 travelled = glm::dvec3(ray.direction) * double{hit.distance};
    if (hit.model == 0) return corner + on_surface(ray.origin - corner + travelled);
    const ModelLayer::Part& part = model_layer_of(voxels)->parts()[hit.model - 1];
    const glm::dvec3 within = part.inverse_axes * (ray.origin - part.placed.origin + travelled) - corner;
    return part.placed.axes * (corner + on_surface(within)) + part.placed.origin;
}

}  // namespace

glm::dvec3 hit_point_on_patch(const Snapshot& voxels, const Ray& ray, const Hit& hit, Side side) {
    if (is_on_triangle(voxels, hit)) {
        const SmoothPoint at = smooth_point(voxels, hit, ray.at(hit.distance));
        return at.point + (side == Side::before ? at.gap() : -at.gap());
    }
    const double sign = side == Side::before ? 1 : -1;
    if (const TracedFace* const face = shape_face_of(voxels, hit)) {
        // The gap clears a face that is back to back with this one.
        const double gap = hit.model != 0 ? gap_in_models : 2 * face_inset;
        return moved_in_voxel(voxels, ray, hit, [&](glm::dvec3 point) {
            return face->nearest(point, 2 * gap) + sign * gap * glm::dvec3(face->geometry.normal);
        });
    }
    const FacePatch patch = patch_of(voxels, ray, hit);
    const double inset = hit.model != 0 ? gap_in_models : face_inset;
    double gap = hit.part >= first_diagonal ? face_inset / 2 : 0;
    if (hit.model != 0) gap = gap_in_models;
    return moved_in_voxel(voxels, ray, hit, [&](glm::dvec3 point) {
        return patch.nearest(point, inset) + sign * gap * patch.normal;
    });
}

}  // namespace karst
