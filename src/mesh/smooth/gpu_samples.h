// A smooth mesh that is planned on the host, and left for the GPU to march.
#pragma once

#include "karst/mesh/meshes.h"

namespace karst {

/// What the GPU's mesher needs to make the same mesh.
struct SmoothSamples {
    std::vector<std::uint32_t> words;
    std::uint32_t vertex_count = 0, index_count = 0, first_liquid = 0;  ///< Of that mesh.
};

[[nodiscard]] SmoothSamples sample_smooth(const Surroundings& surroundings, const BlockTypes& types,
                                          const SmoothOptions& options = {});

/// The mesh's samples, which are empty unless it was made for the GPU's mesher.
[[nodiscard]] inline const SmoothSamples& samples_of(const ChunkMesh& mesh) {
    static const SmoothSamples none;
    return mesh.samples ? *mesh.samples : none;
}

}  // namespace karst
