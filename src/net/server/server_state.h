#pragma once

#include <list>

#include "net/protocol/origin.h"
#include "net/server/saver.h"
#include "net/server/stored_bytes.h"
#include "world/world_state.h"

namespace karst::net {

/// server.cpp has the connections and the public calls, sessions.cpp the players, requests.cpp what they ask
/// for, and updates.cpp what they are sent.
class Server::State {
public:
    State(World& world, ServerOptions options);
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State();

    // As `Server` describes them. Failures are thrown.
    void add(std::unique_ptr<Link> link, Access access, std::string address, std::uint64_t account);
    std::span<const Event> update(double seconds);
    [[nodiscard]] std::span<const Player> players() const { return players_; }
    [[nodiscard]] Character* character(AuthorId player);
    void set_presence(const Presence& presence) { host_presence_ = presence; }
    void send(std::optional<AuthorId> player, const Note& note);
    void remove(AuthorId player, std::string_view reason);
    [[nodiscard]] Traffic traffic() const { return traffic_; }

private:
    // Connections.
    [[nodiscard]] Peer* find(AuthorId player);
    void read(Peer& peer);
    void handle(Peer& peer, const Mend& mend);
    void dispatch(Peer& peer, ClientMessage message);

    // Sessions.
    void restore_sessions();
    /// Takes it out of physics, and keeps its data.
    void withdraw_character(Session& session) const;
    void greet(Peer& peer, Hello& hello);
    [[nodiscard]] std::string free_name(const std::string& name) const;
    /// Ends a connection. Unless it is the client's own choice there is an error, which the client is told.
    void close(Peer& peer, std::optional<Error> error);
    void keep_sessions(double seconds);
    void record_sessions();
    void update_presence(Session& session) const;
    void list_players();
    void report(Event::Kind kind, const Peer& peer, std::string text = {}, std::optional<Error> error = {});

    // Requests.
    void handle(Peer& peer, Interest& interest) const;
    void handle(Peer& peer, const Input& input) const;
    void handle(Peer& peer, const RequestMessage& request);
    void carry_out(Peer& peer, const RequestMessage& request, bool joins_step);
    void edit(Peer& peer, const RequestMessage& request, bool joins_step);
    /// Judges and makes the change of an edit, as it was decoded.
    void commit(Session& session, const RequestMessage& request, Change& requested, bool joins_step);
    void travel(Peer& peer, const RequestMessage& request);
    void set_character(Session& session, std::optional<glm::dvec3> position) const;
    /// Throws the host's refusal.
    void ask(const Request& request) const;
    /// For the store's next change. It refuses one that would make the world too large.
    [[nodiscard]] CheckChange check_of_size();
    void note_change(Peer& peer);

    // Updates.
    void read_feed();
    void send_updates();
    void send_update(Peer& peer, std::size_t budget, std::span<const MovedPlayer> presences);
    void write_players(Peer& peer, std::span<const MovedPlayer> presences, Update& update) const;

    World& world_;
    Store& store_;
    ServerOptions options_;
    ChangeCursor changes_;
    SharedScene scene_;
    TerrainFeed terrain_feed_;
    SceneFeed scene_feed_;
    StoredBytes stored_;
    Saver saver_;
    std::uint64_t run_ = static_cast<std::uint64_t>(save::random_number());

    Traffic traffic_;
    std::list<Peer> peers_;
    std::map<SessionToken, std::shared_ptr<Session>> sessions_;
    std::deque<std::weak_ptr<Session>> departed_;  // The last few, whose places stay loaded.
    std::uint32_t last_author_;
    Allowance joins_;  // Each costs as much as the world's models and textures, and a new session has new
                       // allowances.
    std::vector<Player> players_;
    std::uint64_t roster_ = 1;  // It grows whenever someone comes or goes.
    std::optional<Presence> host_presence_;

    double now_ = 0, next_round_ = 0;
    std::uint64_t rounds_ = 0;
    std::vector<Event> events_, returned_events_;
};

}  // namespace karst::net
