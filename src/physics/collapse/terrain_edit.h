// Writes whole sections of the terrain, where it is loaded.
#pragma once

#include "physics/collapse/context.h"
#include "physics/collapse/task.h"
#include "voxel/overlay.h"

namespace karst::physics::collapse {

/// The world's chunks that meet a box and are loaded.
[[nodiscard]] Volume loaded_terrain(const World& world, const Box& box);
void count_voxels(VoxelCounts& counts, const Section& ids, const SectionBits& voxels);

/// One commit's worth of changes to sections, which must be loaded. Failures throw.
class TerrainEdit {
public:
    explicit TerrainEdit(World& world) : edit(world.edit()), world_(world) {}

    /// As it is so far.
    [[nodiscard]] ChunkSection get(SectionPos section) { return chunk(section).get(index_in_chunk(section)); }
    void set(SectionPos section, ChunkSection to) {
        chunk(section).set(index_in_chunk(section), std::move(to));
    }
    void set_nearness(SectionPos section, Section to) {
        chunk(section).nearness[index_in_chunk(section)] = std::move(to);
    }
    /// Takes voxels out, and returns their data. A liquid that shared one of them stays.
    VoxelData clear(const SparseBits& voxels);
    /// Writes the sections to `edit`, which is then ready to commit. With `mend`, the distances of a smooth
    /// world are solved again around what has changed.
    void finish(bool mend = false);

    Edit edit;

private:
    ChunkSections& chunk(SectionPos section);

    World& world_;
    std::map<ChunkPos, ChunkSections> chunks_;
};

/// Destroys those of the voxels that are solid, as one commit, and reports them. Returns the work.
Work crush_terrain(Context& context, const SparseBits& voxels, const Cause& cause, CollapseEvent::Kind kind);

}  // namespace karst::physics::collapse
