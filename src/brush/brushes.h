// Each of these makes a stroke in an edit buffer. Their arguments have been checked.
#pragma once

#include "brush/edit_buffer.h"
#include "field/eval/chunk_builder.h"

namespace karst {

/// Whether a brush's filter lets a voxel of this material change.
[[nodiscard]] inline bool admits(const Brush& brush, MaterialId id) {
    return (brush.only.empty() || std::ranges::count(brush.only, id) > 0) &&
           std::ranges::count(brush.except, id) == 0;
}

/// Whether a voxel is among the share that a brush's strength asks for.
[[nodiscard]] bool picks(const Brush& brush, VoxelPos p);

/// Throws if the shape has an error or no end.
[[nodiscard]] Box bounds_of(const field::Shape& shape);
[[nodiscard]] field::Raster make_raster(const field::Field& value, const EditSource& source);
/// One more than the shape's material, and 0 outside it.
[[nodiscard]] field::Field material_code(const field::Shape& shape);

/// Gives the shape's materials to the voxels in it that `may_change`. It changes no distance.
Tally fill_blocks(EditBuffer& buffer, const field::Shape& shape, const Brush& brush,
                  const std::function<bool(MaterialId)>& may_change);

/// Gives the voxels that the stroke has taken from stamps in the shape the liquids that they have there.
void add_stamped_liquids(EditBuffer& buffer, const field::Shape& shape, const Brush& brush);

/// As `fill_blocks`, with distances.
void fill_smoothly(EditBuffer& buffer, const field::Shape& shape, const Brush& brush);
void smooth_surface(EditBuffer& buffer, const field::Shape& shape, const Brush& brush);
/// `normal` is of unit length.
void flatten_surface(EditBuffer& buffer, const field::Shape& shape, glm::dvec3 point, glm::dvec3 normal,
                     const Brush& brush);
void raise_surface(EditBuffer& buffer, const field::Shape& shape, float height, const Brush& brush);

void flood_fill(EditBuffer& buffer, VoxelPos start, MaterialId id, const FloodOptions& options);
[[nodiscard]] Clip copy_clip(EditBuffer& buffer, const Box& box);
void paste_clip(EditBuffer& buffer, const Clip& clip, VoxelPos corner, const PasteOptions& options);

}  // namespace karst
