// The colours of faces in the modelling view.
#pragma once

#include <utility>

#include "render/modelling/face_lanes.h"
#include "render/modelling/lane_math.h"
#include "render/modelling/outlines.h"
#include "render/modelling/voxel_layer.h"

namespace karst::modelling {

struct FaceStyle {
    bool edges = false;
    glm::vec3 shades{1};  ///< The brightness of the faces across each axis of the world...
    float underside = 1;  ///< ...but for those that look down.

    [[nodiscard]] static FaceStyle of(const Camera& camera, bool edges);
};

/// Shades the hits on one volume, in batches. It is for one thread, and borrows its arguments.
class FaceShader {
public:
    FaceShader(const VoxelLayer& layer, const VolumeInView& volume, const FaceStyle& style,
               FaceColumns& columns);

    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] bool full() const { return size_ == FaceColumns::capacity; }

    /// `hit` is in the volume's space, on the pixel's ray at `depth`. Its own distance does not count.
    void add(glm::ivec2 pixel, const Hit& hit, float depth);

    /// Shades the batch and returns its size. Its faces may be read until the next is added.
    int finish() {
        shade_faces(setup_, size_, columns_);
        return std::exchange(size_, 0);
    }
    void read(int number, glm::u8vec4& color, Outline& outline) const {
        set_bytes(color, columns_.color[number]);
        set_bytes(outline.reach, columns_.reach[number]);
        outline.depth = columns_.depth[number];
        outline.plane = columns_.plane[number];
        outline.facing = batch_facings_[number];
        outline.crease = static_cast<std::uint8_t>(columns_.crease[number]);
        outline.paint =
            static_cast<std::uint16_t>(static_cast<std::uint32_t>(columns_.lit[number]) * 0x9E3779B1 >> 16);
    }

private:
    struct KnownRim {
        VoxelPos voxel;
        Face face = Face::none;
        std::uint16_t rim = 0;
    };

    [[nodiscard]] float shade_of(glm::vec3 normal) const;
    [[nodiscard]] int known_rim(const Hit& hit);
    template <int Axis>
    [[nodiscard]] std::uint16_t rim_of(const Hit& hit) const;
    void refine(int lane, glm::ivec2 pixel, Hit hit, float depth);

    const VoxelLayer& layer_;
    const VolumeInView& volume_;
    const FaceStyle& style_;
    FaceColumns& columns_;
    std::span<const VoxelLayer::Look> looks_;
    VoxelPos base_;  // Near the camera, so that floats are exact enough.
    FaceSetup setup_;
    int size_ = 0;
    std::array<float, 7> shades_{};          // By `Face`...
    std::array<std::uint8_t, 7> facings_{};  // ...as is this.
    FaceColumns::Column<std::uint8_t> batch_facings_{};
    std::array<KnownRim, 128> rims_{};  // A direct-mapped cache.
};

}  // namespace karst::modelling
