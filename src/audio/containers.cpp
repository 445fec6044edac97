#include "audio/containers.h"
#include <array>
#include <numeric>
#include "core/byte_reader.h"

namespace karst::audio {
namespace {

using Bytes = std::span<const std::uint8_t>;

Result<> check_wav(Bytes bytes) {
    constexpr std::uint32_t unknown_size = 0x7fff0000;  // Programs that write to a pipe leave this or more.
    constexpr int mp3_tag = 0x55;                       // Its decoder prints its complaints.
    ByteReader reader(bytes);
    reader.bytes(8);
    if (reader.text(4) != "WAVE" && !reader.overrun()) return fail("it is not a WAV or Ogg file");
    while (!reader.overrun()) {
        const std::string_view name = reader.text(4);
        const std::size_t size = reader.u32();
        if (name == "data" && !reader.overrun() && (size <= reader.remaining() || size >= unknown_size))
            return {};
        ByteReader chunk(reader.bytes(size + size % 2));
        if (name == "fmt " && (chunk.u32() & 0xffff) == mp3_tag)
            return fail("it holds MP3, which is not read");
    }
    return fail("it is cut short");
}

/// The CRC of RFC 3533, which takes its own place in the page as zeros.
std::uint32_t checksum_of_page(Bytes page) {
    static constexpr auto remainders = [] {
        std::array<std::uint32_t, 256> table{};
        for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
            std::uint32_t rest = byte << 24;
            for (int bit = 0; bit < 8; ++bit) rest = rest << 1 ^ (rest >> 31) * 0x04c11db7;
            table[byte] = rest;
        }
        return table;
    }();
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < page.size(); ++i)
        sum = sum << 8 ^ remainders[sum >> 24 ^ (i >= 22 && i < 26 ? 0 : page[i])];
    return sum;
}

Result<> check_ogg(Bytes bytes) {
    constexpr int end_of_stream = 4;
    ByteReader reader(bytes);
    bool ended = false;
    for (Bytes rest = bytes; reader.text(4) == "OggS"; rest = bytes.last(reader.remaining())) {
        reader.u8();
        ended = (reader.u8() & end_of_stream) != 0;
        reader.bytes(16);
        const std::uint32_t checksum = reader.u32();
        const Bytes segments = reader.bytes(reader.u8());
        reader.bytes(std::accumulate(segments.begin(), segments.end(), std::size_t{0}));
        if (reader.overrun()) return fail("it is cut short");
        if (checksum != checksum_of_page(rest.first(rest.size() - reader.remaining())))
            return fail("it is damaged: the page at byte {} fails its checksum", bytes.size() - rest.size());
    }
    if (!ended) return fail("it is cut short");
    return {};
}

}  // namespace

Result<> check_container(Bytes bytes) {
    if (bytes.empty()) return fail("it is empty");
    if (bytes.size() > max_file_bytes) return fail("it is larger than 1 GiB");
    const std::string_view magic = ByteReader(bytes).text(4);
    if (magic == "RIFF") return check_wav(bytes);
    if (magic == "OggS") return check_ogg(bytes);
    return fail("it is not a WAV or Ogg file");
}

}  // namespace karst::audio
