#pragma once

#include <unordered_map>

#include "net/protocol/messages.h"
#include "voxel/chunk_keys.h"
#include "world/store/store.h"

namespace karst::net {

/// What one client has of the terrain. Its size follows the client's view, however far the client lags.
struct TerrainSubscription {
    /// The chunks that it has been sent, with their hashes. Any other that it wants is `due`, or has no
    /// edits.
    std::unordered_map<ChunkKey, std::uint64_t, HashChunkKey> known;
    std::map<ChunkKey, double> due;  ///< With their ranks.
    /// Of those that are due: the ones that it had from before, and the ones that it has wrong.
    std::map<ChunkKey, std::uint64_t> claimed;
    std::set<ChunkKey> to_mend;
    /// Those that its own requests have touched. They go with the answer, or its edits would flicker.
    std::set<ChunkPos> urgent;
    std::uint64_t audits = 0;
};

/// Works out the chunks to send. Each round begins with `begin_round`, and then has one call of `write` or
/// `skip` for each client.
class TerrainFeed {
public:
    explicit TerrainFeed(Store& store);
    TerrainFeed(const TerrainFeed&) = delete;
    TerrainFeed& operator=(const TerrainFeed&) = delete;
    ~TerrainFeed() { terrain_->note_overlays(false); }

    void note(const Change& change);
    /// As `World::bounds`.
    [[nodiscard]] std::optional<Box> bounds() const;

    /// For a client whose interest has changed.
    void follow(const Interest& interest, TerrainSubscription& client) const;
    /// For the claims of one that has just arrived.
    void claim(const Interest& interest, TerrainSubscription& client) const;
    static void mend(ChunkKey key, const Interest& interest, TerrainSubscription& client);

    /// All changes must have been noted. Coarse levels change with most edits, so not every round has theirs.
    void begin_round(bool with_overlays);
    /// Adds this round's changes, and up to `budget` of the chunks that are due.
    void write(const Interest& interest, TerrainSubscription& client, std::size_t budget, Update& update);
    /// For a client that cannot take an update: what it misses becomes due.
    void skip(const Interest& interest, TerrainSubscription& client) const;
    /// After `write`: adds the hash of one chunk that the client should have right.
    void audit(const Interest& interest, TerrainSubscription& client, Update& update);

    [[nodiscard]] std::vector<Error> take_problems() { return std::exchange(problems_, {}); }

private:
    /// What has happened to a chunk since the last round.
    struct Changed {
        std::map<int, ChunkSection> before{};  ///< At the finest level.
        std::set<VoxelPos> data{};
        Transition<Chunk> overlay{};  ///< At any other.
        std::optional<ChunkUpdate> delta{};
        std::optional<std::uint64_t> base{};  ///< The hash of the overlay that the delta applies to.
    };

    void note_edited(ChunkPos position);
    [[nodiscard]] Chunk present(ChunkKey key);
    [[nodiscard]] ChunkUpdate delta_of(ChunkKey key, Changed& changed);
    [[nodiscard]] ChunkUpdate full_update(ChunkKey key, bool whole);
    void write_due(ChunkKey key, TerrainSubscription& client, Update& update);
    /// Runs `read`. If a chunk cannot be read, that is a problem and the result is false.
    bool reporting(const std::function<void()>& read);

    Store& store_;
    std::shared_ptr<Terrain> terrain_;
    ChunkIndex edited_;
    Box extent_;  // Of the finest level's edits.
    std::map<ChunkKey, Changed> gathering_, round_;
    std::map<ChunkKey, ChunkUpdate> full_updates_;  // Of this round, which clients share.
    std::vector<Error> problems_;
};

}  // namespace karst::net
