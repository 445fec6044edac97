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
constexpr double take_off_radius = 0.2;
/// Shares of its full speed. It has little control in the air, so it must leave the ground slowly.
constexpr double ledge_speed = 0.35, turning_speed = 0.6;

glm::dvec3 flattened(glm::dvec3 v) {
    return {v.x, 0, v.z};
}

/// A walker is not steered up or down.
glm::dvec3 as_steered(glm::dvec3 v, const Agent& agent) {
    return agent.locomotion == Locomotion::walk ? flattened(v) : v;
}

/// The point to head for, on the line from 0 to `end`, for a creature at `offset`.
glm::dvec3 pursued(glm::dvec3 offset, glm::dvec3 end) {
    const double length = glm::length(end);
    if (length == 0) return end;
    const double along = std::clamp(glm::dot(offset, end) / length, 0.0, length);
    const double astray = glm::distance(offset, end * (along / length));
    return end * std::min((along + std::max(1 - 2 * astray, 0.15)) / length, 1.0);
}

/// A creature is as fast in metres whatever the size of a voxel, and its braking distance goes by the square
/// of its speed. Its height tells how small the voxels are.
double speed_scale(const Agent& agent) {
    return std::sqrt(std::min(2 / agent.height, 1.0));
}

double speed_on(const Course& course, const Agent& agent) {
    const double scale = speed_scale(agent);
    if (course.move == Move::drop || course.then_move == Move::drop) return ledge_speed * scale;
    if (course.move == Move::jump) return turning_speed;
    const bool turns_sharply = glm::dot(as_steered(course.next - course.here, agent), course.then) <= 0;
    return turns_sharply || course.then_move == Move::jump ? turning_speed * scale : 1;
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
    const glm::dvec3 end = course.next - course.here;
    const bool jumps = course.move == Move::jump;
    // One that is falling waits over its cell, so that it lands there.
    const double above = walks ? offset.y - std::max(end.y, 0.0) : 0;
    const bool falls = !jumps && above > std::max(agent.step, 0.75);
    // A tall ledge may overhang, so it jumps straight up and goes on only near the top.
    const bool leaps = jumps && end.y > 1.5 && offset.y < 0.8 * end.y;
    const bool stays = falls || leaps || course.move == Move::none;
    const glm::dvec3 aside = as_steered(offset, agent);
    const glm::dvec3 way = (stays ? glm::dvec3(0) : pursued(aside, as_steered(end, agent))) - aside;
    const double distance = glm::length(way);

    Steering steering;
    steering.arrived = course.move == Move::none && !falls && distance < arrival_radius;
    const double cruise = above > 1.1 && !jumps ? ledge_speed * speed_scale(agent) : speed_on(course, agent);
    const double speed = stays ? std::min(distance / std::max(agent.width, 1.0), turning_speed) : cruise;
    if (distance > 0 && !steering.arrived) steering.direction = way * (speed / distance);
    steering.walk = {steering.direction.x, steering.direction.z};
    const bool is_up = end.y > 0 && offset.y > end.y - 0.05;
    const bool takes_off = jumps && (leaps ? distance < take_off_radius : !is_up);
    // A character swims up, and hauls itself onto a bank, while it is told to jump.
    const bool rises = walks && course.move == Move::swim && !falls && (offset.y < -0.15 || end.y > 0);
    steering.jump = takes_off || rises;
    return steering;
}

void StuckWatch::adjust(Steering& steering, glm::dvec3 position, double seconds, const Agent& agent) {
    constexpr double least_progress = 0.25;
    constexpr double patience_seconds = 0.5;
    const glm::dvec2 here(position.x, position.z);
    if (agent.locomotion != Locomotion::walk || glm::length(steering.walk) < 0.05 ||
        glm::distance(here, anchor_) > least_progress) {
        anchor_ = here;
        waited_ = 0;
        return;
    }
    const bool was_patient = waited_ < patience_seconds;
    if (seconds > 0) waited_ += std::min(seconds, patience_seconds);
    if (waited_ < patience_seconds) return;
    if (was_patient) veers_left_ = !veers_left_;
    // It veers first, and then jumps too. It does both slowly, so that it does not fly off a ledge.
    steering.jump = steering.jump || (agent.jump > 0 && waited_ > 1.5 * patience_seconds);
    if (waited_ > 2 * patience_seconds) waited_ = 0;
    const glm::dvec2 ahead = glm::normalize(steering.walk);
    const glm::dvec2 left(ahead.y, -ahead.x);
    steering.walk = ledge_speed * speed_scale(agent) * (0.8 * ahead + (veers_left_ ? 0.6 : -0.6) * left);
    steering.direction = {steering.walk.x, 0, steering.walk.y};
}

bool is_in_world(glm::dvec3 position) {
    return std::abs(position.x) <= world_limit && std::abs(position.y) <= world_limit &&
           std::abs(position.z) <= world_limit;
}

}  // namespace navigation

PathFollower::PathFollower(NavigationPath path, Agent agent)
    : waypoints_(std::move(path.waypoints)), agent_(std::move(agent)) {}

Steering PathFollower::steer(glm::dvec3 position, double seconds) {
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
    Steering steering = steer_along(position, course_at(reached_), agent_);
    watch_.adjust(steering, position, seconds, agent_);
    return steering;
}

}  // namespace karst
