#include "formats/vox/vox_palette.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/mean_color.h"
#include "formats/color_table.h"
#include "formats/images/color_reducer.h"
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
    if (to_srgb8(material.color) == Srgb8{} && brightest(material.emission) > 0)
        return material.emission / brightest(material.emission);
    const auto top = textures.find(main_texture(material));
    if (material.color != glm::vec3(1) || top == textures.end() || !top->second) return material.color;
    return mean_color(*top->second).value_or(material.color);
}

/// The inverse of what `VoxMaterials` reads. Of a mix that no type holds, the glow is kept.
Entry entry_of(const Material& m, const Textures& textures) {
    Entry entry{to_srgb8(color_of(m, textures))};
    // Light is a multiple of the colour that is read back.
    const float brightness = brightest(to_linear(entry.color));
    const float glow = brightness > 0 ? brightest(m.emission) / brightness / vox_radiance_at_power_zero : 0;
    const auto set = [&](std::string_view key, float value) {
        entry.settings.emplace_back(key, fmt::to_string(value));
    };
    const auto set_derived = [&](std::string_view key, float value) {
        entry.settings.emplace_back(key, fmt::format("{:.6g}", value));
    };
    const bool is_clear = m.opacity == Opacity::translucent && m.transmission > 0;
    const bool is_cloud = is_clear && m.cloudiness > 0;
    // Glass and clouds glow through a medium, whose density is its strength.
    const float density = is_cloud ? m.cloudiness / vox_cloudiness_per_density : glow / vox_emit_per_density;
    const bool medium_glows = is_clear && glow > 0 && glow <= vox_max_emit &&
                              std::abs(density * vox_emit_per_density - glow) <= 1e-5f * glow;
    const char* type = "_diffuse";
    if (glow > 0 && !medium_glows) {
        type = "_emit";
        const float power = std::clamp(std::ceil(std::log2(glow) - 1e-4f), 0.0f, 10.0f);
        set_derived("_emit", glow / std::exp2(power));
        set("_flux", power + 0.0f);
    } else if (is_cloud) {
        type = "_media";
    } else if (is_clear) {
        type = m.metallic > 0 ? "_blend" : "_glass";
        set("_trans", m.transmission);
        set("_alpha", m.transmission);
        set("_ri", m.ior);
        set_derived("_ior", m.ior - 1);
        if (m.metallic > 0) set("_metal", m.metallic);
    } else if (m.metallic > 0) {
        type = "_metal";
        set("_metal", m.metallic);
    }
    entry.settings[0].second = type;
    if (medium_glows)
        entry.settings.insert(entry.settings.end(), {{"_media_type", "_emit"}, {"_media", "2"}});
    if (medium_glows || (is_cloud && glow == 0)) set_derived("_d", density);
    set("_rough", m.roughness);
    return entry;
}

/// Without a roughness that does not show, which would keep equal looks from being merged.
Entry visible_part(Entry entry) {
    const std::string& type = entry.settings[0].second;
    if (type == "_diffuse" || type == "_emit" || type == "_media")
        std::erase_if(entry.settings, [](const auto& pair) { return pair.first == "_rough"; });
    return entry;
}

/// What the reader makes of an entry.
Material material_read_from(const Entry& entry) {
    const std::string content = VoxChunk().word(1).dictionary(entry.settings).content;
    const std::vector<std::uint8_t> bytes(content.begin(), content.end());
    ByteReader chunk(bytes);
    VoxMaterials materials;
    materials.read("MATL", chunk);
    return materials.material_at(1, entry.color);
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
                                  VoxLosses& losses) {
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
    losses.add(fmt::format("more than {} materials", entries),
               different.size() <= entries ? ""
                                           : fmt::format("a .vox holds {} colours, so {} were reduced to {}",
                                                         entries, different.size(), reduced.size()));
    all = std::move(reduced);
    return groups.group_of;
}

/// The chunks that an asset has kept from its file, in their order, with the palette's changed as needed.
class KeptChunks {
public:
    KeptChunks(std::span<const ForeignData> foreign, bool with_palette) {
        for (const auto& [kind, bytes] : foreign) {
            if (!kind.starts_with(vox_kind_prefix)) continue;
            const std::string_view id = std::string_view(kind).substr(vox_kind_prefix.size());
            if (!VoxMaterials::reads(id)) {
                chunks_.push_back(bytes);
            } else if (with_palette && bytes.size() >= header_bytes) {
                keep_palette_chunk(id, bytes);
            }
        }
    }

    [[nodiscard]] const std::array<MaterialId, 256>& ids() const { return materials_.ids(); }

    /// Returns what the reader will make of it. A kept chunk of settings stays if it still gives `wanted`,
    /// since it has keys that Karst does not use.
    Material put(std::uint32_t index, const Entry& entry, const Material& wanted) {
        const glm::vec<3, char> bytes(entry.color.r, entry.color.g, entry.color.b);
        colors_.replace(header_bytes + std::size_t{4} * (index - 1), 3, {bytes.r, bytes.g, bytes.b});
        Material kept = materials_.material_at(index, entry.color);
        Material fresh = material_read_from(entry);
        if (same_vox_settings(kept, wanted) || same_vox_settings(kept, fresh)) return kept;
        std::string chunk = VoxChunk().count(index).dictionary(entry.settings).named("MATL");
        if (const auto place = settings_places_.find(index); place != settings_places_.end()) {
            chunks_[place->second] = std::move(chunk);
        } else {
            new_settings_ += chunk;
        }
        return fresh;
    }

    [[nodiscard]] std::string bytes() const {
        std::string all = colors_place_ ? "" : colors_ + new_settings_;
        for (std::size_t i = 0; i < chunks_.size(); ++i)
            all += i == colors_place_ ? colors_ + new_settings_ : chunks_[i];
        return all;
    }

private:
    static constexpr std::size_t header_bytes = 12;

    /// Of two chunks for one thing the later counts, so that is the one to change.
    void keep_palette_chunk(std::string_view id, const std::string& bytes) {
        const std::vector<std::uint8_t> content(bytes.begin() + header_bytes, bytes.end());
        ByteReader chunk(content);
        materials_.read(id, chunk);
        if (id == "RGBA") {
            // Alpha and the 256th colour mean nothing, but stay as they were.
            VoxChunk colors{bytes.substr(header_bytes)};
            colors.content.resize(4 * (entries + 1), '\xFF');
            colors_ = colors.named("RGBA");
            colors_place_ = chunks_.size();
        }
        if (id.starts_with("MAT")) settings_places_[ByteReader(content).u32()] = chunks_.size();
        chunks_.push_back(bytes);
    }

    VoxMaterials materials_;
    std::vector<std::string> chunks_;
    std::string colors_ = materials_.palette_chunk(), new_settings_;
    std::optional<std::size_t> colors_place_;
    std::map<std::uint32_t, std::size_t> settings_places_;  ///< By index.
};

using VoxelsById = std::map<MaterialId, std::uint64_t>;

/// For a table that fits, whose materials keep their ids.
VoxPalette whole_palette(const ModelSet& set, std::size_t ids, const VoxelsById& used, VoxLosses& losses) {
    VoxPalette palette{std::vector<std::uint8_t>(ids), {}};
    KeptChunks kept(set.foreign, true);
    std::vector<WrittenMaterial> written;
    for (std::uint32_t index = 1; index <= entries; ++index) {
        const MaterialId id = kept.ids()[index];
        if (id < ids) palette.entry_of[id] = static_cast<std::uint8_t>(index);
        if (id >= set.materials.size()) {
            kept.put(index, {}, material_read_from({}));
            continue;
        }
        const Material& own = set.materials[id];
        written.push_back({id, own, kept.put(index, entry_of(own, set.textures), own), used.contains(id)});
    }
    note_material_losses(written, losses);
    palette.chunks = kept.bytes();
    return palette;
}

VoxPalette reduced_palette(const ModelSet& set, std::size_t ids, const VoxelsById& used, VoxLosses& losses) {
    std::vector<Entry> by_id(ids);
    std::vector<WrittenMaterial> written;
    for (std::size_t i = 1; i < set.materials.size(); ++i) {
        const auto id = static_cast<MaterialId>(i);
        by_id[id] = entry_of(set.materials[id], set.textures);
        written.push_back({id, set.materials[id], material_read_from(by_id[id]), used.contains(id)});
    }
    note_material_losses(written, losses);
    std::vector<Entry> all;
    std::vector<double> weights;
    for (const auto& [id, voxels] : used) {
        all.push_back(visible_part(by_id[id]));
        weights.push_back(static_cast<double>(voxels));
    }
    const std::vector<std::uint32_t> places = reduce(all, weights, losses);
    VoxPalette palette{std::vector<std::uint8_t>(ids), {}};
    auto place = places.begin();
    for (const auto& entry : used) palette.entry_of[entry.first] = static_cast<std::uint8_t>(1 + *place++);
    all.resize(entries);
    KeptChunks kept(set.foreign, false);
    for (std::uint32_t index = 1; index <= entries; ++index)
        kept.put(index, all[index - 1], material_read_from(all[index - 1]));
    palette.chunks = kept.bytes();
    return palette;
}

}  // namespace

VoxPalette make_vox_palette(const ModelSet& set, const VoxelsById& voxels_by_id, VoxLosses& losses) {
    const std::size_t ids = std::max<std::size_t>(
        set.materials.size(), voxels_by_id.empty() ? 0 : voxels_by_id.rbegin()->first + 1);
    return ids <= entries + 1 ? whole_palette(set, ids, voxels_by_id, losses)
                              : reduced_palette(set, ids, voxels_by_id, losses);
}

}  // namespace karst
