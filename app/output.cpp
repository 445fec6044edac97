#include "output.h"

#include <algorithm>

#include "command.h"
#include "karst/world/world.h"

namespace karst::app {

std::string extension_of(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
    return extension;
}

void check_output_name(const std::filesystem::path& path) {
    if (extension_of(path) != ".karst")
        throw UsageError(path.string() + ": the output's name must end in " + output_formats);
}

void write_voxels(const std::filesystem::path& path, Volume voxels, Scene scene, bool replace) {
    check_output_name(path);
    scene.shape = field::stamp(std::move(voxels));
    scene.smooth = false;
    must(must(World::create(std::move(scene)), path.string() + ": ").save_as(path, {.replace = replace}));
}

}  // namespace karst::app
