// A light tree, which chooses among any number of glowing faces by their likely light at a point. It follows
// Conty Estevez and Kulla, "Importance sampling of many lights with adaptive tree splitting" (2018). Since
// most faces point along an axis, a node keeps its power for each of the six directions in place of a cone.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "render/lights/emitter_faces.h"
#include "render/lights/light_sample.h"

namespace karst {

/// A point that light is gathered at.
struct Receiver {
    glm::dvec3 position{0};
    glm::vec3 normal{0};  ///< Of its surface; zero in a cloud.
};

/// Up to eight clusters of faces. Each field has a lane for each, so that all are weighed at once.
struct EmitterNode {
    static constexpr int arity = 8;
    struct alignas(32) Lanes : std::array<float, arity> {};

    std::array<Lanes, 3> low, high;                      ///< From the tree's origin.
    std::array<Lanes, 3> backward_power, forward_power;  ///< Of what shines down and up each axis.
    std::array<std::uint32_t, arity> first;              ///< The first of its leaves. They ascend.
    std::array<std::uint32_t, arity> below;              ///< Its node, or 0 if it has at most one face.
};

/// One receiver's way down the tree.
struct EmitterDescent {
    glm::vec3 point, normal;  ///< The point is from the tree's origin.
    double choice;            ///< From 0 up to 1. Each node uses some of its digits.
    float chance;             ///< Of getting here. It ends as zero if no face can light the point.
    std::uint32_t place;      ///< The node, and at the end the leaf.
};

/// Takes each from the root to a leaf. Each child is chosen in proportion to an estimate of its light.
void descend_to_leaves(const EmitterNode* nodes, std::span<EmitterDescent> descents);
/// The chance that `descend_to_leaves` ends at `leaf`.
[[nodiscard]] float chance_of_leaf(const EmitterNode* nodes, glm::vec3 point, glm::vec3 normal,
                                   std::uint32_t leaf);

class EmitterTree {
public:
    /// It holds as many faces as a share of the machine's memory allows, the nearest to `eye` first. Paths
    /// find the light of the others by chance, so the picture is noisier there but no darker.
    EmitterTree(const Snapshot& voxels, const OpticsTable& optics, glm::dvec3 eye = {});

    [[nodiscard]] bool empty() const { return faces_.empty(); }

    /// For each receiver of a batch, `choices` picks a face and `points` a point on it. Where there is no
    /// sample the density is zero, and the face means nothing.
    void sample(std::span<const Receiver> receivers, const Vec2Column& choices, const Vec2Column& points,
                LightSamples& lights, BatchColumn<const EmitterFace*>& faces) const;

    /// The density with which `sample` gives a point on the face that `hit` names.
    [[nodiscard]] float density(const Receiver& receiver, const Hit& hit, glm::dvec3 point) const;

private:
    struct Cluster {
        glm::vec3 low, high, backward_power, forward_power;
    };
    /// A face while the tree is built.
    struct Item {
        glm::vec3 center;
        std::uint32_t face;
    };

    [[nodiscard]] Cluster cluster_of(const EmitterFace& face) const;
    /// Adds the node for the items, which are the leaves from `first_leaf` on, and the nodes below it.
    Cluster build(std::span<Item> items, std::uint32_t first_leaf);

    Snapshot voxels_;
    const OpticsTable& optics_;
    glm::dvec3 origin_;
    std::vector<EmitterFace> faces_;  // In the order of their keys.
    std::vector<std::uint32_t> face_of_leaf_, leaf_of_face_;
    std::vector<EmitterNode> nodes_;
};

}  // namespace karst
