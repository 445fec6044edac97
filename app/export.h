// The files that `convert` and the sandbox's export write.
#pragma once

#include <filesystem>

#include "karst/formats/mesh_file.h"
#include "karst/world/world.h"

namespace karst::app {

/// In lower case, with its dot.
[[nodiscard]] std::string extension_of(const std::filesystem::path& path);

/// The extensions that can be written, for people.
inline constexpr const char* output_formats = ".karst, .vox, .glb, .obj, .ply or .stl";

/// Throws `UsageError` if the name has none of them.
void check_output_name(const std::filesystem::path& path);

/// Fails if the rule forbids a file that an export to `path` is known to write.
[[nodiscard]] Result<> check_export(const std::filesystem::path& path, const OutputRule& rule);

struct ExportOptions {
    std::filesystem::path path;
    const OutputRule& rule;
    bool replace = false;  ///< Whether the rule lets files be replaced.
    std::optional<Box> region{};
    int frame = 0;
    std::optional<Mesher> mesher{};  ///< By default, the one that suits the terrain.
    MeshFileOptions mesh{};          ///< But for its meshers and its rule.
};

// These write in the format that the extension names, and return what that could not hold. Failures throw.

/// A `.karst` file keeps all of the world, or all that lies in the region. Other formats need a world that
/// ends, or a region.
[[nodiscard]] std::vector<std::string> export_world(World& world, const ExportOptions& options);
[[nodiscard]] std::vector<std::string> export_mesh(const MeshContent& content, const ExportOptions& options);

/// Removes the models that lie wholly outside a region. Returns a line about them, if there are any.
[[nodiscard]] std::vector<std::string> drop_models_outside(const Box& region, Models& models);

}  // namespace karst::app
