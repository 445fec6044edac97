// Which source of chunks a world gets. Failures are thrown.
#pragma once

#include "karst/world/world.h"
#include "save/codecs/scene_codec.h"

namespace karst {

[[nodiscard]] RequestSource source_of(const Scene& scene);
/// With the coarse levels, if it has only the finest.
[[nodiscard]] RequestSource source_of(const CustomGenerator& generator);
/// For a save, given the generator that the host offers. A reader needs none for a world that stores every
/// chunk.
[[nodiscard]] RequestSource source_of(const save::Origin& origin,
                                      const std::optional<CustomGenerator>& offered, bool read_only);

}  // namespace karst
