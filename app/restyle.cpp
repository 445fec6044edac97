#include "restyle.h"

#include <fmt/core.h>

#include <set>

#include "command.h"
#include "karst/formats/palette_file.h"
#include "karst/sprite/look_map.h"
#include "karst/voxel/summary.h"
#include "terminal.h"

namespace karst::app {
namespace {

struct Table {
    const MaterialTable* given;
    std::shared_ptr<MaterialTable> changed;
    std::set<MaterialId> used{};

    void note_used(std::span<const Volume> volumes) {
        for (const Volume& volume : volumes) {
            for (const auto& [id, count] : summarize(volume, *given).voxels_by_id) used.insert(id);
        }
    }

    void for_each_id(const std::function<void(MaterialId)>& visit) const {
        for (std::size_t id = 1; id < given->size(); ++id) visit(static_cast<MaterialId>(id));
    }

    void change(MaterialId id, const std::function<void(Material&)>& edit) const {
        Material material = (*changed)[id];
        edit(material);
        must_suit(changed->replace(id, std::move(material)));
    }
};

/// By `own_materials`.
using Tables = std::map<const MaterialTable*, Table>;

Tables tables_of(const Scene& scene, std::span<const Volume> terrain) {
    Tables tables;
    const auto table_for = [&](const MaterialTable* own) -> Table& {
        const MaterialTable* const given = own != nullptr ? own : &scene.materials;
        if (!tables.contains(own)) tables.emplace(own, Table{given, std::make_shared<MaterialTable>(*given)});
        return tables.at(own);
    };
    Table& world = table_for(nullptr);
    world.note_used(terrain);
    if (terrain.empty()) world.for_each_id([&](MaterialId id) { world.used.insert(id); });
    std::set<std::pair<const MaterialTable*, ModelId>> seen;
    for (const auto& [id, instance] : scene.models.instances()) {
        const MaterialTable* const own = own_materials(scene.models, instance);
        if (instance.model != ModelId() && seen.emplace(own, instance.model).second)
            table_for(own).note_used(scene.models.models().at(instance.model)->models);
    }
    return tables;
}

bool goes_by_index(const Tables& tables, std::size_t colors, const Restyling& restyling) {
    if (restyling.by_index == false) return false;
    std::size_t highest = 0;
    for (const auto& [own, table] : tables) {
        if (!table.used.empty()) highest = std::max<std::size_t>(highest, *table.used.rbegin());
    }
    if (highest <= colors) return true;
    const std::string lack = fmt::format("{}: index {} has no entry, since the palette ends at {}",
                                         restyling.palette, highest, colors);
    if (restyling.by_index) throw std::runtime_error(lack);
    warn(lack + "; each material takes the nearest colour, as with --palette-by nearest");
    return false;
}

void apply_palette(const Tables& tables, const Textures& textures, const Restyling& restyling) {
    const std::vector<Srgb8> palette = must(read_palette(restyling.palette));
    const bool by_index = goes_by_index(tables, palette.size(), restyling);
    for (const auto& [own, table] : tables) {
        for (const MaterialId id : table.used) {
            if (id >= table.given->size()) continue;
            table.change(id, [&](Material& m) {
                const std::size_t entry =
                    by_index ? id - 1u : nearest_color(palette, to_srgb8(plain_color(m, textures)));
                recolor(m, to_linear(palette[entry]));
                m.textures = {};
            });
        }
    }
}

void apply_change(const Tables& tables, const MaterialChange& change) {
    bool matched = false;
    bool seen = false;
    for (const auto& entry : tables) {
        const Table& table = entry.second;
        table.for_each_id([&](MaterialId id) {
            if (!change.matches((*table.given)[id], id)) return;
            for (const auto& edit : change.edits) table.change(id, edit);
            matched = true;
            seen = seen || table.used.contains(id);
        });
    }
    if (!matched)
        throw UsageError(
            fmt::format("no material is '{}' ('karst info --materials' lists them)", change.target));
    if (!seen) warn(fmt::format("no visible voxel is '{}'", change.target));
}

}  // namespace

const MaterialTable* own_materials(const Models& models, const Instance& instance) {
    if (instance.model == ModelId()) return nullptr;
    if (instance.materials) return instance.materials.get();
    const MaterialTable& table = models.models().at(instance.model)->materials;
    return table.size() > 1 ? &table : nullptr;
}

void restyle(Scene& scene, std::span<const Volume> terrain, const Restyling& restyling) {
    if (restyling.palette.empty() && restyling.changes.empty()) return;
    const Scene given = scene;
    const Tables tables = tables_of(given, terrain);
    if (!restyling.palette.empty()) apply_palette(tables, given.textures, restyling);
    for (const MaterialChange& change : restyling.changes) apply_change(tables, change);
    scene.materials = *tables.at(nullptr).changed;
    for (auto [id, instance] : given.models.instances()) {
        const MaterialTable* const own = own_materials(given.models, instance);
        if (own == nullptr) continue;
        instance.materials = tables.at(own).changed;
        must(scene.models.set(id, std::move(instance)));
    }
}

}  // namespace karst::app
