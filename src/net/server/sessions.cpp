// Players who come, go and come back.
#include "net/protocol/text.h"
#include "net/server/server_state.h"
#include "net/server/session_records.h"

namespace karst::net {
namespace {

constexpr double seconds_to_close = 1;
constexpr std::size_t max_departed = 32, max_absent_sessions = 1024;

}  // namespace

void Server::State::restore_sessions() {
    for (const auto& [token, record] : stored_sessions(store_)) {
        const auto session = std::make_shared<Session>(AuthorId{++last_author_}, world_, options_.limits);
        // The work may have come from the journal, so it has to be saved before it is confirmed.
        session->applied = session->changed = session->recorded = record.applied;
        session->has_joined = true;
        session->refusals.assign(record.refusals.begin(), record.refusals.end());
        saver_.note(sessions_[token] = session);
    }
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
    session->player.account = peer.account;
    ask({.kind = Request::Kind::join, .player = &session->player});

    sessions_[hello.token] = peer.session = session;
    session->connected = true;
    if (!session->player.may_edit) set_character(*session, std::nullopt);
    std::optional<Character>& character = session->character;
    if (character && !options_.physics->add_character(*character)) character.reset();
    ++roster_;
    report(Event::Kind::joined, peer, session->player.name);
    events_.back().returns = std::exchange(session->has_joined, true);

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
    withdraw_character(*session);
    ++roster_;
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

void Server::State::update_presence(Session& session) const {
    session.player.presence = session.viewpoint;
    if (!session.character) return;
    const Presence presence{
        session.character->position, session.viewpoint.value_or(Presence()).look,
        static_cast<float>(session.character->present_height() / world_.scene().voxel_size)};
    // The host may have put the character anywhere.
    if (checked_presence(presence)) session.player.presence = presence;
}

void Server::State::list_players() {
    players_.clear();
    if (!options_.name.empty()) players_.push_back({{}, options_.name, true, host_presence_});
    for (const Peer& peer : peers_) {
        if (!peer.session) continue;
        update_presence(*peer.session);
        players_.push_back(peer.session->player);
    }
    std::ranges::sort(players_, {}, &Player::id);
}

void Server::State::withdraw_character(Session& session) const {
    if (session.character)
        std::ignore = options_.physics->remove_character(std::exchange(session.character->id, {}));
}

}  // namespace karst::net
