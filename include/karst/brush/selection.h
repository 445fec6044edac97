// Parts of a volume, as an editor selects and reshapes them. docs/editing.md is the guide.
// A part is a `Volume` with the ids of its voxels, in their places. `field::stamp` makes one a shape for any
// brush. Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include "karst/brush/voxel_edit.h"

namespace karst {

/// Which voxels a selection spreads to.
struct Spread {
    bool same_material = true;  ///< Otherwise it takes all that is not air.
    bool diagonal = false;      ///< Whether it passes edges and corners too.
};

[[nodiscard]] Volume select_material(const Volume& volume, MaterialId id);
/// All that is joined to `start`. Empty if that is air.
[[nodiscard]] Volume select_connected(const Volume& volume, VoxelPos start, Spread spread = {});
/// The voxels of the flat, open surface that a face of `start` belongs to. Empty if that face is covered.
[[nodiscard]] Volume select_face(const Volume& volume, VoxelPos start, Face face, Spread spread = {});

/// Both, and where they overlap the ids of `top`.
[[nodiscard]] Volume union_of(const Volume& bottom, const Volume& top);
/// The voxels of `volume` where `mask` has voxels too.
[[nodiscard]] Volume intersection(const Volume& volume, const Volume& mask);
/// Those where it has none.
[[nodiscard]] Volume difference(const Volume& volume, const Volume& mask);

/// Copies of a part, moved by `first` to `last` steps out of a face. What would leave the world is left out.
[[nodiscard]] Volume extruded(const Volume& part, Face face, int first, int last);

/// A clip that is turned, mirrored or scaled by `axes`, and starts at (0, 0, 0) again. Each voxel takes the
/// old one at its middle. Data and liquids go along, but distances only if nothing changes. Fails as
/// `ModelSet::flatten` does.
[[nodiscard]] Result<Clip> transformed(const Clip& clip, const glm::dmat3& axes);

}  // namespace karst
