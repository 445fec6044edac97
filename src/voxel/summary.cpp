#include "karst/voxel/summary.h"

#include <limits>
#include <set>

#include "karst/core/color.h"

namespace karst {

VolumeSummary summarize(const Volume& volume, const MaterialTable& materials, const Box& region) {
    VolumeSummary summary;
    std::vector<std::uint64_t> counts(std::size_t{std::numeric_limits<MaterialId>::max()} + 1);
    // Summing from a voxel of the volume keeps the total exact far from the origin.
    glm::dvec3 anchor(0);
    glm::dvec3 offsets(0);
    volume.for_each_solid([&](VoxelPos p, MaterialId id) {
        if (!region.contains(p)) return;
        if (summary.voxels++ == 0) anchor = p.vec();
        ++counts[id];
        offsets += glm::dvec3(p.vec()) - anchor;
        if (!summary.bounds.contains(p)) summary.bounds = enclosing(summary.bounds, Box::cube(p, 1));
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
    return summary;
}

}  // namespace karst
