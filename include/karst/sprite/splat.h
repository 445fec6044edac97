#pragma once

#include <array>
#include <optional>

#include "karst/sprite/model.h"
#include "karst/sprite/view.h"

namespace karst {

/// One model in one view. Only a renderer of your own needs to make one.
/// It copies what it needs and never changes, so any number of threads may use it.
class Projector {
public:
    Projector(const SpriteModel& model, const SpriteView& view, bool shading);

    /// The key that voxels are ordered by: the larger, the farther. Nothing if it reaches behind the eye.
    [[nodiscard]] std::optional<float> depth(const SpriteVoxel& voxel) const;

private:
    friend class Splat;

    [[nodiscard]] double zoom_at(double depth) const;
    [[nodiscard]] glm::vec2 project(glm::dvec3 point) const;

    // From the model to the offset from the target: right and down in pixels, and forward in voxels.
    glm::dmat3 axes_;
    glm::dvec3 origin_;
    glm::dmat3 model_axes_;
    glm::dvec3 extent_;  // Of a voxel, along the same three.
    glm::dvec3 eye_;     // In the model. In a parallel view, the direction to it.
    glm::dvec2 pivot_;
    double eye_distance_, cut_distance_, model_scale_;
    std::array<float, 6> light_{};
};

/// A voxel as it lands in the picture, for a look map to draw. Lengths are in pixels.
class Splat {
public:
    /// Both must outlive it, and the voxel must have a depth.
    Splat(const Projector& projector, const SpriteVoxel& voxel) : projector_(&projector), voxel_(&voxel) {}

    [[nodiscard]] const SpriteVoxel& voxel() const { return *voxel_; }
    [[nodiscard]] glm::vec2 center() const;
    /// Of the rectangle around it.
    [[nodiscard]] glm::vec2 size() const;
    /// The longest step to a neighbour, across and down.
    [[nodiscard]] glm::vec2 spacing() const;
    /// How much perspective and its model's scale enlarge it.
    [[nodiscard]] float zoom() const;
    /// Where a point of it lands. `part` is from 0 to 1 on each axis.
    [[nodiscard]] glm::vec2 point(glm::vec3 part) const;

    /// Whether a face of it, or of a box in it, is turned to the viewer and not hidden by a neighbour.
    [[nodiscard]] bool shows(Face face, const ShapeBox& box = {}) const;
    /// The factor for a face's colour. It is 1 on top, and with no shading everywhere.
    [[nodiscard]] float light(Face face) const { return projector_->light_[static_cast<int>(face)]; }
    /// That of the brightest face that shows, or else of the darkest side.
    [[nodiscard]] float light() const;

private:
    [[nodiscard]] double zoom_by_distance() const;

    const Projector* projector_;
    const SpriteVoxel* voxel_;
};

}  // namespace karst
