#include "voxel/liquid_rules.h"

#include <algorithm>

namespace karst {
namespace {

/// Whether the boxes that `count` hide all of a voxel from one who looks along an axis.
template <class Counts>
bool cover_section(const std::vector<ShapeBox>& boxes, int axis, const Counts& counts) {
    constexpr int samples = 16;
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    for (int i = 0; i < samples * samples; ++i) {
        const int row = i / samples;
        const float at_u = (static_cast<float>(i % samples) + 0.5f) / samples;
        const float at_v = (static_cast<float>(row) + 0.5f) / samples;
        const auto hides = [&](const ShapeBox& box) {
            return counts(box) && box.min[u] <= at_u && at_u <= box.max[u] && box.min[v] <= at_v &&
                   at_v <= box.max[v];
        };
        if (std::ranges::none_of(boxes, hides)) return false;
    }
    return true;
}

Material without_looks(Material material) {
    material.name.clear();
    material.color = glm::vec3(0);
    material.textures = {};
    return material;
}

/// A field that is left out here costs only time, since materials with one hash are then compared.
std::size_t hash_of_kind(const Material& m) {
    std::size_t hash = 0;
    const auto mix = [&]<class... Values>(const Values&... values) {
        ((hash = (hash ^ hash >> 29 ^ std::hash<Values>()(values)) * 0x100000001B3), ...);
    };
    mix(m.emission.x, m.emission.y, m.emission.z, m.metallic, m.roughness, m.opacity, m.transmission, m.ior,
        m.tint_depth, m.cloudiness, m.texture_span, m.variation, m.foliage.grass, m.foliage.flowers,
        m.hides_own_faces, m.shape, m.density, m.friction, m.tag, m.ripples, m.ripple_length, m.backlight,
        m.viscosity, m.endless, m.strength, m.texture_glow);
    for (int i = 0; i < 3; ++i) {
        for (const ShapeBox& box : m.boxes) mix(box.min[i], box.max[i]);
        for (const ShapeFace& face : m.faces) mix(face.corner[i], face.across[i], face.up[i]);
    }
    for (const ShapeFace& face : m.faces)
        mix(face.uv.x, face.uv.y, face.uv_across.x, face.uv_across.y, face.uv_up.x, face.uv_up.y,
            face.texture);
    return hash;
}

}  // namespace

std::uint8_t closed_faces(const Material& material, bool smooth) {
    if (material.state != MatterState::solid) return 0;
    if (smooth || material.shape == BlockShape::cube) return all_faces;
    if (material.shape == BlockShape::cross) return 0;
    int closed = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const auto covers = [&](const auto& counts) { return cover_section(material.boxes, axis, counts); };
        if (!covers([](const ShapeBox&) { return true; })) continue;
        const bool low = covers([&](const ShapeBox& box) { return box.min[axis] == 0; });
        const bool high = covers([&](const ShapeBox& box) { return box.max[axis] == 1; });
        closed |= ((low || !high ? 1 : 0) | (high || !low ? 2 : 0)) << 2 * axis;
    }
    return static_cast<std::uint8_t>(closed);
}

void LiquidKinds::add_next() {
    const auto id = static_cast<MaterialId>(kinds_.size());
    if ((*materials_)[id].state != MatterState::liquid) {
        kinds_.push_back(air);
        return;
    }
    const Material plain = without_looks((*materials_)[id]);
    std::vector<MaterialId>& firsts = firsts_[hash_of_kind(plain)];
    const auto first = std::ranges::find_if(
        firsts, [&](MaterialId other) { return without_looks((*materials_)[other]) == plain; });
    kinds_.push_back(first != firsts.end() ? *first : firsts.emplace_back(id));
}

}  // namespace karst
