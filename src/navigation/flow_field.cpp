// Reads a flow field at a creature's position.
#include "karst/navigation/flow_field.h"

#include "navigation/flow_cells.h"
#include "navigation/steering.h"

namespace karst {
namespace {

using namespace navigation;

Course course_from(const FlowCells& field, const FlowCells::Cell& cell) {
    Course course{.here = cell.position, .next = cell.position, .move = cell.move};
    if (cell.next == FlowCells::none) return course;
    const FlowCells::Cell& next = field.cells[cell.next];
    course.next = next.position;
    course.then_move = next.move;
    if (next.next != FlowCells::none) course.then = field.cells[next.next].position - next.position;
    return course;
}

/// The cell at which a creature is, within `slack`, if the field has one.
const FlowCells::Cell* find_flow_cell(const FlowCells* field, glm::dvec3 position, int slack) {
    if (field == nullptr || !is_in_world(position)) return nullptr;
    const Agent& agent = field->rules->agent;
    const FlowCells::Cell* best = nullptr;
    double least = std::numeric_limits<double>::infinity();
    const auto consider = [&](VoxelPos key) {
        for (std::uint32_t i = field->by_key.get(key.vec()); i != FlowCells::none;
             i = field->cells[i].same_key) {
            const FlowCells::Cell& cell = field->cells[i];
            // A creature on a roof is not falling to the floor beneath.
            if (position.y > cell.position.y + cell.headroom + 0.75) continue;
            const double score = mismatch(position, cell.position, agent);
            if (score >= least || !is_at(position, {.here = cell.position, .move = cell.move}, agent, slack))
                continue;
            least = score;
            best = &cell;
        }
    };
    const VoxelPos key = VoxelPos::from(field->key_at(position));
    consider(key);
    // Most creatures are on the floor of their own column.
    if (best != nullptr && std::abs(position.y - best->position.y) < 0.1) return best;
    const int radius = 1 + slack;
    for_each_voxel(grown(Box::cube(key, 1), glm::ivec3(radius, field->rules->walks() ? 0 : radius, radius)),
                   consider);
    return best;
}

}  // namespace

Steering FlowFollower::steer(const FlowField& field, glm::dvec3 position, double seconds) {
    const FlowCells* const cells = field.cells_.get();
    const FlowCells::Cell* const own = find_flow_cell(cells, position, 0);
    // One that hangs on a corner, or slides on a steep slope, is led back.
    const FlowCells::Cell* const cell = own != nullptr ? own : find_flow_cell(cells, position, 1);
    if (cell == nullptr) return {.lost = true};
    Steering steering = steer_along(position, course_from(*cells, *cell), cells->rules->agent);
    steering.lost = own == nullptr;
    if (!steering.lost) watch_.adjust(steering, position, seconds, cells->rules->agent);
    return steering;
}

std::optional<double> FlowField::cost_from(glm::dvec3 position) const {
    const FlowCells::Cell* const cell = find_flow_cell(cells_.get(), position, 0);
    return cell != nullptr ? std::optional<double>(cell->cost) : std::nullopt;
}

NavigationPath FlowField::path_from(glm::dvec3 position) const {
    const FlowCells::Cell* cell = find_flow_cell(cells_.get(), position, 0);
    if (cell == nullptr) return {cells_ ? cells_->outside : PathStatus::no_place};
    NavigationPath path{.status = PathStatus::found, .cost = cell->cost};
    for (Move move = Move::none;; cell = &cells_->cells[cell->next]) {
        path.waypoints.push_back({cell_at(cell->position, cells_->rules->center()), cell->position, move});
        move = cell->move;
        if (cell->next == FlowCells::none) return path;
    }
}

std::size_t FlowField::size() const {
    return cells_ ? cells_->cells.size() : 0;
}

}  // namespace karst
