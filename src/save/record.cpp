#include "save/record.h"

#include <zlib.h>
#include <zstd.h>

#include <cassert>
#include <memory>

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

void check_size(const Key& key, std::size_t bytes) {
    if (bytes > max_contents)
        throw_error(ErrorCode::too_large, "{} is larger than the {} MiB that can be saved", key.label(),
                    max_contents >> 20);
}

/// Appends one zstd frame to a record, a piece at a time.
class Compressor {
public:
    Compressor(Record& record, std::uint64_t size) : record_(record) {
        if (!context_) throw std::bad_alloc();
        ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, compression_level);
        ZSTD_CCtx_setPledgedSrcSize(context_.get(), size);
    }

    /// The last piece comes with `ZSTD_e_end`.
    void add(std::span<const std::uint8_t> piece, ZSTD_EndDirective directive) {
        ZSTD_inBuffer in{piece.data(), piece.size(), 0};
        for (bool done = false; !done;) {
            ZSTD_outBuffer out{room_.data(), room_.size(), 0};
            const std::size_t left = ZSTD_compressStream2(context_.get(), &out, &in, directive);
            if (ZSTD_isError(left) != 0) throw std::bad_alloc();
            check_size(record_.key, record_.data.size() + out.pos);
            record_.data.insert(record_.data.end(), room_.data(), room_.data() + out.pos);
            done = directive == ZSTD_e_end ? left == 0 : in.pos == in.size;
        }
    }

private:
    Record& record_;
    std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
    Bytes room_ = Bytes(ZSTD_CStreamOutSize());
};

/// Gives the contents of one zstd frame, a piece at a time.
class Decompressor {
public:
    explicit Decompressor(const Bytes& frame) : in_{frame.data(), frame.size(), 0} {
        if (!context_) throw std::bad_alloc();
    }

    /// Empty at the end. The piece lasts until the next call.
    std::span<const std::uint8_t> next() {
        ZSTD_outBuffer out{room_.data(), room_.size(), 0};
        while (out.pos == 0 && !ended_) {
            const std::size_t left = ZSTD_decompressStream(context_.get(), &out, &in_);
            const bool used_up = in_.pos == in_.size;
            ended_ = left == 0;
            if (ZSTD_isError(left) != 0 || (ended_ ? !used_up : used_up && out.pos == 0))
                damaged("it cannot be decompressed");
        }
        return {room_.data(), out.pos};
    }

private:
    ZSTD_inBuffer in_;
    bool ended_ = false;
    std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
    Bytes room_ = Bytes(ZSTD_DStreamOutSize());
};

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
        case instance: return fmt::format("instance {}", number());
        case body: return fmt::format("the body of instance {}", number());
        case joint: return fmt::format("joint {}", number());
        case instance_list: return "the list of instances";
        case counters: return "the record of counters";
        case voxel_data: return fmt::format("the data at {},{},{}", position.x, position.y, position.z);
        case edit_mask: return "the mask of edits in " + place(0);
        case texture: return fmt::format("the texture '{:.60}'", name);
        case lighting: return "the lighting";
        case unreduced: return "the list of outdated coarse chunks";
        case named_data: return fmt::format("the data '{:.60}'", name);
        case data_list: return "the data in " + place(0);
        default: return "a record of unknown kind";
    }
}

int version_of(int kind) {
    if (kind < 0 || kind > Key::joint) return 0;
    return kind == Key::origin || kind == Key::materials || kind == Key::model || kind >= Key::counters ? 2
                                                                                                        : 1;
}

void check_seal(const Record& record) {
    if (!intact(record)) damaged("its checksum is wrong");
    const int oldest = record.key.kind >= Key::counters ? 2 : 1;
    if (record.version < oldest || record.version > version_of(record.key.kind))
        throw_error(ErrorCode::unsupported, "it is of version {}, which needs a newer Karst", record.version);
}

Record seal(Key key, std::span<const std::uint8_t> contents) {
    check_size(key, contents.size());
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

Contents unseal(const Record& record, std::size_t memory_limit) {
    check_seal(record);
    if (record.data.empty()) return {};
    const unsigned long long size = ZSTD_getFrameContentSize(record.data.data(), record.data.size());
    if (size > max_contents) damaged("its size is unknown or too large");
    if (size > memory_limit)
        throw_error(ErrorCode::too_large, "its contents need more than {} MiB", memory_limit >> 20);
    Bytes contents(size);
    if (ZSTD_decompress(contents.data(), size, record.data.data(), record.data.size()) != size)
        damaged("it cannot be decompressed");
    return {std::move(contents), record.version, memory_limit};
}

Record seal_stream(Key key, const std::function<void(Writer&)>& write) {
    Record record{std::move(key)};
    std::uint64_t size = 0;
    try {
        Writer counter(Writer::Sink([&](std::span<const std::uint8_t> piece) { size += piece.size(); }));
        write(counter);
        size += counter.take().size();
    } catch (const Exception& failure) {
        throw_error(ErrorCode::too_large, "{} cannot be saved: {}", record.key.label(), failure.what());
    }
    Compressor compressor(record, size);
    Writer out(
        Writer::Sink([&](std::span<const std::uint8_t> piece) { compressor.add(piece, ZSTD_e_continue); }));
    write(out);
    compressor.add(out.take(), ZSTD_e_end);
    record.checksum = checksum_of(record);
    return record;
}

void unseal_stream(const Record& record, const std::function<void(Reader&)>& read) {
    check_seal(record);
    Decompressor decompressor(record.data);
    Reader in(Reader::Source([&] { return decompressor.next(); }));
    in.format = record.version;
    read(in);
    in.expect_end();
}

Record with_key(Record record, Key key) {
    assert(intact(record));
    record.key = std::move(key);
    record.checksum = checksum_of(record);
    return record;
}

}  // namespace karst::save
