#include "liquid/cell.h"

#include <cmath>

namespace karst::liquid {
namespace {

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
