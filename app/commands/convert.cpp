// `karst convert`: loads any input, and writes it through `io::write` as a saved world, a .vox file, a
// schematic or a mesh.
#include <fmt/format.h>

#include "batch.h"
#include "input.h"
#include "karst/io/export.h"
#include "terminal.h"
#include "values.h"

namespace karst::app {
namespace {

struct ConvertOptions {
    InputOptions input;
    std::optional<Mesher> mesher;
    MeshFileOptions mesh;
    double frames_per_second = io::ExportOptions().frames_per_second;
    std::string mesh_option;  ///< The last that was given of those that only meshes have.
};

void check_usage(const ConvertOptions& options) {
    const std::string& output = options.input.output;
    if (or_usage_error(io::output_kind_of(output)) != io::OutputKind::mesh && !options.mesh_option.empty())
        throw UsageError(fmt::format("{} is for meshes, and {} is voxels", options.mesh_option, output));
}

/// Adds the options that answer an error of the export.
Error with_export_advice(Error error, const ConvertOptions& options) {
    if (error.code != ErrorCode::too_large || error.path != options.input.output)
        return with_advice(std::move(error));
    error.message += "; --region takes a part";
    if (mesh_format_of(options.input.output) == MeshFormat::stl && options.mesh.origin == MeshOrigin::keep)
        error.message += ", and --origin center moves it to the origin";
    return error;
}

io::ExportReport write_with_progress(io::Input& input, const ConvertOptions& options, const OutputRule& rule,
                                     JobSystem* jobs) {
    ProgressLine line("Meshing");
    io::ExportOptions target{.rule = &rule,
                             .region = options.input.region,
                             .mesher = options.mesher,
                             .mesh = options.mesh,
                             .frames_per_second = options.frames_per_second};
    if (options.input.frame_given) target.frame = options.input.frame;
    // The option describes a mesh that is read, and an STL that is written. It turns other meshes only if it
    // would otherwise do nothing.
    const bool reads_mesh = input.file && input.file->kind == FileKind::mesh;
    const Result<MeshFormat> format = mesh_format_of(options.input.output);
    if (format == MeshFormat::stl || (format != MeshFormat::glb && !reads_mesh))
        target.mesh.z_up = options.input.reading.z_up;
    target.mesh.jobs = jobs;
    target.mesh.progress = [&](float done) {
        line.show(done);
        return true;
    };
    Result<io::ExportReport> written = io::write(options.input.output, input, target);
    if (!written) throw Exception(with_export_advice(written.error(), options));
    return std::move(*written);
}

void convert(const ConvertOptions& options, const OutputRule& rule) {
    InputOptions from = options.input;
    from.converts = true;
    from.up_fits_output = mesh_format_of(from.output).value_or(MeshFormat::glb) != MeshFormat::glb;
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(from.threads);
    io::Input input = load_input(from, jobs.get());
    const bool recovered = input.world && input.kind == io::InputKind::save && input.world->unsaved();
    if (from.recover && !recovered) note(from.path + ": it has no unsaved work to recover");
    const io::OutputKind kind = must(io::output_kind_of(from.output));
    if (kind != io::OutputKind::save) check_that_it_ends(input, from);

    const io::ExportReport report = write_with_progress(input, options, rule, jobs.get());
    std::ranges::for_each(report.notes, note);
    std::ranges::for_each(report.warnings, warn);
    if (input.world) warn_of_problems(*input.world);
}

void run_convert(Batch batch, ConvertOptions options) {
    if (batch.output.empty()) {
        if (batch.inputs.size() < 2)
            throw UsageError("name the output after the input (see 'karst convert --help')");
        batch.output = batch.inputs.back();
        batch.inputs.pop_back();
    }
    batch.run(
        options.input,
        {.default_extension = ".karst",
         .replaces = OutputRule::Replace::nothing,
         .also_reads = {},
         .check_usage = [&] { check_usage(options); },
         .check_outputs = [&](const OutputRule& rule) { must(io::check_output(options.input.output, rule)); },
         .work = std::bind_front(convert, std::cref(options))});
}

OptionGroup mesh_options(ConvertOptions& options) {
    using Text = const std::string&;
    MeshFileOptions& mesh = options.mesh;
    OptionGroup group{
        "Meshes",
        {{"--mesher", "blocks|smooth", "Default: smooth for a smooth scene, and blocks for all else",
          [&](Text text) {
              options.mesher = parse_choice(text, "blocks|smooth") == 0 ? Mesher::blocks : Mesher::smooth;
              options.input.smooth = options.mesher == Mesher::smooth;
          }},
         {"--origin", "keep|bottom|center",
          "Default: keep the world's. Or the middle of the mesh's underside, or of its box",
          [&](Text text) {
              mesh.origin = static_cast<MeshOrigin>(parse_choice(text, "keep|bottom|center"));
          }},
         {"--scale", "X", "The side of a voxel in the file; 1 by default",
          [&](Text text) { mesh.scale = parse_number(text, 1e-6, 1e6); }},
         {"--fps", "N", "Frames a second of the animations in a .glb; 10 by default",
          [&](Text text) { options.frames_per_second = parse_number(text, 0.001, 1000); }},
         {"--watertight", "", "One closed skin, with no T-junctions; always for .stl",
          [&](Text) { mesh.watertight = true; }},
         {"--simplify", "VOXELS",
          "Fewer triangles, for a surface that moves by about this much; try 0.25 if smooth, 1 if blocks",
          [&](Text text) { mesh.simplify = static_cast<float>(parse_number(text, 0, chunk_side)); }}}};
    return group.noting([&](const Option& option, Text) { options.mesh_option = option.names; });
}

}  // namespace

Command convert_command() {
    const auto options = std::make_shared<ConvertOptions>();
    const auto batch = std::make_shared<Batch>();
    using Text = const std::string&;
    const OptionGroup own{
        "Options",
        {{"FILES...", "FILE",
          fmt::format("The inputs, and then the output: a folder, or a {} file.\nAn input: {}",
                      io::output_formats, input_kinds),
          [=](Text text) { batch->inputs.push_back(text); }},
         {"-o,--output", "FILE", "The output, if it is not the last of FILES",
          [=](Text text) { batch->output = text; }},
         {"--to", "FORMAT", "For a folder: karst (default), vox, schem, glb, obj, ply or stl",
          [=](Text text) { batch->choose_format(text, "karst|vox|schem|glb|obj|ply|stl"); }},
         {"--recover", "", "Include the unsaved work of a .karst input, which also keeps it",
          [=](Text) { options->input.recover = true; }},
         {"--force", "", "Replace the output if it exists", [=](Text) { batch->force = true; }}}};
    return {
        "convert",
        "Save any input as a world that can be edited, a MagicaVoxel file, a Minecraft schematic or a mesh",
        "Examples:\n  karst convert demo home.karst\n  karst convert castle.vox castle.glb --origin "
        "bottom --scale 0.1\n"
        "  karst convert demo hills.stl --region -128,-16,-128,128,192,128 --mesher smooth\n"
        "  karst convert statue.glb statue.vox --resolution 200 --fill\n"
        "  karst convert builds/*.schem models/ --to vox",
        {own, input_options(options->input), reading_options(options->input), mesh_options(*options)},
        [=] { run_convert(*batch, *options); }};
}

}  // namespace karst::app
