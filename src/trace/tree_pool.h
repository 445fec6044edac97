// Trees of streamed chunks, kept in one array so that a new snapshot copies none of them.
#pragma once

#include <mutex>
#include <vector>

#include "core/block_allocator.h"
#include "karst/trace/snapshot.h"
#include "karst/voxel/chunk_source.h"

namespace karst {

struct SmoothTree;

/// What a snapshot needs of a chunk. Copies share its words.
struct PooledTree {
    ChunkKey key;
    std::int32_t word = 0;  ///< For the cells that it covers.
    Box bounds{};           ///< Of what is not air.
    std::size_t bytes = 0;
    std::shared_ptr<const void> lease{};  ///< Its words are reused when the last copy goes.
    int size = 0;
    std::uint64_t fingerprint = 0;
    bool stored = true;   ///< False if the pool had no room. Such a tree cannot go into a snapshot.
    bool is_wet = false;  ///< As `ChunkTree::is_wet`.
};

/// `models` and `shapes` may be null.
[[nodiscard]] Snapshot snapshot_from(std::shared_ptr<const Accel> accel,
                                     std::shared_ptr<const ModelLayer> models,
                                     std::shared_ptr<const BlockShapes> shapes);

/// Any thread may call it. It must be owned by a `shared_ptr`.
class TreePool : public std::enable_shared_from_this<TreePool> {
public:
    /// All that a tree's words can address.
    static constexpr std::size_t max_bytes = std::size_t{1} << 31;

    /// When it outgrows its first array it goes straight to `expected_bytes`, since growing holds the trees
    /// twice while it copies them. It never grows beyond `limit_bytes`.
    explicit TreePool(std::size_t expected_bytes = 0, std::size_t limit_bytes = max_bytes);

    [[nodiscard]] PooledTree add(ChunkKey key, const Chunk& chunk);
    [[nodiscard]] PooledTree add(ChunkKey key, const Channel& ids) { return add(key, Chunk{ids}); }
    /// The same for the chunk's smooth tree, which must have a shell.
    [[nodiscard]] PooledTree add(ChunkKey key, const Channel& ids, const SmoothTree& tree);
    /// A copy of the words of a tree that has a lease.
    [[nodiscard]] std::vector<std::int32_t> words_of(const PooledTree& tree);
    /// Whether a good part of the pool has been freed since it last had no room.
    [[nodiscard]] bool has_room_again();

    /// A block of the pool. It is free again when the last copy goes.
    struct Lease {
        int address, size;
        std::shared_ptr<const void> holder;
    };
    /// Puts `words` at the start of a new block of at least `least_size` words. Nothing if there is no room,
    /// or if fewer than `spared` words of the limit would stay free.
    [[nodiscard]] std::optional<Lease> store(std::span<const std::int32_t> words, std::size_t least_size,
                                             std::size_t spared = 0);
    /// Copies some runs of `words` into a block that no snapshot uses. Run i starts at word `i * run_words`.
    void rewrite(const Lease& lease, std::span<const std::int32_t> words, std::span<const int> runs,
                 std::size_t run_words);
    /// Gives `accel` the array with all that has been stored so far.
    void lend_words(Accel& accel);

    /// A single snapshot, of chunks that lie close together on each level. Each place shows the finest of
    /// `trees` that covers it. For light, each of `awaited` is solid too, but for finer trees inside it.
    /// Fails as `LiveTerrain::accel` does.
    [[nodiscard]] Result<Snapshot> snapshot(const std::vector<const PooledTree*>& trees,
                                            std::span<const ChunkKey> awaited);

private:
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): unlike a vector, it leaves unused pages untouched.
    using Words = std::shared_ptr<std::int32_t[]>;

    [[nodiscard]] PooledTree add(ChunkKey key, std::span<const std::int32_t> words, const Box& bounds);
    /// With `mutex_` held. False if it cannot.
    bool grow();

    std::size_t expected_, limit_;  // In words, as are the other sizes.
    std::mutex mutex_;
    Words words_;  // Replaced when it fills up; older snapshots keep the old one.
    std::size_t capacity_ = 0;
    std::size_t used_ = 0;  // No word from here on has ever been handed out.
    std::size_t leased_ = 0, leased_when_full_ = 0;
    BlockAllocator free_;
};

}  // namespace karst
