// Recovers rows from a damaged database without SQLite's help. It scans the file for the leaf pages of
// tables, parses their cells by hand, and trusts only the records whose checksums hold. The layout is that of
// https://www.sqlite.org/fileformat2.html, sections 1.6, 1.7 and 2.1.
#include "save/record_table.h"

#include "core/byte_reader.h"

namespace karst::save {
namespace {

constexpr std::uint8_t table_leaf = 13;
constexpr std::size_t leaf_header_bytes = 8;
constexpr std::uint64_t max_row_bytes = 1'000'000'000;

/// Reads SQLite's big-endian variable-length integer, of up to nine bytes.
std::uint64_t varint(ByteReader& in) {
    std::uint64_t value = 0;
    for (int i = 0; i < 8; ++i) {
        const std::uint8_t byte = in.u8();
        value = value << 7 | (byte & 127);
        if (byte < 128) return value;
    }
    return value << 8 | in.u8();
}

/// A row's columns, in order. What is not of the type asked for reads as nonsense, which the checksum
/// catches.
class Columns {
public:
    explicit Columns(std::span<const std::uint8_t> row) : types_(row), values_(row) {
        values_.bytes(varint(types_));
    }

    std::int64_t integer() {
        const std::uint64_t type = varint(types_);
        if (type == 0 || type > 6) return type == 9 ? 1 : 0;
        const std::size_t size = type <= 4 ? type : 2 * type - 4;
        const std::size_t unused = 64 - 8 * size;
        return static_cast<std::int64_t>(big_endian(values_.bytes(size)) << unused) >> unused;
    }
    int small() { return static_cast<int>(integer()); }
    std::span<const std::uint8_t> blob() { return values_.bytes((varint(types_) - 12) / 2); }

private:
    ByteReader types_, values_;
};

Record record_of(std::span<const std::uint8_t> row) {
    Columns columns(row);
    Record record{{columns.small(), {columns.small(), columns.small(), columns.small()}}};
    const auto name = columns.blob();
    record.key.name.assign(name.begin(), name.end());
    record.version = columns.small();
    record.checksum = static_cast<std::uint32_t>(columns.integer());
    const auto data = columns.blob();
    record.data.assign(data.begin(), data.end());
    return record;
}

/// The `size` bytes that start in `cell` and go on through overflow pages, or as many as are there.
Bytes row_bytes(const Database& file, std::size_t page_size, ByteReader cell, std::size_t size) {
    const std::size_t most = page_size - 35;
    const std::size_t least = (page_size - 12) * 32 / 255 - 23;
    const std::size_t fitted = size <= most ? size : least + (size - least) % (page_size - 4);
    const auto local = cell.bytes(fitted <= most ? fitted : least);
    Bytes row(local.begin(), local.end());
    Bytes page(page_size);
    std::set<std::uint64_t> visited{0};
    for (std::uint64_t next = big_endian(cell.bytes(4)); row.size() < size && visited.insert(next).second;) {
        if (!file.read_raw(static_cast<std::int64_t>((next - 1) * page_size), page)) break;
        row.insert(row.end(), page.begin() + 4, page.end());
        next = big_endian(std::span(page).first(4));
    }
    return row;
}

}  // namespace

std::map<std::int64_t, Record> salvage_rows(Database& file, const std::set<std::int64_t>& wanted) {
    std::map<std::int64_t, Record> found;
    if (wanted.empty()) return found;
    const std::int64_t page_size = file.first_value("PRAGMA page_size");
    Bytes page(page_size);
    for (std::int64_t offset = page_size; file.read_raw(offset, page); offset += page_size) {
        if (page[0] != table_leaf) continue;
        ByteReader pointers(page);
        pointers.bytes(leaf_header_bytes);
        for (std::uint64_t left = big_endian(std::span(page).subspan(3, 2)); left > 0 && !pointers.overrun();
             --left) {
            ByteReader cell(page);
            cell.bytes(big_endian(pointers.bytes(2)));
            const std::uint64_t size = varint(cell);
            const auto number = static_cast<std::int64_t>(varint(cell));
            if (size > max_row_bytes || !wanted.contains(number)) continue;
            Record record = record_of(row_bytes(file, page.size(), cell, size));
            if (intact(record)) found[number] = std::move(record);
        }
    }
    return found;
}

}  // namespace karst::save
