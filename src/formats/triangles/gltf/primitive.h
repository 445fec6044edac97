// Turns a glTF primitive into triangles in world space.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "formats/triangles/gltf/materials.h"
#include "formats/triangles/gltf/scene.h"

namespace karst::triangles::gltf {

/// Whether it is made of points or lines, which have no area.
[[nodiscard]] bool is_lines_or_points(const Json& primitive);
[[nodiscard]] std::size_t count_triangles(Document& document, const Json& primitive);
/// The pairs of attributes JOINTS_N and WEIGHTS_N, each with four joints for a vertex.
[[nodiscard]] std::size_t count_joint_sets(const Json& primitive);

/// What a node does to the vertices of its mesh. Both lists must outlive the primitives that use them.
struct VertexPose {
    std::span<const MorphWeight> weights;
    std::span<const glm::dmat4> joints;
};

/// A primitive that has triangles, as one node poses it. Its calls throw.
class PosedPrimitive {
public:
    PosedPrimitive(Document& document, const Json& primitive, const MaterialBinding& material,
                   VertexPose pose);

    /// Adds one copy. A skinned one follows its joints, and takes only its winding from `world`.
    void add_to(TriangleMesh& mesh, const glm::dmat4& world) const;

private:
    /// An attribute with its morph targets applied.
    class Morphed {
    public:
        Morphed(Document& document, const Json& primitive, const std::string& name,
                std::span<const MorphWeight> weights);

        /// The numbers that the attribute lacks, or all if there is none, are `otherwise`.
        [[nodiscard]] glm::dvec4 at(std::size_t vertex, double otherwise) const;

    private:
        std::optional<Accessor> base_;
        std::vector<std::pair<Accessor, double>> targets_;
    };

    struct JointSet {
        Accessor joints, weights;
    };

    [[nodiscard]] glm::dvec3 position_of(std::size_t vertex, const glm::dmat4& world) const;
    [[nodiscard]] Corner corner_at(std::size_t place, const glm::dmat4& world, TriangleMesh& mesh) const;

    std::size_t mode_, triangles_;
    std::uint32_t material_;
    std::optional<Accessor> indices_;
    Morphed positions_, colors_;
    std::vector<Morphed> uv_sets_;
    std::span<const glm::dmat4> joints_;
    std::vector<JointSet> joint_sets_;
};

}  // namespace karst::triangles::gltf
