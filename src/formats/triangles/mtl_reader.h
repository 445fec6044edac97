// The materials of an OBJ file. Parsed here, with the OBJ reader's statements and numbers, and for its
// reasons.
#pragma once

#include "formats/triangles/side_files.h"

namespace karst::triangles {

using NamedLooks = std::map<std::string, Look, std::less<>>;

/// Adds the materials of an OBJ file's library. Throws.
void read_mtl(std::span<const std::uint8_t> bytes, SideFiles& side_files, NamedLooks& looks);

/// OBJ has no rule for colours, but people and programs mean sRGB from 0 to 1.
[[nodiscard]] glm::vec3 linear_from_obj(glm::dvec3 color);

}  // namespace karst::triangles
