#include "net/server/terrain_feed.h"

#include "net/protocol/patch.h"
#include "voxel/cells.h"

namespace karst::net {
namespace {

/// A patch of more bytes may be longer than the whole chunk.
constexpr std::size_t large_patch = 4096;
/// A client can make only so many chunks due that have no edits.
constexpr std::size_t max_due_on_request = 1 << 15;

void make_due(ChunkKey key, const Interest& interest, TerrainSubscription& client) {
    client.known.erase(key);
    if (interest.wants(key)) client.due.try_emplace(key, interest.rank(key));
}

}  // namespace

TerrainFeed::TerrainFeed(Store& store) : store_(store), terrain_(store.terrain()) {
    // This comes first, so that an overlay which is made meanwhile is not missed.
    terrain_->note_overlays(true);
    for (int level = 0; level <= max_level; ++level) {
        for (const save::Key& key : terrain_->records().keys(save::Key::edited + level)) {
            if (!save::in_world(key.chunk())) continue;
            if (level == 0) note_edited(key.position);
            edited_.insert(key.chunk());
        }
    }
    for (const VoxelPos p : store.data_positions().in(Box::world())) edited_.insert({chunk_of(p)});
}

void TerrainFeed::note_edited(ChunkPos position) {
    edited_.insert({position});
    extent_ = enclosing(extent_, ChunkKey{position}.box());
}

void TerrainFeed::note(const Change& change) {
    for (const auto& [position, sections] : change.voxels) {
        note_edited(position);
        Changed& changed = gathering_[{position}];
        for (const SectionChange& section : sections)
            changed.before.try_emplace(section.index, before_of(section));
    }
    for (const auto& [p, bytes] : change.voxel_data) {
        edited_.insert({chunk_of(p)});
        gathering_[{chunk_of(p)}].data.insert(p);
    }
}

std::optional<Box> TerrainFeed::bounds() const {
    const std::optional<Box> generated = store_.generated_bounds();
    return generated ? std::optional(enclosing(*generated, extent_)) : std::nullopt;
}

void TerrainFeed::follow(const Interest& interest, TerrainSubscription& client) const {
    std::erase_if(client.known, [&](const auto& entry) { return !interest.wants(entry.first, 1); });
    const auto is_unwanted = [&](ChunkKey key) { return !interest.wants(key, 1); };
    std::erase_if(client.due, [&](const auto& entry) { return is_unwanted(entry.first); });
    std::erase_if(client.to_mend, is_unwanted);
    std::erase_if(client.claimed, [&](const auto& entry) { return is_unwanted(entry.first); });
    for (const Area& area : interest.areas) {
        for (const ChunkKey key : edited_.in(area.chunks, area.level)) {
            if (!client.known.contains(key) && !area.hidden.contains(VoxelPos::from(key.position.vec())))
                client.due.try_emplace(key);
        }
    }
    for (auto& [key, rank] : client.due) rank = interest.rank(key);
}

void TerrainFeed::claim(const Interest& interest, TerrainSubscription& client) const {
    for (const auto& [key, hash] : interest.claims) {
        if (!interest.wants(key) || client.known.contains(key)) continue;
        // It is due even if it has no edits here, since a crash may have lost some that the client saw.
        if (!edited_.contains(key) && client.due.size() >= max_due_on_request) continue;
        client.due.try_emplace(key);
        client.claimed[key] = hash;
    }
}

void TerrainFeed::mend(ChunkKey key, const Interest& interest, TerrainSubscription& client) {
    if (!interest.wants(key, 1) || client.to_mend.size() >= max_due_on_request) return;
    client.known.erase(key);
    client.claimed.erase(key);
    client.due.try_emplace(key);
    client.to_mend.insert(key);
}

void TerrainFeed::begin_round(bool with_overlays) {
    round_ = std::exchange(gathering_, {});
    full_updates_.clear();
    if (!with_overlays) return;
    for (auto& [key, sides] : terrain_->take_overlay_changes()) {
        edited_.insert(key);
        round_[key].overlay = std::move(sides);
    }
}

bool TerrainFeed::reporting(const std::function<void()>& read) {
    std::optional<Error> failure = failure_of(read);
    if (failure) problems_.push_back(std::move(*failure));
    return !failure;
}

Chunk TerrainFeed::present(ChunkKey key) {
    if (key.level == 0) return store_.read({&key.position, 1})[0];
    return terrain_->records().chunk(save::Key::of(key)).value_or(Chunk());
}

ChunkUpdate TerrainFeed::delta_of(ChunkKey key, Changed& changed) {
    if (changed.delta) return *changed.delta;
    Transition<Chunk> sides = changed.overlay;
    if (key.level == 0) {
        sides.after = present(key);
        ChunkSections before(sides.after);
        for (const auto& [index, section] : changed.before) before.set(index, section);
        sides.before = before.finish();
    } else {
        changed.base = content_hash(sides.before);
    }
    ChunkUpdate delta{key, ChunkUpdate::Form::delta, patch_between(sides.before, sides.after),
                      content_hash(sides.after)};
    for (const VoxelPos p : changed.data) delta.data[p] = terrain_->records().text(save::Key::of_data(p));
    return changed.delta.emplace(std::move(delta));
}

ChunkUpdate TerrainFeed::full_update(ChunkKey key, bool whole) {
    const Chunk chunk = present(key);
    ChunkUpdate update{.key = key, .form = ChunkUpdate::Form::edits, .hash = content_hash(chunk)};
    whole = whole || key.level > 0;
    if (!whole) update.cells = patch_between(terrain_->generated_under_edits(key), chunk);
    if (whole || update.cells.size() > large_patch) {
        Bytes encoded = save::encode_chunk(chunk);
        if (whole || encoded.size() < update.cells.size()) {
            update.cells = std::move(encoded);
            update.form = ChunkUpdate::Form::whole;
        }
    }
    if (key.level > 0) return update;
    for (const VoxelPos p : store_.data_positions().in(key.box()))
        update.data[p] = terrain_->records().text(save::Key::of_data(p));
    return update;
}

void TerrainFeed::write_due(ChunkKey key, TerrainSubscription& client, Update& update) {
    client.due.erase(key);
    const auto claimed = client.claimed.extract(key);
    const bool mends = client.to_mend.erase(key) > 0;
    reporting([&] {
        if (!mends && !full_updates_.contains(key)) full_updates_.emplace(key, full_update(key, false));
        ChunkUpdate& chunk =
            update.chunks.emplace_back(mends ? full_update(key, true) : full_updates_.at(key));
        client.known[key] = chunk.hash;
        if (!claimed || claimed.mapped() != chunk.hash) return;
        chunk.form = ChunkUpdate::Form::same;
        chunk.cells.clear();
    });
}

void TerrainFeed::write(const Interest& interest, TerrainSubscription& client, std::size_t budget,
                        Update& update) {
    for (auto& [key, changed] : round_) {
        const auto known = client.known.find(key);
        ChunkUpdate delta;
        // Overlays change on another thread, so the one that a client was sent may be newer than the delta's.
        if (known == client.known.end() || !reporting([&] { delta = delta_of(key, changed); }) ||
            changed.base.value_or(known->second) != known->second) {
            make_due(key, interest, client);
        } else if (!delta.cells.empty() || !delta.data.empty()) {
            known->second = delta.hash;
            update.chunks.push_back(std::move(delta));
        }
    }
    for (const ChunkPos position : std::exchange(client.urgent, {})) {
        if (client.due.contains({position})) write_due({position}, client, update);
    }
    std::vector<std::pair<double, ChunkKey>> ranked;
    ranked.reserve(client.due.size());
    for (const auto& [key, rank] : client.due) ranked.emplace_back(rank, key);
    const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(budget, ranked.size()));
    std::ranges::partial_sort(ranked, end);
    for (auto next = ranked.begin(); next != end; ++next) write_due(next->second, client, update);
}

void TerrainFeed::skip(const Interest& interest, TerrainSubscription& client) const {
    for (const auto& [key, changed] : round_) make_due(key, interest, client);
}

/// It goes round the 4^3 chunks in the middle of each area of the finest level.
void TerrainFeed::audit(const Interest& interest, TerrainSubscription& client, Update& update) {
    std::vector<Box> areas;
    for (const Area& area : interest.areas) {
        if (area.level == 0) areas.push_back(area.chunks);
    }
    if (areas.empty()) return;
    const std::uint64_t turn = client.audits++;
    const Box& area = areas[turn % areas.size()];
    const Box middle =
        intersection(area, Box::cube(VoxelPos::from(((area.min.vec() + area.max.vec()) >> 1) - 2), 4));
    const glm::ivec3 size = middle.size();
    const int index = static_cast<int>(turn / areas.size() % 64);
    const glm::ivec3 offset = glm::ivec3(index, index / size.x, index / (size.x * size.y)) % size;
    const ChunkKey key{ChunkPos::from(middle.min.vec() + offset)};
    if (client.due.contains(key)) return;
    reporting([&] { update.hashes.emplace_back(key.position, content_hash(present(key))); });
}

}  // namespace karst::net
