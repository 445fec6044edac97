// Reads the materials and shapes of voxels.
#include "physics/collision/voxels.h"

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

}  // namespace karst::physics
