// Finds the voxels of the shell that have chosen materials, and their triangles, which is how renderers list
// the emitters of a smooth surface. A section whose palette has none of them is skipped.
#include <algorithm>

#include "trace/smooth/smooth_walk.h"

namespace karst {

shell::ShellMaterials materials_in(const Accel& accel, VoxelPos voxel) {
    if (!accel.bounds().contains(voxel)) return {air, air};
    const Accel::Cell cell = accel.find(voxel - accel.origin);
    const std::int32_t entry = accel.entry(cell, voxel - accel.origin);
    if (entry < shell::shell_flag) return {entry & material_bits, entry & material_bits};
    return shell::shell_materials_of(&accel.words[cell.node], entry);
}

void for_each_shell_voxel(const Accel& accel, const ChunkTree& chunk,
                          const std::function<bool(MaterialId)>& wanted,
                          const std::function<void(VoxelPos, shell::ShellMaterials)>& visit) {
    for (int s = 0; s < 64 && accel.is_smooth && chunk.key.level == 0; ++s) {
        if (accel.words[chunk.root + s] >= 0) continue;
        const shell::SectionNode node = &accel.words[chunk.root - accel.words[chunk.root + s]];
        const auto is_wanted = [&](std::int32_t entry) {
            if (entry < shell::shell_flag) return false;
            const auto [solid, open] = shell::shell_materials_of(node, entry);
            return wanted(static_cast<MaterialId>(solid)) || wanted(static_cast<MaterialId>(open));
        };
        const std::int32_t* const palette = node + node[section_palette];
        if (std::none_of(palette, palette + palette[-1], is_wanted)) continue;
        const VoxelPos corner = chunk.key.box().min + child_offset(s) * section_side;
        for (int index = 0; index < Section::voxel_count; ++index) {
            const std::int32_t entry = entry_of(node[index / 64], node, index % 64);
            if (is_wanted(entry))
                visit(corner + Section::offset_of(index), shell::shell_materials_of(node, entry));
        }
    }
}

void for_each_triangle_in(const Accel& accel, VoxelPos voxel,
                          const std::function<void(const SmoothTriangle&)>& visit) {
    const shell::SectionNode node = &accel.words[accel.find(voxel - accel.origin).node];
    for (int octant = 0; octant < 8; ++octant) {
        const glm::ivec3 offset = shell::octant_corner(octant);
        const int cube = shell::cube_word(node, (voxel.vec() & (section_side - 1)) + offset);
        for_each_bit(shell::triangles_in(cube), [&](int last) {
            const glm::ivec3 words = shell::triangle_words(node, cube, last);
            const auto vertex = [](int word) { return shell::vertex_position(word) - 0.5f; };
            visit({voxel + offset, last, {vertex(words.x), vertex(words.y), vertex(words.z)}});
        });
    }
}

}  // namespace karst
