#include "io/shared_palette.h"

#include <algorithm>
#include <cassert>
#include <limits>

#include "core/fail.h"
#include "karst/core/color.h"
#include "karst/voxel/summary.h"
#include "voxel/texture_names.h"

namespace karst::io {
namespace {

/// With air. A longer table is renumbered when it is written.
constexpr std::size_t vox_palette_size = 256;

/// One of the tables that are joined.
struct SourceTable {
    const MaterialTable* materials;
    Textures textures;
    std::map<MaterialId, MaterialId> new_ids{};  ///< By each id that is in use. Air until it has its place.
};

class PaletteJoiner {
public:
    /// Returns the number of the source's table.
    std::size_t note(const PaletteSource& source, const Volume& volume, const Scene& scene) {
        const auto [known, is_new] =
            numbers_.try_emplace({source.materials, source.textures}, tables_.size());
        if (is_new) {
            tables_.push_back({source.materials != nullptr ? source.materials : &scene.materials,
                               visible_textures(source.textures, scene.textures)});
        }
        SourceTable& table = tables_[known->second];
        const VolumeSummary summary = summarize(volume, *table.materials);
        for (const auto& used : summary.voxels_by_id) table.new_ids.emplace(used.first, air);
        for (const auto& used : summary.shared_by_liquid) table.new_ids.emplace(used.first, air);
        return known->second;
    }

    void assign_ids() {
        for_each_waiting([&](const SourceTable& table, MaterialId id) {
            return is_vox_entry(table, id) ? claim_own_id(table, id) : air;
        });
        for_each_waiting([&](const SourceTable& table, MaterialId id) { return claim_own_id(table, id); });
        for_each_waiting([&](const SourceTable& table, MaterialId id) { return claim_free_id(table, id); });
        // An artist's palette stays whole where there is room, with the colours that no voxel has.
        for (const SourceTable& table : tables_) {
            for (std::size_t id = 1; id < vox_palette_size; ++id) {
                const auto index = static_cast<MaterialId>(id);
                if (is_vox_entry(table, index)) claim_own_id(table, index);
            }
        }
    }

    [[nodiscard]] Volume renumbered(const Volume& volume, std::size_t table) const {
        std::vector<MaterialId> ids;
        for (const auto& [id, new_id] : tables_[table].new_ids) {
            assert(new_id != air);
            ids.resize(id + 1);
            ids[id] = new_id;
        }
        return volume.remapped(ids);
    }

    void fill(ModelSet& set) {
        const std::size_t last = slots_.empty() ? 0 : slots_.rbegin()->first;
        for (std::size_t id = 1; id <= last; ++id) {
            const auto slot = slots_.find(static_cast<MaterialId>(id));
            Material material = slot != slots_.end() ? slot->second : grey(id);
            const bool is_numbered =
                material.name.starts_with("palette-") || material.name.starts_with("color-");
            while (set.materials.find(material.name))
                material.name = is_numbered ? fmt::format("{}-{}", material.name, id)
                                            : fmt::format("{}/{}", id, material.name);
            must(set.materials.add(material));
        }
        set.textures = std::move(textures_);
    }

private:
    /// For a gap, or an id that its table lacks.
    static Material grey(std::size_t id) {
        return {.name = fmt::format("palette-{}", id), .color = to_linear(Srgb8{128, 128, 128})};
    }

    /// The reader of `.vox` files names each material after its index.
    static bool is_vox_entry(const SourceTable& table, MaterialId id) {
        return id < table.materials->size() && (*table.materials)[id].name == fmt::format("palette-{}", id);
    }

    /// `choose(table, id)` returns the new id of a material that has none yet, or air to leave it waiting.
    void for_each_waiting(const std::function<MaterialId(const SourceTable&, MaterialId)>& choose) {
        for (SourceTable& table : tables_) {
            for (auto& [id, new_id] : table.new_ids) {
                if (new_id == air) new_id = choose(table, id);
            }
        }
    }

    /// The material with one name for each picture. Where two tables clash, a name gains a prefix, as in a
    /// script. The writer of schematics knows a block by the rest.
    Material imported(const SourceTable& table, MaterialId id) {
        Material material = id < table.materials->size() ? (*table.materials)[id] : grey(id);
        for_each_texture_name(material, [&](std::string& name) {
            const auto picture = table.textures.find(name);
            if (name.empty() || picture == table.textures.end()) return;
            const auto [known, is_new] = pictures_.try_emplace(picture->second.get(), name);
            while (is_new && !textures_.emplace(known->second, picture->second).second)
                known->second = fmt::format("{}/{}", pictures_.size(), known->second);
            name = known->second;
        });
        return material;
    }

    MaterialId claim_own_id(const SourceTable& table, MaterialId id) {
        if (id >= vox_palette_size) return air;
        const Material material = imported(table, id);
        return slots_.try_emplace(id, material).first->second == material ? id : air;
    }

    MaterialId claim_free_id(const SourceTable& table, MaterialId id) {
        while (slots_.contains(free_id_)) {
            if (free_id_ == std::numeric_limits<MaterialId>::max())
                throw_error(ErrorCode::too_large, "the terrain and the models have more than {} materials",
                            free_id_);
            ++free_id_;
        }
        slots_.emplace(free_id_, imported(table, id));
        return free_id_;
    }

    std::vector<SourceTable> tables_;
    std::map<std::pair<const MaterialTable*, const Textures*>, std::size_t> numbers_;
    std::map<MaterialId, Material> slots_;          // The joined table, by new id.
    MaterialId free_id_ = 1;                        // None below it is free.
    std::map<const Image*, std::string> pictures_;  // Their names in `textures_`.
    Textures textures_;
};

}  // namespace

void share_palette(ModelSet& set, std::span<const PaletteSource> sources, const Scene& scene) {
    assert(sources.size() == set.models.size() && set.materials.size() == 1);
    if (std::ranges::all_of(sources,
                            [](const PaletteSource& source) { return source.materials == nullptr; })) {
        set.materials = scene.materials;
        set.textures = scene.textures;
        return;
    }
    PaletteJoiner joiner;
    std::vector<std::size_t> tables(sources.size());
    for (std::size_t i = 0; i < sources.size(); ++i)
        tables[i] = joiner.note(sources[i], set.models[i], scene);
    joiner.assign_ids();
    for (std::size_t i = 0; i < sources.size(); ++i)
        set.models[i] = joiner.renumbered(set.models[i], tables[i]);
    joiner.fill(set);
}

}  // namespace karst::io
