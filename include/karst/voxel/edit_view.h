#pragma once

#include <memory>

#include "karst/voxel/volume.h"

namespace karst {

/// A buffer over a box of a volume, from `Volume::edit`. It reads the volume as it was when the edit
/// began, plus its own writes, and may outlive it. Dropping a view changes nothing; `Volume::commit`
/// applies it. Memory is taken only where it writes. One thread at a time may use it.
class EditView {
public:
    EditView(EditView&&) noexcept;
    EditView& operator=(EditView&&) noexcept;
    ~EditView();

    [[nodiscard]] const Box& box() const { return box_; }

    /// Air outside the box.
    [[nodiscard]] MaterialId get(VoxelPos p) const;
    /// As `Volume::distance`.
    [[nodiscard]] float distance(VoxelPos p, const MaterialTable& materials) const;

    /// Returns false, and does nothing, outside the box. It takes the place of any liquid in the voxel.
    bool set(VoxelPos p, MaterialId id);
    /// Also stores the distance to the smooth surface, in voxels. Its sign is taken from the material.
    bool set(VoxelPos p, MaterialId id, float distance);

    /// As `VoxelEdit::set_liquid`. Returns false, and does nothing, where that fails.
    bool set_liquid(VoxelPos p, Liquid liquid, const MaterialTable& materials);

    /// Sets the part of `region` that is in the box. Whole sections cost one value each.
    void fill(const Box& region, MaterialId id);

private:
    friend class Volume;
    struct Drafts;

    EditView(const Box& box, Volume original);

    Box box_;
    Volume original_;
    std::unique_ptr<Drafts> drafts_;
};

}  // namespace karst
