// Cubes here include their far faces, so neighbours share a face of cells. A way can always change between
// strides of two lengths at a corner of such a face, and so the hierarchy loses none.
#include "navigation/search/space_graph.h"

#include <cassert>
#include <cmath>

namespace karst::navigation {
namespace {

/// One of the 27 cells around a cell, itself included.
struct Heading {
    glm::ivec3 offset;
    float length;
    std::uint32_t spanned;  ///< A bit for each of those cells in the box that the move spans.
    std::uint32_t cubes;    ///< A bit for each of the eight cubes at a corner that holds the move.
};

constexpr glm::ivec3 heading_offset(int index) {
    return {index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1};
}

/// -1 along the axes on which one of the eight cubes at a corner lies before that corner, and otherwise 0.
constexpr glm::ivec3 cube_offset(int index) {
    return {(index & 1) - 1, (index >> 1 & 1) - 1, (index >> 2) - 1};
}

constexpr std::array<Heading, 27> headings = [] {
    constexpr std::array lengths{0.0f, 1.0f, 1.41421356f, 1.73205081f};
    std::array<Heading, 27> all{};
    for (int i = 0; i < 27; ++i) {
        const glm::ivec3 d = heading_offset(i);
        all[i] = {d, lengths[d.x * d.x + d.y * d.y + d.z * d.z], 0, 0};
        for (int k = 0; k < 27; ++k) {
            const glm::ivec3 p = heading_offset(k);
            if (p.x * (p.x - d.x) == 0 && p.y * (p.y - d.y) == 0 && p.z * (p.z - d.z) == 0)
                all[i].spanned |= 1u << k;
        }
        for (int k = 0; k < 8; ++k) {
            const glm::ivec3 c = cube_offset(k);
            if ((2 * c.x + 1) * d.x >= 0 && (2 * c.y + 1) * d.y >= 0 && (2 * c.z + 1) * d.z >= 0)
                all[i].cubes |= 1u << k;
        }
    }
    return all;
}();

glm::ivec3 within_tile(VoxelPos cell) {
    return cell.vec() & (TileGrid::side - 1);
}

}  // namespace

const SpaceTile& SpaceGraph::tile_holding(VoxelPos cell) {
    const glm::ivec3 position = reader_.grid().holding(cell);
    if (const std::uint32_t known = tile_numbers_.get(position); known != PositionMap::none)
        return *tiles_[known];
    tiles_.push_back(reader_.space_tile(position));
    tile_numbers_.set(position, static_cast<std::uint32_t>(tiles_.size() - 1));
    met_unloaded_ = met_unloaded_ || !tiles_.back()->near_unloaded.empty();
    return *tiles_.back();
}

Node SpaceGraph::node_at(VoxelPos cell) {
    if (const Node known = nodes_.get(cell.vec()); known != PositionMap::none) return known;
    nodes_.set(cell.vec(), static_cast<Node>(cells_.size()));
    cells_.push_back(cell);
    return static_cast<Node>(cells_.size() - 1);
}

bool SpaceGraph::borders_unloaded(Node node) {
    const VoxelPos cell = cells_[node];
    return std::ranges::any_of(tile_holding(cell).near_unloaded,
                               [&](const Box& near) { return near.contains(cell); });
}

void SpaceGraph::add_nodes_in(const Box& column, std::vector<Node>& out) {
    for_each_voxel(column, [&](VoxelPos cell) {
        if (tile_holding(cell).cost(within_tile(cell)) != forbidden_cost) out.push_back(node_at(cell));
    });
}

void SpaceGraph::add_moves(VoxelPos cell, Arcs& arcs) {
    const SpaceTile& tile = tile_holding(cell);
    std::array<Cost, 27> costs{};
    std::uint32_t blocked = 0;
    for (std::size_t i = 0; i < headings.size(); ++i) {
        costs[i] = tile.cost(within_tile(cell) + headings[i].offset);
        blocked |= static_cast<std::uint32_t>(costs[i] == forbidden_cost) << i;
    }
    constexpr std::size_t center = 13;
    for (std::size_t i = 0; i < headings.size(); ++i) {
        if (i == center || (headings[i].spanned & blocked) != 0) continue;
        arcs.add({node_at(cell + headings[i].offset),
                  headings[i].length * static_cast<float>(costs[center] + costs[i]) * (0.5f / plain_cost)});
    }
}

bool SpaceGraph::is_open(VoxelPos corner, int side) {
    return tile_holding(corner).is_open(within_tile(corner), side);
}

/// Whether one of the cubes of this side that hold the cell is not open, or holds an end of the way.
bool SpaceGraph::needs_detail(VoxelPos cell, int side, std::array<VoxelPos, 2> ends) {
    const glm::ivec3 last = cell.vec() & -side;
    const glm::ivec3 first = (cell.vec() - 1) & -side;
    for (int i = 0; i < 8; ++i) {
        const glm::ivec3 offset = cube_offset(i) * side;
        const glm::ivec3 corner = last + offset;
        if (corner.x < first.x || corner.y < first.y || corner.z < first.z) continue;
        const Box cube = Box::cube(VoxelPos::from(corner), side + 1);
        if (cube.contains(ends[0]) || cube.contains(ends[1]) || !is_open(cube.min, side)) return true;
    }
    return false;
}

void SpaceGraph::add_strides_of(VoxelPos cell, int side, Arcs& arcs) {
    std::uint32_t open = 0;
    for (int i = 0; i < 8; ++i)
        open |= static_cast<std::uint32_t>(is_open(cell + cube_offset(i) * side, side)) << i;
    const float cost = static_cast<float>(side * tile_holding(cell).cost(within_tile(cell))) / plain_cost;
    for (const Heading& heading : headings) {
        if (heading.length > 0 && (heading.cubes & open) != 0)
            arcs.add({node_at(cell + heading.offset * side), heading.length * cost});
    }
}

void SpaceGraph::add_strides(VoxelPos cell, std::array<VoxelPos, 2> ends, Arcs& arcs) {
    const int bits = cell.x | cell.y | cell.z;
    if (needs_detail(cell, brick_side, ends)) add_moves(cell, arcs);
    if ((bits & (brick_side - 1)) == 0 && needs_detail(cell, TileGrid::side, ends))
        add_strides_of(cell, brick_side, arcs);
    if ((bits & (TileGrid::side - 1)) == 0) add_strides_of(cell, TileGrid::side, arcs);
}

Way SpaceGraph::cell_by_cell(const Way& strides) {
    Way way{strides.front()};
    for (std::size_t i = 1; i < strides.size(); ++i) {
        const Step from = strides[i - 1];
        const VoxelPos start = cells_[from.node];
        const glm::ivec3 stride = cells_[strides[i].node] - start;
        const int count = std::max({std::abs(stride.x), std::abs(stride.y), std::abs(stride.z)});
        assert(stride / count * count == stride);
        const float each = (strides[i].cost - from.cost) / static_cast<float>(count);
        for (int k = 1; k <= count; ++k)
            way.push_back({node_at(start + stride / count * k), from.cost + each * static_cast<float>(k)});
    }
    return way;
}

}  // namespace karst::navigation
