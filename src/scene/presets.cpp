// The values of the presets. They were chosen by eye, on models from many authors.
#include "karst/scene/presets.h"

namespace karst {
namespace {

glm::vec3 left_of(Orbit view, double turn_deg, double pitch_deg) {
    return Orbit{view.yaw_deg - turn_deg, pitch_deg}.direction();
}

}  // namespace

LightSetup light_setup(LightPreset preset, Orbit view, float headroom) {
    switch (preset) {
        case LightPreset::day:
            return {{Sun::daylight(left_of(view, 62, 46))}, 0, {.vignette = 0.2f}, {0.25f, 0.24f, 0.21f}};
        case LightPreset::dusk:
            return {{Sun::daylight(left_of(view, 62, 10))},
                    1.0f,
                    {.bloom = 0.06f, .vignette = 0.5f},
                    {0.38f, 0.27f, 0.17f}};
        case LightPreset::night:
            return {
                {{left_of(view, 70, 48), headroom * glm::vec3(0.07f, 0.11f, 0.2f), 1.5f}, NightSky{headroom}},
                1.5f,
                {.bloom = 0.1f, .vignette = 0.6f},
                glm::vec3(0.22f) / headroom};
        case LightPreset::studio: break;
    }
    // The sun grazes the left side and misses the right. Even white stays far enough below the tone curve's
    // shoulder for each side to be a fifth darker than the last.
    return {{{left_of(view, 86, 77), headroom * glm::vec3(4.4f, 4.15f, 3.55f), 14},
             UniformSky{headroom * glm::vec3(0.46f, 0.44f, 0.41f)}},
            0,
            {.vignette = 0.45f},
            glm::vec3(0.095f, 0.122f, 0.15f) / headroom};
}

}  // namespace karst
