// Describes surfaces in glTF's metallic-roughness model, with the Khronos extensions for emission and glass.
// A property that varies within a group goes into a palette texture, with a swatch for each surface.
#include "formats/meshes/writers/glb_materials.h"

#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "formats/images/encoders.h"
#include "karst/core/color.h"

namespace karst::meshes {
namespace {

using nlohmann::json;

constexpr int nearest = 9728, repeat = 10497;
/// Pixels. Engines compress textures in blocks of this size, which would mix smaller swatches.
constexpr int swatch_side = 4;

std::string kind_of(const Surface& surface) {
    if (surface.glass()) return "glass";
    return surface.emits() ? "emitting" : "opaque";
}

/// The pixel whose bytes are these numbers, for a texture that is not read as sRGB.
glm::vec4 data_pixel(glm::vec3 values) {
    const glm::vec<3, std::uint8_t> bytes(values * 255.0f + 0.5f);
    return {to_linear({bytes.r, bytes.g, bytes.b}), 1};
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
    using Property = std::function<glm::vec4(const Surface&)>;

    void add_color(const Surface& first, json& material) {
        json& pbr = material["pbrMetallicRoughness"];
        if (first.texture != nullptr) {
            const glm::vec3 tint = first.material->color;
            pbr["baseColorFactor"] = {tint.r, tint.g, tint.b, first.alpha()};
            const auto [known, is_new] = pictures_.try_emplace({first.texture, first.cut_out()});
            if (is_new) known->second = add_image(first.picture(glm::vec3(1)));
            pbr["baseColorTexture"] = use(known->second);
            if (first.cut_out()) material["alphaMode"] = "MASK";
        } else if (!first.smooth) {
            pbr["baseColorTexture"] =
                palette("colours", [](const Surface& s) { return glm::vec4(s.color, 1) * s.alpha(); });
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
        float strongest = 0;
        for (const std::uint32_t surface : group_->surfaces) {
            const glm::vec3 emission = owner_.surfaces_[surface].material->emission;
            strongest = std::max({strongest, emission.r, emission.g, emission.b});
        }
        if (strongest == 0) return;
        const Property glow = [&](const Surface& s) {
            return glm::vec4(s.material->emission / strongest, 1);
        };
        const glm::vec3 factor = varies(glow) ? glm::vec4(1) : glow(first);
        material["emissiveFactor"] = {factor.r, factor.g, factor.b};
        if (varies(glow)) material["emissiveTexture"] = palette(material["name"], glow);
        extension(material, "KHR_materials_emissive_strength")["emissiveStrength"] = strongest;
    }

    void add_glass(const Surface& first, json& material) {
        material["alphaMode"] = "BLEND";
        const Property clear = [](const Surface& s) {
            return data_pixel(glm::vec3(s.material->transmission));
        };
        json& transmission = extension(material, "KHR_materials_transmission");
        transmission["transmissionFactor"] = varies(clear) ? 1 : first.material->transmission;
        if (varies(clear)) transmission["transmissionTexture"] = palette("transmission", clear);
        // glTF has no texture for this.
        double sum = 0;
        for (const std::uint32_t surface : group_->surfaces) sum += owner_.surfaces_[surface].material->ior;
        extension(material, "KHR_materials_ior")["ior"] = sum / static_cast<double>(group_->surfaces.size());
    }

    [[nodiscard]] bool varies(const Property& property) const {
        const glm::vec4 first = property(owner_.surfaces_[group_->surfaces[0]]);
        return std::ranges::any_of(group_->surfaces,
                                   [&](std::uint32_t i) { return property(owner_.surfaces_[i]) != first; });
    }

    /// Groups that ask for the same name share it.
    json palette(const std::string& name, const Property& property) {
        const auto [known, is_new] = palettes_.try_emplace(name);
        if (is_new) {
            const auto across = static_cast<int>(owner_.swatches_across_);
            Image image(across * swatch_side, across * swatch_side, {0, 0, 0, 1});
            for (int i = 0; i < std::ssize(owner_.surfaces_); ++i) {
                const glm::vec4 value = property(owner_.surfaces_[i]);
                for (int y = 0; y < swatch_side; ++y)
                    std::fill_n(&image.at(i % across * swatch_side, i / across * swatch_side + y),
                                swatch_side, value);
            }
            known->second = add_image(to_bytes(image));
        }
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

GlbMaterials::GlbMaterials(const std::vector<Surface>& surfaces)
    : surfaces_(surfaces),
      swatches_across_(std::bit_ceil(static_cast<std::uint32_t>(std::ceil(std::sqrt(surfaces.size()))))) {
    std::map<std::pair<std::string, bool>, std::size_t> shared;
    for (const Surface& surface : surfaces) {
        std::size_t index = groups_.size();
        if (surface.texture == nullptr)
            index = shared.try_emplace({kind_of(surface), surface.smooth}, index).first->second;
        if (index == groups_.size()) groups_.push_back({.surfaces = {}, .vertex_colors = surface.smooth});
        groups_[index].surfaces.push_back(static_cast<std::uint32_t>(group_of_.size()));
        group_of_.push_back(static_cast<std::uint32_t>(index));
    }
}

glm::vec2 GlbMaterials::swatch_of(std::uint32_t surface) const {
    return (glm::vec2(surface % swatches_across_, surface / swatches_across_) + 0.5f) /
           static_cast<float>(swatches_across_);
}

std::vector<std::vector<std::uint8_t>> GlbMaterials::describe(json& gltf) {
    Describer describer(*this, gltf);
    for (Group& group : groups_) describer.add(group);
    return describer.finish();
}

}  // namespace karst::meshes
