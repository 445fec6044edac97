#include "input.h"

#include <fmt/core.h>

#include <limits>

#include "terminal.h"
#include "values.h"

namespace karst::app {

OptionGroup input_options(InputOptions& options) {
    using Text = const std::string&;
    return {"Options",
            {{"INPUT", "FILE", "A MagicaVoxel .vox file", [&](Text text) { options.path = text; }},
             {"--frame", "N", "The frame of an animation, from 0",
              [&](Text text) {
                  options.frame = static_cast<int>(parse_integer(text, 0, std::numeric_limits<int>::max()));
              }},
             {"--threads", "N", "Default, or 0: one for each core. The result does not depend on it",
              [&](Text text) { options.threads = static_cast<int>(parse_integer(text, 0, 1024)); }},
             {"--seed", "N", "Varies whatever is random", [&](Text text) {
                  options.seed = static_cast<std::uint32_t>(parse_integer(text, 0, 0xFFFFFFFF));
              }}}};
}

Input load_input(const InputOptions& options) {
    VoxelFile file = must(read_voxel_file(options.path));
    Volume volume = must(file.content.flatten(options.frame), options.path + ": ");
    if (const int last = file.content.frame_count() - 1; options.frame > last) {
        file.warnings.push_back(
            fmt::format("the last frame is {}, which stands in for {}", last, options.frame));
    }
    for (const std::string& warning : file.warnings) warn(fmt::format("{}: {}", options.path, warning));
    return {std::move(file), std::move(volume)};
}

}  // namespace karst::app
