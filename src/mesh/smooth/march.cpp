// Marching cubes on the CPU, over the bricks of a plan. Distances are unpacked into a dense grid. Each
// crossed edge gets one vertex, whose index is noted by the edge, and each cube then looks its triangles'
// vertices up there. The plan has counted both, so nothing is resized.
#include <cassert>

#include "mesh/smooth/steps.h"

#include "mesh/smooth/cases.h"
#include "mesh/smooth/vertex.h"

namespace karst::smooth {
namespace {

constexpr int grid_side = chunk_side + 2 * brick_side;
constexpr std::array<int, 3> grid_strides = {1, grid_side* grid_side, grid_side};

constexpr int grid_step(glm::ivec3 by) {
    return by.x * grid_strides[0] + by.y * grid_strides[1] + by.z * grid_strides[2];
}

constexpr int grid_index(glm::ivec3 cell) {
    return grid_step(cell + brick_side);
}

constexpr auto bit_steps = [] {
    std::array<std::uint16_t, 64> steps{};
    for (int bit = 0; bit < 64; ++bit) steps[bit] = static_cast<std::uint16_t>(grid_step(child_offset(bit)));
    return steps;
}();

/// From three times a corner's index, to the slot of each of its cube's edges.
constexpr auto edge_slots = [] {
    std::array<int, 12> slots{};
    for (int edge = 0; edge < 12; ++edge)
        slots[edge] = 3 * grid_step(corner_offset(high_corner(edge)) - 1) + edge / 4;
    return slots;
}();

/// Working memory for one chunk. It is never cleared, since only what was written is read.
struct Scratch {
    /// A layer of bricks needs five layers of cells, so the slots wrap round.
    static constexpr int slot_count = 1 << 17;
    static_assert(slot_count >= 3 * 5 * grid_side * grid_side);

    std::array<std::int16_t, std::size_t{grid_side} * grid_side * grid_side> distances;
    std::array<std::uint32_t, slot_count> vertices;  ///< At three times an edge's high cell, plus its axis.

    std::uint32_t& vertex(int slot) { return vertices[slot & (slot_count - 1)]; }
};

template <int Axis>
struct GridEdge {
    const std::int16_t* high;

    friend int distance_at(GridEdge edge, int along, int u, int v) {
        return edge.high[(along - 1) * grid_strides[Axis] + u * grid_strides[(Axis + 1) % 3] +
                         v * grid_strides[(Axis + 2) % 3]];
    }
};

class Marcher {
public:
    Marcher(const Field& field, const ChunkLight* light, SmoothMesh& mesh)
        : field_(field), light_(light), mesh_(mesh) {}

    void store(glm::ivec3 brick, const BrickDistances& distances) {
        std::int16_t* const first = &scratch_->distances[grid_index(brick * brick_side)];
        for (int bit = 0; bit < 64; bit += brick_side)
            std::copy_n(&distances[bit], brick_side, first + bit_steps[bit]);
    }

    template <int Axis>
    void add_vertices(const PlannedBrick& planned) {
        const glm::ivec3 first = planned.brick * brick_side;
        for_each_bit(planned.edges[Axis], [&](int bit) {
            const int index = grid_index(first) + bit_steps[bit];
            const glm::ivec3 high = first + child_offset(bit);
            const Crossing crossing = crossing_of(GridEdge<Axis>{&scratch_->distances[index]});
            const Paint paint = paint_of(field_, light_, high, Axis, scratch_->distances[index] < 0);
            glm::ivec3 position = center_of({high});
            position[Axis] += (crossing.steps - edge_steps) * (mesh_steps / edge_steps);
            scratch_->vertex(3 * index + Axis) = vertex_count_;
            mesh_.vertices[vertex_count_++] = {pack_position(position), paint.material,
                                               pack_normal(from_edge_axes(crossing.gradient, Axis)),
                                               paint.light.bytes()};
        });
    }

    void add_triangles(const PlannedBrick& planned) {
        const int first = grid_index(planned.brick * brick_side);
        std::array<std::uint32_t, std::size_t{64} * 15> indices;
        std::uint32_t* out = indices.data();
        for_each_bit(planned.cubes, [&](int bit) {
            const CaseTriangles& triangles = case_triangles[planned.cases[bit]];
            const int slot = 3 * (first + bit_steps[bit]);
            const auto look_up = [&](int i) {
                out[i] = scratch_->vertex(slot + edge_slots[triangles.edges[i]]);
            };
            // Few cubes have more than three triangles. Writing that many is cheaper than a mispredicted
            // loop.
            constexpr int usual = 9;
            for (int i = 0; i < usual; ++i) look_up(i);
            for (int i = usual; i < triangles.index_count; ++i) look_up(i);
            out += triangles.index_count;
        });
        std::copy(indices.data(), out, mesh_.indices.begin() + planned.first_index);
    }

private:
    const Field& field_;
    const ChunkLight* light_;
    SmoothMesh& mesh_;
    std::unique_ptr<Scratch> scratch_ = std::make_unique_for_overwrite<Scratch>();
    std::uint32_t vertex_count_ = 0;
};

}  // namespace

void march(const Field& field, const Plan& plan, const ChunkLight* light, SmoothMesh& mesh) {
    assert(mesh.vertices.size() >= plan.vertex_count && mesh.indices.size() >= plan.index_count);
    if (plan.bricks.empty()) return;
    Marcher marcher(field, light, mesh);
    for (const glm::ivec3 brick : bricks_to_read(plan))
        marcher.store(brick, read_distances(field, plan.solid, brick));
    for (const PlannedBrick& planned : plan.bricks) {
        marcher.add_vertices<0>(planned);
        marcher.add_vertices<1>(planned);
        marcher.add_vertices<2>(planned);
        marcher.add_triangles(planned);
    }
}

}  // namespace karst::smooth
