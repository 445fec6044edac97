#pragma once

#include <unordered_map>

#include "karst/trace/snapshot.h"
#include "trace/models/bvh.h"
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
    [[nodiscard]] Box bounds() const;
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    struct Trees {
        std::shared_ptr<const Volume> volume;  // Keeps its address from being used again.
        Accel accel;
    };

    Result<const Accel*> accel_of(const std::shared_ptr<const Volume>& volume, JobSystem* jobs);
    [[nodiscard]] Hit trace_part(std::uint32_t index, const Ray& ray, glm::dvec3 direction, float limit,
                                 const BlockShapes* shapes) const;

    std::unordered_map<const Volume*, std::shared_ptr<const Trees>> trees_;
    std::vector<Part> parts_;
    Bvh bvh_;
};

}  // namespace karst
