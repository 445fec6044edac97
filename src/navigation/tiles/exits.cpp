// Chooses the exits of a tile, after the entrances of HPA* (Botea, Mueller and Schaeffer, "Near Optimal
// Hierarchical Path-Finding", 2004).
//
// Crossings form a group if an agent can go to and fro among their starts within this tile, and among their
// ends within one other. Any of a group can then stand for all, and no way is lost. A group is at most 8
// cells wide and has the same costs throughout, so the detour through its middle is short.
#include <algorithm>
#include <limits>

#include "navigation/tiles/site.h"

namespace karst::navigation {
namespace {

/// Whether a group may have both sites. They are then in the same tile too.
bool alike(const Site& a, const Site& b, Cost cheapest) {
    if (a.layer != b.layer || a.gap->cost != b.gap->cost) return false;
    // A detour on dear ground must be the shorter, so groups there are 4, 2 or 1 cells wide in place of 8.
    int shift = 3;
    for (int cost = cheapest; shift > 0 && cost < a.gap->cost; cost *= 2) --shift;
    return a.x >> shift == b.x >> shift && a.z >> shift == b.z >> shift;
}

/// Tells which sites can stand for each other.
class Patches {
public:
    explicit Patches(std::span<const Site> sites) : sites_(sites) {
        for (const Site& site : sites) cheapest_ = std::min(cheapest_, site.gap->cost);
    }

    /// The neighbour on one side, if the two are alike and the agent can go to and fro.
    [[nodiscard]] int mate_of(int site, int side) const {
        const Site::Beside& beside = sites_[site].beside[side];
        return beside.moves.two_way() && alike(sites_[site], sites_[beside.site], cheapest_) ? beside.site
                                                                                             : Site::none;
    }

    /// A number that is the same for all sites which a chain of mates joins.
    int of(int site) {
        patches_.resize(sites_.size(), Site::none);
        if (patches_[site] != Site::none) return patches_[site];
        patches_[site] = site;
        for (waiting_.push_back(site); !waiting_.empty();) {
            const int next = waiting_.back();
            waiting_.pop_back();
            for (int side = 0; side < 4; ++side) {
                const int mate = mate_of(next, side);
                if (mate == Site::none || patches_[mate] != Site::none) continue;
                patches_[mate] = site;
                waiting_.push_back(mate);
            }
        }
        return site;
    }

private:
    std::span<const Site> sites_;
    Cost cheapest_ = forbidden_cost;
    std::vector<int> patches_, waiting_;
};

struct CrossingGroup {
    int side = Site::none;  ///< None for those through the tile's top or bottom.
    int from = 0, to = 0;   ///< The sites of its last crossing, or else the patches of them all.
    glm::ivec2 sum{0};      ///< Of the places where they end.
    int count = 0;
    int exit = Site::none;
    int exit_offset = std::numeric_limits<int>::max();
};

}  // namespace

std::vector<int> choose_exits(std::span<const Site> sites, std::span<const Crossing> crossings) {
    Patches patches(sites);
    std::vector<CrossingGroup> groups;
    std::vector<std::size_t> group_of;
    group_of.reserve(crossings.size());
    for (const Crossing& crossing : crossings) {
        const Site& end = sites[crossing.to];
        // At a side of the tile, a group is a row of crossings. Elsewhere its shape follows the ground.
        const bool at_side = ((end.x | end.z) & ~15) != 0;
        const int side = at_side ? crossing.side : Site::none;
        const int backwards = crossing.side < 2 ? 3 : 1;
        const int from = at_side ? patches.mate_of(crossing.from, backwards) : patches.of(crossing.from);
        const int to = at_side ? patches.mate_of(crossing.to, backwards) : patches.of(crossing.to);
        const auto found = std::ranges::find_if(groups, [&](const CrossingGroup& group) {
            return group.to == to && group.from == from && group.side == side;
        });
        group_of.push_back(found - groups.begin());
        if (found == groups.end()) groups.push_back({.side = side});
        CrossingGroup& group = groups[group_of.back()];
        group.from = at_side ? crossing.from : from;
        group.to = at_side ? crossing.to : to;
        group.sum += glm::ivec2(end.x, end.z);
        ++group.count;
    }
    for (std::size_t i = 0; i < crossings.size(); ++i) {
        CrossingGroup& group = groups[group_of[i]];
        const Site& end = sites[crossings[i].to];
        const glm::ivec2 from_middle = glm::ivec2(end.x, end.z) * group.count - group.sum;
        const int offset = std::abs(from_middle.x) + std::abs(from_middle.y);
        if (offset >= group.exit_offset) continue;
        group.exit = crossings[i].to;
        group.exit_offset = offset;
    }
    std::vector<int> exits(groups.size());
    std::ranges::transform(groups, exits.begin(), &CrossingGroup::exit);
    std::ranges::sort(exits);
    exits.erase(std::ranges::unique(exits).begin(), exits.end());
    return exits;
}

}  // namespace karst::navigation
