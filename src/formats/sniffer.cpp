// Tries magic numbers first, then the signatures of formats that Karst cannot read, so that the error can
// name them, then weaker signs in the content, and last the extension.
#include "formats/sniffer.h"

#include <array>
#include <optional>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/minecraft/files/gzip.h"
#include "formats/pictures/picture_decoder.h"
#include "formats/readers.h"
#include "formats/text.h"
#include "formats/triangles/mesh_readers.h"
#include "formats/vox/vox_reader.h"

namespace karst {
namespace {

using namespace std::string_view_literals;
using Bytes = std::span<const std::uint8_t>;

struct LookAlike {
    std::string_view magic, what, advice;
};

constexpr std::string_view as_voxels = "export it as .vox or .qb", as_mesh = "export it as .glb or .obj",
                           as_png = "save it as a PNG", unpack = "unpack it first";

constexpr std::array<LookAlike, 20> look_alikes{{
    {"Kvxl", "a Voxlap KV6 model", as_voxels},
    {"QB 2", "a Qubicle tree (.qbt)", as_voxels},
    {"QBCL", "a Qubicle project (.qbcl)", as_voxels},
    {"VXM", "a VoxEdit model", as_voxels},
    {"Kaydara FBX", "an FBX scene", as_mesh},
    {"; FBX", "an FBX scene", as_mesh},
    {"BLENDER", "a Blender project", as_mesh},
    {"\xFF\xD8\xFF", "a JPEG picture", as_png},
    {"GIF8", "a GIF picture", as_png},
    {"II*\0"sv, "a TIFF picture", as_png},
    {"MM\0*"sv, "a TIFF picture", as_png},
    {"\x76\x2F\x31\x01", "an OpenEXR picture", as_png},
    {"PK\x03\x04", "a zip archive", unpack},
    {"Rar!", "a RAR archive", unpack},
    {"7z\xBC\xAF", "a 7-Zip archive", unpack},
    {"SQLite format 3", "an SQLite database, such as a saved world", "open it as a world"},
    {"version https://git-lfs", "a Git LFS pointer", "run 'git lfs pull' to get the real file"},
    {"<!DOCTYPE html", "a web page", "download the file itself"},
    {"<!doctype html", "a web page", "download the file itself"},
    {"<html", "a web page", "download the file itself"},
}};

/// Three sizes, a byte for each cell, and a palette of 768 bytes.
bool is_voxlap(Bytes start, std::uint64_t size) {
    ByteReader in(start);
    const std::array<std::uint64_t, 3> sides{in.u32(), in.u32(), in.u32()};
    return std::ranges::max(sides) <= 4096 && size == 12 + sides[0] * sides[1] * sides[2] + 768;
}

/// A compound with a name of ordinary length, and then a tag.
bool is_plain_nbt(Bytes start) {
    if (start.size() < 4 || start[0] != 10 || start[1] != 0) return false;
    const std::size_t first = 3 + start[2];
    return first + 1 < start.size() && start[first] >= 1 && start[first] <= 12 && start[first + 1] < 4;
}

/// Bedrock's NBT is little-endian, so the length of its first name looks vast.
bool is_bedrock_nbt(Bytes start) {
    return start.size() >= 7 && start[0] == 10 && start[1] == 0 && start[2] == 0 && start[3] <= 12 &&
           start[4] != 0 && start[5] == 0 && start[6] >= 'A';
}

void refuse_look_alikes(Bytes start, std::string_view text, std::uint64_t size) {
    const std::string_view raw = ByteReader(start).text(start.size());
    for (const LookAlike& other : look_alikes) {
        if (raw.starts_with(other.magic) || text.starts_with(other.magic))
            throw_error(ErrorCode::wrong_format, "it is {}, which Karst cannot read; {}", other.what,
                        other.advice);
    }
    if (is_voxlap(start, size))
        throw_error(ErrorCode::wrong_format, "it is a Voxlap or SLAB6 .vox, not a MagicaVoxel one; {}",
                    as_voxels);
}

bool is_obj(std::string_view text) {
    constexpr std::array keywords{"v"sv, "vt"sv, "vn"sv, "f"sv, "o"sv, "g"sv, "s"sv, "mtllib"sv, "usemtl"sv};
    while (!text.empty()) {
        std::string_view line = take_until(text, '\n');
        const std::string_view first = take_word(line);
        if (!first.empty() && !first.starts_with('#'))
            return std::ranges::count(keywords, first) > 0 && !trimmed(line).starts_with('=');
    }
    return false;
}

std::optional<InputFormat> by_weak_signs(Bytes start, std::string_view text) {
    if (is_bedrock_nbt(start) || (is_gzip(start) && is_bedrock_nbt(gunzip_start(start, 8).bytes)))
        return InputFormat::mcstructure;
    if (is_qb(start)) return InputFormat::qb;
    if (is_gzip(start) || is_plain_nbt(start)) return InputFormat::nbt;
    if (is_obj(text)) return InputFormat::obj;
    const std::string_view word = take_word(text);
    if (word.starts_with('{')) return InputFormat::gltf;
    if (lower_case(word) == "solid") return InputFormat::stl;
    return std::nullopt;
}

}  // namespace

InputFormat sniff(Bytes start, std::uint64_t size, std::string_view extension) {
    if (start.empty()) throw_error(ErrorCode::wrong_format, "the file is empty");
    const std::string_view magic = ByteReader(start).text(4);
    if (magic == vox_magic) return InputFormat::vox;
    if (magic == "GOX ") return InputFormat::gox;
    if (magic == "MTSM") return InputFormat::mts;
    if (magic == "#bin") return InputFormat::binvox;
    if (magic == "ply\n" || magic == "ply\r") return InputFormat::ply;
    if (magic == "glTF") return InputFormat::gltf;
    if (is_png(start)) return InputFormat::png;
    if (triangles::is_binary_stl(start, size) && size > 84) return InputFormat::stl;
    const std::string whole_text = plain_text(start);
    const std::string_view text =
        std::string_view(whole_text)
            .substr(std::min(whole_text.find_first_not_of(" \t\n"), whole_text.size()));
    refuse_look_alikes(start, text, size);
    if (const std::optional<InputFormat> format = by_weak_signs(start, text)) return *format;
    if (extension == ".stl") return InputFormat::stl;
    if (extension == ".obj" && text.find('\0') == std::string_view::npos) return InputFormat::obj;
    if (extension == ".mca" || extension == ".mcr")
        throw_error(
            ErrorCode::wrong_format,
            "it is a region of a Minecraft world, which Karst cannot read; export the build as a schematic");
    if (extension == ".vox")
        throw_error(ErrorCode::wrong_format, "not a MagicaVoxel file: it does not start with '{}'",
                    vox_magic);
    throw_error(
        ErrorCode::wrong_format,
        "its content is of no format that Karst reads: .vox, .qb, .schem, .schematic, .litematic, .nbt, "
        ".png, .glb, .gltf, .obj or .stl");
}

}  // namespace karst
