#pragma once

#include "net/client/smoothing.h"

namespace karst::net {

/// The players as a client knows them.
class Roster {
public:
    [[nodiscard]] std::span<const Player> players() const { return players_; }
    /// Null if there is no such player.
    [[nodiscard]] const Player* find(AuthorId id) const;

    /// Adds events for those who have come or gone, but for `self`. Throws `damaged` on a bad list or place.
    void apply(const Update& update, AuthorId self, double shown_time, std::vector<Event>& events);
    /// Moves the others to where they were at a time of the server's.
    void show(double time, AuthorId self, const std::optional<Presence>& own);

private:
    void replace(std::vector<Player> players, AuthorId self, std::vector<Event>& events);

    std::vector<Player> players_;
    std::map<AuthorId, Track<Presence>> tracks_;
    AuthorId last_self_{};
};

}  // namespace karst::net
