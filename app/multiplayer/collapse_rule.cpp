#include "multiplayer/collapse_rule.h"

namespace karst::app {
namespace {

/// More than one update of the server can bring.
constexpr std::size_t max_switches = 256;

}  // namespace

std::function<bool(const Change&)> CollapseRule::judge() const {
    return [this](const Change& change) {
        const auto switches = plays_.find(change.author);
        if (switches == plays_.end()) return false;
        const auto later = switches->second.lower_bound(change.revision);
        return later != switches->second.begin() && std::prev(later)->second;
    };
}

std::function<Result<>(const net::Request&)> CollapseRule::watcher() {
    return [this](const net::Request& request) {
        if (request.change != nullptr)
            set_playing(request.player->id, request.player->presence.value_or(net::Presence()).height > 0);
        return Result<>();
    };
}

void CollapseRule::set_playing(AuthorId player, bool plays) {
    if (!plays && !plays_.contains(player)) return;
    std::map<std::uint64_t, bool>& switches = plays_[player];
    if (switches.empty() || switches.rbegin()->second != plays) switches[world_.revision()] = plays;
    if (switches.size() > max_switches) switches.erase(switches.begin());
}

void CollapseRule::handle(const net::Event& event, Collapse& collapse) {
    if (event.kind == net::Event::Kind::left) {
        collapse.catch_up();  // Their last edits are judged while it is known whether they played.
        plays_.erase(event.player);
        simulated_.erase(event.player);
    }
    if (event.kind != net::Event::Kind::message || event.text != simulate_message) return;
    const std::uint64_t judged = std::exchange(simulated_[event.player], world_.revision());
    for (const Change* const step : world_.history(event.player)) {
        if (step->revision > judged) collapse.follow(*step);
    }
}

}  // namespace karst::app
