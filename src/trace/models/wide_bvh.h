// A hierarchy over placed models with eight boxes to a node, so that SIMD tests a ray against all of them at
// once. It is derived from their `Bvh`, but a model's own box is turned with it, and so is much tighter.
// Each node keeps the order of its children for each octant, which spares a ray from sorting them (after
// Fuetterling and others, "Accelerated single ray tracing for wide vector units", 2017).
#pragma once

#include <array>
#include <cstdint>
#include <glm/vec3.hpp>
#include <memory>
#include <mutex>
#include <vector>

namespace karst {

class ModelLayer;

class WideBvh {
public:
    static constexpr int width = 8;
    /// Boxes and rays are each widened by this share of their coordinates, which covers the rounding of
    /// floats.
    static constexpr float slack = 2e-6f;
    /// Floats could overflow for a box or a ray that is further than this from the `anchor`.
    static constexpr double range = 1e12;

    using Row = std::array<float, width>;  ///< A value for each child.

    /// A child's box is where three slabs cross, each of which is the space between two parallel planes.
    struct alignas(64) Node {
        /// For each slab. An unused child's thickness is below zero.
        std::array<Row, 3> middle, half_thickness;
        /// Below zero, the complement of a part's index. Otherwise twice a node's, plus 1 if that
        /// `is_turned`.
        std::array<std::int32_t, width> links;
        /// For each octant, the children from the farthest to the nearest.
        std::array<std::array<std::uint8_t, width>, 8> orders;
        /// For each slab, the x, y and z of its unit normal. Unless the node is turned, these are the axes.
        std::array<std::array<Row, 3>, 3> normal;
    };

    /// Whether a link's node has a model's own box among its children.
    [[nodiscard]] static bool is_turned(std::int32_t link) { return (link & 1) != 0; }

    /// There must be some models.
    explicit WideBvh(const ModelLayer& models);

    /// The root is first. There are none if a box is out of `range`.
    [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
    /// The link to the root. No other link is 0.
    [[nodiscard]] std::int32_t root() const { return root_; }
    /// The slabs are measured from here.
    [[nodiscard]] glm::dvec3 anchor() const { return anchor_; }
    /// The most children that a depth-first search can have waiting.
    [[nodiscard]] int most_waiting() const { return most_waiting_; }

private:
    /// Adds a node for the top of the subtree at `root`, and nodes for all under it. Returns its link.
    std::int32_t collapse(const ModelLayer& models, std::uint32_t root, std::uint32_t items, int waiting);

    std::vector<Node> nodes_;
    glm::dvec3 anchor_{0};
    std::int32_t root_ = 0;
    int most_waiting_ = 0;
};

/// Derives a wide hierarchy when a batch of rays first needs it. Any thread may call `of`.
/// A copy starts empty, since it is made in order to be changed.
class WideBvhCache {
public:
    WideBvhCache() = default;
    WideBvhCache(const WideBvhCache& /*other*/) noexcept {}
    WideBvhCache& operator=(const WideBvhCache& other) noexcept {
        if (this != &other) clear();
        return *this;
    }
    ~WideBvhCache() = default;

    /// `models` must be the same, and unchanged, until `clear`.
    [[nodiscard]] const WideBvh& of(const ModelLayer& models) const;
    void clear() noexcept { wide_.reset(); }

private:
    mutable std::mutex mutex_;
    mutable std::unique_ptr<const WideBvh> wide_;
};

}  // namespace karst
