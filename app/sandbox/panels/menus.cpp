// The menu bar and the F1 list of keys. Both are built from `menu_commands`.
#include "sandbox/panels/panels.h"

#include <string_view>

#include "sandbox/input/commands.h"

namespace karst::app::sandbox {
namespace {

void key_row(const char* keys, const char* meaning) {
    ImGui::TableNextColumn();
    ImGui::TextColored(ImGui::GetStyleColorVec4(ImGuiCol_CheckMark), "%s", keys);
    ImGui::TableNextColumn();
    ImGui::TextUnformatted(meaning);
}

void key_table(const char* title, const Action& rows) {
    ImGui::BeginGroup();
    ImGui::TextDisabled("%s", title);
    if (ImGui::BeginTable(title, 2, ImGuiTableFlags_SizingFixedFit | ImGuiTableFlags_NoHostExtendX)) {
        rows();
        ImGui::EndTable();
    }
    ImGui::EndGroup();
}

void rows_of_menu(std::string_view menu) {
    for (const MenuCommand& command : menu_commands()) {
        if (command.menu == menu && *command.keys != 0) key_row(command.keys, command.label);
    }
}

}  // namespace

void draw_menus(Workbench& bench) {
    if (!ImGui::BeginMainMenuBar()) return;
    register_panel_area(bench);
    for (const char* const menu : {"File", "Edit", "View", "Help"}) {
        if (!ImGui::BeginMenu(menu)) continue;
        for (const MenuCommand& command : menu_commands()) {
            if (std::string_view(command.menu) == menu &&
                ImGui::MenuItem(command.label, command.keys,
                                command.is_on != nullptr && command.is_on(bench)))
                bench.attempt([&] { command.run(bench); });
        }
        if (bench.closes_popup) ImGui::CloseCurrentPopup();
        ImGui::EndMenu();
    }
    ImGui::EndMainMenuBar();
}

void draw_help(Workbench& bench) {
    if (!bench.shows_help || bench.asks()) return;
    bench.settings.seen_hint = true;
    ImGui::SetNextWindowBgAlpha(1);
    begin_panel("keys", {0.5f, 0.5f}, 0, ImGuiWindowFlags_HorizontalScrollbar);
    if (ImGui::IsWindowAppearing()) ImGui::SetWindowFocus();
    register_panel_area(bench);
    ImGui::BeginGroup();
    key_table("Moving", [] {
        key_row("W A S D", "Move; with Shift, fast");
        key_row("E or Space, Q", "Up, down");
        key_row("Right drag", "Look, or orbit");
        key_row("Middle drag", "Pan; so does Shift+right in orbit");
        key_row("Wheel", "Zoom; while looking, set the speed");
        key_row("F", "Orbit what is under the pointer");
        key_row("Left drag", "Use the tool");
        key_row("Alt+click", "Pick a material");
        key_row("Escape", "Cancel, deselect or close");
    });
    key_table("View", [] { rows_of_menu("View"); });
    ImGui::EndGroup();
    ImGui::SameLine(0, em(2));
    ImGui::BeginGroup();
    key_table("File", [] { rows_of_menu("File"); });
    key_table("Edit", [] { rows_of_menu("Edit"); });
    ImGui::EndGroup();
    ImGui::SameLine(0, em(2));
    ImGui::BeginGroup();
    key_table("Tools", [] {
        for (int tool = 0; tool <= static_cast<int>(Tool::model); ++tool)
            key_row(info_of(static_cast<Tool>(tool)).key, info_of(static_cast<Tool>(tool)).name);
    });
    key_table("Playing", [] {
        key_row("Space, C", "Jump, crouch");
        key_row("Left, right", "Dig, place");
        key_row("1 to 9", "Choose");
        key_row("T, G, B", "Torch, light, charge");
        key_row("R, V, E", "Door, cart, use one");
        key_row("F", "Call a creature");
    });
    ImGui::EndGroup();
    if (ImGui::Button("Close")) bench.shows_help = false;
    ImGui::End();
}

}  // namespace karst::app::sandbox
