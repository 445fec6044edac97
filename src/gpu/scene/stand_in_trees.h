// Coarse trees, made on the host, for chunks that have no coarser level and find no room on the device.
#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "gpu/scene/coarse_chunk.h"
#include "gpu/scene/detail_plan.h"
#include "render/optics.h"

namespace karst::gpu {

/// What a chunk can be shown as: a tree, or else a cube of one material, or else nothing.
struct TreeVersion {
    std::uint64_t fingerprint = 0;
    int level = 0;
    MaterialId cube = air;

    bool operator==(const TreeVersion&) const = default;
};

/// A chunk that is to be shown.
struct TreeRequest {
    const Accel* accel;
    const ChunkTree* chunk;
    std::uint64_t fingerprint;
    float rank = 0;
    bool essential = false;  ///< The snapshot has nothing coarser to show in its place.
    bool dropped = false;    ///< There is no room for its own tree.
    TreeVersion stand_in{};  ///< If it is both. It is nothing while the cube is awaited.
    TreeVersion shown{};
};

/// Chooses among the essential chunks and their stand-ins, and keeps those that it has made.
class StandInTrees {
public:
    struct Chosen {
        TreeVersion version;
        std::span<const std::int32_t> words;
    };

    /// Sets `dropped` and `stand_in` of the essential requests, so that they need at most `room` words, and
    /// returns what they need. It makes as many stand-ins as suit a frame that may upload `upload_bytes`.
    std::size_t plan(std::span<TreeRequest> requests, std::size_t room, const Snapshot& voxels,
                     const OpticsTable& optics, glm::dvec3 eye, std::size_t upload_bytes);

    [[nodiscard]] bool in_use() const { return !eyes_.empty(); }
    /// Whether the eye, the models or the materials have changed enough for a new plan.
    [[nodiscard]] bool is_outdated(const Snapshot& voxels, const OpticsTable& optics, glm::dvec3 eye) const;

    /// Those of the last plan that are made, the coarsest first.
    [[nodiscard]] const std::vector<Chosen>& chosen() const { return chosen_; }
    /// How many others there are.
    [[nodiscard]] std::size_t awaited() const { return awaited_; }

private:
    class Octrees;

    bool make_needed(Octrees& octrees);
    void publish(const Octrees& octrees);

    Eyes eyes_;
    std::map<const Accel*, Covers> covers_;
    CoarseChunks coarse_;
    std::unordered_map<std::uint64_t, std::vector<std::int32_t>> trees_;  // By fingerprint.
    std::vector<Chosen> chosen_;
    std::size_t awaited_ = 0;
};

}  // namespace karst::gpu
