#include <fmt/core.h>

#include "input.h"
#include "karst/save/check.h"
#include "output.h"
#include "terminal.h"

namespace karst::app {
namespace {

struct ConvertOptions {
    InputOptions input;
    std::string output;
    bool force = false;
};

void convert_voxels(Input& input, const ConvertOptions& options) {
    write_voxels(options.output, input.volume(options.input, false), input.scene, options.force);
    if (input.saved)
        warn("a region keeps the voxels and the models, but no smooth surface and no data of a host");
    if (input.file && input.file->content.frame_count() > 1)
        warn(fmt::format("only frame {} is kept; a scene can place the animation as a model",
                         options.input.frame));
}

void run_convert(const ConvertOptions& options) {
    check_output_name(options.output);
    std::error_code ignored;
    if (std::filesystem::equivalent(options.input.path, options.output, ignored))
        throw std::runtime_error(options.output + ": it is the input too");
    if (!options.force && std::filesystem::exists(options.output, ignored))
        throw std::runtime_error(options.output + ": it already exists; --force replaces it");

    const std::unique_ptr<JobSystem> jobs = make_thread_pool(options.input.threads);
    Input input = load_input(options.input, jobs.get());
    const std::optional<Box> region = options.input.region;
    if (!input.world || (input.saved && region)) {
        convert_voxels(input, options);
        return;
    }
    if (region) input.scene.shape = intersect(input.scene.shape, shape_of(*region));
    World world =
        region ? must(World::create(input.scene), options.input.path + ": ") : std::move(*input.world);
    must(world.save_as(options.output, {.replace = options.force}));
    warn_of_problems(world);
    if (input.saved && !must(check_save(options.output)).damage.empty())
        warn(options.output + ": it has the damaged records of the input; 'karst check' lists them");
}

}  // namespace

Command convert_command() {
    const auto options = std::make_shared<ConvertOptions>();
    using Text = const std::string&;
    const OptionGroup own{
        "Options",
        {{"OUTPUT", "FILE", "A .karst world", [=](Text text) { options->output = text; }},
         {"--force", "", "Replace the output if it exists", [=](Text) { options->force = true; }}}};
    return {"convert",
            "Save a scene or a voxel file as a world that can be edited",
            "Example:\n  karst convert demo home.karst",
            {input_options(options->input), own},
            [=] { run_convert(*options); }};
}

}  // namespace karst::app
