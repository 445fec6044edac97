// Reads WAV and Ogg files through libsndfile, from bytes in memory, and writes WAV. The writer is our own
// because its file is a fixed header and the samples, which must be in memory to be written atomically.
#include <sndfile.h>

#include <array>
#include <bit>
#include <mutex>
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
bool is_cut_short(SNDFILE* wav, std::size_t file_bytes) {
    constexpr std::size_t least_header_bytes = 44;
    constexpr std::uint32_t unknown_size = 0x7fff0000;  // Programs that write to a pipe leave this or more.
    SF_CHUNK_INFO data{.id = "data", .id_size = 4, .datalen = 0, .data = nullptr};
    const SF_CHUNK_ITERATOR* const chunk = sf_get_chunk_iterator(wav, &data);
    return chunk != nullptr && sf_get_chunk_size(chunk, &data) == SF_ERR_NO_ERROR &&
           data.datalen < unknown_size && least_header_bytes + data.datalen > file_bytes;
}

Result<Sound> decode(Bytes bytes) {
    using enum ErrorCode;
    if (bytes.empty()) return fail(wrong_format, "it is empty");
    if (bytes.size() > max_file_bytes) return fail(too_large, "it is larger than 1 GiB");
    // libsndfile has readers for some 25 other formats. A stranger's file should reach none of them.
    const std::string_view magic = ByteReader(bytes).text(4);
    if (magic != "RIFF" && magic != "OggS") return fail(wrong_format, "it is not a WAV or Ogg file");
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
    if (magic == "RIFF" && is_cut_short(file.get(), bytes.size())) return fail(damaged, "it is cut short");

    // The length in the header is not trusted with an allocation.
    Sound sound{.rate = info.samplerate, .channels = info.channels};
    std::vector<float> block(std::size_t{1024} * info.channels);
    while (sound.samples.size() <= audio::max_samples) {
        const sf_count_t count = sf_read_float(file.get(), block.data(), std::ssize(block));
        if (count <= 0) break;
        sound.samples.insert(sound.samples.end(), block.begin(), block.begin() + count);
    }
    if (const Result<> playable = audio::check_sound(sound, damaged); !playable) return pass_on(playable);
    if (info.frames != SF_COUNT_MAX && std::cmp_less(sound.frames(), info.frames))
        return fail(damaged, "it is damaged: only {} of its {} frames can be read", sound.frames(),
                    info.frames);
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
