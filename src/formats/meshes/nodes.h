#pragma once

#include <glm/mat4x4.hpp>
#include <optional>

#include "karst/voxel/models.h"

namespace karst::meshes {

/// A step of the hierarchy that a file shows.
struct Node {
    std::string name{};
    std::optional<std::size_t> parent{};  ///< It comes earlier in the list.
    glm::dmat4 parent_from_node{1}, world_from_node{1};
    const Volume* volume = nullptr;
    const MaterialTable* materials = nullptr;  ///< Null for the world's.
    const Textures* textures = nullptr;        ///< As `PlacedVolume::textures`.
    std::optional<std::size_t> mesh{};
};

/// The visible instances with their models' nodes under them, depth first. An only child that has no name and
/// does not move is merged with its parent. They point into `models`. Fails if there are too many.
[[nodiscard]] Result<std::vector<Node>> nodes_of(const Models& models, int frame);

/// Drops those that have no mesh in or under them.
void prune(std::vector<Node>& nodes);

}  // namespace karst::meshes
