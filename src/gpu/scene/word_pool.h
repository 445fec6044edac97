// Device memory for 64-trees, in 32-bit words.
#pragma once

#include <limits>

#include "core/block_allocator.h"
#include "gpu/vulkan/commands.h"
#include "trace/tree/tree_words.h"

namespace karst::gpu {

/// One buffer on the device for all trees. A block may be used again as soon as it is released, since uploads
/// go through the queue, behind the frames that still read it.
class WordPool {
public:
    struct Block {
        int address = 0, size = 0;
    };

    static int rounded(std::size_t words) {
        return static_cast<int>((words + chunk_alignment - 1) / chunk_alignment * chunk_alignment);
    }

    /// Grows towards `words`, as far as `limit` and the device allow.
    void reserve(Commands& commands, std::size_t words, std::size_t limit);
    /// Releases every block, and the memory too if it is more than `limit` words.
    void clear(std::size_t limit);

    [[nodiscard]] std::optional<Block> take(std::size_t words);
    void release(Block block) { free_.give_back(block.address, block.size); }
    void write(Commands& commands, Block block, std::span<const std::int32_t> words) const;

    [[nodiscard]] const SharedBuffer& buffer() const { return buffer_; }
    [[nodiscard]] std::size_t capacity() const {
        return buffer_ ? buffer_->size() / sizeof(std::int32_t) : 0;
    }

private:
    SharedBuffer buffer_;
    BlockAllocator free_;
    std::size_t refused_ =
        std::numeric_limits<std::size_t>::max();  // A capacity that the device had no room for.
};

}  // namespace karst::gpu
