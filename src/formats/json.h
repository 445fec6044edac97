// Parses JSON within limits, and reads its values. All of it throws on bad input, or
// `nlohmann::json::exception` for a value of the wrong type.
#pragma once

#include <cstdint>
#include <glm/vec4.hpp>
#include <nlohmann/json.hpp>
#include <span>

namespace karst::json {

using Json = nlohmann::json;

[[nodiscard]] Json parse_json(std::span<const std::uint8_t> bytes);

/// The member of an object. If there is none it is JSON's null, which has no members and no elements.
[[nodiscard]] const Json& member(const Json& object, const char* key);
[[nodiscard]] double number(const Json& object, const char* key, double otherwise);
/// A count or an offset; 0 if there is none.
[[nodiscard]] std::size_t whole(const Json& object, const char* key);
/// `otherwise` with the numbers that the array has.
[[nodiscard]] glm::dvec4 numbers(const Json& object, const char* key, glm::dvec4 otherwise);

}  // namespace karst::json
