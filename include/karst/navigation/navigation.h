// Finding ways straight from a world's voxels. docs/navigation.md is the guide.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "karst/core/box.h"
#include "karst/core/jobs.h"
#include "karst/core/result.h"
#include "karst/navigation/flow_field.h"

namespace karst {

class World;
namespace navigation {
struct Ground;
}

struct NavigationOptions {
    /// Reads the chunks that no loader has as a search needs them. That suits a server or a tool. Such a
    /// chunk may show commits that came after the view was taken. It is `unloaded` only if it has a material
    /// that the view does not know, and then a new view helps.
    bool read_on_demand = false;
    /// Takes a smooth world's voxels as blocks, and ignores its smooth surface.
    bool as_blocks = false;
    /// For the tiles, and the chunks that were read on demand, which are kept between queries. Beyond it,
    /// those that were used longest ago are dropped. A query also holds those that it is using.
    std::size_t memory_bytes = 128 << 20;
    /// Is called on the searching thread before a chunk is read on demand, as to fetch it from a server. If
    /// it throws an `Exception`, the search fails with that error.
    std::function<void(ChunkPos)> before_read{};
};

struct SearchOptions {
    /// The start and the goal move to the nearest cell in which the agent can be, by up to this many voxels
    /// along each axis. At most 128. By default it is the agent's height, and at least 2.
    std::optional<int> snap{};
    /// The search gives up once it has looked at about this many cells. That bounds its time and memory, and
    /// the chunks that it reads. At most 2^30.
    std::size_t limit = 1 << 21;
    /// Finds the very best way, by plain A*. For a long way that takes over ten times as long.
    bool exact = false;
};

struct FlowFieldOptions {
    double range = 64;          ///< The field holds the cells whose way costs no more than this.
    std::optional<int> snap{};  ///< As in `SearchOptions`, as is the next.
    std::size_t limit = 1 << 21;
};

struct NavigationStats {
    std::size_t tiles = 0;             ///< That are kept.
    std::size_t memory_bytes = 0;      ///< Of those, and of the chunks that were read on demand.
    std::uint64_t tiles_built = 0;     ///< Ever, as are the next two.
    std::uint64_t tiles_outdated = 0;  ///< Dropped because the world changed.
    std::uint64_t chunks_read = 0;     ///< On demand.
};

/// The world as it was at one moment, for one kind of agent. Any number of threads may query it while the
/// world goes on, and each gets the same answer. Copies are cheap, and may outlive the `Navigation` and the
/// world.
///
/// Positions are the middle of the agent's soles, in voxels. A query fails on a value that is NaN or out of
/// range, and on a chunk that cannot be read on demand. To find no way is no failure.
class NavigationView {
public:
    [[nodiscard]] Result<NavigationPath> find_path(glm::dvec3 from, glm::dvec3 to,
                                                   const SearchOptions& options = {}) const;

    /// The best way to the goal from every cell in range.
    [[nodiscard]] Result<FlowField> flow_field(glm::dvec3 goal, const FlowFieldOptions& options = {}) const;
    /// The same to whichever goal is cheapest to reach. One where the agent cannot be is left out.
    [[nodiscard]] Result<FlowField> flow_field(std::span<const glm::dvec3> goals,
                                               const FlowFieldOptions& options = {}) const;

    /// Whether a way that was found earlier is still open, with the same moves.
    [[nodiscard]] Result<bool> can_follow(std::span<const Waypoint> waypoints) const;

    /// Builds the tiles of a region now, so that later queries need not. The region may meet up to 2^20
    /// tiles.
    [[nodiscard]] Result<> prepare(const Box& region, JobSystem* jobs = nullptr) const;

private:
    friend class Navigation;

    explicit NavigationView(std::shared_ptr<const navigation::Ground> ground) : ground_(std::move(ground)) {}

    std::shared_ptr<const navigation::Ground> ground_;
};

/// Follows a world's changes for one kind of agent, and keeps what queries have worked out until an edit
/// touches it. Use it on its world's thread. The world must outlive it, and stay where it is.
class Navigation {
public:
    /// It does no work yet. Fails on a value that is NaN or out of range, and on an unknown material.
    [[nodiscard]] static Result<Navigation> create(World& world, const Agent& agent = {},
                                                   const NavigationOptions& options = {});
    Navigation(Navigation&&) noexcept;
    Navigation& operator=(Navigation&&) noexcept;
    ~Navigation();

    /// The world with every commit so far. The view has all the loaded ground that adjoins `around`, however
    /// far that reaches, and all that earlier views had which is still loaded. Its cost follows what has
    /// changed since the last call, so it suits every frame. Fails on a position outside the world.
    [[nodiscard]] Result<NavigationView> view(glm::dvec3 around);
    /// Takes a view around the start, and asks that.
    [[nodiscard]] Result<NavigationPath> find_path(glm::dvec3 from, glm::dvec3 to,
                                                   const SearchOptions& options = {});

    [[nodiscard]] const Agent& agent() const;
    [[nodiscard]] NavigationStats stats() const;

private:
    class State;
    explicit Navigation(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace karst
