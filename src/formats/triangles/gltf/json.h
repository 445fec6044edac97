// What the parts of the glTF reader use to read JSON.
#pragma once

#include "formats/json.h"

namespace karst::triangles::gltf {

using json::Json, json::member, json::number, json::numbers, json::parse_json, json::whole;
using Bytes = std::span<const std::uint8_t>;

/// What an extension adds to an object, or null.
[[nodiscard]] inline const Json& extension(const Json& object, const char* name) {
    return member(member(object, "extensions"), name);
}

}  // namespace karst::triangles::gltf
