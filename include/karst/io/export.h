// Writes any input or world as a `.karst` world, a `.vox` file, a Minecraft schematic or a mesh.
// docs/files.md is the guide. Call these on the world's thread. They return when they are done, and keep
// nothing.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "karst/formats/mesh_file.h"
#include "karst/io/input.h"

namespace karst::io {

enum class OutputKind : std::uint8_t { save, vox, schematic, mesh };

/// The extensions that can be written, for people.
inline constexpr const char* output_formats = ".karst, .vox, .schem, .glb, .obj, .ply or .stl";

/// By the extension, in either case. Any other is `wrong_format`.
[[nodiscard]] Result<OutputKind> output_kind_of(const std::filesystem::path& path);

/// Fails if the rule forbids a file that a `write` to `path` is known to make. Call it before long work.
[[nodiscard]] Result<> check_output(const std::filesystem::path& path, const OutputRule& rule);

struct ExportOptions {
    bool replace = false;              ///< Whether files that exist may be replaced.
    const OutputRule* rule = nullptr;  ///< Borrowed. It decides in place of `replace`.
    /// Only these voxels. A world with no end needs one, unless it is written as `.karst`.
    std::optional<Box> region{};
    /// The frame of animations. With none, a `.glb` has them all, and so has a file that is written as
    /// `.vox`. Other outputs then have frame 0.
    std::optional<int> frame{};
    /// For a world's terrain or a file's models. By default, the one that suits them.
    std::optional<Mesher> mesher{};
    /// The rest of what meshes have. Its `mesher`, `replace` and `rule` are set from those above.
    MeshFileOptions mesh{};
    double frames_per_second = 10;  ///< Of the animations in a `.glb`.
};

/// Lines for the user, about an export that succeeded.
struct ExportReport {
    std::vector<std::string>
        warnings{};                    ///< What the format could not hold, or what was wrong with the input.
    std::vector<std::string> notes{};  ///< What changed, and is to be expected of the format.
};

/// Writes in the format that the extension names, whole or not at all. A `.karst` file keeps all of the
/// world, or all that lies in the region, and no longer needs a Minecraft world that it came from. The world
/// keeps its own file, and stays as unsaved as it was. A world that has an `asset_of` is written as a file
/// of that asset would be, except to a whole `.karst` file.
[[nodiscard]] Result<ExportReport> write(const std::filesystem::path& path, World& world,
                                         const ExportOptions& options = {});

/// The same for any input. A file keeps its hierarchy in `.vox` and `.glb`, unless the options cut it or ask
/// for one skin. Otherwise its models become one volume.
[[nodiscard]] Result<ExportReport> write(const std::filesystem::path& path, Input& input,
                                         const ExportOptions& options = {});

}  // namespace karst::io
