// What an editor does to an asset: to its tree of objects, its frames and its palette. docs/models.md is the
// guide. A call that fails, on an unknown node or a value out of range, changes nothing. Any thread may call
// these, each on an asset of its own.
#pragma once

#include <span>

#include "karst/voxel/models.h"

namespace karst {

// The tree. An object is a node that shows a volume. A node's id is its place in the list, so these calls
// renumber the nodes, depth first, and return the ids that their own nodes have then. Of a node and its
// ancestor in one list, only the ancestor counts. Volumes keep their numbers: one that loses its last node is
// emptied.

using NodeIds = std::vector<InstanceId>;

/// Adds `node`, showing `volume`, as the last child of its parent.
[[nodiscard]] Result<InstanceId> add_object(ModelSet& asset, Instance node, Volume volume);
/// Adds the nodes of another asset inside a new group, with the volumes that they show. Its layers go by
/// their names, and its materials as with `adopt_materials`.
[[nodiscard]] Result<InstanceId> add_asset(ModelSet& asset, Instance group, const ModelSet& other);

enum class Duplicate : std::uint8_t {
    copy,      ///< With volumes of its own.
    instance,  ///< It shows the same volumes, so an edit of one shows in both.
};
/// Each duplicate, with all that is under it, comes right after its original.
[[nodiscard]] Result<NodeIds> duplicate_nodes(ModelSet& asset, std::span<const InstanceId> nodes,
                                              Duplicate kind);
/// With all that is under them.
[[nodiscard]] Result<> remove_nodes(ModelSet& asset, std::span<const InstanceId> nodes);

// In these two, nodes stay where they stand at `frame`.

/// Makes them children of `parent`, which may be null, before its child `before` or else last. Fails if that
/// would put a node inside itself.
[[nodiscard]] Result<NodeIds> move_nodes(ModelSet& asset, std::span<const InstanceId> nodes,
                                         InstanceId parent, InstanceId before = {}, int frame = 0);
/// Puts them in a new group, which takes the place of the first.
[[nodiscard]] Result<InstanceId> group_nodes(ModelSet& asset, std::span<const InstanceId> nodes,
                                             std::string name, int frame = 0);

/// What becomes of a node that has keys for its pose.
enum class Keying : std::uint8_t {
    this_frame,  ///< It gets a key at the frame, and is as before at its other keys.
    all_frames,
};
/// Moves, turns or mirrors nodes by a map of the asset's space, as they stand at `frame`.
[[nodiscard]] Result<> transform_nodes(ModelSet& asset, std::span<const InstanceId> nodes,
                                       const Placement& map, int frame = 0,
                                       Keying keying = Keying::this_frame);

// The frames, which must be among `ModelSet::frames`.

enum class NewFrame : std::uint8_t { empty, copy };
/// Adds a frame after `after`, and moves all later keys on. The objects among and under `nodes`, and their
/// instances, get a volume of their own in it. All else goes on as it was.
[[nodiscard]] Result<> insert_frame(ModelSet& asset, int after, std::span<const InstanceId> nodes,
                                    NewFrame kind);
/// Moves all later keys back. Fails on the only frame.
[[nodiscard]] Result<> remove_frame(ModelSet& asset, int frame);
/// Gives a node a key for the pose that it has at `frame`. With its first, it also gets one at the first
/// frame.
[[nodiscard]] Result<> add_pose_key(ModelSet& asset, InstanceId node, int frame);
/// Copies the keys that a node has at `from` to `to`. One for a volume gets a copy of that.
[[nodiscard]] Result<> copy_keys(ModelSet& asset, InstanceId node, int from, int to);
/// Removes a node's keys at a frame. It keeps its only pose and its only volume.
[[nodiscard]] Result<> remove_keys(ModelSet& asset, InstanceId node, int frame);

// The palette.

/// Finds or adds each material that the voxels of `other` use, with its textures, and returns their ids for
/// `Volume::remapped`. Materials match if they differ only in name. An asset that has volumes and exactly the
/// 255 materials of a `.vox` palette first gives up entries that no voxel uses, so that it still fits that
/// format.
[[nodiscard]] Result<std::vector<MaterialId>> adopt_materials(ModelSet& asset, const ModelSet& other);

/// Where an object or a group stands in a world at some frame.
struct ObjectPlace {
    Placement parent{};  ///< From its parent's space to the world.
    Placement own{};     ///< From its own space, which is that of its voxels, to the world.
    Placement asset{};   ///< From the space of its instance's model to the world.
    std::optional<std::uint32_t> volume{};  ///< Its index in `ModelSet::models`. A group has none.
    int frame = 0;                          ///< Of its instance's model.
    bool hidden = false, locked = false;    ///< By itself, an ancestor or a layer.
};

/// For a node of an instance's model, or with a null `node` for the instance itself. Fails on an unknown id.
[[nodiscard]] Result<ObjectPlace> locate(const Models& models, InstanceId instance, InstanceId node,
                                         int frame);

}  // namespace karst
