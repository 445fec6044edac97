// Voxel models in a hierarchy, as editors such as MagicaVoxel keep them.
// Plain values. Any number of threads may read one while none writes.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "karst/voxel/material.h"
#include "karst/voxel/volume.h"

namespace karst {

/// One of the 48 turns and mirrors of the grid, followed by a shift. It maps points, so a negated axis
/// sends voxel c to voxel -1 - c.
struct GridTransform {
    std::array<std::uint8_t, 3> source_axis{0, 1, 2};  ///< Output axis i is input axis `source_axis[i]`...
    std::array<bool, 3> negated{};                     ///< ...negated if `negated[i]`...
    glm::vec<3, std::int64_t> shift{0};                ///< ...plus `shift[i]`.

    /// The result must lie in the world.
    [[nodiscard]] VoxelPos operator()(VoxelPos voxel) const;

    /// Applies `inner` first.
    friend GridTransform operator*(const GridTransform& outer, const GridTransform& inner);
    friend bool operator==(const GridTransform&, const GridTransform&) = default;
};

/// A value that holds from `frame` until the next key. The earliest key also holds before its frame.
template <class T>
struct Keyframe {
    int frame = 0;
    T value{};
};

struct ModelNode {
    std::string name{};
    bool hidden = false;                                ///< Hides the children too.
    std::vector<Keyframe<GridTransform>> transforms{};  ///< From this node to its parent. None: identity.
    std::vector<Keyframe<std::uint32_t>> models{};      ///< Indices into `ModelSet::models`. None: a group.
    std::vector<std::uint32_t> children{};              ///< Indices into `ModelSet::nodes`; may be shared.
};

/// A model as it stands in the world at some frame.
struct ModelInstance {
    std::uint32_t model = 0;
    std::uint32_t node = 0;
    GridTransform world_from_model;
};

/// An asset: volumes, the hierarchy that places and animates them, and their materials and textures. Every
/// voxel file, mesh and picture is read into one, and `Models` places it in a world.
struct ModelSet {
    MaterialTable materials;
    std::vector<Volume> models;
    std::vector<ModelNode> nodes;  ///< Node 0 is the root.
    /// The pictures that its materials name. Placed in a world, it looks here first and then among the
    /// world's, so two assets may use one name for different pictures.
    Textures textures{};
    /// For each of `models`, the box that its editor shows, whose middle is its pivot. It may be shorter than
    /// `models`, or empty: the rest have tight boxes.
    std::vector<Box> canvases{};
    /// `Models` removes such a model together with its last instance. Pieces that break off are like this.
    bool disposable = false;

    /// One model, where it is.
    [[nodiscard]] static ModelSet of(Volume model, MaterialTable materials = {});

    /// One more than the last keyframe.
    [[nodiscard]] int frame_count() const;

    /// What is visible at `frame`, depth first. Fails on a cycle, an index that names nothing, or a
    /// hierarchy that unfolds to more than 2^20 nodes.
    [[nodiscard]] Result<std::vector<ModelInstance>> instances(int frame = 0) const;

    /// The instances in one volume; where they overlap, the later wins. Fails as `instances` does, if one
    /// leaves the world, or if together they hold more than 2^31 voxels, 2^22 sections or 4 GiB.
    [[nodiscard]] Result<Volume> flatten(int frame = 0) const;
};

/// The textures that a placed model's materials can name: its `own`, which may be null, and those of the
/// `world` that have other names. No pixel is copied.
[[nodiscard]] Textures visible_textures(const Textures* own, const Textures& world);

}  // namespace karst
