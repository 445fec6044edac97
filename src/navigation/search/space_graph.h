#pragma once

#include <glm/common.hpp>

#include "karst/navigation/path.h"
#include "navigation/ground/ground.h"
#include "navigation/search/node_table.h"
#include "navigation/tiles/space_tile.h"

namespace karst::navigation {

/// A swimmer's or a flier's cells, for one query. A move leads to any of the 26 cells around, if the agent
/// fits in all the cells of the box that it spans. `WalkGraph` describes the calls.
class SpaceGraph {
public:
    explicit SpaceGraph(const Ground& ground) : reader_(ground) {}

    [[nodiscard]] const Rules& rules() const { return reader_.rules(); }
    [[nodiscard]] GroundReader& reader() { return reader_; }
    [[nodiscard]] std::size_t spent() const { return cells_.size() + tile_price * tiles_.size(); }
    [[nodiscard]] bool may_border_unloaded() const { return met_unloaded_; }
    [[nodiscard]] bool borders_unloaded(Node node);

    [[nodiscard]] glm::dvec3 position(Node node) const {
        return glm::dvec3(cells_[node].vec()) + glm::dvec3(rules().center(), 0, rules().center());
    }

    [[nodiscard]] static float estimate(glm::dvec3 from, glm::dvec3 to) {
        const glm::vec3 gap(glm::abs(to - from));
        const float most = std::max({gap.x, gap.y, gap.z});
        const float least = std::min({gap.x, gap.y, gap.z});
        return most + 0.41421356f * (gap.x + gap.y + gap.z - most - least) + 0.31783724f * least;
    }

    /// Moves are the same both ways.
    template <class Visit>
    void for_each_move(Node node, Direction /*direction*/, const Visit& visit) {
        Arcs arcs;
        add_moves(cells_[node], arcs);
        for (const Arc& arc : arcs.all()) visit(arc.to, arc.cost, move_);
    }

    void add_nodes_in(const Box& column, std::vector<Node>& out);

    /// The hierarchy, as an octree whose leaves are 1, 4 or 16 cells wide. It calls `visit` as
    /// `for_each_move` does, with strides along the edges and diagonals of open cubes, and with moves of one
    /// cell only where those are needed: near obstacles, and near the two `ends` of the way.
    template <class Visit>
    void for_each_stride(Node node, std::array<Node, 2> ends, const Visit& visit) {
        Arcs arcs;
        add_strides(cells_[node], {cells_[ends[0]], cells_[ends[1]]}, arcs);
        for (const Arc& arc : arcs.all()) visit(arc.to, arc.cost, move_);
    }
    /// The same way with every cell of its strides.
    [[nodiscard]] Way cell_by_cell(const Way& strides);

private:
    /// In cells, for `spent`.
    static constexpr std::size_t tile_price = 128;

    struct Arc {
        Node to;
        float cost;
    };
    /// Room for 26 of each length.
    class Arcs {
    public:
        void add(Arc arc) { arcs_[count_++] = arc; }
        [[nodiscard]] std::span<const Arc> all() const { return {arcs_.data(), count_}; }

    private:
        std::array<Arc, std::size_t{3} * 26> arcs_;
        std::size_t count_ = 0;
    };

    [[nodiscard]] const SpaceTile& tile_holding(VoxelPos cell);
    [[nodiscard]] Node node_at(VoxelPos cell);
    [[nodiscard]] bool is_open(VoxelPos corner, int side);
    [[nodiscard]] bool needs_detail(VoxelPos cell, int side, std::array<VoxelPos, 2> ends);
    void add_moves(VoxelPos cell, Arcs& arcs);
    void add_strides(VoxelPos cell, std::array<VoxelPos, 2> ends, Arcs& arcs);
    void add_strides_of(VoxelPos cell, int side, Arcs& arcs);

    GroundReader reader_;
    Move move_ = rules().agent.locomotion == Locomotion::swim ? Move::swim : Move::fly;
    std::vector<std::shared_ptr<const SpaceTile>> tiles_;
    std::vector<VoxelPos> cells_;
    PositionMap tile_numbers_, nodes_;
    bool met_unloaded_ = false;
};

}  // namespace karst::navigation
