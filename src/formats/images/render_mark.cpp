// The mark is a CRC-32 of the whole file, taken while the mark's own digits are zero, and written as ten
// decimal digits.
#include "formats/images/render_mark.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cassert>
#include <fstream>
#include <span>

#include "core/file.h"

namespace karst {
namespace {

constexpr std::size_t mark_digits = 10;
/// Only a PNG render may be larger: 2^26 pixels of four floats, with room for headers.
constexpr std::size_t largest_render = (std::size_t{1} << 30) + (1 << 24);
/// A PNG chunk is its length, this, the mark, and the CRC of all but the length. Ours follows IHDR.
constexpr std::string_view png_chunk_start("tEXtSoftware\0", 13);
constexpr std::size_t png_chunk_at = 33;
/// The start of a PNG that holds all of that chunk.
constexpr std::size_t png_head_size = 128;

std::string_view as_text(const FileBytes& file) {
    return {reinterpret_cast<const char*>(file.data()), file.size()};
}

/// Where the mark's digits start, or 0 if there is no mark.
std::size_t digits_at(std::string_view file) {
    const std::string_view blank = file.starts_with("PF\n") ? blank_pfm_mark : blank_mark;
    const std::string_view prefix = blank.substr(0, blank.size() - mark_digits);
    // An atlas has its mark last, after the names that the user chose.
    const std::size_t found = file.starts_with('{') ? file.rfind(prefix) : file.find(prefix);
    return found != std::string_view::npos && file.size() - found >= blank.size() ? found + prefix.size() : 0;
}

void put_big_endian(std::span<std::uint8_t> into, uLong value) {
    for (std::size_t i = 0; i < 4; ++i) into[i] = static_cast<std::uint8_t>(value >> (24 - 8 * i));
}

void set_digits(FileBytes& file, std::size_t at, std::string_view digits) {
    const std::span bytes(file);
    std::ranges::copy(digits, bytes.subspan(at).begin());
    const std::size_t start = png_chunk_at + 4;
    const std::size_t end = start + png_chunk_start.size() + blank_mark.size();
    if (as_text(file).starts_with("\x89PNG") && at + mark_digits == end && file.size() >= end + 4)
        put_big_endian(bytes.subspan(end), crc32_z(0, &file[start], end - start));
}

/// The checksum of the file with a blank mark. It leaves the mark blank.
std::string checksum_of(FileBytes& file, std::size_t at, Mark mark, const std::filesystem::path& name,
                        TailChecksum tail) {
    const std::string stem = name.stem().string();
    const std::string number = mark == Mark::frame ? stem.substr(stem.rfind('-') + 1) : "";
    const uLong seed =
        crc32_z(static_cast<uLong>(mark), reinterpret_cast<const Bytef*>(number.c_str()), number.size());
    set_digits(file, at, std::string(mark_digits, '0'));
    return fmt::format("{:010}", crc32_combine(crc32_z(seed, file.data(), file.size()), tail.crc,
                                               static_cast<z_off_t>(tail.bytes)));
}

TailChecksum checksum_from(const std::filesystem::path& path, std::size_t offset) {
    std::ifstream stream(path, std::ios::binary);
    stream.seekg(static_cast<std::streamoff>(offset));
    TailChecksum tail;
    for (FileBytes block(1 << 16); stream;) {
        stream.read(reinterpret_cast<char*>(block.data()), std::ssize(block));
        tail.add(std::span(block).first(stream.gcount()));
    }
    return tail;
}

}  // namespace

void TailChecksum::add(std::span<const std::uint8_t> more) {
    if (more.empty()) return;  // For a null pointer, zlib would start afresh.
    crc = static_cast<std::uint32_t>(crc32_z(crc, more.data(), more.size()));
    bytes += more.size();
}

void fill_mark(FileBytes& file, Mark mark, const std::filesystem::path& name, TailChecksum tail) {
    if (mark == Mark::none) return;
    const std::size_t at = digits_at(as_text(file));
    assert(at > 0);
    set_digits(file, at, checksum_of(file, at, mark, name, tail));
}

Mark read_mark(const std::filesystem::path& path) {
    Result<FileBytes> file = read_file(path, png_head_size);
    const bool is_png = file && as_text(*file).starts_with("\x89PNG");
    if (!is_png) {
        if (std::error_code error; file_size(path, error) > largest_render) return Mark::none;
        file = read_file(path);
    }
    const std::size_t at = file ? digits_at(as_text(*file)) : 0;
    if (at == 0) return Mark::none;
    const std::string digits(as_text(*file).substr(at, mark_digits));
    const TailChecksum tail = is_png ? checksum_from(path, file->size()) : TailChecksum();
    for (const Mark mark : {Mark::picture, Mark::frame, Mark::normal_map}) {
        if (checksum_of(*file, at, mark, path, tail) == digits) return mark;
    }
    return Mark::none;
}

void add_blank_mark_to_png(FileBytes& png) {
    FileBytes chunk(4);
    put_big_endian(chunk, png_chunk_start.size() - 4 + blank_mark.size());
    for (const std::string_view part : {png_chunk_start, blank_mark, std::string_view("CRC.")})
        chunk.insert(chunk.end(), part.begin(), part.end());
    png.insert(png.begin() + png_chunk_at, chunk.begin(), chunk.end());
}

}  // namespace karst
