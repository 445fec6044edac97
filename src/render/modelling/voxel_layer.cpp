// `Snapshot::trace` takes each ray to the models by itself. A camera's rays are several times faster as
// beams, so here a model's trees are traced as if they were a terrain, by the pixels that its box covers.
#include "render/modelling/voxel_layer.h"

#include <algorithm>

#include "trace/models/model_layer.h"
#include "trace/simd/batch.h"

namespace karst::modelling {

VoxelLayer::VoxelLayer(const Snapshot& voxels, const Scene& scene, const Camera& camera, ImageSize size,
                       const Volume* focus, glm::vec4 tint)
    : voxels_(voxels.smoothed().with_shapes(scene.materials, scene.textures)),
      terrain_(with_models_of(voxels_, Snapshot())),
      optics_(scene.materials, scene.textures, voxels_),
      tint_(tint),
      has_gaps_(optics_.has_glass()),
      rays_(PixelRays::of(camera, size)) {
    for (const Optics& optics : optics_.all()) {
        const glm::vec3 color = optics.color + optics.emission;
        looks_.push_back({Paint::of(color / std::max({color.r, color.g, color.b, 1.0f}), tint),
                          optics.emits(), optics.patterned});
        has_gaps_ = has_gaps_ || optics.shape != nullptr;
    }
    const Accel& terrain = accel_of(voxels_);
    if (const ScreenBox box = ScreenBox::of(terrain.bounds(), {}, camera, size); !box.empty())
        volumes_.push_back({0,
                            &terrain,
                            {},
                            rays_,
                            box,
                            {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                            glm::vec3(1),
                            focus != nullptr});
    for (std::uint32_t model = 1; model <= voxels_.model_count(); ++model) {
        const ModelLayer::Part& part = model_layer_of(voxels_)->parts()[model - 1];
        const PlacedVolume& placed = part.placed;
        const ScreenBox box = ScreenBox::of(part.accel->bounds(), {placed.axes, placed.origin}, camera, size);
        if (box.empty()) continue;
        const glm::dmat3 normals = glm::transpose(part.inverse_axes);
        volumes_.push_back(
            {.model = model,
             .accel = part.accel,
             .shapes = BlockShapes::table(shapes_of(voxels_), &placed),
             .rays = rays_.in_model(placed, part.inverse_axes),
             .box = box,
             .normals = {glm::normalize(normals[0]), glm::normalize(normals[1]), glm::normalize(normals[2])},
             .thickness =
                 1.0 / glm::dvec3(glm::length(normals[0]), glm::length(normals[1]), glm::length(normals[2])),
             .dimmed = focus != nullptr && placed.volume.get() != focus});
    }
    std::ranges::stable_sort(volumes_, {}, [](const VolumeInView& volume) { return volume.box.depth; });
}

void VoxelLayer::trace(const VolumeInView& volume, std::span<const Ray> rays, std::span<Hit> hits) const {
    if (volume.model == 0) {
        terrain_.trace(rays, hits);
        return;
    }
    const Accel& accel = *volume.accel;
    std::vector<int> in_media;
    trace_in_air(accel, nullptr, rays, {.hits = hits.data()}, in_media);
    if (!in_media.empty()) {
        std::vector<Hit> found(in_media.size());
        trace_in_media(accel, rays, in_media, found.data());
        for (std::size_t i = 0; i < found.size(); ++i) hits[in_media[i]] = found[i];
    }
    const bool only_cubes = volume.shapes.empty() && !accel.is_smooth && !accel.is_wet;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        if (!only_cubes) hits[i] = meet_shapes(accel, volume.shapes, rays[i], hits[i]);
        hits[i].model = volume.model;
    }
}

}  // namespace karst::modelling
