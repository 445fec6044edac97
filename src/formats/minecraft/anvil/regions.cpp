#include "formats/minecraft/anvil/regions.h"

#include <algorithm>
#include <charconv>

#include "core/files/system.h"
#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/minecraft/files/nbt.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

constexpr std::size_t sector_bytes = 4096;
constexpr int chunks_across_region = 1 << region_shift;
/// Added to the type of compression of a chunk that lies in a file of its own.
constexpr int in_own_file = 128;
/// A file in a zip can only be read from its start, so the last few are kept whole.
constexpr std::size_t unzipped_bytes = 96 << 20;

std::size_t entry_of(PlanPos chunk) {
    constexpr int low_bits = chunks_across_region - 1;
    return std::size_t{4} * ((chunk.x & low_bits) + (chunk.z & low_bits) * chunks_across_region);
}

}  // namespace

std::optional<PlanPos> region_named(std::string_view name) {
    // The game's world ends 30 million blocks out, and Karst's at 2^30.
    constexpr int farthest = 1 << 20;
    const auto take_number = [&](int& number) {
        const std::string_view digits = take_until(name, '.');
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
        return error == std::errc() && end == digits.data() + digits.size() && number > -farthest &&
               number < farthest;
    };
    PlanPos place;
    const bool fits = lower_case(take_until(name, '.')) == "r" && take_number(place.x) &&
                      take_number(place.z) && lower_case(name) == "mca";
    return fits ? std::optional(place) : std::nullopt;
}

std::span<const std::uint8_t> RegionFile::bytes_at(std::uint64_t offset, std::size_t count) {
    if (unzipped_) {
        const auto rest = std::span(*unzipped_).subspan(std::min<std::uint64_t>(offset, unzipped_->size()));
        return rest.first(std::min(count, rest.size()));
    }
    if (buffer_.size() < count) buffer_.resize(count);
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(offset));
    stream_.read(reinterpret_cast<char*>(buffer_.data()), static_cast<std::streamsize>(count));
    return std::span(buffer_).first(stream_.gcount());
}

void RegionFile::read_header() {
    const std::span<const std::uint8_t> header = bytes_at(0, sector_bytes);
    if (header.size() < sector_bytes) refuse("the file is cut short within its table of chunks");
    header_.assign(header.begin(), header.end());
}

std::span<const std::uint8_t> RegionFile::read_once(PlanPos chunk, ChunkUnpacker& unpacker,
                                                    std::vector<std::uint8_t>& room) {
    constexpr std::size_t prefix_bytes = 5;
    const auto entry = std::span(header_).subspan(entry_of(chunk), 4);
    if (nbt::big_endian(entry) == 0) return {};
    const std::uint64_t offset = nbt::big_endian(entry.first(3)) * sector_bytes;
    if (offset < 2 * sector_bytes) refuse("it is said to lie in the file's table of chunks");
    std::span<const std::uint8_t> stored =
        bytes_at(offset, std::max<std::size_t>(entry[3], 1) * sector_bytes);
    if (stored.size() < prefix_bytes) refuse("it lies past the end of the file");
    const std::size_t length = nbt::big_endian(stored.first(4));
    const int compression = stored[4];
    if (length == 0 || length > max_chunk_bytes) refuse("its length is damaged");
    if (compression >= in_own_file) {
        const std::string name = fmt::format("{}c.{}.{}.mcc", folder_, chunk.x, chunk.z);
        return unpacker.unpack(compression - in_own_file, tree_->read(name, max_chunk_bytes + 1), room);
    }
    // Before there were such files, some servers let a chunk run on past the 255 sectors that its entry can
    // count.
    if (length + 4 > stored.size() && entry[3] == 255) stored = bytes_at(offset, length + 4);
    if (length + 4 > stored.size()) refuse("it is cut short");
    const std::span<const std::uint8_t> tags =
        unpacker.unpack(compression, stored.subspan(prefix_bytes, length - 1), room);
    if (tags.empty()) refuse("it is empty");
    return tags;
}

std::span<const std::uint8_t> RegionFile::read(PlanPos chunk, ChunkUnpacker& unpacker,
                                               std::vector<std::uint8_t>& room) {
    // The game writes a chunk to free sectors, and then points the table there. It may give the old ones to
    // another chunk at once, so what was read counts only if the table still points to it.
    constexpr int tries = 3;
    for (int left = tries;; --left) {
        Result<std::span<const std::uint8_t>> tags =
            guarded([&] { return read_once(chunk, unpacker, room); });
        if (unzipped_ || left == 0 || (tags && tags->empty())) return must(std::move(tags));
        const auto entry = std::span(header_).subspan(entry_of(chunk), 4);
        if (std::ranges::equal(entry, bytes_at(entry_of(chunk), 4))) return must(std::move(tags));
        read_header();
    }
}

std::vector<PlanPos> RegionFile::saved_chunks() {
    const std::span<const std::uint8_t> times = bytes_at(sector_bytes, sector_bytes);
    std::vector<PlanPos> chunks;
    for (int i = 0; i < chunks_across_region * chunks_across_region && times.size() == sector_bytes; ++i) {
        const PlanPos chunk{i % chunks_across_region, i / chunks_across_region};
        if (nbt::big_endian(std::span(header_).subspan(entry_of(chunk), 4)) != 0) chunks.push_back(chunk);
    }
    std::ranges::stable_sort(chunks, std::greater(), [&](PlanPos chunk) {
        return nbt::big_endian(times.subspan(entry_of(chunk), 4));
    });
    return chunks;
}

Regions::Unzipped Regions::unzipped(const Region& region) const {
    if (region.status.size > limits::unpacked_bytes)
        throw_error(ErrorCode::too_large, "a region in a zip may have up to {} MiB",
                    limits::unpacked_bytes >> 20);
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find(recent_, region.name, &Recent::name);
    if (found != recent_.end()) {
        recent_.splice(recent_.begin(), recent_, found);
    } else {
        const auto read = [tree = tree_, name = region.name]() -> Unzipped {
            return std::make_shared<const std::vector<std::uint8_t>>(
                tree->read(name, limits::unpacked_bytes + 1));
        };
        recent_.push_front(
            {region.name, region.status.size, std::async(std::launch::deferred, read).share()});
    }
    const std::shared_future<Unzipped> bytes = recent_.front().bytes;
    std::uint64_t total = 0;
    auto kept = recent_.begin();
    for (; kept != recent_.end() && total < unzipped_bytes; ++kept) total += kept->size;
    recent_.erase(kept, recent_.end());
    lock.unlock();
    return bytes.get();
}

RegionFile Regions::open(const Region& region) const {
    RegionFile file;
    file.tree_ = tree_.get();
    file.folder_ = region.name.substr(0, region.name.rfind('/') + 1);
    if (tree_->is_zip()) {
        file.unzipped_ = unzipped(region);
    } else {
        file.stream_.rdbuf()->pubsetbuf(nullptr, 0);  // A buffer would hide what the game has written since.
        file.stream_.open(tree_->path() / region.name, std::ios::binary);
        if (!file.stream_)
            throw_error(ErrorCode::io, "the file cannot be opened: {}", last_error().message());
    }
    file.read_header();
    return file;
}

bool Regions::is_unchanged(const Region& region) const {
    const std::optional<FileTree::Status> now = tree_->status(region.name);
    return now && now->size == region.status.size && now->stamp == region.status.stamp;
}

}  // namespace karst::minecraft
