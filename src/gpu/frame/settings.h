// What each quality stands for, and what the renderer needs of its arguments and its device.
#pragma once

#include <array>

#include "gpu/vulkan/context.h"
#include "karst/gpu/renderer.h"

namespace karst::gpu {

/// What a `Quality` stands for.
struct Preset {
    int light_step;  ///< One bounce ray serves a square of this many pixels on a side.
    int light_steps;
    int blur_levels;
    int softening_levels;
    float occlusion_strength;
    float far_distance;
    double meadow_metres;
    std::size_t particle_points;  ///< Particles share the light of about this many points, at most.
    // For meshes.
    int cascade_side;
    int clear_layers;  ///< The faces of glass and water, front and back, that a pixel sees through.
    int mirror_steps;
};

[[nodiscard]] inline const Preset& preset_of(Quality quality) {
    static constexpr std::array<Preset, 3> presets{{{3, 256, 4, 0, 2.0f, 128, 12, 128, 512, 2, 0},
                                                    {2, 384, 5, 1, 1.6f, 256, 20, 384, 1024, 4, 16},
                                                    {1, 512, 5, 2, 1.3f, 512, 32, 1024, 2048, 8, 32}}};
    return presets[static_cast<int>(quality)];
}

inline constexpr float least_scale = 0.125f;
inline constexpr std::size_t least_tree_bytes = 256 << 10;
inline constexpr std::size_t most_particles = 1 << 18;

[[nodiscard]] Result<> check_settings(const RenderSettings& settings, const Context& context);
[[nodiscard]] Result<> check_frame(const Frame& frame);

}  // namespace karst::gpu
