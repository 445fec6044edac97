// The codecs of materials and of pictures, such as their textures. A picture is stored in the depth that it
// has: 8-bit sRGB, or floats.
#pragma once

#include <memory>

#include "karst/core/image.h"
#include "karst/voxel/material.h"
#include "save/codecs/archive.h"

namespace karst::save {

constexpr Opacity last_of(const auto& /*archive*/, Opacity /*unused*/) {
    return Opacity::translucent;
}
constexpr MatterState last_of(const auto& /*archive*/, MatterState /*unused*/) {
    return MatterState::passable;
}
constexpr BlockShape last_of(const auto& /*archive*/, BlockShape /*unused*/) {
    return BlockShape::boxes;
}

void describe(auto& archive, ShapeBox& box) {
    archive(box.min, box.max);
}

void describe(auto& archive, ShapeFace& f) {
    archive.fields(f.corner, f.across, f.up, f.uv, f.uv_across, f.uv_up, f.texture);
}

void describe(auto& archive, Material& m) {
    archive.count_memory(1, sizeof m);
    archive.template fields<22>(
        m.name, m.color, m.emission, m.metallic, m.roughness, m.opacity, m.transmission, m.ior, m.tint_depth,
        m.cloudiness, m.textures, m.hides_own_faces, m.state, m.shape, m.boxes, m.density, m.friction, m.tag,
        m.texture_span, m.variation, m.foliage.grass, m.foliage.flowers, m.ripples, m.ripple_length,
        m.backlight, m.viscosity, m.endless, m.strength, m.faces, m.texture_glow);
}

/// A table is stored as a list of its materials, without air.
inline void describe(Writer& out, MaterialTable& table) {
    out(table.size() - 1);
    for (std::size_t id = 1; id < table.size(); ++id) out(table[static_cast<MaterialId>(id)]);
}

inline void describe(Reader& in, MaterialTable& table) {
    for (auto left = in.read<std::uint16_t>(); left > 0; --left) valid(table.add(in.read<Material>()));
}

/// Null is stored as a picture with no pixels.
void describe(Writer& out, std::shared_ptr<const Image>& image);
void describe(Reader& in, std::shared_ptr<const Image>& image);

}  // namespace karst::save
