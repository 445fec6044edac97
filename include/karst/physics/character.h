// Someone who walks. It is plain data for any thread, which `Physics::move` advances.
#pragma once

#include <glm/vec2.hpp>

#include "karst/scene/body.h"

namespace karst {

/// From `Physics::add_character`. A default one is null, and one that was removed is refused.
struct CharacterId {
    std::uint64_t number = 0;
    friend auto operator<=>(CharacterId, CharacterId) = default;
};

/// In metres and seconds, so that the same character suits any `Scene::voxel_size`.
struct CharacterOptions {
    /// A character is an upright box that does not turn. If `crouched_height` is more than `height`, it
    /// crouches to two thirds of that.
    double width = 0.6, height = 1.8, crouched_height = 1.2;
    double walk_speed = 4.3, run_speed = 7, crouch_speed = 1.6, swim_speed = 2.5;
    double acceleration = 40;  ///< On ground with a friction of 0.6 or more. Ice gives less.
    double air_acceleration = 8;
    double jump_height = 1.2;
    double step_height = 0.6;              ///< It walks up and down a ledge this high, up to its own height.
    double steepest_deg = 50;              ///< It slides down ground that is steeper, and cannot walk up it.
    double push_force = 600;               ///< Newtons, on bodies that it walks into.
    double mass = 80;                      ///< Kilograms, for the bodies that hit it or carry it.
    Layers layers = 1, mask = all_layers;  ///< As for a body.
};

/// What the player asks for.
struct Intent {
    glm::dvec2 walk{0};  ///< Along the world's X and Z. A length of 1 or more is full speed.
    bool run = false;
    bool jump = false;    ///< In a liquid, swims up.
    bool crouch = false;  ///< In a liquid, dives.
};

struct Character {
    glm::dvec3 position{0};  ///< The middle of its soles, in voxels.
    glm::dvec3 velocity{0};  ///< Voxels a second.
    CharacterOptions options{};

    // What the last move found.
    bool on_ground = false;
    bool crouching = false;  ///< It stays so until there is room to stand.
    bool swimming = false;
    bool held = false;         ///< The ground around it has not loaded, so it did not move.
    MaterialId ground = air;   ///< The terrain that it stands on...
    InstanceId platform{};     ///< ...or else the body, which carries it along.
    double landing_speed = 0;  ///< Voxels a second, if it landed in that move.

    CharacterId id{};  ///< Null unless `Physics::add_character` has been given it.

    /// In metres, as it stands or crouches now.
    [[nodiscard]] double present_height() const {
        if (!crouching) return options.height;
        return options.crouched_height <= options.height ? options.crouched_height : options.height * 2 / 3;
    }
};

}  // namespace karst
