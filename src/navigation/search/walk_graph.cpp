#include "navigation/search/walk_graph.h"

namespace karst::navigation {

std::uint32_t WalkGraph::slot_at(glm::ivec3 tile_position) {
    if (const std::uint32_t known = slot_numbers_.get(tile_position); known != PositionMap::none)
        return known;
    const auto number = static_cast<std::uint32_t>(slots_.size());
    slots_.push_back({reader_.walk_tile(tile_position), reader_.grid().cells_of(tile_position).min,
                      static_cast<Node>(page_slots_.size()) << node_page_shift});
    slot_numbers_.set(tile_position, number);
    const WalkTile& tile = *slots_.back().tile;
    page_slots_.resize(page_slots_.size() + (tile.own_count + node_page_size - 1) / node_page_size, number);
    // A tile with few stances takes about as long to build.
    spent_ += std::max(tile.own_count, 2 * node_page_size);
    met_unloaded_ = met_unloaded_ || !tile.borders_unloaded.empty();
    return number;
}

bool WalkGraph::borders_unloaded(Node node) const {
    const Slot& slot = slots_[slot_of(node)];
    return !slot.tile->borders_unloaded.empty() && slot.tile->borders_unloaded[node - slot.first];
}

Node WalkGraph::resolve(std::uint32_t from_slot, const Stance& ghost) {
    const int voxel_y = ghost.floor >> std::countr_zero(unsigned{height_unit});
    const VoxelPos cell = slots_[from_slot].corner + glm::ivec3(ghost.x, voxel_y, ghost.z);
    const std::uint32_t number = slot_at(reader_.grid().holding(cell));
    const Slot& slot = slots_[number];
    const glm::ivec3 local = cell - slot.corner;
    const int floor = ghost.floor + (local.y - voxel_y) * height_unit;
    const int column = local.z * TileGrid::side + local.x;
    for (Node i = slot.tile->columns[column]; i < slot.tile->columns[column + 1]; ++i) {
        if (slot.tile->stances[i].floor == floor) return slot.first + i;
    }
    return no_node;
}

void WalkGraph::add_nodes_in(const Box& column, std::vector<Node>& out) {
    for_each_voxel(reader_.grid().meeting(column), [&](VoxelPos tile_position) {
        const std::uint32_t number = slot_at(tile_position.vec());
        const Slot& slot = slots_[number];
        const glm::ivec3 local = column.min - slot.corner;
        const int index = local.z * TileGrid::side + local.x;
        for (Node i = slot.tile->columns[index]; i < slot.tile->columns[index + 1]; ++i) {
            const int y = slot.corner.y + slot.tile->stances[i].floor / height_unit;
            if (y >= column.min.y && y < column.max.y) out.push_back(slot.first + i);
        }
    });
}

}  // namespace karst::navigation
