// Allocates blocks for ray trees in one device buffer. To grow, it copies itself into a larger buffer; if the
// device refuses that size, it tries smaller ones.
#include "gpu/scene/word_pool.h"

#include <algorithm>
#include <bit>
#include <cassert>

namespace karst::gpu {
namespace {

constexpr std::size_t least_words = 1 << 16;
constexpr std::size_t addressable_words = std::size_t{chunk_alignment} << chunk_level_shift;

}  // namespace

void WordPool::reserve(Commands& commands, std::size_t words, std::size_t limit) {
    const std::size_t readable = commands.context().limits().maxTexelBufferElements;
    std::size_t size =
        std::min({std::bit_ceil(std::max(words, least_words)), limit, readable, addressable_words});
    for (size -= size % chunk_alignment; size > capacity(); size = std::bit_floor(size - 1)) {
        if (size >= refused_) continue;
        SharedBuffer larger;
        try {
            larger = make_buffer(commands.context(), size * sizeof(std::int32_t), Buffer::Kind::words);
        } catch (const Exception& failure) {
            if (failure.error.code != ErrorCode::out_of_memory || (!buffer_ && size <= least_words)) throw;
            refused_ = size;
            continue;
        }
        if (buffer_) {
            commands.copy(buffer_, larger, buffer_->size());
            commands.barrier();
        }
        free_.give_back(static_cast<int>(capacity()), static_cast<int>(size - capacity()));
        buffer_ = larger;
    }
}

void WordPool::clear(std::size_t limit) {
    free_ = {};
    if (capacity() > limit) buffer_.reset();
    if (buffer_) free_.give_back(0, static_cast<int>(capacity()));
}

std::optional<WordPool::Block> WordPool::take(std::size_t words) {
    const std::optional<int> address = free_.take(rounded(words));
    return address ? std::optional(Block{*address, rounded(words)}) : std::nullopt;
}

void WordPool::write(Commands& commands, Block block, std::span<const std::int32_t> words) const {
    assert(std::ssize(words) <= block.size);
    commands.upload(buffer_, block.address * sizeof(std::int32_t), std::as_bytes(words));
}

}  // namespace karst::gpu
