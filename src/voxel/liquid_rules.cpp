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
    std::vector<MaterialId>& firsts = firsts_;
    const auto first = std::ranges::find_if(
        firsts, [&](MaterialId other) { return without_looks((*materials_)[other]) == plain; });
    kinds_.push_back(first != firsts.end() ? *first : firsts.emplace_back(id));
}

}  // namespace karst
