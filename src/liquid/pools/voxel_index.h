#pragma once

#include "liquid/grid.h"

namespace karst::liquid {

/// Numbers voxels in the order in which they are added. It is a flat hash table, since a flood adds tens of
/// thousands in a step, and all are dropped together.
class VoxelIndex {
public:
    static constexpr int none = -1;

    [[nodiscard]] int find(VoxelPos p) const { return slots_.empty() ? none : slots_[slot_of(p)].number; }

    /// Its number, and whether it is new.
    std::pair<int, bool> add(VoxelPos p) {
        if (2 * voxels_.size() >= slots_.size()) {
            slots_.assign(std::max<std::size_t>(64, 4 * slots_.size()), {});
            for (int i = 0; i < size(); ++i) slots_[slot_of(voxels_[i])] = {voxels_[i], i};
        }
        Slot& slot = slots_[slot_of(p)];
        if (slot.number != none) return {slot.number, false};
        slot = {p, size()};
        voxels_.push_back(p);
        return {slot.number, true};
    }

    [[nodiscard]] int size() const { return static_cast<int>(voxels_.size()); }
    [[nodiscard]] const std::vector<VoxelPos>& voxels() const { return voxels_; }

private:
    /// It has the voxel too, so that a search reads nothing else.
    struct Slot {
        VoxelPos voxel{};
        int number = none;
    };

    [[nodiscard]] std::size_t slot_of(VoxelPos p) const {
        // The slots of 4x4 columns lie side by side, since neighbours are looked up together.
        const std::size_t mask = slots_.size() - 1;
        std::size_t slot = (16 * HashVoxel()({p.x >> 2, p.y, p.z >> 2}) +
                            static_cast<std::size_t>((p.x & 3) | (p.z & 3) << 2)) &
                           mask;
        while (slots_[slot].number != none && slots_[slot].voxel != p) slot = (slot + 17) & mask;
        return slot;
    }

    std::vector<Slot> slots_;
    std::vector<VoxelPos> voxels_;
};

}  // namespace karst::liquid
