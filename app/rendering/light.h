// Turns the options of `karst render` into light, a finish and a floor.
#pragma once

#include "rendering/render_input.h"

namespace karst::app {

/// How a file is lit unless the user says otherwise: the studio, with all that its author changed. `headroom`
/// is as for `light_setup`, and counts only if the author left the light alone.
[[nodiscard]] LightSetup light_of_file(const io::Authored& authored, Orbit view, float headroom);

/// For a camera that looks from `view`. `panorama` is the picture of --environment, if that has been read.
[[nodiscard]] LightSetup make_light(const RenderOptions& options, const RenderInput& source, Orbit view,
                                    const std::shared_ptr<const Image>& panorama);

/// Nothing if the model gets no floor.
[[nodiscard]] std::optional<glm::vec3> floor_color(const RenderOptions& options, const RenderInput& source);

}  // namespace karst::app
