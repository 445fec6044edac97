// Free space as upright intervals, like the spans of Mikko Mononen's Recast. Heights are in `height_unit`s
// from the bottom of a window.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "navigation/rules.h"

namespace karst::navigation {

/// What holds an agent up. Where it rests on several at once, the first of them counts.
enum class Footing : std::uint8_t { firm, afloat, none };

/// The space between a floor and the next ceiling.
struct Gap {
    int floor = 0, ceiling = 0;
    Cost cost = plain_cost;
    Footing footing = Footing::firm;
    bool rough = false;  ///< Whether some of the smooth ground under it is too steep.

    [[nodiscard]] bool bears() const { return footing != Footing::none && cost != forbidden_cost; }
};

/// From the lowest up.
using Gaps = std::span<const Gap>;

/// The space that is in both, which an agent that covers both has. It rests on the higher floor.
[[nodiscard]] inline Gap common_gap(const Gap& a, const Gap& b) {
    Gap both = a.floor > b.floor ? a : b;
    both.ceiling = std::min(a.ceiling, b.ceiling);
    both.rough = a.rough || b.rough;
    if (a.floor == b.floor) {
        both.cost = std::max(a.cost, b.cost);
        both.footing = std::min(a.footing, b.footing);
    }
    return both;
}

/// The gap of a list that has room for an agent of this height within `space`, if any.
[[nodiscard]] inline const Gap* gap_within(Gaps gaps, const Gap& space, int height) {
    for (const Gap& gap : gaps) {
        if (std::min(gap.ceiling, space.ceiling) - std::max(gap.floor, space.floor) >= height) return &gap;
    }
    return nullptr;
}

/// Narrows a list of gaps down to what is free in each of several others too, and is tall enough.
class GapIntersection {
public:
    explicit GapIntersection(int least_height) : least_height_(least_height) {}

    void begin_with(Gaps gaps) { gaps_.assign(gaps.begin(), gaps.end()); }
    void narrow(Gaps others) {
        // Open ground has one gap.
        if (gaps_.size() == 1 && others.size() == 1) {
            gaps_[0] = common_gap(gaps_[0], others[0]);
            if (gaps_[0].ceiling - gaps_[0].floor < least_height_) gaps_.clear();
            return;
        }
        scratch_.clear();
        for (std::size_t i = 0, k = 0; i < gaps_.size() && k < others.size();) {
            const Gap both = common_gap(gaps_[i], others[k]);
            if (both.ceiling - both.floor >= least_height_) scratch_.push_back(both);
            ++(gaps_[i].ceiling < others[k].ceiling ? i : k);
        }
        gaps_.swap(scratch_);
    }
    /// Valid until the next call.
    [[nodiscard]] Gaps gaps() const { return gaps_; }

private:
    int least_height_;
    std::vector<Gap> gaps_, scratch_;
};

/// A list of gaps for each point of a grid. It is filled in order, with X fastest.
class GapGrid {
public:
    GapGrid() = default;
    GapGrid(int width, int depth) : width_(width) {
        const std::size_t points = static_cast<std::size_t>(width) * depth;
        gaps_.reserve(2 * points);
        ends_.reserve(points + 1);
    }

    /// Append the next point's gaps to this, and then call `end_point`.
    [[nodiscard]] std::vector<Gap>& open_list() { return gaps_; }
    void end_point() { ends_.push_back(static_cast<std::uint32_t>(gaps_.size())); }
    void add_point(Gaps gaps) {
        gaps_.insert(gaps_.end(), gaps.begin(), gaps.end());
        end_point();
    }

    [[nodiscard]] Gaps at(int x, int z) const {
        const int point = z * width_ + x;
        return {gaps_.data() + ends_[point], gaps_.data() + ends_[point + 1]};
    }

private:
    int width_ = 0;
    std::vector<Gap> gaps_;
    std::vector<std::uint32_t> ends_{0};
};

}  // namespace karst::navigation
