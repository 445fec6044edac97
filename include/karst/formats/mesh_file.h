// Voxels as triangles for other programs. docs/export.md is the guide.
// Any thread may call these, each on files of its own. They return when they are done, and keep nothing.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "karst/core/jobs.h"
#include "karst/formats/output_rule.h"
#include "karst/mesh/meshes.h"
#include "karst/voxel/models.h"

namespace karst {

enum class MeshFormat : std::uint8_t { glb, obj, ply, stl };

/// By the extension, in either case. Fails on any other.
[[nodiscard]] Result<MeshFormat> mesh_format_of(const std::filesystem::path& path);

/// Fails if the rule would not let a mesh, and an OBJ's `.mtl` file, be written there now. Call it before
/// long work.
[[nodiscard]] Result<> check_mesh_path(const std::filesystem::path& path, const OutputRule& rule);

/// Voxels that are read a part at a time, and so need not fit in memory.
struct VoxelSource {
    /// The voxels in a box of whole chunks, as `World::volume` and `Generator::volume` give them.
    /// Only the thread that called `write_mesh` calls it.
    std::function<Result<Volume>(const Box&)> read{};
    /// Together they hold all that is not air. They may overlap. The space between them is skipped.
    std::vector<Box> extent{Box::world()};
    bool has_distances = false;  ///< Whether the chunks have `Chunk::nearness`.

    [[nodiscard]] static VoxelSource of(Volume volume);
};

/// What to write. Lengths are in voxels.
struct MeshContent {
    VoxelSource terrain{};  ///< With no `read`, there is none.
    std::string terrain_name = "terrain";
    Models models{};
    MaterialTable materials{};  ///< Of the terrain, and of the models that have none of their own.
    Textures textures{};        ///< Likewise.
    /// The terrain is cut, and closed, at its sides. A model is kept whole if its middle is inside.
    Box region = Box::world();
    int frame = 0;  ///< Of the models' animations.
    /// Above 0, a `.glb` has the models' animations from `frame` on, at so many frames a second. Other
    /// formats have only `frame`.
    double frames_per_second = 0;
};

/// The point that becomes 0, 0, 0: the world's origin, or the middle of the mesh's box or of its underside.
enum class MeshOrigin : std::uint8_t { keep, bottom, center };

struct MeshFileOptions {
    /// For the terrain and for the models. Each is `blocks` or `smooth`. A model that has distances is also
    /// smooth if the terrain is.
    Mesher mesher = Mesher::blocks, model_mesher = Mesher::blocks;
    MeshOrigin origin = MeshOrigin::keep;
    /// One closed skin around the terrain and each model, with two triangles on every edge. Always for STL.
    bool watertight = false;
    float simplify = 0;         ///< Roughly how many voxels the surface may move to save triangles, up to 64.
    double scale = 1;           ///< The side of a voxel in the file, from 1e-6 to 1e6.
    bool replace = false;       ///< Whether files that exist may be replaced.
    JobSystem* jobs = nullptr;  ///< Borrowed. The file does not depend on it.
    /// Is told the share of the meshing that is done. Returning false cancels, with an error.
    std::function<bool(float)> progress{};
    const OutputRule* rule = nullptr;  ///< Borrowed. It decides in place of `replace`.
    /// Whether the file has Z up, and not Y. By default only an STL has, as slicers expect. A `.glb` never
    /// has.
    std::optional<bool> z_up{};
};

struct WrittenMesh {
    std::vector<std::filesystem::path> side_files;  ///< An `.obj` file's materials and textures.
    std::vector<std::string> warnings;
};

/// Writes in the format that the extension names; the files appear together or not at all. Meanwhile the
/// triangles wait on the same disk, not in memory. Fails if there are none. An error starts with the name of
/// a file, unless it is one of `VoxelSource::read`.
[[nodiscard]] Result<WrittenMesh> write_mesh(const std::filesystem::path& path, const MeshContent& content,
                                             const MeshFileOptions& options = {});

}  // namespace karst
