// The local rules of the flow: a cellular automaton that visits only the cells that are awake.
//
// A step first lets liquid fall, from the lowest layer up, so that a column moves as one. Then, from the
// highest layer down, liquid that rests on something evens out with its neighbours. That takes four passes
// over pairs of cells: along X from even places, along Z from even places, and both again from odd ones. The
// pairs of a pass share no cell (as in Margolus's block automata), so their order does not matter, and all
// that leaves one cell enters another. Pressure and the last small slopes are left to "pools/pools.h".
#pragma once

#include "liquid/grid.h"

namespace karst::liquid {

/// Neighbours whose amounts differ by no more than this are left to the pools, which level them sooner.
inline constexpr int steepest_rest = 2 * film;

class Automaton {
public:
    explicit Automaton(Grid& grid) : grid_(grid) {}

    /// Takes one step with as many awake cells as fit the budget, and adds to `contacts`. Returns the cells
    /// that it changed, which are valid until the next step.
    std::span<const Place> step(int budget, std::vector<LiquidContact>& contacts);

private:
    /// The active cells of a layer of sections, by their height in it.
    using Slab = std::array<std::vector<Place>, section_side>;

    void activate(Place place);
    void note_change(Place place);
    /// The cell beyond a face, or nothing if that is not loaded.
    [[nodiscard]] std::optional<Place> neighbor(Place place, Face face);
    /// Reports two cells if they hold different liquids.
    bool meet(Place first, Place second);
    void fall(Place upper);
    void spread_layer(std::vector<Place>& layer);
    void even_out(Place first, Place second);
    /// Whether more of a liquid could fall from there.
    [[nodiscard]] bool is_over_drop(Place place, MaterialId liquid);

    Grid& grid_;
    std::map<int, Slab> slabs_;
    std::pair<const int, Slab>* last_slab_ = nullptr;
    std::vector<Place> changed_;
    std::vector<LiquidContact>* contacts_ = nullptr;
};

}  // namespace karst::liquid
