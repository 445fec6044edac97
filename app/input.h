// What every command shares: the options for its input, and opening that through `karst::io`. The library's
// messages name no option, so the advice that does is added here. Failures throw.
#pragma once

#include <cstdint>
#include <string>

#include "command.h"
#include "karst/io/input.h"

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
    std::string dimension{};      ///< Of a Minecraft world.
    std::string reading_words{};  ///< The options that set those two, as a shell would take them.
    bool recover = false;         ///< Whether a saved world comes with its unsaved work.
    bool seeds_noise = false;     ///< Whether the seed has a use beyond the input, as in path tracing.
    bool uses_authored = false;   ///< Whether the command uses a `.vox` file's cameras and render settings.

    bool converts = false;  ///< Whether an export will say what it leaves out, so that opening need not.
    bool up_fits_output = false;  ///< Whether `reading.z_up` has a use for the output.

    std::string output{};  ///< What the command will write, if anything.
    /// Is told of each file just before it is read, so that no output replaces it.
    std::function<void(const std::filesystem::path&)> on_read = [](const std::filesystem::path&) {};
};

inline constexpr const char* input_kinds =
    "A .vox, .qb, .gox, .binvox, .schem, .schematic, .litematic, .nbt, .mcstructure, .mts, .png, .glb, "
    ".gltf, .obj, .ply or .stl file, a .karst world, a Minecraft world (its folder, a .zip or one .mca), a "
    ".lua scene, or demo, caves, village, spheres, room or "
    "empty";

/// --threads and --seed. Like the next three, these options fill `options`, which must outlive them.
[[nodiscard]] OptionGroup common_options(InputOptions& options);
/// --memory.
[[nodiscard]] Option memory_option(InputOptions& options);
/// --region and --frame, with the common options and --memory.
[[nodiscard]] OptionGroup input_options(InputOptions& options);
/// The options that say how pictures, meshes and Minecraft builds become voxels.
[[nodiscard]] OptionGroup reading_options(InputOptions& options);

/// Whether a word on the command line stands for a served world. Even a build that cannot join one knows.
[[nodiscard]] bool names_a_server(std::string_view word);
/// Throws `UsageError` if it does, for a command that works only on files.
void refuse_invitation(std::string_view word);
inline constexpr const char* no_multiplayer = "this karst was built without multiplayer";

/// Reads the input as a voxel file, a mesh or a picture, as `options.reading` says.
[[nodiscard]] VoxelFile read_file(const InputOptions& options, JobSystem* jobs);

/// Names what the file has that voxels cannot hold. There must be something.
[[nodiscard]] std::string left_out_line(const VoxelFile& file);

/// A line for each option that was given, but does not apply to a scene or, if `saved`, to a saved world.
[[nodiscard]] std::vector<std::string> idle_options_for_world(const InputOptions& options, bool saved);

/// For `io::open`. It prints what a scene prints.
[[nodiscard]] io::InputOptions for_library(const InputOptions& options, JobSystem* jobs);
/// As `World::open`, but it also opens a save that holds edits of a Minecraft world.
[[nodiscard]] Result<World> open_saved_world(const std::filesystem::path& path, const OpenOptions& open = {},
                                             const WorldOptions& world = {});

/// Whether it is a Minecraft world, a save of edits of one, or was converted from one.
[[nodiscard]] bool has_minecraft_blocks(io::Input& input);

/// Nothing if the input is not a scene. It prints what the scene prints.
[[nodiscard]] std::optional<Scene> load_scene(const InputOptions& options);

/// Prints the input's warnings, and what a scene prints. Those of a Minecraft world wait for
/// `warn_of_problems`, so that all its damage makes one. `jobs` must outlive the input.
[[nodiscard]] io::Input load_input(const InputOptions& options, JobSystem* jobs);

/// Throws `UsageError` for a world with no end, unless there is a region.
void check_that_it_ends(io::Input& input, const InputOptions& options);
/// The voxels of the options' region and frame. A damaged chunk is air, with a warning.
[[nodiscard]] Volume load_volume(io::Input& input, const InputOptions& options,
                                 std::optional<Mesher> drawn_with = {});

/// Takes the world's problems and prints the first few as warnings. Returns whether there were any.
bool warn_of_problems(World& world);
/// Follows the library's notice that a world has unsaved work.
inline constexpr const char* recovery_advice =
    ". 'karst edit --recover' saves that work, and 'karst view' shows it";
/// The failure's message. For a save that cannot be opened, it adds the command that may help.
[[nodiscard]] std::string message_with_advice(const std::exception& failure);
/// For an error from taking an input's voxels: adds the options that answer its code.
[[nodiscard]] Error with_advice(Error error);

/// What a file or a Minecraft world is called, without the folders above it.
[[nodiscard]] std::filesystem::path name_of_input(const std::filesystem::path& path);
/// In lower case, with its dot.
[[nodiscard]] std::string extension_of(const std::filesystem::path& path);

}  // namespace karst::app
