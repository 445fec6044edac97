// The grid of material swatches, and the popup that edits a material.
#include "sandbox/panels/panels.h"

#include <fmt/core.h>

#include <glm/gtc/color_space.hpp>

namespace karst::app::sandbox {
namespace {

float largest(glm::vec3 v) {
    return std::max({v.r, v.g, v.b});
}

/// A material's colour in sRGB. For an emitter it is the colour of its light.
glm::vec3 color_of(const Material& m) {
    return glm::convertLinearToSRGB(largest(m.emission) > 0 ? m.emission / largest(m.emission) : m.color);
}

void swatches(const Scene& scene, MaterialId& chosen) {
    const MaterialTable& materials = scene.materials;
    constexpr int across = 10;
    constexpr int most_rows = 5;
    const float gap = em(0.15f);
    const int rows = (static_cast<int>(materials.size()) + across - 2) / across;
    const float scrollbar = rows > most_rows ? ImGui::GetStyle().ScrollbarSize : 0;
    const float side = std::floor((ImGui::GetContentRegionAvail().x - scrollbar + gap) / across - gap);
    ImGui::BeginChild("swatches", {0, static_cast<float>(std::clamp(rows, 1, most_rows)) * (side + gap)});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {gap, gap});
    for (std::size_t i = 1; i < materials.size(); ++i) {
        const auto id = static_cast<MaterialId>(i);
        const glm::vec3 color = swatch_of(materials[id], scene.textures);
        if ((i - 1) % across != 0) ImGui::SameLine();
        ImGui::PushID(id);
        if (ImGui::ColorButton("##swatch", {color.r, color.g, color.b, 1}, ImGuiColorEditFlags_NoTooltip,
                               {side, side}))
            chosen = id;
        ImGui::PopID();
        if (ImGui::IsItemHovered()) ImGui::SetTooltip("%s", materials[id].name.c_str());
        if (id != chosen) continue;
        int& shown = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("shown"));
        if (std::exchange(shown, id) != id && !ImGui::IsItemVisible()) ImGui::SetScrollHereY();
        const ImVec2 corner = ImGui::GetItemRectMin();
        const ImVec2 middle(corner.x + side / 2, corner.y + side / 2);
        ImGui::GetWindowDrawList()->AddCircleFilled(middle, side / 4, IM_COL32_BLACK);
        ImGui::GetWindowDrawList()->AddCircleFilled(middle, side / 6, IM_COL32_WHITE);
    }
    ImGui::PopStyleVar();
    ImGui::EndChild();
}

bool edit_finish(Workbench& bench, Material& m) {
    bool changed = false;
    float glow = largest(m.emission);
    if (edited(bench, ImGui::SliderFloat("Glow", &glow, 0, 100, "%.1f",
                                         ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp))) {
        const glm::vec3 hue = largest(m.emission) > 0 ? m.emission : m.color + 1e-4f;
        m.emission = hue * (glow / largest(hue));
        changed = true;
    }
    changed |=
        edited(bench, ImGui::SliderFloat("Metal", &m.metallic, 0, 1, "%.2f", ImGuiSliderFlags_AlwaysClamp));
    changed |=
        edited(bench, ImGui::SliderFloat("Rough", &m.roughness, 0, 1, "%.2f", ImGuiSliderFlags_AlwaysClamp));
    changed |= edited(
        bench, ImGui::SliderFloat("Variation", &m.variation, 0, 1, "%.2f", ImGuiSliderFlags_AlwaysClamp));
    changed |= edited(
        bench, ImGui::SliderFloat("Grass", &m.foliage.grass, 0, 1, "%.2f", ImGuiSliderFlags_AlwaysClamp));
    bool clear = m.opacity == Opacity::translucent;
    if (!edited(bench, ImGui::Checkbox("Glass", &clear))) return changed;
    m.opacity = clear ? Opacity::translucent : Opacity::opaque;
    return true;
}

/// A name that is taken or empty is not applied while the user is still typing.
bool edit_name(Workbench& bench, Material& m) {
    std::string name = m.name;
    name.resize(name.size() + 64);
    ImGui::SetNextItemWidth(em(13));
    if (!edited(bench, ImGui::InputText("##name", name.data(), name.size()))) return false;
    name.resize(name.find('\0'));
    if (name.empty() || bench.document->scene().materials.find(name)) return false;
    m.name = name;
    return true;
}

void add_swatch(Workbench& bench) {
    const MaterialTable& materials = bench.document->scene().materials;
    MaterialId& chosen = bench.tools.options.material;
    Material copy = chosen < materials.size() ? materials[chosen] : Material();
    for (std::size_t number = materials.size(); copy.name.empty() || materials.find(copy.name); ++number)
        copy.name = fmt::format("colour {}", number);
    chosen = bench.document->add_material(std::move(copy));
}

}  // namespace

glm::vec3 swatch_of(const Material& material, const Textures& textures) {
    return largest(material.emission) > 0 ? color_of(material)
                                          : glm::convertLinearToSRGB(plain_color(material, textures));
}

void edit_material(Workbench& bench, MaterialId id) {
    Material m = bench.document->scene().materials[id];
    const bool renamed = edit_name(bench, m);
    glm::vec3 color = color_of(m);
    ImGui::SetNextItemWidth(em(13));
    bool changed = edited(
        bench, ImGui::ColorPicker3("##color", &color.r,
                                   ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoSmallPreview |
                                       ImGuiColorEditFlags_DisplayHex));
    if (changed) {
        m.color = glm::clamp(glm::convertSRGBToLinear(color), 0.0f, 1.0f);
        m.emission = (m.color + 1e-4f) * (largest(m.emission) / largest(m.color + 1e-4f));
    }
    ImGui::PushItemWidth(em(8.5f));
    changed |= edit_finish(bench, m);
    ImGui::PopItemWidth();
    if (changed || renamed) bench.attempt([&] { bench.document->change_material(id, m); });
}

void draw_palette(Workbench& bench) {
    const MaterialTable& materials = bench.document->scene().materials;
    MaterialId& chosen = bench.tools.options.material;
    swatches(bench.document->scene(), chosen);
    bool opens = ImGui::Button("Edit...");
    ImGui::SameLine();
    if (ImGui::Button("New...")) {
        bench.attempt([&] { add_swatch(bench); });
        opens = true;
    }
    if (chosen >= materials.size()) return;
    ImGui::SameLine();
    ImGui::TextUnformatted(materials[chosen].name.c_str());
    if (opens) {
        bench.document->begin_step();
        ImGui::OpenPopup("material");
        ImGui::SetNextWindowPos(
            {ImGui::GetWindowPos().x + ImGui::GetWindowWidth() + em(0.3f), ImGui::GetWindowPos().y + em(5)});
    }
    if (!ImGui::BeginPopup("material")) return;
    edit_material(bench, chosen);
    if (bench.closes_popup) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

}  // namespace karst::app::sandbox
