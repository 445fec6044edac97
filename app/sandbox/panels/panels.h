// All that is drawn over the picture with Dear ImGui, and the helpers that panels share. The `draw_`
// functions are called once a frame.
#pragma once

#include <imgui.h>

#include "sandbox/workbench.h"

namespace karst::app::sandbox {

void draw_menus(Workbench& bench);
void draw_help(Workbench& bench);
void draw_tool_panel(Workbench& bench);
/// Draws the material swatches inside the current ImGui window.
void draw_palette(Workbench& bench);
/// The sRGB colour that stands for a material, its texture included.
[[nodiscard]] glm::vec3 swatch_of(const Material& material, const Textures& textures);
/// Draws the controls for one material inside the current ImGui window.
void edit_material(Workbench& bench, MaterialId id);
void draw_sprite_panel(Workbench& bench);
void draw_view_panel(Workbench& bench);
/// Draws the list of players by itself, for play mode, which has no other panels.
void draw_players_panel(Workbench& bench);
void draw_status(Workbench& bench);
void draw_dialogs(Workbench& bench);
void draw_outline(const Outline& outline, const Viewport& view);

/// Draws wrapped text in the colour of errors, unless it is empty.
void draw_error(const std::string& text);

inline const ImVec4 error_color(1, 0.55f, 0.48f, 1), warning_color(1, 0.82f, 0.4f, 1);

/// A length in heights of the font.
inline float em(float count) {
    return count * ImGui::GetFontSize();
}

/// Records the current ImGui window's rectangle, so that clicks on it do not reach the tools.
inline void register_panel_area(Workbench& bench) {
    const ImVec2 corner = ImGui::GetWindowPos();
    const ImVec2 size = ImGui::GetWindowSize();
    bench.panel_areas.emplace_back(corner.x, corner.y, corner.x + size.x, corner.y + size.y);
}

/// A window that is as high as its contents. `anchor` runs from 0 to 1 over the screen below the menus; a
/// width of 0 fits the contents too. End it with `ImGui::End`.
inline void begin_panel(const char* id, ImVec2 anchor, float width, ImGuiWindowFlags flags = 0) {
    const ImGuiViewport& screen = *ImGui::GetMainViewport();
    const float margin = em(0.4f);
    const ImVec2 room(screen.WorkSize.x - 2 * margin, screen.WorkSize.y - 2 * margin);
    ImGui::SetNextWindowPos(
        {screen.WorkPos.x + margin + anchor.x * room.x, screen.WorkPos.y + margin + anchor.y * room.y},
        ImGuiCond_Always, anchor);
    ImGui::SetNextWindowSizeConstraints({std::min(width, room.x), 0},
                                        {width > 0 ? std::min(width, room.x) : room.x, room.y});
    ImGui::Begin(id, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoFocusOnAppearing |
                     ImGuiWindowFlags_NoNav);
}

/// Returns `changed`, and makes one drag of the last widget one step of undo.
inline bool edited(Workbench& bench, bool changed) {
    if (ImGui::IsItemActivated()) bench.document->begin_step();
    return changed;
}

/// Gives the keys to the next widget whenever no other has them.
inline void keep_focus_on_next() {
    if (!ImGui::IsAnyItemActive() && !ImGui::IsAnyMouseDown()) ImGui::SetKeyboardFocusHere();
}

/// A line to type in, of at most so many bytes. Returns whether Enter was pressed in it.
inline bool text_field(const char* label, const char* hint, std::string& text, std::size_t most_bytes) {
    text.resize(most_bytes + 1);
    text.back() = '\0';
    const bool entered =
        ImGui::InputTextWithHint(label, hint, text.data(), text.size(),
                                 ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    text.resize(text.find('\0'));
    return entered;
}

/// Draws wrapped text, which is never taken as a format string or a label.
inline void paragraph(const std::string& text, bool dim = false, float width = 0) {
    ImGui::PushStyleColor(ImGuiCol_Text,
                          ImGui::GetStyleColorVec4(dim ? ImGuiCol_TextDisabled : ImGuiCol_Text));
    ImGui::PushTextWrapPos(width);
    ImGui::TextUnformatted(text.c_str());
    ImGui::PopTextWrapPos();
    ImGui::PopStyleColor();
}

}  // namespace karst::app::sandbox
