// What the block mesher hands to the code that makes one section's quads.
#pragma once

#include "karst/mesh/blocks.h"
#include "mesh/bit_rows.h"
#include "mesh/light/section_light.h"

namespace karst {

/// What the faces of one section are shaded by.
struct SectionShade {
    glm::ivec3 corner;  ///< In its chunk.
    PaddedRows occluders;
    bool occlusion, lit;
    SectionLight light;  ///< The open sky, unless `lit`.
};

/// Cubes of one opacity.
struct CubeSet {
    Rows cells;
    const PaddedRows* hiding;  ///< The cells against which they have no face.
    /// By axis: where the next cell may be of another material. Null if they are all of `material`.
    const std::array<Rows, 3>* unlike;
    MaterialId material;
    unsigned sides = 63;  ///< A bit for each `Face` to mesh.
};

/// By axis: the cells whose two neighbours along it differ, in occlusion or light.
using Slopes = std::array<PaddedRows, 3>;

void find_slopes(const SectionShade& shade, Slopes& slopes);

/// `slopes` is null if nothing is shaded, and unused unless faces `merge`.
void add_cubes(const Section& section, const CubeSet& cubes, const SectionShade& shade, const Slopes* slopes,
               bool merge, std::vector<BlockQuad>& quads);

/// Takes a quad of the cell at the origin to `cell`, and shades it as its part of a whole face before `front`
/// would be. It must not be diagonal, and `front` must be open.
[[nodiscard]] BlockQuad placed_face(BlockQuad quad, glm::ivec3 cell, glm::ivec3 front,
                                    const SectionShade& shade);

/// For the cells of a material that is no cube.
void add_shapes(const VoxelMask& cells, MaterialId material, const BlockType& type, const SectionShade& shade,
                std::vector<BlockQuad>& quads);

/// For the cells of a material that has a `BlockType::model`. Faces that reach out of their cells go to
/// `to_cut`, which may be the same as `quads`.
void add_models(const VoxelMask& cells, MaterialId material, std::span<const BlockFace> model,
                const SectionShade& shade, std::vector<BlockQuad>& quads, std::vector<BlockQuad>& to_cut);

}  // namespace karst
