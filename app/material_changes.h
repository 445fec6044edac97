// --recolor and --material.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "karst/voxel/material.h"

namespace karst::app {

struct MaterialChange {
    std::string target;  ///< A name, an sRGB colour, an id, or "all".
    std::vector<std::function<void(Material&)>> edits;

    [[nodiscard]] bool matches(const Material& material, MaterialId id) const;
};

/// An emitter glows in its new colour, as strongly as before.
void recolor(Material& material, glm::vec3 color);

/// "FROM=TO". Throws `UsageError`, as does the next.
[[nodiscard]] MaterialChange parse_recolor(const std::string& text);
/// "TARGET:KEY=VALUE,...".
[[nodiscard]] MaterialChange parse_material_change(const std::string& text);

}  // namespace karst::app
