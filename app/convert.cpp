#include <fmt/format.h>

#include "batch.h"
#include "input.h"
#include "karst/save/check.h"
#include "output.h"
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

/// Adds the option that answers a message of the library's.
std::string with_option(const std::string& message) {
    if (message.ends_with("already exists")) return message + "; --force replaces it";
    return message.ends_with("centre the origin") ? message + " with --origin center" : message;
}

void convert_to_mesh(Input& input, const ConvertOptions& options, JobSystem* jobs) {
    input.check_that_it_ends(options.input);
    MeshFileOptions mesh = options.mesh;
    mesh.mesher = options.mesher.value_or(mesher_for(input.scene));
    mesh.replace = options.force;
    mesh.jobs = jobs;
    MeshContent content;
    if (input.file) {
        if (const int frames = input.file->content.frame_count(); frames > 1 && !options.input.frame_given)
            note(fmt::format("{}: a mesh has only the first of its {} frames; --frame picks another",
                             options.input.path, frames));
        content = content_of_file(input, input.file->content, options);
        mesh.model_mesher = mesh.mesher;
    } else if (input.world) {
        content = mesh_content(*input.world, options.input.region.value_or(Box::world()));
        content.frame = options.input.frame;
    }
    const WrittenMesh written = [&] {
        ProgressLine line("Meshing");
        mesh.progress = [&](float done) {
            line.show(done);
            return true;
        };
        Result<WrittenMesh> result = write_mesh(options.input.output, content, mesh);
        if (!result) result.error().message = with_option(result.error().message);
        return must(std::move(result));
    }();
    for (const std::string& warning : written.warnings) warn(with_option(warning));
    if (input.world) warn_of_problems(*input.world);
}

void warn_of_flattening(const Input& input, const ConvertOptions& options) {
    if (!input.file) return;
    const ModelSet& set = input.file->content;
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

void convert_to_vox(Input& input, const ConvertOptions& options) {
    std::vector<std::string> warnings;
    if (input.file && keeps_hierarchy(options)) {
        warnings = must(write_vox(
            options.input.output, input.file->content,
            {.replace = options.force, .textures = input.scene.textures, .canvases = input.file->canvases}));
    } else {
        warnings =
            export_vox(options.input.output, input.volume(options.input, false), input.scene,
                       options.input.region.value_or(Box::world()), options.input.frame, options.force);
        warn_of_flattening(input, options);
    }
    if (input.world) warnings.emplace_back("a .vox keeps no light, camera or generator");
    for (const std::string& warning : warnings) warn(fmt::format("{}: {}", options.input.output, warning));
}

void convert_voxels(Input& input, const ConvertOptions& options) {
    warn_of_flattening(input, options);
    input.file.reset();  // For its memory.
    write_voxels(options.input.output, input.volume(options.input, false), input.scene, options.force);
    if (input.saved)
        warn("a region keeps the voxels and the models, but no smooth surface and no data of a host");
}

void check_output(const ConvertOptions& options) {
    const std::string& output = options.input.output;
    check_output_name(output);
    if (!mesh_format_of(output) && !options.mesh_option.empty())
        throw UsageError(fmt::format("{} is for meshes, and {} is voxels", options.mesh_option, output));
}

void convert(const ConvertOptions& options) {
    std::error_code ignored;
    options.input.check_output();
    if (!options.force && std::filesystem::exists(options.input.output, ignored))
        throw std::runtime_error(options.input.output + ": it already exists; --force replaces it");

    const std::unique_ptr<JobSystem> jobs = make_thread_pool(options.input.threads);
    Input input = load_input(options.input, jobs.get(), !keeps_hierarchy(options));
    if (input.file && !input.file->left_out.empty())
        note(fmt::format("{}: left out {}", options.input.path, fmt::join(input.file->left_out, "; ")));
    if (mesh_format_of(options.input.output)) {
        convert_to_mesh(input, options, jobs.get());
        return;
    }
    if (extension_of(options.input.output) == ".vox") {
        convert_to_vox(input, options);
        return;
    }
    const std::optional<Box> region = options.input.region;
    if (!input.world || (input.saved && region)) {
        convert_voxels(input, options);
        return;
    }
    if (region) input.scene.shape = intersect(input.scene.shape, shape_of(*region));
    World world =
        region ? must(World::create(input.scene), options.input.path + ": ") : std::move(*input.world);
    must(world.save_as(options.input.output, {.replace = options.force}));
    warn_of_problems(world);
    if (input.saved && !must(check_save(options.input.output)).damage.empty())
        warn(options.input.output + ": it has the damaged records of the input; 'karst check' lists them");
}

void run_convert(Batch batch, ConvertOptions options) {
    if (batch.output.empty()) {
        if (batch.inputs.size() < 2)
            throw UsageError("name the output after the input (see 'karst convert --help')");
        batch.output = batch.inputs.back();
        batch.inputs.pop_back();
    }
    const auto check = [&] {
        check_output(options);
        options.input.replaces_obj = options.force && extension_of(options.input.output) == ".obj";
    };
    batch.run(options.input, ".karst", check, [&] { convert(options); });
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
         {"--force", "", "Replace the output if it exists", [=](Text) { options->force = true; }}}};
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
