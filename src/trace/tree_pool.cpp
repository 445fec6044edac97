// Stores the trees of a world's chunks in one growing array. Each block of it is reference counted, and is
// freed when the last snapshot that uses it goes. Each snapshot also has a block for the nodes above the
// chunks.
#include "trace/tree_pool.h"

#include <cassert>

#include "core/fail.h"
#include "trace/live/live_terrain.h"
#include "trace/smooth/smooth_tree.h"
#include "trace/tree/builders.h"
#include "voxel/occupancy.h"

namespace karst {
namespace {

// Pages cost nothing until they are used, while an outgrown smaller array may stay in the allocator's heap.
constexpr std::size_t first_capacity = 1 << 24;
static_assert(TreePool::max_bytes == sizeof(std::int32_t) * chunk_alignment << chunk_level_shift);
// Chunks leave this share of the pool to the upper nodes, without which there is no snapshot at all.
constexpr std::size_t upper_share = 16;

std::size_t block_size(std::size_t words) {
    return (words + chunk_alignment - 1) / chunk_alignment * chunk_alignment;
}

Box solid_box(ChunkKey key, const Channel& ids) {
    if (ids.uniform()) return ids.is(air) ? Box{} : key.box();
    Box cells;
    for (int s = 0; s < 64; ++s) {
        if (!ids.section(s).is(air))
            cells = enclosing(cells,
                              solid_bounds(ids.section(s), VoxelPos::from(child_offset(s) * section_side)));
    }
    return {key.box().min + (cells.min.vec() << key.level), key.box().min + (cells.max.vec() << key.level)};
}

}  // namespace

Snapshot snapshot_from(std::shared_ptr<const Accel> accel, std::shared_ptr<const ModelLayer> models,
                       std::shared_ptr<const BlockShapes> shapes) {
    Snapshot made(std::move(accel));
    made.models_ = std::move(models);
    made.shapes_ = std::move(shapes);
    return made;
}

TreePool::TreePool(std::size_t expected_bytes, std::size_t limit_bytes)
    : expected_(block_size(expected_bytes / sizeof(std::int32_t))),
      limit_(block_size(limit_bytes / sizeof(std::int32_t))) {
    assert(limit_bytes <= max_bytes);
}

bool TreePool::grow() {
    const std::size_t wanted =
        capacity_ == 0 ? first_capacity : std::max(expected_, block_size(capacity_ + capacity_ / 2));
    std::size_t capacity = std::min(wanted, limit_);
    if (capacity == capacity_) return false;
    std::int32_t* array = nullptr;
    // The system may have less address space to give than was hoped for.
    while ((array = new (std::nothrow) std::int32_t[capacity]) == nullptr) {
        if (capacity - capacity_ <= first_capacity) return false;
        capacity = block_size((capacity_ + capacity) / 2);
    }
    const Words larger(array);
    std::copy_n(words_.get(), used_, larger.get());
    free_.give_back(static_cast<int>(capacity_), static_cast<int>(capacity - capacity_));
    words_ = larger;
    capacity_ = capacity;
    return true;
}

std::optional<TreePool::Lease> TreePool::store(std::span<const std::int32_t> words, std::size_t least_size,
                                               std::size_t spared) {
    assert(words.size() <= least_size);
    const auto size = static_cast<int>(block_size(least_size));
    std::unique_lock lock(mutex_);
    std::optional<int> found;
    if (leased_ + size + spared <= limit_) {
        found = free_.take(size);
        while (!found && grow()) found = free_.take(size);
    }
    if (!found) {
        leased_when_full_ = leased_;
        return std::nullopt;
    }
    const int address = *found;
    leased_ += size;
    used_ = std::max<std::size_t>(used_, address + size);
    std::ranges::copy(words, words_.get() + address);
    lock.unlock();
    const auto release = [pool = shared_from_this(), size, address](const void* /*unused*/) {
        const std::scoped_lock releasing(pool->mutex_);
        pool->free_.give_back(address, size);
        pool->leased_ -= size;
    };
    return Lease{address, size, std::shared_ptr<const void>(this, release)};
}

bool TreePool::has_room_again() {
    const std::scoped_lock lock(mutex_);
    return leased_ < leased_when_full_ / 8 * 7;
}

PooledTree TreePool::add(ChunkKey key, const Chunk& chunk) {
    const Box bounds = solid_box(key, chunk.ids);
    if (!needs_tree(chunk)) return {key, uniform_word(chunk.ids.get({})), bounds, 0, {}};
    return add(key, build_chunk_tree(chunk), bounds);
}

PooledTree TreePool::add(ChunkKey key, const Channel& ids, const SmoothTree& tree) {
    Box bounds = solid_box(key, ids);
    const int side = section_side << key.level;
    for_each_bit(tree.shell, [&](int s) {
        bounds = enclosing(bounds, Box::cube(key.box().min + child_offset(s) * side, side));
    });
    return add(key, tree.words, bounds);
}

std::vector<std::int32_t> TreePool::words_of(const PooledTree& tree) {
    const std::scoped_lock lock(mutex_);
    const std::int32_t* const root = words_.get() + Accel::root_of(tree.word);
    return {root, root + tree.size};
}

PooledTree TreePool::add(ChunkKey key, std::span<const std::int32_t> words, const Box& bounds) {
    std::optional<Lease> lease = store(words, words.size(), limit_ / upper_share);
    if (!lease) return {.key = key, .stored = false};
    return {key,
            chunk_word | key.level << chunk_level_shift | lease->address / chunk_alignment,
            bounds,
            block_size(words.size()) * sizeof(std::int32_t),
            std::move(lease->holder),
            static_cast<int>(words.size()),
            fingerprint_of(words),
            true,
            has_wet_voxels(words)};
}

void TreePool::rewrite(const Lease& lease, std::span<const std::int32_t> words, std::span<const int> runs,
                       std::size_t run_words) {
    assert(words.size() <= static_cast<std::size_t>(lease.size));
    const std::scoped_lock lock(mutex_);
    for (const std::size_t run : runs)
        std::ranges::copy(words.subspan(run * run_words, run_words),
                          words_.get() + lease.address + run * run_words);
}

void TreePool::lend_words(Accel& accel) {
    const std::scoped_lock lock(mutex_);
    accel.words = {words_.get(), used_};
    accel.storage = {words_, words_.get()};
    accel.pool_mutex = &mutex_;
}

Result<Snapshot> TreePool::snapshot(const std::vector<const PooledTree*>& trees,
                                    std::span<const ChunkKey> awaited) {
    ChunkTable::Windows windows{};
    const auto make_room_for = [&](ChunkKey key) {
        windows[key.level] = enclosing(windows[key.level], Box::cube(VoxelPos::from(key.position.vec()), 1));
    };
    for (const PooledTree* tree : trees) make_room_for(tree->key);
    for (const ChunkKey key : awaited) make_room_for(key);
    LiveTerrain terrain(shared_from_this());
    terrain.chunks().set_windows(windows);
    for (const PooledTree* tree : trees) terrain.chunks().put(*tree);
    for (const ChunkKey key : awaited) terrain.chunks().put_gap(key, true);
    return terrain.accel().map([](const auto& accel) { return snapshot_from(accel, nullptr, nullptr); });
}

}  // namespace karst
