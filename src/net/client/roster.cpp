#include "net/client/roster.h"

#include "net/protocol/text.h"

namespace karst::net {

const Player* Roster::find(AuthorId id) const {
    const auto found = std::ranges::lower_bound(players_, id, {}, &Player::id);
    return found != players_.end() && found->id == id ? &*found : nullptr;
}

void Roster::replace(std::vector<Player> players, AuthorId self, std::vector<Event>& events) {
    if (std::ranges::adjacent_find(players, std::ranges::greater_equal(), &Player::id) != players.end())
        save::damaged("the players are out of order");
    if (!std::ranges::binary_search(players, self, {}, &Player::id))
        save::damaged("the client is not among the players");
    for (const Player& player : players) save::valid(check_text(player.name, max_name_bytes, "a name"));
    for (const Player& old : players_) {
        if (old.id == last_self_ || std::ranges::binary_search(players, old.id, {}, &Player::id)) continue;
        events.push_back({Event::Kind::left, old.id, old.name});
        tracks_.erase(old.id);
    }
    for (Player& player : players) {
        if (const Player* const old = find(player.id)) {
            player.presence = old->presence;
        } else if (player.id != self) {
            events.push_back({Event::Kind::joined, player.id, player.name});
        }
    }
    players_ = std::move(players);
    last_self_ = self;
}

void Roster::apply(const Update& update, AuthorId self, double shown_time, std::vector<Event>& events) {
    if (update.players) replace(*update.players, self, events);
    for (const MovedPlayer& moved : update.presences) {
        const Presence presence = moved.presence();
        if (const Player* const player = find(moved.player)) {
            tracks_[player->id].add(static_cast<double>(update.time_ms) / 1000, presence, shown_time,
                                    player->presence.value_or(presence));
        }
    }
}

void Roster::show(double time, AuthorId self, const std::optional<Presence>& own) {
    for (Player& player : players_) {
        const auto track = tracks_.find(player.id);
        if (track != tracks_.end()) {
            player.presence = track->second.at(time);
            if (track->second.ended()) tracks_.erase(track);
        }
        if (player.id == self) player.presence = own;
    }
}

}  // namespace karst::net
