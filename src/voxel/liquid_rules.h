// The rules that the flow of liquids shares with undo, which must move liquid only as the flow could.
#pragma once

#include <unordered_map>
#include <vector>

#include "karst/voxel/material.h"

namespace karst {

inline constexpr std::uint8_t all_faces = 0x3F;

/// A bit for each `Face` of a voxel that no liquid flows through. A face is closed if the shape covers it. A
/// wall through the middle, such as a pane, closes both its sides. In a `smooth` world, no solid has a shape.
[[nodiscard]] std::uint8_t closed_faces(const Material& material, bool smooth);

/// Liquids that differ only in name, colour and textures flow as one, and are of one kind.
class LiquidKinds {
public:
    /// The table must outlive this. It may grow meanwhile, but not change otherwise.
    explicit LiquidKinds(const MaterialTable& materials) : materials_(&materials) {}

    /// The first liquid of its kind in the table. Air for any other material, or an unknown id.
    [[nodiscard]] MaterialId kind_of(MaterialId id) {
        while (kinds_.size() <= id && kinds_.size() < materials_->size()) add_next();
        return id < kinds_.size() ? kinds_[id] : air;
    }

private:
    void add_next();

    const MaterialTable* materials_;
    std::vector<MaterialId> kinds_;                                    // By id, as far as it has been asked.
    std::unordered_map<std::size_t, std::vector<MaterialId>> firsts_;  // Of each kind, by a hash.
};

}  // namespace karst
