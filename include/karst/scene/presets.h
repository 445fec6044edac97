// Ready-made light for showing a model. Any thread may call these, each on values of its own.
#pragma once

#include <cstdint>

#include "karst/scene/scene.h"

namespace karst {

enum class LightPreset : std::uint8_t {
    studio,  ///< A soft light from above, which gives a cube's top, left and right three clear shades.
    day,
    dusk,
    night,  ///< Moonlight, which is dim enough for lamps to light the scene.
};

/// The values of a preset, for the fields of `Scene` with the same names.
struct LightSetup {
    Lighting lighting{};
    float exposure = 0;
    Finish finish{};
    glm::vec3 floor_color{0.3f};  ///< For a `Floor` that suits it.
};

/// Its sun stands to the left of a camera that looks from `view`. With a `headroom` above 1, as from
/// `light_headroom`, the studio and the night are that much brighter, and their floors that much darker.
[[nodiscard]] LightSetup light_setup(LightPreset preset, Orbit view = {}, float headroom = 1);

}  // namespace karst
