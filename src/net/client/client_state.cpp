#include "net/client/client_state.h"

#include "net/protocol/origin.h"
#include "net/protocol/text.h"
#include "world/change/model_difference.h"

namespace karst::net {
namespace {

constexpr double first_retry = 0.1, longest_retry = 2;
constexpr double seconds_between_inputs = 1.0 / 30;
/// As large as a record of a save may be.
constexpr std::size_t max_server_message = std::size_t{900} << 20;
/// The server's messages in one update, so that a server which never stops sending cannot hold the host.
constexpr int messages_per_update = 64;
constexpr std::size_t max_hashes = 8;
/// A tool asks for the terrain in chunks of this level.
constexpr int fetch_level = 3;

std::uint64_t random_word() {
    return static_cast<std::uint64_t>(save::random_number());
}

bool only_adds_materials(Change change) {
    std::erase_if(change.materials, [](const auto& entry) { return !entry.second.before; });
    return change.empty();
}

}  // namespace

Client::State::State(Connector connect, ClientOptions options)
    : interest(options.wait != nullptr),
      connect_(std::move(connect)),
      options_(std::move(options)),
      token_{random_word(), random_word()} {}

Client::State::~State() {
    if (replica_) replica_->store().on_change = nullptr;
    if (connection_) connection_->send(encode_message(ClientMessage(Goodbye())));
}

const Interest& Client::State::refresh_interest() {
    return interest.refresh(replica_ ? &WorldParts::streamer(replica_->world()) : nullptr);
}

bool Client::State::has_all_in_view() {
    return connected() && interest_served_ == refresh_interest().serial;
}

void Client::State::connect() {
    std::unique_ptr<Link> link = must(connect_());
    require(link != nullptr, "the connector gave no link");
    Hello hello{.name = options_.name, .token = token_, .interest = refresh_interest()};
    if (replica_) {
        hello.run = welcome_.run;
        hello.origin = welcome_.origin;
        hello.interest = replica_->with_claims(hello.interest, {});
    }
    interests_sent_ = {interest.present()};
    first_interest_ = hello.interest.serial;
    interest_served_ = 0;
    viewpoint_sent_.reset();
    connection_.emplace(std::move(link), traffic).send(encode_message(std::move(hello)));
    phase_ = Phase::greeting;
}

void Client::State::lose_connection(Error error) {
    connection_.reset();
    const bool was_connected = std::exchange(phase_, Phase::waiting) == Phase::connected;
    if (error.code == ErrorCode::damaged)
        error = in_context("the connection carried something invalid", error);
    error.message = plain_text(error.message, max_chat_bytes);
    if (!has_world_ || (error.code != ErrorCode::io && error.code != ErrorCode::busy)) {
        failure_ = std::move(error);
        return;
    }
    if (was_connected) events_.push_back({.kind = Event::Kind::disconnected, .error = std::move(error)});
    retry_seconds_ = was_connected ? first_retry : std::min(2 * retry_seconds_, longest_retry);
    next_attempt_ = now_ + retry_seconds_;
}

Result<std::span<const Event>> Client::State::update(double seconds) {
    seconds = seconds > 0 ? std::min(seconds, seconds_of_silence) : 0;
    now_ += seconds;
    time_.advance(seconds);
    if (!failure_) {
        if (std::optional<Error> error = failure_of([&] { talk(seconds); }))
            lose_connection(std::move(*error));
    }
    if (has_world_) replica_->moving().show(time_.now());
    roster.show(time_.now(), welcome_.player, own_presence());
    // What came before a failure is given first.
    if (failure_ && (events_.empty() || is_awaiting_)) return tl::unexpected(*failure_);
    // The host may be editing because of an event of the last call, and still reading those.
    if (is_awaiting_) return {};
    returned_events_ = std::exchange(events_, {});
    return returned_events_;
}

void Client::State::talk(double seconds) {
    if (!connection_ && now_ >= next_attempt_) connect();
    if (!connection_) return;
    connection_->advance(seconds);
    read();
    if (phase_ != Phase::greeting) write();
}

void Client::State::read() {
    for (int count = 0; connection_ && count < messages_per_update; ++count) {
        const std::optional<Bytes> bytes = connection_->receive(max_server_message, max_server_message);
        if (!bytes) {
            connection_->check_alive();
            return;
        }
        ServerMessage message = decode_server_message(*bytes);
        if (const auto* const goodbye = std::get_if<Goodbye>(&message)) {
            throw Exception(goodbye->code, (connected() ? "the server has closed the connection: "
                                                        : "the server refuses: ") +
                                               goodbye->reason);
        }
        if (std::holds_alternative<Welcome>(message) != (phase_ == Phase::greeting))
            save::damaged("a connection has one welcome, at its start");
        if (auto* const welcome = std::get_if<Welcome>(&message)) take(*welcome);
        if (auto* const update = std::get_if<Update>(&message)) take(*update);
    }
}

void Client::State::take(Welcome& welcome) {
    if (replica_ && welcome.origin != welcome_.origin)
        throw_error(ErrorCode::conflict, "the server has another world now, so it must be joined anew");
    if (welcome.bounds && intersection(*welcome.bounds, Box::world()) != *welcome.bounds)
        welcome.bounds.reset();
    requests.resume(welcome);
    if (!replica_) {
        replica_ = std::make_unique<Replica>(world_from(std::exchange(welcome.scene, {}), options_));
        Store& store = replica_->store();
        store.on_change = [this](const auto& change, auto direction) { on_change(*change, direction); };
        if (options_.wait) store.before_edit_reads = std::bind_front(&State::await_chunks, this);
    }
    replica_->begin_connection(welcome.run == welcome_.run);
    character.set_options(welcome.character);
    character.forget_moves();
    const bool is_same_player = welcome.run == welcome_.run && welcome.player == welcome_.player;
    if (!is_same_player && character.get() != nullptr) set_character(character.get()->position);
    welcome_ = std::move(welcome);
    phase_ = Phase::welcomed;
}

void Client::State::take(Update& update) {
    if (phase_ == Phase::welcomed && !update.players) save::damaged("the first update has no players");
    time_.note_update(static_cast<double>(update.time_ms) / 1000);
    time_.advance(0);
    replica_->store().settle();
    const std::size_t first_event = events_.size();
    roster.apply(update, welcome_.player, time_.now(), events_);
    check_chunks(update);
    take_answers(update);
    // What an earlier connection's requests did may come only with the last chunk of this one's first view.
    if (update.served >= first_interest_) reconciled_ = requests.applied();
    for (const ChunkKey key : replica_->apply(update, reconciled_, time_.now())) {
        if (connection_ && !connection_->congested()) connection_->send(encode_message(Mend{key}));
        events_.push_back({Event::Kind::mended});
    }
    if (update.character) {
        if (std::optional<Character>& sent = update.character->character) {
            sent->platform = replica_->local_instance(sent->platform);
            sent->ground = replica_->materials().local(sent->ground);
            if (sent->ground >= replica_->store().scene().materials.size()) sent->ground = air;
        }
        character.correct(*update.character, update.applied);
    }
    for (Note& note : update.notes) {
        if (note.kind == Note::Kind::message) {
            events_.push_back({Event::Kind::message, {}, std::move(note.text)});
        } else if (note.kind == Note::Kind::chat) {
            events_.push_back({Event::Kind::chat, note.from, plain_text(note.text, max_chat_bytes)});
        } else {
            events_.push_back({.kind = Event::Kind::problem,
                               .error = {{plain_text(note.text, max_chat_bytes), ErrorCode::io}}});
        }
    }
    interest_served_ = update.served;
    has_world_ = true;
    if (std::exchange(phase_, Phase::connected) == Phase::welcomed)
        events_.insert(events_.begin() + static_cast<std::ptrdiff_t>(first_event),
                       {Event::Kind::connected, welcome_.player});
}

/// Each chunk and hash costs the client the generation of a chunk, so it takes only what it has asked for.
void Client::State::check_chunks(const Update& update) {
    while (interests_sent_.size() > 1 && interests_sent_.front().serial < update.following)
        interests_sent_.pop_front();
    const auto is_wanted = [&](const ChunkUpdate& chunk) {
        return interests_sent_.front().wants(chunk.key, 1);
    };
    if (update.hashes.size() > max_hashes || !std::ranges::all_of(update.chunks, is_wanted))
        save::damaged("an update has chunks that were not asked for");
}

void Client::State::take_answers(const Update& update) {
    using Direction = History::Direction;
    History& history = replica_->store().history();
    for (auto& [number, kind, author, step, error] : requests.answer(update)) {
        // A step that the server still has goes back to where it was.
        const bool travelled = kind == Request::Kind::undo || kind == Request::Kind::redo;
        const Direction back = kind == Request::Kind::undo ? Direction::redo : Direction::undo;
        if (travelled && error.code != ErrorCode::not_found && history.raise(author, back, step))
            history.turn(author, back, std::make_shared<Change>(history.next(author, back)->inverse()));
        events_.push_back({Event::Kind::refused, welcome_.player, {}, std::move(error), number});
    }
}

void Client::State::write() {
    if (!connection_) return;
    if (now_ >= last_moves_ + seconds_between_updates) {
        gather();
        last_moves_ = now_;
    }
    // The interest goes first, so that the server sends what the requests change there.
    if (const Interest& present = refresh_interest();
        present.serial != interests_sent_.back().serial && !connection_->congested()) {
        connection_->send(encode_message(replica_->with_claims(present, interests_sent_.back())));
        interests_sent_.push_back(present);
    }
    requests.send(*connection_, replica_->materials());
    if (connection_->congested() || now_ < last_input_ + seconds_between_inputs * 0.99) return;
    Input input;
    // Moves follow the request for their character, and the edits that they walked on.
    if (requests.all_sent()) character.write(input);
    if (viewpoint != viewpoint_sent_) input.viewpoint = viewpoint_sent_ = viewpoint;
    if (input.moves.empty() && !input.viewpoint && now_ < last_input_ + seconds_between_heartbeats) return;
    connection_->send(encode_message(std::move(input)));
    last_input_ = now_;
}

std::optional<Presence> Client::State::own_presence() const {
    const Character* const own = character.get();
    if (own == nullptr) return viewpoint;
    return Presence{own->position, viewpoint.value_or(Presence()).look,
                    static_cast<float>(own->present_height() / replica_->store().scene().voxel_size)};
}

void Client::State::on_change(const Change& change, std::optional<History::Direction> direction) {
    using Direction = History::Direction;
    Change shared = replica_->shared_part(change);
    const bool is_step = direction || change.undoable;
    if (!is_step && (shared.empty() || (!welcome_.may_edit && only_adds_materials(shared)))) return;
    Change asked = replica_->predict(requests.last() + 1, std::move(shared));
    const Direction lies_in = direction == Direction::undo ? Direction::redo : Direction::undo;
    const std::uint64_t step = is_step ? replica_->store().history().next_label(change.author, lies_in) : 0;
    const std::uint64_t additions = additions_to_models(asked);
    if (direction) {
        const Request::Kind kind = direction == Direction::undo ? Request::Kind::undo : Request::Kind::redo;
        requests.add({.kind = kind, .step = step, .additions = additions}, {}, change.author);
    } else {
        requests.add({.step = step, .additions = additions}, std::move(asked));
    }
}

void Client::State::gather() {
    if (!replica_) return;
    replica_->store().settle();
    if (Change moves = replica_->moving().take(requests.last() + 1); !moves.empty())
        requests.add({}, std::move(moves));
}

void Client::State::request(RequestMessage message) {
    gather();
    requests.add(std::move(message));
}

void Client::State::set_character(std::optional<glm::dvec3> position) {
    request({.kind = Request::Kind::character, .position = position});
    character.place(position, requests.last());
}

void Client::State::await_chunks(std::span<const ChunkPos> positions) {
    const auto wait_for_view = [&] {
        while (!has_all_in_view()) {
            if (failure_) throw Exception(*failure_);
            const auto end_waiting = [](bool* flag) { *flag = false; };
            const std::unique_ptr<bool, decltype(end_waiting)> waiting(&is_awaiting_);
            is_awaiting_ = true;
            options_.wait();
        }
    };
    // Only so many regions are watched, so an edit that needs more waits for them in batches.
    constexpr int regions_at_once = 32;
    int asked = 0;
    for (const ChunkPos position : positions) {
        if (refresh_interest().wants({position})) continue;
        interest.watch(chunks_meeting(ChunkKey::holding(voxel_at(position), fetch_level).box()));
        if (++asked % regions_at_once == 0) wait_for_view();
    }
    wait_for_view();
}

}  // namespace karst::net
