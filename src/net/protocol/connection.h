#pragma once

#include <deque>

#include "karst/net/link.h"
#include "karst/net/player.h"

namespace karst::net {

/// Carries messages of any size over a link: compressed, and in as many packets as each needs. It also tells
/// when the other end has gone silent.
class Connection {
public:
    /// A message as it travels.
    struct Packed {
        std::vector<std::uint8_t> bytes;
        bool compressed = false;
    };
    [[nodiscard]] static Packed pack(std::vector<std::uint8_t> message);

    /// The traffic is counted there, and it must outlive this.
    Connection(std::unique_ptr<Link> link, Traffic& traffic) : link_(std::move(link)), traffic_(&traffic) {}

    void send(Packed message);
    void send(std::vector<std::uint8_t> message) { send(pack(std::move(message))); }
    /// Drops the messages that have not begun to go out.
    void drop_queue();
    /// Gives the link as much as it should hold, and counts the time.
    void advance(double seconds);

    /// The next message, if all of it has arrived. Throws the link's error, `damaged` on bad packets, and
    /// `too_large` as soon as a message is known to pass a limit, as it travels or unpacked.
    [[nodiscard]] std::optional<std::vector<std::uint8_t>> receive(std::size_t most_packed,
                                                                   std::size_t most_unpacked);
    /// Counts as having heard from the other end, for a reader that holds off.
    void excuse_silence() { silent_seconds_ = 0; }
    /// Throws `io` if nothing has come for too long, or the link has taken nothing.
    void check_alive() const;

    /// Whether more should wait.
    [[nodiscard]] bool congested() const;
    [[nodiscard]] bool drained() const { return queue_.empty() && link_->backlog() == 0; }

private:
    void feed_link();

    std::unique_ptr<Link> link_;
    Traffic* traffic_;
    std::deque<Packed> queue_;
    std::size_t sent_of_first_ = 0;
    std::vector<std::uint8_t> arriving_;
    double silent_seconds_ = 0, stuck_seconds_ = 0;
    std::size_t last_backlog_ = 0;
};

}  // namespace karst::net
