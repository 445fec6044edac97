// Other programs' voxels, pictures and meshes. docs/formats.md is the guide.
// Any thread may call these, each on files of its own. They return when they are done, and keep nothing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "karst/core/jobs.h"
#include "karst/core/result.h"
#include "karst/voxel/model.h"

namespace karst {

/// What a file was read as. It tells which of the `ReadOptions` applied.
enum class FileKind : std::uint8_t { voxels, minecraft, mesh, height_map, flat_picture };

/// A file's asset, and a report on the reading of it.
struct VoxelFile {
    std::string format{};                 ///< For people, such as "MagicaVoxel 150".
    ModelSet content{};                   ///< In Karst's frame, with Y up. `flatten` gives one volume.
    std::vector<std::string> warnings{};  ///< What was odd, and what was done about it.
    /// What the file has that voxels cannot hold, such as "entities (3)".
    std::vector<std::string> left_out{};
    int block_types = 0;  ///< Of a Minecraft build: its different blocks, whatever their state.
    FileKind kind = FileKind::voxels;
    std::vector<std::filesystem::path> side_files{};  ///< Those that a mesh named, and that were read.
};

/// `by_content` takes an opaque grey picture for a height map, as it does any that is given a height or
/// colours.
enum class PictureUse : std::uint8_t { by_content, height_map, flat };

/// Each applies to some formats, and the others ignore it.
struct ReadOptions {
    static constexpr int max_resolution = 4096, max_height = 65535;

    int resolution = 128;  ///< Voxels along a mesh's longest side.
    bool fill = false;     ///< Whether what a mesh encloses is solid.
    /// Whether a mesh has Z up, and not Y. By default an STL has, and a PLY from a program that writes it so.
    std::optional<bool> z_up{};

    PictureUse picture = PictureUse::by_content;
    int height = 0;  ///< Voxels for a height map's white. 0: a quarter of its longer side, from 8 to 256.
    std::filesystem::path color_map{};  ///< A PNG, JPEG, WebP, TGA or BMP to stretch over a height map.

    std::filesystem::path blocks{};  ///< A table of Minecraft blocks, which overrides Karst's own.
    /// Minecraft's own jar, resource packs and mods, each a zip or a folder. A later one overrides those
    /// before it. Blocks take their looks from them, and from the tables where they have none.
    std::vector<std::filesystem::path> resource_packs{};

    JobSystem* jobs = nullptr;  ///< Borrowed. The result does not depend on it.

    /// Told of each file just before it is read: the one that was named, and those that it or the options
    /// name.
    std::function<void(const std::filesystem::path&)> on_read{};
    /// Told about how many more bytes of memory each large step takes, before or during that step. An error
    /// ends the reading. It lets a host refuse early what is within the formats' own limits, but too much for
    /// it.
    std::function<Result<>(std::uint64_t)> on_allocate{};
};

/// Reads MagicaVoxel, Qubicle, Goxel, binvox, Minecraft, Luanti, PNG, glTF, OBJ, PLY and STL files, which it
/// knows by content. An error starts with the file's name.
[[nodiscard]] Result<VoxelFile> read_voxel_file(const std::filesystem::path& path,
                                                const ReadOptions& options = {});

/// The same, from memory. The files that a mesh names are missing then.
[[nodiscard]] Result<VoxelFile> decode_voxel_file(std::span<const std::uint8_t> bytes,
                                                  const ReadOptions& options = {});

struct VoxFileOptions {
    bool replace = false;  ///< Whether a file that exists may be replaced.
};

/// Writes a MagicaVoxel file, whole or not at all, with the models, canvases, nodes, layers, frames and
/// foreign data. Fails if a node is off the grid. A white material takes the mean colour of its top texture.
/// Returns a warning for each thing that the format could not hold.
[[nodiscard]] Result<std::vector<std::string>> write_vox(const std::filesystem::path& path,
                                                         const ModelSet& content,
                                                         const VoxFileOptions& options = {});

/// What `write_vox` would not keep of an asset, each as a phrase such as "the textures of its materials".
/// With none, reading the file gives an asset that looks, is named and plays as this one does. Fails as
/// `write_vox` does on the asset.
[[nodiscard]] Result<std::vector<std::string>> vox_losses(const ModelSet& content);

}  // namespace karst
