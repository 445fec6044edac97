#include "material_changes.h"

#include <fmt/core.h>

#include <algorithm>

#include "command.h"
#include "karst/core/color.h"
#include "karst/sprite/look_map.h"
#include "values.h"

namespace karst::app {
namespace {

using Edit = std::function<void(Material&)>;

float brightest(glm::vec3 color) {
    return std::max({color.r, color.g, color.b});
}

Edit recolor_to(glm::vec3 color) {
    if (brightest(color) > 1) throw UsageError("a material's colour cannot be above 1");
    return [=](Material& m) { recolor(m, color); };
}

Edit parse_setting(std::string_view setting) {
    const std::size_t equals = setting.find('=');
    const std::string_view key = setting.substr(0, equals);
    const std::string_view value = equals == std::string_view::npos ? "1" : setting.substr(equals + 1);
    const auto number = [&](double low, double high) {
        return static_cast<float>(parse_number(value, low, high));
    };
    if (key == "color") return recolor_to(to_linear(must_suit(parse_srgb8(value))));
    if (key == "metal") return [v = number(0, 1)](Material& m) { m.metallic = v; };
    if (key == "rough") return [v = number(0, 1)](Material& m) { m.roughness = v; };
    if (key == "ior") return [v = number(1, 4)](Material& m) { m.ior = v; };
    if (key == "tint-depth") return [v = number(0.01, 1e6)](Material& m) { m.tint_depth = v; };
    if (key == "cloud") {
        return [v = number(0, 100)](Material& m) {
            m.cloudiness = v;
            if (v == 0 || m.opacity == Opacity::translucent) return;
            m.opacity = Opacity::translucent;
            m.transmission = m.ior = 1;
        };
    }
    if (key == "emit") return [v = number(0, 1e6)](Material& m) { m.emission = plain_color(m, {}) * v; };
    if (key == "glass") {
        return [v = number(0, 1)](Material& m) {
            m.opacity = v > 0 ? Opacity::translucent : Opacity::opaque;
            m.transmission = v;
        };
    }
    throw UsageError(
        fmt::format("expected color, metal, rough, emit, glass, ior, tint-depth or cloud, not '{}'", key));
}

}  // namespace

void recolor(Material& material, glm::vec3 color) {
    const float glow = brightest(material.emission);
    const bool only_glows = glow > 0 && brightest(material.color) == 0;
    if (glow > 0) material.emission = color * (glow / brightest(plain_color(material, {})));
    if (!only_glows) material.color = color;
}

bool MaterialChange::matches(const Material& material, MaterialId id) const {
    if (target == "all" || target == material.name || target == std::to_string(id)) return true;
    // A Minecraft block, in any state and from any stamped file.
    std::string_view block = std::string_view(material.name).substr(0, material.name.find('['));
    if (block == target) return true;
    block.remove_prefix(block.rfind('/') + 1);
    if (block == target || fmt::format("minecraft:{}", block) == target) return true;
    const auto color = parse_srgb8(target);
    return color && *color == to_srgb8(plain_color(material, {}));
}

MaterialChange parse_recolor(const std::string& text) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) throw UsageError(fmt::format("expected FROM=TO, not '{}'", text));
    return {text.substr(0, equals), {recolor_to(parse_color(text.substr(equals + 1)))}};
}

MaterialChange parse_material_change(const std::string& text) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string::npos) throw UsageError(fmt::format("expected WHICH:KEY=VALUE, not '{}'", text));
    MaterialChange change{text.substr(0, colon), {}};
    for (const std::string_view setting : split(std::string_view(text).substr(colon + 1), ',')) {
        change.edits.push_back(parse_setting(setting));
    }
    return change;
}

}  // namespace karst::app
