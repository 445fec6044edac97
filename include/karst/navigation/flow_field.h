// The best ways to a goal from everywhere near it, for crowds. docs/navigation.md is the guide.
#pragma once

#include <memory>

#include "karst/navigation/path.h"

namespace karst {

namespace navigation {
struct FlowCells;
}

/// From `NavigationView::flow_field`. It never changes, copies are cheap, and any number of threads may read
/// it. Positions are the middle of a creature's soles.
class FlowField {
public:
    /// With no cells, so every creature is lost.
    FlowField() = default;

    /// The cost of the way to the goal that is cheapest to reach. Nothing outside the field.
    [[nodiscard]] std::optional<double> cost_from(glm::dvec3 position) const;
    /// The whole way from there. Outside the field, its status says why the field ends where it does.
    [[nodiscard]] NavigationPath path_from(glm::dvec3 position) const;
    /// The number of cells that have a way.
    [[nodiscard]] std::size_t size() const;

private:
    friend class FlowFollower;
    friend class NavigationView;

    explicit FlowField(std::shared_ptr<const navigation::FlowCells> cells) : cells_(std::move(cells)) {}

    std::shared_ptr<const navigation::FlowCells> cells_;
};

/// Steers one creature by flow fields. It is small, and a call costs the same in a field of any size.
class FlowFollower {
public:
    /// As `PathFollower::steer`. The field may be another in each call.
    [[nodiscard]] Steering steer(const FlowField& field, glm::dvec3 position, double seconds);

private:
    navigation::StuckWatch watch_;
};

}  // namespace karst
