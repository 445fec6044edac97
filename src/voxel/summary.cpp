#include "karst/voxel/summary.h"

#include <algorithm>
#include <set>

#include "karst/core/color.h"
#include "voxel/color_summary.h"
#include "voxel/packed_fields.h"
#include "voxel/section_masks.h"
#include "voxel/texture_names.h"

namespace karst {
namespace {

std::map<MaterialId, std::uint64_t> count_shared_liquids(const Volume& volume, const Box& region) {
    std::map<MaterialId, std::uint64_t> counts;
    for (const ChunkPos position : volume.chunk_positions()) {
        const Channel& liquid = volume.chunk(position).liquid;
        for (int s = 0; s < 64 && !liquid.is(air); ++s) {
            const VoxelPos corner = voxel_at(position) + child_offset(s) * section_side;
            liquid.section(s).for_each_nonzero([&](int index, MaterialId id) {
                if (region.contains(corner + Section::offset_of(index))) ++counts[id];
            });
        }
    }
    return counts;
}

/// Calls `visit(VoxelPos corner, int side)` for each full brick of a section's mask, and each voxel of the
/// others.
template <class Visit>
void for_each_cube(const VoxelMask& filled, VoxelPos corner, const Visit& visit) {
    for (int brick = 0; brick < 64; ++brick) {
        const VoxelPos first = corner + child_offset(brick) * brick_side;
        if (filled[brick] == all_bits) {
            visit(first, brick_side);
        } else {
            for_each_bit(filled[brick], [&](int place) { visit(first + child_offset(place), 1); });
        }
    }
}

}  // namespace

void sum_up_colors(VolumeSummary& summary, const MaterialTable& materials) {
    std::set<std::array<int, 3>> colors;
    glm::dvec3 sum(0);
    for (const auto& [id, count] : summary.voxels_by_id) {
        const Srgb8 c = id < materials.size() ? to_srgb8(materials[id].color) : Srgb8{};
        colors.insert({c.r, c.g, c.b});
        sum += glm::dvec3(c.r, c.g, c.b) * static_cast<double>(count);
    }
    summary.colors = static_cast<int>(colors.size());
    summary.mean_rgb = sum / static_cast<double>(std::max<std::uint64_t>(summary.voxels, 1));
}

VolumeSummary summarize(const Volume& volume, const MaterialTable& materials, const Box& region) {
    VolumeSummary summary;
    std::vector<std::uint64_t> counts(materials.size());
    // Summing from a voxel of the volume keeps the total exact far from the origin.
    glm::dvec3 anchor(0);
    glm::dvec3 offsets(0);
    const auto add_cube = [&](VoxelPos corner, int side) {
        const int count = side * side * side;
        if (summary.voxels == 0) anchor = corner.vec();
        summary.voxels += count;
        offsets += (glm::dvec3(corner.vec()) - anchor + (side - 1) / 2.0) * static_cast<double>(count);
        if (side > 1 || !summary.bounds.contains(corner))
            summary.bounds = enclosing(summary.bounds, Box::cube(corner, side));
    };
    const auto count_id = [&](MaterialId id, int count) {
        if (id >= counts.size()) counts.resize(id + 1);
        counts[id] += count;
    };
    volume.for_each_section([&](VoxelPos corner, const Section& section) {
        const Box box = Box::cube(corner, section_side);
        const bool is_inside = intersection(box, region) == box;
        if (is_inside && section.uniform()) {
            add_cube(corner, section_side);
            count_id(section.get(0), Section::voxel_count);
        } else if (is_inside && section.nonzero_count() > Section::voxel_count / 8) {
            const VoxelMask filled = section.nonzero_masks();
            for_each_cube(filled, corner, add_cube);
            count_under(section, filled, count_id);
        } else {
            section.for_each_nonzero([&](int index, MaterialId id) {
                const VoxelPos p = corner + Section::offset_of(index);
                if (!region.contains(p)) return;
                add_cube(p, 1);
                count_id(id, 1);
            });
        }
    });
    if (summary.voxels == 0) return summary;

    summary.centroid =
        offsets / static_cast<double>(summary.voxels) + (anchor - glm::dvec3(summary.bounds.min.vec()));
    for (std::size_t id = 0; id < counts.size(); ++id) {
        if (counts[id] > 0) summary.voxels_by_id[static_cast<MaterialId>(id)] = counts[id];
    }
    sum_up_colors(summary, materials);
    summary.shared_by_liquid = count_shared_liquids(volume, region);
    return summary;
}

bool is_invisible(const Material& m) {
    return m.opacity == Opacity::translucent && m.transmission == 1 && m.ior == 1 && m.cloudiness == 0 &&
           m.metallic == 0 && m.color == glm::vec3(1) && m.emission == glm::vec3(0) && !has_textures(m);
}

Volume without_invisible(const Volume& volume, const MaterialTable& materials) {
    std::vector<MaterialId> ids(materials.size());
    bool any = false;
    for (std::size_t i = 1; i < ids.size(); ++i) {
        const auto id = static_cast<MaterialId>(i);
        ids[i] = is_invisible(materials[id]) ? air : id;
        any = any || ids[i] == air;
    }
    return any ? volume.remapped(ids) : volume;
}

}  // namespace karst
