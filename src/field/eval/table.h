// A cache of values on a 2D grid, which `Op::lookup` reads.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "field/eval/tape.h"

namespace karst::field {

/// The two results of a tape at whole x and z, computed a block at a time and remembered. All that `scatter`
/// asks of a site is such a value, and would otherwise be computed again for each column around it.
/// Any thread may use it.
class Table {
public:
    /// The tape does not vary with height.
    explicit Table(Tape tape);

    static constexpr int block_side = 16;
    using Block = std::array<std::array<double, std::size_t{block_side} * block_side>, 2>;

    /// Reads one result. It keeps the last block at hand, so a thread may use only one at a time.
    class Reader {
    public:
        Reader(const Table& table, std::uint32_t result) : table_(table), result_(result) {}

        /// The values of the block that holds entry (i, k), with x fastest. Valid until the next call.
        const double* block_at(std::uint32_t i, std::uint32_t k) {
            const std::uint64_t corner = std::uint64_t{i & -block_side} << 32 | (k & -block_side);
            if (corner != corner_) values_ = table_.block(corner_ = corner)[result_].data();
            return values_;
        }

        double at(double x, double z) {
            const std::uint32_t i = noise::split(x).cell;
            const std::uint32_t k = noise::split(z).cell;
            return block_at(i, k)[k % block_side * block_side + i % block_side];
        }

    private:
        const Table& table_;
        std::uint32_t result_;
        std::uint64_t corner_ = 1;  // That of no block.
        const double* values_ = nullptr;
    };

    [[nodiscard]] Range bound(std::uint32_t result, Range x, Range z) const;

private:
    /// `corner` has x in its high half. Valid until the thread next reads a table.
    [[nodiscard]] const Block& block(std::uint64_t corner) const;
    [[nodiscard]] std::shared_ptr<const Block> shared_block(std::uint64_t corner, std::uint64_t reads) const;

    Tape tape_;
    std::uint64_t serial_;  // Unlike an address, it is never used again.
    mutable std::mutex mutex_;
    struct Entry {
        std::shared_ptr<const Block> block;
        std::uint64_t last_read;
    };
    mutable std::unordered_map<std::uint64_t, Entry> blocks_;
    mutable std::uint64_t reads_ = 0, swept_at_ = 0;
};

}  // namespace karst::field
