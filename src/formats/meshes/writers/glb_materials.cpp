// Describes surfaces in glTF's metallic-roughness model, with the Khronos extensions for emission and glass.
// A property that varies within a group goes into a palette texture, with a swatch for each surface.
#include "formats/meshes/writers/glb_materials.h"

#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include <glm/common.hpp>
#include "formats/images/encoders.h"
#include "karst/core/color.h"

namespace karst::meshes {
namespace {

using nlohmann::json;

constexpr int nearest = 9728, repeat = 10497;
/// Lamps share a material with those up to so many times brighter. A byte holds the dimmest to about 1%.
constexpr float glow_range = 16;

float glow_of(const Surface& surface) {
    const glm::vec3 emission = surface.material->emission;
    return std::max({emission.r, emission.g, emission.b});
}

std::string kind_of(const Surface& surface) {
    if (surface.glass()) return "glass";
    return surface.emits() ? "emitting" : "opaque";
}

/// The pixel whose bytes are these numbers, for a texture that is not read as sRGB.
glm::vec3 data_pixel(glm::vec3 values) {
    const glm::vec<3, std::uint8_t> bytes(values * 255.0f + 0.5f);
    return to_linear({bytes.r, bytes.g, bytes.b});
}

}  // namespace

class GlbMaterials::Describer {
public:
    Describer(const GlbMaterials& owner, json& gltf) : owner_(owner), gltf_(gltf) {}

    void add(Group& group) {
        group_ = &group;
        const Surface& first = owner_.surfaces_[group.surfaces[0]];
        json material{{"name", first.texture != nullptr ? first.material->name
                                                        : kind_of(first) + (first.smooth ? "-smooth" : "")}};
        add_color(first, material);
        add_metal(first, material["pbrMetallicRoughness"]);
        add_emission(first, material);
        if (first.glass()) add_glass(first, material);
        gltf_["materials"].push_back(std::move(material));
    }

    std::vector<std::vector<std::uint8_t>> finish() {
        if (!images_.empty())
            gltf_["samplers"].push_back(
                {{"magFilter", nearest}, {"minFilter", nearest}, {"wrapS", repeat}, {"wrapT", repeat}});
        if (!extensions_.empty()) gltf_["extensionsUsed"] = extensions_;
        return std::move(images_);
    }

private:
    using Property = Swatches::Property;

    void add_color(const Surface& first, json& material) {
        json& pbr = material["pbrMetallicRoughness"];
        if (first.texture != nullptr) {
            // A PNG holds nothing above 1, so the factor takes what a picture has beyond that.
            glm::vec3 peak(1);
            if (first.texture->srgb8().empty()) {
                for (const glm::vec4& pixel : first.texture->pixels())
                    peak = glm::max(peak, glm::vec3(pixel));
            }
            const glm::vec3 tint = glm::min(first.material->color * peak, 1.0f);
            pbr["baseColorFactor"] = {tint.r, tint.g, tint.b, 1};
            const auto [known, is_new] = pictures_.try_emplace({first.texture, first.cut_out()});
            if (is_new) known->second = add_image(first.picture(1.0f / peak));
            pbr["baseColorTexture"] = use(known->second);
            if (first.cut_out()) material["alphaMode"] = "MASK";
        } else if (!first.smooth) {
            pbr["baseColorTexture"] = palette("colours", &Surface::color);
        }
    }

    void add_metal(const Surface& first, json& pbr) {
        const Property metal = [](const Surface& s) {
            return data_pixel({0, s.roughness(), s.material->metallic});
        };
        if (varies(metal)) {
            pbr["metallicRoughnessTexture"] = palette("metal", metal);
            return;
        }
        pbr["metallicFactor"] = first.material->metallic;
        pbr["roughnessFactor"] = first.roughness();
    }

    void add_emission(const Surface& first, json& material) {
        if (!first.emits()) return;
        if (first.emits_texture()) {
            const json pbr = material["pbrMetallicRoughness"];
            const json& tint = pbr["baseColorFactor"];
            material["emissiveFactor"] = {tint[0], tint[1], tint[2]};
            material["emissiveTexture"] = pbr["baseColorTexture"];
            extension(material, "KHR_materials_emissive_strength")["emissiveStrength"] =
                first.material->texture_glow;
            return;
        }
        const bool mixed = varies([](const Surface& s) { return s.material->emission; });
        const float strength = mixed ? owner_.full_glow_of(first) : glow_of(first);
        const glm::vec3 factor = mixed ? glm::vec3(1) : first.material->emission / strength;
        material["emissiveFactor"] = {factor.r, factor.g, factor.b};
        extension(material, "KHR_materials_emissive_strength")["emissiveStrength"] = strength;
        if (!mixed) return;
        material["emissiveTexture"] = palette("emission", [&](const Surface& s) {
            return s.emits() ? s.material->emission / owner_.full_glow_of(s) : glm::vec3(0);
        });
    }

    /// The alpha mode stays OPAQUE, as the extension asks: a viewer would apply blending on top of it.
    void add_glass(const Surface& first, json& material) {
        material["alphaMode"] = "OPAQUE";
        extension(material, "KHR_materials_transmission")["transmissionFactor"] =
            first.material->transmission;
        extension(material, "KHR_materials_ior")["ior"] = first.material->ior;
    }

    [[nodiscard]] bool varies(const Property& property) const {
        const glm::vec3 first = property(owner_.surfaces_[group_->surfaces[0]]);
        return std::ranges::any_of(group_->surfaces,
                                   [&](std::uint32_t i) { return property(owner_.surfaces_[i]) != first; });
    }

    /// Groups that ask for the same name share it.
    json palette(const std::string& name, const Property& property) {
        const auto [known, is_new] = palettes_.try_emplace(name);
        if (is_new) known->second = add_image(owner_.swatches_.palette(property));
        return use(known->second);
    }

    std::size_t add_image(const BytePicture& image) {
        gltf_["textures"].push_back({{"sampler", 0}, {"source", images_.size()}});
        images_.push_back(encode_png(image));
        return images_.size() - 1;
    }

    json use(std::size_t texture) {
        group_->uvs = true;
        return {{"index", texture}};
    }

    json& extension(json& material, const char* name) {
        extensions_.insert(name);
        return material["extensions"][name];
    }

    const GlbMaterials& owner_;
    json& gltf_;
    Group* group_ = nullptr;
    std::vector<std::vector<std::uint8_t>> images_;
    std::map<std::string, std::size_t> palettes_;
    std::map<std::pair<const Image*, bool>, std::size_t> pictures_;
    std::set<std::string> extensions_;
};

GlbMaterials::GlbMaterials(const std::vector<Surface>& surfaces) : surfaces_(surfaces), swatches_(surfaces) {
    for (const Surface& surface : surfaces) brightest_ = std::max(brightest_, glow_of(surface));
    std::map<std::tuple<bool, float, float, float>, std::size_t> shared;
    for (const Surface& surface : surfaces) {
        const Material& material = *surface.material;
        const std::tuple kind(surface.smooth, full_glow_of(surface),
                              surface.glass() ? material.transmission : 0.0f,
                              surface.glass() ? material.ior : 0.0f);
        std::size_t index = groups_.size();
        if (surface.texture == nullptr) index = shared.try_emplace(kind, index).first->second;
        if (index == groups_.size()) groups_.push_back({.surfaces = {}, .vertex_colors = surface.smooth});
        groups_[index].surfaces.push_back(static_cast<std::uint32_t>(group_of_.size()));
        group_of_.push_back(static_cast<std::uint32_t>(index));
    }
}

float GlbMaterials::full_glow_of(const Surface& surface) const {
    if (!surface.emits()) return 0;
    float full = brightest_;
    while (full / glow_range >= glow_of(surface)) full /= glow_range;
    return full;
}

std::vector<std::vector<std::uint8_t>> GlbMaterials::describe(json& gltf) {
    Describer describer(*this, gltf);
    for (Group& group : groups_) describer.add(group);
    return describer.finish();
}

}  // namespace karst::meshes
