// One flow field, made again a few times a second, steers them all.
#include "sandbox/play/creatures.h"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "command.h"
#include "karst/world/world.h"

namespace karst::app::sandbox {
namespace {

constexpr CharacterOptions creature_size{
    .width = 0.45, .height = 0.45, .walk_speed = 3.4, .step_height = 0.3, .push_force = 100, .mass = 10};
// In metres and seconds.
constexpr double sensed_distance = 24, kept_distance = 1.8, seconds_between_fields = 0.5;
/// Bounds a frame's work in a world of small voxels.
constexpr std::size_t most_field_cells = 1 << 15;

}  // namespace

bool Creatures::add(glm::dvec3 position) {
    if (characters_.size() == most) return false;
    if (!navigation_)
        navigation_ = must(Navigation::create(world_, Agent::like(creature_size, world_.scene().voxel_size)));
    Character creature{.position = position, .options = creature_size};
    if (solid_) {
        must(physics_.add_character(creature));
    } else {
        creature.options.push_force = 0;
    }
    characters_.push_back(creature);
    minds_.emplace_back();
    return true;
}

void Creatures::follow(glm::dvec3 leader, double seconds) {
    if (!navigation_) return;
    const double metre = 1 / world_.scene().voxel_size;
    seconds_since_field_ += seconds;
    if (seconds_since_field_ > seconds_between_fields) {
        seconds_since_field_ = 0;
        const int snap = static_cast<int>(std::clamp(2 * metre, 2.0, 32.0));
        FlowField next = must(must(navigation_->view(leader))
                                  .flow_field(leader, {sensed_distance * metre, snap, most_field_cells}));
        // While the leader is in the air, they go to where it last stood.
        if (next.size() > 0) field_ = std::move(next);
    }
    std::vector<Intent> intents(characters_.size());
    for (std::size_t i = 0; i < characters_.size(); ++i) {
        const Character& creature = characters_[i];
        const glm::dvec3 gap = leader - creature.position;
        glm::dvec2 facing(gap.x, gap.z);
        if (glm::length(gap) > kept_distance * metre) {
            const Steering steering = minds_[i].follower.steer(field_, creature.position, seconds);
            intents[i] = {.walk = steering.walk, .jump = steering.jump};
            if (glm::length(steering.walk) > 0.1) facing = steering.walk;
        }
        intents[i].jump = intents[i].jump || creature.swimming;
        const double turn =
            std::remainder(glm::degrees(std::atan2(facing.x, facing.y)) - minds_[i].heading_deg, 360);
        minds_[i].heading_deg += turn * std::min(8 * seconds, 1.0);
    }
    must(physics_.move(characters_, intents, seconds));
}

void Creatures::show_in(Models& models) const {
    if (characters_.empty()) return;
    const ModelId model = must(models.add(model_));
    for (std::size_t i = 0; i < characters_.size(); ++i) {
        must(models.place(
            {.model = model,
             .pose = {characters_[i].position, rotation_from_degrees(0, minds_[i].heading_deg, 0),
                      glm::dvec3(prop_scale(world_.scene().voxel_size))}}));
    }
}

}  // namespace karst::app::sandbox
