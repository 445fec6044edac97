#include "save/record.h"

#include <zlib.h>
#include <zstd.h>

namespace karst::save {
namespace {

constexpr std::size_t max_contents = 900 << 20;  // SQLite stores at most 10^9 bytes in a row.
constexpr int compression_level = 3;

std::uint32_t checksum_of(const Record& record) {
    const Bytes head = encode(record.key.kind, record.key.position, record.key.name, record.version);
    const uLong sum = crc32_z(0, head.data(), head.size());
    return static_cast<std::uint32_t>(
        record.data.empty() ? sum : crc32_z(sum, record.data.data(), record.data.size()));
}

}  // namespace

std::string Key::label() const {
    const auto place = [&](int level) {
        const std::int64_t side = std::int64_t{chunk_side} << level;
        return fmt::format("the {}chunk at {},{},{}", level > 0 ? fmt::format("level-{} ", level) : "",
                           position.x * side, position.y * side, position.z * side);
    };
    if (kind >= 0 && is_chunk()) return place(chunk().level);
    switch (kind) {
        case origin: return fmt::format("copy {} of the scene", position.x + 1L);
        case materials: return fmt::format("copy {} of the materials", position.x + 1L);
        case model: return fmt::format("model {}", position.x);
        case instances: return "the list of instances";
        case unreduced: return "the list of outdated coarse chunks";
        case named_data: return fmt::format("the data '{:.60}'", name);
        case placed_data: return "the data in " + place(0);
        default: return "a record of unknown kind";
    }
}

Record seal(Key key, std::span<const std::uint8_t> contents) {
    if (contents.size() > max_contents)
        throw Failure(
            fmt::format("{} is larger than the {} MiB that can be saved", key.label(), max_contents >> 20));
    Record record{std::move(key)};
    if (!contents.empty()) {
        Bytes room(ZSTD_compressBound(contents.size()));
        const std::size_t size =
            ZSTD_compress(room.data(), room.size(), contents.data(), contents.size(), compression_level);
        if (ZSTD_isError(size) != 0) throw std::bad_alloc();
        record.data.assign(room.data(), room.data() + size);
    }
    record.checksum = checksum_of(record);
    return record;
}

bool intact(const Record& record) {
    return record.checksum == checksum_of(record);
}

Bytes unseal(const Record& record) {
    if (!intact(record)) damaged("its checksum is wrong");
    if (record.version != format_version) damaged(fmt::format("it is of version {}", record.version));
    if (record.data.empty()) return {};
    const unsigned long long size = ZSTD_getFrameContentSize(record.data.data(), record.data.size());
    if (size > max_contents) damaged("its size is unknown or too large");
    Bytes contents(size);
    if (ZSTD_decompress(contents.data(), size, record.data.data(), record.data.size()) != size)
        damaged("it cannot be decompressed");
    return contents;
}

}  // namespace karst::save
