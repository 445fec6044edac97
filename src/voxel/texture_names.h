#pragma once

#include "karst/core/coords.h"
#include "karst/voxel/material.h"

namespace karst {

/// Visits the name of each picture that a material shows: those of its sides, and then those of its faces.
/// Names may be empty, and may repeat. `visit` may change them if the material is not const.
void for_each_texture_name(auto& material, const auto& visit) {
    for (auto& name : material.textures) visit(name);
    for (auto& face : material.faces) visit(face.texture);
}

[[nodiscard]] inline bool has_textures(const Material& material) {
    bool any = false;
    for_each_texture_name(material, [&](const std::string& name) { any = any || !name.empty(); });
    return any;
}

/// The picture that stands for all of a material where there is room for one colour: that of its top, or else
/// that of its first face.
[[nodiscard]] inline const std::string& main_texture(const Material& material) {
    const std::string& top = material.textures[static_cast<int>(Face::pos_y)];
    return top.empty() && !material.faces.empty() ? material.faces[0].texture : top;
}

}  // namespace karst
