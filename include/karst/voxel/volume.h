#pragma once

#include <span>
#include <vector>

#include "karst/core/box.h"
#include "karst/core/result.h"
#include "karst/voxel/chunk.h"
#include "karst/voxel/detail/chunk_map.h"
#include "karst/voxel/liquid.h"

namespace karst {

class EditView;

/// Sparse voxels anywhere in the world; what was never set is air. A copy shares the voxels' memory and
/// is independent from then on. Any number of threads may read a volume while none writes to it.
class Volume {
public:
    [[nodiscard]] MaterialId get(VoxelPos p) const { return chunks_.get(chunk_of(p)).ids.get(local_of(p)); }

    /// Returns false, and does nothing, outside `Box::world()`. For many voxels an `EditView` is faster.
    bool set(VoxelPos p, MaterialId id);

    /// Voxels from the centre of `p` to the smooth surface, negative inside solid materials. It is
    /// +-`max_surface_distance` far from the surface, and wherever no distance was written.
    [[nodiscard]] float distance(VoxelPos p, const MaterialTable& materials) const;

    [[nodiscard]] Liquid liquid(VoxelPos p, const MaterialTable& materials) const {
        return liquid_in(chunk(chunk_of(p)), local_of(p), materials);
    }

    /// Copies a box out to a dense array: x fastest, then y, then z. Fails if the sizes differ or the box
    /// leaves the world.
    [[nodiscard]] Result<> read(const Box& box, std::span<MaterialId> ids) const;
    /// The reverse of `read`. Air overwrites too.
    [[nodiscard]] Result<> write(const Box& box, std::span<const MaterialId> ids);

    /// Begins an edit of `box`; include "karst/voxel/edit_view.h". Nothing changes until `commit`.
    [[nodiscard]] EditView edit(const Box& box) const;
    /// Applies all that the view wrote, at once. Voxels that it did not write keep their present value.
    void commit(const EditView& view);

    /// Calls `visit(VoxelPos, MaterialId)` for each voxel that is not air, in an order that depends only
    /// on the contents. `visit` must not change the volume.
    template <class Visit>
    void for_each_solid(Visit visit) const {
        for_each_section([&](VoxelPos corner, const Section& section) {
            section.for_each_nonzero(
                [&](int index, MaterialId id) { visit(corner + Section::offset_of(index), id); });
        });
    }
    /// The same with `visit(VoxelPos corner, const Section&)`, for each section that is not all air.
    template <class Visit>
    void for_each_section(const Visit& visit) const {
        for (const ChunkPos position : chunk_positions()) chunk(position).for_each_section(position, visit);
    }

    /// A copy that is air outside `region`.
    [[nodiscard]] Volume cropped(const Box& region) const;

    /// A copy with `ids[id]` in place of each id. Air stays, and so do those past the end of `ids`.
    [[nodiscard]] Volume remapped(std::span<const MaterialId> ids) const;

    /// The tight box of all that is not air. It looks at every chunk.
    [[nodiscard]] Box bounds() const;

    /// The chunks that are not empty, in ascending order.
    [[nodiscard]] std::vector<ChunkPos> chunk_positions() const;
    /// Valid until the volume changes.
    [[nodiscard]] const Chunk& chunk(ChunkPos position) const { return chunks_.get(position); }
    /// `position` must lie in the world.
    void set_chunk(ChunkPos position, Chunk chunk) { chunks_.set(position, std::move(chunk)); }

    /// Heap bytes, those shared with copies included.
    [[nodiscard]] std::size_t memory_bytes() const;

    /// By their voxels, distances and liquids. What they share costs almost nothing to compare.
    friend bool operator==(const Volume& a, const Volume& b);

private:
    detail::ChunkMap chunks_;
};

}  // namespace karst
