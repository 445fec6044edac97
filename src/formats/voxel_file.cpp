// The public entry to all the readers. It sniffs a file's format, calls that format's reader, and turns what
// the reader throws into a `Result`.
#include "karst/formats/voxel_file.h"

#include "core/file.h"
#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/readers.h"
#include "formats/sniffer.h"
#include "formats/text.h"
#include "formats/triangles/mesh_readers.h"
#include "formats/triangles/voxelizer.h"
#include "formats/vox/vox_reader.h"

namespace karst {
namespace {

using Bytes = std::span<const std::uint8_t>;
using Folder = std::optional<std::filesystem::path>;

void check(const ReadOptions& options) {
    if (options.resolution < 1 || options.resolution > ReadOptions::max_resolution)
        throw_error(ErrorCode::invalid_argument, "the resolution is {}, but must be from 1 to {}",
                    options.resolution, ReadOptions::max_resolution);
    if (options.height < 0 || options.height > ReadOptions::max_height)
        throw_error(ErrorCode::invalid_argument, "the height is {}, but must be from 1 to {}", options.height,
                    ReadOptions::max_height);
}

using MeshReader = triangles::TriangleMesh (*)(Bytes, triangles::SideFiles&, VoxelFile&);

VoxelFile decode_mesh(MeshReader read, Bytes bytes, const ReadOptions& options, const Folder& folder) {
    VoxelFile file{.kind = FileKind::mesh};
    triangles::SideFiles side_files(folder, options);
    triangles::voxelize(read(bytes, side_files, file), options, file);
    side_files.add_warnings(file.warnings);
    file.side_files = side_files.paths();
    return file;
}

VoxelFile decode(InputFormat format, Bytes bytes, const ReadOptions& options, const Folder& folder) {
    check(options);
    switch (format) {
        case InputFormat::vox: return must(decode_vox(bytes, options));
        case InputFormat::qb: return decode_qb(bytes);
        case InputFormat::nbt: return minecraft::decode_schematic(bytes, options);
        case InputFormat::gox: return decode_gox(bytes, options);
        case InputFormat::binvox: return decode_binvox(bytes, options);
        case InputFormat::mcstructure: return minecraft::decode_mcstructure(bytes, options);
        case InputFormat::mts: return minecraft::decode_mts(bytes, options);
        case InputFormat::ply: return decode_ply(bytes, options, folder);
        case InputFormat::png: return decode_png_voxels(bytes, options);
        case InputFormat::gltf: return decode_mesh(triangles::read_gltf, bytes, options, folder);
        case InputFormat::obj: return decode_mesh(triangles::read_obj, bytes, options, folder);
        case InputFormat::stl: break;
    }
    // STL has no rule for it, but slicers and CAD programs all have Z up.
    ReadOptions upright = options;
    upright.z_up = options.z_up.value_or(true);
    return decode_mesh(triangles::read_stl, bytes, upright, folder);
}

InputFormat format_of(Bytes start, std::uint64_t size, std::string_view extension) {
    const InputFormat format = sniff(start.first(std::min(start.size(), sniffed_bytes)), size, extension);
    if (size > limits::file_bytes)
        throw_error(ErrorCode::too_large, "it is too large: a file may have up to {} MiB",
                    limits::file_bytes >> 20);
    return format;
}

}  // namespace

Result<VoxelFile> decode_voxel_file(Bytes bytes, const ReadOptions& options) {
    return guarded([&] { return decode(format_of(bytes, bytes.size(), ""), bytes, options, std::nullopt); });
}

Result<VoxelFile> read_voxel_file(const std::filesystem::path& path, const ReadOptions& options) {
    const auto named = [&](const Error& error) { return in_file(path, error); };
    if (options.on_read) options.on_read(path);
    // The start alone turns away a foreign file, which may be huge.
    auto bytes = read_file(path, sniffed_bytes);
    if (!bytes) return pass_on(bytes);
    std::error_code ignored;
    const Result<InputFormat> format = guarded([&] {
                                           const std::uint64_t size = file_size(path, ignored);
                                           const InputFormat found =
                                               format_of(*bytes, size, lower_case(path.extension().string()));
                                           limits::request_memory(options, size);
                                           return found;
                                       }).map_error(named);
    if (!format) return pass_on(format);
    bytes = read_file(path, limits::file_bytes);
    if (!bytes) return pass_on(bytes);
    return guarded([&] { return decode(*format, *bytes, options, path.parent_path() / "."); })
        .map_error(named);
}

}  // namespace karst
