// The right panel: a row of tabs, and the page of the chosen one.
#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

void draw_tabs(Workbench& bench) {
    constexpr std::array<std::pair<Icon, const char*>, 6> tabs{{{Icon::objects, "Objects and layers"},
                                                                {Icon::color, "Colour"},
                                                                {Icon::camera, "Render (F10)"},
                                                                {Icon::sprite, "Sprite"},
                                                                {Icon::sliders, "View"},
                                                                {Icon::players, "Players"}}};
    const std::size_t count = tabs.size() - (bench.session ? 0 : 1);
    const float gap = em(0.2f);
    const float width =
        std::floor((ImGui::GetContentRegionAvail().x + gap) / static_cast<float>(count) - gap);
    for (std::size_t i = 0; i < count; ++i) {
        const auto tab = static_cast<Tab>(i);
        if (i > 0) ImGui::SameLine(0, gap);
        if (!icon_button(tabs[i].first, tabs[i].second, tab == bench.tab, width)) continue;
        // Colours are judged in the rendered picture too, so that stays.
        if (tab == Tab::render) bench.show_view(ViewMode::render);
        if (tab != Tab::render && tab != Tab::color) bench.leave_render_view();
        bench.tab = tab;
    }
    ImGui::Separator();
}

}  // namespace

void draw_players_panel(Workbench& bench) {
    if (!bench.session) return;
    begin_panel("players", {1, 0}, em(15), ImGuiWindowFlags_NoInputs);
    bench.session->draw_players();
    ImGui::End();
}

void draw_side_panel(Workbench& bench) {
    // A copy, since a button there can end the session.
    const std::shared_ptr<Session> session = bench.session;
    if (std::exchange(bench.had_session, session != nullptr) != (session != nullptr))
        bench.tab = session ? Tab::players : Tab::view;
    begin_panel("side", {1, 0}, em(side_panel_width));
    register_panel_area(bench);
    draw_tabs(bench);
    ImGui::PushItemWidth(-em(4.6f));
    const bool has_sprite = bench.shows_sprite && !bench.document->locked() &&
                            (bench.document->asset() || !bench.tools.sculpts());
    const float sprite_height = has_sprite ? std::floor(std::clamp(room_below() / 4, em(4), em(12))) : 0;
    switch (bench.tab) {
        case Tab::objects: draw_outliner(bench, room_below() - sprite_height - em(0.4f)); break;
        case Tab::color: draw_color_page(bench); break;
        case Tab::render: draw_render_page(bench); break;
        case Tab::sprite: draw_sprite_page(bench); break;
        case Tab::view: draw_view_page(bench); break;
        case Tab::players:
            if (session) session->draw_players();
    }
    const bool goes_with_sprite =
        bench.tab != Tab::render && bench.tab != Tab::sprite && bench.tab != Tab::players;
    if (has_sprite && goes_with_sprite && room_below() >= sprite_height + em(0.3f))
        draw_sprite(bench, sprite_height);
    ImGui::PopItemWidth();
    ImGui::End();
}

}  // namespace karst::app::sandbox
