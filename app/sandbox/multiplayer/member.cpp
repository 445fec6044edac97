#include "sandbox/multiplayer/member.h"

#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {

void Member::draw_overlay(const Viewport& view) {
    if (bench_.shows_panels) figures_.draw_names(view);
    if (bench_.shows_panels || bench_.chats) chat_.draw(bench_, [&](const std::string& text) { say(text); });
}

std::string Member::name_of(AuthorId player) const {
    const auto found = std::ranges::find(players_, player, &net::Player::id);
    if (found != players_.end()) return found->name;
    return player == AuthorId() ? "Server" : "Someone";
}

void Member::follow(std::span<const net::Player> players, AuthorId self, std::span<const net::Event> events) {
    using Kind = net::Event::Kind;
    self_ = self;
    // Someone may speak in the update in which they come or go, so names are looked up in both lists.
    players_.insert(players_.begin(), players.begin(), players.end());
    for (const net::Event& event : events) {
        if (event.kind == Kind::chat) chat_.add(event.player, name_of(event.player), event.text, false);
        if (event.kind == Kind::joined && event.player != self)
            chat_.add(event.player, event.text, "is here", true);
        if (event.kind == Kind::left) chat_.add(event.player, event.text, "has left", true);
    }
    players_.resize(players.size());
}

void Member::move_figures(double seconds) {
    figures_.update(players_, self_, bench_.navigator.camera().eye, bench_.document->scene().voxel_size,
                    seconds);
}

/// Puts the camera behind a player and a little above, so that it sees them and what they look at.
void Member::go_to(const net::Presence& presence) {
    const double distance = 6 / bench_.document->scene().voxel_size;
    const glm::dvec3 head = presence.position + glm::dvec3(0, presence.height, 0);
    const glm::dvec3 look(presence.look);
    bench_.navigator.place(
        {head + (glm::dvec3(0, 0.3, 0) - look) * distance, head + look * distance, bench_.navigator.fov_deg});
    bench_.navigator.orbits = false;
    bench_.wants_cut = true;
}

void Member::draw_list(const std::function<void(const net::Player&)>& remove) {
    for (const net::Player& player : players_) {
        ImGui::PushID(static_cast<int>(player.id.number));
        draw_player_name(player.id, player.name);
        const auto beside = [] {
            ImGui::SameLine();
            if (ImGui::GetContentRegionAvail().x < em(4)) ImGui::NewLine();
        };
        if (player.id == self_ || !player.may_edit) {
            beside();
            ImGui::TextDisabled("%s", player.id == self_ ? "you" : "looks on");
        }
        if (player.id != self_ && !bench_.play && player.presence) {
            beside();
            if (ImGui::SmallButton("Go to")) go_to(*player.presence);
        }
        if (player.id != self_ && !bench_.play && remove) {
            beside();
            if (ImGui::SmallButton("Remove")) bench_.attempt([&] { remove(player); });
        }
        ImGui::PopID();
    }
}

}  // namespace karst::app::sandbox
