#include "liquid/cell.h"

#include <cmath>

#include "voxel/liquid_rules.h"

namespace karst::liquid {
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

/// A face is closed if the shape covers it. A wall through the middle, such as a pane, closes both its sides.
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

/// The fourth root keeps honey and lava slow, but not so slow that a player sees nothing happen.
std::uint8_t slowness_of(const Material& material) {
    const double ratio = double{material.viscosity} / double{Material().viscosity};
    return static_cast<std::uint8_t>(std::lround(std::clamp(std::sqrt(std::sqrt(ratio)), 1.0, 128.0)));
}

}  // namespace

FlowTraits::FlowTraits(const MaterialTable& materials, bool smooth) {
    LiquidKinds kinds(materials);
    for (std::size_t id = 0; id < materials.size(); ++id) {
        const Material& material = materials[static_cast<MaterialId>(id)];
        Entry& entry = entries_.emplace_back(Entry{closed_faces(material, smooth)});
        if (material.state != MatterState::liquid) continue;
        entry = {0, slowness_of(material), true, material.endless,
                 kinds.kind_of(static_cast<MaterialId>(id))};
    }
    while (entries_.back() == Entry()) entries_.pop_back();
    entries_.emplace_back();
}

}  // namespace karst::liquid
