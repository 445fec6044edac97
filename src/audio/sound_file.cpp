// Reads WAV and Ogg files through libsndfile, from bytes in memory, and writes WAV. The writer is our own
// because its file is a fixed header and the samples, which must be in memory to be written atomically.
#include <sndfile.h>

#include <array>
#include <bit>
#include <mutex>
#include <numeric>
#include <utility>

#include "audio/sound_check.h"
#include "core/byte_reader.h"
#include "core/file.h"
#include "core/files/file_set.h"

namespace karst {
namespace {

using Bytes = std::span<const std::uint8_t>;

constexpr std::size_t max_file_bytes = 8 * audio::max_samples;
constexpr int mp3_encoding = 0x82;  // SF_FORMAT_MPEG_LAYER_III, which libsndfile names only from 1.1 on.

/// Bytes in memory, as libsndfile reads them.
struct MemoryFile {
    Bytes bytes;
    sf_count_t offset = 0;

    static sf_count_t length(void* self) { return std::ssize(static_cast<MemoryFile*>(self)->bytes); }
    static sf_count_t tell(void* self) { return static_cast<MemoryFile*>(self)->offset; }
    static sf_count_t seek(sf_count_t step, int whence, void* self) {
        sf_count_t base = whence == SEEK_CUR ? tell(self) : 0;
        if (whence == SEEK_END) base = length(self);
        return static_cast<MemoryFile*>(self)->offset = base + std::clamp(step, -base, length(self) - base);
    }
    static sf_count_t read(void* out, sf_count_t count, void* self) {
        MemoryFile& file = *static_cast<MemoryFile*>(self);
        count = std::clamp<sf_count_t>(count, 0, length(self) - file.offset);
        std::ranges::copy(file.bytes.subspan(file.offset, count), static_cast<std::uint8_t*>(out));
        file.offset += count;
        return count;
    }
};

/// Whether a WAV file declares more bytes of samples than it can hold. libsndfile would read what is left.
bool is_cut_short(SNDFILE* wav, Bytes bytes) {
    if (ByteReader in(bytes); in.text(4) == "RF64") {
        // Its sizes have 64 bits, and lie in a chunk that must come first.
        constexpr std::size_t least_rf64_header_bytes = 80;
        in.bytes(24);
        const std::uint64_t low = in.u32();
        const bool is_unknown = in.u32() >= 0x7fffffff;
        return !is_unknown && least_rf64_header_bytes + low > bytes.size();
    }
    constexpr std::size_t least_header_bytes = 44;
    constexpr std::uint32_t unknown_size = 0x7fff0000;  // Programs that write to a pipe leave this or more.
    SF_CHUNK_INFO data{.id = "data", .id_size = 4, .datalen = 0, .data = nullptr};
    const SF_CHUNK_ITERATOR* const chunk = sf_get_chunk_iterator(wav, &data);
    return chunk != nullptr && sf_get_chunk_size(chunk, &data) == SF_ERR_NO_ERROR &&
           data.datalen < unknown_size && least_header_bytes + data.datalen > bytes.size();
}

/// Taggers put ID3v2 tags before any sound file. libsndfile skips them only in files that it opens itself.
Bytes without_id3_tags(Bytes bytes) {
    constexpr std::size_t header_bytes = 10;
    while (bytes.size() >= header_bytes && ByteReader(bytes).text(3) == "ID3") {
        std::size_t length = 0;
        for (const std::uint8_t digit : bytes.subspan(6, 4)) length = length << 7 | (digit & 0x7f);
        const bool has_footer = (bytes[5] & 0x10) != 0;
        bytes = bytes.subspan(std::min(length + header_bytes * (has_footer ? 2 : 1), bytes.size()));
    }
    return bytes;
}

/// An Ogg file may be a chain of whole files (RFC 3533), and libsndfile reads only the first link. The next
/// starts at a page that begins a stream and follows one that does not. A WAV file is one link.
std::size_t first_link_bytes(Bytes bytes) {
    bool after_headers = false;
    for (ByteReader in(bytes); in.text(4) == "OggS";) {
        const std::size_t page = bytes.size() - in.remaining() - 4;
        const bool begins_stream = (in.u32() & 0x200) != 0;
        if (begins_stream && after_headers) return page;
        after_headers = !begins_stream;
        in.bytes(18);
        const Bytes segments = in.bytes(in.u8());
        in.bytes(std::accumulate(segments.begin(), segments.end(), std::size_t{0}));
    }
    return bytes.size();
}

/// Adds the samples of one link to `sound`.
Result<> append_link(Bytes bytes, Sound& sound) {
    using enum ErrorCode;
    // libsndfile has readers for some 25 other formats. A stranger's file should reach none of them.
    const std::string_view magic = ByteReader(bytes).text(4);
    const bool is_wav = magic == "RIFF" || magic == "RIFX" || magic == "RF64";
    if (!is_wav && magic != "OggS") return fail(wrong_format, "it is not a WAV or Ogg file");
    MemoryFile memory{bytes};
    SF_VIRTUAL_IO calls{MemoryFile::length, MemoryFile::seek, MemoryFile::read, nullptr, MemoryFile::tell};
    SF_INFO info{};
    // Each open writes to a global of libsndfile's, which holds the cause of a failure.
    static std::mutex opening;
    std::unique_lock lock(opening);
    const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file(sf_open_virtual(&calls, SFM_READ, &info, &memory),
                                                           sf_close);
    if (!file) return fail(damaged, "it is damaged, or its encoding is unknown: {}", sf_strerror(nullptr));
    lock.unlock();
    if ((info.format & SF_FORMAT_SUBMASK) == mp3_encoding)
        return fail(unsupported, "it holds MP3, which is not read");
    if (is_wav && is_cut_short(file.get(), bytes)) return fail(damaged, "it is cut short");
    if (!sound.samples.empty() && (info.samplerate != sound.rate || info.channels != sound.channels))
        return fail(unsupported,
                    "it is a chain whose parts differ: {} channels at {} Hz, and then {} at {} Hz",
                    sound.channels, sound.rate, info.channels, info.samplerate);
    sound.rate = info.samplerate;
    sound.channels = info.channels;

    // The length in the header is not trusted with an allocation.
    const std::size_t frames_before = sound.frames();
    std::vector<float> block(std::size_t{1024} * info.channels);
    while (sound.samples.size() <= audio::max_samples) {
        const sf_count_t count = sf_read_float(file.get(), block.data(), std::ssize(block));
        if (count <= 0) break;
        sound.samples.insert(sound.samples.end(), block.begin(), block.begin() + count);
    }
    const std::size_t frames = sound.frames() - frames_before;
    if (sound.samples.size() <= audio::max_samples && info.frames != SF_COUNT_MAX &&
        std::cmp_less(frames, info.frames))
        return fail(damaged, "it is damaged: only {} of its {} frames can be read", frames, info.frames);
    return {};
}

Result<Sound> decode(Bytes bytes) {
    if (bytes.empty()) return fail(ErrorCode::wrong_format, "it is empty");
    if (bytes.size() > max_file_bytes) return fail(ErrorCode::too_large, "it is larger than 1 GiB");
    bytes = without_id3_tags(bytes);
    Sound sound;
    do {
        const std::size_t length = first_link_bytes(bytes);
        if (const Result<> added = append_link(bytes.first(length), sound); !added) return pass_on(added);
        bytes = bytes.subspan(length);
    } while (!bytes.empty() && sound.samples.size() <= audio::max_samples);
    if (const Result<> playable = audio::check_sound(sound, ErrorCode::damaged); !playable)
        return pass_on(playable);
    return sound;
}

}  // namespace

Result<Sound> read_sound_file(const std::filesystem::path& path) {
    const Result<std::vector<std::uint8_t>> bytes = read_file(path, max_file_bytes + 1);
    if (!bytes) return pass_on(bytes);
    Result<Sound> sound = decode(*bytes);
    if (!sound) return tl::unexpected(in_file(path, sound.error()));
    return sound;
}

Result<> write_wav_file(const std::filesystem::path& path, const Sound& sound) {
    if (const Result<> playable = audio::check_sound(sound); !playable)
        return tl::unexpected(in_file(path, playable.error()));
    constexpr int float_tag = 3;
    std::vector<std::uint8_t> bytes;
    const auto text = [&](std::string_view words) {
        for (const char letter : words) bytes.push_back(letter);
    };
    const auto number = [&](std::size_t value, int width = 4) {
        for (int i = 0; i < width; ++i) bytes.push_back(static_cast<std::uint8_t>(value >> 8 * i));
    };
    const std::size_t frame_bytes = sizeof(float) * sound.channels;
    const std::size_t data_bytes = sizeof(float) * sound.samples.size();
    text("RIFF");
    number(50 + data_bytes);
    text("WAVEfmt ");
    number(18);
    number(float_tag, 2);
    number(sound.channels, 2);
    number(sound.rate);
    number(sound.rate * frame_bytes);
    number(frame_bytes, 2);
    number(32, 2);  // Bits in a sample.
    number(0, 2);   // Bytes of extension.
    text("fact");
    number(4);
    number(sound.frames());
    text("data");
    number(data_bytes);
    for (const float sample : sound.samples) number(std::bit_cast<std::uint32_t>(sample));
    return write_file(path, bytes);
}

}  // namespace karst
