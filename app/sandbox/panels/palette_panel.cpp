// The palette: swatches in rows of 8, in the order of their ids, and the buttons under them.
#include <fmt/core.h>

#include <glm/gtc/color_space.hpp>

#include "sandbox/files/file_actions.h"
#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

constexpr int swatches_across = 8;

bool glows(const Material& material) {
    return material.emission != glm::vec3(0);
}

ImU32 ink_of(glm::vec3 color, float alpha = 1) {
    return ImColor(color.r, color.g, color.b, alpha);
}

/// Glass shows a chequer through it, metal has a sheen, and a lamp is a bright spot in the dark.
void paint_swatch(const Material& material, glm::vec3 color, ImVec2 low, ImVec2 high) {
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    const ImVec2 middle(std::floor((low.x + high.x) / 2), std::floor((low.y + high.y) / 2));
    if (glows(material)) {
        const float radius = (high.y - low.y) / 2;
        canvas.AddRectFilled(low, high, ink_of(color * 0.55f));
        canvas.AddCircleFilled(middle, radius, ink_of(color));
        canvas.AddCircleFilled(middle, radius * 0.5f, ink_of(glm::mix(color, glm::vec3(1), 0.85f)));
    } else if (material.opacity == Opacity::translucent) {
        canvas.AddRectFilled(low, high, ink_of(color));
        canvas.AddRectFilled(low, middle, ink_of(color * 0.55f));
        canvas.AddRectFilled(middle, high, ink_of(color * 0.55f));
    } else if (material.metallic > 0) {
        const ImU32 sheen = ink_of(glm::mix(color, glm::vec3(1), 0.7f));
        canvas.AddRectFilledMultiColor(low, {high.x, middle.y}, ink_of(color), ink_of(color), sheen, sheen);
        canvas.AddRectFilledMultiColor({low.x, middle.y}, high, ink_of(color * 0.4f), ink_of(color * 0.4f),
                                       ink_of(color), ink_of(color));
    } else {
        canvas.AddRectFilled(low, high, ink_of(color));
    }
}

std::string swatch_tip(const Material& material, MaterialId id, bool is_used) {
    const Srgb8 color = to_srgb8(own_color(material));
    return fmt::format("{}  #{:02x}{:02x}{:02x}{}{}{}{}",
                       material.name.starts_with("palette-") ? std::to_string(id) : material.name, color.r,
                       color.g, color.b, material.opacity == Opacity::translucent ? ", glass" : "",
                       material.metallic > 0 ? ", metal" : "", glows(material) ? ", glows" : "",
                       is_used ? ", in use" : "");
}

void swatch(Workbench& bench, const Material& material, glm::vec3 color, MaterialId id, bool is_used,
            ImVec2 size) {
    MaterialId& chosen = bench.tools.material;
    ImGui::PushID(id);
    ImGui::InvisibleButton("swatch", size);
    ImGui::PopID();
    if (ImGui::IsItemClicked()) {
        bench.ramp_end = ImGui::GetIO().KeyShift ? id : air;
        if (bench.ramp_end == air) chosen = id;
        if (ImGui::IsMouseDoubleClicked(0)) bench.tab = Tab::color;
    }
    if (ImGui::IsItemHovered()) tooltip(swatch_tip(material, id, is_used));
    const ImVec2 low = ImGui::GetItemRectMin();
    const ImVec2 high(low.x + size.x - 1, low.y + size.y - 1);
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    paint_swatch(material, color, low, high);
    const ImU32 contrast =
        glm::dot(color, {0.3f, 0.6f, 0.1f}) > 0.55f ? IM_COL32(0, 0, 0, 220) : IM_COL32(255, 255, 255, 230);
    if (is_used)
        canvas.AddTriangleFilled({high.x, high.y - em(0.42f)}, high, {high.x - em(0.42f), high.y}, contrast);
    if (bench.ramp_end != air && id >= std::min(chosen, bench.ramp_end) &&
        id <= std::max(chosen, bench.ramp_end))
        canvas.AddRect(low, high, contrast);
    if (id != chosen) return;
    canvas.AddRect(low, high, IM_COL32_WHITE, 0, 0, 2);
    canvas.AddRect({low.x + 2, low.y + 2}, {high.x - 2, high.y - 2}, IM_COL32_BLACK);
}

void swatches(Workbench& bench, const Target& target, const std::set<MaterialId>& used, float height) {
    const MaterialTable& materials = target.materials();
    std::vector<MaterialId> ids;
    for (std::size_t id = 1; id < materials.size(); ++id) {
        if (!bench.shows_only_used || used.contains(static_cast<MaterialId>(id)) ||
            id == bench.tools.material)
            ids.push_back(static_cast<MaterialId>(id));
    }
    const int rows = (static_cast<int>(ids.size()) + swatches_across - 1) / swatches_across;
    const ImVec2 size(
        std::floor((ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ScrollbarSize) / swatches_across),
        std::floor(em(0.95f)));
    // Its height is that of the whole palette, so that no button moves when some are left out.
    const std::size_t all_rows = (materials.size() + swatches_across - 2) / swatches_across;
    ImGui::BeginChild(
        "swatches", {0, std::clamp(static_cast<float>(all_rows), 1.0f, std::floor(height / size.y)) * size.y},
        false, ImGuiWindowFlags_NoNav);
    scroll_to_new_choice(
        static_cast<int>(std::ranges::find(ids, bench.tools.material) - ids.begin()) / swatches_across,
        size.y);
    const Textures textures = target.textures();
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    ImGuiListClipper clipper;
    clipper.Begin(rows, size.y);
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart * swatches_across;
             i < std::min(clipper.DisplayEnd * swatches_across, static_cast<int>(ids.size())); ++i) {
            if (i % swatches_across != 0) ImGui::SameLine();
            swatch(bench, materials[ids[i]], swatch_of(materials[ids[i]], textures), ids[i],
                   used.contains(ids[i]), size);
        }
    }
    ImGui::PopStyleVar();
    ImGui::EndChild();
}

}  // namespace

glm::vec3 swatch_of(const Material& material, const Textures& textures) {
    return glm::convertLinearToSRGB(material.color == glm::vec3(0) ? own_color(material)
                                                                   : plain_color(material, textures));
}

void draw_palette(Workbench& bench, float height) {
    const Target target = bench.editor->objects.target();
    if (!bench.editor->active()) bench.attempt([&] { bench.materials_in_use.update(target); });
    const std::set<MaterialId>& used = bench.materials_in_use.ids();
    swatches(bench, target, used, height - ImGui::GetFrameHeightWithSpacing());
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.28f), ImGui::GetStyle().ItemSpacing.y});
    if (icon_button(Icon::color, "Edit this colour. A double click on a swatch does so too."))
        bench.tab = Tab::color;
    ImGui::SameLine();
    if (icon_button(Icon::add, "A new colour, from this one")) {
        bench.defer_step([&bench, target, &used] {
            bench.tools.material = add_swatch(target, bench.tools.material, used);
        });
        bench.tab = Tab::color;
    }
    ImGui::SameLine();
    if (icon_button(Icon::ramp, "Make a ramp: click one end, Shift+click the other, and then this"))
        bench.defer_step([&bench, target] { make_ramp(target, bench.tools.material, bench.ramp_end); });
    ImGui::SameLine();
    if (icon_button(Icon::filter, "Show only the colours in use, which have a corner marked",
                    bench.shows_only_used))
        bench.shows_only_used = !bench.shows_only_used;
    ImGui::SameLine();
    if (icon_button(Icon::load, "Load a palette...")) ask_for_palette(bench);
    ImGui::SameLine();
    if (icon_button(Icon::save, "Save the palette...")) ask_to_export_palette(bench);
    ImGui::PopStyleVar();
}

}  // namespace karst::app::sandbox
