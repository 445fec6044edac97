// What a server sends, in rounds. It queues nothing for a client that lags: it notes what that client has
// missed, and later sends the present state of that.
#include "net/server/server_state.h"

namespace karst::net {
namespace {

// In rounds.
constexpr std::uint64_t between_overlays = 10, between_audits = 10, between_far_players = 20;
/// Chunks that are due, for each round: those of all clients together, and the bounds on each one's share.
constexpr std::size_t chunk_budget = 64, least_chunks = 2, most_chunks = 16;
/// A player who is further from another, in voxels, is seen to move less often.
constexpr double near_players = 512;
/// To test so many things against an area of a new interest takes about as long as to edit a chunk.
constexpr double tests_per_chunk = 50'000;
/// A first update counts as one more join for so many bytes of contents.
constexpr double bytes_per_join = 1 << 20;

bool has_news(const Update& update) {
    return !update.refusals.empty() || !update.materials.empty() || !update.contents.empty() ||
           !update.chunks.empty() || !update.hashes.empty() || !update.moved.empty() || update.players ||
           !update.presences.empty() || update.character || !update.notes.empty();
}

}  // namespace

void Server::State::read_feed() {
    for (const std::shared_ptr<const Change>& change : changes_.read()) {
        terrain_feed_.note(*change);
        scene_feed_.note(*change);
        stored_.note(*change);
    }
}

void Server::State::send_updates() {
    ++rounds_;
    terrain_feed_.begin_round(rounds_ % between_overlays == 0);
    scene_feed_.begin_round();
    std::vector<MovedPlayer> presences;
    for (const Player& player : players_) {
        if (player.presence) presences.push_back(MovedPlayer::of(player.id, *player.presence));
    }
    std::size_t loading = 0;
    for (Peer& peer : peers_) {
        if (!peer.session) continue;
        if (std::exchange(peer.interest_is_new, false)) {
            terrain_feed_.follow(peer.interest, peer.terrain);
            scene_feed_.follow(peer.interest, peer.scene);
            const std::size_t tracked =
                peer.terrain.known.size() + peer.terrain.due.size() + peer.scene.instances.size();
            peer.session->edit_chunks.take(static_cast<double>(tracked * peer.interest.areas.size()) /
                                           tests_per_chunk);
        }
        if (!peer.terrain.due.empty()) ++loading;
    }
    const std::size_t budget =
        std::clamp(chunk_budget / std::max<std::size_t>(loading, 1), least_chunks, most_chunks);
    for (Peer& peer : peers_) {
        if (!peer.session) continue;
        if (peer.connection.congested()) {
            terrain_feed_.skip(peer.interest, peer.terrain);
            scene_feed_.skip(peer.interest, peer.scene);
        } else if (std::optional<Error> failure = failure_of([&] { send_update(peer, budget, presences); })) {
            close(peer, std::move(failure));
        }
    }
    for (Error& problem : terrain_feed_.take_problems())
        events_.push_back({.kind = Event::Kind::problem, .error = std::move(problem)});
}

void Server::State::send_update(Peer& peer, std::size_t budget, std::span<const MovedPlayer> presences) {
    const Session& session = *peer.session;
    Peer::Told& told = peer.told;
    Update update{static_cast<std::uint64_t>(now_ * 1000), session.applied, session.confirmed(), told.served};
    terrain_feed_.write(peer.interest, peer.terrain, budget, update);
    if ((rounds_ + session.player.id.number) % between_audits == 0)
        terrain_feed_.audit(peer.interest, peer.terrain, update);
    // This comes after the terrain, since to read that may have added materials.
    store_.take_new_materials();
    scene_feed_.write(peer.interest, peer.scene, update);
    if (told.roster == 0) joins_.take(static_cast<double>(update.contents.size()) / bytes_per_join);
    update.following = peer.interest.serial;
    if (peer.terrain.due.empty()) update.served = peer.interest.serial;
    const auto is_told = [&](const Refusal& refusal) { return refusal.request <= told.applied; };
    update.refusals.assign(std::ranges::partition_point(session.refusals, is_told), session.refusals.end());
    write_players(peer, presences, update);
    update.notes = std::exchange(peer.notes, {});
    peer.note_bytes = 0;

    const bool is_due = std::tie(update.applied, update.confirmed, update.served) !=
                            std::tie(told.applied, told.confirmed, told.served) ||
                        now_ >= told.at + seconds_between_heartbeats;
    if (!is_due && !has_news(update)) return;
    told.at = now_;
    told.applied = update.applied;
    told.confirmed = update.confirmed;
    told.served = update.served;
    peer.connection.send(encode_message(std::move(update)));
}

void Server::State::write_players(Peer& peer, std::span<const MovedPlayer> presences, Update& update) const {
    const Session& session = *peer.session;
    Peer::Told& told = peer.told;
    if (std::exchange(told.roster, roster_) != roster_) {
        update.players = players_;
        std::erase_if(told.presences, [&](const auto& entry) {
            return !std::ranges::binary_search(players_, entry.first, {}, &Player::id);
        });
    }
    const bool with_far = update.players || (rounds_ + session.player.id.number) % between_far_players == 0;
    const std::optional<Presence>& own = session.player.presence;
    const auto is_near = [&](glm::dvec3 place) {
        if (own) return glm::distance(own->position, place) <= near_players;
        return peer.interest.wants({chunk_of(VoxelPos::from(glm::floor(place)))});
    };
    for (const MovedPlayer& other : presences) {
        if (other.player == session.player.id) continue;
        if (!with_far && !is_near(other.place())) continue;
        MovedPlayer& last = told.presences[other.player];
        if (last != other) update.presences.push_back(last = other);
    }
    CharacterUpdate character{session.last_move, session.character};
    Bytes state = encode_character(character);
    const CharacterOptions options = session.character ? session.character->options : options_.character;
    Bytes new_options = encode_character({.options = options});
    // The client passes over what it hears of its character while it waits for an answer about that.
    const bool answers = session.character_request > told.applied;
    if (answers || new_options != told.options) character.options = options;
    if (state != told.character || character.options) update.character = character;
    told.character = std::move(state);
    told.options = std::move(new_options);
}

}  // namespace karst::net
