// Where the nodes of a scene graph stand at a frame. Worlds, assets and exports all go by these functions.
#pragma once

#include "karst/voxel/model.h"

namespace karst {

/// The most nodes that an asset may have, and the most volumes that a scene graph may show.
inline constexpr std::size_t max_graph_nodes = std::size_t{1} << 20;

/// Fails on a value that is not a number, or is out of range. Positions may reach `reach` from the origin.
[[nodiscard]] Result<> check_pose(const Pose& pose, double reach = world_limit);
/// Fails on keys that are out of order, or that name a volume beyond the first `volumes`.
[[nodiscard]] Result<> check_keys(const Instance& instance, std::size_t volumes);

/// Of a `Pose::rotation`.
[[nodiscard]] glm::dmat3 rotation_axes(glm::dvec4 rotation);
/// The reverse of `rotation_from_degrees`, for axes that only rotate.
[[nodiscard]] glm::dvec3 degrees_of(const glm::dmat3& axes);

/// Where an instance stands in its parent when `frame` is asked for.
[[nodiscard]] Placement placement_at(const Instance& instance, int frame);
/// The index of the volume that an instance shows then, if it has keys for that.
[[nodiscard]] std::optional<std::uint32_t> volume_at(const Instance& instance, int frame);
/// The frame of its model that an instance shows then. `frames` are the model's.
[[nodiscard]] int shown_frame(FrameRange frames, const Instance& instance, int frame);

/// Whether a node of an asset is hidden itself, or lies on a hidden layer. Its parents are not looked at.
[[nodiscard]] bool is_hidden(const ModelSet& model, const Instance& node);
/// The same for a lock.
[[nodiscard]] bool is_locked(const ModelSet& model, const Instance& node);

/// A visible node of an asset at some frame.
struct PosedNode {
    std::uint32_t node = 0;                 ///< An index into `ModelSet::nodes`.
    std::optional<std::uint32_t> parent{};  ///< An earlier entry of the same list.
    Placement in_parent{}, in_asset{};
    const Volume* volume = nullptr;  ///< Null for a group.
};

/// The visible nodes, depth first. The asset must have passed `ModelSet::check`.
[[nodiscard]] std::vector<PosedNode> pose_nodes(const ModelSet& model, int frame);
/// The one volume of its model that an instance with `Instance::models` shows. Null if the model lacks it.
[[nodiscard]] const Volume* own_volume(const ModelSet& model, const Instance& instance, int frame);

/// The table that an instance of the model has in place of the world's, or null.
[[nodiscard]] std::shared_ptr<const MaterialTable> materials_of(const std::shared_ptr<const ModelSet>& model,
                                                                const Instance& instance);
/// The textures that this table names before the world's, or null.
[[nodiscard]] std::shared_ptr<const Textures> textures_of(const std::shared_ptr<const ModelSet>& model,
                                                          const Instance& instance);

/// The heap bytes of an instance's name and keys.
[[nodiscard]] std::size_t own_heap_bytes(const Instance& instance);

}  // namespace karst
