#include "voxel/liquid_rules.h"

#include <algorithm>

namespace karst {
namespace {

Material without_looks(Material material) {
    material.name.clear();
    material.color = glm::vec3(0);
    material.textures = {};
    return material;
}

}  // namespace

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
