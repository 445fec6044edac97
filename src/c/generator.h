#pragma once

#include <optional>

#include "karst/c/karst.h"
#include "karst/world/source.h"

namespace karst::c {

/// The host's callback as a generator, if the options have one. Throws if it is not described in full.
/// `settings` are `smooth_settings` for a smooth world. A save keeps them, so it opens as it was made.
[[nodiscard]] std::optional<CustomGenerator> generator_of(const karst_world_options& options,
                                                          const std::string& settings);

inline constexpr const char* smooth_settings = "smooth";

}  // namespace karst::c
