#pragma once

#include <array>

#include "core/byte_reader.h"
#include "karst/core/color.h"
#include "karst/voxel/material.h"

namespace karst {

// MagicaVoxel does not publish its units. These were chosen by eye, against Karst's daylight.
inline constexpr float vox_radiance_at_power_zero = 4;
inline constexpr float vox_cloudiness_per_density = 5;

/// An emitting medium of the editor's usual density, 0.05, glows as `_emit` does at full strength.
inline constexpr float vox_emit_per_density = 20;
/// A larger `_emit` is read as this.
inline constexpr float vox_max_emit = 100;

/// Gathers the palette and materials of a .vox file from its chunks, which may come in any order.
/// docs/formats.md gives the meaning of each setting.
class VoxMaterials {
public:
    VoxMaterials();

    /// Whether this reads chunks of that id.
    [[nodiscard]] static bool reads(std::string_view id);
    void read(std::string_view id, ByteReader& chunk);

    /// For each index in the file, the number that the editor shows for it, which is its material's id. The
    /// two differ once an artist has dragged colours about in the palette.
    [[nodiscard]] const std::array<MaterialId, 256>& ids() const { return ids_; }
    [[nodiscard]] Result<MaterialTable> table() const;
    /// The colours, as a whole RGBA chunk.
    [[nodiscard]] std::string palette_chunk() const;
    /// The material of an index, with no name, if it had this colour.
    [[nodiscard]] Material material_at(std::size_t index, Srgb8 color) const {
        return material_of(color, settings_[index]);
    }

private:
    /// MagicaVoxel's sliders.
    struct Settings {
        float metal = 0, clear = 0, emit = 0, power = 0, density = 0;
        float roughness = 0.1f, ior = 1.3f;
    };

    void read_palette(ByteReader& chunk);
    void read_order(ByteReader chunk);
    void read_material(ByteReader& chunk);
    void read_old_material(ByteReader& chunk);
    static Material material_of(Srgb8 color, const Settings& settings);

    std::array<MaterialId, 256> ids_{};
    std::array<Srgb8, 256> colors_{};
    std::array<Settings, 256> settings_{};
};

}  // namespace karst
