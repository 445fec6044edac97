// The device's copy of a scene's `Lighting`.
#pragma once

#include <array>
#include <optional>

#include "gpu/shaders/frame_data.h"
#include "gpu/vulkan/commands.h"
#include "render/lights/sky_lights.h"

namespace karst::gpu {

/// The sun, the sky and the fog, as shaders need them.
class SkyStore {
public:
    /// Fills in their part of `data`, whose anchor and index are set. Returns how far the light has changed
    /// since the last call: 0 for not at all, and about 1 for wholly.
    float update(Commands& commands, const Lighting& lighting, FrameData& data);

    [[nodiscard]] const SharedTexture& panorama() const { return panorama_; }

private:
    void load_panorama(Commands& commands, const EnvironmentSky& sky);

    EnvironmentSky loaded_;
    std::optional<Environment> environment_;  // Unturned, and of the size that the device has.
    SharedTexture panorama_;
    glm::vec3 panorama_mean_{0};
    std::array<glm::vec3, 7> last_{};
    glm::vec4 last_fog_{0};
};

}  // namespace karst::gpu
