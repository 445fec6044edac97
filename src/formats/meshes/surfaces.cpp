// Numbers surfaces as they are met, and works out their mean colours and tinted textures.
#include "formats/meshes/surfaces.h"

#include <glm/common.hpp>

namespace karst::meshes {
namespace {

const Material unknown_material{.name = "unknown"};

/// A texture's pixel times `tint`. A clear one is white, unless it is cut out.
glm::vec4 tinted(glm::vec4 pixel, glm::vec3 tint, bool cut_out) {
    return (cut_out ? pixel : pixel + (1 - pixel.a)) * glm::vec4(tint, 1);
}

/// The mean colour of a material with this texture, over what is not cut out.
glm::vec3 mean_of(const Material& material, const Image& texture) {
    glm::dvec4 sum(0);
    for (int y = 0; y < texture.height(); ++y) {
        for (int x = 0; x < texture.width(); ++x)
            sum += tinted(texture.at(x, y), material.color, material.opacity == Opacity::cut_out);
    }
    return sum.a > 0 ? glm::clamp(glm::vec3(sum / sum.a), 0.0f, 1.0f) : glm::vec3(0);
}

auto look_of(const Surface& surface) {
    const Material& m = *surface.material;
    return std::tuple(surface.texture, surface.opacity, m.color, m.emission, m.metallic, surface.roughness(),
                      surface.alpha(), m.ior, m.texture_span, m.texture_glow);
}

}  // namespace

BytePicture Surface::picture(glm::vec3 tint) const {
    BytePicture picture{texture->width(), texture->height(), {}};
    picture.pixels.reserve(static_cast<std::size_t>(picture.width) * picture.height);
    // A row at a time, since floats take four times the memory of the result.
    Image row(picture.width, 1);
    for (int y = 0; y < picture.height; ++y) {
        for (int x = 0; x < picture.width; ++x) row.at(x, 0) = tinted(texture->at(x, y), tint, cut_out());
        std::ranges::copy(to_bytes(row).pixels, std::back_inserter(picture.pixels));
    }
    return picture;
}

Face face_of(glm::vec3 normal) {
    const glm::vec3 size = glm::abs(normal);
    if (size.y >= std::max(size.x, size.z)) return normal.y > 0 ? Face::pos_y : Face::neg_y;
    if (size.x > size.z) return normal.x > 0 ? Face::pos_x : Face::neg_x;
    // Both sides of a cross are like the front of a cube.
    return normal.z > 0 || size.x == size.z ? Face::pos_z : Face::neg_z;
}

std::uint32_t Surfaces::number_of(const MaterialTable& materials, const Textures* own_textures,
                                  std::uint32_t id, int picture, bool smooth) {
    const Material& material =
        id < materials.size() ? materials[static_cast<MaterialId>(id)] : unknown_material;
    const auto name_of = [&](int number) -> const std::string& {
        return number < first_shape_face ? material.textures[number]
                                         : material.faces[number - first_shape_face].texture;
    };
    const std::string& name = name_of(picture);
    int first_alike = 0;
    while (name_of(first_alike) != name) ++first_alike;
    const auto [entry, is_new] =
        numbers_.try_emplace({&material, own_textures, first_alike, smooth}, all_.size());
    if (!is_new) return entry->second;

    // A watertight or smooth mesh has no faces behind its surface, so that surface is made opaque. Smooth
    // liquids are the exception.
    const bool skin = watertight_ || (smooth && material.state != MatterState::liquid);
    Surface surface{&material, nullptr, material.color, smooth, skin ? Opacity::opaque : material.opacity};
    const Textures& textures =
        own_textures != nullptr && own_textures->contains(name) ? *own_textures : *textures_;
    const auto found = textures.find(name);
    if (!name.empty() && found != textures.end() && found->second && !found->second->empty()) {
        surface.texture = found->second.get();
        surface.color = mean_of(material, *surface.texture);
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
