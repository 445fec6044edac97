// A commit as bytes: only the voxels that it changed, with their materials by name.
#pragma once

#include "karst/scene/scene.h"
#include "save/archive.h"
#include "world/history.h"

namespace karst {

struct Patch {
    bool smooth = false;
    std::vector<std::pair<ChunkPos, Chunk>> overlays;
    std::vector<std::pair<VoxelPos, std::string>> placed_data;
    std::vector<std::pair<std::string, std::string>> named_data;
};

/// `step` changes no section twice.
[[nodiscard]] save::Bytes encode_patch(const Step& step, const std::map<std::string, std::string>& named_data,
                                       const Scene& scene);
/// Adds to `materials` those that it lacks.
[[nodiscard]] Patch decode_patch(std::span<const std::uint8_t> bytes, MaterialTable& materials);

}  // namespace karst
