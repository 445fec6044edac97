#pragma once

#include <tuple>
#include <vector>

#include "karst/trace/snapshot.h"
#include "render/optics.h"

namespace karst {

struct EmitterFace {
    VoxelPos voxel;
    Face face;          ///< As `textured_face`.
    std::uint8_t part;  ///< As `Hit::part`.
    MaterialId material;

    [[nodiscard]] auto key() const { return std::tuple(voxel, face, part); }
    [[nodiscard]] static auto key_of(const Hit& hit) {
        return std::tuple(hit.voxel, textured_face(hit), hit.part);
    }
    /// For a ray that was aimed at it. The parts of a shape can hide each other; the faces of a cube cannot.
    [[nodiscard]] bool is_met_by(const Hit& hit) const {
        return hit.model == 0 && hit.material == material &&
               (part == 0 ? hit.voxel == voxel : key_of(hit) == key());
    }
    [[nodiscard]] FacePatch patch(const OpticsTable& optics) const;
};

/// The faces of emitting voxels that a ray may hit: of a cube, those against another material that lets light
/// by. If there are more than `most`, it gives those that are nearest to `eye`.
[[nodiscard]] std::vector<EmitterFace> find_emitter_faces(const Snapshot& voxels, const OpticsTable& optics,
                                                          glm::dvec3 eye, std::size_t most);

}  // namespace karst
