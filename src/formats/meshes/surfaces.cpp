#include "formats/meshes/surfaces.h"

#include <glm/common.hpp>

namespace karst::meshes {
namespace {

const Material unknown_material{.name = "unknown"};

/// Of what is not cut out.
glm::vec3 mean_of(const Image& picture) {
    glm::dvec4 sum(0);
    for (const glm::vec4& pixel : picture.pixels()) sum += pixel;
    return sum.a > 0 ? glm::clamp(glm::vec3(sum / sum.a), 0.0f, 1.0f) : glm::vec3(0);
}

auto look_of(const Surface& surface) {
    const Material& m = *surface.material;
    return std::tuple(surface.texture, surface.opacity, m.color, m.emission, m.metallic, surface.roughness(),
                      surface.alpha(), m.ior, m.texture_span);
}

}  // namespace

Image Surface::picture(glm::vec3 tint) const {
    Image tinted = *texture;
    for (glm::vec4& pixel : tinted.pixels()) {
        if (!cut_out()) pixel += 1 - pixel.a;
        pixel *= glm::vec4(tint, 1);
    }
    return tinted;
}

Face face_of(glm::vec3 normal) {
    const glm::vec3 size = glm::abs(normal);
    if (size.y >= std::max(size.x, size.z)) return normal.y > 0 ? Face::pos_y : Face::neg_y;
    if (size.x > size.z) return normal.x > 0 ? Face::pos_x : Face::neg_x;
    // Both sides of a cross are like the front of a cube.
    return normal.z > 0 || size.x == size.z ? Face::pos_z : Face::neg_z;
}

std::uint32_t Surfaces::number_of(const MaterialTable& materials, std::uint32_t id, Face face, bool smooth) {
    const Material& material =
        id < materials.size() ? materials[static_cast<MaterialId>(id)] : unknown_material;
    const std::string& name = material.textures[static_cast<int>(face)];
    const auto first_alike =
        static_cast<int>(std::ranges::find(material.textures, name) - material.textures.begin());
    const auto [entry, is_new] = numbers_.try_emplace({&material, first_alike, smooth}, all_.size());
    if (!is_new) return entry->second;

    // Behind a single skin there is nothing to see.
    const bool skin = watertight_ || (smooth && material.state != MatterState::liquid);
    Surface surface{&material, nullptr, material.color, smooth, skin ? Opacity::opaque : material.opacity};
    const auto found = textures_->find(name);
    if (!name.empty() && found != textures_->end() && found->second && !found->second->pixels().empty()) {
        surface.texture = found->second.get();
        surface.color = mean_of(
            Surface{&material, surface.texture, {}, smooth, material.opacity}.picture(material.color));
        if (smooth) surface.texture = nullptr;
    }
    if (surface.texture != nullptr) {
        const auto alike = std::ranges::find_if(
            all_, [&](const Surface& other) { return look_of(other) == look_of(surface); });
        entry->second = static_cast<std::uint32_t>(alike - all_.begin());
    }
    if (entry->second == all_.size()) all_.push_back(surface);
    return entry->second;
}

}  // namespace karst::meshes
