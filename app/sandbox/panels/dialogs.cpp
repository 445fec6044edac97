// The modal dialogs: a question with a button for each answer, a small file browser, and the frame for other
// forms.
#include "input.h"
#include "sandbox/panels/panels.h"

#include <algorithm>

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_entries = 2000, longest_path = 4095;

bool is_listed(const FilePrompt& prompt, const std::string& name) {
    return std::ranges::count(prompt.extensions, extension_of(name)) > 0;
}

/// Its top stays in one place, under the notices, whatever it holds.
void begin_dialog(const char* id, float width) {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float top = std::floor(std::clamp(screen.y - em(33), em(2), screen.y / 5));
    width = std::min(width, screen.x);
    ImGui::GetBackgroundDrawList()->AddRectFilled({0, 0}, screen, IM_COL32(0, 0, 0, 110));
    ImGui::SetNextWindowFocus();
    ImGui::SetNextWindowBgAlpha(1);
    ImGui::SetNextWindowPos({std::floor((screen.x - width) / 2), top});
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, screen.y - top});
    ImGui::Begin(id, nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize |
                     ImGuiWindowFlags_NoNav);
    const ImVec2 corner = ImGui::GetWindowPos();
    ImGui::GetForegroundDrawList()->AddRectFilled(
        corner, {corner.x + width, corner.y + em(0.3f)}, ImGui::GetColorU32(ImGuiCol_ButtonActive),
        ImGui::GetStyle().WindowRounding, ImDrawFlags_RoundCornersTop);
    ImGui::Spacing();
}

void draw_question(Workbench& bench, const Question& question) {
    begin_dialog("question", em(33));
    paragraph(question.text);
    ImGui::Spacing();
    Action chosen;
    for (const Question::Answer& answer : question.answers) {
        const bool first = &answer == question.answers.data() && !answer.destroys;
        const std::string keys = answer.destroys ? std::string(" (Ctrl+") + answer.label[0] + ")" : "";
        ImGui::PushStyleColor(ImGuiCol_Button,
                              ImGui::GetStyleColorVec4(first ? ImGuiCol_ButtonActive : ImGuiCol_Button));
        if (ImGui::Button((answer.label + (first ? " (Enter)" : keys)).c_str())) chosen = answer.act;
        ImGui::PopStyleColor();
        ImGui::SameLine();
    }
    if (ImGui::Button("Cancel (Esc)")) chosen = [] {};
    ImGui::End();
    if (!chosen) return;
    bench.question.reset();
    bench.attempt(chosen);
}

/// The names to list. Folders come first, each ending in a slash.
std::vector<std::string> entries_of(const FilePrompt& prompt) {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(prompt.folder, error);
         !error && entry != fs::directory_iterator() && names.size() < most_entries; entry.increment(error)) {
        std::error_code ignored;
        const std::string name = entry->path().filename().string();
        if (name.starts_with('.')) continue;
        if (entry->is_directory(ignored)) names.push_back(name + "/");
        if (entry->is_regular_file(ignored) && is_listed(prompt, name)) names.push_back(name);
    }
    std::ranges::sort(names, {}, [](const std::string& name) {
        return std::pair(!name.ends_with('/'), std::string_view(name));
    });
    names.insert(names.begin(), "../");
    return names;
}

float list_height() {
    return 12 * ImGui::GetTextLineHeightWithSpacing() + em(0.9f);
}

/// Returns whether a file was chosen for good, by a double click.
bool draw_folder(FilePrompt& prompt) {
    bool chosen = false;
    ImGui::BeginChild("entries", {0, list_height()}, true);
    for (const std::string& name : entries_of(prompt)) {
        // The name is drawn apart, since a label would hide all after "##".
        ImGui::PushID(static_cast<int>(std::hash<std::string>()(name)));
        const bool clicked =
            ImGui::Selectable("##entry", name == prompt.name, ImGuiSelectableFlags_AllowDoubleClick);
        ImGui::PopID();
        ImGui::SameLine(em(0.6f));
        ImGui::TextUnformatted(name.c_str());
        if (clicked && name.ends_with('/')) {
            if (!ImGui::IsMouseDoubleClicked(0)) prompt.folder = (prompt.folder / name).lexically_normal();
        } else if (clicked) {
            prompt.name = name;
            chosen = ImGui::IsMouseDoubleClicked(0);
        }
    }
    ImGui::EndChild();
    return chosen;
}

fs::path path_in(const FilePrompt& prompt) {
    const char* const home = std::getenv("HOME");
    const bool from_home = prompt.name.starts_with("~/") && home != nullptr;
    return (from_home ? fs::path(home) / prompt.name.substr(2) : prompt.folder / prompt.name)
        .lexically_normal();
}

void draw_prompt(Workbench& bench, FilePrompt& prompt) {
    begin_dialog("file", em(prompt.draw_beside ? 40 : 34));
    paragraph(prompt.verb + ": " + prompt.note);
    paragraph(prompt.folder.string(), true);
    if (prompt.draw_beside) {
        ImGui::BeginChild("beside", {em(12), list_height()}, true);
        prompt.draw_beside(prompt);
        ImGui::EndChild();
        ImGui::SameLine();
    }
    bool accepted = draw_folder(prompt);
    if (prompt.draw_below) prompt.draw_below(prompt);
    keep_focus_on_next();
    ImGui::SetNextItemWidth(-1);
    accepted |= text_field("##name", "A name, or a whole path", prompt.name, longest_path);
    accepted |= ImGui::Button(prompt.verb.c_str());
    ImGui::SameLine();
    const bool cancelled = ImGui::Button("Cancel");
    ImGui::End();

    std::error_code ignored;
    const fs::path path = path_in(prompt);
    if (accepted && fs::is_directory(path, ignored)) {
        prompt.folder = path;
        prompt.name.clear();
    } else if (accepted) {
        // The prompt reopens if `accept` refuses the name.
        FilePrompt again = std::move(prompt);
        bench.prompt.reset();
        if (!bench.attempt([&] { again.accept(path); })) bench.prompt = std::move(again);
    } else if (cancelled) {
        bench.prompt.reset();
    }
}

}  // namespace

void ask_for_new_name(Workbench& bench, std::string name, std::function<void(const std::string&)> rename) {
    constexpr std::size_t longest_name = 1024;
    bench.form = [&bench, text = std::make_shared<std::string>(std::move(name)), rename = std::move(rename)] {
        paragraph("Name");
        keep_focus_on_next();
        ImGui::SetNextItemWidth(-1);
        bool accepted = text_field("##name", "", *text, longest_name + text->size());
        accepted |= ImGui::Button("Rename");
        ImGui::SameLine();
        if (ImGui::Button("Cancel") || accepted) bench.form = nullptr;
        if (accepted) bench.defer_step([rename, text] { rename(*text); });
    };
}

void draw_dialogs(Workbench& bench) {
    if (bench.question) {
        draw_question(bench, *bench.question);
    } else if (bench.prompt) {
        draw_prompt(bench, *bench.prompt);
    } else if (const Action draw = bench.form) {  // A copy, since it may close itself.
        begin_dialog("form", em(34));
        draw();
        ImGui::End();
    }
}

}  // namespace karst::app::sandbox
