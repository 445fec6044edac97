// On foot and in the air a character approaches the velocity that it wants at a steady rate. A swimmer's
// velocity decays towards it, as drag would have it.
#include "physics/characters/steering.h"

#include <algorithm>

#include "physics/liquids/wetness.h"

namespace karst::physics {
namespace {

/// The share of its height in a liquid at which it swims.
constexpr double swimming_depth = 0.6;
/// The share of a swimmer's speed that water takes, each second.
constexpr double swimming_drag = 5;

Vec approach(Vec from, Vec to, double by) {
    const double gap = glm::distance(from, to);
    return gap <= by ? to : from + (to - from) * (by / gap);
}

CharacterOptions in_voxels(CharacterOptions o, double voxel_size) {
    o.crouched_height = Character{.options = o, .crouching = true}.present_height();
    o.step_height = std::min(o.step_height, o.height);
    for (double* length :
         {&o.width, &o.height, &o.crouched_height, &o.walk_speed, &o.run_speed, &o.crouch_speed,
          &o.swim_speed, &o.acceleration, &o.air_acceleration, &o.jump_height, &o.step_height, &o.push_force})
        *length /= voxel_size;
    return o;
}

}  // namespace

Steering::Steering(Character& character, const Intent& intent, const Simulation& simulation, Voxels& voxels)
    : c_(character),
      intent_(intent),
      o_(in_voxels(character.options, simulation.voxel_size())),
      gravity_(std::max(-simulation.gravity_on({}).y, 0.0)),
      grip_(c_.ground == air ? 1 : std::clamp(voxels.material(c_.ground).friction / 0.6, 0.02, 1.0)),
      platform_velocity_(platform_velocity(character, simulation.bodies)) {
    constexpr double own_density = 1000;
    const Wetness wet = wetness(voxels, c_.position, c_.crouching ? o_.crouched_height : o_.height);
    if (wet.share <= 0) return;
    wet_ = wet.share - wet.falling;
    viscous_rate_ = wet.share * viscous_drag(voxels.material(wet.liquid), o_.mass / own_density) / o_.mass;
    current_ = current_along(voxels, c_.position, wet, gravity_, simulation.voxel_size());
}

Vec Steering::wanted_velocity() const {
    double speed = intent_.run ? o_.run_speed : o_.walk_speed;
    if (c_.crouching) speed = o_.crouch_speed;
    if (c_.swimming) speed = o_.swim_speed;
    speed *= swimming_drag / (swimming_drag + viscous_rate_);
    return Vec(intent_.walk.x, 0, intent_.walk.y) * (speed / std::max(glm::length(intent_.walk), 1.0));
}

Vec Steering::swim(double seconds) {
    // A small one would overshoot the surface at the full speed, and bob for ever.
    const double usual_size = CharacterOptions().height / CharacterOptions().swim_speed;
    const double drift = (wet_ - floating_depth) * std::min(o_.swim_speed, o_.height / usual_size);
    const double rise = intent_.jump ? std::min(4 * (wet_ - swimming_depth), 1.0) * o_.swim_speed : drift;
    const double drag = swimming_drag + viscous_rate_;
    const Vec wanted =
        current_ + wanted_velocity() + (intent_.crouch ? -o_.swim_speed : rise) * (swimming_drag / drag) * up;
    c_.velocity = glm::mix(c_.velocity, wanted, 1 - std::exp(-drag * seconds));
    c_.on_ground = false;
    return c_.velocity * seconds;
}

Vec Steering::steer(double seconds) {
    c_.swimming = wet_ > (c_.swimming ? swimming_depth - 0.1 : swimming_depth);
    if (c_.swimming) return swim(seconds);
    Vec& v = c_.velocity;
    const bool coasts = !c_.on_ground && intent_.walk == glm::dvec2(0);
    const double acceleration = c_.on_ground ? o_.acceleration * grip_ : o_.air_acceleration;
    // One who wades loses their footing to a current as the liquid deepens.
    const double depth = wet_ / swimming_depth;
    const Vec wanted = wanted_velocity() + level(current_) * (depth * depth);
    if (!coasts) v = approach(level(v), wanted, acceleration * seconds) + v.y * up;
    if (c_.on_ground && intent_.jump) v += platform_velocity_ + std::sqrt(2 * gravity_ * o_.jump_height) * up;
    if (v.y > 0) c_.on_ground = false;
    if (c_.on_ground) return level(v) * seconds;
    v.y -= gravity_ * seconds;
    return (v + 0.5 * gravity_ * seconds * up) * seconds;
}

}  // namespace karst::physics
