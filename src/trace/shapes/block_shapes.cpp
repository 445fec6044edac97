// Corrects a hit among cubes for the shapes of blocks. While the voxel that was hit has a shape, the ray is
// tested against it, and on a miss the walk goes on from the far side of that voxel.
#include "trace/shapes/block_shapes.h"

#include <glm/common.hpp>

#include "trace/cell_walk.h"
#include "trace/models/model_layer.h"
#include "trace/smooth/smooth_walk.h"
#include "trace/walk.h"
#include "voxel/has_level.h"

namespace karst {
namespace {

std::vector<std::shared_ptr<const BlockGeometry>> shapes_of(const MaterialTable& materials,
                                                            const Textures& textures, ShapeTable earlier) {
    std::vector<std::shared_ptr<const BlockGeometry>> shapes;
    for (std::size_t id = 1; id < materials.size(); ++id) {
        const auto material = static_cast<MaterialId>(id);
        auto shape = BlockGeometry::of(materials[material], textures, shape_in(earlier, material));
        if (!shape) continue;
        shapes.resize(id);
        shapes.push_back(std::move(shape));
    }
    return shapes;
}

std::vector<bool> levels_of(const MaterialTable& materials) {
    std::vector<bool> levels(materials.size());
    for (std::size_t id = 1; id < levels.size(); ++id)
        levels[id] = has_level(materials[static_cast<MaterialId>(id)]);
    return levels;
}

/// Starts where the walk entered the voxel, so that rounding opens no gap between two voxels.
VoxelRay voxel_ray_of(const Ray& ray, glm::dvec3 direction, const Hit& hit) {
    glm::dvec3 point = ray.origin - glm::dvec3(hit.voxel.vec()) + direction * double{hit.distance};
    if (hit.face != Face::none) {
        point = glm::clamp(point, 1e-12, 1 - 1e-12);
        point[static_cast<int>(hit.face) / 2] = static_cast<int>(hit.face) % 2;
    }
    return {hit.voxel, hit.face, point, direction};
}

Hit into(MaterialId material, Hit hit) {
    hit.material = material;
    return hit;
}

std::optional<Hit> stop_in_coarse_cell(const BlockGeometry& shape, const Ray& ray, const Hit& hit) {
    if (!shape.bulky) return ray.medium != air ? std::optional(into(air, hit)) : std::nullopt;
    return hit.material != ray.medium ? std::optional(hit) : std::nullopt;
}

std::optional<Hit> stop_in_voxel(const Accel& accel, const BlockGeometry& shape, const Ray& ray,
                                 const VoxelRay& voxel_ray, Hit hit, MaterialId around) {
    std::optional<ShapeHit> met;
    if (hit.material == ray.medium) {
        met = shape.leave(voxel_ray);
        hit.material = around;
    } else {
        if (!shape.hides_own_faces || accel.get(hit.voxel + normal_of(hit.face)) != hit.material)
            met = shape.enter(voxel_ray);
        if (ray.medium != around && (!met || met->distance > 0)) return into(around, hit);
    }
    if (!met) return std::nullopt;
    hit.distance = static_cast<float>(hit.distance + met->distance);
    hit.face = met->face;
    hit.part = static_cast<std::uint8_t>(met->part);
    return hit.distance < ray.max_distance ? hit : Hit();
}

/// Where a ray hit, from the lowest corner of the voxel, in the space of its terrain or model.
glm::dvec3 point_in_voxel(const Snapshot& voxels, const Ray& ray, const Hit& hit) {
    glm::dvec3 point = ray.at(hit.distance);
    if (hit.model != 0) {
        const ModelLayer::Part& part = model_layer_of(voxels)->parts()[hit.model - 1];
        point = part.inverse_axes * (point - part.placed.origin);
    }
    return point - glm::dvec3(hit.voxel.vec());
}

}  // namespace

std::shared_ptr<const BlockShapes> BlockShapes::of(const Snapshot& voxels, const MaterialTable& materials,
                                                   const Textures& textures) {
    BlockShapes shapes;
    shapes.tables_[{}] = {shapes_of(materials, textures, table(shapes_of(voxels))), levels_of(materials)};
    for (std::uint32_t model = 1; model <= voxels.model_count(); ++model) {
        const PlacedVolume& own = voxels.model(model);
        const Key key(own.materials.get(), own.textures.get());
        if (shapes.tables_.contains(key)) continue;
        shapes.tables_[key] = {
            shapes_of(*own.materials, visible_textures(key.second, textures), table(shapes_of(voxels), &own)),
            levels_of(*own.materials), own.materials, own.textures};
    }
    for (auto& [key, entry] : shapes.tables_) {
        if (entry.shapes.empty()) continue;
        entry.packed = shapes.packed_.add(entry.shapes);
        shapes.has_any_ = true;
    }
    return std::make_shared<BlockShapes>(std::move(shapes));
}

const BlockShapes::Entry* BlockShapes::entry_of(const PlacedVolume* model) const {
    const auto found =
        tables_.find(model != nullptr ? Key(model->materials.get(), model->textures.get()) : Key());
    return found != tables_.end() ? &found->second : nullptr;
}

ShapeTable BlockShapes::table(const BlockShapes* shapes, const PlacedVolume* model) {
    const Entry* const entry = shapes != nullptr ? shapes->entry_of(model) : nullptr;
    return entry != nullptr ? ShapeTable{{entry->shapes}, &entry->has_levels} : ShapeTable();
}

PackedTable BlockShapes::packed_table(const PlacedVolume* model) const {
    const Entry* const entry = entry_of(model);
    return entry != nullptr ? entry->packed : PackedTable();
}

std::optional<Hit> stop_in_shape(const Accel& accel, const BlockGeometry& shape, const Ray& ray,
                                 glm::dvec3 direction, const Hit& hit, int shift, MaterialId around) {
    return shift > 0 ? stop_in_coarse_cell(shape, ray, hit)
                     : stop_in_voxel(accel, shape, ray, voxel_ray_of(ray, direction, hit), hit, around);
}

Hit meet_shapes(const Accel& accel, ShapeTable shapes, const Ray& ray, Hit hit, const Snapshot* terrain) {
    if (accel.is_smooth) return meet_smooth_surface(accel, shapes, ray, hit, terrain);
    const bool in_shape = shape_in(shapes, ray.medium) != nullptr;
    if (!in_shape && hit.part == liquid_part) return walk_cells(accel, shapes, ray, hit, terrain);
    if (!in_shape && shape_in(shapes, hit.material) == nullptr) return hit;
    const std::optional<Walk> walk = begin_walk(accel, ray);
    if (!walk) return hit;
    if (in_shape) {
        hit = walk_hit(accel, *walk, walk->start, walk->axis, 0, air);
        hit = walk_hit(accel, *walk, walk->start, walk->axis, 0, accel.entry(hit.voxel));
    }
    const glm::dvec3 direction = glm::normalize(glm::dvec3(ray.direction));
    while (hit.part != liquid_part) {
        const BlockGeometry* const shape = shape_in(shapes, hit.material);
        if (shape == nullptr || (terrain != nullptr && terrain->is_awaited(hit))) return hit;
        const int shift = accel.has_levels ? coarseness(accel.find(hit.voxel - accel.origin)) : 0;
        if (const std::optional<Hit> stop = stop_in_shape(accel, *shape, ray, direction, hit, shift))
            return *stop;
        hit = walk_beyond(accel, *walk, hit.voxel, shift, ray.medium != air);
    }
    return walk_cells(accel, shapes, ray, hit, terrain);
}

Hit complete_hit(const Snapshot& voxels, const Ray& ray, Hit hit) {
    if (BlockShapes::any_in(shapes_of(voxels)) || voxels.is_smooth() || hit.part == liquid_part)
        hit = meet_shapes(accel_of(voxels), BlockShapes::table(shapes_of(voxels)), ray, hit, &voxels);
    const ModelLayer* const models = model_layer_of(voxels);
    return models != nullptr ? models->trace(ray, hit, accel_of(voxels), shapes_of(voxels)) : hit;
}

const TracedFace* shape_face_of(const Snapshot& voxels, const Hit& hit) {
    const BlockShapes* const shapes = shapes_of(voxels);
    if (shapes == nullptr || shapes->packed().models.empty()) return nullptr;
    const BlockGeometry* const shape = shape_in(
        BlockShapes::table(shapes, hit.model != 0 ? &voxels.model(hit.model) : nullptr), hit.material);
    if (shape == nullptr || !shape->faces || (shape->solid && accel_of(voxels, hit.model).is_smooth))
        return nullptr;
    return shape->faces->face_of(hit);
}

FacePatch patch_of(const Snapshot& voxels, const Ray& ray, const Hit& hit) {
    if (hit.part == 0) return FacePatch::of_box({}, hit.face);
    const Accel& accel = accel_of(voxels, hit.model);
    if (hit.part == liquid_part) {
        const auto top = static_cast<float>(accel.liquid_level(hit.voxel).top());
        return FacePatch::of_box({{0, top, 0}, {1, top, 1}}, hit.face);
    }
    const ShapeTable shapes =
        BlockShapes::table(shapes_of(voxels), hit.model != 0 ? &voxels.model(hit.model) : nullptr);
    const auto patch = [&](const BlockGeometry& shape, Face face) {
        return hit.part == later_boxes ? shape.later_patch(face, point_in_voxel(voxels, ray, hit))
                                       : shape.patch(face, hit.part);
    };
    // A ray that leaves a shape enters air, or the liquid that shares its voxel.
    const bool leaves = shape_in(shapes, ray.medium) != nullptr &&
                        (hit.material == air || (accel.is_wet && hit.material != accel.get(hit.voxel)));
    if (!leaves) {
        const BlockGeometry* const shape = shape_in(shapes, hit.material);
        return shape != nullptr ? patch(*shape, hit.face) : FacePatch::of_box({}, hit.face);
    }
    FacePatch inside = patch(*shapes[ray.medium], static_cast<Face>(static_cast<int>(hit.face) ^ 1));
    inside.normal = -inside.normal;
    return inside;
}

}  // namespace karst
