// Collects the neighbours of a chunk for meshing and light. Those one level finer or coarser are resampled to
// the chunk's own level, so that the code which follows sees one uniform grid.
#include "mesh/vicinity.h"

#include <bit>
#include <map>

#include "karst/mesh/surroundings.h"
#include "karst/voxel/volume.h"
#include "mesh/liquid_masks.h"

namespace karst {
namespace {

constexpr int half_section = section_side / 2;

const Section& section_at(const Channel& ids, glm::ivec3 place) {
    return ids.section(child_index(place.x, place.y, place.z, 0));
}

int index_of_voxel(glm::ivec3 p) {
    return Section::index_of(p.x, p.y, p.z);
}

/// One eighth of a section, at twice the size.
Section enlarged(const Section& coarse, glm::ivec3 eighth) {
    if (coarse.uniform()) return coarse;
    Section::Values from;
    Section::Values to;
    coarse.unpack(from);
    for (int i = 0; i < Section::voxel_count; ++i)
        to[i] = from[index_of_voxel(eighth * half_section + (Section::offset_of(i) >> 1))];
    return Section(to);
}

/// The ids of a section, with a liquid in just the cells that it fills to the top.
void unpack_filling(const Chunk& chunk, glm::ivec3 place, const BlockTypes& types, Section::Values& ids) {
    const int s = child_index(place.x, place.y, place.z, 0);
    chunk.ids.section(s).unpack(ids);
    chunk.liquid.section(s).for_each_nonzero([&](int index, MaterialId liquid) {
        if (has_level(types[liquid]) && !types[ids[index]].occludes) ids[index] = liquid;
    });
    chunk.fill.section(s).for_each_nonzero([&](int index, std::uint16_t fill) {
        if (is_low(fill) && has_level(types[ids[index]])) ids[index] = air;
    });
}

/// The eight sections from `first` on, as one.
Section shrunk(const Chunk& fine, glm::ivec3 first, const BlockTypes& types) {
    const Section& any = section_at(fine.ids, first);
    bool alike = any.uniform();
    for_each_voxel(Box::cube(VoxelPos::from(first), 2), [&](VoxelPos p) {
        const int s = child_index(p.x, p.y, p.z, 0);
        alike = alike && fine.ids.section(s).shares(any) && !has_liquid_levels(fine, s);
    });
    if (alike) return any;
    const auto cover = [&](MaterialId id) {
        return id == air ? 0 : 1 + static_cast<int>(types[id].occludes);
    };
    Section::Values from;
    Section::Values to;
    for_each_voxel(Box::cube({}, 2), [&](VoxelPos eighth) {
        unpack_filling(fine, first + eighth.vec(), types, from);
        for_each_voxel(Box::cube({}, half_section), [&](VoxelPos p) {
            const int corner = index_of_voxel(2 * p.vec());
            MaterialId best = from[corner];
            for (const int step : {1, 4, 5, 16, 17, 20, 21}) {
                const MaterialId id = from[corner + step];
                if (id != best && cover(id) < cover(best)) best = id;
            }
            to[index_of_voxel(eighth.vec() * half_section + p.vec())] = best;
        });
    });
    return Section(to);
}

}  // namespace

Box bounds_of(SectionMask sections) {
    Box bounds;
    for (; sections != 0; sections &= sections - 1)
        bounds = enclosing(bounds, Box::cube(VoxelPos::from(child_offset(std::countr_zero(sections))), 1));
    return bounds;
}

SectionMask sections_in(const Box& sections) {
    const Box box = intersection(sections, Box::cube({}, 4));
    if (box.empty()) return 0;
    // A one every `step` bits. Their product fills the box.
    const auto comb = [](int first, int end, int step) {
        SectionMask bits = 0;
        for (int i = first; i < end; ++i) bits |= SectionMask{1} << i * step;
        return bits;
    };
    return comb(box.min.x, box.max.x, 1) * comb(box.min.z, box.max.z, 4) * comb(box.min.y, box.max.y, 16);
}

Vicinity::Vicinity(const Surroundings& surroundings, const BlockTypes& types, SectionMask sections) {
    const ChunkKey key = surroundings.key;
    std::map<int, Channel::Sections> resampled;
    for (const auto& [other, chunk] : surroundings.chunks) {
        const int finer = key.level - other.level;
        if (std::abs(finer) > 1 || chunk.ids.is(air)) continue;
        // In sections of this level, from this chunk's first.
        const int side = 8 >> (finer + 1);
        const Box covered =
            Box::cube(VoxelPos::from(other.position.vec() * side - key.position.vec() * 4), side);
        if (intersection(covered, Box::cube({-1, -1, -1}, 6)).empty()) continue;
        if (finer == 0) {
            const int index = index_of(other.position - key.position);
            chunks_[index] = chunk.ids;
            if (!chunk.has_liquid_levels()) continue;
            if (!levels_) levels_ = std::make_unique<std::array<Levels, 27>>();
            (*levels_)[index] = {chunk.liquid, chunk.fill};
            continue;
        }
        Box wanted = bounds_of(sections);
        wanted = {wanted.min - glm::ivec3(1), {wanted.max.x + 1, 8, wanted.max.z + 1}};
        for_each_voxel(intersection(covered, wanted), [&](VoxelPos p) {
            const glm::ivec3 within = p - covered.min;
            resampled[index_of(p.vec() >> 2)][child_index(p.x, p.y, p.z, 0)] =
                finer > 0 ? shrunk(chunk, 2 * within, types)
                          : enlarged(section_at(chunk.ids, within >> 1), within & 1);
        });
    }
    for (auto& [index, parts] : resampled) chunks_[index] = Channel(std::move(parts));
}

Surroundings Surroundings::of(const Volume& volume, ChunkPos position) {
    Surroundings surroundings{{position}, {}};
    for_each_voxel(Box::cube({-1, -1, -1}, 3), [&](VoxelPos offset) {
        const Chunk& chunk = volume.chunk(position + offset.vec());
        if (!chunk.empty()) surroundings.chunks.push_back({{position + offset.vec()}, chunk});
    });
    return surroundings;
}

}  // namespace karst
