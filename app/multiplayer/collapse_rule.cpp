#include "multiplayer/collapse_rule.h"

namespace karst::app {

bool is_made_in_play(const Change& change, const net::Server& server) {
    return std::ranges::any_of(server.players(), [&](const net::Player& player) {
        return player.id == change.author && player.presence && player.presence->height > 0;
    });
}

void ScriptedCollapse::handle(const net::Event& event, const World& world, Collapse& collapse) {
    if (event.kind == net::Event::Kind::left) judged_.erase(event.player);
    if (event.kind != net::Event::Kind::message || event.text != simulate_message) return;
    const std::uint64_t judged = std::exchange(judged_[event.player], world.revision());
    for (const Change* const step : world.history(event.player)) {
        if (step->revision > judged) collapse.follow(*step);
    }
}

}  // namespace karst::app
