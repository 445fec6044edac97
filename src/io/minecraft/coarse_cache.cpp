// A file has the fingerprint, a checksum, and a record as saves have them: the names of its materials, and
// its chunks.
#include "io/minecraft/coarse_cache.h"

#include <algorithm>
#include <fstream>

#include "core/byte_reader.h"
#include "core/file.h"
#include "core/files/system.h"
#include "karst/voxel/chunk_source.h"
#include "save/codecs/chunk_codec.h"
#include "save/record_table.h"
#include "voxel/section_masks.h"

namespace karst::minecraft {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t fingerprint_bytes = 8, max_column_bytes = 64 << 20;
constexpr std::uint64_t disk_block_bytes = 4096;
constexpr const char* column_extension = ".column";

using StoredColumn = std::pair<std::vector<std::string>, std::vector<std::pair<int, save::Bytes>>>;

bool take_fingerprint(ByteReader& in, std::uint64_t wanted) {
    const std::uint64_t low = in.u32();
    return (low | std::uint64_t{in.u32()} << 32) == wanted && !in.overrun();
}

std::uint64_t on_disk(std::uint64_t bytes) {
    return (bytes + disk_block_bytes - 1) / disk_block_bytes * disk_block_bytes;
}

StoredColumn to_stored(const Column& column, const BlockCatalog& catalog) {
    StoredColumn stored;
    std::vector<MaterialId> own_ids{air};
    for (const auto& [y, chunk] : column.chunks) {
        for (int s = 0; s < 64; ++s) {
            for_each_value(chunk.ids.section(s), [&](MaterialId id) {
                if (id >= own_ids.size()) own_ids.resize(id + 1);
                if (id == air || own_ids[id] != air) return;
                stored.first.push_back(catalog.name_of(id));
                own_ids[id] = static_cast<MaterialId>(stored.first.size());
            });
        }
        stored.second.emplace_back(y, save::encode_chunk(chunk, own_ids));
    }
    return stored;
}

}  // namespace

fs::path CoarseCache::path_of(ColumnKey key) const {
    return folder_ / fmt::format("{:016x}", world_) /
           fmt::format("{}_{}_{}{}", key.level, key.place.x, key.place.z, column_extension);
}

bool CoarseCache::has(ColumnKey key, std::uint64_t fingerprint) const {
    if (limit_ == 0) return false;
    const save::Bytes start = read_file(path_of(key), fingerprint_bytes).value_or(save::Bytes());
    ByteReader in(start);
    return take_fingerprint(in, fingerprint);
}

std::optional<Column> CoarseCache::load(ColumnKey key, std::uint64_t fingerprint, BlockCatalog& catalog,
                                        const MaterialSink& sink) const {
    if (limit_ == 0) return std::nullopt;
    const save::Bytes bytes = read_file(path_of(key), max_column_bytes).value_or(save::Bytes());
    ByteReader in(bytes);
    if (!take_fingerprint(in, fingerprint)) return std::nullopt;
    save::Record record = save::seal({save::Key::generated}, {});
    record.checksum = in.u32();
    const auto data = in.bytes(in.remaining());
    record.data.assign(data.begin(), data.end());
    Column column;
    const std::optional<Error> failure = failure_of([&] {
        const auto [names, chunks] = save::decode<StoredColumn>(save::unseal(record, max_column_bytes));
        std::vector<MaterialId> ids{air};
        for (const std::string& name : names) ids.push_back(catalog.material_named(name, sink));
        for (const auto& [y, chunk] : chunks) column.chunks[y] = save::decode_chunk(chunk, ids);
    });
    if (failure) return std::nullopt;
    std::error_code ignored;
    last_write_time(path_of(key), fs::file_time_type::clock::now(), ignored);
    return column;
}

/// Other processes may write here too, so each measures the folder again after an eighth of the limit.
void CoarseCache::make_room(std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (room_ < bytes) {
        room_ = std::max(limit_ / 8, bytes);
        struct File {
            fs::file_time_type used;
            std::uint64_t bytes;
            fs::path path;
        };
        std::vector<File> files;
        std::uint64_t total = 0;
        std::error_code error;
        std::error_code ignored;
        for (fs::recursive_directory_iterator entry(folder_, error), end; entry != end;
             entry.increment(error)) {
            if (entry.depth() != 1 || entry->path().extension() != column_extension) continue;
            const std::uint64_t size = entry->file_size(error);
            if (error) continue;
            // A coarser column took longer to make and is smaller, so it counts as used a day later.
            const std::chrono::days bonus(
                std::clamp(std::atoi(entry->path().filename().string().c_str()), 0, max_level));
            files.push_back({entry->last_write_time(ignored) + bonus, on_disk(size), entry->path()});
            total += on_disk(size);
        }
        std::ranges::sort(files, {}, &File::used);
        for (const File& file : files) {
            if (total + room_ <= limit_) break;
            remove(file.path, ignored);
            remove(file.path.parent_path(), ignored);  // Only if it is empty now.
            total -= file.bytes;
        }
    }
    room_ -= bytes;
}

std::error_code CoarseCache::store(ColumnKey key, std::uint64_t fingerprint, const Column& column,
                                   const BlockCatalog& catalog) {
    if (limit_ == 0) return {};
    const save::Record record = save::seal({save::Key::generated}, save::encode(to_stored(column, catalog)));
    std::string bytes;
    for (std::size_t i = 0; i < fingerprint_bytes; ++i)
        bytes.push_back(static_cast<char>(fingerprint >> 8 * i));
    for (std::size_t i = 0; i < sizeof record.checksum; ++i)
        bytes.push_back(static_cast<char>(record.checksum >> 8 * i));
    bytes.append(record.data.begin(), record.data.end());
    if (on_disk(bytes.size()) > limit_) return {};
    make_room(on_disk(bytes.size()));

    // It is not synced: the checksum tells if a power cut has spoilt it. One that a killed run leaves under
    // this name ages out as the others do.
    const fs::path path = path_of(key);
    const fs::path unfinished =
        path.parent_path() /
        fmt::format("0_{:x}{}", static_cast<std::uint64_t>(save::random_number()), column_extension);
    std::error_code error;
    create_directories(path.parent_path(), error);
    if (error) return error;
    std::ofstream out(unfinished, std::ios::binary);
    out << bytes;
    out.close();
    if (!out) error = last_error();
    if (out) rename(unfinished, path, error);
    std::error_code ignored;
    if (error) remove(unfinished, ignored);
    // Another thread or process has made room by removing it.
    return error == std::errc::no_such_file_or_directory ? std::error_code() : error;
}

}  // namespace karst::minecraft
