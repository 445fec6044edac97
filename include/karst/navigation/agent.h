// The size and the abilities of a kind of creature. Plain values, for any thread. docs/navigation.md is the
// guide.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>

#include "karst/voxel/material_id.h"

namespace karst {

enum class Locomotion : std::uint8_t {
    walk,  ///< On the ground.
    swim,  ///< Anywhere within a liquid, and nowhere else.
    fly,   ///< Anywhere in the open.
};

/// An upright box that does not turn. Lengths are in voxels.
struct Agent {
    /// The cost of a material that the agent must never stand on or be in.
    static constexpr double forbidden = std::numeric_limits<double>::infinity();

    double width = 1;   ///< From 0.1 to 32.
    double height = 2;  ///< From 0.5 to 128.
    Locomotion locomotion = Locomotion::walk;

    // These are for walkers. The first three are at most 64.
    double step = 1;  ///< It walks up and down a ledge this high.
    double jump = 0;  ///< It jumps up a ledge this high.
    /// It drops down a ledge this high. By default that is as high as it can get up again.
    std::optional<double> drop{};
    /// The room that it needs beyond the edge of a step, up to 16. Without that room it has to jump, so a
    /// cliff of small voxels is no staircase.
    double tread = 0;
    double steepest_deg = 50;  ///< In a smooth world, it cannot stand on steeper ground. At most 85.
    /// The deepest liquid that it walks through, up to its height. By default that is 0.6 of its height.
    std::optional<double> wade{};

    /// Whether a walker crosses deeper liquid at the surface, and whether a flier dives.
    bool swims = false;
    double swim_cost = 2;  ///< What a voxel of that costs them, from 1 to 1,000.

    /// What a voxel of the way costs on a solid material, or in any other: from 1 to 1,000, or `forbidden`.
    /// Those that are not listed cost 1. Where it touches several, the dearest counts.
    std::map<MaterialId, double> costs{};

    /// An agent whose ways a `Character` with these `CharacterOptions` can follow, in a world of this
    /// `Scene::voxel_size`. It drops up to 3 metres, and swims.
    template <class Options>
    [[nodiscard]] static Agent like(const Options& character, double voxel_size) {
        // A character only just reaches the top of its jump, and slips on ground that is nearly too steep.
        constexpr double jump_share = 0.9;
        constexpr double slope_share = 0.9;
        const auto voxels = [&](double metres) { return std::min(metres / voxel_size, 64.0); };
        return {
            .width = character.width / voxel_size,
            .height = character.height / voxel_size,
            .step = voxels(character.step_height),
            .jump = voxels(jump_share * character.jump_height),
            .drop = voxels(3),
            .tread = character.width / voxel_size / 2,
            .steepest_deg = slope_share * character.steepest_deg,
            .swims = character.swim_speed > 0,
            .swim_cost = std::clamp(character.walk_speed / std::max(character.swim_speed, 1e-9), 1.0, 1e3)};
    }

    friend bool operator==(const Agent&, const Agent&) = default;
};

}  // namespace karst
