// A cache of the values that `scatter` needs for each site, in blocks of 16x16 sites. There are two levels:
// each thread has a small array of recent blocks that needs no lock, over a map that all threads share.
#include "field/eval/table.h"

#include <atomic>
#include <glm/vec2.hpp>
#include <limits>

#include "field/eval/machine.h"

namespace karst::field {
namespace {

// A block is forgotten after this many reads of others, so that memory follows the loaders. A wide view goes
// round many blocks before it returns to one, so each block that is held lengthens the wait.
constexpr std::uint64_t reads_remembered = 2000, reads_for_each_block = 24;
constexpr std::size_t max_blocks = 4096;
// Over more entries than this, scanning costs more than the tighter bound saves.
constexpr double max_scanned = 1024;

/// The blocks that a thread read last. Locking and counting references at each read took a tenth of a load.
struct RecentBlock {
    static constexpr int count_log2 = 8;
    /// After so many it is fetched again, which tells the table that it is in use.
    static constexpr std::uint64_t most_reads = 256;

    std::uint64_t table = 0, corner = 0, reads = 0;
    std::shared_ptr<const Table::Block> block;
};

std::uint64_t next_serial() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

}  // namespace

Table::Table(Tape tape) : tape_(std::move(tape)), serial_(next_serial()) {}

const Table::Block& Table::block(std::uint64_t corner) const {
    static thread_local std::array<RecentBlock, 1 << RecentBlock::count_log2> recent;
    const std::uint64_t hash = ((corner >> 4) + (serial_ << 16)) * 0x9E3779B97F4A7C15;
    RecentBlock& entry = recent[hash >> (64 - RecentBlock::count_log2)];
    const bool same = entry.table == serial_ && entry.corner == corner;
    if (!same || ++entry.reads == RecentBlock::most_reads)
        entry = {serial_, corner, 0, shared_block(corner, same ? entry.reads : 1)};
    return *entry.block;
}

std::shared_ptr<const Table::Block> Table::shared_block(std::uint64_t corner, std::uint64_t reads) const {
    {
        const std::scoped_lock lock(mutex_);
        if (const auto found = blocks_.find(corner); found != blocks_.end()) {
            found->second.last_read = reads_ += reads;
            return found->second.block;
        }
    }
    const Cells cells{{static_cast<std::int32_t>(corner >> 32), 0, static_cast<std::int32_t>(corner)}, 1};
    Tape tape = tape_;
    Machine machine;
    machine.store_columns(tape, cells);
    Tape results;
    Simplifier().simplify(tape, results);
    machine.load(results, cells);
    const auto made = std::make_shared<Block>();
    for (std::uint8_t brick = 0; brick < 16; ++brick) {
        const Machine::Values values = machine.compute_bricks({&brick, 1});
        for (int i = 0; i < row_size; ++i) {
            const glm::ivec3 p = child_offset(brick) * brick_side + child_offset(i);
            (*made)[0][p.z * block_side + p.x] = values.material[0][i];
            (*made)[1][p.z * block_side + p.x] = values.distance[0][i];
        }
    }
    const std::scoped_lock lock(mutex_);
    if (reads_ - swept_at_ > reads_remembered / 4) {
        const std::uint64_t wait = reads_remembered + reads_for_each_block * blocks_.size();
        std::erase_if(blocks_, [&](const auto& entry) { return reads_ - entry.second.last_read > wait; });
        swept_at_ = reads_;
    }
    if (blocks_.size() >= max_blocks) blocks_.clear();
    blocks_[corner] = {made, ++reads_};
    return made;
}

Range Table::bound(std::uint32_t result, Range x, Range z) const {
    const glm::dvec2 low(std::floor(x.low), std::floor(z.low));
    const glm::dvec2 count = glm::dvec2(std::floor(x.high), std::floor(z.high)) - low + 1.0;
    if (count.x * count.y > max_scanned)
        return tape_.instructions[result == 0 ? tape_.material : tape_.distance].range;
    Reader reader(*this, result);
    Range range{std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()};
    for (int k = 0; k < count.y; ++k) {
        for (int i = 0; i < count.x; ++i) {
            const double value = reader.at(low.x + i, low.y + k);
            range = {lesser(range.low, value), greater(range.high, value)};
        }
    }
    return range;
}

}  // namespace karst::field
