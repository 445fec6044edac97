#include <deque>
#include <set>

#include "brush/brushes.h"
#include "voxel/section_masks.h"

namespace karst {
namespace {

/// The voxels that a flood has reached.
class Reached {
public:
    Reached(EditBuffer& buffer, MaterialId material) : buffer_(buffer), material_(material) {}

    /// Marks a voxel that is of the material. False if it is not, or was marked already.
    bool claim(VoxelPos p) {
        const VoxelPos corner = VoxelPos::from(p.vec() & -section_side);
        if (last_ == nullptr || last_->first != corner) last_ = &section_at(corner);
        const int index = Section::index_of(p.x, p.y, p.z);
        const std::uint64_t bit = std::uint64_t{1} << index % 64;
        if ((last_->second.open[index / 64] & bit) == 0) return false;
        last_->second.open[index / 64] &= ~bit;
        last_->second.reached[index / 64] |= bit;
        return true;
    }

    void fill(MaterialId id) {
        for (const auto& [corner, masks] : sections_) {
            if (masks.reached == VoxelMask()) continue;
            Chunk chunk = buffer_.get(chunk_of(corner));
            Channel::Sections sections = chunk.ids.sections();
            Section& section = sections[child_index(corner.x, corner.y, corner.z, 4)];
            section = section.with(masks.reached, id);
            chunk.ids = Channel(std::move(sections));
            buffer_.set(chunk_of(corner), std::move(chunk));
        }
    }

private:
    struct Masks {
        VoxelMask open, reached;
    };

    std::pair<const VoxelPos, Masks>& section_at(VoxelPos corner) {
        const auto [entry, is_new] = sections_.try_emplace(corner);
        if (!is_new) return *entry;
        chunks_.insert(chunk_of(corner));
        if (chunks_.size() > max_sculpt_chunks)
            throw_error(ErrorCode::too_large,
                        "the flood spreads over more than {} chunks; is the space closed?",
                        max_sculpt_chunks);
        entry->second.open =
            mask_of(buffer_.get(chunk_of(corner)).ids.section(child_index(corner.x, corner.y, corner.z, 4)),
                    material_);
        return *entry;
    }

    EditBuffer& buffer_;
    MaterialId material_;
    std::map<VoxelPos, Masks> sections_;
    std::set<ChunkPos> chunks_;
    std::pair<const VoxelPos, Masks>* last_ = nullptr;
};

}  // namespace

void flood_fill(EditBuffer& buffer, VoxelPos start, MaterialId id, const FloodOptions& options) {
    const Box within = intersection(options.within, Box::world());
    if (!within.contains(start))
        throw Exception(ErrorCode::invalid_argument, "the flood starts outside its box");
    const MaterialId material = buffer.get(chunk_of(start)).ids.get(local_of(start));
    if (material == id) return;
    Reached reached(buffer, material);
    reached.claim(start);
    std::size_t count = 0;
    for (std::deque front{start}; !front.empty(); front.pop_front()) {
        if (++count > options.max_voxels)
            throw_error(ErrorCode::too_large, "the flood reaches more than {} voxels; is the space closed?",
                        options.max_voxels);
        for (int face = 0; face < 6; ++face) {
            const VoxelPos next = front.front() + normal_of(static_cast<Face>(face));
            if (within.contains(next) && reached.claim(next)) front.push_back(next);
        }
    }
    reached.fill(id);
}

}  // namespace karst
