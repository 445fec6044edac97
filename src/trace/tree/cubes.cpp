// Finds all voxels of chosen materials by descending the trees, which is how renderers list their emitters. A
// section whose palette has none of them is skipped.
#include "trace/tree/accel.h"

#include <algorithm>

namespace karst {
namespace {

struct CubeSearch {
    const Accel& accel;
    const std::function<bool(MaterialId)>& wanted;
    const std::function<void(const Box&, MaterialId)>& visit;

    void offer(VoxelPos corner, int side, MaterialId id) const {
        if (id != air && wanted(id)) visit(Box::cube(corner, side), id);
    }

    [[nodiscard]] bool wants_any_of(int section) const {
        const std::int32_t* const palette = &accel.words[section + accel.words[section + section_palette]];
        return std::any_of(palette, palette + palette[-1],
                           [&](std::int32_t id) { return id != air && wanted(static_cast<MaterialId>(id)); });
    }

    /// `word` is in `node`, and stands for a cell 2^shift wide.
    void search(std::int32_t word, int node, glm::ivec3 offset, int shift) const {
        if (word >= 0 && shift > chunk_shift) return;
        if (word >= chunk_word && word < solid_word && Accel::level_of(word) == 0)
            search(-1, Accel::root_of(word) - 1, offset, shift);
        if (word >= solid_word)
            offer(accel.origin + offset, 1 << shift, static_cast<MaterialId>(word & material_bits));
        if (word >= 0) return;
        const int child = node - word;
        if (shift == 4 && !wants_any_of(child)) return;
        for (int i = 0; i < 64; ++i) {
            if (shift <= 2) {
                offer(accel.origin + (offset + child_offset(i)), 1, material_of(word, &accel.words[node], i));
            } else {
                search(accel.words[child + i], child, offset + (child_offset(i) << (shift - 2)), shift - 2);
            }
        }
    }
};

}  // namespace

void for_each_cube(const Accel& accel, const std::function<bool(MaterialId)>& wanted,
                   const std::function<void(const Box&, MaterialId)>& visit) {
    const CubeSearch cubes{accel, wanted, visit};
    for_each_voxel(Box::cube({}, 1 << accel.grid_shift), [&](VoxelPos cell) {
        const glm::ivec3 offset = cell.vec() << accel.cell_shift;
        cubes.search(accel.words[accel.grid_index(offset)], accel.grid, offset, accel.cell_shift);
    });
}

void for_each_cube(const Accel& accel, const ChunkTree& chunk, const std::function<bool(MaterialId)>& wanted,
                   const std::function<void(const Box&, MaterialId)>& visit) {
    CubeSearch{accel, wanted, visit}.search(-1, chunk.root - 1, chunk.key.box().min - accel.origin,
                                            chunk_shift);
}

void for_each_wet_voxel(const Accel& accel, const ChunkTree& chunk,
                        const std::function<bool(MaterialId)>& wanted,
                        const std::function<void(VoxelPos, LiquidLevel)>& visit) {
    for (int s = 0; s < 64 && chunk.is_wet; ++s) {
        if (accel.words[chunk.root + s] >= 0) continue;
        const std::int32_t* const node = &accel.words[chunk.root - accel.words[chunk.root + s]];
        const std::int32_t* const palette = node + node[section_palette];
        const int size = palette[-1];
        bool any = false;
        for (int i = 0; i < size && !any; ++i)
            any = (palette[i] & wet_flag) != 0 && wanted(static_cast<MaterialId>(palette[size + i]));
        const VoxelPos corner = chunk.key.box().min + child_offset(s) * section_side;
        for (int index = 0; any && index < Section::voxel_count; ++index) {
            if ((entry_of(node[index / 64], node, index % 64) & wet_flag) == 0) continue;
            const LiquidLevel level = LeafMaterials(node, node[index / 64]).level(index % 64);
            if (wanted(level.liquid)) visit(corner + Section::offset_of(index), level);
        }
    }
}

}  // namespace karst
