// The page of the right panel that edits the chosen material.
#include <glm/gtc/color_space.hpp>

#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

bool edit_color(Workbench& bench, Material& material) {
    // Files hold 8 bits, but the picker's hue would drift if it were given back a rounded colour.
    static glm::vec3 exact(0);
    const Srgb8 color = to_srgb8(own_color(material));
    if (to_srgb8(glm::convertSRGBToLinear(exact)) != color)
        exact = glm::convertLinearToSRGB(to_linear(color));
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (!edited(bench,
                ImGui::ColorPicker3("##color", &exact.r,
                                    ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoSmallPreview |
                                        ImGuiColorEditFlags_DisplayHex | ImGuiColorEditFlags_NoOptions)))
        return false;
    material = recolored(material, to_srgb8(glm::convertSRGBToLinear(exact)));
    return true;
}

bool edit_finish(Workbench& bench, Material& m) {
    bool changed = false;
    const auto slider = [&](const char* label, float& value, float least, float most,
                            ImGuiSliderFlags flags = 0) {
        const bool moved =
            edited(bench, ImGui::SliderFloat(label, &value, least, most, "%.2f", clamped | flags));
        changed = changed || moved;
        return moved;
    };
    float glow = std::max({m.emission.r, m.emission.g, m.emission.b});
    if (slider("Glow", glow, 0, 100, ImGuiSliderFlags_Logarithmic)) {
        const glm::vec3 hue = m.emission != glm::vec3(0) ? m.emission : glm::max(m.color, 1e-7f);
        m.emission = hue * (glow / std::max({hue.r, hue.g, hue.b}));
    }
    slider("Metal", m.metallic, 0, 1);
    float glass = m.opacity == Opacity::translucent ? m.transmission : 0;
    if (slider("Glass", glass, 0, 1)) {
        m.opacity = glass > 0 ? Opacity::translucent : Opacity::opaque;
        m.transmission = glass > 0 ? glass : 1;
        if (glass == 0) m.cloudiness = 0;
    }
    if (glass > 0) slider("Index", m.ior, 1, 2.5f);
    if (glass > 0 || m.metallic > 0) slider("Rough", m.roughness, 0, 1);
    slider("Variation", m.variation, 0, 1);
    slider("Grass", m.foliage.grass, 0, 1);
    return changed;
}

/// A name that is taken or empty is not applied while the user is still typing.
bool edit_name(Workbench& bench, const MaterialTable& materials, Material& m) {
    std::string name = m.name;
    name.resize(name.size() + 64);
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (!edited(bench, ImGui::InputText("##name", name.data(), name.size()))) return false;
    name.resize(name.find('\0'));
    if (name.empty() || materials.find(name)) return false;
    m.name = name;
    return true;
}

void change_material(const Target& target, MaterialId id, const Material& material) {
    const std::string old_name = target.materials()[id].name;
    target.change_materials([&](MaterialTable& table) { must(table.replace(id, material)); });
    const std::shared_ptr<const Image> bitmap = bitmap_named(target.document(), old_name);
    if (!bitmap || material.name == old_name) return;
    set_bitmap(target.document(), old_name, nullptr);
    set_bitmap(target.document(), material.name, bitmap);
}

}  // namespace

void draw_color_page(Workbench& bench) {
    const Target target = bench.editor->objects.target();
    const MaterialId id = bench.tools.material;
    if (id >= target.materials().size()) return;
    Material material = target.materials()[id];
    ImGui::PushID(id);
    bool changed = edit_color(bench, material);
    changed |= edit_finish(bench, material);
    changed |= edit_name(bench, target.materials(), material);
    ImGui::PopID();
    if (changed)
        bench.deferred.emplace_back([target, id, material] { change_material(target, id, material); });
}

}  // namespace karst::app::sandbox
