#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "karst/core/jobs.h"
#include "karst/core/result.h"
#include "karst/trace/ray.h"
#include "karst/voxel/models.h"

namespace karst {

struct Accel;
class BlockShapes;
class BlockTypes;
class ModelLayer;

/// What `Snapshot::for_light` holds where a chunk is still awaited. A real material may have this id too, and
/// `Snapshot::is_awaited` tells the two apart.
inline constexpr MaterialId not_loaded = 65535;

/// Voxels as they were at one moment, arranged for rays. It holds only material ids and the levels of
/// liquids, so a new colour needs no new snapshot. It never changes: copies are cheap and any number of
/// threads may use it.
class Snapshot {
public:
    /// An empty world.
    Snapshot();

    /// Fails if the voxels span more than 2^24 on an axis.
    [[nodiscard]] static Result<Snapshot> build(const Volume& volume, JobSystem* jobs = nullptr);

    /// The same, but rays meet the smooth surface, as in a snapshot that is `smoothed`.
    [[nodiscard]] static Result<Snapshot> build_smooth(const Volume& volume, const MaterialTable& materials,
                                                       JobSystem* jobs = nullptr);

    /// A world's snapshot answers with blocks. In this one, rays meet the triangles of the terrain's smooth
    /// mesh instead, and those of models whose volumes have distances, if `Loader::smooth_rays` had them
    /// made; otherwise it is the same. The path tracer and the ray traced methods of `Renderer` ask for it by
    /// themselves. docs/smooth.md is the guide.
    [[nodiscard]] Snapshot smoothed() const;
    /// Whether its rays meet the smooth surface.
    [[nodiscard]] bool is_smooth() const;

    /// This terrain, with these models in place of any that it has. Pass the last result as `previous`:
    /// its trees are then used again, and its hierarchy is refitted. A volume that has distances is smooth
    /// where the terrain is. Fails as `Models::at_frame` does.
    [[nodiscard]] Result<Snapshot> with_models(const Models& models, int frame = 0,
                                               const Snapshot& previous = {},
                                               JobSystem* jobs = nullptr) const;

    /// The same, but rays meet the crosses, boxes and cut-outs of these materials, and of the tables that its
    /// present models have of their own. Until then every voxel is a cube. What a shape leaves of its voxel
    /// is air, or the liquid that shares the voxel. It reads no voxel and no pixel, so it may be called for
    /// every frame.
    [[nodiscard]] Snapshot with_shapes(const MaterialTable& materials, const Textures& textures = {}) const;

    /// The closest hit.
    [[nodiscard]] Hit trace(const Ray& ray) const;
    /// Whether there is any hit.
    [[nodiscard]] bool occluded(const Ray& ray) const;

    /// Answers many rays, several times faster than one by one. The output must be as long as `rays`.
    /// Camera rays are fastest in tiles of 8x8 pixels. Results do not depend on `jobs`.
    void trace(std::span<const Ray> rays, std::span<Hit> hits, JobSystem* jobs = nullptr) const;
    void occluded(std::span<const Ray> rays, std::span<std::uint8_t> blocked,
                  JobSystem* jobs = nullptr) const;

    /// For a `Hit::model`, from 1 to `model_count`.
    [[nodiscard]] const PlacedVolume& model(std::uint32_t number) const;
    [[nodiscard]] std::uint32_t model_count() const;
    /// The unit normal of a hit's face or triangle, in the world. Zero for `Face::none`.
    [[nodiscard]] glm::vec3 normal(const Hit& hit) const {
        return hit.model == 0 && hit.part == 0 ? glm::vec3(normal_of(hit.face)) : turned_normal(hit);
    }

    /// The same, but on the smooth surface it is blended across the triangle.
    [[nodiscard]] glm::vec3 shading_normal(const Ray& ray, const Hit& hit) const {
        return hit.part == 0 ? normal(hit) : blended_normal(ray, hit);
    }

    /// Of the terrain.
    [[nodiscard]] MaterialId get(VoxelPos p) const;
    /// The same for the voxel around a point, but a liquid is there only below its surface. There it also
    /// comes before a plant or a stair that shares the voxel. So this is the `Ray::medium` for an eye that
    /// may be under water. It is air for a point that is not finite.
    [[nodiscard]] MaterialId material_at(glm::dvec3 point) const;
    /// A box that holds all that is not air. It is tight for a volume with no models. The smooth surface may
    /// reach half a cell beyond it.
    [[nodiscard]] Box bounds() const;
    /// With models, it grows when the first large batch of rays is traced.
    [[nodiscard]] std::size_t memory_bytes() const;

    /// The same, but solid where a world has yet to load what could keep light out. Coarse levels lose thin
    /// walls, so shadow and bounce rays should use this.
    [[nodiscard]] Snapshot for_light() const;
    /// Whether a hit in this snapshot is on such a place, and not on a real voxel.
    [[nodiscard]] bool is_awaited(const Hit& hit) const {
        return hit.material == not_loaded && loaded_ && hit.model == 0 && !holds_last_id(hit.voxel);
    }

private:
    explicit Snapshot(std::shared_ptr<const Accel> accel) : accel_(std::move(accel)) {}

    friend Snapshot snapshot_from(std::shared_ptr<const Accel> accel,
                                  std::shared_ptr<const ModelLayer> models,
                                  std::shared_ptr<const BlockShapes> shapes);
    friend Snapshot with_models_of(Snapshot terrain, const Snapshot& posed) {
        terrain.models_ = posed.models_;
        terrain.smooth_models_ = posed.smooth_models_;
        return terrain;
    }
    friend Snapshot with_smooth_trees(Snapshot blocks, std::shared_ptr<const Accel> terrain,
                                      std::shared_ptr<const ModelLayer> models,
                                      std::shared_ptr<const BlockTypes> types) {
        blocks.smooth_ = std::move(terrain);
        blocks.smooth_models_ = std::move(models);
        blocks.smooth_types_ = std::move(types);
        return blocks;
    }
    friend const Accel& accel_of(const Snapshot& voxels) { return *voxels.accel_; }
    friend const ModelLayer* model_layer_of(const Snapshot& voxels) { return voxels.models_.get(); }
    friend const BlockShapes* shapes_of(const Snapshot& voxels) { return voxels.shapes_.get(); }

    [[nodiscard]] glm::vec3 turned_normal(const Hit& hit) const;
    [[nodiscard]] glm::vec3 blended_normal(const Ray& ray, const Hit& hit) const;
    [[nodiscard]] bool holds_last_id(VoxelPos p) const;

    std::shared_ptr<const Accel> accel_;
    std::shared_ptr<const ModelLayer> models_;   // Null if there are none.
    std::shared_ptr<const BlockShapes> shapes_;  // Likewise.
    std::shared_ptr<const Accel> loaded_;  // Set by `for_light`: the terrain without the awaited chunks.
    std::shared_ptr<const Accel> smooth_;  // What `smoothed` puts in the place of `accel_`, or null.
    std::shared_ptr<const ModelLayer> smooth_models_;  // The same for `models_`.
    std::shared_ptr<const BlockTypes> smooth_types_;   // The materials of a smooth terrain, or null.
    std::optional<Box> block_bounds_;  // For a smooth terrain, whose trees reach further than its voxels.
};

}  // namespace karst
