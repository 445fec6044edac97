#include "karst/io/restyle.h"

#include <algorithm>
#include <set>

#include "core/fail.h"
#include "karst/formats/palette_file.h"
#include "karst/sprite/look_map.h"
#include "karst/voxel/summary.h"
#include "voxel/graph/posing.h"
#include "voxel/texture_names.h"

namespace karst::io {
namespace {

/// The scene's table of materials, or one that models have of their own.
struct Table {
    const MaterialTable* given;
    Textures textures;  ///< Those that it can name.
    std::shared_ptr<MaterialTable> changed;
    std::set<MaterialId> used{};

    void note_used(std::span<const Volume> volumes) {
        for (const Volume& volume : volumes) {
            const VolumeSummary summary = summarize(volume, *given);
            for (const auto& [id, count] : summary.voxels_by_id) used.insert(id);
            for (const auto& [id, count] : summary.shared_by_liquid) used.insert(id);
        }
    }

    void for_each_id(const std::function<void(MaterialId)>& visit) const {
        for (std::size_t id = 1; id < given->size(); ++id) visit(static_cast<MaterialId>(id));
    }

    void change(MaterialId id, const std::function<void(Material&)>& edit) const {
        Material material = (*changed)[id];
        edit(material);
        must(changed->replace(id, std::move(material)));
    }
};

/// An instance's own materials and textures, as in `PlacedVolume`. Both are null for the scene's.
using TableKey = std::pair<const MaterialTable*, const Textures*>;
using Tables = std::map<TableKey, Table>;

TableKey key_of(const Models& models, const Instance& instance) {
    if (instance.model == ModelId()) return {};
    const std::shared_ptr<const ModelSet>& model = models.models().at(instance.model);
    return {materials_of(model, instance).get(), textures_of(model, instance).get()};
}

float brightest_channel(glm::vec3 color) {
    return std::max({color.r, color.g, color.b});
}

Tables tables_of(const Scene& scene, std::span<const Volume> terrain) {
    Tables tables;
    const auto table_for = [&](const TableKey& own) -> Table& {
        const MaterialTable* const given = own.first != nullptr ? own.first : &scene.materials;
        if (!tables.contains(own))
            tables.emplace(own, Table{given, visible_textures(own.second, scene.textures),
                                      std::make_shared<MaterialTable>(*given)});
        return tables.at(own);
    };
    Table& world = table_for({});
    world.note_used(terrain);
    if (terrain.empty()) world.for_each_id([&](MaterialId id) { world.used.insert(id); });
    std::set<std::pair<TableKey, ModelId>> seen;
    for (const auto& [id, instance] : scene.models.instances()) {
        const TableKey own = key_of(scene.models, instance);
        if (instance.model != ModelId() && seen.emplace(own, instance.model).second)
            table_for(own).note_used(scene.models.models().at(instance.model)->models);
    }
    return tables;
}

bool goes_by_index(const Tables& tables, std::size_t colors, const Restyling& restyling,
                   std::vector<std::string>& warnings) {
    if (restyling.by_index == false) return false;
    std::size_t highest = 0;
    for (const auto& [own, table] : tables) {
        if (!table.used.empty()) highest = std::max<std::size_t>(highest, *table.used.rbegin());
    }
    if (highest <= colors) return true;
    const Error lack =
        in_file(restyling.palette,
                {fmt::format("index {} has no entry, since the palette ends at {}", highest, colors)});
    if (restyling.by_index) throw Exception(lack);
    warnings.push_back(lack.message + "; each material takes the nearest colour");
    return false;
}

void apply_palette(const Tables& tables, const Restyling& restyling, std::vector<std::string>& warnings) {
    const std::vector<Srgb8> palette = must(read_palette(restyling.palette));
    const bool by_index = goes_by_index(tables, palette.size(), restyling, warnings);
    for (const auto& entry : tables) {
        const Table& table = entry.second;
        for (const MaterialId id : table.used) {
            if (id >= table.given->size()) continue;
            table.change(id, [&](Material& m) {
                const std::size_t swatch =
                    by_index ? id - 1u : nearest_color(palette, to_srgb8(plain_color(m, table.textures)));
                recolor(m, to_linear(palette[swatch]));
                for_each_texture_name(m, [](std::string& name) { name.clear(); });
            });
        }
    }
}

void apply_change(const Tables& tables, const MaterialChange& change, bool must_match,
                  std::vector<std::string>& warnings) {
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
    if (!matched && !must_match) return;
    if (!matched) throw_error(ErrorCode::not_found, "no material is '{}'", change.target);
    if (!seen) warnings.push_back(fmt::format("no visible voxel is '{}'", change.target));
}

}  // namespace

void recolor(Material& material, glm::vec3 color) {
    const float glow = brightest_channel(material.emission);
    const bool only_glows = glow > 0 && brightest_channel(material.color) == 0;
    if (glow > 0) material.emission = color * (glow / brightest_channel(plain_color(material, {})));
    if (!only_glows) material.color = color;
}

bool MaterialChange::matches(const Material& material, MaterialId id) const {
    if (target == "all" || target == material.name || target == std::to_string(id)) return true;
    // A Minecraft block, in any state and from any stamped file.
    std::string_view block = std::string_view(material.name).substr(0, material.name.find('['));
    if (block == target) return true;
    block.remove_prefix(block.rfind('/') + 1);
    if (block == target || fmt::format("minecraft:{}", block) == target) return true;
    const auto color = parse_srgb8(target);
    return color && *color == to_srgb8(plain_color(material, {}));
}

Result<std::vector<std::string>> restyle(Scene& scene, std::span<const Volume> terrain,
                                         const Restyling& restyling) {
    return guarded([&] {
        std::vector<std::string> warnings;
        if (restyling.palette.empty() && restyling.changes.empty()) return warnings;
        // The tables point into this copy, which stays as it is while the scene changes.
        const Scene given = scene;
        const Tables tables = tables_of(given, terrain);
        if (!restyling.palette.empty()) apply_palette(tables, restyling, warnings);
        for (const MaterialChange& change : restyling.changes)
            apply_change(tables, change, restyling.must_match, warnings);
        scene.materials = *tables.at({}).changed;
        for (auto [id, instance] : given.models.instances()) {
            const TableKey own = key_of(given.models, instance);
            if (own.first == nullptr) continue;
            instance.materials = tables.at(own).changed;
            must(scene.models.set(id, std::move(instance)));
        }
        return warnings;
    });
}

}  // namespace karst::io
