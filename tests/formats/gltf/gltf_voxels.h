// Reads a test's glTF file, and looks at its voxels.
#pragma once

#include "formats/gltf/gltf_builder.h"
#include "support/voxel_files.h"

namespace karst::test {

inline VoxelFile voxelized(const GltfBuilder& builder, int resolution = 2) {
    return good(decode(builder.file(), {.resolution = resolution}));
}

inline Cells voxel_colors(const GltfBuilder& builder, int resolution = 2) {
    return colors_of(voxelized(builder, resolution).content);
}

inline Material material_at(const VoxelFile& file, int x, int y = 0) {
    return file.content.materials[file.content.models.at(0).get({x, y, 0})];
}

/// The layer at z = 0 from the top row down, with '#' for a voxel and '/' between rows.
inline std::string silhouette(const GltfBuilder& builder, int resolution) {
    const Volume volume = voxelized(builder, resolution).content.models.at(0);
    const Box bounds = volume.bounds();
    std::string rows;
    for (int y = bounds.max.y - 1; y >= 0; --y) {
        for (int x = 0; x < bounds.max.x; ++x) rows += volume.get({x, y, 0}) == air ? '.' : '#';
        if (y > 0) rows += '/';
    }
    return rows;
}

}  // namespace karst::test
