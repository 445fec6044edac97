#include "navigation/tiles/voxel_window.h"

#include "karst/voxel/chunk_source.h"
#include "voxel/cells.h"
#include "voxel/nearness.h"
#include "voxel/section_masks.h"

namespace karst::navigation {

VoxelWindow::VoxelWindow(const Box& box, const Rules& rules,
                         const std::function<SharedChunk(ChunkPos)>& chunk_at)
    : box_(box),
      rules_(rules),
      first_chunk_(chunk_of(box.min)),
      chunk_counts_(chunk_of(box.max - glm::ivec3(1)) - first_chunk_ + 1) {
    for_each_cell(box, chunk_side, [&](VoxelPos corner) {
        chunks_.push_back(chunk_at(chunk_of(corner)));
        if (!chunks_.back() && Box::world().contains(corner))
            unloaded_.push_back(Box::cube(corner, chunk_side));
    });
    for_each_cell(box, section_side, [&](VoxelPos corner) { survey(corner); });
}

void VoxelWindow::survey(VoxelPos section_corner) {
    uniform_ = uniform_ && voxel(section_corner) == voxel(box_.min);
    const Chunk* const found = chunk(section_corner);
    if (found == nullptr) {
        has_costs_ = true;
        return;
    }
    const int index = section_holding(section_corner);
    for (const Channel* const channel : {&found->ids, &found->liquid}) {
        uniform_ = uniform_ && channel->section(index).uniform();
        for_each_value(channel->section(index), [&](MaterialId id) {
            const MaterialRule& rule = rules_.of(id);
            has_liquid_ = has_liquid_ || rule.matter == Matter::liquid;
            has_boxes_ = has_boxes_ || rule.matter == Matter::boxes;
            has_costs_ = has_costs_ || rule.cost != plain_cost;
            has_unknown_material_ = has_unknown_material_ || id >= rules_.materials.size();
        });
    }
    uniform_ = uniform_ && found->fill.section(index).uniform() &&
               (!rules_.smooth || found->nearness.section(index).is(0));
}

Voxel VoxelWindow::voxel(VoxelPos p) const {
    const Chunk* const found = chunk(p);
    if (found == nullptr) return {.matter = Matter::cube, .cost = forbidden_cost};
    const LocalPos local = local_of(p);
    if (!found->has_liquid_levels()) return rules_.voxel(found->ids.get(local), air, 0);
    return rules_.voxel(found->ids.get(local), found->liquid.get(local), found->fill.get(local));
}

float VoxelWindow::distance(VoxelPos p) const {
    const Chunk* const found = chunk(p);
    if (found == nullptr) return -max_surface_distance;
    const float nearness = static_cast<float>(found->nearness.get(local_of(p))) / nearness_steps_per_voxel;
    const float magnitude = std::max(max_surface_distance - nearness, 1 / nearness_steps_per_voxel);
    return rules_.of(found->ids.get(local_of(p))).solid() ? -magnitude : magnitude;
}

}  // namespace karst::navigation
