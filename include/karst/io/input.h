// Opens anything that Karst can read. docs/files.md is the guide.
// Any thread may call these, each on inputs of its own.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "karst/formats/voxel_file.h"
#include "karst/world/world.h"

namespace karst::io {

enum class InputKind : std::uint8_t {
    file,   ///< A voxel file, a mesh or a picture, as `read_voxel_file` reads them.
    scene,  ///< A `.lua` file, or the name of a built-in scene such as "demo".
    save,   ///< A `.karst` world, whatever its name.
};

/// What `open` takes a name for. A file goes before a built-in scene of the same name. A name that is nothing
/// else is a `file`, even if there is none.
[[nodiscard]] InputKind kind_of(const std::filesystem::path& path);

/// Each applies to some kinds of input, and the others ignore it.
struct InputOptions {
    /// For a file. Its `jobs` and `on_read` are those of `world` and of this struct, unless they are set.
    ReadOptions reading{};
    std::uint32_t seed = 0;  ///< For a scene.
    bool smooth = false;     ///< Makes a scene keep distances, whatever it says.
    /// For a save. By default it is shown as it was last saved, and is never written.
    OpenOptions save{.read_only = true};
    WorldOptions world{};  ///< For the world of a scene or a save.
    /// Gets each line that a scene prints, and each of its warnings.
    std::function<void(std::string_view)> print{};
    /// Is told of each file that a file or a scene causes to be read, just before that. Give them to
    /// `OutputRule::add_input`, with the input itself, so that no output replaces one.
    std::function<void(const std::filesystem::path&)> on_read{};
};

/// An input that is open. It has either a `file` or a `world`.
struct Input {
    std::filesystem::path path;
    InputKind kind = InputKind::file;
    std::optional<VoxelFile> file{};  ///< With its warnings.
    std::optional<World> world{};     ///< Of a scene or a save. `World::take_problems` gives its warnings.

    /// A world's scene. For a file, one with only the materials and textures that `volume` refers to.
    [[nodiscard]] Scene scene() const;

    /// A world's terrain, or a file's models at `frame` as one volume. With no region it gives all of them,
    /// and fails for a world with no end. Otherwise it fails as `World::volume` or `ModelSet::flatten` does.
    [[nodiscard]] Result<Volume> volume(const std::optional<Box>& region = {}, int frame = 0,
                                        const VolumeOptions& options = {});
};

/// Fails as `read_voxel_file`, `read_scene`, `World::create` or `World::open` does, and names the input.
/// In a build without Lua, a `.lua` file is `unsupported`.
[[nodiscard]] Result<Input> open(const std::filesystem::path& path, const InputOptions& options = {});

/// Runs a `.lua` file or a built-in scene, for a host that changes it before it makes a world of it.
[[nodiscard]] Result<Scene> load_scene(const std::filesystem::path& path, const InputOptions& options = {});

/// The files that `InputOptions::on_read` would be told of. This reads the input, as cheaply as it can. A bad
/// input gives those that are read before it fails.
[[nodiscard]] std::vector<std::filesystem::path> files_read_by(const std::filesystem::path& path,
                                                               std::uint32_t seed = 0);

}  // namespace karst::io
