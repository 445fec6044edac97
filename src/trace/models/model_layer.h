#pragma once

#include <unordered_map>

#include "karst/trace/snapshot.h"
#include "trace/models/bvh.h"
#include "trace/models/wide_bvh.h"
#include "trace/tree/accel.h"

namespace karst {

/// The models of a snapshot. Part i is model i + 1 to rays.
class ModelLayer {
public:
    struct Part {
        PlacedVolume placed;
        glm::dmat3 inverse_axes;
        const Accel* accel;
    };

    /// Takes what trees it can from `previous`, and refits its hierarchy.
    [[nodiscard]] static Result<ModelLayer> build(const Models& models, int frame, const ModelLayer* previous,
                                                  JobSystem* jobs);

    /// The nearer of the models' hit and `found`, which is the answer of `terrain`.
    [[nodiscard]] Hit trace(const Ray& ray, Hit found, const Accel& terrain, const BlockShapes* shapes) const;

    [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
    [[nodiscard]] const Bvh& hierarchy() const { return bvh_; }
    [[nodiscard]] const WideBvh& wide_hierarchy() const { return wide_.of(*this); }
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
    static Result<BoundedPart> make_part(PlacedVolume placed, const Accel& accel);
    [[nodiscard]] Hit trace_part(std::uint32_t index, const Ray& ray, glm::dvec3 direction, float limit,
                                 const BlockShapes* shapes) const;

    std::shared_ptr<const TreesByVolume> trees_;  // Shared by the layers that differ only by moves.
    std::vector<Part> parts_;
    Bvh bvh_;
    WideBvhCache wide_;  // Whatever changes `parts_` or `bvh_` must clear it.
};

}  // namespace karst
