#include "karst/net/server.h"

#include "net/protocol/text.h"
#include "net/server/server_state.h"

namespace karst::net {
namespace {

/// The authors of clients count from here, which leaves the low numbers to the host.
constexpr std::uint32_t first_client_author = 1U << 30;
constexpr double seconds_to_greet = 10;
constexpr double joins_per_second = 20;
constexpr std::size_t max_hello_bytes = 1 << 20;
constexpr std::size_t max_waiting_note_bytes = 8 << 20;
/// With the most materials beside it, that still fits in the largest update that a client takes.
constexpr std::size_t max_stored_bytes = 512 << 20;
/// A client's messages in one update, which leaves time for the others.
constexpr int messages_at_once = 256;

void check_options(const ServerOptions& options) {
    const Limits& limits = options.limits;
    require(limits.clients >= 1 && limits.edit_chunks >= 1 && limits.chunks_in_view >= 1,
            "a server's limits must be at least 1");
    require(limits.request_bytes >= 2 * max_message_bytes && limits.request_bytes <= std::size_t{128} << 20,
            "request_bytes must be from 2 to 128 MiB");
    require(limits.stored_bytes <= max_stored_bytes, "stored_bytes must be at most 512 MiB");
    require(limits.requests_per_second > 0 && limits.bytes_per_second > 0 &&
                limits.edit_chunks_per_second > 0 && limits.chats_per_second > 0,
            "a server's rates must be above 0");
    if (!options.name.empty()) must(check_text(options.name, max_name_bytes, "the name"));
}

}  // namespace

Server::State::State(World& world, ServerOptions options)
    : world_(world),
      store_(WorldParts::store(world)),
      options_(std::move(options)),
      changes_(world.follow()),
      scene_(share_scene(*store_.contents().origin)),
      terrain_feed_(store_),
      scene_feed_(store_),
      stored_(store_, options_.limits.stored_bytes),
      saver_(world, options_.saves),
      // An earlier server of this world may have left steps of undo, which must not go to other players.
      last_author_(first_client_author + static_cast<std::uint32_t>(run_ % (1U << 30))),
      joins_(joins_per_second, options_.limits.clients + joins_per_second) {
    restore_sessions();
    list_players();
}

Server::State::~State() {
    for (const auto& [token, session] : sessions_) withdraw_character(*session);
}

void Server::State::add(std::unique_ptr<Link> link, Access access, std::string address,
                        std::uint64_t account) {
    assert(link);
    const auto count = std::ranges::count_if(peers_, [](const Peer& peer) { return !peer.closes_at; });
    Peer& peer =
        peers_.emplace_back(Peer{{std::move(link), traffic_}, access, std::move(address), account, now_});
    // Beyond the clients there is room for as many who have yet to say who they are.
    if (count >= 2 * std::int64_t{options_.limits.clients})
        close(peer, Error{"the server is full", ErrorCode::busy});
}

std::span<const Event> Server::State::update(double seconds) {
    seconds = seconds > 0 ? std::min(seconds, seconds_of_silence) : 0;
    now_ += seconds;
    // The save comes before new requests, so that it has what the host's simulation made of the last ones.
    if (const std::optional<Error> failure = saver_.update(now_)) {
        events_.push_back({.kind = Event::Kind::problem, .error = failure});
        for (const Peer& peer : peers_) {
            if (peer.session && Saver::is_behind(*peer.session))
                send(peer.session->player.id, {Note::Kind::problem, {}, "the server cannot save its world"});
        }
    }
    keep_sessions(seconds);
    joins_.advance(seconds);
    for (Peer& peer : peers_) {
        peer.connection.advance(seconds);
        if (peer.closes_at) continue;
        if (std::optional<Error> failure = failure_of([&] { read(peer); })) close(peer, std::move(failure));
    }
    record_sessions();
    list_players();
    read_feed();
    if (now_ >= next_round_) {
        next_round_ = std::max(next_round_ + seconds_between_updates, now_);
        send_updates();
    }
    std::erase_if(peers_, [&](const Peer& peer) {
        return peer.closes_at && (now_ >= *peer.closes_at || peer.connection.drained());
    });
    returned_events_ = std::exchange(events_, {});
    return returned_events_;
}

void Server::State::read(Peer& peer) {
    for (int count = 0; count < messages_at_once && !peer.closes_at; ++count) {
        if (!(peer.session ? peer.session->may_be_read() : joins_.open())) {
            peer.connection.excuse_silence();
            peer.arrived_at = now_;
            break;
        }
        const std::size_t most = peer.session ? options_.limits.request_bytes : max_hello_bytes;
        const std::optional<Bytes> bytes = peer.connection.receive(most, most * request_growth);
        if (!bytes) break;
        (peer.session ? peer.session->requests : joins_).take(1);
        if (peer.session) peer.session->bytes.take(static_cast<double>(bytes->size()));
        dispatch(peer, decode_client_message(*bytes, most * request_growth));
    }
    peer.connection.check_alive();
    if (!peer.session && now_ > peer.arrived_at + seconds_to_greet)
        throw_error(ErrorCode::io, "the client has not said who it is");
}

void Server::State::dispatch(Peer& peer, ClientMessage message) {
    if (std::holds_alternative<Goodbye>(message)) {
        if (peer.session) peer.session->is_over = true;
        close(peer, std::nullopt);
        return;
    }
    if (std::holds_alternative<Hello>(message) == (peer.session != nullptr))
        save::damaged("a connection has one hello, at its start");
    if (auto* const hello = std::get_if<Hello>(&message)) greet(peer, *hello);
    if (auto* const interest = std::get_if<Interest>(&message)) handle(peer, *interest);
    if (const auto* const input = std::get_if<Input>(&message)) handle(peer, *input);
    if (const auto* const request = std::get_if<RequestMessage>(&message)) handle(peer, *request);
    if (const auto* const mend = std::get_if<Mend>(&message)) handle(peer, *mend);
}

void Server::State::handle(Peer& peer, const Mend& mend) {
    if (!peer.terrain.to_mend.contains(mend.key)) report(Event::Kind::mended, peer);
    TerrainFeed::mend(mend.key, peer.interest, peer.terrain);
}

void Server::State::report(Event::Kind kind, const Peer& peer, std::string text, std::optional<Error> error) {
    const AuthorId player = peer.session ? peer.session->player.id : AuthorId();
    events_.push_back({kind, player, std::move(text), std::move(error), 0, peer.address});
}

Peer* Server::State::find(AuthorId player) {
    const auto found = std::ranges::find_if(
        peers_, [&](const Peer& peer) { return peer.session && peer.session->player.id == player; });
    return found == peers_.end() ? nullptr : &*found;
}

Character* Server::State::character(AuthorId player) {
    const Peer* const peer = find(player);
    if (peer == nullptr) return nullptr;
    std::optional<Character>& character = peer->session->character;
    return character ? &*character : nullptr;
}

void Server::State::send(std::optional<AuthorId> player, const Note& note) {
    if (player && find(*player) == nullptr) throw_error(ErrorCode::not_found, "there is no such client");
    for (Peer& peer : peers_) {
        if (!peer.session || (player && peer.session->player.id != *player)) continue;
        peer.notes.push_back(note);
        peer.note_bytes += sizeof note + note.text.size();
        if (peer.note_bytes > max_waiting_note_bytes)
            close(peer, Error{"the client reads too slowly for its messages", ErrorCode::io});
    }
}

void Server::State::remove(AuthorId player, std::string_view reason) {
    Peer* const peer = find(player);
    if (peer == nullptr) throw_error(ErrorCode::not_found, "there is no such client");
    close(*peer, Error{std::string(reason), ErrorCode::denied});
}

bool Request::goes_beyond_terrain() const {
    if (change == nullptr) return false;
    Change rest = *change;
    rest.voxels.clear();
    rest.voxel_data.clear();
    return !rest.empty();
}

Result<Server> Server::create(World& world, ServerOptions options) {
    return guarded([&] {
        check_options(options);
        const std::optional<save::GeneratorLabel>& generator =
            WorldParts::store(world).contents().origin->generator;
        require(!generator || !generator->name.empty(),
                "a world with a source of its own can be served only if it is made with a CustomGenerator");
        require(!generator || generator->name != save::minecraft_generator,
                "other players do not have this Minecraft world; convert it to a world that stands alone, "
                "and share that");
        return Server(std::make_unique<State>(world, std::move(options)));
    });
}

Server::Server(std::unique_ptr<State> state) : state_(std::move(state)) {}
Server::Server(Server&&) noexcept = default;
Server& Server::operator=(Server&&) noexcept = default;
Server::~Server() = default;

void Server::add(std::unique_ptr<Link> link, Access access, std::string address, std::uint64_t account) {
    state_->add(std::move(link), access, std::move(address), account);
}

std::span<const Event> Server::update(double seconds) {
    return state_->update(seconds);
}

std::span<const Player> Server::players() const {
    return state_->players();
}

Character* Server::character(AuthorId player) {
    return state_->character(player);
}

Result<> Server::set_presence(const Presence& presence) {
    return checked_presence(presence).map([&](const Presence& checked) { state_->set_presence(checked); });
}

Result<> Server::send(std::optional<AuthorId> player, std::string_view bytes) {
    if (bytes.size() > max_message_bytes)
        return fail(ErrorCode::too_large, "the message is longer than {} bytes", max_message_bytes);
    return guarded([&] { state_->send(player, {Note::Kind::message, {}, std::string(bytes)}); });
}

Result<> Server::say(std::string_view text) {
    return check_text(text, max_chat_bytes, "the chat").map([&] {
        state_->send(std::nullopt, {Note::Kind::chat, {}, std::string(text)});
    });
}

Result<> Server::remove(AuthorId player, std::string_view reason) {
    return guarded([&] { state_->remove(player, reason); });
}

Traffic Server::traffic() const {
    return state_->traffic();
}

}  // namespace karst::net
