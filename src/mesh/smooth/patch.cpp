// The general and slow form of marching cubes, for seams and liquids. The caller says which cells are inside
// and where each vertex lies. Vertices are shared through a hash map, and edges that a coarse cell makes
// equal collapse into one vertex, so that levels join with no cracks.
//
// The seam between a chunk and its coarser neighbours is such a patch. Its cubes have cells of two sizes, so
// a vertex is placed by distances that are scaled to the same unit.
#include <memory_resource>
#include <unordered_map>

#include "mesh/smooth/cases.h"
#include "mesh/smooth/steps.h"
#include "mesh/smooth/vertex.h"

namespace karst::smooth {
namespace {

glm::ivec3 position_of(const SmoothVertex& vertex) {
    return {vertex.position[0], vertex.position[1], vertex.position[2]};
}

/// A pair is known by the face between its cells: the smaller one's, named by the cell after it.
std::uint32_t key_of(const CellPair& pair) {
    const Cell after =
        pair.high.scale <= pair.low.scale ? pair.high : pair.low.moved(from_edge_axes({1, 0, 0}, pair.axis));
    const glm::uvec3 at(after.at + 2);
    return at.x | at.y << 8 | at.z << 16 | static_cast<std::uint32_t>(pair.axis << 24 | after.scale << 26);
}

class Patch {
public:
    Patch(const Field& field, const PatchRules& rules, SmoothMesh& mesh, std::size_t cubes)
        : field_(field), rules_(rules), mesh_(mesh) {
        known_.reserve(2 * cubes);
    }

    void add_cube(glm::ivec3 corner) {
        inside_ = 0;
        for (int i = 0; i < 8; ++i) {
            const glm::ivec3 at = corner - 1 + corner_offset(i);
            const Field::Source& source = field_.source_at(at);
            cells_[i] = {at >> source.scale, source.scale};
            absent_[i] = source.chunk == nullptr;
            inside_ |= (rules_.is_inside(cells_[i]) ? 1 : 0) << i;
        }
        for (const Loop& loop : case_loops[inside_]) {
            if (loop.size > 0) add_loop(loop);
        }
    }

private:
    std::uint32_t vertex_on(int edge) {
        CellPair pair{cells_[low_corner(edge)], cells_[high_corner(edge)], edge / 4,
                      (inside_ >> low_corner(edge) & 1) != 0};
        // Where there is no chunk, the cell is as large as the one that it faces.
        if (absent_[low_corner(edge)]) pair.low = pair.high.moved(pair.outwards());
        if (absent_[high_corner(edge)]) pair.high = pair.low.moved(pair.outwards());
        const auto [entry, is_new] =
            known_.try_emplace(key_of(pair), static_cast<std::uint32_t>(mesh_.vertices.size()));
        if (is_new) mesh_.vertices.push_back(rules_.vertex_between(pair));
        return entry->second;
    }

    std::uint32_t add_center(std::span<const LoopPoint> points, std::uint32_t like) {
        glm::ivec3 sum(0);
        for (const LoopPoint& point : points) sum += point.position;
        SmoothVertex center = mesh_.vertices[like];
        center.position = pack_position(sum / static_cast<int>(points.size()));
        mesh_.vertices.push_back(center);
        return static_cast<std::uint32_t>(mesh_.vertices.size() - 1);
    }

    void add_loop(const Loop& loop) {
        std::array<std::uint32_t, longest_loop> vertices{};
        std::array<LoopPoint, longest_loop> points{};
        int size = 0;
        for (const int edge : std::span(loop.edges).first(loop.size)) {
            const std::uint32_t vertex = vertex_on(edge);
            const auto place =
                std::find(vertices.begin(), vertices.begin() + size, vertex) - vertices.begin();
            if (place == size) vertices[size++] = vertex;
            points[place] = {position_of(mesh_.vertices[vertex]), points[place].faces | faces_of(edge)};
        }
        if (size < 3) return;
        const int apex = fan_apex(std::span(points).first(size));
        const std::uint32_t hub =
            apex >= 0 ? vertices[apex] : add_center(std::span(points).first(size), vertices[0]);
        for (int i = 0; i < size; ++i) {
            const int next = i + 1 < size ? i + 1 : 0;
            if (i != apex && next != apex)
                mesh_.indices.insert(mesh_.indices.end(), {hub, vertices[i], vertices[next]});
        }
    }

    const Field& field_;
    const PatchRules& rules_;
    SmoothMesh& mesh_;
    std::pmr::monotonic_buffer_resource memory_;
    std::pmr::unordered_map<std::uint32_t, std::uint32_t> known_{&memory_};  // Vertices, by `key_of`.
    // Of the present cube.
    std::array<Cell, 8> cells_{};
    std::array<bool, 8> absent_{};
    int inside_ = 0;
};

}  // namespace

glm::ivec3 CellPair::point_at(int steps) const {
    return center_of(low) + (center_of(high) - center_of(low)) / edge_steps * steps;
}

void add_patch(const Field& field, std::span<const glm::ivec3> corners, const PatchRules& rules,
               SmoothMesh& mesh) {
    Patch patch(field, rules, mesh, corners.size());
    for (const glm::ivec3 corner : corners) patch.add_cube(corner);
}

std::uint32_t brightest_near(const ChunkLight* light, const Cell& cell, int reach) {
    if (light == nullptr) return open_sky.bytes();
    const Box near = Box::cube(VoxelPos::from(cell.first() - reach), (1 << cell.scale) + 2 * reach);
    LightLevels most;
    for_each_voxel(intersection(near, Box::cube({-1, -1, -1}, chunk_side + 2)), [&](VoxelPos p) {
        const LightLevels here = light->get(p.vec());
        int bits = 0;
        for (int channel = 0; channel < 4; ++channel)
            bits |= std::max(most[channel], here[channel]) << 4 * channel;
        most.bits = static_cast<std::uint16_t>(bits);
    });
    return most.bytes();
}

namespace {

/// By central differences on the cell's own level.
glm::ivec3 gradient_at(const Field& field, Cell cell) {
    glm::ivec3 gradient;
    for (int axis = 0; axis < 3; ++axis) {
        const glm::ivec3 step = from_edge_axes({1, 0, 0}, axis);
        gradient[axis] = field.distance(cell.moved(step)) - field.distance(cell.moved(-step));
    }
    return gradient;
}

}  // namespace

Crossing solid_crossing(const Field& field, const CellPair& pair) {
    if (pair.low.scale == pair.high.scale) {
        const Crossing crossing = crossing_of(FieldEdge{&field, pair.low, pair.axis});
        return {crossing.steps, from_edge_axes(crossing.gradient, pair.axis)};
    }
    const int low = std::abs(field.distance(pair.low)) << pair.low.scale;
    const int span = low + (std::abs(field.distance(pair.high)) << pair.high.scale);
    const int steps = std::clamp((low * edge_steps + span / 2) / span, 1, edge_steps - 1);
    const glm::ivec3 gradient =
        (edge_steps - steps) * gradient_at(field, pair.low) + steps * gradient_at(field, pair.high);
    return {steps, gradient == glm::ivec3(0) ? pair.outwards() : gradient};
}

void add_seams(const Field& field, std::span<const glm::ivec3> corners, const ChunkLight* light,
               SmoothMesh& mesh) {
    const auto is_solid = [&](const Cell& cell) {
        return field.state_of(field.id(cell)) == MatterState::solid;
    };
    const auto vertex_between = [&](const CellPair& pair) {
        const Crossing crossing = solid_crossing(field, pair);
        return SmoothVertex{pack_position(pair.point_at(crossing.steps)), field.id(pair.inside()),
                            pack_normal(crossing.gradient), brightest_near(light, pair.outside(), 0)};
    };
    add_patch(field, corners, {is_solid, vertex_between}, mesh);
}

}  // namespace karst::smooth
