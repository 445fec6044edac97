// Shares out too little memory among the versions of chunks, for trees and for meshes alike.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "karst/trace/snapshot.h"

namespace karst::gpu {

/// The rest of a pool is slack, so that blocks can be found among the holes.
inline constexpr double usable_pool_share = 0.85;

/// A pool that is too fragmented is emptied and filled again. That frame may upload this much, whatever its
/// budget, so that nothing goes missing. Larger pools have enough slack to need it seldom.
inline constexpr std::size_t refill_bytes = 64 << 20;

/// A forest of versions, each finer than its parent and showing part or all of what that does.
class DetailPlan {
public:
    static constexpr int no_parent = -1;

    /// Returns its number. Its cells are 2^level voxels wide, and it is no nearer to the eye than its parent.
    int add(int parent, int level, double distance);
    /// Returns whether that is a change.
    bool set_size(int version, std::size_t size) {
        return std::exchange(versions_[version].size, size) != size;
    }

    /// Takes versions as far as they fit in `room`, first those that replace the cells that look largest. A
    /// parent needs no room once all its children are taken. Returns the room that is used.
    std::size_t choose(std::size_t room);

    /// The finest that was taken among a version and those above it, or `no_parent`.
    [[nodiscard]] int finest_taken(int version) const;
    /// Those that were taken and are not wholly replaced, the most urgent first.
    [[nodiscard]] std::vector<int> needed() const;

private:
    struct Version {
        int parent;
        double rank;
        std::size_t size = 0;
        int children = 0, taken_children = 0;
        bool taken = false;
    };

    std::vector<Version> versions_;
    std::vector<int> order_;
};

/// Where the eye is in the space of the terrain and of each model. The nearest instance of a model counts.
using Eyes = std::map<const Accel*, glm::dvec3>;

[[nodiscard]] Eyes eyes_in(const Snapshot& voxels, glm::dvec3 eye);
/// Whether they differ enough for a new plan.
[[nodiscard]] bool have_moved(const Eyes& before, const Eyes& now);

}  // namespace karst::gpu
