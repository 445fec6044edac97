#pragma once

#include <filesystem>

#include "karst/scene/scene.h"

namespace karst::app {

/// The voxels of the world that a placed model may touch.
[[nodiscard]] Box box_in_world(const PlacedVolume& placed);

/// Writes a scene's terrain, and its models as they stand at `frame` within `region`, as a `.vox` file.
/// Returns what was lost.
[[nodiscard]] std::vector<std::string> export_vox(const std::filesystem::path& path, Volume terrain,
                                                  const Scene& scene, const Box& region, int frame,
                                                  bool replace);

}  // namespace karst::app
