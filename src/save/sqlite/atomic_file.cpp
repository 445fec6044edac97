// Writes, finds and replays the redo log that "atomic_file.h" describes. The log is a list of entries, each
// an offset, a size and a page, and then a trailer with the log's start, the database's size, a CRC-32 and a
// mark.
#include "save/sqlite/atomic_file.h"

#include <zlib.h>

#include <algorithm>
#include <cstring>

namespace karst::save {
namespace {

/// A database's size is even and a log's is odd. So a file with no log costs no read, and no data that a user
/// stores can pass for a log.
constexpr std::string_view log_mark = "KRST-redo";
constexpr std::int64_t entry_head_bytes = 8 + 4, trailer_bytes = 8 + 8 + 4 + log_mark.size();
/// SQLite's own files take no larger reads and writes.
constexpr std::size_t block_bytes = 1 << 16;

void append_number(Bytes& out, std::uint64_t value, int bytes) {
    while (bytes-- > 0) out.push_back(static_cast<std::uint8_t>(value >> 8 * bytes));
}

std::int64_t number_from(ByteReader& in, int bytes) {
    return static_cast<std::int64_t>(big_endian(in.bytes(bytes)));
}

/// Copies the parts of the pages that lie within `into`, which starts at `offset`.
void copy_pages_into(const PageSet& set, std::int64_t offset, std::span<std::uint8_t> into) {
    const std::int64_t end = offset + std::ssize(into);
    auto page = set.pages.upper_bound(offset);
    if (page != set.pages.begin()) --page;
    for (; page != set.pages.end() && page->first < end; ++page) {
        const auto& [start, bytes] = *page;
        const std::int64_t from = std::max(offset, start);
        const std::int64_t to = std::min(end, start + std::ssize(bytes));
        if (from < to) std::copy_n(bytes.begin() + (from - start), to - from, into.begin() + (from - offset));
    }
}

/// The size that the header in the set's first page gives, or else the set's own. The file may be longer than
/// that after an interrupted commit.
std::int64_t database_size(const PageSet& set) {
    const auto first = set.pages.find(0);
    if (first == set.pages.end()) return set.file_size;
    Header header;
    std::copy_n(first->second.begin(), header.bytes.size(), header.bytes.begin());
    const auto size = static_cast<std::int64_t>(header.field(Header::page_count_at) * header.page_size());
    return size > 0 ? std::min(size, set.file_size) : set.file_size;
}

}  // namespace

int AtomicFile::disk_size(std::int64_t& bytes) const {
    sqlite3_int64 size = 0;
    const int code = disk_.pMethods->xFileSize(&disk_, &size);
    bytes = size;
    return code;
}

int AtomicFile::write_to_disk(std::int64_t offset, std::span<const std::uint8_t> bytes) const {
    int code = SQLITE_OK;
    for (std::size_t done = 0; code == SQLITE_OK && done < bytes.size(); done += block_bytes) {
        const auto size = static_cast<int>(std::min(block_bytes, bytes.size() - done));
        code = disk_.pMethods->xWrite(&disk_, &bytes[done], size, offset + static_cast<std::int64_t>(done));
    }
    return code;
}

int AtomicFile::sync() const {
    return disk_.pMethods->xSync(&disk_, SQLITE_SYNC_FULL);
}

int AtomicFile::refresh() {
    if (overlaid_) return SQLITE_OK;
    std::int64_t end = 0;
    if (const int code = disk_size(end); code != SQLITE_OK) return code;
    if (end % 2 == 0 || end < trailer_bytes) {
        committed_.reset();
        return SQLITE_OK;
    }
    const int code = committed_ ? SQLITE_OK : read_log(end);
    return code == SQLITE_IOERR_SHORT_READ ? SQLITE_OK : code;
}

int AtomicFile::read_log(std::int64_t end) {
    const auto read_disk = [&](std::int64_t offset, std::span<std::uint8_t> into) {
        return disk_.pMethods->xRead(&disk_, into.data(), static_cast<int>(into.size()), offset);
    };
    end -= trailer_bytes;
    std::array<std::uint8_t, trailer_bytes> trailer{};
    if (const int code = read_disk(end, trailer); code != SQLITE_OK) return code;
    ByteReader fields(trailer);
    const std::int64_t start = number_from(fields, 8);
    PageSet log{.pages = {}, .file_size = number_from(fields, 8)};
    const std::int64_t checksum = number_from(fields, 4);
    if (fields.text(log_mark.size()) != log_mark || log.file_size < 0 || start < log.file_size || start > end)
        return SQLITE_OK;

    uLong sum = 0;
    for (std::int64_t at = start; at < end;) {
        std::array<std::uint8_t, entry_head_bytes> head{};
        if (const int code = read_disk(at, head); code != SQLITE_OK) return code;
        ByteReader in(head);
        const std::int64_t offset = number_from(in, 8);
        const std::int64_t size = number_from(in, 4);
        if (!is_page_size(size) || offset < 0 || offset > log.file_size - size) return SQLITE_OK;
        Bytes& page = log.pages[offset] = Bytes(size);
        if (const int code = read_disk(at + entry_head_bytes, page); code != SQLITE_OK) return code;
        sum = crc32_z(crc32_z(sum, head.data(), head.size()), page.data(), page.size());
        at += entry_head_bytes + size;
    }
    if (static_cast<std::int64_t>(crc32_z(sum, trailer.data(), 8 + 8)) == checksum)
        committed_ = std::move(log);
    return SQLITE_OK;
}

void AtomicFile::overlay(PageSet pages) {
    committed_ = std::move(pages);
    overlaid_ = true;
}

int AtomicFile::write_back() {
    if (!committed_) return SQLITE_OK;
    for (const auto& [offset, page] : committed_->pages) {
        if (const int code = write_to_disk(offset, page); code != SQLITE_OK) return code;
    }
    int code = sync();
    // This needs no sync. A log that comes back after a power cut only repeats what the file has.
    if (code == SQLITE_OK) code = disk_.pMethods->xTruncate(&disk_, committed_->file_size);
    if (code != SQLITE_OK) return code;
    committed_.reset();
    overlaid_ = false;
    return SQLITE_OK;
}

int AtomicFile::size(std::int64_t& bytes) const {
    if (!open_ && !committed_) return disk_size(bytes);
    bytes = open_ ? open_->changed.file_size : committed_->file_size;
    return SQLITE_OK;
}

int AtomicFile::read(std::int64_t offset, std::span<std::uint8_t> into) const {
    int code = disk_.pMethods->xRead(&disk_, into.data(), static_cast<int>(into.size()), offset);
    if (code != SQLITE_OK && code != SQLITE_IOERR_SHORT_READ) return code;
    if (committed_) copy_pages_into(*committed_, offset, into);
    if (open_) copy_pages_into(open_->changed, offset, into);
    if (std::int64_t end = 0; (open_ || committed_) && size(end) == SQLITE_OK) {
        const std::int64_t within = std::clamp(end - offset, std::int64_t{0}, std::ssize(into));
        std::ranges::fill(into.subspan(within), 0);
        code = within < std::ssize(into) ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
    }
    // Another program may have left it set to use a write-ahead log, which this VFS has no file for.
    if (offset == 0 && into.size() > Header::read_version_at && into[Header::write_version_at] == 2 &&
        into[Header::read_version_at] == 2)
        into[Header::write_version_at] = into[Header::read_version_at] = 1;
    return code;
}

int AtomicFile::abort_on(int code) {
    if (code == SQLITE_OK || !open_) return code;
    if (open_->failure == SQLITE_OK) disk_.pMethods->xTruncate(&disk_, open_->old_end);
    *open_ = {.old_end = open_->old_end, .changed = {{}, open_->old_end}, .failure = code};
    return code;
}

int AtomicFile::write(std::int64_t offset, std::span<const std::uint8_t> page) {
    if (!open_) {
        std::int64_t end = 0;
        int code = write_back();
        if (code == SQLITE_OK) code = disk_size(end);
        if (code != SQLITE_OK) return code;
        open_ = {.old_end = end, .changed = {{}, end}};
    }
    if (open_->failure != SQLITE_OK) return open_->failure;
    open_->changed.file_size = std::max(open_->changed.file_size, offset + std::ssize(page));
    if (offset < open_->old_end) {
        open_->changed.pages[offset].assign(page.begin(), page.end());
        return SQLITE_OK;
    }
    open_->has_appended = true;
    return abort_on(write_to_disk(offset, page));
}

int AtomicFile::truncate(std::int64_t bytes) {
    // The next commit cuts the file to the size in its header, so only a rollback's new pages need to go now.
    if (!open_ || open_->failure != SQLITE_OK) return SQLITE_OK;
    open_->changed.file_size = std::clamp(bytes, open_->old_end, open_->changed.file_size);
    return abort_on(disk_.pMethods->xTruncate(&disk_, open_->changed.file_size));
}

int AtomicFile::append_log(PageSet& changed) const {
    const std::int64_t start = changed.file_size + changed.file_size % 2;
    changed.file_size = database_size(changed);
    changed.pages.erase(changed.pages.lower_bound(changed.file_size), changed.pages.end());

    Bytes block;
    uLong sum = 0;
    std::int64_t at = start;
    for (const auto& [offset, page] : changed.pages) {
        append_number(block, offset, 8);
        append_number(block, page.size(), 4);
        block.insert(block.end(), page.begin(), page.end());
        if (block.size() < block_bytes) continue;
        if (const int code = write_to_disk(at, block); code != SQLITE_OK) return code;
        sum = crc32_z(sum, block.data(), block.size());
        at += std::ssize(block);
        block.clear();
    }
    append_number(block, start, 8);
    append_number(block, changed.file_size, 8);
    append_number(block, crc32_z(sum, block.data(), block.size()), 4);
    block.insert(block.end(), log_mark.begin(), log_mark.end());
    return write_to_disk(at, block);
}

int AtomicFile::commit() {
    if (!open_) return SQLITE_OK;
    int code = open_->failure;
    // The log must not reach the disk before the new pages that it leads to.
    if (code == SQLITE_OK && open_->has_appended) code = sync();
    if (code == SQLITE_OK && !open_->changed.pages.empty()) {
        code = append_log(open_->changed);
        if (code == SQLITE_OK) code = sync();
    }
    if (code != SQLITE_OK) return abort_on(code);
    if (!open_->changed.pages.empty()) committed_ = std::move(open_->changed);
    open_.reset();
    // The commit stands even if this fails. The log then stays until the next write.
    static_cast<void>(write_back());
    return SQLITE_OK;
}

void AtomicFile::end_transaction() {
    open_.reset();
}

}  // namespace karst::save
