// Parses the values of --recolor and --material into edits of materials.
#include "rendering/options.h"

#include <fmt/core.h>

#include <algorithm>

#include "command.h"
#include "karst/core/color.h"
#include "karst/sprite/look_map.h"
#include "values.h"

namespace karst::app {
namespace {

using MaterialEdit = std::function<void(Material&)>;

MaterialEdit recolor_to(glm::vec3 color) {
    if (std::max({color.r, color.g, color.b}) > 1) throw UsageError("a material's colour cannot be above 1");
    return [=](Material& m) { io::recolor(m, color); };
}

/// A lamp that shows its picture keeps the hue of its light, which is not in its colour. The picture dims
/// with the light, but gets no brighter, or it would pale.
void set_emit(Material& material, float multiple) {
    const glm::vec3 wanted = plain_color(material, {}) * multiple;
    const float before = glm::length(material.emission);
    if (material.texture_glow == 0 || before == 0) {
        material.emission = wanted;
        return;
    }
    const float gain = glm::length(wanted) / before;
    material.emission *= gain;
    material.texture_glow *= std::min(gain, 1.0f);
}

MaterialEdit parse_setting(std::string_view setting) {
    const std::size_t equals = setting.find('=');
    const std::string_view key = setting.substr(0, equals);
    const std::string_view value = equals == std::string_view::npos ? "1" : setting.substr(equals + 1);
    const auto number = [&](double low, double high) {
        return static_cast<float>(parse_number(value, low, high));
    };
    if (key == "color") return recolor_to(to_linear(or_usage_error(parse_srgb8(value))));
    if (key == "metal") return [v = number(0, 1)](Material& m) { m.metallic = v; };
    if (key == "rough") return [v = number(0, 1)](Material& m) { m.roughness = v; };
    if (key == "ior") return [v = number(1, 4)](Material& m) { m.ior = v; };
    if (key == "tint-depth") return [v = number(0.01, 1e6)](Material& m) { m.tint_depth = v; };
    if (key == "ripples") return [v = number(0, 1)](Material& m) { m.ripples = v; };
    if (key == "backlight") return [v = number(0, 1)](Material& m) { m.backlight = v; };
    if (key == "cloud") {
        return [v = number(0, 100)](Material& m) {
            m.cloudiness = v;
            if (v == 0 || m.opacity == Opacity::translucent) return;
            m.opacity = Opacity::translucent;
            m.transmission = m.ior = 1;
        };
    }
    if (key == "emit") return [v = number(0, 1e6)](Material& m) { set_emit(m, v); };
    if (key == "glass") {
        return [v = number(0, 1)](Material& m) {
            m.opacity = v > 0 ? Opacity::translucent : Opacity::opaque;
            m.transmission = v;
        };
    }
    throw UsageError(fmt::format(
        "expected color, metal, rough, emit, glass, ior, tint-depth, cloud, ripples or backlight, not '{}'",
        key));
}

}  // namespace

io::MaterialChange parse_recolor(const std::string& text) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) throw UsageError(fmt::format("expected FROM=TO, not '{}'", text));
    return {text.substr(0, equals), {recolor_to(parse_color(text.substr(equals + 1)))}};
}

io::MaterialChange parse_material_change(const std::string& text) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string::npos) throw UsageError(fmt::format("expected WHICH:KEY=VALUE, not '{}'", text));
    io::MaterialChange change{text.substr(0, colon), {}};
    for (const std::string_view setting : split(std::string_view(text).substr(colon + 1), ',')) {
        change.edits.push_back(parse_setting(setting));
    }
    return change;
}

}  // namespace karst::app
