#include "physics/checks.h"

#include "core/fail.h"
#include "physics/bodies/demolition.h"

namespace karst::physics {
Result<> check(const PhysicsOptions& o, double voxel_size) {
    Ranges ranges;
    ranges("gravity", o.gravity, Body::max_gravity);
    ranges("the step", o.step, 1e-3, 1.0 / 20);
    ranges("most_steps", o.most_steps, 1, 1e6);
    ranges("largest_piece", o.largest_piece, 0, 256);
    ranges("most_piece_voxels", o.most_piece_voxels, 0, 1 << 24);
    return ranges("the world's voxel_size", voxel_size, 1e-3, 1e3).result();
}

Result<> check(const Pose& pose) {
    if (pose.scale != Vec(1)) return fail("a shape has its own size, so its pose's scale must be 1");
    Ranges ranges;
    ranges("a position", pose.position, world_limit);
    return ranges("the length of a rotation", glm::length(pose.rotation), 1e-100, 1e100).result();
}

Result<> check(const Character& character, const Intent& intent, double voxel_size) {
    const CharacterOptions& o = character.options;
    const double smallest = 0.05 * voxel_size;
    const double largest = 256 * voxel_size;
    Ranges ranges;
    ranges("a character's position", character.position, world_limit);
    ranges("a character's velocity", character.velocity, Body::max_speed);
    ranges("a character's width", o.width, smallest, largest);
    ranges("a character's height", o.height, smallest, largest);
    ranges("a character's crouched height", o.crouched_height, smallest, 1e9);
    ranges("a character's step height", o.step_height, 0, 1e9);
    for (const double speed : {o.walk_speed, o.run_speed, o.crouch_speed, o.swim_speed})
        ranges("a character's speed", speed, 0, Body::max_speed);
    for (const double acceleration : {o.acceleration, o.air_acceleration})
        ranges("a character's acceleration", acceleration, 0, 1e9);
    ranges("a character's jump height", o.jump_height, 0, 1e4);
    ranges("a character's steepest slope", o.steepest_deg, 1, 85);
    ranges("a character's push", o.push_force, 0, 1e15);
    ranges("a character's mass", o.mass, 1e-6, 1e15);
    return ranges("a way to walk", {intent.walk, 0}, 1e30).result();
}

Result<> check(const Ray& ray) {
    Ranges ranges;
    ranges("a ray's origin", ray.origin, world_limit);
    ranges("the length of a ray's direction", glm::length(Vec(ray.direction)), 1e-100, 1e100);
    return ranges("a ray's max_distance", ray.max_distance, 0, infinity).result();
}

Result<> check(const Explosion& explosion) {
    Ranges ranges;
    ranges("an explosion's centre", explosion.center, world_limit);
    ranges("an explosion's radius", explosion.radius, 0.01, widest_demolition / 2.0);
    return ranges("an explosion's speed", explosion.speed, 0, 1e3).result();
}

}  // namespace karst::physics
