// Brings one asset's materials into the table of another.
#include <numeric>

#include "karst/voxel/summary.h"
#include "voxel/editing/asset_parts.h"
#include "voxel/texture_names.h"

namespace karst {
namespace {

constexpr std::size_t vox_table_size = 256;

std::set<MaterialId> ids_in_use(const ModelSet& asset) {
    std::set<MaterialId> used;
    for (const Volume& volume : asset.models) {
        const VolumeSummary summary = summarize(volume, asset.materials);
        for (const auto& [id, count] : summary.voxels_by_id) used.insert(id);
        for (const auto& [id, count] : summary.shared_by_liquid) used.insert(id);
    }
    return used;
}

bool look_alike(Material one, const Material& other) {
    one.name = other.name;
    return one == other;
}

/// The entries of a table by their colour, so that finding each of many materials does not read them all.
class LookIndex {
public:
    explicit LookIndex(const MaterialTable& table) : table_(table) {
        for (std::size_t id = 1; id < table.size(); ++id)
            ids_.emplace(key_of(table[static_cast<MaterialId>(id)]), id);
    }

    /// The first that looks like it, or else air.
    [[nodiscard]] MaterialId find(const Material& material) const {
        const auto [first, last] = ids_.equal_range(key_of(material));
        const auto found = std::find_if(
            first, last, [&](const auto& entry) { return look_alike(table_[entry.second], material); });
        return found == last ? air : found->second;
    }

private:
    using Key = std::array<float, 3>;
    static Key key_of(const Material& m) { return {m.color.r, m.color.g, m.color.b}; }

    const MaterialTable& table_;
    std::multimap<Key, MaterialId> ids_;
};

/// The entries that a full palette can give up, the first to go last. Those that repeat another go first.
std::vector<MaterialId> spare_entries(const ModelSet& asset, const LookIndex& index,
                                      std::set<MaterialId> kept) {
    if (asset.models.empty() || asset.materials.size() != vox_table_size) return {};
    kept.merge(ids_in_use(asset));
    std::vector<MaterialId> spare;
    for (MaterialId id = 1; id < vox_table_size; ++id) {
        if (!kept.contains(id)) spare.push_back(id);
    }
    std::ranges::stable_partition(spare,
                                  [&](MaterialId id) { return index.find(asset.materials[id]) == id; });
    return spare;
}

/// Adds its pictures to `textures`. One whose name is taken by another picture gets a new name.
Material with_textures_in(Textures& textures, Material material, const Textures& its_own) {
    for_each_texture_name(material, [&](std::string& name) {
        const auto picture = its_own.find(name);
        if (picture == its_own.end()) return;
        while (textures.try_emplace(name, picture->second).first->second != picture->second) name += '+';
    });
    return material;
}

}  // namespace

Result<std::vector<MaterialId>> adopt_materials(ModelSet& asset, const ModelSet& other) {
    return edit_whole(asset, [&](ModelSet& set) {
        MaterialTable& table = set.materials;
        std::vector<MaterialId> ids(other.materials.size());
        std::iota(ids.begin(), ids.end(), air);
        const LookIndex index(table);
        std::map<MaterialId, Material> missing;
        std::set<MaterialId> matched;
        for (const MaterialId id : ids_in_use(other)) {
            if (id >= ids.size()) continue;
            Material material = with_textures_in(set.textures, other.materials[id], other.textures);
            if (id >= table.size() || !look_alike(table[id], material)) ids[id] = index.find(material);
            matched.insert(ids[id]);
            if (ids[id] == air) missing[id] = std::move(material);
        }
        std::vector<MaterialId> spare =
            missing.empty() ? std::vector<MaterialId>() : spare_entries(set, index, matched);
        for (auto& [id, material] : missing) {
            if (spare.empty()) {
                while (table.find(material.name)) material.name += '+';
                ids[id] = must(table.add(std::move(material)));
                continue;
            }
            ids[id] = spare.back();
            spare.pop_back();
            material.name = table[ids[id]].name;
            must(table.replace(ids[id], std::move(material)));
        }
        return ids;
    });
}

}  // namespace karst
