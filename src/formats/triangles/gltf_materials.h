#pragma once

#include <glm/mat3x2.hpp>

#include "formats/triangles/gltf_document.h"

namespace karst::triangles {

/// A glTF material. All its textures take the coordinates of the first that it has.
struct GltfLook {
    Look look;
    std::size_t uv_set = 0;
    glm::dmat3x2 uv_transform{1};
};

[[nodiscard]] GltfLook read_gltf_look(const Json& material, GltfDocument& document, SideFiles& side_files);

}  // namespace karst::triangles
