#include "karst/voxel/material.h"

#include <limits>

#include "core/fail.h"
#include "core/ranges.h"

namespace karst {
namespace {

void check_face(const ShapeFace& face, Ranges& ranges) {
    constexpr double reach = 16;
    constexpr double repeats = 4096;
    ranges("a face's corner", face.corner, reach);
    ranges("a face's edge", face.across, reach)("a face's edge", face.up, reach);
    for (int i = 0; i < 2; ++i)
        ranges("a face's uv", glm::dvec3(face.uv[i], face.uv_across[i], face.uv_up[i]), repeats);
}

Result<> check_values(const Material& m) {
    constexpr double large = 1e9;
    Ranges ranges;
    for (int i = 0; i < 3; ++i) {
        ranges("color", m.color[i], 0, 1)("emission", m.emission[i], 0, large);
        for (const ShapeBox& box : m.boxes) {
            ranges("a box's corner", box.min[i], 0, 1)("a box's corner", box.max[i], 0, 1);
            ranges("a box's size", box.max[i] - box.min[i], 0, 1);
        }
    }
    ranges("the number of faces", static_cast<double>(m.faces.size()), 0, max_shape_faces);
    for (const ShapeFace& face : m.faces) check_face(face, ranges);
    ranges("metallic", m.metallic, 0, 1);
    ranges("roughness", m.roughness, 0, 1);
    ranges("transmission", m.transmission, 0, 1);
    ranges("ior", m.ior, 1, 4);
    ranges("tint_depth", m.tint_depth, 0.001, large);
    ranges("cloudiness", m.cloudiness, 0, 100);
    ranges("texture_span", m.texture_span, 1, 4096);
    ranges("variation", m.variation, 0, 1);
    ranges("foliage", m.foliage.grass, 0, 1)("foliage", m.foliage.flowers, 0, 1);
    ranges("ripples", m.ripples, 0, 1)("ripple_length", m.ripple_length, 1, 4096);
    ranges("backlight", m.backlight, 0, 1);
    ranges("texture_glow", m.texture_glow, 0, large);
    ranges("density", m.density, 0, large);
    ranges("friction", m.friction, 0, large);
    ranges("viscosity", m.viscosity, 0, large);
    ranges("strength", m.strength, 0, 1e18);
    if (const Result<> sound = ranges.result(); !sound)
        return fail("material '{}': {}", m.name, sound.error().message);
    if (m.name.empty()) return fail("a material needs a name");
    if (m.shape == BlockShape::boxes && m.boxes.empty()) return fail("material '{}' has no boxes", m.name);
    if (m.shape != BlockShape::boxes && !m.faces.empty())
        return fail("material '{}' has faces, so its shape must be boxes", m.name);
    return {};
}

}  // namespace

MaterialTable::MaterialTable() : ids_{{"air", air}} {
    materials_.push_back({.name = "air",
                          .color = glm::vec3(1),
                          .opacity = Opacity::translucent,
                          .ior = 1,
                          .state = MatterState::passable,
                          .density = 0,
                          .friction = 0});
}

Result<MaterialId> MaterialTable::add(Material material) {
    if (auto checked = check_values(material); !checked) return pass_on(checked);
    if (find(material.name))
        return fail(ErrorCode::already_exists, "there is already a material named '{}'", material.name);
    if (size() > std::numeric_limits<MaterialId>::max()) {
        return fail(ErrorCode::too_large, "no room for material '{}': a table holds 65535", material.name);
    }
    const auto id = static_cast<MaterialId>(size());
    materials_.push_back(std::move(material));
    ids_.emplace(materials_.back().name, id);
    return id;
}

Result<> MaterialTable::replace(MaterialId id, Material material) {
    if (id == air) return fail("air cannot be changed");
    if (id >= size()) return fail(ErrorCode::not_found, "there is no material with id {}", id);
    if (auto checked = check_values(material); !checked) return checked;
    if (find(material.name).value_or(id) != id)
        return fail(ErrorCode::already_exists, "there is already a material named '{}'", material.name);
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
