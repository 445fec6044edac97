// From radiance to what a screen shows.
// Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include "karst/core/image.h"

namespace karst {

/// Scales by 2^exposure and applies a filmic curve. The result is still linear, and from 0 to 1.
[[nodiscard]] Image tone_map(Image radiance, float exposure = 0);

/// Lays a picture over a plain linear colour. After `tone_map`, that colour stays exact.
[[nodiscard]] Image over_background(Image picture, glm::vec3 color);

}  // namespace karst
