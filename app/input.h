// What every command shares: its input, and the threads to work with.
#pragma once

#include <cstdint>
#include <string>

#include "command.h"
#include "karst/field/generator.h"
#include "karst/formats/voxel_file.h"
#include "karst/scene/scene.h"

namespace karst::app {

struct InputOptions {
    std::string path;
    std::optional<Box> region;
    int frame = 0;
    int threads = 0;
    std::uint32_t seed = 0;
};

/// Options that fill `options`, which must outlive them.
[[nodiscard]] OptionGroup input_options(InputOptions& options);

/// A voxel file, or a scene.
struct Input {
    std::optional<VoxelFile> file;
    std::optional<Generator> generator;
    Scene scene;  ///< For a file, only its materials.

    /// The voxels of a region. With none, all of them, which a scene with no end refuses.
    [[nodiscard]] Volume volume(const InputOptions& options, JobSystem* jobs) const;

    Volume flattened;  ///< A file's chosen frame.
};

/// Prints the file's warnings, and what the scene prints.
[[nodiscard]] Input load_input(const InputOptions& options);

}  // namespace karst::app
