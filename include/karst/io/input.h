// Opens anything that Karst can read. docs/files.md is the guide.
// Any thread may call these, each on inputs of its own.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "karst/formats/voxel_file.h"
#include "karst/voxel/summary.h"
#include "karst/world/world.h"

namespace karst::io {

enum class InputKind : std::uint8_t {
    file,   ///< A voxel file, a mesh or a picture, as `read_voxel_file` reads them.
    scene,  ///< A `.lua` file, or the name of a built-in scene such as "demo".
    save,   ///< A `.karst` world, whatever its name.
    /// A world of Minecraft's Java Edition: its folder, a zip of it, or one region. docs/minecraft-worlds.md
    /// is the guide.
    minecraft,
};

/// What `open` takes a name for. A file goes before a built-in scene of the same name. A name that is nothing
/// else is a `file`, even if there is none.
[[nodiscard]] InputKind kind_of(const std::filesystem::path& path);

/// A world that was converted from Minecraft has data under this key. Its scripts can name any block.
inline constexpr const char* converted_minecraft_key = "karst.minecraft";

/// For a Minecraft world. All but the dimension also apply to a save that holds edits of one.
struct MinecraftOptions {
    /// "overworld", "nether", "end", or a data pack's "namespace:name". By default the overworld, or else the
    /// first that has regions.
    std::string dimension{};
    /// Where coarse levels are kept. By default in the user's folder for caches.
    std::filesystem::path cache_folder{};
    /// For all worlds together. Those used longest ago go first. With 0 nothing is kept.
    std::uint64_t cache_bytes = std::uint64_t{2} << 30;
};

/// What is known of a Minecraft world.
struct MinecraftFacts {
    std::string name{};     ///< As the game lists it. It may be empty, as may the next.
    std::string version{};  ///< Of the game that last saved it, such as "1.21.1".
    std::string dimension{};
    std::vector<std::string> dimensions{};  ///< All that have regions.
    std::size_t regions = 0;
    int block_types = 0;  ///< The different blocks, whatever their state, in all that has been read so far.
    std::size_t coarse_made =
        0;  ///< Columns of coarse chunks that were made so far, and not found in the cache.
};

/// Each applies to some kinds of input, and the others ignore it.
struct InputOptions {
    /// For a file. Its `jobs` and `on_read` are those of `world` and of this struct, unless they are set. Its
    /// `blocks` and `resource_packs` are for a Minecraft world too, and for a read-only save that came from
    /// one.
    ReadOptions reading{};
    std::uint32_t seed = 0;  ///< For a scene.
    bool smooth = false;     ///< Makes a scene keep distances, whatever it says.
    /// For a save. By default it is shown as it was last saved, and is never written.
    OpenOptions save{.read_only = true};
    WorldOptions world{};  ///< For all but a file.
    /// Gets each line that a scene prints, and each of its warnings.
    std::function<void(std::string_view)> print{};
    /// Is told of each file that a file or a scene causes to be read, just before that. Give them to
    /// `OutputRule::add_input`, with the input itself, so that no output replaces one. It is also told of
    /// the folder of a Minecraft world, which keeps outputs out of that folder.
    std::function<void(const std::filesystem::path&)> on_read{};
    MinecraftOptions minecraft{};
};

/// An input that is open. It has either a `file` or a `world`.
struct Input {
    std::filesystem::path path;
    InputKind kind = InputKind::file;
    std::optional<VoxelFile> file{};  ///< With its warnings.
    std::optional<World> world{};     ///< Of any other kind. `World::take_problems` gives its warnings.
    /// Set for a Minecraft world, and for a save that holds edits of one.
    std::function<MinecraftFacts()> minecraft{};

    /// A world's scene. For a file, one with only the materials and textures that `volume` refers to.
    [[nodiscard]] Scene scene() const;

    /// A world's terrain, or a file's models at `frame` as one volume. With no region it gives all of them,
    /// and fails for a world with no end. Otherwise it fails as `World::volume` or `ModelSet::flatten` does.
    [[nodiscard]] Result<Volume> volume(const std::optional<Box>& region = {}, int frame = 0,
                                        const VolumeOptions& options = {});
    /// Figures about the same voxels. A Minecraft world, or a save that generates nothing, need not fit in
    /// memory for that. A damaged chunk is air, and one of the world's problems.
    [[nodiscard]] Result<VolumeSummary> summary(const std::optional<Box>& region = {}, int frame = 0);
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
