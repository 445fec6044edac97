#include "formats/vox/vox_materials.h"

#include <algorithm>
#include <numeric>

#include <cmath>

#include "core/fail.h"
#include "formats/numbers.h"
#include "formats/vox/vox_chunk.h"
#include "formats/vox/vox_dictionary.h"

namespace karst {
namespace {

/// Clamps, and takes NaN to `low`.
float limited(float value, float low, float high) {
    return value > low ? std::min(value, high) : low;
}

}  // namespace

/// The default palette is a 6x6x6 colour cube without black, and then ramps of red, green, blue and grey
/// through the levels that the cube lacks.
VoxMaterials::VoxMaterials() {
    std::iota(ids_.begin(), ids_.end(), air);
    const auto level = [](int step) { return static_cast<std::uint8_t>(255 - 17 * step); };
    for (int i = 0; i < 215; ++i)
        colors_[1 + i] = {level(i / 36 * 3), level(i / 6 % 6 * 3), level(i % 6 * 3)};
    for (int i = 0; i < 10; ++i) {
        const std::uint8_t value = level(1 + i + i / 2);
        colors_[216 + i] = {value, 0, 0};
        colors_[226 + i] = {0, value, 0};
        colors_[236 + i] = {0, 0, value};
        colors_[246 + i] = {value, value, value};
    }
}

bool VoxMaterials::reads(std::string_view id) {
    return id == "RGBA" || id == "IMAP" || id == "MATL" || id == "MATT";
}

void VoxMaterials::read(std::string_view id, ByteReader& chunk) {
    if (id == "RGBA") read_palette(chunk);
    if (id == "IMAP") read_order(chunk);
    if (id == "MATL") read_material(chunk);
    if (id == "MATT") read_old_material(chunk);
}

/// The chunk has the index that each of the palette's 256 places shows. One that is no such list is ignored.
void VoxMaterials::read_order(ByteReader chunk) {
    if (chunk.remaining() != ids_.size()) return;
    std::array<std::uint8_t, 256> shown{};
    std::array<bool, 256> seen{};
    for (std::uint8_t& index : shown) {
        index = chunk.u8();
        if (std::exchange(seen[index], true)) return;
    }
    // The last place has no number. If a colour is there, it takes that of the place where the empty index
    // is.
    std::swap(*std::ranges::find(shown, 0), shown.back());
    for (std::size_t place = 0; place + 1 < shown.size(); ++place)
        ids_[shown[place]] = static_cast<MaterialId>(place + 1);
}

void VoxMaterials::read_palette(ByteReader& chunk) {
    for (std::size_t i = 1; i < colors_.size(); ++i) {
        colors_[i] = {chunk.u8(), chunk.u8(), chunk.u8()};
        chunk.u8();  // The editor does not use alpha.
    }
}

void VoxMaterials::read_material(ByteReader& chunk) {
    const std::uint32_t id = chunk.u32();
    const VoxDictionary values(chunk);
    if (id >= settings_.size()) return;
    const auto number = [&](std::string_view key, float otherwise) {
        return parse_number<float>(values.get(key)).value_or(otherwise);
    };
    // The editor keeps the sliders of types that are not chosen. Older files have one, `_weight`.
    const std::string_view type = values.get("_type");
    const bool blend = type == "_blend";
    const float weight = blend ? 0 : number("_weight", 0);
    Settings settings;
    settings.roughness = number("_rough", settings.roughness);
    settings.ior = number("_ri", 1 + number("_ior", settings.ior - 1));
    settings.power = number("_flux", 0);
    if (type == "_metal" || blend) settings.metal = number("_metal", weight);
    if (type == "_glass" || blend) settings.clear = number("_trans", number("_alpha", weight));
    if (type == "_emit") settings.emit = number("_emit", weight);
    if (type == "_media") settings = {.clear = 1, .density = number("_d", 0.05f), .roughness = 0, .ior = 1};
    // Glass can hold a medium too. Older files give its kind only as a number.
    const bool medium_emits =
        values.get("_media_type", values.get("_media") == "2" ? "_emit" : "") == "_emit";
    if (medium_emits && settings.clear > 0) {
        settings.emit = vox_emit_per_density * number("_d", settings.density);
        settings.power = 0;
    }
    settings_[id] = settings;
}

void VoxMaterials::read_old_material(ByteReader& chunk) {
    const std::uint32_t id = chunk.u32();
    const std::uint32_t type = chunk.u32();
    const float weight = chunk.f32();
    const std::uint32_t present = chunk.u32();
    Settings settings{
        .metal = type == 1 ? weight : 0, .clear = type == 2 ? weight : 0, .emit = type == 3 ? weight : 0};
    // A float follows for each bit of `present`. Its range for the index of refraction is not documented.
    constexpr int roughness_bit = 1;
    constexpr int power_bit = 5;
    for (int bit = 0; bit <= power_bit; ++bit) {
        if ((present >> bit & 1) == 0) continue;
        const float value = chunk.f32();
        if (bit == roughness_bit) settings.roughness = value;
        if (bit == power_bit) settings.power = value;
    }
    if (id < settings_.size()) settings_[id] = settings;
}

Material VoxMaterials::material_of(Srgb8 color, const Settings& settings) {
    Material material{.color = to_linear(color)};
    material.emission = material.color * limited(settings.emit, 0, vox_max_emit) *
                        vox_radiance_at_power_zero * std::exp2(limited(settings.power, 0, 10));
    material.metallic = limited(settings.metal, 0, 1);
    material.roughness = limited(settings.roughness, 0, 1);
    if (settings.clear > 0) {
        material.opacity = Opacity::translucent;
        material.transmission = limited(settings.clear, 0, 1);
        material.ior = limited(settings.ior, 1, 4);
        material.cloudiness = limited(settings.density, 0, 1) * vox_cloudiness_per_density;
    }
    return material;
}

std::string VoxMaterials::palette_chunk() const {
    VoxChunk chunk;
    for (const Srgb8 c : std::span(colors_).subspan(1)) chunk.word(c.r | c.g << 8 | c.b << 16 | 0xFF000000);
    return chunk.word(0xFFFFFFFF).named("RGBA");
}

Result<MaterialTable> VoxMaterials::table() const {
    MaterialTable table;
    std::array<std::size_t, 256> indices{};
    for (std::size_t index = 0; index < ids_.size(); ++index) indices[ids_[index]] = index;
    for (std::size_t id = 1; id < indices.size(); ++id) {
        Material material = material_at(indices[id], colors_[indices[id]]);
        material.name = fmt::format("palette-{}", id);
        if (const auto added = table.add(std::move(material)); !added) return pass_on(added);
    }
    return table;
}

}  // namespace karst
