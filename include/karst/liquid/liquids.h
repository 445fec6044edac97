// Liquids that flow. docs/liquids.md is the guide.
#pragma once

#include <memory>
#include <span>

#include "karst/world/world.h"

namespace karst {

struct LiquidOptions {
    /// Seconds, from 1/1000 to 1. Water falls one voxel in a step, so this sets how fast all liquids are.
    double step = 1.0 / 20;
    int most_steps = 2;  ///< In one update. Beyond that the flow slows down.
    /// The budget: about how many voxels one step looks at, from 1,024 up. The parts of a larger flood take
    /// turns.
    int most_voxels = 1 << 16;
    /// Whether liquid waits at ground that no loader has loaded. Otherwise a step reads that ground itself,
    /// however long that takes, which suits a tool.
    bool waits_for_loading = true;
    JobSystem* jobs = nullptr;  ///< Borrowed. The result is the same with any.
};

/// Two different liquids, in voxels that share a face. Neither flows into the other.
struct LiquidContact {
    VoxelPos first, second;
    MaterialId first_liquid = air, second_liquid = air;

    friend bool operator==(const LiquidContact&, const LiquidContact&) = default;
};

/// Makes a world's liquids flow where they are disturbed. It learns of edits from the world's feed, and
/// commits what it does. No liquid is made or lost, but by endless ones.
///
/// Use it on its world's thread. The world must outlive it, stay where it is, and have no other `Liquids`.
class Liquids {
public:
    /// What was flowing when the world was saved goes on. Fails on an option out of range.
    [[nodiscard]] static Result<Liquids> create(World& world, const LiquidOptions& options = {});
    Liquids(Liquids&&) noexcept;
    Liquids& operator=(Liquids&&) noexcept;
    ~Liquids();

    /// Takes the steps that are due, and commits them as one change. Returns where moving liquids touched
    /// others, valid until the next call. If it fails, as on a damaged chunk, the world is unchanged.
    /// By default undo passes over the change. An editor can have it join the step that set the flood off.
    [[nodiscard]] Result<std::span<const LiquidContact>> update(double seconds,
                                                                const CommitOptions& commit = {
                                                                    .undoable = false});

    /// Disturbs a region, as an edit does. It is for edits from before this was created, and for generated
    /// liquid that has somewhere to go. Fails if the region meets more than 32,768 chunks.
    [[nodiscard]] Result<> wake(const Box& region);

    /// Whether, as of the last update, all is at rest or waits for ground to load. Then updates cost nothing.
    [[nodiscard]] bool asleep() const;

private:
    class State;
    explicit Liquids(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace karst
