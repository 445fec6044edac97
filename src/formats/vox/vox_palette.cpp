#include "formats/vox/vox_palette.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <set>

#include "core/mean_color.h"
#include "formats/color_table.h"
#include "formats/images/color_reducer.h"
#include "formats/text.h"
#include "formats/vox/vox_chunk.h"
#include "formats/vox/vox_frame.h"
#include "formats/vox/vox_materials.h"
#include "voxel/texture_names.h"

namespace karst {
namespace {

constexpr std::size_t entries = 255;
/// With more different settings than this, those of one type are merged to leave room for colours.
constexpr std::size_t max_settings = 64;

struct Entry {
    Srgb8 color{128, 128, 128};
    VoxPairs settings{{"_type", "_diffuse"}};
};

glm::vec3 color_of(const Material& material, const Textures& textures) {
    if (brightest(material.color) == 0 && brightest(material.emission) > 0)
        return material.emission / brightest(material.emission);
    const auto top = textures.find(main_texture(material));
    if (material.color != glm::vec3(1) || top == textures.end() || !top->second) return material.color;
    return mean_color(*top->second).value_or(material.color);
}

/// The inverse of what `VoxMaterials` reads.
Entry entry_of(const Material& m, const Textures& textures) {
    const glm::vec3 color = color_of(m, textures);
    Entry entry{to_srgb8(color)};
    const auto set = [&](std::string_view key, float value) {
        entry.settings.emplace_back(key, fmt::format("{:.6g}", value));
    };
    std::string& type = entry.settings[0].second;
    if (brightest(m.emission) > 0 && brightest(color) > 0) {
        type = "_emit";
        const float strength = brightest(m.emission) / brightest(color) / vox_radiance_at_power_zero;
        const float power = std::clamp(std::ceil(std::log2(strength) - 1e-4f), 0.0f, 10.0f);
        set("_emit", strength / std::exp2(power));
        set("_flux", power + 0.0f);
    } else if (m.opacity == Opacity::translucent && m.cloudiness > 0) {
        type = "_media";
        set("_d", m.cloudiness / vox_cloudiness_per_density);
    } else if (m.opacity == Opacity::translucent) {
        type = m.metallic > 0 ? "_blend" : "_glass";
        set("_trans", m.transmission);
        set("_alpha", m.transmission);
        set("_ri", m.ior);
        set("_ior", m.ior - 1);
        if (m.metallic > 0) set("_metal", m.metallic);
        set("_rough", m.roughness);
    } else if (m.metallic > 0) {
        type = "_metal";
        set("_metal", m.metallic);
        set("_rough", m.roughness);
    }
    return entry;
}

void warn_of_losses(const MaterialTable& materials, const std::map<MaterialId, std::uint64_t>& used,
                    std::vector<std::string>& warnings) {
    std::set<std::string> lost;
    for (const auto& [id, voxels] : used) {
        if (id >= materials.size()) continue;
        const Material& m = materials[id];
        if (m.shape != BlockShape::cube) lost.emplace("shapes other than cubes");
        if (has_textures(m) || m.variation > 0) lost.emplace("textures");
        if (m.foliage.grass > 0 || m.foliage.flowers > 0) lost.emplace("foliage");
        if (m.ripples > 0) lost.emplace("ripples");
        if (m.backlight > 0) lost.emplace("backlight");
        if (glm::dot(m.emission, m.color) < 0.98f * glm::length(m.emission) * glm::length(m.color))
            lost.emplace("light of another colour than their own");
        if (m.state != MatterState::solid) lost.emplace("liquid or passable state");
        if (!m.name.starts_with("palette-") && !m.name.starts_with("color-")) lost.emplace("names");
    }
    if (!lost.empty())
        warnings.push_back("a .vox does not keep the materials' " + listed({lost.begin(), lost.end()}));
}

/// Gives the same number to equal settings, or only to equal types if there are too many.
std::vector<std::uint32_t> kinds_of(const std::vector<Entry>& all, bool by_type) {
    std::map<VoxPairs, std::uint32_t> numbers;
    std::vector<std::uint32_t> kinds;
    kinds.reserve(all.size());
    for (const Entry& entry : all)
        kinds.push_back(
            numbers.try_emplace(by_type ? VoxPairs{entry.settings[0]} : entry.settings, numbers.size())
                .first->second);
    return kinds;
}

/// Replaces `all` by at most 255, and returns the place of each among those.
std::vector<std::uint32_t> reduce(std::vector<Entry>& all, const std::vector<double>& weights,
                                  std::vector<std::string>& warnings) {
    std::vector<std::uint32_t> kinds = kinds_of(all, false);
    std::set<std::pair<Paint, std::uint32_t>> different;
    for (std::size_t i = 0; i < all.size(); ++i) different.emplace(paint_of(all[i].color), kinds[i]);
    if (different.size() > entries && std::ranges::max(kinds) >= max_settings) kinds = kinds_of(all, true);
    std::vector<WeightedColor> colors;
    colors.reserve(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) colors.push_back({all[i].color, weights[i], kinds[i]});

    const ColorGroups groups = group_colors(colors, entries);
    std::vector<Entry> reduced(groups.means.size());
    for (std::size_t i = 0; i < all.size(); ++i)
        reduced[groups.group_of[i]] = {groups.means[groups.group_of[i]].color, all[i].settings};
    if (different.size() > entries)
        warnings.push_back(fmt::format("a .vox holds {} colours, so {} were reduced to {}", entries,
                                       different.size(), reduced.size()));
    all = std::move(reduced);
    return groups.group_of;
}

/// The palette's chunks that an asset has kept from its file.
struct KeptPalette {
    VoxMaterials materials;
    std::string colors, order;
    std::map<std::uint32_t, std::string> settings;  ///< By index.

    KeptPalette() = default;
    explicit KeptPalette(std::span<const ForeignData> foreign) {
        constexpr std::size_t header_bytes = 12;
        for (const auto& [kind, bytes] : foreign) {
            if (!is_vox_palette_data(kind) || bytes.size() < header_bytes) continue;
            const std::string_view id = std::string_view(kind).substr(vox_kind_prefix.size());
            const std::vector<std::uint8_t> content(bytes.begin() + header_bytes, bytes.end());
            ByteReader chunk(content);
            materials.read(id, chunk);
            if (id == "RGBA") colors.assign(content.begin(), content.end());
            if (id == "IMAP") order = bytes;
            if (id.starts_with("MAT")) settings[ByteReader(content).u32()] = bytes;
        }
    }
};

/// `all` is by id, from 1. A kept chunk of settings stays if it still gives that entry, since it has keys
/// that Karst does not use.
std::string chunks_of(std::vector<Entry> all, KeptPalette kept, const Textures& textures) {
    all.resize(entries);
    // Alpha and the 256th colour mean nothing, but stay as they were.
    VoxChunk colors{kept.colors};
    colors.content.resize(4 * (entries + 1), '\xFF');
    for (std::uint32_t index = 1; index <= entries; ++index) {
        const Entry& entry = all[kept.materials.ids()[index] - 1];
        const glm::vec<3, char> bytes(entry.color.r, entry.color.g, entry.color.b);
        colors.content.replace(std::size_t{4} * (index - 1), 3, {bytes.r, bytes.g, bytes.b});
        if (entry_of(kept.materials.material_at(index, entry.color), textures).settings != entry.settings)
            kept.settings[index] = VoxChunk().count(index).dictionary(entry.settings).named("MATL");
    }
    std::string chunks = colors.named("RGBA") + kept.order;
    for (const auto& [index, chunk] : kept.settings) chunks += chunk;
    return chunks;
}

}  // namespace

bool is_vox_palette_data(std::string_view kind) {
    return kind.starts_with(vox_kind_prefix) && VoxMaterials::reads(kind.substr(vox_kind_prefix.size()));
}

VoxPalette make_vox_palette(const ModelSet& set, const std::map<MaterialId, std::uint64_t>& voxels_by_id,
                            std::vector<std::string>& warnings) {
    const MaterialTable& materials = set.materials;
    const Textures& textures = set.textures;
    warn_of_losses(materials, voxels_by_id, warnings);
    const auto entry = [&](std::size_t id) {
        return id < materials.size() ? entry_of(materials[static_cast<MaterialId>(id)], textures) : Entry();
    };
    const std::size_t ids =
        std::max<std::size_t>(materials.size(), voxels_by_id.empty() ? 0 : voxels_by_id.rbegin()->first + 1);
    VoxPalette palette{std::vector<std::uint8_t>(ids), {}};
    std::vector<Entry> all;
    KeptPalette kept;
    if (ids <= entries + 1) {
        kept = KeptPalette(set.foreign);
        for (std::size_t id = 1; id < ids; ++id) all.push_back(entry(id));
        for (std::size_t index = 1; index <= entries; ++index) {
            if (const MaterialId id = kept.materials.ids()[index]; id < ids)
                palette.entry_of[id] = static_cast<std::uint8_t>(index);
        }
    } else {
        std::vector<double> weights;
        for (const auto& [id, voxels] : voxels_by_id) {
            all.push_back(entry(id));
            weights.push_back(static_cast<double>(voxels));
        }
        const std::vector<std::uint32_t> places = reduce(all, weights, warnings);
        auto place = places.begin();
        for (const auto& used : voxels_by_id)
            palette.entry_of[used.first] = static_cast<std::uint8_t>(1 + *place++);
    }
    palette.chunks = chunks_of(std::move(all), std::move(kept), textures);
    return palette;
}

}  // namespace karst
