// The placed models of a snapshot, with their trees and the hierarchies over them.
#pragma once

#include <span>
#include <unordered_map>
#include <utility>

#include "karst/trace/snapshot.h"
#include "trace/models/bvh.h"
#include "trace/models/wide_bvh.h"
#include "trace/tree/accel.h"

namespace karst {

/// Part i is model i + 1 to rays. The parts are in the order of their instances when the layer is built, and
/// in no order once some have come or gone.
class ModelLayer {
public:
    /// Tells a part from layer to layer: its instance, and its place among the parts of that instance.
    using PartKey = std::pair<InstanceId, std::uint32_t>;

    struct Part {
        PlacedVolume placed;
        glm::dmat3 inverse_axes;
        const Accel* accel;
        std::uint32_t piece;  ///< Its place among the parts of its instance.

        [[nodiscard]] PartKey key() const { return {placed.instance, piece}; }
    };

    /// Takes what trees it can from `previous`, and refits its hierarchy.
    [[nodiscard]] static Result<ModelLayer> build(const Models& models, int frame, const ModelLayer* previous,
                                                  JobSystem* jobs);

    /// The nearer of the models' hit and `found`, which is the answer of `terrain`.
    [[nodiscard]] Hit trace(const Ray& ray, Hit found, const Accel& terrain, const BlockShapes* shapes) const;

    [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
    [[nodiscard]] const Bvh& hierarchy() const { return bvh_; }
    [[nodiscard]] const WideBvh& wide_hierarchy() const { return wide_.of(*this); }
    /// How many parts are new or changed since the layer before. The wide hierarchy has to catch up with
    /// those.
    [[nodiscard]] std::size_t changed_parts() const { return changed_parts_; }
    [[nodiscard]] Box bounds() const;
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    friend class LiveModels;

    struct Trees {
        std::shared_ptr<const Volume> volume;  // Keeps its address from being used again.
        Accel accel;
    };

    using TreesByVolume = std::unordered_map<const Volume*, std::shared_ptr<const Trees>>;
    struct BoundedPart {
        Part part;
        Bounds bounds;  // In the world.
    };

    /// Builds the volume's trees unless they are there.
    static Result<const Accel*> accel_of(TreesByVolume& all, const std::shared_ptr<const Volume>& volume,
                                         JobSystem* jobs);
    /// Null if the layer has no trees for the volume.
    [[nodiscard]] const Accel* known_accel(const Volume& volume) const;
    /// Fails if its scale is out of range.
    static Result<BoundedPart> make_part(PlacedVolume placed, std::uint32_t piece, const Accel& accel);
    [[nodiscard]] Hit trace_part(std::uint32_t index, const Ray& ray, glm::dvec3 direction, float limit,
                                 const BlockShapes* shapes) const;

    // These are for a layer that nothing reads yet.
    /// As `Bvh::catch_up`.
    void catch_up(const ModelLayer& later);
    /// Builds the trees that it lacks for these volumes.
    [[nodiscard]] Result<> add_trees(std::span<const PlacedVolume> volumes, JobSystem* jobs);
    /// Replaces a part, or adds one if `index` is their count.
    void put_part(std::uint32_t index, BoundedPart next);
    /// The last part takes its place.
    void remove_part(std::uint32_t index);

    std::shared_ptr<const TreesByVolume>
        trees_;  // Layers share it until one needs the trees of a new volume.
    std::vector<Part> parts_;
    std::size_t changed_parts_ = 0;
    Bvh bvh_;
    WideBvhCache wide_;
};

}  // namespace karst
