// The options that fill `InputOptions`.
#include <fmt/core.h>
#include <algorithm>
#include <limits>
#include "input.h"
#include "terminal.h"
#include "values.h"

namespace karst::app {

OptionGroup common_options(InputOptions& options) {
    using Text = const std::string&;
    return {"Options",
            {{"--threads", "N", "Default, or 0: one for each core. The result does not depend on it",
              [&](Text text) { options.threads = static_cast<int>(parse_integer(text, 0, 1024)); }},
             {"--seed", "N", "Varies whatever is random", [&](Text text) {
                  options.seed = static_cast<std::uint32_t>(parse_integer(text, 0, 0xFFFFFFFF));
              }}}};
}

Option memory_option(InputOptions& options) {
    return {"--memory", "MIB",
            "For a world's voxels, trees and meshes. Default, or 0: a quarter of the machine's, up to 1536",
            [&](const std::string& text) {
                options.memory_bytes = static_cast<std::size_t>(parse_integer(text, 0, 1 << 24)) << 20;
            }};
}

OptionGroup input_options(InputOptions& options) {
    using Text = const std::string&;
    OptionGroup group{"Options",
                      {{"--region", "x0,y0,z0,x1,y1,z1", "Only these voxels; the maximum is excluded",
                        [&](Text text) { options.region = parse_region(text); }},
                       {"--frame", "N", "The frame of an animation, from 0", [&](Text text) {
                            options.frame =
                                static_cast<int>(parse_integer(text, 0, std::numeric_limits<int>::max()));
                            options.frame_given = true;
                        }}}};
    group.options.push_back(memory_option(options));
    std::ranges::copy(common_options(options).options, std::back_inserter(group.options));
    return group;
}

OptionGroup reading_options(InputOptions& options) {
    using Text = const std::string&;
    ReadOptions& o = options.reading;
    OptionGroup group{
        "Reading meshes, pictures, and Minecraft builds and worlds",
        {{"--resolution", "N", "Voxels along a mesh's longest side; 128 by default",
          [&](Text text) {
              o.resolution = static_cast<int>(parse_integer(text, 1, ReadOptions::max_resolution));
          }},
         {"--fill", "", "Make what a mesh encloses solid, and not only its shell",
          [&](Text) { o.fill = true; }},
         {"--up", "y|z", "The axis that points up in a mesh. Default: z for .stl, and y for all else",
          [&](Text text) { o.z_up = parse_choice(text, "y|z") == 1; }},
         {"--as", "heights|flat", "What a PNG is. Default: heights if it is grey and opaque",
          [&](Text text) { o.picture = static_cast<PictureUse>(1 + parse_choice(text, "heights|flat")); }},
         {"--height", "N",
          "Voxels for a height map's white. Default: a quarter of its longer side, from 8 to 256",
          [&](Text text) { o.height = static_cast<int>(parse_integer(text, 1, ReadOptions::max_height)); }},
         {"--color-map", "FILE", "A picture that colours a height map",
          [&](Text text) { o.color_map = text; }},
         {"--dimension", "NAME", "Of a Minecraft world: overworld (default), nether, end, or a data pack's",
          [&](Text text) { options.dimension = text; }},
         {"--blocks", "FILE", "A table that overrides how Minecraft blocks look",
          [&](Text text) { o.blocks = text; }},
         {"--resource-pack", "FILE",
          "Minecraft's jar, a resource pack or a mod, for the looks of blocks. Repeat it, with the jar first",
          [&](Text text) { o.resource_packs.emplace_back(text); }}}};
    return group.noting([&](const Option& option, Text text) {
        std::error_code ignored;
        const std::string value =
            option.value == "FILE" ? std::filesystem::absolute(text, ignored).string() : text;
        options.reading_words += fmt::format(" {}", option.names);
        if (!option.value.empty()) options.reading_words += fmt::format(" {}", shell_word(value));
    });
}

}  // namespace karst::app
