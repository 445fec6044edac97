#include "karst/voxel/summary.h"

#include <algorithm>
#include <set>

#include "karst/core/color.h"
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

}  // namespace

VolumeSummary summarize(const Volume& volume, const MaterialTable& materials, const Box& region) {
    VolumeSummary summary;
    std::vector<std::uint64_t> counts(materials.size());
    // Summing from a voxel of the volume keeps the total exact far from the origin.
    glm::dvec3 anchor(0);
    glm::dvec3 offsets(0);
    const auto add_cube = [&](VoxelPos corner, int side, MaterialId id) {
        const int count = side * side * side;
        if (summary.voxels == 0) anchor = corner.vec();
        if (id >= counts.size()) counts.resize(id + 1);
        summary.voxels += count;
        counts[id] += count;
        offsets += (glm::dvec3(corner.vec()) - anchor + (side - 1) / 2.0) * static_cast<double>(count);
        if (side > 1 || !summary.bounds.contains(corner))
            summary.bounds = enclosing(summary.bounds, Box::cube(corner, side));
    };
    volume.for_each_section([&](VoxelPos corner, const Section& section) {
        if (const Box box = Box::cube(corner, section_side);
            section.uniform() && intersection(box, region) == box) {
            add_cube(corner, section_side, section.get(0));
            return;
        }
        section.for_each_nonzero([&](int index, MaterialId id) {
            if (const VoxelPos p = corner + Section::offset_of(index); region.contains(p)) add_cube(p, 1, id);
        });
    });
    if (summary.voxels == 0) return summary;

    const auto voxels = static_cast<double>(summary.voxels);
    summary.centroid = offsets / voxels + (anchor - glm::dvec3(summary.bounds.min.vec()));
    std::set<std::array<int, 3>> colors;
    for (std::size_t id = 0; id < counts.size(); ++id) {
        if (counts[id] == 0) continue;
        summary.voxels_by_id[static_cast<MaterialId>(id)] = counts[id];
        const Srgb8 c =
            id < materials.size() ? to_srgb8(materials[static_cast<MaterialId>(id)].color) : Srgb8{};
        colors.insert({c.r, c.g, c.b});
        summary.mean_rgb += glm::dvec3(c.r, c.g, c.b) * static_cast<double>(counts[id]);
    }
    summary.colors = static_cast<int>(colors.size());
    summary.mean_rgb /= voxels;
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
