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
#include <utility>
#include <vector>

namespace karst {

class Bvh;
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

    /// Catches up with a layer that has some models. Unless this is new, the layer's hierarchy must have come
    /// from the one that it last followed. Only the nodes above what has changed since are derived again.
    void follow(const ModelLayer& models);

    /// Some are not in use. There are none if a box is out of `range`.
    [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
    /// The link to the root. No link is 0.
    [[nodiscard]] std::int32_t root() const { return root_; }
    /// The slabs are measured from here.
    [[nodiscard]] glm::dvec3 anchor() const { return anchor_; }
    /// The most children that a depth-first search can have waiting.
    [[nodiscard]] int most_waiting() const { return nodes_.empty() ? 0 : notes_[root_ / 2].most_waiting; }
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    /// What rays need not know of a node.
    struct Note {
        std::uint32_t source = 0;    // The binary node that it stands for.
        int most_waiting = 0;        // In a search that starts here.
        std::uint64_t kept_for = 0;  // The last version of the binary hierarchy that had a use for it.
    };

    /// Whether the models have moved so far from the anchor that it pays to start afresh.
    [[nodiscard]] bool needs_new_anchor(const Bvh& binary) const;
    /// The link to a node for the subtree at `source`: the one that it had if it is unchanged, or a new one.
    std::int32_t link_for(const ModelLayer& models, std::uint32_t source);
    std::int32_t collapse(const ModelLayer& models, std::uint32_t source);
    /// Frees the nodes from a link down, as far as those that were kept.
    void release(std::int32_t link);

    std::vector<Node> nodes_;
    std::vector<Note> notes_;
    std::vector<std::int32_t> free_nodes_;
    std::vector<std::int32_t> link_of_source_;  // For each binary node, or 0 if it has no wide one.
    std::uint64_t version_ = 0;                 // Of the binary hierarchy.
    std::size_t nodes_derived_ = 0;             // Since the anchor was chosen.
    glm::dvec3 anchor_{0};
    std::int32_t root_ = 0;
};

/// Brings a wide hierarchy up to date when a batch of rays first needs it. Any thread may call the const
/// functions.
class WideBvhCache {
public:
    WideBvhCache() = default;
    WideBvhCache(WideBvhCache&& other) noexcept : wide_(std::move(other.wide_)) {}
    WideBvhCache& operator=(WideBvhCache&& other) noexcept {
        wide_ = std::move(other.wide_);
        return *this;
    }
    ~WideBvhCache() = default;

    /// `models` is as for `WideBvh::follow`. The result is valid until they change.
    [[nodiscard]] const WideBvh& of(const ModelLayer& models) const;
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    mutable std::mutex mutex_;
    mutable std::unique_ptr<WideBvh> wide_;
};

}  // namespace karst
