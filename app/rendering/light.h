// Turns the options of `karst render` into light, a finish and a floor.
#pragma once

#include "rendering/render_input.h"

namespace karst::app {

/// For a camera that looks from `view`. `panorama` is the picture of --environment, if that has been read.
[[nodiscard]] LightSetup make_light(const RenderOptions& options, const RenderInput& source, Orbit view,
                                    const std::shared_ptr<const Image>& panorama);

/// Nothing if the model gets no floor.
[[nodiscard]] std::optional<glm::vec3> floor_color(const RenderOptions& options, const RenderInput& source);

}  // namespace karst::app
