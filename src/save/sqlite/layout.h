// The parts of SQLite's file format that Karst reads for itself: the header, pages, and the rollback journal.
// See https://www.sqlite.org/fileformat2.html.
#pragma once

#include <array>
#include <bit>
#include <filesystem>
#include <map>
#include <span>

#include "save/codecs/archive.h"

namespace karst::save {

[[nodiscard]] inline std::uint64_t big_endian(std::span<const std::uint8_t> bytes) {
    std::uint64_t value = 0;
    for (const std::uint8_t byte : bytes) value = value << 8 | byte;
    return value;
}

[[nodiscard]] inline bool is_page_size(std::uint64_t size) {
    return size >= 512 && size <= 65536 && std::has_single_bit(size);
}

/// The first 100 bytes of a database (section 1.3).
struct Header {
    /// The offsets of its fields.
    static constexpr int page_size_at = 16, write_version_at = 18, read_version_at = 19,
                         change_counter_at = 24, page_count_at = 28, user_version_at = 60,
                         application_id_at = 68;

    std::array<std::uint8_t, 100> bytes{};

    [[nodiscard]] std::uint64_t field(int offset, int size = 4) const {
        return big_endian(std::span(bytes).subspan(offset, size));
    }
    [[nodiscard]] std::uint64_t page_size() const {
        return field(page_size_at, 2) == 1 ? 65536 : field(page_size_at, 2);
    }
};

/// Pages to be read in place of a file's own, and the size that the file has with them.
struct PageSet {
    std::map<std::int64_t, Bytes> pages;  ///< By offset. They do not overlap.
    std::int64_t file_size = 0;
};

/// Reads one of SQLite's `-journal` files, and returns the pages and the size that its database had before
/// the interrupted transaction. Nothing if there is no such file, or its transaction wrote nothing.
[[nodiscard]] std::optional<PageSet> read_rollback_journal(const std::filesystem::path& path);

}  // namespace karst::save
