// Where liquid is to be woken, and the record of that with which a flood goes on after a save.
#pragma once

#include <deque>

#include "liquid/grid.h"

namespace karst::liquid {

/// The key of that record among the world's data.
inline constexpr const char* unsettled_key = "karst.liquids";

class WakeList {
public:
    /// With the sections of a record. What it cannot read of that is left out.
    explicit WakeList(std::string record);

    /// Lists the parts of a box that may be near liquid.
    void add(Grid& grid, const Box& box);
    /// Lists a box within one section, for when a chunk has loaded.
    void add_when_loaded(ChunkPos awaited, const Box& box);
    /// For a chunk that has been loaded or dropped.
    void note_reloaded(Grid& grid, ChunkPos position);
    /// Notes that liquid moves in the section that holds a voxel.
    void note_unsettled(VoxelPos p);
    /// Lists all sections in which it has moved since it was last at rest.
    void add_unsettled();
    /// For when nothing moves or is listed.
    void note_rest();
    /// Counts the sections that the grid no longer has as at rest, so that a flow which never ends keeps no
    /// others.
    void forget_idle(const Grid& grid);

    [[nodiscard]] bool empty() const { return due_.empty(); }
    /// Wakes the liquid in and beside listed boxes until they have cost `budget` cells. Adds a cell of each
    /// column.
    void wake_some(Grid& grid, int budget, std::vector<VoxelPos>& seeds);

    /// The record, if it has changed since the last call.
    [[nodiscard]] std::optional<std::string> take_record();
    /// For when that could not be stored.
    void forget_record() { record_.reset(); }

private:
    std::deque<Box> due_;                                  // Each lies within one section.
    std::map<ChunkPos, std::map<VoxelPos, Box>> waiting_;  // By the chunk that they wait for, and by section.
    std::map<ChunkPos, std::uint64_t> unsettled_;          // A bit for each section. It covers the two above.
    std::optional<std::string> record_;                    // As the world has it.
    bool may_differ_ = false;
};

}  // namespace karst::liquid
