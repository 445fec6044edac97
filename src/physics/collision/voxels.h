// Reading voxels for collision.
#pragma once

#include <memory>
#include <span>

#include "karst/voxel/chunk.h"
#include "karst/voxel/material.h"
#include "physics/collision/distance_field.h"
#include "physics/collision/geometry.h"
#include "voxel/cells.h"

namespace karst {
class Volume;
class World;
}  // namespace karst

namespace karst::physics {

/// Reads a world's or a volume's voxels where they lie. It must not outlast a change to them.
class Voxels {
public:
    explicit Voxels(const World& world);
    Voxels(const Volume& volume, const MaterialTable& materials);

    /// Null where nothing is loaded.
    [[nodiscard]] const Chunk* chunk(ChunkPos position) {
        if (position != last_position_) last_ = find(last_position_ = position);
        return last_;
    }
    [[nodiscard]] bool loaded(const Box& region);
    /// Air where nothing is loaded.
    [[nodiscard]] MaterialId get(VoxelPos p) {
        const Chunk* const found = chunk(chunk_of(p));
        return found != nullptr ? found->ids.get(local_of(p)) : air;
    }
    [[nodiscard]] MaterialId at(Vec point) { return get(Bounds{point, point}.voxels().min); }

    [[nodiscard]] const MaterialTable& materials() const { return *materials_; }
    /// An id that the table lacks has the default material.
    [[nodiscard]] const Material& material(MaterialId id) const {
        static const Material unknown;
        return id < materials_->size() ? (*materials_)[id] : unknown;
    }
    [[nodiscard]] bool solid(MaterialId id) const {
        return id != air && material(id).state == MatterState::solid;
    }
    [[nodiscard]] bool liquid(MaterialId id) const { return material(id).state == MatterState::liquid; }
    /// Whether the solid is bounded by distances, and not by the faces of its voxels.
    [[nodiscard]] bool smooth() const { return smooth_; }

    /// The solid parts of a voxel.
    [[nodiscard]] std::span<const ShapeBox> boxes(MaterialId id) const;

    /// A cell of the smooth surface's field, by its lowest voxel. It is valid until the next call.
    [[nodiscard]] const FieldCell& field_cell(VoxelPos first) {
        if (!field_) field_ = std::make_unique<FieldCache>();
        return field_->cell(first, *this);
    }

private:
    [[nodiscard]] const Chunk* find(ChunkPos position) const;

    const World* world_ = nullptr;
    const Volume* volume_ = nullptr;
    const MaterialTable* materials_;
    bool smooth_ = false;
    ChunkPos last_position_{world_limit, 0, 0};  // No chunk's.
    const Chunk* last_ = nullptr;
    std::unique_ptr<FieldCache> field_;
};

/// Calls `visit(ChunkPos)` for each chunk that meets the region.
template <class Visit>
void for_each_chunk(const Box& region, Visit visit) {
    if (region.empty()) return;
    for_each_voxel({VoxelPos::from(chunk_of(region.min).vec()),
                    VoxelPos::from(chunk_of(region.max - glm::ivec3(1)).vec() + 1)},
                   [&](VoxelPos p) { visit(ChunkPos::from(p.vec())); });
}

}  // namespace karst::physics
