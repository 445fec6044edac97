// Reads a glTF material, with the Khronos extensions for emission, transmission, refraction, texture
// transforms and the older specular-glossiness model.
#include "formats/triangles/gltf_document.h"

#include <glm/common.hpp>

#include "formats/bad_file.h"

namespace karst::triangles {
namespace {

constexpr std::size_t clamp_to_edge = 33071, mirrored_repeat = 33648;

const Json& extension(const Json& object, const char* name) {
    return member(member(object, "extensions"), name);
}

float share(const Json& object, const char* key, double otherwise) {
    return static_cast<float>(std::clamp(number(object, key, otherwise), 0.0, 1.0));
}

Wrap wrap_of(std::size_t mode) {
    if (mode == clamp_to_edge) return Wrap::clamp;
    return mode == mirrored_repeat ? Wrap::mirror : Wrap::repeat;
}

Texture texture_of(const Json& use, GltfDocument& document, SideFiles& side_files) {
    if (use.is_null()) return {};
    const Json& source = document.item("textures", member(use, "index"));
    const auto picture = guarded([&] {
        if (!source.contains("source"))
            throw_error(ErrorCode::unsupported, "it is neither a PNG nor a JPEG picture");
        return side_files.picture(document.bytes_of(document.item("images", source["source"])));
    });
    if (!picture) side_files.skip("left out a texture: " + picture.error().message);
    Texture texture{picture.value_or(nullptr)};
    if (source.contains("sampler")) {
        const Json& sampler = document.item("samplers", source["sampler"]);
        texture.wrap = {wrap_of(whole(sampler, "wrapS")), wrap_of(whole(sampler, "wrapT"))};
    }
    return texture;
}

void take_coordinates(const Json& use, GltfMaterial& made) {
    if (use.is_null()) return;
    const Json& transform = extension(use, "KHR_texture_transform");
    made.uv_set = whole(transform.contains("texCoord") ? transform : use, "texCoord");
    const glm::dvec2 scale = numbers(transform, "scale", glm::dvec4(1));
    const double angle = number(transform, "rotation", 0);
    made.uv_transform = {scale.x * glm::dvec2(std::cos(angle), -std::sin(angle)),
                         scale.y * glm::dvec2(std::sin(angle), std::cos(angle)),
                         glm::dvec2(numbers(transform, "offset", glm::dvec4(0)))};
}

}  // namespace

GltfMaterial read_gltf_material(const Json& json_material, GltfDocument& document, SideFiles& side_files) {
    const Json& pbr = member(json_material, "pbrMetallicRoughness");
    const Json& older = extension(json_material, "KHR_materials_pbrSpecularGlossiness");
    const Json& color_use =
        older.is_null() ? member(pbr, "baseColorTexture") : member(older, "diffuseTexture");
    const Json& emission_use = member(json_material, "emissiveTexture");
    const Json& metal_use = member(pbr, "metallicRoughnessTexture");
    GltfMaterial made;
    for (const Json* const use : {&metal_use, &emission_use, &color_use}) take_coordinates(*use, made);

    MeshMaterial& material = made.material;
    material.color = glm::clamp(older.is_null() ? numbers(pbr, "baseColorFactor", glm::dvec4(1))
                                                : numbers(older, "diffuseFactor", glm::dvec4(1)),
                                0.0, 1.0);
    material.color_map = texture_of(color_use, document, side_files);
    const double strength =
        number(extension(json_material, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
    material.emission = glm::clamp(numbers(json_material, "emissiveFactor", glm::dvec4(0)), 0.0, 1.0) *
                        std::clamp(strength, 0.0, 1e6);
    material.emission_map = texture_of(emission_use, document, side_files);
    material.metal_map = texture_of(metal_use, document, side_files);
    // glTF's default is all metal, which a file that says nothing of it does not mean.
    material.finish.metal =
        share(pbr, "metallicFactor", !metal_use.is_null() || pbr.contains("roughnessFactor") ? 1 : 0);
    material.finish.rough = share(pbr, "roughnessFactor", 1);
    material.finish.glass =
        share(extension(json_material, "KHR_materials_transmission"), "transmissionFactor", 0);
    material.finish.ior = static_cast<float>(
        std::clamp(number(extension(json_material, "KHR_materials_ior"), "ior", 1.5), 1.0, 4.0));
    // A texture that is left out must not leave all of the surface glowing, or metal.
    if (!emission_use.is_null() && !material.emission_map.picture) material.emission = glm::vec3(0);
    if (!metal_use.is_null() && !material.metal_map.picture) material.finish.metal = 0;

    const Json& mode = member(json_material, "alphaMode");
    if (mode == "MASK") material.cutoff = share(json_material, "alphaCutoff", 0.5);
    if (mode == "BLEND" && material.finish.glass == 0) {
        material.finish.glass = 1 - material.color.a;
        material.blends = true;
        material.cutoff = 0.1f * material.color.a;
    }
    return made;
}

}  // namespace karst::triangles
