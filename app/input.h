// What every command shares: its input, and the threads to work with.
#pragma once

#include <cstdint>
#include <string>

#include "command.h"
#include "karst/formats/voxel_file.h"
#include "karst/world/world.h"

namespace karst::app {

struct InputOptions {
    std::string path;
    std::optional<Box> region{};
    int frame = 0;
    bool frame_given = false;
    int threads = 0;
    std::size_t memory_bytes = 0;  ///< For `WorldOptions`.
    std::uint32_t seed = 0;
    bool smooth = false;  ///< Makes a scene keep distances, whatever it says.
    ReadOptions reading{};
    std::string reading_words{};  ///< The options that set `reading`, as a shell would take them.
    bool recover = false;         ///< Whether a saved world comes with its unsaved work.
    bool seeds_noise = false;     ///< Whether the seed has a use beyond the input, as in path tracing.

    std::string output{};  ///< What the command will write, if anything.
    /// Is told of each file just before it is read, so that no output replaces it.
    std::function<void(const std::filesystem::path&)> on_read = [](const std::filesystem::path&) {};
};

inline constexpr const char* input_kinds =
    "A .vox, .qb, .schem, .schematic, .litematic, .nbt, .png, .glb, .gltf, .obj or .stl file, a .karst "
    "world, a .lua scene, or demo, caves, village, spheres, room or empty";

/// Options that fill `options`, which must outlive them: --threads and --seed...
[[nodiscard]] OptionGroup common_options(InputOptions& options);
/// ...--memory...
[[nodiscard]] Option memory_option(InputOptions& options);
/// ...all of those, with the part of the input to take...
[[nodiscard]] OptionGroup input_options(InputOptions& options);
/// ...and how pictures, meshes and Minecraft builds become voxels.
[[nodiscard]] OptionGroup reading_options(InputOptions& options);

/// With the options' `reading`.
[[nodiscard]] VoxelFile read_file(const InputOptions& options, JobSystem* jobs);

/// Reads the input only to tell `on_read` of its files. It prints nothing, and a bad input is no error.
void find_files_read(const InputOptions& options);

/// A line for each option that was given, but does not apply to a scene or, if `saved`, to a saved world.
[[nodiscard]] std::vector<std::string> idle_options_for_world(const InputOptions& options, bool saved);

/// A voxel file, or the world of a scene or a save.
struct Input {
    std::optional<VoxelFile> file{};
    Volume flattened{};  ///< A file's chosen frame.
    std::optional<World> world{};
    bool saved = false;  ///< Whether the world is a save's.
    Scene scene{};       ///< For a file, only its materials and textures.

    /// Throws `UsageError` for a world with no end, unless there is a region.
    void check_that_it_ends(const InputOptions& options);
    /// The voxels of a region. With none, all of them, which a world with no end refuses.
    [[nodiscard]] Volume volume(const InputOptions& options, bool skip_damaged = true,
                                std::optional<Mesher> drawn_with = {});
};

/// Nothing if the input is not a scene. A file goes before a built-in scene of the same name.
[[nodiscard]] std::optional<Scene> load_scene(const InputOptions& options);
[[nodiscard]] bool names_a_save(const std::filesystem::path& path);

/// Prints the file's warnings, and what the scene prints. `jobs` must outlive the input. Without `flatten`, a
/// file's models are not made one volume.
[[nodiscard]] Input load_input(const InputOptions& options, JobSystem* jobs, bool flatten = true);

/// Returns whether there were any.
bool warn_of_problems(World& world);
/// Whether `World::volume` failed for want of memory.
[[nodiscard]] bool exceeds_budget(const Result<Volume>& volume);
/// Adds the options that answer a message of the library's.
[[nodiscard]] std::string with_option(const std::string& message);

[[nodiscard]] field::Shape shape_of(const Box& box);

}  // namespace karst::app
