#include "sandbox/editing/aim.h"

#include <glm/common.hpp>
#include <glm/matrix.hpp>

#include "karst/sprite/look_map.h"

namespace karst::app::sandbox {
namespace {

/// Whether two liquids are drawn as one body, with no surface between them, as the waters of two biomes are.
bool liquids_join(const MaterialTable& materials, MaterialId a, MaterialId b) {
    const auto index_of = [&](MaterialId id) {
        return id < materials.size() ? VoxelLook::of(materials[id], {}).joining_index : 0;
    };
    return index_of(a) > 0 && index_of(a) == index_of(b);
}

/// For a point of the world that is on none of the target's voxels.
Aim aim_from_outside(Aim::On on, const Target& target, glm::dvec3 point, glm::dvec3 normal) {
    const Placement& own = target.place().own;
    const glm::dvec3 turned = glm::transpose(own.axes) * normal;
    const glm::dvec3 sizes = glm::abs(turned);
    int axis = sizes.y > sizes.x ? 1 : 0;
    if (sizes.z > sizes[axis]) axis = 2;
    Aim aim{on, own.inverse()(point)};
    aim.normal[axis] = turned[axis] < 0 ? -1 : 1;
    aim.front = voxel_around(aim.point + 0.5 * glm::dvec3(aim.normal));
    aim.voxel = on == Aim::On::plane ? aim.front : aim.front - aim.normal;
    return aim;
}

}  // namespace

Hit first_surface(const Snapshot& voxels, const MaterialTable& materials, const Ray& ray) {
    constexpr int most_borders = 1024;
    Ray onward = ray;
    onward.medium = voxels.material_at(ray.origin);
    Hit hit = voxels.trace(onward);
    for (int borders = 0; hit && onward.medium != air && borders < most_borders; ++borders) {
        const bool joins = hit.model == 0 && liquids_join(materials, onward.medium, hit.material);
        if (hit.material != air && !joins) break;
        // The step past the border grows with the distance, as a hit's rounding does.
        const double left_at = hit.distance * (1 + 1e-6) + 1e-3;
        onward = {ray.at(left_at), ray.direction};
        onward.medium = hit.material;
        hit = voxels.trace(onward);
        hit.distance += static_cast<float>(left_at);
    }
    return hit;
}

VoxelPos voxel_around(glm::dvec3 point) {
    constexpr double edge = world_limit - 8192;  // A tool's reach must fit in an int too.
    return VoxelPos::from(glm::clamp(glm::floor(point), -edge, edge));
}

ObjectRef object_of(const Snapshot& voxels, const Hit& hit) {
    if (!hit || hit.model == 0) return {};
    return {voxels.model(hit.model).instance, voxels.model(hit.model).node};
}

std::optional<Aim> aim_at(const Target& target, const Snapshot& voxels, const Ray& ray,
                          const DrawingPlane& plane) {
    const MaterialTable& materials = target.document().scene().materials;
    Hit hit = plane.only ? Hit() : first_surface(voxels, materials, ray);
    // A model that the eye is inside does not count, or no tool would work on the terrain from there.
    if (hit.model != 0 && hit.face == Face::none)
        hit = first_surface(must(voxels.with_models({})), materials, ray);
    if (!hit || hit.face == Face::none) {
        const std::optional<glm::dvec3> point = meet_plane(ray, plane.axis, plane.level);
        if (!point) return std::nullopt;
        return aim_from_outside(Aim::On::plane, target, *point, glm::dmat3(1)[plane.axis]);
    }
    const glm::dvec3 point = ray.at(hit.distance);
    if (!target.holds(voxels, hit))
        return aim_from_outside(Aim::On::other, target, point, voxels.normal(hit));
    const glm::ivec3 normal = normal_of(hit.face);
    return Aim{Aim::On::target, target.place().own.inverse()(point), hit.voxel, hit.voxel + normal, normal,
               hit.material};
}

std::optional<Aim> aim_in_plane_of(const Aim& first, const Target& target, const Ray& ray) {
    const Placement back = target.place().own.inverse();
    const int axis = first.axis();
    const std::optional<glm::dvec3> point = meet_plane(
        {back(ray.origin), glm::normalize(back.axes * glm::dvec3(ray.direction))}, axis, first.point[axis]);
    if (!point) return std::nullopt;
    glm::ivec3 way = voxel_around(*point) - first.voxel;
    way[axis] = 0;
    return Aim{first.on, *point, first.voxel + way, first.front + way, first.normal, first.material};
}

}  // namespace karst::app::sandbox
