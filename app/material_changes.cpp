#include "material_changes.h"

#include <fmt/core.h>

#include <algorithm>

#include "command.h"
#include "karst/core/color.h"
#include "karst/voxel/summary.h"
#include "terminal.h"
#include "values.h"

namespace karst::app {
namespace {

using Edit = std::function<void(Material&)>;

float brightest(glm::vec3 color) {
    return std::max({color.r, color.g, color.b});
}

/// An emitter glows in its new colour, as strongly as before.
Edit recolor(glm::vec3 color) {
    if (brightest(color) > 1) throw UsageError("a material's colour cannot be above 1");
    return [=](Material& m) {
        if (brightest(m.color) > 0) m.emission = color * (brightest(m.emission) / brightest(m.color));
        m.color = color;
    };
}

Edit parse_setting(std::string_view setting) {
    const std::size_t equals = setting.find('=');
    const std::string_view key = setting.substr(0, equals);
    const std::string_view value = equals == std::string_view::npos ? "1" : setting.substr(equals + 1);
    const auto number = [&](double low, double high) {
        return static_cast<float>(parse_number(value, low, high));
    };
    if (key == "color") return recolor(to_linear(must<UsageError>(parse_srgb8(value))));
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
    if (key == "emit") return [v = number(0, 1e6)](Material& m) { m.emission = m.color * v; };
    if (key == "glass") {
        return [v = number(0, 1)](Material& m) {
            m.opacity = v > 0 ? Opacity::translucent : Opacity::opaque;
            m.transmission = v;
        };
    }
    throw UsageError(
        fmt::format("expected color, metal, rough, emit, glass, ior, tint-depth or cloud, not '{}'", key));
}

bool matches(const std::string& target, const Material& material, MaterialId id) {
    if (target == "all" || target == material.name || target == std::to_string(id)) return true;
    const auto color = parse_srgb8(target);
    return color && *color == to_srgb8(material.color);
}

}  // namespace

MaterialChange parse_recolor(const std::string& text) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) throw UsageError(fmt::format("expected FROM=TO, not '{}'", text));
    return {text.substr(0, equals), {recolor(parse_color(text.substr(equals + 1)))}};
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

MaterialTable changed_materials(const MaterialTable& materials, const Volume* volume,
                                const std::vector<MaterialChange>& changes) {
    if (changes.empty()) return materials;
    const auto used = summarize(volume != nullptr ? *volume : Volume(), materials).voxels_by_id;
    MaterialTable changed = materials;
    for (const MaterialChange& change : changes) {
        bool matched = false;
        bool seen = volume == nullptr;
        for (std::size_t index = 1; index < materials.size(); ++index) {
            const auto id = static_cast<MaterialId>(index);
            if (!matches(change.target, materials[id], id)) continue;
            Material material = changed[id];
            for (const Edit& edit : change.edits) edit(material);
            must<UsageError>(changed.replace(id, std::move(material)));
            matched = true;
            seen = seen || used.contains(id);
        }
        if (!matched)
            throw UsageError(
                fmt::format("no material is '{}' ('karst info --materials' lists them)", change.target));
        if (!seen) warn(fmt::format("no visible voxel is '{}'", change.target));
    }
    return changed;
}

}  // namespace karst::app
