// The block mesher, for a caller that already has the occluders of a chunk.
#pragma once

#include "karst/mesh/blocks.h"
#include "mesh/occluders.h"

namespace karst {

/// The same as `mesh_blocks`, for a chunk of some `level`. Any light must have been flooded through these
/// `occluders`. For each lit section that may have quads, it writes `SectionLight::fingerprint` into
/// `light_hashes`.
void mesh_flooded_blocks(Occluders& occluders, int level, BlockMesh& mesh, const BlockOptions& options,
                         std::span<std::uint64_t> light_hashes);

}  // namespace karst
