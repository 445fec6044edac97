#include "formats/minecraft/anvil/chunk_compression.h"

#include <libdeflate.h>
#include <lz4.h>
#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "core/byte_reader.h"
#include "formats/bad_file.h"

namespace karst::minecraft {
namespace {

enum Compression : std::uint8_t { with_gzip = 1, with_zlib = 2, as_it_is = 3, with_lz4 = 4 };

void make_room(std::vector<std::uint8_t>& room, std::size_t bytes) {
    if (bytes > max_chunk_bytes)
        throw_error(ErrorCode::too_large, "it unpacks to more than {} MiB", max_chunk_bytes >> 20);
    if (room.size() < bytes) room.resize(bytes);
}

/// The game uses the stream of blocks of the library lz4-java, and not LZ4's own frames. Returns the size.
std::size_t unpack_lz4_blocks(std::span<const std::uint8_t> packed, std::vector<std::uint8_t>& room) {
    constexpr std::uint32_t checksum_seed = 0x9747B28C;
    constexpr std::uint32_t checksum_bits = 0x0FFFFFFF;
    constexpr int stored = 0x10;
    constexpr int compressed = 0x20;
    std::size_t total = 0;
    for (ByteReader in(packed); in.remaining() > 0;) {
        const bool has_magic = in.text(8) == "LZ4Block";
        const int method = in.u8() & 0xF0;
        const std::size_t packed_size = in.u32();
        const std::size_t size = in.u32();
        const std::uint32_t checksum = in.u32();
        const std::span<const char> block = in.text(packed_size);
        if (!has_magic || in.overrun()) refuse("its LZ4 data is damaged or cut short");
        if (size == 0) break;
        make_room(room, total + size);
        char* const out = reinterpret_cast<char*>(&room[total]);
        bool is_whole = method == stored && packed_size == size;
        if (is_whole) std::ranges::copy(block, out);
        if (method == compressed)
            is_whole =
                std::cmp_equal(size, LZ4_decompress_safe(block.data(), out, static_cast<int>(packed_size),
                                                         static_cast<int>(size)));
        if (!is_whole || (XXH32(out, size, checksum_seed) & checksum_bits) != checksum)
            refuse("its LZ4 data is damaged");
        total += size;
    }
    return total;
}

}  // namespace

ChunkUnpacker::ChunkUnpacker() : inflater_(libdeflate_alloc_decompressor(), libdeflate_free_decompressor) {
    if (!inflater_) throw std::bad_alloc();
}

std::span<const std::uint8_t> ChunkUnpacker::unpack(int compression, std::span<const std::uint8_t> packed,
                                                    std::vector<std::uint8_t>& room) {
    if (compression == as_it_is) {
        make_room(room, packed.size());
        std::ranges::copy(packed, room.begin());
        return std::span(room).first(packed.size());
    }
    if (compression == with_lz4) {
        const std::size_t size = unpack_lz4_blocks(packed, room);
        return std::span(room).first(size);
    }
    if (compression != with_gzip && compression != with_zlib)
        throw_error(ErrorCode::unsupported, "its compression, of type {}, is not one of the game's",
                    compression);
    const auto inflate = compression == with_gzip ? libdeflate_gzip_decompress : libdeflate_zlib_decompress;
    for (std::size_t tried = std::max<std::size_t>(room.size(), 128 << 10);;
         tried = tried < max_chunk_bytes ? std::min(4 * tried, max_chunk_bytes) : tried + 1) {
        make_room(room, tried);
        std::size_t size = 0;
        const libdeflate_result result =
            inflate(inflater_.get(), packed.data(), packed.size(), room.data(), tried, &size);
        if (result == LIBDEFLATE_SUCCESS) return std::span(room).first(size);
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE)
            refuse("its {} data is damaged or cut short", compression == with_gzip ? "gzip" : "zlib");
    }
}

}  // namespace karst::minecraft
