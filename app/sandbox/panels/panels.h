// All that is drawn over the picture with Dear ImGui, and the helpers that panels share. The `draw_`
// functions are called once a frame.
#pragma once

#include <imgui.h>

#include "sandbox/panels/icons.h"
#include "sandbox/workbench.h"

namespace karst::app::sandbox {

/// `readout` is shown at the right of the bar.
void draw_menus(Workbench& bench, const std::string& readout);
void draw_help(Workbench& bench);
void draw_tool_panel(Workbench& bench);
void draw_side_panel(Workbench& bench);
void draw_timeline(Workbench& bench);
/// Draws the list of players by itself, for play mode, which has no other panels.
void draw_players_panel(Workbench& bench);
void draw_status(Workbench& bench);
void draw_dialogs(Workbench& bench);
void draw_overlay(const Overlay& overlay, const Viewport& view);
/// Three short lines in a corner, which show where the axes point.
void draw_compass(const Viewport& view);

// These draw inside the current ImGui window. A `height` is the most that they may take.

void draw_palette(Workbench& bench, float height);
void draw_outliner(Workbench& bench, float height);
void draw_color_page(Workbench& bench);
void draw_render_page(Workbench& bench);
void draw_sprite_page(Workbench& bench);
void draw_view_page(Workbench& bench);
/// Nothing is drawn if the document is too large to be a sprite.
void draw_sprite(Workbench& bench, float height);

/// The sRGB colour that stands for a material, its texture included.
[[nodiscard]] glm::vec3 swatch_of(const Material& material, const Textures& textures);
/// Returns the `Fog::distance` that the user has chosen, if they have.
[[nodiscard]] std::optional<float> fog_slider(float distance);
/// Asks for a new name, and gives it to `rename` as a step of undo.
void ask_for_new_name(Workbench& bench, std::string name, std::function<void(const std::string&)> rename);
void ask_to_rename_object(Workbench& bench);
/// Focuses the render view on what is at a point of the window.
void focus_at(Workbench& bench, glm::dvec2 point);

/// Draws wrapped text in the colour of errors, unless it is empty.
void draw_error(const std::string& text);

inline const ImVec4 error_color(1, 0.55f, 0.48f, 1), warning_color(1, 0.82f, 0.4f, 1);

inline constexpr ImGuiSliderFlags clamped = ImGuiSliderFlags_AlwaysClamp;
/// In heights of the font: the widths of the two panels, and the gap around each.
inline constexpr float tool_panel_width = 11, side_panel_width = 13.5f, panel_margin = 0.3f;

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
    const float margin = em(panel_margin);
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

/// From where the next widget would go to the bottom of the screen, less the panel's own margins.
inline float room_below() {
    const float cursor = ImGui::GetCursorScreenPos().y + ImGui::GetScrollY();
    return ImGui::GetIO().DisplaySize.y - cursor - em(panel_margin) - ImGui::GetStyle().WindowPadding.y - 1;
}

/// For the last widget, once the pointer has rested on it. The text is never taken as a format string.
void tooltip(const std::string& text);
/// Scrolls the current window to a row of its list, whenever that is another than before.
void scroll_to_new_choice(int row, float row_height);

/// On the line of the last widget.
template <class T>
void radio_buttons(T& value, std::initializer_list<std::pair<const char*, T>> choices) {
    for (const auto& [name, choice] : choices) {
        ImGui::SameLine();
        if (ImGui::RadioButton(name, value == choice)) value = choice;
    }
}

template <class Enum, std::size_t Count>
bool combo(const char* label, Enum& value, const std::array<const char*, Count>& names) {
    int index = static_cast<int>(value);
    const bool changed = ImGui::Combo(label, &index, names.data(), Count, Count);
    value = static_cast<Enum>(index);
    return changed;
}

/// A button for the menu command with these keys, whose name and keys are its tooltip.
void command_button(Workbench& bench, Icon icon, std::string_view keys);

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
