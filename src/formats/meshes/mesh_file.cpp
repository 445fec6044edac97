// The public entry to mesh export. It meshes everything into a spool on the disk, has the format's writer
// read that back, and then commits all the files together.
#include "karst/formats/mesh_file.h"

#include "core/fail.h"
#include "core/ranges.h"
#include "formats/meshes/writers/writers.h"
#include "formats/text.h"
#include "voxel/cells.h"

namespace karst::meshes {

Result<> Outputs::add(const std::string& name, std::span<const std::byte> bytes) {
    const std::filesystem::path& path = written_.side_files.emplace_back(path_.parent_path() / name);
    return rule_.check(path).and_then([&] { return files_.add(path, bytes); });
}

Result<WrittenMesh> Outputs::commit() {
    return files_.commit(std::bind_front(&OutputRule::check, &rule_)).map([&] { return written_; });
}

}  // namespace karst::meshes

namespace karst {
namespace {

struct Format {
    std::string_view extension;
    Result<> (*write)(meshes::Assembly&, StagedFile&, meshes::Outputs&);
};

/// By `MeshFormat`.
constexpr std::array<Format, 4> formats{{{".glb", meshes::write_glb},
                                         {".obj", meshes::write_obj},
                                         {".ply", meshes::write_ply},
                                         {".stl", meshes::write_stl}}};

/// Checks the options and the path before the long work of meshing.
Result<> check(const std::filesystem::path& path, const MeshContent& content, const MeshFileOptions& options,
               const OutputRule& rule) {
    const double rate = content.frames_per_second;
    const Result<> in_range =
        first_failure({rate == 0 ? Result<>() : check_range("the frame rate", rate, 0.001, 1000),
                       check_range("the scale", options.scale, 1e-6, 1e6),
                       check_range("simplify", options.simplify, 0, chunk_side)});
    if (!in_range) return tl::unexpected(in_file(path, in_range.error()));
    for (const Mesher mesher : {options.mesher, options.model_mesher}) {
        if (mesher != Mesher::blocks && mesher != Mesher::smooth)
            return fail_on(path, ErrorCode::invalid_argument, "the mesher must be blocks or smooth");
    }
    return check_mesh_path(path, rule);
}

}  // namespace

Result<MeshFormat> mesh_format_of(const std::filesystem::path& path) {
    const std::string extension = lower_case(path.extension().string());
    const auto* const found = std::ranges::find(formats, extension, &Format::extension);
    if (found == formats.end())
        return fail_on(path, ErrorCode::wrong_format, "a mesh's name must end in .glb, .obj, .ply or .stl");
    return static_cast<MeshFormat>(found - formats.begin());
}

Result<> check_mesh_path(const std::filesystem::path& path, const OutputRule& rule) {
    const Result<MeshFormat> format = mesh_format_of(path);
    if (!format) return pass_on(format);
    Result<> allowed = rule.check(path);
    if (allowed && format == MeshFormat::obj)
        allowed = rule.check(path.parent_path() / meshes::mtl_name_of(path));
    return allowed;
}

VoxelSource VoxelSource::of(Volume volume) {
    VoxelSource source{.extent = {}};
    for (const ChunkPos position : volume.chunk_positions()) {
        source.extent.push_back(Box::cube(voxel_at(position), chunk_side));
        source.has_distances = source.has_distances || !volume.chunk(position).nearness.is(0);
    }
    source.read = [all = std::move(volume)](const Box& box) -> Result<Volume> {
        Volume part;
        for_each_cell(box, chunk_side,
                      [&](VoxelPos p) { part.set_chunk(chunk_of(p), all.chunk(chunk_of(p))); });
        return part;
    };
    return source;
}

Result<WrittenMesh> write_mesh(const std::filesystem::path& path, const MeshContent& content,
                               const MeshFileOptions& options) {
    const Result<MeshFormat> format = mesh_format_of(path);
    if (!format) return pass_on(format);
    const OutputRule plain(options.replace ? OutputRule::Replace::anything : OutputRule::Replace::nothing);
    const OutputRule& rule = options.rule != nullptr ? *options.rule : plain;
    if (const Result<> checked = check(path, content, options, rule); !checked) return pass_on(checked);

    MeshFileOptions settled = options;
    settled.watertight = options.watertight || *format == MeshFormat::stl;
    settled.z_up = options.z_up.value_or(*format == MeshFormat::stl);
    const bool animated = *format == MeshFormat::glb && content.frames_per_second > 0;
    Result<meshes::Assembly> assembly = meshes::assemble(path, content, settled, animated);
    if (!assembly) return pass_on(assembly);

    meshes::Outputs outputs(path, rule);
    Result<StagedFile> file = outputs.create_main();
    if (!file) return pass_on(file);
    Result<> written = formats[static_cast<int>(*format)].write(*assembly, *file, outputs);
    if (written) written = assembly->spool.status();
    if (written) written = file->close();
    if (!written) return pass_on(written);
    return outputs.commit();
}

}  // namespace karst
