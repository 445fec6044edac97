#pragma once

#include "karst/world/world.h"

namespace karst::test {

/// A smooth world with some of all that a save can hold. The fixtures of format 1 are this world.
[[nodiscard]] World make_sample_world();

/// Of its voxels at the finest `levels`, its models, its materials, its lighting and its data.
[[nodiscard]] std::uint64_t hash_of_sample(World& world, int levels = 3);

}  // namespace karst::test
