// The light that the Earth's air scatters from the sun.
#pragma once

#include "render/shading/table.h"

namespace karst {

/// The table that `shading::clear_sky` reads, for a sun whose unit direction has this y. Its radiance goes
/// with that of `Sun::daylight`.
[[nodiscard]] shading::Table scatter_sunlight(float sun_height);

/// The mean radiance that such a table gives a level surface.
[[nodiscard]] glm::vec3 mean_overhead(const shading::Table& sky);

}  // namespace karst
