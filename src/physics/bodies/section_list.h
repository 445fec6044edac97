// The sections of a body's voxels, and how they differ from those of an earlier version.
#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "karst/voxel/volume.h"

namespace karst::physics {

class SectionList {
public:
    /// In place of an index.
    static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

    struct Entry {
        VoxelPos corner;
        Section ids;
        Box box{};                ///< The tight box of its voxels, which is never empty.
        std::size_t same = none;  ///< Its index in the earlier list, if its voxels have not changed.
    };

    /// `earlier` may be null. It looks at the voxels only of sections that the two do not share.
    SectionList(const Volume& volume, const SectionList* earlier);

    /// In the order of their corners.
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    [[nodiscard]] std::size_t find(VoxelPos corner) const;
    [[nodiscard]] const Box& bounds() const { return bounds_; }
    /// Boxes that hold every voxel that has changed, whether its section has stayed, come or gone.
    [[nodiscard]] const std::vector<Box>& changes() const { return changes_; }

private:
    void compare_with(const SectionList& earlier);

    std::vector<Entry> entries_;
    std::vector<Box> changes_;
    Box bounds_;
};

}  // namespace karst::physics
