// The animation of a .glb file.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "formats/meshes/assembly.h"

namespace karst::meshes {

/// Adds one animation of all the nodes that move, with its accessors. Returns the bytes that these expect in
/// the buffer view numbered `view`. If nothing moves it adds nothing, and they are empty.
[[nodiscard]] std::string describe_animation(const Assembly& assembly, std::size_t view,
                                             nlohmann::json& gltf);

}  // namespace karst::meshes
