// Turns a triangle mesh into voxels. `voxelize` does it all, through the two steps that follow it: the shell,
// and then what that encloses.
#pragma once

#include <vector>

#include "formats/triangles/triangle_mesh.h"
#include "karst/core/coords.h"
#include "karst/core/jobs.h"

namespace karst::triangles {

/// Gives `file` one model, with its lowest corner at the origin, and its materials. Throws.
void voxelize(TriangleMesh mesh, const ReadOptions& options, VoxelFile& file);

/// The voxels of one chunk that a surface passes through.
struct ShellChunk {
    struct Voxel {
        glm::u8vec3 place;
        std::uint8_t finish;  ///< In `finishes`.
        Srgb8 color;
    };

    ChunkPos position;
    std::vector<Voxel> voxels{};
    Finishes finishes{};

    [[nodiscard]] VoxelPos place_of(const Voxel& voxel) const {
        return voxel_at(position, LocalPos::from(voxel.place));
    }
};

/// Every voxel that some area of a triangle lies in, with the material of the largest such piece. Positions
/// are in voxels, from 0 to `size`.
[[nodiscard]] std::vector<ShellChunk> voxelize_shell(const TriangleMesh& mesh, glm::ivec3 size,
                                                     JobSystem* jobs);

/// Voxels along +X.
struct Span {
    VoxelPos first;
    int length = 0;
};

/// The empty voxels that cannot be reached from outside, from face to face, without passing one of `shell`.
[[nodiscard]] std::vector<Span> enclosed_by(std::vector<VoxelPos> shell);

}  // namespace karst::triangles
