#include "field/table.h"

#include <glm/vec2.hpp>
#include <limits>

#include "field/machine.h"

namespace karst::field {
namespace {

// A block is forgotten after this many reads of others, so that memory follows the loaders.
constexpr std::uint64_t reads_remembered = 10'000;
constexpr std::size_t max_blocks = 512;
// Over more entries than this, scanning costs more than the tighter bound saves.
constexpr double max_scanned = 1024;

}  // namespace

std::shared_ptr<const Table::Block> Table::block(std::pair<int, int> corner) const {
    const std::uint64_t key = std::uint64_t{static_cast<std::uint32_t>(corner.first)} << 32 |
                              static_cast<std::uint32_t>(corner.second);
    {
        const std::scoped_lock lock(mutex_);
        if (const auto found = blocks_.find(key); found != blocks_.end()) {
            found->second.last_read = ++reads_;
            return found->second.block;
        }
    }
    const Cells cells{{corner.first, 0, corner.second}, 1};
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
    std::erase_if(blocks_,
                  [&](const auto& entry) { return reads_ - entry.second.last_read > reads_remembered; });
    if (blocks_.size() >= max_blocks) blocks_.clear();
    blocks_[key] = {made, ++reads_};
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
