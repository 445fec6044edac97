// The rules that the flow of liquids shares with undo, which must move liquid only as the flow could.
#pragma once

#include <vector>

#include "karst/voxel/material.h"

namespace karst {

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
    std::vector<MaterialId> kinds_;  // By id, as far as it has been asked.
    std::vector<MaterialId> firsts_;
};

}  // namespace karst
