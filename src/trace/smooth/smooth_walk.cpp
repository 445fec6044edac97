// Starts the walk of a ray among the cells of a smooth terrain, and describes the point that it hits.
#include "trace/smooth/smooth_walk.h"

#include <glm/geometric.hpp>

#include "trace/cell_walk.h"
#include "trace/models/model_layer.h"
#include "trace/walk.h"

namespace karst {

Hit meet_smooth_surface(const Accel& accel, ShapeTable shapes, const Ray& ray, Hit hit,
                        const Snapshot* terrain) {
    if (ray.medium == air && !hit) return hit;
    if (ray.medium != air) {
        const std::optional<Walk> walk = begin_walk(accel, ray);
        if (!walk) return answer_without_walk(ray);
        hit = walk_hit(accel, *walk, walk->start, walk->axis, 0, air);
    }
    return walk_cells(accel, shapes, ray, hit, terrain);
}

const Accel& accel_of(const Snapshot& voxels, std::uint32_t model) {
    return model != 0 ? *model_layer_of(voxels)->parts()[model - 1].accel : accel_of(voxels);
}

SmoothPoint smooth_point(const Snapshot& voxels, const Hit& hit, glm::dvec3 near) {
    const Accel& accel = accel_of(voxels, hit.model);
    const ModelLayer::Part* const part =
        hit.model != 0 ? &model_layer_of(voxels)->parts()[hit.model - 1] : nullptr;
    if (part != nullptr) near = part->inverse_axes * (near - part->placed.origin);
    const glm::ivec3 p = hit.voxel - accel.origin;
    const Accel::Cell cell = accel.find(p);
    const shell::SectionNode node = &accel.words[cell.node];
    const int solid = shell::shell_materials_of(node, accel.entry(cell, p)).solid;
    const glm::dvec3 corner(hit.voxel.vec() >> cell.level << cell.level);
    const auto width = static_cast<float>(1 << cell.level);
    const shell::ShellPoint found = shell::shell_point(node, p >> cell.level & (section_side - 1), hit.part,
                                                       solid, glm::vec3(near - corner) / width);
    const float side = hit.material == solid ? 1 : -1;
    const glm::dvec3 point = corner + glm::dvec3(found.point * width);
    SmoothPoint at{point,
                   side * found.facet,
                   side * found.normal,
                   found.lift * (side > 0 ? width : 0),
                   width,
                   found.materials,
                   found.weights,
                   point,
                   side * found.normal};
    if (part == nullptr) return at;
    const glm::dvec3 stretched = glm::dvec3(at.facet) * part->inverse_axes;
    at.point = part->placed.axes * point + part->placed.origin;
    at.facet = glm::normalize(stretched);
    at.normal = glm::normalize(glm::dvec3(at.normal) * part->inverse_axes);
    at.lift = part->placed.axes * glm::dvec3(at.lift);
    at.cell_width = static_cast<float>(width / glm::length(stretched));
    return at;
}

}  // namespace karst
