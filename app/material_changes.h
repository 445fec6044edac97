// --recolor and --material.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "karst/voxel/material.h"
#include "karst/voxel/volume.h"

namespace karst::app {

struct MaterialChange {
    std::string target;  ///< A name, an sRGB colour, an id, or "all".
    std::vector<std::function<void(Material&)>> edits;
};

/// "FROM=TO". Throws `UsageError`, as does the next.
[[nodiscard]] MaterialChange parse_recolor(const std::string& text);
/// "TARGET:KEY=VALUE,...".
[[nodiscard]] MaterialChange parse_material_change(const std::string& text);

/// Targets are matched in `materials` as given, so that two colours can be swapped. Warns of a
/// change that touches no voxel of `volume`, if that is given.
[[nodiscard]] MaterialTable changed_materials(const MaterialTable& materials, const Volume* volume,
                                              const std::vector<MaterialChange>& changes);

}  // namespace karst::app
