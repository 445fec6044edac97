// Edits of a whole palette: new entries, ramps, and palette files. Failures throw.
#pragma once

#include <set>

#include "sandbox/editing/target.h"

namespace karst::app::sandbox {

/// That of a new page: 255 entries, as a `.vox` has, in rows of 8 shades.
[[nodiscard]] MaterialTable starter_palette();
inline constexpr MaterialId starter_color = 28;

/// The material in another colour. One that glows keeps the strength of its glow.
[[nodiscard]] Material recolored(Material material, Srgb8 color);
/// The colour that a material is edited by. For a black one that glows it is that of its light.
[[nodiscard]] glm::vec3 own_color(const Material& material);

/// The materials that a target's model has voxels of, or else a small terrain. It keeps what it has counted.
class MaterialsInUse {
public:
    void update(const Target& target);
    [[nodiscard]] const std::set<MaterialId>& ids() const { return ids_; }

private:
    std::optional<std::pair<std::uint64_t, InstanceId>> counted_for_;
    /// By volume and position: each chunk as it was, and its voxels by material.
    std::map<std::pair<std::size_t, ChunkPos>, std::pair<Volume, std::map<MaterialId, std::uint64_t>>>
        chunks_;
    std::set<MaterialId> ids_;
};

/// Adds a copy of a material, and returns its id. A full `.vox` palette gives up a blank entry for it, if it
/// has one.
MaterialId add_swatch(const Target& target, MaterialId original, const std::set<MaterialId>& in_use);
/// Blends the colours of the entries between two.
void make_ramp(const Target& target, MaterialId from, MaterialId to);
/// Gives the entries, in order, the colours of a palette file, or the materials of a `.vox`.
void load_palette(const Target& target, const std::filesystem::path& path);
void save_palette(const Target& target, const std::filesystem::path& path, const OutputRule& rule);

}  // namespace karst::app::sandbox
