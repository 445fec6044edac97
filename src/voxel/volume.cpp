#include "karst/voxel/volume.h"

#include <algorithm>

#include "core/fail.h"
#include "voxel/cells.h"
#include "voxel/nearness.h"
#include "voxel/occupancy.h"
#include "voxel/overlay.h"

namespace karst {
namespace {

Result<> check_dense(const Box& box, std::size_t count) {
    if (!box.empty() && intersection(box, Box::world()) != box) {
        return fail("the box leaves the world, which ends at +-{}", world_limit);
    }
    if (voxel_count(box) != static_cast<double>(count)) {
        return fail("the box has {} voxels, but the array has {}", voxel_count(box), count);
    }
    return {};
}

/// Calls `visit(index in the section, index in the dense array of box)` for the voxels of `part`.
template <class Visit>
void for_each_dense(const Box& box, const Box& part, Visit visit) {
    const auto size = box.size();
    for_each_voxel(part, [&](VoxelPos p) {
        const glm::ivec3 offset = p - box.min;
        visit(Section::index_of(p.x, p.y, p.z), offset.x + size.x * (offset.y + size.y * offset.z));
    });
}

/// Zero outside `region`.
Channel crop(const Channel& channel, ChunkPos position, const Box& region) {
    if (channel.is(0)) return channel;
    Channel::Sections sections = channel.sections();
    for (int s = 0; s < 64; ++s) {
        const Box box = Box::cube(voxel_at(position) + child_offset(s) * section_side, section_side);
        const Box kept = intersection(box, region);
        if (kept == box || sections[s].is(0)) continue;
        Section::Values values{};
        for_each_voxel(kept, [&](VoxelPos p) {
            const int index = Section::index_of(p.x, p.y, p.z);
            values[index] = sections[s].get(index);
        });
        sections[s] = kept.empty() ? Section() : Section(values);
    }
    return Channel(std::move(sections));
}

}  // namespace

bool Volume::set(VoxelPos p, MaterialId id) {
    if (!Box::world().contains(p)) return false;
    Chunk changed = chunk(chunk_of(p));
    set_liquid_cell(changed, local_of(p), {id});
    set_chunk(chunk_of(p), std::move(changed));
    return true;
}

float Volume::distance(VoxelPos p, const MaterialTable& materials) const {
    const Chunk& found = chunk(chunk_of(p));
    return signed_distance(found.nearness.get(local_of(p)), found.ids.get(local_of(p)), materials);
}

Result<> Volume::read(const Box& box, std::span<MaterialId> ids) const {
    if (auto checked = check_dense(box, ids.size()); !checked) return checked;
    Section::Values values;
    for_each_cell(box, section_side, [&](VoxelPos corner) {
        chunk(chunk_of(corner)).ids.section(child_index(corner.x, corner.y, corner.z, 4)).unpack(values);
        for_each_dense(box, intersection(box, Box::cube(corner, section_side)),
                       [&](int index, std::int64_t dense) { ids[dense] = values[index]; });
    });
    return {};
}

Result<> Volume::write(const Box& box, std::span<const MaterialId> ids) {
    if (auto checked = check_dense(box, ids.size()); !checked) return checked;
    Section::Values values;
    for_each_cell(box, chunk_side, [&](VoxelPos chunk_corner) {
        ChunkSections sections(chunk(chunk_of(chunk_corner)));
        const Box in_chunk = intersection(box, Box::cube(chunk_corner, chunk_side));
        for_each_cell(in_chunk, section_side, [&](VoxelPos corner) {
            const int s = child_index(corner.x, corner.y, corner.z, 4);
            const auto write = [&](Section& section, const auto& value_at) {
                section.unpack(values);
                for_each_dense(box, intersection(box, Box::cube(corner, section_side)),
                               [&](int index, std::int64_t dense) { values[index] = value_at(dense); });
                section = Section(values);
            };
            write(sections.ids[s], [&](std::int64_t dense) { return ids[dense]; });
            for (Section* const levels : {&sections.liquid[s], &sections.fill[s]}) {
                if (!levels->is(0)) write(*levels, [](std::int64_t) { return air; });
            }
        });
        set_chunk(chunk_of(chunk_corner), sections.finish());
    });
    return {};
}

Volume Volume::cropped(const Box& region) const {
    Volume part;
    for (const ChunkPos position : chunk_positions()) {
        const auto cut = [&](Channel Chunk::* channel) {
            return crop(chunk(position).*channel, position, region);
        };
        part.set_chunk(position,
                       {cut(&Chunk::ids), cut(&Chunk::nearness), cut(&Chunk::liquid), cut(&Chunk::fill)});
    }
    return part;
}

Volume Volume::remapped(std::span<const MaterialId> ids) const {
    Volume result;
    for (const ChunkPos position : chunk_positions())
        result.set_chunk(position, karst::remapped(chunk(position), ids));
    return result;
}

Box Volume::bounds() const {
    Box tight;
    const auto covered = [&](const Box& box) { return intersection(tight, box) == box; };
    for (const auto& slot : chunks_.slots()) {
        if (!slot.used || covered(Box::cube(voxel_at(slot.position), chunk_side))) continue;
        for (int s = 0; s < 64; ++s) {
            const VoxelPos corner = voxel_at(slot.position) + child_offset(s) * section_side;
            if (covered(Box::cube(corner, section_side))) continue;
            tight = enclosing(tight, solid_bounds(slot.chunk.ids.section(s), corner));
        }
    }
    return tight;
}

std::vector<ChunkPos> Volume::chunk_positions() const {
    std::vector<ChunkPos> positions;
    for (const auto& slot : chunks_.slots()) {
        if (slot.used) positions.push_back(slot.position);
    }
    std::ranges::sort(positions);
    return positions;
}

bool operator==(const Volume& a, const Volume& b) {
    const auto agree_where_used = [](const Volume& one, const Volume& other) {
        return std::ranges::all_of(one.chunks_.slots(), [&](const detail::ChunkMap::Slot& slot) {
            return !slot.used || same_cells(slot.chunk, other.chunk(slot.position));
        });
    };
    return agree_where_used(a, b) && agree_where_used(b, a);
}

std::size_t Volume::memory_bytes() const {
    std::size_t bytes = 0;
    for (const auto& slot : chunks_.slots()) {
        bytes += sizeof(slot) + slot.chunk.memory_bytes();
    }
    return bytes;
}

}  // namespace karst
