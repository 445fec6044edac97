#pragma once

#include <fmt/core.h>

#include "karst/core/color.h"
#include "karst/formats/voxel_file.h"
#include "support/helpers.h"

namespace karst::test {

inline Result<VoxelFile> decode(const std::string& bytes, const ReadOptions& options = {}) {
    return decode_voxel_file(std::vector<std::uint8_t>(bytes.begin(), bytes.end()), options);
}

/// Throws the error, which fails the test.
inline VoxelFile good(Result<VoxelFile> file) {
    if (!file) throw std::runtime_error(file.error().message);
    return std::move(*file);
}

using Cells = std::map<VoxelPos, std::string>;

template <class Describe>
Cells cells_of(const ModelSet& set, int frame, Describe describe) {
    Cells cells;
    set.flatten(frame).value().for_each_solid(
        [&](VoxelPos p, MaterialId id) { cells[p] = describe(set.materials[id]); });
    return cells;
}

inline Cells names_of(const ModelSet& set, int frame = 0) {
    return cells_of(set, frame, std::mem_fn(&Material::name));
}

inline std::string hex_of(const Material& material) {
    const Srgb8 color = to_srgb8(material.color);
    return fmt::format("{:02x}{:02x}{:02x}", color.r, color.g, color.b);
}

/// As "rrggbb".
inline Cells colors_of(const ModelSet& set, int frame = 0) {
    return cells_of(set, frame, hex_of);
}

}  // namespace karst::test
