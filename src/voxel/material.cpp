#include "karst/voxel/material.h"

#include <limits>

#include "core/fail.h"

namespace karst {
namespace {

struct Limit {
    const char* property;
    glm::vec3 value;
    float low, high;
};

Result<> check_values(const Material& m) {
    constexpr float large = 1e9f;
    std::vector<Limit> limits = {
        {"color", m.color, 0, 1},
        {"emission", m.emission, 0, large},
        {"metallic", glm::vec3(m.metallic), 0, 1},
        {"roughness", glm::vec3(m.roughness), 0, 1},
        {"transmission", glm::vec3(m.transmission), 0, 1},
        {"ior", glm::vec3(m.ior), 1, 4},
        {"tint_depth", glm::vec3(m.tint_depth), 0.001f, large},
        {"cloudiness", glm::vec3(m.cloudiness), 0, 100},
        {"texture_size", glm::vec3(static_cast<float>(m.texture_size)), 1, 4096},
        {"variation", glm::vec3(m.variation), 0, 1},
        {"foliage", {m.foliage.grass, m.foliage.flowers, 0}, 0, 1},
        {"weight", glm::vec3(m.weight), 0, large},
        {"friction", glm::vec3(m.friction), 0, large},
    };
    for (const ShapeBox& box : m.boxes) {
        limits.push_back({"a box's corner", box.min, 0, 1});
        limits.push_back({"a box's corner", box.max, 0, 1});
        limits.push_back({"a box's size", box.max - box.min, 0, 1});
    }
    for (const Limit& limit : limits) {
        for (const float value : {limit.value.x, limit.value.y, limit.value.z}) {
            if (value >= limit.low && value <= limit.high) continue;
            return fail("material '{}': {} is {}, but must be from {} to {}", m.name, limit.property, value,
                        limit.low, limit.high);
        }
    }
    if (m.name.empty()) return fail("a material needs a name");
    if (m.shape == BlockShape::boxes && m.boxes.empty()) return fail("material '{}' has no boxes", m.name);
    return {};
}

}  // namespace

MaterialTable::MaterialTable() : ids_{{"air", air}} {
    materials_.push_back({.name = "air",
                          .color = glm::vec3(1),
                          .opacity = Opacity::translucent,
                          .ior = 1,
                          .state = MatterState::passable,
                          .weight = 0,
                          .friction = 0});
}

Result<MaterialId> MaterialTable::add(Material material) {
    if (auto checked = check_values(material); !checked) return pass_on(checked);
    if (find(material.name)) return fail("there is already a material named '{}'", material.name);
    if (size() > std::numeric_limits<MaterialId>::max()) {
        return fail("no room for material '{}': a table holds 65535", material.name);
    }
    const auto id = static_cast<MaterialId>(size());
    materials_.push_back(std::move(material));
    ids_.emplace(materials_.back().name, id);
    return id;
}

Result<> MaterialTable::replace(MaterialId id, Material material) {
    if (id == air) return fail("air cannot be changed");
    if (id >= size()) return fail("there is no material with id {}", id);
    if (auto checked = check_values(material); !checked) return checked;
    if (find(material.name).value_or(id) != id)
        return fail("there is already a material named '{}'", material.name);
    ids_.erase(materials_[id].name);
    ids_.emplace(material.name, id);
    materials_[id] = std::move(material);
    return {};
}

std::optional<MaterialId> MaterialTable::find(std::string_view name) const {
    const auto found = ids_.find(name);
    if (found == ids_.end()) return std::nullopt;
    return found->second;
}

}  // namespace karst
