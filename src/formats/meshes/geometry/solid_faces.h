// Finds the faces of a watertight block mesh.
#pragma once

#include "karst/mesh/block_types.h"
#include "karst/mesh/surroundings.h"
#include "mesh/blocks/box_faces.h"

namespace karst::meshes {

/// Finds the faces that part matter from air, where matter is every cube and box, clear or not, every liquid
/// up to its level, and no cross.
class SolidFaces {
public:
    explicit SolidFaces(const MaterialTable& materials);

    /// The faces of some sections of a chunk. Each lies in its section or on that section's border.
    [[nodiscard]] std::vector<BlockQuad> find(const Volume& volume, ChunkPos position,
                                              SectionMask sections) const;

private:
    BlockTypes types_;
    BlockTypes filled_;                        // With an opaque cube for all that is matter.
    std::vector<std::vector<StepBox>> boxes_;  // By material.
};

}  // namespace karst::meshes
