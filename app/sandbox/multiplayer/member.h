// What the windows of a host and of a guest have in common: the figures, the list of players and the chat.
#pragma once

#include "sandbox/multiplayer/chat.h"
#include "sandbox/multiplayer/figures.h"

namespace karst::app::sandbox {

class Member : public Session {
public:
    [[nodiscard]] bool has_figures() const final { return !figures_.empty(); }
    void show_in(Models& models) const final { figures_.show_in(models); }
    void draw_overlay(const Viewport& view) final;

protected:
    explicit Member(Workbench& bench) : bench_(bench) {}

    [[nodiscard]] Workbench& bench() const { return bench_; }
    /// Sends a line of chat.
    virtual void say(const std::string& text) = 0;

    /// Takes the players and the events of an update. Arrivals, departures and chat go to the chat.
    void follow(std::span<const net::Player> players, AuthorId self, std::span<const net::Event> events);
    /// For a host, whose server makes no event of what it says itself.
    void add_own_chat(const std::string& text) { chat_.add(self_, name_of(self_), text, false); }
    /// Once a frame, while the session's world is the one on show.
    void move_figures(double seconds);
    /// Draws a row for each player. With `remove`, the others have a button that calls it.
    void draw_list(const std::function<void(const net::Player&)>& remove = {});
    [[nodiscard]] std::size_t player_count() const { return players_.size(); }

private:
    [[nodiscard]] std::string name_of(AuthorId player) const;
    void go_to(const net::Presence& presence);

    Workbench& bench_;
    std::vector<net::Player> players_;
    AuthorId self_;
    Figures figures_;
    Chat chat_;
};

}  // namespace karst::app::sandbox
