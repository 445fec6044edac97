#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "field/tape.h"

namespace karst::field {

/// The two results of a tape at whole x and z, computed a block at a time and remembered. All that `scatter`
/// asks of a place is such a value, and would otherwise be computed again for each column around it.
/// Any thread may use it.
class Table {
public:
    /// The tape does not vary with height.
    explicit Table(Tape tape) : tape_(std::move(tape)) {}

    static constexpr int block_side = 16;
    using Block = std::array<std::array<double, std::size_t{block_side} * block_side>, 2>;

    /// Reads one result. It keeps the last block at hand, so one thread at a time may use it.
    class Reader {
    public:
        Reader(const Table& table, std::uint32_t result) : table_(table), result_(result) {}

        double at(double x, double z) {
            const auto i = static_cast<std::int32_t>(noise::split(x).cell);
            const auto k = static_cast<std::int32_t>(noise::split(z).cell);
            const std::pair corner(i & -block_side, k & -block_side);
            if (!block_ || corner != corner_) block_ = table_.block(corner_ = corner);
            return (*block_)[result_][(k - corner.second) * block_side + i - corner.first];
        }

    private:
        const Table& table_;
        std::uint32_t result_;
        std::pair<int, int> corner_;
        std::shared_ptr<const Block> block_;
    };

    [[nodiscard]] Range bound(std::uint32_t result, Range x, Range z) const;

private:
    [[nodiscard]] std::shared_ptr<const Block> block(std::pair<int, int> corner) const;

    Tape tape_;
    mutable std::mutex mutex_;
    struct Entry {
        std::shared_ptr<const Block> block;
        std::uint64_t last_read;
    };
    mutable std::unordered_map<std::uint64_t, Entry> blocks_;
    mutable std::uint64_t reads_ = 0;
};

}  // namespace karst::field
