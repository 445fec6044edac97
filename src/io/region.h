// The part of a world that a call takes.
#pragma once

#include "karst/world/world.h"

namespace karst::io {

/// The region, or else all of space. Throws `too_large` if there is none and the world has no end.
[[nodiscard]] Box region_or_all(World& world, const std::optional<Box>& region);

/// Boxes that hold the terrain in a region: what is generated, and each chunk that was edited beyond that.
[[nodiscard]] std::vector<Box> extent_of(World& world, const Box& region);

/// Removes the models that lie wholly outside a region. Returns a warning about them, if there are any.
[[nodiscard]] std::vector<std::string> drop_models_outside(const Box& region, Models& models);

}  // namespace karst::io
