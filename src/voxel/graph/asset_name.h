// The mark of a world that is an editor's document of one asset.
#pragma once

#include "karst/voxel/model.h"

namespace karst {

/// The name of such a world's one instance.
inline constexpr const char* asset_instance_name = "karst.asset";

/// The name that an instance has in other files and worlds. The mark is left out.
[[nodiscard]] inline std::string exported_name(const Instance& instance) {
    return instance.name == asset_instance_name ? std::string() : instance.name;
}

}  // namespace karst
