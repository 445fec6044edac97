// What a .vox does not keep. Each part of the writer notes a loss where it causes it, and both `vox_losses`
// and the warnings of `write_vox` come from those notes.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "karst/voxel/material.h"

namespace karst {

struct VoxLosses {
    std::vector<std::string> phrases;  ///< Each completes "A .vox cannot hold".
    std::vector<std::string> warnings;

    /// A loss that any export to the format takes for granted has no warning.
    void add(std::string phrase, std::string warning = {}) {
        if (std::ranges::count(phrases, phrase) > 0) return;
        phrases.push_back(std::move(phrase));
        if (!warning.empty()) warnings.push_back(std::move(warning));
    }
};

/// One of an asset's materials, and what reading the file gives for it.
struct WrittenMaterial {
    MaterialId id;
    const Material& own;
    Material read;
    bool is_used;  ///< Only one that some voxel has is worth a warning.
};

/// Whether two materials have the same glow, metal, roughness, glass and cloud.
[[nodiscard]] bool same_vox_settings(const Material& a, const Material& b);

void note_material_losses(const std::vector<WrittenMaterial>& materials, VoxLosses& losses);

}  // namespace karst
