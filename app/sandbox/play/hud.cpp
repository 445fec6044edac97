// Draws the crosshair and the hotbar with Dear ImGui.
#include "sandbox/play/hud.h"

#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

void draw_slot(int number, Hotbar::Stack stack, bool chosen, const Scene& scene) {
    const float side = em(2.8f);
    const ImVec2 low = ImGui::GetCursorScreenPos();
    const ImVec2 high(low.x + side, low.y + side);
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddRectFilled(low, high, IM_COL32(0, 0, 0, 120), em(0.2f));
    if (stack.count > 0) {
        const glm::vec3 color = swatch_of(scene.materials[stack.material], scene.textures);
        canvas.AddRectFilled(low, {high.x, high.y - em(1.15f)}, ImColor(color.r, color.g, color.b), em(0.2f));
        const std::string count =
            stack.count < 10000 ? std::to_string(stack.count) : std::to_string(stack.count / 1000) + "k";
        canvas.AddText({low.x + (side - ImGui::CalcTextSize(count.c_str()).x) / 2, high.y - em(1.1f)},
                       IM_COL32_WHITE, count.c_str());
    } else if (number <= Hotbar::keys) {
        canvas.AddText({low.x + em(0.3f), low.y + em(0.1f)}, IM_COL32(255, 255, 255, 90),
                       std::to_string(number).c_str());
    }
    if (chosen) canvas.AddRect(low, high, IM_COL32_WHITE, em(0.2f), 0, em(0.15f));
    ImGui::Dummy({side, side});
}

}  // namespace

void draw_crosshair() {
    const ImVec2 middle = ImGui::GetMainViewport()->GetCenter();
    ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
    canvas.AddCircleFilled(middle, em(0.22f), IM_COL32(0, 0, 0, 110));
    canvas.AddCircleFilled(middle, em(0.13f), IM_COL32_WHITE);
}

void draw_hotbar(const Hotbar& hotbar, const Scene& scene) {
    begin_panel("hotbar", {0.5f, 1}, 0, ImGuiWindowFlags_NoInputs);
    const int first = std::max(hotbar.chosen() + 1 - Hotbar::keys, 0);
    for (int slot = first; slot < first + Hotbar::keys; ++slot) {
        if (slot > first) ImGui::SameLine(0, em(0.3f));
        draw_slot(slot + 1, hotbar.slots()[slot], slot == hotbar.chosen(), scene);
    }
    const Hotbar::Stack stack = hotbar.in_hand();
    ImGui::TextUnformatted(stack.count > 0 ? scene.materials[stack.material].name.substr(0, 40).c_str()
                                           : "Left digs, right places");
    ImGui::SameLine(0, em(1));
    ImGui::TextDisabled("T torch  G light  B charge  Esc");
    ImGui::TextDisabled("R door  V cart  E use  F creature");
    ImGui::End();
}

}  // namespace karst::app::sandbox
