// Parses SQLite's rollback journal, so that `LockedSave` can try it on a save before anything is written. It
// stops at the first page whose checksum fails. The layout is that of
// https://www.sqlite.org/fileformat2.html, section 3.
#include "save/sqlite/layout.h"

#include <algorithm>

#include "core/file.h"

namespace karst::save {
namespace {

constexpr std::uint64_t journal_magic = 0xD9D505F920A163D7;
constexpr std::size_t segment_header_bytes = 28;

std::uint32_t page_checksum(std::span<const std::uint8_t> page, std::uint64_t nonce) {
    constexpr std::ptrdiff_t stride = 200;
    for (std::ptrdiff_t at = std::ssize(page) - stride; at > 0; at -= stride) nonce += page[at];
    return static_cast<std::uint32_t>(nonce);
}

}  // namespace

std::optional<PageSet> read_rollback_journal(const std::filesystem::path& path) {
    if (std::error_code ignored; !is_regular_file(path, ignored)) return std::nullopt;
    const Bytes file = must(read_file(path));
    ByteReader in(file);
    const auto number = [&](std::size_t bytes = 4) { return big_endian(in.bytes(bytes)); };

    std::optional<PageSet> before;
    while (number(8) == journal_magic) {
        const std::uint64_t count = number();
        const std::uint64_t nonce = number();
        const std::uint64_t database_pages = number();
        const std::uint64_t sector = number();
        const std::uint64_t page_size = number();
        if (!is_page_size(page_size) || sector < segment_header_bytes) break;
        if (!before) before = {{}, static_cast<std::int64_t>(database_pages * page_size)};
        in.bytes(sector - segment_header_bytes);
        for (std::uint64_t i = 0; i < count; ++i) {
            const std::uint64_t page_number = number();
            const auto page = in.bytes(page_size);
            if (number() != page_checksum(page, nonce) || in.overrun() || page_number == 0) return before;
            if (page_number <= database_pages)
                before->pages.try_emplace(static_cast<std::int64_t>((page_number - 1) * page_size),
                                          page.begin(), page.end());
        }
        in.bytes((sector - (file.size() - in.remaining()) % sector) % sector);
    }
    return before;
}

}  // namespace karst::save
