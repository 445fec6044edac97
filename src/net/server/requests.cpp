// What a server does with its clients' requests. An exception from `handle` ends the connection, and one from
// `carry_out` only refuses the request.
#include "net/protocol/text.h"
#include "net/server/edits.h"
#include "net/server/server_state.h"
#include "world/change/change_codec.h"
#include "world/change/model_difference.h"

namespace karst::net {
namespace {

/// A move counts as at least so many seconds, since it costs the server as much as any other.
constexpr double shortest_move = 0.001;
/// An edit counts as one more chunk for so many bytes that it takes in memory.
constexpr double bytes_per_chunk = 1 << 16;
/// The limit on requests covers so much of a model. A .vox with a full palette and 100 objects has less.
constexpr double free_model_bytes = 256 << 10;

double work_of(const Change& change, std::size_t chunks, std::size_t decoded_bytes = 0) {
    return static_cast<double>(chunks) +
           static_cast<double>(change.memory_bytes() + decoded_bytes) / bytes_per_chunk;
}

/// However small a change to a model is, the server copies and compares all but its voxels and pixels.
double work_of_model(ModelId id, const Store& store) {
    const SharedModel model = find_model(store.scene().models, id);
    const double bytes = static_cast<double>(model_change_bytes({model, model})) / 2;
    return std::max(0.0, bytes - free_model_bytes) / bytes_per_chunk;
}

void require_editor(const Player& player) {
    if (!player.may_edit) throw_error(ErrorCode::denied, "this player may only look");
}

void hurry_chunks(const Change& change, Peer& peer) {
    const auto hurry = [&](ChunkPos position) {
        if (peer.interest.wants({position})) peer.terrain.urgent.insert(position);
    };
    for (const auto& [position, sections] : change.voxels) hurry(position);
    for (const auto& [p, data] : change.voxel_data) hurry(chunk_of(p));
}

}  // namespace

void Server::State::ask(const Request& request) const {
    const bool only_looks = request.kind == Request::Kind::join || request.kind == Request::Kind::chat;
    if (!only_looks) require_editor(*request.player);
    if (options_.allow) must(options_.allow(request));
}

void Server::State::handle(Peer& peer, Interest& interest) const {
    interest.check(options_.limits.chunks_in_view);
    terrain_feed_.claim(interest, peer.terrain);
    interest.claims.clear();
    peer.interest = std::move(interest);
    peer.interest_is_new = true;
}

void Server::State::handle(Peer& peer, const Input& input) const {
    Session& session = *peer.session;
    if (input.viewpoint) session.viewpoint = save::valid(checked_presence(*input.viewpoint));
    if (!input.moves.empty()) session.last_move = input.last_move;
    // Moves beyond the time that has passed are left out, so that no client walks faster than the others.
    for (const Move& move : input.moves) {
        if (!session.character || !session.walking.open()) break;
        if (std::isnan(move.seconds) || move.seconds < 0 || move.seconds > 1)
            save::damaged("a move is too long");
        session.walking.take(std::max<double>(move.seconds, shortest_move));
        std::ignore = options_.physics->move(*session.character, move.intent(), move.seconds);
    }
}

void Server::State::handle(Peer& peer, const RequestMessage& request) {
    const std::shared_ptr<Session> session = peer.session;
    if (request.number <= session->applied) return;
    session->applied = request.number;
    std::erase_if(session->refusals,
                  [&](const Refusal& refusal) { return refusal.request <= request.answered; });
    update_presence(*session);
    const AuthorId author = session->player.id;
    const bool is_step = request.kind == Request::Kind::edit && request.step != 0;
    // The host may have made steps for the player in between, which are not theirs to join or undo.
    const bool joins_step = is_step && request.step <= session->last_step &&
                            store_.history().raise(author, History::Direction::undo, request.step);
    std::optional<Error> failure = failure_of([&] { carry_out(peer, request, joins_step); });
    WorldParts::streamer(world_).catch_up();
    if (is_step && !joins_step) {
        // The client has made a step of undo, even if the commit is refused.
        if (failure) store_.commit({.undoable = true}, author);
        store_.history().set_label(author, request.step);
        session->last_step = std::max(session->last_step, request.step);
    }
    if (!failure) return;
    // The names of the server's files are its own.
    const bool is_own_fault = !failure->path.empty();
    failure->message = plain_text(failure->message, max_chat_bytes);
    session->refusals.push_back(
        {request.number, failure->code,
         is_own_fault ? "the server cannot read that part of its world" : failure->message});
    if (session->refusals.size() > max_unanswered) session->refusals.pop_front();
    report(is_own_fault ? Event::Kind::problem : Event::Kind::refused, peer, {}, std::move(failure));
}

void Server::State::carry_out(Peer& peer, const RequestMessage& request, bool joins_step) {
    Session& session = *peer.session;
    const std::string_view text(reinterpret_cast<const char*>(request.bytes.data()), request.bytes.size());
    const Request asked{request.kind, &session.player, nullptr, text,
                        request.position.value_or(glm::dvec3(0))};
    switch (request.kind) {
        case Request::Kind::join: throw_error(ErrorCode::invalid_argument, "the client has joined already");
        case Request::Kind::edit: edit(peer, request, joins_step); break;
        case Request::Kind::undo:
        case Request::Kind::redo: try { travel(peer, request);
            } catch (...) {
                if (request.additions > 0) session.refused_additions.note_any(request.number);
                throw;
            }
            break;
        case Request::Kind::character:
            session.character_request = request.number;
            if (request.position) {
                if (options_.physics == nullptr)
                    throw_error(ErrorCode::unsupported, "the server has no physics");
                must(check_position(*request.position));
                ask(asked);
            }
            set_character(session, request.position);
            break;
        case Request::Kind::chat:
            must(check_text(text, max_chat_bytes, "the chat"));
            if (!session.chats.open()) throw_error(ErrorCode::busy, "that is too much chat at once");
            session.chats.take(1);
            ask(asked);
            report(Event::Kind::chat, peer, std::string(text));
            send(std::nullopt, {Note::Kind::chat, session.player.id, std::string(text)});
            break;
        case Request::Kind::message:
            if (text.size() > max_message_bytes) throw_error(ErrorCode::too_large, "the message is too long");
            ask(asked);
            report(Event::Kind::message, peer, std::string(text));
            note_change(peer);  // The host may commit because of it.
            break;
    }
}

CheckChange Server::State::check_of_size() {
    read_feed();
    return std::bind_front(&StoredBytes::check, &stored_);
}

void Server::State::note_change(Peer& peer) {
    peer.session->changed = peer.session->applied;
    saver_.note(peer.session);
}

void Server::State::edit(Peer& peer, const RequestMessage& request, bool joins_step) {
    Session& session = *peer.session;
    require_editor(session.player);
    DecodeBudget budget{options_.limits.request_bytes * request_growth,
                        static_cast<std::size_t>(options_.limits.edit_chunks)};
    Result<Change> decoded = decode_change(request.bytes, &budget);
    // One that cannot be decoded may have cost as much as the largest.
    session.edit_chunks.take(decoded ? work_of(*decoded, budget.chunks, budget.bytes)
                                     : options_.limits.edit_chunks);
    // A client sends an empty commit in place of one that is too large.
    if (request.additions > (decoded ? additions_to_models(*decoded) : 0))
        session.refused_additions.note_any(request.number);
    Change requested = must(std::move(decoded));
    hurry_chunks(requested, peer);
    // A client does not take its moves back by itself.
    for (const auto& [id, state] : requested.moved) {
        const auto name = requested.legend.global_ids.find(id.number);
        if (name != requested.legend.global_ids.end())
            peer.scene.outdated.instances.insert(world_.find(name->second));
    }
    store_.settle();
    for (const auto& [id, sides] : requested.models)
        session.edit_chunks.take(work_of_model(own_id(requested, id, store_.contents()), store_));
    try {
        session.refused_additions.check(requested, request.answered, store_.contents());
        commit(session, request, requested, joins_step);
    } catch (...) {
        session.refused_additions.note(requested, request.number, store_.contents());
        throw;
    }
    note_change(peer);
}

void Server::State::commit(Session& session, const RequestMessage& request, Change& requested,
                           bool joins_step) {
    const AuthorId author = session.player.id;
    use_present_names(requested, request.materials, store_.scene().materials);
    check_global_ids(requested, store_.contents());
    Change judged = judged_edit(requested, store_);
    judged.author = author;
    // New materials enter the table before the commit is checked, and never leave it.
    Change added;
    for (const auto& entry : judged.materials) {
        if (entry.first >= store_.scene().materials.size()) added.materials.insert(entry);
    }
    const CheckChange check = check_of_size();
    check(added);
    ask({.player = &session.player, .change = &judged});
    requested.undoable = request.step != 0;
    requested.joins_last = joins_step;
    store_.commit(requested, author, [&](Change planned) {
        planned.materials.merge(added.materials);
        check(planned);
    });
    session.places.note(judged, now_);
}

void Server::State::travel(Peer& peer, const RequestMessage& request) {
    Session& session = *peer.session;
    const AuthorId author = session.player.id;
    require_editor(session.player);
    const auto direction =
        request.kind == Request::Kind::undo ? History::Direction::undo : History::Direction::redo;
    if (!store_.history().raise(author, direction, request.step))
        throw_error(ErrorCode::not_found, "the server no longer has that step");
    const Change back = store_.history().next(author, direction)->inverse();
    session.edit_chunks.take(work_of(back, back.voxels.size()));
    for (const auto& [id, sides] : back.models) session.edit_chunks.take(work_of_model(id, store_));
    hurry_chunks(back, peer);
    const Change judged = judged_travel(back, store_);
    const auto is_beyond_step = [&](const auto& entry) { return !back.voxels.contains(entry.first); };
    session.edit_chunks.take(static_cast<double>(std::ranges::count_if(judged.voxels, is_beyond_step)));
    ask({.kind = request.kind, .player = &session.player, .change = &judged});
    hurry_chunks(judged, peer);
    session.places.note(judged, now_);
    store_.travel(author, direction, [&, check = check_of_size()](const Change& planned) {
        check(planned);
        if (request.additions > additions_to_models(planned))
            session.refused_additions.note_any(request.number);
    });
    note_change(peer);
}

void Server::State::set_character(Session& session, std::optional<glm::dvec3> position) const {
    const CharacterOptions options = session.character ? session.character->options : options_.character;
    std::optional<Character> next;
    if (position)
        must(options_.physics->add_character(
            next.emplace(Character{.position = *position, .options = options})));
    withdraw_character(session);
    session.character = next;
}

}  // namespace karst::net
