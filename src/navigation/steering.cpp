// Pure pursuit: a creature heads for a point a little ahead on the line between two cells. The further it is
// from that line, the less it looks ahead, so it does not cut corners.
#include "navigation/steering.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "navigation/rules.h"

namespace karst {
namespace navigation {
namespace {

/// It has arrived within this many voxels of the goal.
constexpr double arrival_radius = 0.3;
/// Shares of its full speed. It has little control in the air, so it must leave the ground slowly.
constexpr double ledge_speed = 0.35, turning_speed = 0.6;

glm::dvec3 flattened(glm::dvec3 v) {
    return {v.x, 0, v.z};
}

bool leaves_ground(Move move) {
    return move == Move::jump || move == Move::drop;
}

/// The point to head for, on the line from 0 to `end`, for a creature at `offset`.
glm::dvec3 pursued(glm::dvec3 offset, glm::dvec3 end) {
    const double length = glm::length(end);
    if (length == 0) return end;
    const double along = std::clamp(glm::dot(offset, end) / length, 0.0, length);
    const double astray = glm::distance(offset, end * (along / length));
    return end * std::min((along + std::max(1 - 2 * astray, 0.15)) / length, 1.0);
}

double speed_on(const Course& course) {
    if (course.move == Move::drop || course.then_move == Move::drop) return ledge_speed;
    const bool turns_sharply = glm::dot(flattened(course.next - course.here), flattened(course.then)) <= 0;
    return turns_sharply || leaves_ground(course.move) || leaves_ground(course.then_move) ? turning_speed : 1;
}

}  // namespace

double mismatch(glm::dvec3 position, glm::dvec3 cell, const Agent& agent) {
    const glm::dvec3 offset = position - cell;
    if (agent.locomotion != Locomotion::walk) return glm::length(offset);
    // A walker in the air belongs to the floor under it, and not yet to the ledge that it jumps for.
    return glm::length(flattened(offset)) + (offset.y > 0 ? 0.05 * offset.y : -offset.y);
}

bool is_at(glm::dvec3 position, const Course& course, const Agent& agent, double slack) {
    const glm::dvec3 offset = position - course.here;
    if (agent.locomotion != Locomotion::walk) return glm::length(offset) < 0.9 + slack;
    // A swimmer bobs, and on a slope or a stair the floor is lower at the edge of a cell than in its middle.
    const double under = course.move == Move::swim ? agent.height : std::max(agent.step, 0.75) + 0.05;
    return glm::length(flattened(offset)) < 0.95 + slack && offset.y > -under &&
           offset.y < drop_of(agent) + agent.jump + agent.height;
}

Steering steer_along(glm::dvec3 position, const Course& course, const Agent& agent) {
    const bool walks = agent.locomotion == Locomotion::walk;
    const glm::dvec3 offset = position - course.here;
    const glm::dvec3 end = course.move == Move::none ? glm::dvec3(0) : course.next - course.here;
    const auto steered = [&](glm::dvec3 v) { return walks ? flattened(v) : v; };
    // One that is falling waits over its cell, so that it lands there.
    const bool falls =
        walks && offset.y > std::max(end.y, 0.0) + std::max(agent.step, 0.75) && course.move != Move::jump;
    const bool stays = falls || course.move == Move::none;
    const glm::dvec3 way = (stays ? glm::dvec3(0) : pursued(steered(offset), steered(end))) - steered(offset);
    const double distance = glm::length(way);

    Steering steering;
    steering.arrived = course.move == Move::none && !falls && distance < arrival_radius;
    const double speed =
        stays ? std::min(distance / std::max(agent.width, 1.0), turning_speed) : speed_on(course);
    if (distance > 0 && !steering.arrived) steering.direction = way * (speed / distance);
    steering.walk = {steering.direction.x, steering.direction.z};
    // A character swims up, and hauls itself onto a bank, while it is told to jump.
    const bool is_up = end.y > 0 && offset.y > end.y - 0.05;
    steering.jump = walks && (course.move == Move::swim || (course.move == Move::jump && !is_up));
    return steering;
}

bool is_in_world(glm::dvec3 position) {
    return std::abs(position.x) <= world_limit && std::abs(position.y) <= world_limit &&
           std::abs(position.z) <= world_limit;
}

}  // namespace navigation

PathFollower::PathFollower(Path path, const Agent& agent)
    : waypoints_(std::move(path.waypoints)), agent_(agent) {}

Steering PathFollower::steer(glm::dvec3 position) {
    if (waypoints_.empty() || !navigation::is_in_world(position)) return {.lost = true};
    const auto course_at = [&](std::size_t i) {
        const auto at = [&](std::size_t k) {
            return waypoints_[std::min(k, waypoints_.size() - 1)].position;
        };
        const auto move_to = [&](std::size_t k) {
            return k < waypoints_.size() ? waypoints_[k].move : Move::none;
        };
        return navigation::Course{at(i), at(i + 1), move_to(i + 1), at(i + 2) - at(i + 1), move_to(i + 2)};
    };
    const auto nearest_among = [&](std::size_t first, std::size_t end) {
        const auto among = std::span(waypoints_).subspan(first, std::min(end, waypoints_.size()) - first);
        const auto nearest = std::ranges::min_element(among, {}, [&](const Waypoint& waypoint) {
            return navigation::mismatch(position, waypoint.position, agent_);
        });
        return first + static_cast<std::size_t>(nearest - among.begin());
    };
    const auto is_near = [&](std::size_t i) {
        return is_at(position, course_at(i), agent_, 1 + agent_.width / 2);
    };

    // It may have slipped back, or be far ahead after a long frame.
    constexpr std::size_t window = 8;
    reached_ = nearest_among(reached_ - std::min(reached_, window), reached_ + window);
    if (!is_near(reached_)) {
        const std::size_t anywhere = nearest_among(0, waypoints_.size());
        if (!is_near(anywhere)) return {.lost = true};
        reached_ = anywhere;
    }
    return steer_along(position, course_at(reached_), agent_);
}

}  // namespace karst
