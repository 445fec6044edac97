// Parses numbers, points, regions, sizes and colours with `std::from_chars`, so that the locale does not
// matter.
#include "values.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "command.h"
#include "karst/core/color.h"

namespace karst::app {
namespace {

constexpr double max_radiance = 1e9;

[[noreturn]] void expected(std::string_view what, std::string_view text) {
    throw UsageError(fmt::format("expected {}, not '{}'", what, text));
}

template <class T>
std::optional<T> to_number(std::string_view text) {
    while (text.starts_with(' ') || text.starts_with('+')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
        return std::nullopt;
    return value;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
        end = text.find(separator);
        parts.push_back(text.substr(0, end));
    }
    return parts;
}

double parse_number(std::string_view text, double low, double high) {
    const auto value = to_number<double>(text);
    if (!value || *value < low || *value > high)
        expected(fmt::format("a number from {} to {}", low, high), text);
    return *value;
}

std::int64_t parse_integer(std::string_view text, std::int64_t low, std::int64_t high) {
    const auto value = to_number<std::int64_t>(text);
    if (!value || *value < low || *value > high)
        expected(fmt::format("a whole number from {} to {}", low, high), text);
    return *value;
}

std::vector<double> parse_list(std::string_view text, std::string_view form) {
    std::vector<double> values;
    for (const std::string_view part : split(text, ',')) {
        const auto value = to_number<double>(part);
        if (!value) expected(form, text);
        values.push_back(*value);
    }
    if (values.size() != split(form, ',').size()) expected(form, text);
    return values;
}

glm::dvec3 parse_point(std::string_view text) {
    const std::vector<double> v = parse_list(text, "x,y,z");
    return {v[0], v[1], v[2]};
}

Box parse_region(std::string_view text) {
    const auto parts = split(text, ',');
    if (parts.size() != 6) expected("x0,y0,z0,x1,y1,z1", text);
    const auto at = [&](int i) {
        return static_cast<int>(parse_integer(parts[i], -world_limit, world_limit));
    };
    const Box region{{at(0), at(1), at(2)}, {at(3), at(4), at(5)}};
    if (region.empty()) expected("each maximum to be above its minimum", text);
    return region;
}

glm::vec3 parse_color(std::string_view text) {
    if (const auto srgb = parse_srgb8(text)) return to_linear(*srgb);
    const auto parts = split(text, ',');
    if (parts.size() != 3) expected("a colour, as #rrggbb or r,g,b", text);
    return {parse_number(parts[0], 0, max_radiance), parse_number(parts[1], 0, max_radiance),
            parse_number(parts[2], 0, max_radiance)};
}

glm::vec3 parse_light(std::string_view text) {
    if (!to_number<double>(text)) return parse_color(text);
    return glm::dvec3(parse_number(text, 0, max_radiance));
}

int parse_choice(std::string_view text, std::string_view choices) {
    const auto names = split(choices, '|');
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) expected(choices, text);
    return static_cast<int>(found - names.begin());
}

ImageSize parse_size(std::string_view text) {
    const auto sides = split(text, 'x');
    if (sides.size() != 2) throw UsageError(fmt::format("expected WxH, such as 1920x1080, not '{}'", text));
    const auto side = [&](int i) { return static_cast<int>(parse_integer(sides[i], 1, 1 << 15)); };
    const ImageSize size{side(0), side(1)};
    or_usage_error(size.check());
    return size;
}

}  // namespace karst::app
