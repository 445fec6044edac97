// Works out where the nodes of a glTF scene are at rest, and how they pose their meshes.
#pragma once

#include <glm/mat4x4.hpp>
#include <map>
#include <optional>
#include <vector>

#include "formats/triangles/gltf/document.h"

namespace karst::triangles::gltf {

struct MorphWeight {
    std::size_t target;
    double weight;
};

/// The copies of a node's mesh that EXT_mesh_gpu_instancing asks for. A node without it has one.
class Instances {
public:
    Instances(Document& document, const Json& node);

    [[nodiscard]] std::size_t size() const { return count_; }
    /// From the mesh's space to the node's.
    [[nodiscard]] glm::dmat4 at(std::size_t index) const;

private:
    std::size_t count_ = 1;
    std::optional<Accessor> translations_, rotations_, scales_;
};

/// The default scene. Its calls throw, and the references that they return live as long as it does.
class SceneGraph {
public:
    /// `document` must outlive it.
    explicit SceneGraph(Document& document);

    /// The visible nodes that have a mesh.
    [[nodiscard]] const std::vector<const Json*>& shown() const { return shown_; }
    [[nodiscard]] const glm::dmat4& world_of(const Json& node) const { return worlds_.at(&node); }
    /// For each joint of the node's skin, the matrix from the mesh's space to the world. Empty with no skin.
    [[nodiscard]] const std::vector<glm::dmat4>& joints_of(const Json& node);
    /// The node's default weights, or else its mesh's, without those that are 0.
    [[nodiscard]] const std::vector<MorphWeight>& weights_of(const Json& node);

private:
    [[nodiscard]] Json parentless_nodes() const;
    void place(const Json& roots, bool in_scene);

    Document& document_;
    std::vector<const Json*> shown_;
    std::map<const Json*, glm::dmat4> worlds_;
    std::map<const Json*, std::vector<glm::dmat4>> skins_;
    std::map<const Json*, std::vector<MorphWeight>> weights_;
};

}  // namespace karst::triangles::gltf
