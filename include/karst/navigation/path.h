// A way from one place to another, and how to follow it. Plain values, for any thread.
#pragma once

#include <cstddef>
#include <glm/vec2.hpp>
#include <span>
#include <vector>

#include "karst/core/coords.h"
#include "karst/navigation/agent.h"

namespace karst {

enum class PathStatus : std::uint8_t {
    found,
    no_way,         ///< There is none, whatever the ground that is not loaded may hold.
    no_place,       ///< The agent cannot be at the start, or at the goal: it is in rock, say, or in mid-air.
    unloaded,       ///< The loaded ground has none, but other ground may.
    limit_reached,  ///< The search gave up.
};

/// How an agent gets from one waypoint to the next.
enum class Move : std::uint8_t { none, walk, jump, drop, swim, fly };

struct Waypoint {
    /// The lowest voxel whose centre is above its soles. An agent that covers an even number of voxels
    /// reaches one further towards +X and +Z than the other way.
    VoxelPos cell{};
    glm::dvec3 position{0};  ///< The middle of its soles, as for a `Character`.
    Move move = Move::none;  ///< From the waypoint before.

    friend bool operator==(const Waypoint&, const Waypoint&) = default;
};

struct NavigationPath {
    PathStatus status = PathStatus::no_way;
    /// From the start to the goal, each at most one cell from the last along X and along Z. Empty unless a
    /// way was found.
    std::vector<Waypoint> waypoints{};
    double cost = 0;  ///< Its length in voxels, with each part weighted by `Agent::costs`.

    explicit operator bool() const { return status == PathStatus::found; }
    friend bool operator==(const NavigationPath&, const NavigationPath&) = default;
};

/// What a creature should do now.
struct Steering {
    glm::dvec2 walk{0};  ///< For `Intent::walk`. It is shorter than 1 where the creature should slow down.
    bool jump = false;   ///< For `Intent::jump`.
    glm::dvec3 direction{0};  ///< The same as `walk` with its Y, for swimmers and fliers.
    bool arrived = false;
    /// It has left its path, and needs another. Or it is outside the flow field.
    bool lost = false;
};

namespace navigation {

/// Not part of the API. It notices that a walker is caught on something, and has it jump or veer.
class StuckWatch {
public:
    void adjust(Steering& steering, glm::dvec3 position, double seconds, const Agent& agent);

private:
    glm::dvec2 anchor_{0};
    double waited_ = 0;
    bool veers_left_ = false;
};

}  // namespace navigation

/// Steers one creature along a path. It does not look at the world: see `NavigationView::can_follow`.
class PathFollower {
public:
    /// With no path, so it is lost.
    PathFollower() = default;
    PathFollower(NavigationPath path, Agent agent);

    /// Call it in each frame, with the middle of the creature's soles and the time since the last call.
    [[nodiscard]] Steering steer(glm::dvec3 position, double seconds);
    /// The waypoint at which the creature was last steered, and those after it.
    [[nodiscard]] std::span<const Waypoint> remaining() const {
        return std::span(waypoints_).subspan(reached_);
    }

private:
    std::vector<Waypoint> waypoints_;
    std::size_t reached_ = 0;
    Agent agent_;
    navigation::StuckWatch watch_;
};

}  // namespace karst
