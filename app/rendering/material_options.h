// Reads the values of --recolor and --material. Both functions throw `UsageError`.
#pragma once

#include "karst/io/restyle.h"

namespace karst::app {

/// "FROM=TO".
[[nodiscard]] io::MaterialChange parse_recolor(const std::string& text);
/// "TARGET:KEY=VALUE,...".
[[nodiscard]] io::MaterialChange parse_material_change(const std::string& text);

}  // namespace karst::app
