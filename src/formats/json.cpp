// Measures JSON before it is parsed, and reads optional members with their types and ranges checked.
#include "formats/json.h"

#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/text.h"

namespace karst::json {
namespace {

constexpr std::size_t max_json_values = 1 << 24;

/// Limits the depth and the number of values before parsing, since each value takes far more memory than its
/// text.
void check_json_size(std::string_view text) {
    std::ptrdiff_t depth = 0;
    std::size_t values = 0;
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '\\') ++i;
        if (c == '"') quoted = !quoted;
        if (quoted) continue;
        const bool opens = c == '[' || c == '{';
        if (c == ']' || c == '}') --depth;
        if (opens && ++depth > limits::nesting)
            throw_error(ErrorCode::too_large, "its JSON is nested more than {} deep", limits::nesting);
        if ((opens || c == ',') && ++values > max_json_values)
            throw_error(ErrorCode::too_large, "it is too large: its JSON has more than {} values",
                        max_json_values);
    }
}

}  // namespace

Json parse_json(std::span<const std::uint8_t> bytes) {
    const std::string text = plain_text(bytes);
    check_json_size(text);
    return Json::parse(text);
}

const Json& member(const Json& object, const char* key) {
    static const Json none;
    const auto found = object.find(key);
    return found != object.end() ? *found : none;
}

double number(const Json& object, const char* key, double otherwise) {
    const Json& value = member(object, key);
    if (!value.is_null() && !value.is_number()) refuse("'{}' is not a number", key);
    return value.is_null() ? otherwise : value.get<double>();
}

std::size_t whole(const Json& object, const char* key) {
    const double value = number(object, key, 0);
    if (value < 0 || value > 0xFFFFFFFF) refuse("'{}' is {}, which is out of range", key, value);
    return static_cast<std::size_t>(value);
}

glm::dvec4 numbers(const Json& object, const char* key, glm::dvec4 otherwise) {
    const Json& list = member(object, key);
    for (int i = 0; i < 4 && i < std::ssize(list); ++i) otherwise[i] = list.at(i).get<double>();
    return otherwise;
}

}  // namespace karst::json
