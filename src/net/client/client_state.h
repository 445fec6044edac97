#pragma once

#include "karst/net/client.h"
#include "net/client/interest_tracker.h"
#include "net/client/own_character.h"
#include "net/client/replica.h"
#include "net/client/request_queue.h"
#include "net/client/roster.h"

namespace karst::net {

/// client.cpp has the public calls, and client_state.cpp the conversation with the server.
class Client::State {
public:
    State(Connector connect, ClientOptions options);
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State();

    /// Begins a connection. Throws the connector's error.
    void connect();
    Result<std::span<const Event>> update(double seconds);

    /// Null until it has had its first update.
    [[nodiscard]] Replica* replica() const { return has_world_ ? replica_.get() : nullptr; }
    [[nodiscard]] bool connected() const { return phase_ == Phase::connected; }
    [[nodiscard]] const Player* self() const { return connected() ? roster.find(welcome_.player) : nullptr; }
    [[nodiscard]] const std::optional<Box>& bounds() const { return welcome_.bounds; }
    [[nodiscard]] bool has_all_in_view();
    /// Makes requests of what the host has done to the world without a commit.
    void gather();
    void request(RequestMessage message);
    void set_character(std::optional<glm::dvec3> position);

    RequestQueue requests;
    InterestTracker interest;
    OwnCharacter character;
    Roster roster;
    std::optional<Presence> viewpoint;
    Traffic traffic;

private:
    enum class Phase : std::uint8_t { waiting, greeting, welcomed, connected };

    [[nodiscard]] const Interest& refresh_interest();
    void on_change(const Change& change, std::optional<History::Direction> direction);
    void await_chunks(std::span<const ChunkPos> positions);

    void talk(double seconds);
    void read();
    void take(Welcome& welcome);
    void take(Update& update);
    void check_chunks(const Update& update);
    void take_answers(const Update& update);
    void write();
    void lose_connection(Error error);
    [[nodiscard]] std::optional<Presence> own_presence() const;

    Connector connect_;
    ClientOptions options_;
    SessionToken token_;
    std::unique_ptr<Replica> replica_;
    bool has_world_ = false;

    std::optional<Connection> connection_;
    Phase phase_ = Phase::waiting;
    Welcome welcome_;  // The last, without its scene.
    std::optional<Error> failure_;
    double now_ = 0, next_attempt_ = 0, retry_seconds_ = 0, last_input_ = 0, last_moves_ = 0;
    std::deque<Interest> interests_sent_;  // From the one that the server follows.
    std::uint64_t interest_served_ = 0, first_interest_ = 0;
    std::uint64_t reconciled_ = 0;  // The last request whose prediction has ended.
    bool is_awaiting_ = false;      // Whether `ClientOptions::wait` is running.
    std::optional<Presence> viewpoint_sent_;
    ShownTime time_;
    std::vector<Event> events_, returned_events_;
};

}  // namespace karst::net
