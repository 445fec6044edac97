// Assets, and the scene graph that they share with worlds. docs/models.md is the guide.
// Plain values. Any number of threads may read one while none writes.
#pragma once

#include <cstdint>
#include <glm/mat3x3.hpp>
#include <glm/vec4.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "karst/core/color.h"
#include "karst/voxel/material.h"
#include "karst/voxel/volume.h"
#include "karst/voxel/voxel_data.h"

namespace karst {

/// Scales, then rotates, then moves.
struct Pose {
    glm::dvec3 position{0};  ///< In voxels.
    /// About the model's origin: a unit quaternion x, y, z, w. Any other length is made unit.
    glm::dvec4 rotation{0, 0, 0, 1};
    glm::dvec3 scale{1};  ///< Each from 0.001 to 1000 in size. A negative one mirrors.

    friend bool operator==(const Pose&, const Pose&) = default;
};

/// A `Pose::rotation`: degrees, anticlockwise about X, then Y, then Z.
[[nodiscard]] glm::dvec4 rotation_from_degrees(double x, double y, double z);
/// The pose that scales and turns a model about its point `pivot`, and puts that point at `pose.position`.
[[nodiscard]] Pose about_pivot(Pose pose, glm::dvec3 pivot);

/// An affine map: a point p goes to `axes * p + origin`.
struct Placement {
    glm::dmat3 axes{1};
    glm::dvec3 origin{0};

    [[nodiscard]] glm::dvec3 operator()(glm::dvec3 point) const { return axes * point + origin; }
    /// Applies `inner` first.
    Placement operator*(const Placement& inner) const { return {axes * inner.axes, (*this)(inner.origin)}; }
    [[nodiscard]] Placement inverse() const;

    friend bool operator==(const Placement&, const Placement&) = default;
};

/// Quarter turns are exact, so that voxels stay on the grid.
[[nodiscard]] Placement placement_of(const Pose& pose);
/// The reverse. A pose cannot shear, so axes that are not at right angles are made so.
[[nodiscard]] Pose pose_of(const Placement& placement);

// A default id is null. The number of one that was removed is never used again.
struct ModelId {
    std::uint32_t number = 0;
    friend auto operator<=>(ModelId, ModelId) = default;
};
struct InstanceId {
    std::uint32_t number = 0;
    friend auto operator<=>(InstanceId, InstanceId) = default;
};

/// A value that holds from `frame` until the next key. The first key also holds before its frame. A list of
/// keys is in the order of their frames, and has no frame twice.
template <class T>
struct Keyframe {
    int frame = 0;
    T value{};

    friend bool operator==(const Keyframe&, const Keyframe&) = default;
};

/// The frames from `first` to `last`, with both.
struct FrameRange {
    int first = 0, last = 0;

    friend bool operator==(FrameRange, FrameRange) = default;
};

/// How an instance's keys are played.
struct Playback {
    /// Between two keys the position moves evenly, rounded towards 0 to whole voxels, as in MagicaVoxel.
    /// Rotation and scale change only at the keys.
    bool slides = false;
    bool loops_poses = false;   ///< Whether `Instance::poses` repeat from their first key to their last.
    bool loops_models = false;  ///< The same for `Instance::models`.
    /// The frames that it plays in a loop, starting with the first of them. They take the place of its
    /// model's `ModelSet::frames`, so this also picks one clip out of a longer animation.
    std::optional<FrameRange> range{};

    friend bool operator==(const Playback&, const Playback&) = default;
};

/// A node of a scene graph. A world's are in its `Models`, and an asset's are its `nodes`.
struct Instance {
    ModelId model{};  ///< The asset that it shows. Null for a group.
    Pose pose{};      ///< In its parent, or else in the world.
    InstanceId parent{};
    int frame = 0;        ///< Added to the frame that is asked for. A model's animation loops.
    bool playing = true;  ///< False holds it at `frame`.
    bool hidden = false;  ///< Hides its children too.
    std::string name{};   ///< For the host.
    std::shared_ptr<const MaterialTable> materials{};  ///< In place of the model's.
    /// The host's bytes for its voxels, by their place in the model. A piece that breaks off the terrain
    /// brings its data here. Null if there is none.
    std::shared_ptr<const VoxelData> data{};
    /// It is drawn and can be a body, but is never saved, undone or sent to another world. This suits sparks
    /// and bullets. It is fixed when the instance is placed, and its children must be transient too.
    bool transient = false;

    /// Moves it and its children from frame to frame. The key's pose applies first, and then `pose`.
    std::vector<Keyframe<Pose>> poses{};
    /// The volume that it shows at each frame, as an index into its asset's `ModelSet::models`. With none, an
    /// instance of a `model` shows all that asset's nodes, and any other is a group.
    std::vector<Keyframe<std::uint32_t>> models{};
    Playback playback{};
    int layer = -1;       ///< A key of its asset's `ModelSet::layers`, or -1 for none.
    bool locked = false;  ///< Asks editors to leave it and its children as they are.

    friend bool operator==(const Instance&, const Instance&) = default;
};

/// One volume of an instance, as it stands at some frame.
struct PlacedVolume {
    InstanceId instance;
    std::shared_ptr<const Volume> volume;
    std::shared_ptr<const MaterialTable> materials;  ///< Null for the world's.
    /// A point p of the volume is at `axes * p + origin`.
    glm::dmat3 axes{1};
    glm::dvec3 origin{0};
    /// Its model's own, which `materials` names before the world's. Null if there are none.
    std::shared_ptr<const Textures> textures{};
    InstanceId node{};  ///< Of the instance's model. Null if the instance shows a volume by itself.
};

/// Nodes that an artist shows and hides together.
struct Layer {
    std::string name{};
    bool hidden = false;
    std::optional<Srgb8> color{};  ///< Of its label in an editor.
    bool locked = false;           ///< As `Instance::locked`, for all its nodes.

    friend bool operator==(const Layer&, const Layer&) = default;
};

/// A part of a file that Karst has no use for. The writer of the same format puts it back.
struct ForeignData {
    std::string kind{};  ///< The format, a slash, and the format's name for it, as in "vox/rCAM".
    std::string bytes{};

    friend bool operator==(const ForeignData&, const ForeignData&) = default;
};

/// An asset: volumes, the scene graph that places and animates them, and their materials and textures. Every
/// voxel file, mesh and picture is read into one, and `Models` places it in a world.
struct ModelSet {
    MaterialTable materials;
    std::vector<Volume> models;
    /// The id of a node is its index plus 1, and a parent comes before its children. Nodes leave `model`,
    /// `frame`, `playing`, `materials`, `data`, `transient` and `playback.range` as they are by default.
    std::vector<Instance> nodes;
    /// The pictures that its materials name. Placed in a world, it looks here first and then among the
    /// world's, so two assets may use one name for different pictures.
    Textures textures{};
    /// For each of `models`, the box that its editor shows, whose middle is its pivot. It may be shorter than
    /// `models`, or empty: the rest have tight boxes.
    std::vector<Box> canvases{};
    /// `Models` removes such a model together with its last instance. Pieces that break off are like this.
    bool disposable = false;
    std::map<int, Layer> layers{};
    std::optional<FrameRange> range{};  ///< The frames that its author chose to play.
    std::vector<ForeignData> foreign{};

    /// One model, where it is.
    [[nodiscard]] static ModelSet of(Volume model, MaterialTable materials = {});

    /// Fails on more than 2^20 nodes, an index that names nothing, keys out of order, or a value out of
    /// range.
    [[nodiscard]] Result<> check() const;

    /// The frames that it plays: its `range`, or else those from 0 to its last key. One that never changes
    /// has only frame 0.
    [[nodiscard]] FrameRange frames() const;
    /// The number of those.
    [[nodiscard]] int frame_count() const;

    /// What is visible at `frame`, depth first. It points into this asset and owns nothing. Fails as `check`
    /// does.
    [[nodiscard]] Result<std::vector<PlacedVolume>> at_frame(int frame = 0) const;

    /// All of that in one volume; where they overlap, the later wins. Nodes that are off the grid are sampled
    /// onto it. Also fails if one leaves the world, or if together they hold more than 2^31 voxels, 2^22
    /// sections or 4 GiB.
    [[nodiscard]] Result<Volume> flatten(int frame = 0) const;

    /// Textures are equal only if they share their pictures.
    friend bool operator==(const ModelSet&, const ModelSet&) = default;
};

/// The textures that a placed model's materials can name: its `own`, which may be null, and those of the
/// `world` that have other names. No pixel is copied.
[[nodiscard]] Textures visible_textures(const Textures* own, const Textures& world);

}  // namespace karst
