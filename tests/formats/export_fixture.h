#pragma once

#include "karst/core/color.h"
#include "karst/formats/mesh_file.h"
#include "support/helpers.h"
#include "support/mesh_reader.h"
#include "support/scratch_folder.h"

namespace karst::test {

inline constexpr std::array all_formats{"a.glb", "a.obj", "a.ply", "a.stl"};

class Export : public testing::Test {
protected:
    MaterialId add(Material material) { return content.materials.add(std::move(material)).value(); }

    /// The terrain is `voxels`, unless the test has given it a source. Y is up unless it has asked for Z.
    Result<WrittenMesh> write(const std::string& name) {
        MeshContent all = content;
        if (!all.terrain.read) all.terrain = VoxelSource::of(voxels);
        MeshFileOptions settled = options;
        settled.z_up = options.z_up.value_or(false);
        return write_mesh(folder / name, all, settled);
    }

    ReadMesh exported(const std::string& name) {
        if (const Result<WrittenMesh> written = write(name); !written)
            throw std::runtime_error(written.error().message);
        return read_mesh(folder / name);
    }

    ScratchFolder folder;
    Volume voxels;
    MeshContent content;
    MeshFileOptions options{.replace = true};
    MaterialId red = add({.name = "red", .color = to_linear({200, 30, 10})});
    MaterialId blue = add({.name = "blue", .color = to_linear({20, 60, 220})});
};

inline testing::AssertionResult near(glm::dvec3 found, glm::dvec3 expected, double tolerance = 1e-5) {
    if (glm::distance(found, expected) <= tolerance) return testing::AssertionSuccess();
    return testing::AssertionFailure() << found.x << ", " << found.y << ", " << found.z << " is not "
                                       << expected.x << ", " << expected.y << ", " << expected.z;
}

/// The voxel that a block's triangle belongs to.
inline VoxelPos voxel_behind(const ReadTriangle& triangle) {
    return VoxelPos::from(glm::floor(triangle.probe() - glm::normalize(triangle.area()) * 0.01));
}

}  // namespace karst::test
