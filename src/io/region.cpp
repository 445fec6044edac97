#include "io/region.h"

#include <algorithm>
#include <glm/common.hpp>
#include <set>

#include "core/fail.h"
#include "io/large_worlds.h"
#include "voxel/graph/flatten.h"

namespace karst::io {
namespace {

InstanceId root_of(const Models& models, InstanceId id) {
    while (models.instances().at(id).parent != InstanceId()) id = models.instances().at(id).parent;
    return id;
}

}  // namespace

Box region_or_all(World& world, const std::optional<Box>& region) {
    if (!region && !must(world.bounds()))
        throw_error(ErrorCode::too_large, "the world has no end, so it needs a region");
    return region.value_or(Box::world());
}

std::vector<Box> extent_of(World& world, const Box& region) {
    if (is_from_minecraft(world)) {
        std::vector<Box> chunks;
        for (const ChunkPos position : must(world.terrain_chunks(region)))
            chunks.push_back(ChunkKey{position}.box());
        return chunks;
    }
    const std::optional<Box> all = must(world.bounds());
    const std::optional<Box> generated = world.scene().shape.bounds();
    if (!all || !generated) return {region};
    std::vector extent{*generated};
    const auto add_edits = [&](const Box& box) {
        if (box.empty()) return;
        for (const ChunkPos position : must(world.volume(box)).chunk_positions())
            extent.push_back(Box::cube(voxel_at(position), chunk_side));
    };
    Box rest = intersection(*all, region);
    for (const auto axis : {&VoxelPos::x, &VoxelPos::y, &VoxelPos::z}) {
        Box below = rest;
        Box above = rest;
        below.max.*axis = std::min(rest.max.*axis, generated->min.*axis);
        above.min.*axis = std::max(rest.min.*axis, generated->max.*axis);
        add_edits(below);
        add_edits(above);
        rest.min.*axis = std::max(rest.min.*axis, generated->min.*axis);
        rest.max.*axis = std::min(rest.max.*axis, generated->max.*axis);
    }
    return extent;
}

std::vector<std::string> drop_models_outside(const Box& region, Models& models) {
    const Models all = models;
    std::set<InstanceId> inside;
    for (const PlacedVolume& placed : must(all.at_frame(0))) {
        if (!intersection(box_in_world(placed), region).empty()) inside.insert(root_of(all, placed.instance));
    }
    int dropped = 0;
    for (const auto& [id, instance] : all.instances()) {
        const VoxelPos origin = VoxelPos::from(glm::floor(glm::clamp(instance.pose.position, -2e9, 2e9)));
        if (instance.parent != InstanceId() || inside.contains(id) || region.contains(origin)) continue;
        must(models.remove(id));
        ++dropped;
    }
    if (dropped == 0) return {};
    // One that is still in use is refused.
    for (const auto& [id, model] : all.models()) static_cast<void>(models.remove(id));
    return {fmt::format("placed models that lie outside the region are left out: {}", dropped)};
}

}  // namespace karst::io
