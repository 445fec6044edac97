#include "karst/net/server.h"

#include "net/protocol/text.h"
#include "net/server/server_state.h"
#include "net/server/session_records.h"

namespace karst::net {
namespace {

/// The authors of clients count from here, which leaves the low numbers to the host.
constexpr std::uint32_t first_client_author = 1U << 30;
constexpr double seconds_to_greet = 10, seconds_to_close = 1;
constexpr double joins_per_second = 20;
constexpr std::size_t max_hello_bytes = 1 << 20;
constexpr std::size_t max_departed = 32;
constexpr std::size_t max_absent_sessions = 1024;
constexpr std::size_t max_waiting_note_bytes = 8 << 20;
/// A client's messages in one update, which leaves time for the others.
constexpr int messages_at_once = 256;

void check_options(const ServerOptions& options) {
    const Limits& limits = options.limits;
    require(limits.clients >= 1 && limits.edit_chunks >= 1 && limits.chunks_in_view >= 1,
            "a server's limits must be at least 1");
    require(limits.request_bytes >= 2 * max_message_bytes && limits.request_bytes <= std::size_t{128} << 20,
            "request_bytes must be from 2 to 128 MiB");
    require(limits.requests_per_second > 0 && limits.bytes_per_second > 0 &&
                limits.edit_chunks_per_second > 0 && limits.chats_per_second > 0,
            "a server's rates must be above 0");
    if (!options.name.empty()) must(check_text(options.name, max_name_bytes, "the name"));
}

std::optional<Presence> presence_of(const Session& session, double voxel_size) {
    if (!session.character) return session.viewpoint;
    const Presence presence{session.character->position, session.viewpoint.value_or(Presence()).look,
                            static_cast<float>(session.character->present_height() / voxel_size)};
    // The host may have put the character anywhere.
    return checked_presence(presence) ? std::optional(presence) : std::nullopt;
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
      saver_(world, options_.saves),
      // An earlier server of this world may have left steps of undo, which must not go to other players.
      last_author_(first_client_author + static_cast<std::uint32_t>(run_ % (1U << 30))),
      joins_(joins_per_second, options_.limits.clients + joins_per_second) {
    for (const auto& [token, record] : stored_sessions(store_)) {
        const auto session = std::make_shared<Session>(AuthorId{++last_author_}, world_, options_.limits);
        // The work may have come from the journal, so it has to be saved before it is confirmed.
        session->applied = session->changed = session->recorded = record.applied;
        session->refusals.assign(record.refusals.begin(), record.refusals.end());
        saver_.note(sessions_[token] = session);
    }
    list_players();
}

Server::State::~State() {
    for (const auto& [token, session] : sessions_) set_character(*session, std::nullopt);
}

void Server::State::add(std::unique_ptr<Link> link, Access access, std::string address) {
    assert(link);
    const auto count = std::ranges::count_if(peers_, [](const Peer& peer) { return !peer.closes_at; });
    Peer& peer = peers_.emplace_back(Peer{{std::move(link), traffic_}, access, std::move(address), now_});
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
        Session* const session = peer.session.get();
        if (!(session != nullptr ? session->may_be_read() : joins_.open())) {
            peer.connection.excuse_silence();
            break;
        }
        const std::size_t most = session != nullptr ? options_.limits.request_bytes : max_hello_bytes;
        const std::optional<Bytes> bytes = peer.connection.receive(most, most * request_growth);
        if (!bytes) break;
        (session != nullptr ? session->requests : joins_).take(1);
        if (session != nullptr) session->bytes.take(static_cast<double>(bytes->size()));
        ClientMessage message = decode_client_message(*bytes, most * request_growth);
        if (std::holds_alternative<Goodbye>(message)) {
            if (session != nullptr) session->is_over = true;
            close(peer, std::nullopt);
            return;
        }
        auto* const hello = std::get_if<Hello>(&message);
        if ((hello != nullptr) == (session != nullptr))
            save::damaged("a connection has one hello, at its start");
        if (hello != nullptr) {
            greet(peer, *hello);
            continue;
        }
        if (auto* const interest = std::get_if<Interest>(&message)) handle(peer, *interest);
        if (const auto* const input = std::get_if<Input>(&message)) handle(peer, *input);
        if (const auto* const request = std::get_if<RequestMessage>(&message)) handle(peer, *request);
        if (const auto* const mend = std::get_if<Mend>(&message)) handle(peer, *mend);
    }
    peer.connection.check_alive();
    if (!peer.session && now_ > peer.arrived_at + seconds_to_greet)
        throw_error(ErrorCode::io, "the client has not said who it is");
}

void Server::State::handle(Peer& peer, const Mend& mend) {
    if (!peer.terrain.to_mend.contains(mend.key)) report(Event::Kind::mended, peer);
    TerrainFeed::mend(mend.key, peer.interest, peer.terrain);
}

void Server::State::greet(Peer& peer, Hello& hello) {
    must(check_text(hello.name, max_name_bytes, "the name"));
    hello.interest.check(options_.limits.chunks_in_view);
    const auto known = sessions_.find(hello.token);
    const std::shared_ptr<Session> session =
        known != sessions_.end()
            ? known->second
            : std::make_shared<Session>(AuthorId{++last_author_}, world_, options_.limits);
    // A client may notice a lost connection before the server does.
    if (Peer* const old = find(session->player.id))
        close(*old, Error{"the client has connected again", ErrorCode::io});
    if (std::ranges::count_if(peers_, [](const Peer& other) { return other.session != nullptr; }) >=
        options_.limits.clients)
        throw_error(ErrorCode::busy, "the server is full: it takes {} clients", options_.limits.clients);
    session->player.name = free_name(hello.name);
    session->player.may_edit = peer.access == Access::edit;
    ask({.kind = Request::Kind::join, .player = &session->player});

    sessions_[hello.token] = peer.session = session;
    session->connected = true;
    if (!session->player.may_edit) set_character(*session, std::nullopt);
    if (session->character && !options_.physics->add_character(*session->character))
        session->character.reset();
    ++roster_;
    report(Event::Kind::joined, peer, session->player.name);

    // Another run may have numbered its materials differently, so its hashes say nothing.
    for (auto& [key, hash] : hello.interest.claims) hash = hello.run == run_ ? hash : 0;
    handle(peer, hello.interest);
    scene_feed_.subscribe(peer.scene);
    peer.connection.send(encode_message(Welcome{
        run_, session->player.id, session->applied, scene_.hash, hello.origin == 0 ? scene_.bytes : Bytes(),
        terrain_feed_.bounds(), options_.limits.request_bytes, options_.limits.edit_chunks,
        session->player.may_edit, options_.character}));
}

std::string Server::State::free_name(const std::string& name) const {
    const auto is_taken = [&](const std::string& text) {
        return text == options_.name || std::ranges::any_of(peers_, [&](const Peer& peer) {
                   return peer.session && peer.session->player.name == text;
               });
    };
    std::string free = name;
    for (int n = 2; is_taken(free); ++n) {
        const std::string suffix = fmt::format(" {}", n);
        free = plain_text(name, max_name_bytes - suffix.size()) + suffix;
    }
    return free;
}

void Server::State::close(Peer& peer, std::optional<Error> error) {
    if (peer.closes_at) return;
    peer.closes_at = now_ + seconds_to_close;
    peer.connection.drop_queue();
    if (error) {
        error->message = plain_text(error->message, max_chat_bytes);
        peer.connection.send(encode_message(ServerMessage(Goodbye{error->code, error->message})));
    }
    if (!peer.session) {
        if (error) report(Event::Kind::refused, peer, {}, std::move(error));
        return;
    }
    report(Event::Kind::left, peer, peer.session->player.name, std::move(error));
    const std::shared_ptr<Session> session = std::exchange(peer.session, nullptr);
    session->connected = false;
    session->left_at = now_;
    departed_.push_back(session);
    if (departed_.size() > max_departed) {
        const std::shared_ptr<Session> earliest = departed_.front().lock();
        if (earliest && !earliest->connected) earliest->places.clear();
        departed_.pop_front();
    }
    if (session->character)
        std::ignore = options_.physics->remove_character(std::exchange(session->character->id, {}));
    ++roster_;
}

void Server::State::report(Event::Kind kind, const Peer& peer, std::string text, std::optional<Error> error) {
    const AuthorId player = peer.session ? peer.session->player.id : AuthorId();
    events_.push_back({kind, player, std::move(text), std::move(error), 0, peer.address});
}

void Server::State::keep_sessions(double seconds) {
    std::size_t absent = 0;
    auto oldest = sessions_.end();
    for (auto next = sessions_.begin(); next != sessions_.end(); ++next) {
        Session& session = *next->second;
        for (Allowance* allowance :
             {&session.requests, &session.bytes, &session.edit_chunks, &session.chats, &session.walking})
            allowance->advance(seconds);
        session.places.update(now_, session.connected,
                              session.character ? std::optional(session.character->position) : std::nullopt);
        if (session.connected) continue;
        ++absent;
        if (oldest == sessions_.end() || session.left_at < oldest->second->left_at) oldest = next;
    }
    if (absent <= max_absent_sessions) return;
    if (oldest->second->recorded != 0) store_session(store_, oldest->first, std::nullopt);
    sessions_.erase(oldest);
}

void Server::State::record_sessions() {
    if (!saver_.saves()) return;
    for (const auto& [token, session] : sessions_) {
        if (session->is_over) {
            if (std::exchange(session->recorded, 0) != 0) store_session(store_, token, std::nullopt);
        } else if (session->changed > session->recorded) {
            session->recorded = session->applied;
            store_session(
                store_, token,
                SessionRecord{session->applied, {session->refusals.begin(), session->refusals.end()}});
        }
    }
}

void Server::State::list_players() {
    players_.clear();
    if (!options_.name.empty()) players_.push_back({{}, options_.name, true, host_presence_});
    for (const Peer& peer : peers_) {
        if (!peer.session) continue;
        peer.session->player.presence = presence_of(*peer.session, world_.scene().voxel_size);
        players_.push_back(peer.session->player);
    }
    std::ranges::sort(players_, {}, &Player::id);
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

Result<Server> Server::create(World& world, ServerOptions options) {
    return guarded([&] {
        check_options(options);
        const std::optional<save::GeneratorLabel>& generator =
            WorldParts::store(world).contents().origin->generator;
        require(!generator || !generator->name.empty(),
                "a world with a source of its own can be served only if it is made with a CustomGenerator");
        return Server(std::make_unique<State>(world, std::move(options)));
    });
}

Server::Server(std::unique_ptr<State> state) : state_(std::move(state)) {}
Server::Server(Server&&) noexcept = default;
Server& Server::operator=(Server&&) noexcept = default;
Server::~Server() = default;

void Server::add(std::unique_ptr<Link> link, Access access, std::string address) {
    state_->add(std::move(link), access, std::move(address));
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
