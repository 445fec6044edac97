// Pressure: liquid that is joined finds one level, through pipes and across lakes of any width.
//
// A pool is a set of runs that touch. In each step it moves liquid straight from its highest surfaces to its
// lowest, which is what pressure would do through the full cells between them. The rate follows Torricelli's
// law: the area of the pool's neck, times the root of the difference in level. The neck is taken to be where
// the surface passes half way down, since most of a flow's head is lost at its narrowest place.
#pragma once

#include <deque>

#include "liquid/pools/surface_heap.h"
#include "liquid/pools/survey.h"

namespace karst::liquid {

/// What one survey found. The liquid moves on meanwhile, so each run is measured again before it is used.
class Pools {
public:
    Pools() = default;
    explicit Pools(Survey::Findings found);

    /// Takes in a run that has changed. A new one joins a pool that it touches. This and `level` add the
    /// floors of changed runs to the `seeds` of the next survey, but for those that are there already.
    void note(Grid& grid, const Run& run, std::vector<VoxelPos>& seeds);
    /// For when a survey has taken the seeds.
    void forget_seeds() { ++round_; }
    /// Stops the pools of a liquid that an edit in a box may have cut in two.
    void cut(const Box& box, MaterialId liquid);
    /// Takes one step, with about `budget` moves at most. Returns how many runs it has changed.
    int level(Grid& grid, int budget, std::vector<VoxelPos>& seeds);
    /// Hands on the seeds of the pools that may not be level yet. A part of one may not have had its turn,
    /// and the next survey need not reach it from the parts that have.
    void seed_unfinished(std::vector<VoxelPos>& seeds);
    [[nodiscard]] bool is_busy() const { return !busy_.empty(); }

private:
    struct Member {
        int pool;
        std::int64_t level;  ///< As last seen.
        /// Below this it may no longer be joined to the rest. That is the bottom of the layer that its
        /// surface was found in, or else the pool's highest sill.
        std::int64_t least_level;
        int risen = 0;  ///< In this step.
        bool has_moved = false;
        unsigned seeded_round = 0;
    };
    struct Pool {
        MaterialId liquid = air;
        Box bounds{};
        int size = 0;
        std::int64_t highest_free = std::numeric_limits<std::int64_t>::min();  ///< Of runs with no cap.
        int highest_sill = -world_limit;
        std::int64_t neck_area = 0;
        bool is_piped = false;  ///< Only full pipes join its high part to its low one.
        bool is_cut = false;
        bool is_listed = false;  ///< In `busy_`.
        /// The first has the highest on top. The second has negated levels, and so the lowest.
        SurfaceHeap sources{}, sinks{};
    };
    /// A move that would bring a pool nearer to level.
    struct Transfer {
        Run from, to;
        int giver, taker;
        std::int64_t most;

        [[nodiscard]] std::int64_t head() const { return from.level() - to.level(); }
    };
    enum class End : std::uint8_t { source, sink };

    void add_member(const Run& run, int pool);
    void measure_necks(const Survey::Findings& found);
    void seed(int member, std::vector<VoxelPos>& seeds);
    void offer(int member, const Run& run);
    /// Nothing if it is gone.
    [[nodiscard]] std::optional<Run> measure(Grid& grid, int member) const;
    /// The highest run that can give, or the lowest that can take. It stays on top of its heap.
    [[nodiscard]] std::optional<Run> best(Grid& grid, Pool& pool, End end);
    /// Between those two. Nothing if the pool is level.
    [[nodiscard]] std::optional<Transfer> next_transfer(Grid& grid, Pool& pool);
    /// Gives a run more liquid, or less.
    void pour(Grid& grid, int member, const Run& run, int more);
    /// Returns whether the pool may have more to move.
    bool level(Grid& grid, Pool& pool, int& budget);

    unsigned round_ = 1;
    VoxelIndex floors_;
    std::vector<Member> members_;   // In the order of `floors_`.
    std::vector<int> first_seeds_;  // The members that their survey started from.
    std::vector<Pool> pools_;
    std::vector<int> moved_;  // The members that this step has changed.
    std::deque<int> busy_;    // The pools that may not be level, in the order of their turns.
};

}  // namespace karst::liquid
