// The device's copy of a scene's `Lighting`.
#pragma once

#include <array>
#include <optional>

#include "gpu/shaders/frame_data.h"
#include "gpu/vulkan/commands.h"
#include "render/lights/sky_lights.h"
#include "render/sky/sky_model.h"

namespace karst::gpu {

/// The sun, the sky, the clouds and the fog, as shaders need them.
class SkyStore {
public:
    /// Fills in their part of `data`, whose anchor and index are set, after the clouds have drifted for so
    /// many seconds. Returns how far the light has changed since the last call: 0 for not at all, and about 1
    /// for wholly.
    float update(Commands& commands, const Lighting& lighting, double seconds, FrameData& data);

    /// Those that the last lighting calls for.
    [[nodiscard]] int features() const;
    [[nodiscard]] const SharedTexture& panorama() const { return panorama_; }
    [[nodiscard]] const SharedTexture& air() const { return air_; }
    [[nodiscard]] const SharedTexture& noise() const { return noise_; }

private:
    void load_panorama(Commands& commands, const EnvironmentSky& sky);
    /// Returns whether it had to load the panorama.
    bool update_panorama(Commands& commands, const Lighting& lighting, FrameData& data);

    Lighting lighting_{.sky = UniformSky{}};
    SkyModel model_{lighting_};
    glm::dvec2 drift_{0};
    EnvironmentSky loaded_;
    std::optional<Environment> environment_;  // Unturned, and of the size that the device has.
    SharedTexture panorama_, air_, noise_;
    glm::vec3 panorama_mean_{0};
    std::array<glm::vec3, 6> last_{};
};

}  // namespace karst::gpu
