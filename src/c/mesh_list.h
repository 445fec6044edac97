#pragma once

#include <map>
#include <vector>

#include "karst/c/karst.h"
#include "karst/mesh/meshes.h"

namespace karst::c {

/// The meshes that a host has been given, from which it works out what to add, replace and remove next.
class MeshList {
public:
    /// The steps towards `meshes`, at most `limit` of them, with removals last. Valid until the next call.
    const std::vector<karst_mesh>& take(const Meshes& meshes, std::size_t limit,
                                        const MaterialTable& materials, JobSystem* jobs);

private:
    struct Given {
        std::uint32_t slot;
        /// Weak, so that a host that seldom asks keeps no old quads alive. It still tells meshes apart.
        std::weak_ptr<const ChunkMesh> mesh;
    };
    struct Step {
        ChunkKey key;
        std::shared_ptr<const ChunkMesh> mesh;  ///< Null for a removal.
    };

    [[nodiscard]] std::vector<Step> steps_to(const Meshes& meshes, std::size_t limit) const;
    /// Records the step as taken, and fills in its event and its slot.
    void record(const Step& step, karst_mesh& out);

    std::map<ChunkKey, Given> given_;
    std::vector<std::uint32_t> free_slots_;
    std::vector<Triangles> triangles_;
    std::vector<karst_mesh> taken_;
};

}  // namespace karst::c
