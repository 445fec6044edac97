// A floor of voxels. Meshes get lamplight only on the terrain, and the real-time renderer caches light by the
// voxel, so the part near the model is terrain. A stretched model is far cheaper for the rest.
#include "karst/scene/floor.h"

#include <algorithm>
#include <glm/common.hpp>

#include "core/fail.h"
#include "core/ranges.h"
#include "karst/voxel/edit_view.h"

namespace karst {
namespace {

constexpr int far_floor_voxels = 64;
constexpr double least_stretch = 256, most_stretch = 1000;
// The far floor lies this much lower, so that the near one hides it.
constexpr double far_floor_drop = 1.0 / 64;
// The most that the near floor reaches from its middle.
constexpr double near_floor_reach = 1024;

}  // namespace

Result<> add_floor(Scene& scene, std::span<Volume> terrain, const Box& under, const Floor& floor) {
    if (const Result<> checked =
            check_range("the floor's height", floor.height, 2.0 - world_limit, world_limit);
        !checked)
        return checked;
    Material material{.name = "floor", .color = floor.color};
    while (scene.materials.find(material.name)) material.name += '+';
    const Result<MaterialId> id = scene.materials.add(material);
    if (!id) return pass_on(id);

    const glm::dvec3 size(under.size());
    const glm::dvec3 middle = glm::floor(glm::dvec3(under.min.vec()) + size / 2.0);
    const double widest = std::max({size.x, size.y, size.z});
    const double reach = std::min(widest + 32, near_floor_reach);
    const auto corner = [&](double side, int y) {
        const glm::dvec3 point = glm::clamp(middle + side * reach, -1.0 * world_limit, 1.0 * world_limit);
        return VoxelPos{static_cast<int>(point.x), y, static_cast<int>(point.z)};
    };
    const Box near{corner(-1, floor.height - 1), corner(1, floor.height)};
    for (Volume& volume : terrain) {
        EditView view = volume.edit(near);
        view.fill(near, *id);
        volume.commit(view);
    }

    constexpr int half = far_floor_voxels / 2;
    const Box tile{{-half, -1, -half}, {half, 0, half}};
    Volume far;
    EditView view = far.edit(tile);
    view.fill(tile, *id);
    far.commit(view);
    const double stretch = std::clamp(widest, least_stretch, most_stretch);
    const Pose pose{.position = {middle.x, floor.height - far_floor_drop, middle.z},
                    .scale = {stretch, 1, stretch}};
    return scene.models.place({scene.models.add(std::move(far)), pose}).map([](InstanceId) {});
}

}  // namespace karst
