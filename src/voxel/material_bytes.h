// The memory that materials take.
#pragma once

#include <span>

#include "karst/voxel/material.h"

namespace karst {

/// Of its boxes and faces.
[[nodiscard]] inline std::size_t shape_bytes(const Material& material) {
    std::size_t bytes = std::span(material.boxes).size_bytes() + std::span(material.faces).size_bytes();
    for (const ShapeFace& face : material.faces) bytes += face.texture.size();
    return bytes;
}

/// All but `sizeof(Material)`.
[[nodiscard]] inline std::size_t material_heap_bytes(const Material& material) {
    std::size_t bytes = material.name.size() + shape_bytes(material);
    for (const std::string& texture : material.textures) bytes += texture.size();
    return bytes;
}

[[nodiscard]] inline std::size_t table_bytes(const MaterialTable& materials) {
    std::size_t bytes = materials.size() * sizeof(Material);
    for (std::size_t id = 0; id < materials.size(); ++id)
        bytes += material_heap_bytes(materials[static_cast<MaterialId>(id)]);
    return bytes;
}

}  // namespace karst
