// The noise from which clouds, the Milky Way and ripples are drawn.
#pragma once

#include "render/shading/table.h"

namespace karst {

/// Its channels are: patches, whose values are spread evenly from 0 to 1; billows, from 0 in their middles
/// to about 1 between them; and the slopes of waves along both axes, whose root mean square is about 1.
/// It is made by the first call, and never changes.
[[nodiscard]] const shading::Table& noise_table();

}  // namespace karst
