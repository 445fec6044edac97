// What a script has changed in the world, which is where `simulate` looks.
#pragma once

#include "karst/world/world.h"
#include "voxel/overlay.h"

namespace karst::script {

/// Failures are thrown.
class Disturbance {
public:
    void add(const Change& change);

    /// All that the changes have done to the terrain. If there were none, or too many to keep, it is how the
    /// world differs from its scene, as if what is solid now had always been there. `spend` is told the work.
    [[nodiscard]] Change terrain(World& world, const std::function<void(double)>& spend) const;
    /// Whether the script has changed and simulated nothing yet, so that earlier runs are meant.
    [[nodiscard]] bool is_of_earlier_runs() const {
        return section_count_ == 0 && bodies.empty() && !is_resumed;
    }

    std::set<InstanceId> bodies;  ///< Those that were placed, moved or joined, among other instances.
    bool is_resumed = false;      ///< Whether a simulation has dealt with all before these changes.

private:
    std::map<ChunkPos, std::map<int, ChunkSection>> before_;  // Each changed section, as it was at first.
    std::size_t section_count_ = 0;
};

}  // namespace karst::script
