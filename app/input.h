// What every command shares: its input, and the threads to work with.
#pragma once

#include <cstdint>
#include <string>

#include "command.h"
#include "karst/formats/voxel_file.h"

namespace karst::app {

struct InputOptions {
    std::string path;
    int frame = 0;
    int threads = 0;
    std::uint32_t seed = 0;
};

/// Options that fill `options`, which must outlive them.
[[nodiscard]] OptionGroup input_options(InputOptions& options);

struct Input {
    VoxelFile file;
    Volume volume;  ///< The chosen frame.
};

/// Prints the file's warnings.
[[nodiscard]] Input load_input(const InputOptions& options);

}  // namespace karst::app
