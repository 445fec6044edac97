#include <fmt/format.h>

#include "batch.h"
#include "export.h"
#include "input.h"
#include "terminal.h"
#include "values.h"
#include "vox_export.h"

namespace karst::app {
namespace {

struct ConvertOptions {
    InputOptions input;
    bool force = false;
    std::optional<Mesher> mesher;
    MeshFileOptions mesh;
    std::string mesh_option;  ///< The last that was given of those that only meshes have.
};

/// Only glTF has a hierarchy. Elsewhere, and for one skin or a region, a file's models become one volume.
MeshContent content_of_file(Input& input, ModelSet& set, const ConvertOptions& options) {
    const std::string name = std::filesystem::path(options.input.path).stem().string();
    if (mesh_format_of(options.input.output) != MeshFormat::glb || options.mesh.watertight ||
        options.input.region) {
        return {.terrain = VoxelSource::of(input.flattened),
                .terrain_name = name,
                .materials = set.materials,
                .textures = input.scene.textures,
                .region = options.input.region.value_or(Box::world())};
    }
    MeshContent content{.textures = input.scene.textures,
                        .frame = std::min(options.input.frame, set.frame_count() - 1)};
    must(content.models.place({.model = must(content.models.add(std::move(set))), .name = name}));
    return content;
}

std::vector<std::string> convert_file_to_mesh(Input& input, VoxelFile& file, const ConvertOptions& options,
                                              ExportOptions target) {
    if (const int frames = file.content.frame_count(); frames > 1 && !options.input.frame_given)
        note(fmt::format("{}: a mesh has only the first of its {} frames; --frame picks another",
                         options.input.path, frames));
    target.mesh.model_mesher = options.mesher.value_or(Mesher::blocks);
    return export_mesh(content_of_file(input, file.content, options), target);
}

void warn_of_flattening(const ModelSet& set, const ConvertOptions& options) {
    if (set.frame_count() > 1)
        warn(fmt::format("only frame {} is kept; a scene can place the animation as a model",
                         options.input.frame));
    const bool hides = std::ranges::any_of(set.nodes, &ModelNode::hidden);
    if (const std::size_t shown = must(set.instances(options.input.frame)).size(); shown > 1 || hides)
        note(fmt::format("{}: its models become one volume, without their names{}", options.input.path,
                         hides ? " or the hidden ones" : ""));
}

/// Whether a file's models, names and frames go into the output as they are.
bool keeps_hierarchy(const ConvertOptions& options) {
    return extension_of(options.input.output) == ".vox" && !options.input.region &&
           !options.input.frame_given;
}

std::vector<std::string> convert_file_to_vox(Input& input, const VoxelFile& file,
                                             const ConvertOptions& options) {
    const std::string& output = options.input.output;
    std::vector<std::string> warnings;
    if (keeps_hierarchy(options)) {
        warnings =
            must(write_vox(output, file.content,
                           {.replace = options.force, .textures = file.textures, .canvases = file.canvases}));
    } else {
        warn_of_flattening(file.content, options);
        warnings =
            export_vox(output, input.volume(options.input), input.scene,
                       options.input.region.value_or(Box::world()), options.input.frame, options.force);
    }
    for (std::string& warning : warnings) warning.insert(0, output + ": ");
    return warnings;
}

std::vector<std::string> convert_file(Input& input, VoxelFile file, const ConvertOptions& options,
                                      ExportOptions target) {
    if (!file.left_out.empty())
        note(fmt::format("{}: left out {}", options.input.path, fmt::join(file.left_out, "; ")));
    if (mesh_format_of(target.path)) return convert_file_to_mesh(input, file, options, target);
    if (extension_of(target.path) == ".vox") return convert_file_to_vox(input, file, options);
    warn_of_flattening(file.content, options);
    file = {};  // For its memory.
    World world = must(World::create(input.volume(options.input), input.scene), options.input.path + ": ");
    target.region.reset();
    return export_world(world, target);
}

std::vector<std::string> convert_world(Input& input, World& world, const ConvertOptions& options,
                                       ExportOptions target) {
    if (extension_of(target.path) != ".karst") {
        input.check_that_it_ends(options.input);
    } else if (target.region && !input.saved) {
        // A scene has no edits, so its shape can be cut, at no cost whatever the region's size.
        for (const std::string& line : drop_models_outside(*target.region, input.scene.models)) warn(line);
        input.scene.shape = intersect(input.scene.shape, shape_of(*target.region));
        world = must(World::create(input.scene), options.input.path + ": ");
        target.region.reset();
    }
    std::vector<std::string> warnings = export_world(world, target);
    warn_of_problems(world);
    return warnings;
}

void check_usage(const ConvertOptions& options) {
    const std::string& output = options.input.output;
    check_output_name(output);
    if (!mesh_format_of(output) && !options.mesh_option.empty())
        throw UsageError(fmt::format("{} is for meshes, and {} is voxels", options.mesh_option, output));
}

void convert(const ConvertOptions& options, const OutputRule& rule) {
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(options.input.threads);
    Input input = load_input(options.input, jobs.get(), !keeps_hierarchy(options));
    if (options.input.recover && !(input.world && input.saved && input.world->unsaved()))
        note(options.input.path + ": it has no unsaved work to recover");
    must(check_export(options.input.output, rule));  // The files that the input reads are known by now.
    std::vector<std::string> warnings;
    try {
        ProgressLine line("Meshing");
        ExportOptions target{options.input.output, rule,           options.force, options.input.region,
                             options.input.frame,  options.mesher, options.mesh};
        target.mesh.jobs = jobs.get();
        target.mesh.progress = [&](float done) {
            line.show(done);
            return true;
        };
        if (input.file) warnings = convert_file(input, std::move(*input.file), options, target);
        if (input.world) warnings = convert_world(input, *input.world, options, target);
    } catch (const UsageError&) {
        throw;
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(with_option(error.what()));
    }
    for (const std::string& warning : warnings) warn(with_option(warning));
}

void run_convert(Batch batch, ConvertOptions options) {
    if (batch.output.empty()) {
        if (batch.inputs.size() < 2)
            throw UsageError("name the output after the input (see 'karst convert --help')");
        batch.output = batch.inputs.back();
        batch.inputs.pop_back();
    }
    options.force = batch.force;
    batch.run(
        options.input,
        {.default_extension = ".karst",
         .replaces = OutputRule::Replace::nothing,
         .also_reads = {},
         .check_usage = [&] { check_usage(options); },
         .check_outputs = [&](const OutputRule& rule) { must(check_export(options.input.output, rule)); },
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
                      output_formats, input_kinds),
          [=](Text text) { batch->inputs.push_back(text); }},
         {"-o,--output", "FILE", "The output, if it is not the last of FILES",
          [=](Text text) { batch->output = text; }},
         {"--to", "FORMAT", "For a folder: karst (default), vox, glb, obj, ply or stl",
          [=](Text text) { batch->choose_format(text, "karst|vox|glb|obj|ply|stl"); }},
         {"--recover", "", "Include the unsaved work of a .karst input, which also keeps it",
          [=](Text) { options->input.recover = true; }},
         {"--force", "", "Replace the output if it exists", [=](Text) { batch->force = true; }}}};
    return {"convert",
            "Save any input as a world that can be edited, a MagicaVoxel file or a mesh",
            "Examples:\n  karst convert demo home.karst\n  karst convert castle.vox castle.glb --origin "
            "bottom --scale 0.1\n"
            "  karst convert demo hills.stl --region -128,-16,-128,128,192,128 --mesher smooth\n"
            "  karst convert statue.glb statue.vox --resolution 200 --fill\n"
            "  karst convert builds/*.schem models/ --to vox",
            {own, input_options(options->input), reading_options(options->input), mesh_options(*options)},
            [=] { run_convert(*batch, *options); }};
}

}  // namespace karst::app
