// The menu bar and the F1 list of keys. Both are built from `menu_commands`.
#include "sandbox/panels/panels.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "sandbox/files/file_actions.h"
#include "sandbox/files/recent.h"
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

void draw_recent_menu(Workbench& bench) {
    if (!ImGui::BeginMenu("Open recent")) return;
    const std::vector<std::filesystem::path> files = recent_files();
    if (files.empty()) ImGui::TextDisabled("Nothing yet");
    for (const std::filesystem::path& file : files) {
        // The name is drawn apart, since a label would hide all after "##".
        ImGui::PushID(file.string().c_str());
        if (ImGui::Selectable("##file"))
            bench.deferred.emplace_back([&bench, file] { open(bench, file.string()); });
        ImGui::PopID();
        ImGui::SameLine(em(0.5f));
        ImGui::TextUnformatted(file.filename().string().c_str());
        ImGui::SameLine();
        ImGui::TextDisabled("%s", file.parent_path().string().c_str());
    }
    ImGui::EndMenu();
}

void draw_menu(Workbench& bench, const char* menu) {
    if (!ImGui::BeginMenu(menu)) return;
    for (const MenuCommand& command : menu_commands()) {
        if (std::string_view(command.menu) != menu) continue;
        if (command.starts_group) ImGui::Separator();
        if (ImGui::MenuItem(command.label, command.keys, command.is_on != nullptr && command.is_on(bench)))
            bench.deferred.emplace_back([&bench, &command] { command.run(bench); });
        if (command.keys == std::string_view("Ctrl+O")) draw_recent_menu(bench);
    }
    if (bench.closes_popup) ImGui::CloseCurrentPopup();
    ImGui::EndMenu();
}

const MenuCommand& command_with(std::string_view keys) {
    const auto found = std::ranges::find(menu_commands(), keys, &MenuCommand::keys);
    assert(found != menu_commands().end());
    return *found;
}

void draw_view_buttons(Workbench& bench) {
    ImGui::PushStyleColor(ImGuiCol_Button, {0, 0, 0, 0});
    ImGui::Dummy({em(0.6f), 0});
    for (const auto& [icon, mode, tip] :
         {std::tuple(Icon::box, ViewMode::modelling, "The modelling view (Tab)"),
          {Icon::sun, ViewMode::lit, "The lit view (Tab)"},
          {Icon::camera, ViewMode::render, "The rendered picture (F10)"}}) {
        if (icon_button(icon, tip, bench.look.mode == mode)) bench.show_view(mode);
    }
    ImGui::Dummy({em(0.6f), 0});
    for (const auto& [name, keys] :
         {std::pair("Front", "F6"), {"Side", "F7"}, {"Top", "F8"}, {"Ortho", "F9"}}) {
        const MenuCommand& command = command_with(keys);
        ImGui::PushStyleColor(
            ImGuiCol_Button,
            ImGui::GetStyleColorVec4(command.is_on(bench) ? ImGuiCol_ButtonActive : ImGuiCol_Button));
        if (ImGui::Button(name)) bench.deferred.emplace_back([&bench, &command] { command.run(bench); });
        ImGui::PopStyleColor();
        tooltip(fmt::format("{} ({})", command.label, keys));
    }
    ImGui::PopStyleColor();
}

}  // namespace

void command_button(Workbench& bench, Icon icon, std::string_view keys) {
    const MenuCommand& command = command_with(keys);
    if (icon_button(icon, fmt::format("{} ({})", command.label, keys),
                    command.is_on != nullptr && command.is_on(bench)))
        bench.deferred.emplace_back([&bench, &command] { command.run(bench); });
}

void draw_menus(Workbench& bench, const std::string& readout) {
    if (!ImGui::BeginMainMenuBar()) return;
    register_panel_area(bench);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.55f), ImGui::GetStyle().ItemSpacing.y});
    for (const char* const menu : {"File", "Edit", "Object", "Frame", "View", "Help"}) draw_menu(bench, menu);
    ImGui::PopStyleVar();
    draw_view_buttons(bench);
    const Objects& objects = bench.editor->objects;
    const std::string text =
        objects.chosen().empty()
            ? readout
            : fmt::format("{}    in {}", readout, label_of(*bench.document, objects.active()));
    const float room = ImGui::GetContentRegionAvail().x - em(0.5f);
    const std::string& shown = ImGui::CalcTextSize(text.c_str()).x < room ? text : readout;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() +
                         std::max(room - ImGui::CalcTextSize(shown.c_str()).x, 0.0f));
    ImGui::TextUnformatted(shown.c_str());
    ImGui::EndMainMenuBar();
}

void draw_help(Workbench& bench) {
    if (!bench.shows_help || bench.asks()) return;
    bench.settings.seen_hint = true;
    ImGui::SetNextWindowBgAlpha(1);
    begin_panel("keys", {0.5f, 0.5f}, 0, ImGuiWindowFlags_HorizontalScrollbar);
    if (ImGui::IsWindowAppearing()) ImGui::SetWindowFocus();
    register_panel_area(bench);
    ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {em(0.25f), 0});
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
        key_row("Ctrl+click", "Choose an object");
        key_row("Arrows", "Move what is chosen");
        key_row("Page up, down", "Move it away, nearer");
        key_row("Escape", "Cancel, deselect or close");
    });
    key_table("View", [] { rows_of_menu("View"); });
    ImGui::EndGroup();
    ImGui::SameLine(0, em(1.5f));
    ImGui::BeginGroup();
    key_table("File", [] { rows_of_menu("File"); });
    key_table("Edit", [] { rows_of_menu("Edit"); });
    ImGui::EndGroup();
    ImGui::SameLine(0, em(1.5f));
    ImGui::BeginGroup();
    key_table("Object", [] { rows_of_menu("Object"); });
    key_table("Frame", [] { rows_of_menu("Frame"); });
    key_table("Playing", [] {
        key_row("Space, C", "Jump, crouch");
        key_row("Left, right", "Dig, place");
        key_row("1 to 9", "Choose");
        key_row("T, G, B", "Torch, light, charge");
        key_row("R, V, E", "Door, cart, use one");
        key_row("F", "Call a creature");
    });
    ImGui::EndGroup();
    ImGui::SameLine(0, em(1.5f));
    ImGui::BeginGroup();
    key_table("Tools", [] {
        for (const ToolChoice& choice : tool_keys()) key_row(choice.key, choice.name);
    });
    if (ImGui::Button("Close")) bench.shows_help = false;
    ImGui::EndGroup();
    ImGui::PopStyleVar();
    ImGui::End();
}

}  // namespace karst::app::sandbox
