#pragma once

#include <glm/common.hpp>

#include "navigation/ground/ground.h"
#include "navigation/search/node_table.h"
#include "navigation/tiles/walk_tile.h"

namespace karst::navigation {

/// A walker's stances and moves, for one query. It joins tiles together as the query reaches them, and holds
/// them until its end. `SpaceGraph` has the same calls, but for those about tiles.
class WalkGraph {
public:
    /// A tile that the query has reached.
    struct Slot {
        std::shared_ptr<const WalkTile> tile;
        VoxelPos corner;
        Node first;  ///< The node of its first stance.
    };

    explicit WalkGraph(const Ground& ground) : reader_(ground) {}

    [[nodiscard]] const Rules& rules() const { return reader_.rules(); }
    [[nodiscard]] GroundReader& reader() { return reader_; }
    /// The cells that it has looked at, whether they were in the cache or not.
    [[nodiscard]] std::size_t spent() const { return spent_; }
    /// False if no node so far borders on ground that is not loaded.
    [[nodiscard]] bool may_border_unloaded() const { return met_unloaded_; }
    [[nodiscard]] bool borders_unloaded(Node node) const;

    /// The middle of the agent's soles.
    [[nodiscard, gnu::always_inline]] glm::dvec3 position(Node node) const {
        const Slot& slot = slots_[slot_of(node)];
        return position(slot, slot.tile->stances[node - slot.first]);
    }
    [[nodiscard, gnu::always_inline]] glm::dvec3 position(const Slot& slot, const Stance& stance) const {
        return glm::dvec3(slot.corner.vec()) +
               glm::dvec3(stance.x + center_, stance.floor * (1.0 / height_unit), stance.z + center_);
    }

    /// How many voxels the agent can rise above a node.
    [[nodiscard]] float headroom(Node node) const {
        const Slot& slot = slots_[slot_of(node)];
        return static_cast<float>(slot.tile->headroom[node - slot.first]) / height_unit;
    }

    /// No way between two positions costs less.
    [[nodiscard, gnu::always_inline]] static float estimate(glm::dvec3 from, glm::dvec3 to) {
        const glm::vec3 gap(glm::abs(to - from));
        const float level = std::max(gap.x, gap.z) + 0.41421356f * std::min(gap.x, gap.z);
        return std::sqrt(level * level + gap.y * gap.y);
    }

    /// Calls `visit(Node other, float cost, Move)` for each move from a node, or for each move to it.
    template <class Visit>
    void for_each_move(Node node, Direction direction, const Visit& visit) {
        const std::uint32_t slot = slot_of(node);
        const WalkTile& tile = *slots_[slot].tile;
        const Node first = slots_[slot].first;
        const Stance& stance = tile.stances[node - first];
        for (const Link& link : tile.links_of(node - first)) {
            const Move move = direction == Direction::forwards ? link.moves.forth : link.moves.back;
            if (move == Move::none) continue;
            const Node other =
                link.to < tile.own_count ? first + link.to : resolve(slot, tile.stances[link.to]);
            if (other != no_node) visit(other, cost_between(stance, tile.stances[link.to]), move);
        }
    }

    /// Appends the nodes whose soles are within the cells of a box one column wide.
    void add_nodes_in(const Box& column, std::vector<Node>& out);

    [[nodiscard]] std::uint32_t slot_of(Node node) const { return page_slots_[node >> node_page_shift]; }
    /// Valid until another tile is reached.
    [[nodiscard]] const Slot& slot(std::uint32_t number) const { return slots_[number]; }
    /// The node that a ghost of a slot's tile stands for. There is none only if the two tiles were built from
    /// chunks that were read on demand, before and after a commit.
    [[nodiscard]] Node resolve(std::uint32_t from_slot, const Stance& ghost);

private:
    [[nodiscard]] std::uint32_t slot_at(glm::ivec3 tile_position);

    GroundReader reader_;
    double center_ = rules().center();
    std::vector<Slot> slots_;
    PositionMap slot_numbers_;
    std::vector<std::uint32_t> page_slots_;
    std::size_t spent_ = 0;
    bool met_unloaded_ = false;
};

}  // namespace karst::navigation
