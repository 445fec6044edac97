#pragma once

#include <memory>

#include "karst/navigation/navigation.h"
#include "karst/voxel/volume.h"

namespace karst::bench {

/// A tiled navigation mesh from Recast and Detour, for an agent that is one voxel wide. With three cells
/// across a voxel it keeps a cell from walls. With one it can keep none, or it would close corridors that the
/// agent fits.
class RecastMesh {
public:
    RecastMesh(const Agent& agent, int cells_in_voxel);
    ~RecastMesh();

    /// Builds the tiles that a box of voxels touches, from the open faces of the voxels, all of which are
    /// between the heights -64 and 64. Returns the seconds that took, without finding the faces.
    double rebuild(const Volume& voxels, const Box& touched);
    /// The height of the mesh at the point that is nearest to a position, if there is one within 2 voxels.
    [[nodiscard]] std::optional<double> height_near(glm::dvec3 position) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace karst::bench
