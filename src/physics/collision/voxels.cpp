// Reads the materials and shapes of voxels.
#include "physics/collision/voxels.h"

#include <algorithm>

#include "karst/world/world.h"

namespace karst::physics {

Voxels::Voxels(const World& world)
    : world_(&world), materials_(&world.scene().materials), smooth_(world.scene().smooth) {}

Voxels::Voxels(const Volume& volume, const MaterialTable& materials)
    : volume_(&volume), materials_(&materials) {}

const Chunk* Voxels::find(ChunkPos position) const {
    return world_ != nullptr ? world_->current_chunk(position) : &volume_->chunk(position);
}

bool Voxels::loaded(const Box& region) {
    bool all = true;
    for_each_chunk(region, [&](ChunkPos position) { all = all && chunk(position) != nullptr; });
    return all;
}

std::span<const ShapeBox> Voxels::boxes(MaterialId id) const {
    static const ShapeBox cube;
    if (!solid(id)) return {};
    const Material& stuff = material(id);
    return stuff.shape == BlockShape::boxes && !smooth_ ? std::span(stuff.boxes) : std::span(&cube, 1);
}

Voxels::Wetness Voxels::wetness(Vec foot, double height) {
    Wetness found;
    const Box column = Bounds{foot, foot + height * up}.voxels();
    for_each_voxel(column, [&](VoxelPos p) {
        const MaterialId id = get(p);
        if (!liquid(id)) return;
        found.share += (std::min(p.y + 1.0, foot.y + height) - std::max<double>(p.y, foot.y)) / height;
        found.liquid = id;
    });
    return found;
}

}  // namespace karst::physics
