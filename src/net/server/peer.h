// What a server keeps for each client.
#pragma once

#include "net/protocol/connection.h"
#include "net/server/edits.h"
#include "net/server/kept_places.h"
#include "net/server/scene_feed.h"
#include "net/server/terrain_feed.h"

namespace karst::net {

/// A token bucket. It may go into debt, which then has to be paid off before the next use.
class Allowance {
public:
    Allowance(double per_second, double most) : per_second_(per_second), most_(most), left_(most) {}

    void advance(double seconds) { left_ = std::min(most_, left_ + per_second_ * seconds); }
    void take(double amount) { left_ -= amount; }
    [[nodiscard]] bool open() const { return left_ > 0; }

private:
    double per_second_, most_, left_;
};

/// What outlasts a connection, so that a client who comes back is the same player.
struct Session {
    Session(AuthorId id, World& world, const Limits& limits)
        : player{id},
          places(world),
          requests(limits.requests_per_second, 2 * limits.requests_per_second),
          bytes(limits.bytes_per_second, limits.bytes_per_second),
          edit_chunks(limits.edit_chunks_per_second, limits.edit_chunks_per_second),
          chats(limits.chats_per_second, 5 * limits.chats_per_second) {}

    Player player;
    bool connected = false;
    double left_at = 0;
    bool is_over = false;  ///< The client has said goodbye, so it will send nothing again.

    /// The last request that was answered, the last that changed the world, and the last that a save has.
    std::uint64_t applied = 0, changed = 0, saved = 0;
    std::deque<Refusal> refusals;  ///< Those that the client may not have heard of.
    std::uint64_t recorded = 0;    ///< What `applied` was for its record in the world. 0 if it has none.
    std::uint64_t last_step = 0;   ///< The highest `RequestMessage::step` of its commits.
    bool has_joined = false;
    [[nodiscard]] std::uint64_t confirmed() const { return changed <= saved ? applied : saved; }

    std::optional<Character> character;
    std::uint64_t last_move = 0, character_request = 0;
    std::optional<Presence> viewpoint;
    KeptPlaces places;
    RefusedAdditions refused_additions;

    Allowance requests, bytes, edit_chunks, chats;
    /// Seconds of moves. A little more than real time allows for a clock that runs fast.
    Allowance walking{1.05, 2};
    [[nodiscard]] bool may_be_read() const { return requests.open() && bytes.open() && edit_chunks.open(); }
};

/// One connection.
struct Peer {
    Connection connection;
    Access access = Access::look;
    std::string address{};
    std::uint64_t account = 0;
    double arrived_at = 0;
    std::shared_ptr<Session> session{};  ///< Null until its hello, and again once it is closing.
    std::optional<double> closes_at{};   ///< Set once it has been told goodbye.

    Interest interest{};
    bool interest_is_new = true;
    TerrainSubscription terrain{};
    SceneSubscription scene{};

    std::vector<Note> notes{};
    std::size_t note_bytes = 0;

    /// What its last update told it.
    struct Told {
        double at = -seconds_between_heartbeats;
        std::uint64_t applied = 0, confirmed = 0, served = 0, roster = 0;
        Bytes character{}, options{};
        std::map<AuthorId, MovedPlayer> presences{};
    };
    Told told{};
};

}  // namespace karst::net
