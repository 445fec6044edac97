// Trees know only cubes. A ray that stops at a voxel with a shape is tested against that, and walks on if it
// misses, so the loops for cubes pay nothing for shapes. Batches do the same in "simd/wavefront-inl.h".
#pragma once

#include <map>
#include <span>

#include "karst/trace/snapshot.h"
#include "trace/shapes/block_geometry.h"
#include "trace/shapes/packed_shapes.h"
#include "trace/tree/accel.h"

namespace karst {

/// By material id, as far as the last that has a shape.
struct ShapeTable : std::span<const std::shared_ptr<const BlockGeometry>> {
    const std::vector<bool>* has_levels = nullptr;  ///< For every material. Null if they are not known.
};

/// Whether the level that a wet voxel has for this material is to be ignored. Trees are built without
/// materials, so they have levels for a liquid that has frozen since, or that has a shape of its own.
[[nodiscard]] inline bool hides_level(ShapeTable table, MaterialId id) {
    return table.has_levels != nullptr && id < table.has_levels->size() && !(*table.has_levels)[id];
}

[[nodiscard]] inline const BlockGeometry* shape_in(ShapeTable table, MaterialId id) {
    return id < table.size() ? table[id].get() : nullptr;
}

/// The shapes of a snapshot's materials.
class BlockShapes {
public:
    /// It shares the faces that the snapshot's present shapes have for the same materials.
    [[nodiscard]] static std::shared_ptr<const BlockShapes> of(const Snapshot& voxels,
                                                               const MaterialTable& materials,
                                                               const Textures& textures);

    /// That of a model, or else the terrain's. Empty for a table that it has not seen, or if `shapes` is
    /// null.
    [[nodiscard]] static ShapeTable table(const BlockShapes* shapes, const PlacedVolume* model = nullptr);
    /// The same table, among `packed()`.
    [[nodiscard]] PackedTable packed_table(const PlacedVolume* model = nullptr) const;
    [[nodiscard]] const PackedShapes& packed() const { return packed_; }
    /// Whether it is not null, and has a material that is no plain cube.
    [[nodiscard]] static bool any_in(const BlockShapes* shapes) {
        return shapes != nullptr && shapes->has_any_;
    }

private:
    struct Entry {
        std::vector<std::shared_ptr<const BlockGeometry>> shapes;
        std::vector<bool> has_levels;
        // So that the addresses in the key are not used again.
        std::shared_ptr<const MaterialTable> materials{};
        std::shared_ptr<const Textures> textures{};
        PackedTable packed{};
    };
    using Key = std::pair<const MaterialTable*, const Textures*>;

    /// Null for a table that it has not seen.
    [[nodiscard]] const Entry* entry_of(const PlacedVolume* model) const;

    std::map<Key, Entry> tables_;
    PackedShapes packed_;
    bool has_any_ = false;
};

/// The width of a cell, as a power of two. It is 0 at the finest level.
[[nodiscard]] inline int coarseness(const Accel::Cell& cell) {
    return cell.level == 0 && cell.shift > chunk_shift ? cell.shift : cell.level;
}

/// Where a ray stops in a cell that has a shape, if it does. It enters that at `hit`, along the unit
/// `direction`, and `shift` is the cell's `coarseness`. What the shape leaves of the cell is `around` there.
[[nodiscard]] std::optional<Hit> stop_in_shape(const Accel& accel, const BlockGeometry& shape, const Ray& ray,
                                               glm::dvec3 direction, const Hit& hit, int shift,
                                               MaterialId around = air);

/// Turns a ray's answer among cubes into its answer among shapes and wet voxels, and on the smooth surface if
/// there is one. `terrain` is the snapshot that `accel` is the terrain of, or null for a model.
[[nodiscard]] Hit meet_shapes(const Accel& accel, ShapeTable shapes, const Ray& ray, Hit hit,
                              const Snapshot* terrain = nullptr);

/// Turns a ray's answer among the terrain's cubes into that of `Snapshot::trace`.
[[nodiscard]] Hit complete_hit(const Snapshot& voxels, const Ray& ray, Hit hit);

/// The one of its material's `faces` that a hit is on, or null.
[[nodiscard]] const TracedFace* shape_face_of(const Snapshot& voxels, const Hit& hit);

/// The rectangle that a ray hit, unless that has a `shape_face_of`. Its normal faces the ray.
[[nodiscard]] FacePatch patch_of(const Snapshot& voxels, const Ray& ray, const Hit& hit);

}  // namespace karst
