#include "navigation/ground/ground.h"

#include "navigation/tiles/space_tile.h"
#include "navigation/tiles/voxel_window.h"
#include "navigation/tiles/walk_tile.h"
#include "voxel/section_masks.h"

namespace karst::navigation {
namespace {

MaterialId highest_id_in(const Chunk& chunk) {
    MaterialId highest = air;
    for (const Channel* const channel : {&chunk.ids, &chunk.liquid}) {
        for (int s = 0; s < 64; ++s)
            for_each_value(channel->section(s), [&](MaterialId id) { highest = std::max(highest, id); });
    }
    return highest;
}

}  // namespace

SharedChunk GroundReader::chunk(ChunkPos position) {
    if (SharedChunk loaded = ground_.loaded.find(position)) return loaded;
    if (!ground_.on_demand || !Box::world().contains(voxel_at(position))) return nullptr;
    if (const auto known = read_.find(position); known != read_.end()) return known->second;
    const Cache::Request request{
        {Cache::Kind::chunk, position.vec()}, ChunkKey{position}.box(), ground_.version};
    auto found = std::static_pointer_cast<const Chunk>(ground_.cache->find(request));
    if (!found) {
        if (ground_.before_read) ground_.before_read(position);
        found = std::make_shared<const Chunk>(must(ground_.on_demand->read({position})));
        ground_.cache->offer(request, found, sizeof(Chunk) + found->memory_bytes());
    }
    const MaterialId highest = ground_.awaits_materials ? highest_id_in(*found) : air;
    if (highest >= rules().materials.size()) {
        ground_.cache->met_unknown_material = true;
        ground_.cache->awaited_id = highest;
        found = nullptr;
    }
    read_.emplace(position, found);
    return found;
}

template <class Tile>
std::shared_ptr<const Tile> GroundReader::tile(glm::ivec3 position) {
    const Box cells = grid_.cells_of(position);
    const Cache::Request request{
        {Cache::Kind::tile, position}, rules().voxels_around(cells), ground_.version};
    if (auto kept = ground_.cache->find(request))
        return std::static_pointer_cast<const Tile>(std::move(kept));
    const VoxelWindow window(request.voxels, rules(), [&](ChunkPos at) { return chunk(at); });
    if (window.has_unknown_material()) ground_.cache->met_unknown_material = true;
    auto built = std::make_shared<const Tile>(window, cells);
    ground_.cache->offer(request, built, built->memory_bytes());
    return built;
}

std::shared_ptr<const WalkTile> GroundReader::walk_tile(glm::ivec3 position) {
    return tile<WalkTile>(position);
}

std::shared_ptr<const SpaceTile> GroundReader::space_tile(glm::ivec3 position) {
    return tile<SpaceTile>(position);
}

}  // namespace karst::navigation
