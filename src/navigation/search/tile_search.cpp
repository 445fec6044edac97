// The upper level of HPA* (Botea, Mueller and Schaeffer, 2004). Here a tile knows the cost from every one of
// its stances to each exit. So tiles need no entrances and never depend on each other, and a way is traced
// through a tile without a search.
#include "navigation/search/tile_search.h"

#include <cassert>

namespace karst::navigation {
namespace {

class TileSearch {
public:
    TileSearch(WalkGraph& graph, Node goal, float weight)
        : graph_(graph), target_(graph.position(goal)), weight_(weight), goal_slot_(graph.slot_of(goal)) {
        const WalkGraph::Slot& slot = graph.slot(goal_slot_);
        goal_stance_ = static_cast<std::uint16_t>(goal - slot.first);
        costs_to_goal_ = costs_to(*slot.tile, {&goal_stance_, 1});
        portals_.push_back({.slot = goal_slot_, .rest = 0});
    }

    Outcome run(Node start, const std::function<bool(std::size_t)>& go_on) {
        enter(start, 0, no_portal);
        for (std::size_t expanded = 0; !open_.empty();) {
            const std::uint32_t number = open_.pop();
            if (number == goal_portal) return Outcome::found;
            Portal& portal = portals_[number];
            if (std::exchange(portal.closed, true)) continue;
            ++expanded;
            if (expanded % nodes_between_checks == 0 && !go_on(expanded)) return Outcome::stopped;
            const WalkTile& tile = *graph_.slot(portal.slot).tile;
            portal.beyond =
                graph_.resolve(portal.slot, tile.stances[tile.exits[number - first_portals_[portal.slot]]]);
            if (portal.beyond != no_node) enter(portal.beyond, portal.cost, number);
        }
        return Outcome::exhausted;
    }

    /// After a run that found the goal.
    [[nodiscard]] Way way_from(Node start) const {
        std::vector<std::uint32_t> passed;
        for (std::uint32_t number = goal_portal; number != no_portal; number = portals_[number].parent)
            passed.push_back(number);
        Way way{{start, 0}};
        for (; !passed.empty(); passed.pop_back()) trace(passed.back(), way);
        return way;
    }

private:
    static constexpr std::uint32_t goal_portal = 0, no_portal = 0xFFFFFFFF;

    /// One exit of one tile, or else the goal.
    struct Portal {
        std::uint32_t slot = 0;
        float rest = -1;  ///< The weighted estimate from it, once that is known.
        float cost = endless_cost;
        std::uint32_t parent = no_portal;
        Node beyond = no_node;  ///< The node that it leads to, once it is closed.
        bool closed = false;
    };

    /// Goes on from a node to each exit of its tile.
    void enter(Node node, float cost, std::uint32_t parent) {
        const std::uint32_t slot_number = graph_.slot_of(node);
        const WalkGraph::Slot& slot = graph_.slot(slot_number);
        const WalkTile& tile = *slot.tile;
        if (slot_number >= first_portals_.size()) first_portals_.resize(2 * slot_number + 1, no_portal);
        if (first_portals_[slot_number] == no_portal) {
            first_portals_[slot_number] = static_cast<std::uint32_t>(portals_.size());
            portals_.resize(portals_.size() + tile.exits.size(), {.slot = slot_number});
        }
        const std::size_t count = tile.exits.size();
        const std::span<const float> costs =
            tile.costs_to_exits().subspan((node - slot.first) * count, count);
        for (std::uint32_t exit = 0; exit < count; ++exit) {
            const std::uint32_t number = first_portals_[slot_number] + exit;
            Portal& portal = portals_[number];
            if (cost + costs[exit] >= portal.cost || portal.closed) continue;
            if (portal.rest < 0)
                portal.rest = weight_ * WalkGraph::estimate(
                                            graph_.position(slot, tile.stances[tile.exits[exit]]), target_);
            reach(number, cost + costs[exit], parent);
        }
        if (slot_number == goal_slot_ &&
            cost + costs_to_goal_[node - slot.first] < portals_[goal_portal].cost)
            reach(goal_portal, cost + costs_to_goal_[node - slot.first], parent);
    }

    void reach(std::uint32_t number, float cost, std::uint32_t parent) {
        Portal& portal = portals_[number];
        portal.cost = cost;
        portal.parent = parent;
        open_.push(cost + portal.rest, number);
    }

    /// Extends a way that ends in a portal's tile as far as the portal, downhill through the costs to it.
    void trace(std::uint32_t number, Way& way) const {
        const Portal& portal = portals_[number];
        const WalkGraph::Slot& slot = graph_.slot(portal.slot);
        const WalkTile& tile = *slot.tile;
        const bool is_goal = number == goal_portal;
        const std::size_t exit = is_goal ? 0 : number - first_portals_[portal.slot];
        const std::span<const float> costs = is_goal ? costs_to_goal_ : tile.costs_to_exits();
        const std::size_t stride = is_goal ? 1 : tile.exits.size();
        const std::uint32_t end = is_goal ? goal_stance_ : tile.exits[exit];
        const auto cost_from = [&](std::uint32_t stance) {
            if (stance == end) return 0.0f;
            return stance < tile.own_count ? costs[stance * stride + exit] : endless_cost;
        };
        for (std::uint32_t stance = way.back().node - slot.first; stance != end;) {
            Step best{no_node, endless_cost};
            float best_total = endless_cost;
            for (const Link& link : tile.links_of(stance)) {
                const float rest = cost_from(link.to);
                if (link.moves.forth == Move::none || rest >= cost_from(stance)) continue;
                const float step = cost_between(tile.stances[stance], tile.stances[link.to]);
                if (step + rest >= best_total) continue;
                best = {link.to, step};
                best_total = step + rest;
            }
            assert(best.node != no_node);
            stance = best.node;
            way.push_back(
                {stance < tile.own_count ? slot.first + stance : portal.beyond, way.back().cost + best.cost});
        }
    }

    WalkGraph& graph_;
    glm::dvec3 target_;
    float weight_;
    std::uint32_t goal_slot_;
    std::uint16_t goal_stance_ = 0;
    std::vector<float> costs_to_goal_;
    std::vector<Portal> portals_;
    std::vector<std::uint32_t> first_portals_;  // By slot.
    OpenList open_;
};

}  // namespace

Outcome search_tiles(WalkGraph& graph, Node start, Node goal, float weight,
                     const std::function<bool(std::size_t)>& go_on, Way& way) {
    TileSearch search(graph, goal, weight);
    const Outcome outcome = search.run(start, go_on);
    if (outcome == Outcome::found) way = search.way_from(start);
    return outcome;
}

}  // namespace karst::navigation
