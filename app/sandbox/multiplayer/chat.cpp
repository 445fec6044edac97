#include "sandbox/multiplayer/chat.h"

#include "sandbox/multiplayer/figures.h"
#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

/// The lines that show by themselves, and while the user types.
constexpr std::size_t recent_chat_lines = 5, kept_chat_lines = 100;
constexpr double chat_seconds = 30;

}  // namespace

void draw_player_name(AuthorId player, const std::string& name) {
    const glm::vec3 color = color_of_player(player);
    ImGui::PushStyleColor(ImGuiCol_Text, {color.r, color.g, color.b, 1});
    paragraph(name);
    ImGui::PopStyleColor();
}

void Chat::add(AuthorId player, std::string name, std::string text, bool is_remark) {
    if (lines_.size() == kept_chat_lines) lines_.pop_front();
    lines_.push_back({player, std::move(name) + (is_remark ? "" : ":"), std::move(text), is_remark});
}

void Chat::draw(Workbench& bench, const std::function<void(const std::string&)>& say) {
    const auto is_recent = [](const Line& line) { return line.seconds_shown < chat_seconds; };
    // A long frame counts for little, as for notices.
    for (Line& line : lines_) line.seconds_shown += std::min(ImGui::GetIO().DeltaTime, 0.2f);
    const auto recent = static_cast<std::size_t>(std::ranges::count_if(lines_, is_recent));
    const std::size_t shown = bench.chats ? lines_.size() : std::min(recent, recent_chat_lines);
    if (shown == 0 && !bench.chats) return;

    // It stays clear of the hotbar, or of the tools and the status line.
    const float width = em(bench.chats ? 26 : 18.5f);
    const float past_tools = std::min(
        em(tool_panel_width + panel_margin) / std::max(ImGui::GetIO().DisplaySize.x - width, 1.0f), 1.0f);
    const ImVec2 anchor = bench.play ? ImVec2(0, 0.78f) : ImVec2(past_tools, 0.86f);
    begin_panel(bench.chats ? "chat" : "recent chat", anchor, width,
                bench.chats ? 0 : ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoScrollbar);
    const bool scrolls = shown > 2 * recent_chat_lines;
    if (scrolls) ImGui::BeginChild("lines", {0, em(14)});
    for (std::size_t i = lines_.size() - shown; i < lines_.size(); ++i) {
        draw_player_name(lines_[i].player, lines_[i].name);
        // After a long name the text has a line of its own.
        if (ImGui::GetItemRectSize().x < em(9)) ImGui::SameLine(0, em(0.3f));
        paragraph(lines_[i].text, lines_[i].is_remark);
    }
    if (ImGui::IsWindowAppearing() || ImGui::GetScrollY() >= ImGui::GetScrollMaxY()) ImGui::SetScrollHereY(1);
    if (scrolls) ImGui::EndChild();
    if (bench.chats) {
        register_panel_area(bench);
        if (ImGui::IsWindowAppearing()) ImGui::SetWindowFocus();
        keep_focus_on_next();
        ImGui::SetNextItemWidth(-1);
        // The text stays in the line if it cannot be sent.
        if (text_field("##say", "Enter sends, and Escape closes", typed_, net::max_chat_bytes) &&
            (typed_.empty() || bench.attempt([&] { say(typed_); }))) {
            typed_.clear();
            bench.chats = false;
        }
    }
    ImGui::End();
}

}  // namespace karst::app::sandbox
