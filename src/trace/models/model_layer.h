// The placed models of a snapshot, with their trees and the hierarchies over them.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <utility>

#include "karst/trace/snapshot.h"
#include "trace/models/bvh.h"
#include "trace/models/wide_bvh.h"
#include "trace/tree/accel.h"

namespace karst {

class EarlierTrees;
class SmoothBuild;
class SmoothBuilds;

/// A box around a placed volume, whose trees are `accel`.
[[nodiscard]] Bounds bounds_in_world(const PlacedVolume& placed, const Accel& accel);

/// Part i is model i + 1 to rays. The parts are in the order of their instances when the layer is built, and
/// in no order once some have come or gone.
class ModelLayer {
public:
    /// Tells a part from layer to layer: its instance, and its place among the parts of that instance.
    using PartKey = std::pair<InstanceId, std::uint32_t>;

    struct Trees {
        std::shared_ptr<const Volume> volume;  ///< A copy, so that it keeps no whole model alive.
        Accel accel;
        std::shared_ptr<SmoothBuilds> smooth;  ///< Null unless the volume has distances.
    };
    struct KnownTrees {
        std::shared_ptr<const Volume> volume;  ///< Keeps its address from being used again.
        std::shared_ptr<const Trees> trees;    ///< Copies of the volume share them.
    };
    using TreesByVolume = std::unordered_map<const Volume*, KnownTrees>;

    struct Part {
        PlacedVolume placed;
        glm::dmat3 inverse_axes;
        const Accel* accel;
        std::uint32_t piece;                 ///< Its place among the parts of its instance.
        std::shared_ptr<const Trees> trees;  ///< Keeps `accel` alive, unless that is smooth.

        [[nodiscard]] PartKey key() const { return {placed.instance, piece}; }
    };

    /// Takes what trees it can from `previous`, and refits its hierarchy. Those of volumes with distances
    /// also come from `replaced`, whose smooth trees may be under way. Either may be null.
    [[nodiscard]] static Result<ModelLayer> build(const Models& models, int frame, const ModelLayer* previous,
                                                  const ModelLayer* replaced, JobSystem* jobs);

    /// Whether the volume of some part has distances.
    [[nodiscard]] bool has_distances() const { return parts_with_distances_ > 0; }
    /// The same parts in the same order, but those with distances have their smooth trees. `types` are the
    /// world's materials. `work` gets each build that is not done, and the part stays blocks if it is then
    /// still not done.
    [[nodiscard]] std::shared_ptr<const ModelLayer> smoothed(
        const std::shared_ptr<const BlockTypes>& types,
        const std::function<void(const std::shared_ptr<SmoothBuild>&)>& work) const;

    /// The nearer of the models' hit and `found`, which is the answer of `terrain`.
    [[nodiscard]] Hit trace(const Ray& ray, Hit found, const Accel& terrain, const BlockShapes* shapes) const;

    [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
    [[nodiscard]] const Bvh& hierarchy() const { return bvh_; }
    [[nodiscard]] const WideBvh& wide_hierarchy() const { return wide_.of(*this); }
    /// About how many parts the wide hierarchy has to catch up with: those that changed since the layer
    /// before. If batches of rays passed over the layers before, it has their changes to make up too.
    [[nodiscard]] std::size_t changed_parts() const { return changed_parts_; }
    [[nodiscard]] Box bounds() const;
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    friend class LiveModels;

    struct BoundedPart {
        Part part;
        Bounds bounds;  // In the world.
    };

    /// As the public one, with what can be used again.
    static Result<ModelLayer> build(const Models& models, int frame, const TreesByVolume& known,
                                    Bvh hierarchy, JobSystem* jobs);
    /// Builds the volume's trees unless they are there, and then adds their size to `bytes`. It takes what
    /// chunks it can from `earlier`, unless that is null.
    static Result<std::shared_ptr<const Trees>> trees_of(TreesByVolume& all, std::size_t& bytes,
                                                         const std::shared_ptr<const Volume>& volume,
                                                         JobSystem* jobs, EarlierTrees* earlier = nullptr);
    /// Fails if its scale is out of range.
    static Result<BoundedPart> make_part(PlacedVolume placed, std::uint32_t piece,
                                         std::shared_ptr<const Trees> trees);
    [[nodiscard]] Hit trace_part(std::uint32_t index, const Ray& ray, glm::dvec3 direction, float limit,
                                 const BlockShapes* shapes) const;

    // These are for a layer that nothing reads yet.
    /// As `Bvh::catch_up`.
    void catch_up(const ModelLayer& later);
    /// Replaces a part, or adds one if `index` is their count.
    void put_part(std::uint32_t index, BoundedPart next);
    /// The last part takes its place.
    void remove_part(std::uint32_t index);

    // Also of the frames that are not on show. It is empty in a world, whose `LiveModels` keeps them.
    TreesByVolume trees_;
    std::size_t tree_bytes_ = 0;
    std::vector<Part> parts_;
    std::size_t parts_with_distances_ = 0;
    std::vector<std::shared_ptr<const Accel>> smooth_trees_;  // Keeps those of the parts alive.
    std::size_t changed_parts_ = 0;
    Bvh bvh_;
    WideBvhCache wide_;
};

}  // namespace karst
