// Meshes the seam between a chunk and its coarser neighbours. Its cubes have cells of two sizes, so a vertex
// is placed by distances that are scaled to the same unit.
#include "mesh/smooth/steps.h"

#include "mesh/smooth/vertex.h"

namespace karst::smooth {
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
