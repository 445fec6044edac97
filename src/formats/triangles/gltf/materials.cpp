// Reads a glTF material with the specification's defaults, and with the Khronos extensions for emission,
// transmission, refraction, volumes, texture transforms and the older specular-glossiness model.
#include "formats/triangles/gltf/materials.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/exponential.hpp>

#include "formats/bad_file.h"
#include "formats/limits.h"

namespace karst::triangles::gltf {
namespace {

constexpr std::size_t clamp_to_edge = 33071, mirrored_repeat = 33648;

float unit_factor(const Json& object, const char* key, double otherwise) {
    return static_cast<float>(std::clamp(number(object, key, otherwise), 0.0, 1.0));
}

glm::vec4 color_factor(const Json& object, const char* key, double otherwise) {
    return glm::clamp(numbers(object, key, glm::dvec4(otherwise)), 0.0, 1.0);
}

Wrap wrap_of(std::size_t mode) {
    if (mode == clamp_to_edge) return Wrap::clamp;
    return mode == mirrored_repeat ? Wrap::mirror : Wrap::repeat;
}

void read_coordinates(const Json& use, Texture& texture, MaterialBinding& binding) {
    const Json& transform = extension(use, "KHR_texture_transform");
    const std::size_t set = whole(transform.contains("texCoord") ? transform : use, "texCoord");
    std::vector<std::size_t>& sets = binding.uv_sets;
    texture.uv_set = static_cast<std::uint8_t>(std::ranges::find(sets, set) - sets.begin());
    if (texture.uv_set == sets.size()) sets.push_back(set);
    const double angle = number(transform, "rotation", 0);
    texture.scale = numbers(transform, "scale", glm::dvec4(1));
    texture.turn = glm::dvec2(std::cos(angle), std::sin(angle));
    texture.offset = numbers(transform, "offset", glm::dvec4(0));
}

void read_alpha_mode(const Json& source, MeshMaterial& material) {
    const Json& mode = member(source, "alphaMode");
    if (mode == "MASK")
        material.cutoff = static_cast<float>(std::clamp(number(source, "alphaCutoff", 0.5), 0.0, 2.0));
    if (mode != "BLEND") return;
    material.blends = true;
    // What is all but clear would be a visible pane of glass, so it is left out.
    material.cutoff = std::max(0.025f * material.color.a, 0.5f / 255);
    // Blending neither bends nor blurs what lies behind, and nor does glass with an index of 1.
    if (material.finish.glass == 0 && extension(source, "KHR_materials_ior").is_null())
        material.finish.ior = 1;
}

/// A thickness of 0 means a thin wall, which absorbs nothing.
void read_volume(const Json& volume, double scale, MeshMaterial& material) {
    const double thickness = std::min(number(volume, "thicknessFactor", 0) * scale, 1e30);
    const double distance = number(volume, "attenuationDistance", 0);
    const glm::dvec3 color(color_factor(volume, "attenuationColor", 1));
    if (thickness <= 0 || distance <= 0 || color == glm::dvec3(1)) return;
    // Light that leaves before it has gone the distance has only part of the colour.
    const double depth = std::min(distance, thickness);
    material.absorption = {glm::pow(color, glm::dvec3(depth / distance)), depth, thickness};
}

}  // namespace

Materials::Materials(Document& document, SideFiles& side_files, TriangleMesh& mesh)
    : document_(document),
      side_files_(side_files),
      mesh_(mesh),
      written_by_karst_(member(member(document.root(), "asset"), "generator") == "Karst") {}

const MaterialBinding& Materials::bind(const Json& reference, double scale) {
    const Json& source = document_.item("materials", reference);
    const Json& volume = extension(source, "KHR_materials_volume");
    if (volume.is_null() || !std::isfinite(scale)) scale = 1;
    const auto [entry, is_new] = bindings_.try_emplace({&source, scale});
    if (!is_new) return entry->second;
    if (bindings_.size() > limits::models)
        throw_error(ErrorCode::too_large, "it is too large: it has more than {} materials", limits::models);
    entry->second.number = static_cast<std::uint32_t>(mesh_.materials.size());
    read_volume(volume, scale, mesh_.materials.emplace_back(read(source, entry->second)));
    return entry->second;
}

MeshMaterial Materials::read(const Json& source, MaterialBinding& binding) {
    const Json& pbr = member(source, "pbrMetallicRoughness");
    const Json& older = extension(source, "KHR_materials_pbrSpecularGlossiness");
    const bool lit = extension(source, "KHR_materials_unlit").is_null();
    MeshMaterial material;
    if (lit && !older.is_null()) {
        read_specular(older, material, binding);
    } else {
        material.color = color_factor(pbr, "baseColorFactor", 1);
        material.color_map = texture_of(member(pbr, "baseColorTexture"), binding);
        if (lit) read_metal(pbr, material, binding);
    }
    if (lit) {
        read_emission(source, material, binding);
        read_glass(source, material, binding);
    }
    read_alpha_mode(source, material);
    // Karst writes its own values, which need no conversion.
    material.keeps_color = written_by_karst_;
    material.metal_hides_glass = !written_by_karst_;
    return material;
}

// In the next four, a texture that is left out must not make all of the surface metal, a lamp or glass.

void Materials::read_metal(const Json& pbr, MeshMaterial& material, MaterialBinding& binding) {
    const Json& use = member(pbr, "metallicRoughnessTexture");
    material.metal_map = texture_of(use, binding);
    material.finish.rough = unit_factor(pbr, "roughnessFactor", 1);
    if (use.is_null() || material.metal_map.picture)
        material.finish.metal = unit_factor(pbr, "metallicFactor", 1);
}

void Materials::read_specular(const Json& model, MeshMaterial& material, MaterialBinding& binding) {
    const Json& use = member(model, "specularGlossinessTexture");
    material.color = color_factor(model, "diffuseFactor", 1);
    material.color_map = texture_of(member(model, "diffuseTexture"), binding);
    material.specular_map = texture_of(use, binding);
    if (use.is_null() || material.specular_map.picture)
        material.specular = glm::vec4(glm::vec3(color_factor(model, "specularFactor", 1)),
                                      unit_factor(model, "glossinessFactor", 1));
}

void Materials::read_emission(const Json& source, MeshMaterial& material, MaterialBinding& binding) {
    const Json& use = member(source, "emissiveTexture");
    const double strength =
        number(extension(source, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
    material.emission_map = texture_of(use, binding);
    if (use.is_null() || material.emission_map.picture)
        material.emission =
            color_factor(source, "emissiveFactor", 0) * static_cast<float>(std::clamp(strength, 0.0, 1e6));
}

void Materials::read_glass(const Json& source, MeshMaterial& material, MaterialBinding& binding) {
    const Json& transmission = extension(source, "KHR_materials_transmission");
    const Json& use = member(transmission, "transmissionTexture");
    material.glass_map = texture_of(use, binding);
    if (use.is_null() || material.glass_map.picture)
        material.finish.glass = unit_factor(transmission, "transmissionFactor", 0);
    // An index of 0 stands for infinity.
    const double ior = number(extension(source, "KHR_materials_ior"), "ior", 1.5);
    material.finish.ior = ior == 0 ? 4 : static_cast<float>(std::clamp(ior, 1.0, 4.0));
}

Texture Materials::texture_of(const Json& use, MaterialBinding& binding) {
    if (use.is_null()) return {};
    const Json& source = document_.item("textures", member(use, "index"));
    const Json& webp = member(extension(source, "EXT_texture_webp"), "source");
    const Json& plain = member(source, "source");
    Texture texture;
    if (!webp.is_null()) texture.picture = picture_of(webp);
    if (!plain.is_null() && !texture.picture) texture.picture = picture_of(plain);
    if (webp.is_null() && plain.is_null())
        side_files_.skip("left out a texture: it has no PNG, JPEG or WebP picture");
    if (!texture.picture) return texture;
    if (source.contains("sampler")) {
        const Json& sampler = document_.item("samplers", source["sampler"]);
        texture.wrap = {wrap_of(whole(sampler, "wrapS")), wrap_of(whole(sampler, "wrapT"))};
    }
    read_coordinates(use, texture, binding);
    return texture;
}

std::shared_ptr<const BytePicture> Materials::picture_of(const Json& reference) {
    const auto picture = guarded([&] {
        const Json& image = document_.item("images", reference);
        const auto [known, is_new] = pictures_.try_emplace(&image);
        if (is_new) known->second = side_files_.picture(document_.bytes_of(image));
        return known->second;
    });
    if (!picture) side_files_.skip("left out a texture: " + picture.error().message);
    return picture.value_or(nullptr);
}

}  // namespace karst::triangles::gltf
