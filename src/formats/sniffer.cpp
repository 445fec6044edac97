// Tries magic numbers first, then the signatures of formats that Karst cannot read, so that the error can
// name them, then weaker signs in the content, and last the extension.
#include "formats/sniffer.h"

#include <array>
#include <optional>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/foreign_formats.h"
#include "formats/grids/gox_project.h"
#include "formats/minecraft/files/gzip.h"
#include "formats/numbers.h"
#include "formats/pictures/picture_decoder.h"
#include "formats/readers.h"
#include "formats/text.h"
#include "formats/triangles/mesh_readers.h"
#include "formats/vox/vox_reader.h"

namespace karst {
namespace {

using namespace std::string_view_literals;
using Bytes = std::span<const std::uint8_t>;

/// The first line that is not blank, with no byte order mark, whatever the line endings.
std::string_view first_line_of(Bytes start) {
    std::string_view raw = ByteReader(start).text(start.size());
    while (raw.starts_with("\xEF\xBB\xBF")) raw.remove_prefix(3);
    raw.remove_prefix(std::min(raw.find_first_not_of(" \t\r\n"), raw.size()));
    return trimmed(raw.substr(0, raw.find_first_of("\r\n")));
}

std::optional<InputFormat> by_magic(Bytes start) {
    const std::string_view magic = ByteReader(start).text(4);
    if (magic == vox_magic) return InputFormat::vox;
    if (magic == gox::magic) return InputFormat::gox;
    if (magic == "MTSM") return InputFormat::mts;
    if (magic == "glTF") return InputFormat::gltf;
    if (is_png(start)) return InputFormat::png;
    std::string_view line = first_line_of(start);
    if (line == "ply" || line == "PLY") return InputFormat::ply;
    // An OBJ may start with a comment that has the same first word.
    if (take_word(line) == "#binvox" && parse_number<int>(line)) return InputFormat::binvox;
    return std::nullopt;
}

/// A binary STL's title may be anything. Some have bytes after their triangles, and then the name must say
/// so.
bool holds_stl_triangles(Bytes start, std::uint64_t size, std::string_view extension) {
    ByteReader in(start);
    in.bytes(80);
    const std::uint64_t count = in.u32();
    return count > 0 &&
           (extension == ".stl" ? 84 + 50 * count <= size : triangles::is_binary_stl(start, size));
}

/// A compound with a name of ordinary length, and then a tag.
bool is_plain_nbt(Bytes start) {
    if (start.size() < 4 || start[0] != 10 || start[1] != 0) return false;
    const std::size_t first = 3 + start[2];
    return first + 1 < start.size() && start[first] >= 1 && start[first] <= 12 && start[first + 1] < 4;
}

/// Bedrock's NBT is little-endian, so the length of its first name looks vast.
bool is_bedrock_nbt(Bytes start) {
    return start.size() >= 7 && start[0] == 10 && start[1] == 0 && start[2] == 0 && start[3] >= 1 &&
           start[3] <= 12 && start[4] != 0 && start[5] == 0 && start[6] >= 'A';
}

/// What is neither known nor foreign goes to the reader of NBT, whose error says what is wrong with it.
InputFormat by_gzip_content(Bytes start, std::string_view extension) {
    const Unpacked inner = gunzip_start(start, 16);
    if (is_bedrock_nbt(inner.bytes)) return InputFormat::mcstructure;
    if (inner.bytes.empty() || inner.bytes[0] == 10) return InputFormat::nbt;
    const std::optional<InputFormat> format = by_magic(inner.bytes);
    if (format == InputFormat::gox) return InputFormat::gox;
    refuse_foreign_content(inner.bytes, inner.bytes.size(), extension);
    refuse_foreign_extension(format ? ".gz" : extension);
    return InputFormat::nbt;
}

bool is_obj(std::string_view text) {
    constexpr std::array keywords{"v"sv, "vt"sv, "vn"sv, "f"sv, "o"sv, "g"sv, "s"sv, "mtllib"sv, "usemtl"sv};
    while (!text.empty()) {
        std::string_view line = take_until(text, '\n');
        if (line.find('\0') != std::string_view::npos) return false;
        const std::string_view first = take_word(line);
        if (!first.empty() && !first.starts_with('#'))
            return std::ranges::count(keywords, first) > 0 && !trimmed(line).starts_with('=');
    }
    return false;
}

/// Other programs keep their projects in JSON too, so a foreign extension counts unless a key of glTF's
/// shows.
InputFormat by_json_keys(std::string_view text, std::string_view extension) {
    const auto has = [&](std::string_view key) { return text.find(key) != std::string_view::npos; };
    if (!has("\"asset\"") && !has("\"accessors\"") && !has("\"buffers\"") && !has("\"nodes\""))
        refuse_foreign_extension(has("\"model_format\"") && extension != ".gltf" ? ".bbmodel" : extension);
    return InputFormat::gltf;
}

std::optional<InputFormat> by_text(Bytes start, std::string_view extension) {
    const std::string text = plain_text(start);
    if (is_obj(text)) return InputFormat::obj;
    std::string_view rest = text;
    const std::string_view word = take_word(rest);
    // A binary file may start with a brace, as part of a small number.
    if (word.starts_with('{') && text.find('\0') > 8) return by_json_keys(text, extension);
    if (lower_case(word) == "solid" || extension == ".stl") return InputFormat::stl;
    if (extension == ".obj" && text.find('\0') == std::string::npos) return InputFormat::obj;
    return std::nullopt;
}

}  // namespace

InputFormat sniff(Bytes start, std::uint64_t size, std::string_view extension) {
    if (start.empty()) throw_error(ErrorCode::wrong_format, "the file is empty");
    if (const std::optional<InputFormat> format = by_magic(start)) return *format;
    if (holds_stl_triangles(start, size, extension)) return InputFormat::stl;
    refuse_foreign_content(start, size, extension);
    if (is_gzip(start)) return by_gzip_content(start, extension);
    if (is_bedrock_nbt(start)) return InputFormat::mcstructure;
    if (is_qb(start)) return InputFormat::qb;
    if (is_plain_nbt(start)) return InputFormat::nbt;
    refuse_foreign_grid(start, size);
    if (const std::optional<InputFormat> format = by_text(start, extension)) return *format;
    refuse_foreign_extension(extension);
    if (extension == ".vox")
        throw_error(ErrorCode::wrong_format, "not a MagicaVoxel file: it does not start with '{}'",
                    vox_magic);
    throw_error(ErrorCode::wrong_format,
                "its content is of no format that Karst reads: .vox, .qb, .gox, .binvox, .schem, .schematic, "
                ".litematic, .nbt, .mcstructure, .mts, .png, .glb, .gltf, .obj, .ply or .stl");
}

}  // namespace karst
