// Unfolds placed models into the hierarchy of nodes that a mesh file shows.
#pragma once

#include <glm/mat4x4.hpp>
#include <optional>

#include "formats/meshes/tracks.h"
#include "karst/voxel/models.h"

namespace karst::meshes {

/// A step of the hierarchy that a file shows.
struct Node {
    std::string name{};
    std::optional<std::size_t> parent{};                 ///< It comes earlier in the list.
    glm::dmat4 parent_from_node{1}, world_from_node{1};  ///< At the first frame.
    const Volume* volume = nullptr;
    const MaterialTable* materials = nullptr;  ///< Null for the world's.
    const Textures* textures = nullptr;        ///< As `PlacedVolume::textures`.
    std::optional<std::size_t> mesh{};
    Tracks tracks{};  ///< In its parent.
    /// Whether its volume is shown only at later frames. It then follows the sibling that is shown first.
    bool hidden_at_first = false;
};

/// The visible instances with their models' nodes under them, depth first, over `frames` frames from `first`.
/// An only child that has no name and does not move is merged with its parent. A node that swaps its volume
/// has a child for each, whose scale is zero while it is not shown. They point into `models`. Fails if there
/// are too many nodes or frames.
[[nodiscard]] Result<std::vector<Node>> nodes_of(const Models& models, int first, int frames);

/// Drops those that have no mesh in or under them.
void prune(std::vector<Node>& nodes);

}  // namespace karst::meshes
