// The helpers of panels.h that keep state from frame to frame.
#include <algorithm>

#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {

void tooltip(const std::string& text) {
    constexpr double delay_seconds = 0.45;
    static glm::vec2 hovered(0);
    static double since = 0;
    static int last_frame = 0;
    if (!ImGui::IsItemHovered() || ImGui::IsAnyItemActive()) return;
    const glm::vec2 corner(ImGui::GetItemRectMin().x, ImGui::GetItemRectMin().y);
    const bool was_away = std::exchange(last_frame, ImGui::GetFrameCount()) < ImGui::GetFrameCount() - 1;
    if (std::exchange(hovered, corner) != corner || was_away) since = ImGui::GetTime();
    if (ImGui::GetTime() - since < delay_seconds) return;
    ImGui::BeginTooltip();
    paragraph(text, false, em(22));
    ImGui::EndTooltip();
}

void scroll_to_new_choice(int row, float row_height) {
    int& shown = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("shown row"), -1);
    if (shown == row) return;
    const float top = static_cast<float>(row) * row_height;
    const float scroll = ImGui::GetScrollY();
    // A window learns its new length a frame late, so this tries until the row is in view.
    if (top >= scroll - 1 && top + row_height <= scroll + ImGui::GetWindowHeight() + 1) {
        shown = row;
    } else {
        ImGui::SetScrollY(std::max(top - ImGui::GetWindowHeight() / 2, 0.0f));
    }
}

}  // namespace karst::app::sandbox
