// Trees of streamed chunks, kept in one array so that a new snapshot copies none of them.
#pragma once

#include <mutex>
#include <vector>

#include "core/block_allocator.h"
#include "karst/trace/snapshot.h"
#include "karst/voxel/chunk_source.h"

namespace karst {

/// What a snapshot needs of a chunk. Copies share its words.
struct PooledTree {
    ChunkKey key;
    std::int32_t word = 0;  ///< For the cells that it covers.
    Box bounds{};           ///< Of what is not air.
    std::size_t bytes = 0;
    std::shared_ptr<const void> lease{};  ///< Its words are reused when the last copy goes.
    int size = 0;
    std::uint64_t fingerprint = 0;
};

/// Any thread may call it. It must be owned by a `shared_ptr`.
class TreePool : public std::enable_shared_from_this<TreePool> {
public:
    /// Throws `std::bad_alloc` beyond 2 GiB of trees.
    [[nodiscard]] PooledTree add(ChunkKey key, const Channel& ids);

    /// Each place shows the finest of `trees` that covers it. For light, each of `awaited` is solid too,
    /// but for finer trees inside it. Fails as `Snapshot::build` does.
    [[nodiscard]] Result<Snapshot> snapshot(std::vector<const PooledTree*> trees,
                                            std::span<const ChunkKey> awaited);

private:
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): unlike a vector, it leaves unused pages untouched.
    using Words = std::shared_ptr<std::int32_t[]>;

    struct Lease {
        int address;
        std::shared_ptr<const void> holder;
    };
    void grow();  // With `mutex_` held.
    Lease store(std::span<const std::int32_t> words);
    Result<Forest> make_forest(std::vector<const PooledTree*>& trees);

    std::mutex mutex_;
    Words words_;  // Replaced when it fills up; older snapshots keep the old one.
    std::size_t capacity_ = 0;
    std::size_t used_ = 0;  // No word from here on has ever been handed out.
    BlockAllocator free_;
};

}  // namespace karst
