// Inflates with zlib into one buffer that is allocated up front. A file may hold several gzip members in a
// row.
#include "formats/minecraft/files/gzip.h"

#include <zlib.h>

#include <algorithm>

#include "formats/bad_file.h"
#include "formats/limits.h"

namespace karst {
namespace {

enum class Wrapper : std::uint8_t { gzip, zlib };

Unpacked inflate_start(std::span<const std::uint8_t> packed, std::size_t count, Wrapper wrapper) {
    // Never written to beforehand, so that only the pages that are filled take memory.
    auto* const room = static_cast<std::uint8_t*>(::operator new(count));
    const std::shared_ptr<void> owner(room, [](void* memory) { ::operator delete(memory); });
    z_stream stream{};
    stream.next_in = packed.data();
    stream.avail_in = static_cast<uInt>(packed.size());
    stream.next_out = room;
    stream.avail_out = static_cast<uInt>(count);
    if (inflateInit2(&stream, wrapper == Wrapper::gzip ? 16 + MAX_WBITS : MAX_WBITS) != Z_OK)
        throw std::bad_alloc();
    int status = inflate(&stream, Z_FINISH);
    while (status == Z_STREAM_END && wrapper == Wrapper::gzip && is_gzip({stream.next_in, stream.avail_in})) {
        inflateReset(&stream);
        status = inflate(&stream, Z_FINISH);
    }
    inflateEnd(&stream);
    if (status != Z_STREAM_END && stream.avail_out != 0)
        refuse("its {} data is {}", wrapper == Wrapper::gzip ? "gzip" : "zlib",
               status == Z_BUF_ERROR ? "cut short" : "damaged");
    return {owner, {room, count - stream.avail_out}};
}

}  // namespace

bool is_gzip(std::span<const std::uint8_t> bytes) {
    return bytes.size() >= 2 && bytes[0] == 0x1F && bytes[1] == 0x8B;
}

Unpacked gunzip_start(std::span<const std::uint8_t> packed, std::size_t count) {
    return inflate_start(packed, count, Wrapper::gzip);
}

Unpacked inflate_exactly(std::span<const std::uint8_t> packed, std::size_t count) {
    // With room to spare, zlib goes on to the end of the stream and checks it.
    Unpacked unpacked = inflate_start(packed, count + 1, Wrapper::zlib);
    if (unpacked.bytes.size() < count)
        refuse("its zlib data holds {} bytes, and should hold {}", unpacked.bytes.size(), count);
    unpacked.bytes = unpacked.bytes.first(count);
    return unpacked;
}

Unpacked gunzip(std::span<const std::uint8_t> packed) {
    const std::size_t room = std::min(packed.size() * limits::deflate_ratio, limits::unpacked_bytes);
    Unpacked unpacked = gunzip_start(packed, room + 1);
    if (unpacked.bytes.size() > room)
        throw_error(ErrorCode::too_large, "it is too large: it unpacks to more than {} MiB",
                    limits::unpacked_bytes >> 20);
    return unpacked;
}

}  // namespace karst
