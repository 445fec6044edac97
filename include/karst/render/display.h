// From radiance to what a screen shows.
// Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include "karst/core/image.h"
#include "karst/scene/finish.h"

namespace karst {

/// Scales by 2^exposure and applies a filmic curve. The result is still linear, and from 0 to 1.
[[nodiscard]] Image tone_map(Image radiance, float exposure = 0);

/// As `tone_map`, with bloom, a vignette, contrast and a choice of curve, as the GPU's renderers have them.
/// Where the picture is clear, only the glare of bright lamps shows. Fails as `Finish::check` does.
[[nodiscard]] Result<Image> finish_picture(Image radiance, const Finish& finish, float exposure = 0);

/// Lays a picture over a plain linear colour. After `tone_map`, that colour stays exact.
[[nodiscard]] Image over_background(Image picture, glm::vec3 color);

}  // namespace karst
