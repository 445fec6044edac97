// The player's hotbar of materials, and the head-up display that shows it.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "karst/scene/scene.h"
#include "karst/voxel/material_id.h"

namespace karst::app::sandbox {

/// The voxels that have been dug. The first nine materials are in reach of the number keys, and the wheel
/// reaches all.
class Hotbar {
public:
    struct Stack {
        MaterialId material = air;
        std::int64_t count = 0;
    };
    static constexpr int keys = 9;

    /// A new material takes the first slot that is empty.
    void collect(const std::map<MaterialId, std::int64_t>& voxels) {
        for (const auto& [material, count] : voxels) {
            auto slot = std::ranges::find(slots_, material, &Stack::material);
            if (slot == slots_.end()) slot = std::ranges::find(slots_, 0, &Stack::count);
            if (slot == slots_.end()) slot = slots_.emplace(slot);
            *slot = {material, slot->count + count};
        }
    }
    void spend(std::int64_t count) { slots_[chosen_].count -= count; }

    /// Chooses a slot. Numbers beyond either end wrap round.
    void choose(int slot) {
        const auto size = static_cast<int>(slots_.size());
        chosen_ = (slot % size + size) % size;
    }
    [[nodiscard]] int chosen() const { return chosen_; }
    [[nodiscard]] Stack in_hand() const { return slots_[chosen_]; }
    [[nodiscard]] const std::vector<Stack>& slots() const { return slots_; }

private:
    std::vector<Stack> slots_ = std::vector<Stack>(keys);
    int chosen_ = 0;
};

void draw_crosshair();
/// Draws the hotbar, with a reminder of the keys under it.
void draw_hotbar(const Hotbar& hotbar, const Scene& scene);

}  // namespace karst::app::sandbox
