// A snapshot as the modelling view draws it: volume by volume, each in its own space.
#pragma once

#include <vector>

#include "karst/render/modelling_view.h"
#include "render/modelling/paint.h"
#include "render/modelling/pixel_rays.h"
#include "render/optics.h"
#include "trace/shapes/block_shapes.h"

namespace karst::modelling {

/// The terrain, or one placed model.
struct VolumeInView {
    std::uint32_t model = 0;  ///< As `Hit::model`.
    const Accel* accel = nullptr;
    ShapeTable shapes{};
    PixelRays rays{};  ///< In its own space.
    ScreenBox box{};
    std::array<glm::vec3, 3> normals{};  ///< Of its positive faces, in the world.
    glm::vec3 thickness{1};              ///< Of a voxel in the world, along each of those.
    bool dimmed = false;
};

/// The scene's voxels, or a ghost's. Any number of threads may use it. The scene must outlive it.
class VoxelLayer {
public:
    /// What most pixels need to know of a material.
    struct Look {
        Paint paint;
        bool glows, patterned;
    };

    /// `tint` is as `Ghost::tint`.
    VoxelLayer(const Snapshot& voxels, const Scene& scene, const Camera& camera, ImageSize size,
               const Volume* focus, glm::vec4 tint);

    /// For rays in the volume's own space, and it alone. The hits are in that space too, but name the model.
    void trace(const VolumeInView& volume, std::span<const Ray> rays, std::span<Hit> hits) const;

    /// Those that may be in the picture, the nearest first.
    [[nodiscard]] std::span<const VolumeInView> volumes() const { return volumes_; }
    [[nodiscard]] const Snapshot& voxels() const { return voxels_; }
    [[nodiscard]] const OpticsTable& optics() const { return optics_; }
    /// By material. The last is for any id that the volume's table lacks.
    [[nodiscard]] std::span<const Look> looks(const VolumeInView& volume) const {
        const OpticsTable::Table table = optics_.table(volume.model);
        return std::span(looks_).subspan(table.first, table.size + 1);
    }
    [[nodiscard]] glm::vec4 tint() const { return tint_; }
    /// Whether any material but air `lets_light_by`.
    [[nodiscard]] bool has_gaps() const { return has_gaps_; }
    /// In the world.
    [[nodiscard]] const PixelRays& rays() const { return rays_; }

private:
    Snapshot voxels_, terrain_;
    OpticsTable optics_;
    std::vector<Look> looks_;  // For each of the optics.
    glm::vec4 tint_;
    bool has_gaps_;
    PixelRays rays_;
    std::vector<VolumeInView> volumes_;
};

}  // namespace karst::modelling
