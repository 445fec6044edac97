#include <ranges>

#include "save/codecs/model_codec.h"
#include "voxel/overlay.h"
#include "world/store/merge.h"

namespace karst {
namespace {

/// Returns the world's id for each of the change's.
std::vector<MaterialId> translate_materials(Change& change, const MaterialTable& table,
                                            MaterialRegistry& registry) {
    std::vector<MaterialId> ids;
    std::map<MaterialId, Transition<std::optional<Material>>> transitions;
    for (const auto& [id, material] : used_materials(change)) {
        if (id == air) continue;
        while (ids.size() <= id) ids.push_back(static_cast<MaterialId>(ids.size()));
        const auto changed = change.materials.find(id);
        const std::optional<Material> before =
            changed == change.materials.end() ? std::nullopt : changed->second.before;
        // A material that the change renames is known here by its old name.
        const std::optional<MaterialId> known = before ? table.find(before->name) : std::nullopt;
        ids[id] = known ? *known : must(registry.find_or_add(material));
        if (before) transitions[ids[id]] = changed->second;
    }
    change.materials = std::move(transitions);
    return ids;
}

void translate_voxels(Change& change, std::span<const MaterialId> ids) {
    for (auto& [position, sections] : change.voxels) {
        for (SectionChange& section : sections) {
            for (Transition<Section>* sides : {&section.ids, &section.liquid})
                *sides = {remapped(sides->before, ids), remapped(sides->after, ids)};
        }
    }
    for (auto& [id, sides] : change.models) {
        for (std::shared_ptr<const ModelSet>* side : {&sides.before, &sides.after}) {
            if (!*side || !save::uses_world_ids(**side)) continue;
            const auto model = std::make_shared<ModelSet>(**side);
            for (Volume& volume : model->models) volume = volume.remapped(ids);
            *side = model;
        }
    }
}

/// The change's models and the links to them are in this world's numbers by now.
void translate_own_tables(Change& change, const Models& models, std::span<const MaterialId> ids) {
    using Table = std::shared_ptr<const MaterialTable>;
    std::map<Table, Table> remapped_tables;  // So that instances which shared a table still do.
    save::MemoryAllowance allowance;
    const auto translate = [&](std::optional<Instance>& instance) {
        if (!instance || !instance->materials) return;
        const auto brought = change.models.find(instance->model);
        const bool comes_along = brought != change.models.end() && brought->second.after;
        const auto model = comes_along ? brought->second.after : find_model(models, instance->model);
        if (!model || !save::uses_world_ids(*model)) return;
        Table& table = remapped_tables[instance->materials];
        if (!table && save::remap_own_table(*instance, model.get(), ids))
            allowance.take(instance->materials->size() * sizeof(Material));
        if (!table) table = instance->materials;
        instance->materials = table;
    };
    for (auto& [id, sides] : change.instances) {
        translate(sides.before);
        translate(sides.after);
    }
}

std::set<std::uint32_t> used_numbers(const Change& change) {
    std::set<std::uint32_t> used;
    const auto use_links = [&](const std::optional<Instance>& instance) {
        if (instance) used.insert({instance->model.number, instance->parent.number});
    };
    for (const auto& [id, model] : change.models) used.insert(id.number);
    for (const auto& [id, body] : change.bodies) used.insert(id.number);
    for (const auto& [id, state] : change.moved) used.insert(id.number);
    for (const auto& [id, instance] : change.instances) {
        used.insert(id.number);
        use_links(instance.before);
        use_links(instance.after);
    }
    const auto use_ends = [&](const std::optional<Joint>& joint) {
        if (joint) used.insert({joint->ends[0].body.number, joint->ends[1].body.number});
    };
    for (const auto& [id, joint] : change.joints) {
        used.insert(id.number);
        use_ends(joint.before);
        use_ends(joint.after);
    }
    return used;
}

/// The world's number for each of a change's.
using Numbers = std::map<std::uint32_t, std::uint32_t>;

/// What is new to the world gets a number above all that it has used.
Numbers choose_numbers(const Change& change, const WorldContents& contents) {
    // A number is kept if it is free, so that a world which only follows another has the same ids. Only those
    // in the lowest quarter are, or a stranger could use them all up.
    constexpr std::uint32_t highest_kept = 1U << 30;
    const std::set<std::uint32_t> used = used_numbers(change);
    Numbers numbers{{0, 0}};
    std::map<GlobalId, std::uint32_t> fresh;
    std::uint32_t last = contents.log.last_number();
    for (const auto& [theirs, global_id] : change.legend.global_ids) {
        if (theirs == 0 || !used.contains(theirs)) continue;
        std::uint32_t ours = contents.global_ids.number_of(global_id);
        if (ours == 0 || ours > contents.log.last_number()) {
            const auto [entry, is_first] = fresh.try_emplace(global_id);
            if (is_first) entry->second = last = theirs > last && theirs <= highest_kept ? theirs : last + 1;
            ours = entry->second;
        }
        numbers.emplace(theirs, ours);
    }
    return numbers;
}

Numbers take_numbers(const Change& change, WorldContents& contents) {
    Numbers numbers = choose_numbers(change, contents);
    const std::uint32_t last = contents.log.last_number();
    for (const auto& [theirs, ours] : numbers) {
        if (ours <= last) continue;
        contents.log.reserve_numbers(ours);
        contents.global_ids.adopt(ours, change.legend.global_ids.at(theirs));
    }
    return numbers;
}

void prepare_foreign(Change& change, const WorldContents& contents) {
    if (!change.voxels.empty() && change.legend.smooth != contents.scene.smooth) {
        throw_error(ErrorCode::conflict, "the commit is from a world that is {}smooth, unlike this one",
                    change.legend.smooth ? "" : "not ");
    }
    drop_transients(change);
}

void translate_ids(Change& change, std::span<const MaterialId> ids, const Numbers& numbers,
                   const Models& models) {
    if (!std::ranges::equal(ids, std::views::iota(std::size_t{0}, ids.size()))) translate_voxels(change, ids);
    const auto ours = [&](std::uint32_t theirs) {
        const auto found = numbers.find(theirs);
        if (found == numbers.end())
            save::damaged("the commit uses a model or an instance that it does not name");
        return found->second;
    };
    const auto renumber = [&](auto& entries) {
        for (auto& [id, value] : std::exchange(entries, {})) {
            if (id.number == 0) save::damaged("the commit has a model or an instance with the number 0");
            entries[{ours(id.number)}] = std::move(value);
        }
    };
    const auto relink = [&](std::optional<Instance>& instance) {
        if (!instance) return;
        instance->model = {ours(instance->model.number)};
        instance->parent = {ours(instance->parent.number)};
        instance->transient = false;
    };
    renumber(change.models);
    for (auto& [id, sides] : change.instances) {
        relink(sides.before);
        relink(sides.after);
    }
    translate_own_tables(change, models, ids);
    renumber(change.instances);
    renumber(change.bodies);
    renumber(change.moved);
    const auto relink_ends = [&](std::optional<Joint>& joint) {
        if (!joint) return;
        for (JointEnd& end : joint->ends) end.body = {ours(end.body.number)};
    };
    for (auto& [id, sides] : change.joints) {
        relink_ends(sides.before);
        relink_ends(sides.after);
    }
    renumber(change.joints);
}

}  // namespace

Change translated(Change change, WorldContents& contents, MaterialRegistry& registry) {
    if (change.legend.world == contents.global_ids.origin()) return change;
    prepare_foreign(change, contents);
    const std::vector<MaterialId> ids = translate_materials(change, contents.scene.materials, registry);
    translate_ids(change, ids, take_numbers(change, contents), contents.scene.models);
    return change;
}

Change translated(Change change, std::span<const MaterialId> ids, WorldContents& contents) {
    prepare_foreign(change, contents);
    translate_ids(change, ids, take_numbers(change, contents), contents.scene.models);
    return change;
}

Change translation_of(Change change, const WorldContents& contents, MaterialRegistry& registry) {
    prepare_foreign(change, contents);
    const std::shared_ptr<const MaterialTable> table = registry.snapshot();
    const std::map<MaterialId, Material> used = used_materials(change);
    const bool adds = std::ranges::any_of(
        used | std::views::values, [&](const Material& material) { return !table->find(material.name); });
    MaterialRegistry scratch(adds ? *table : MaterialTable());
    const std::vector<MaterialId> ids =
        translate_materials(change, contents.scene.materials, adds ? scratch : registry);
    translate_ids(change, ids, choose_numbers(change, contents), contents.scene.models);
    change.legend.table = adds ? scratch.snapshot() : table;
    change.legend.materials.clear();
    return change;
}

}  // namespace karst
