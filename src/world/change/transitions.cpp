#include "world/change/transitions.h"

#include <bit>

#include "save/codecs/model_codec.h"
#include "voxel/overlay.h"
#include "voxel/section_masks.h"

namespace karst {
namespace {

/// Both sides of one channel, unpacked.
struct Sides {
    explicit Sides(const Transition<Section>& transition) {
        transition.before.unpack(before);
        transition.after.unpack(after);
    }

    Section::Values before{}, after{};
};

Transition<Section> masked(const Transition<Section>& transition, const Box& box) {
    if (transition.before.shares(transition.after)) return {};
    Sides sides(transition);
    for (int i = 0; i < Section::voxel_count; ++i) {
        if (sides.before[i] == sides.after[i] || !box.contains(VoxelPos::from(Section::offset_of(i))))
            sides.before[i] = sides.after[i] = 0;
    }
    return {Section(sides.before), Section(sides.after)};
}

}  // namespace

bool note_sections(Change& change, ChunkPos position, const Chunk& before, const Chunk& after) {
    std::uint64_t changed = 0;  // A bit for each section.
    for (int s = 0; s < 64; ++s) changed |= std::uint64_t{share_section(before, after, s) ? 0U : 1U} << s;
    if (changed == 0) return false;
    std::vector<SectionChange>& sections = change.voxels[position];
    assert(sections.empty());
    sections.reserve(std::popcount(changed));
    for (; changed != 0; changed &= changed - 1) {
        const int s = std::countr_zero(changed);
        sections.push_back({s,
                            {before.ids.section(s), after.ids.section(s)},
                            {before.nearness.section(s), after.nearness.section(s)}});
    }
    return true;
}

void note_models(Change& change, const ModelsLog& log, const Models& models) {
    for (const auto& [id, before] : log.models_before) {
        if (auto after = find_model(models, id); after != before)
            change.models[id] = {before, std::move(after)};
    }
    for (const auto& [id, before] : log.instances_before) {
        if (auto after = find_instance(models, id); after != before)
            change.instances[id] = {before, std::move(after)};
    }
}

Chunk overwritten(const Chunk& chunk, std::span<const SectionChange> sections) {
    ChunkSections result(chunk);
    for (const auto& [s, ids, nearness] : sections) {
        result.ids[s] = merged(result.ids[s], ids.before, ids.after);
        result.nearness[s] = merged(result.nearness[s], nearness.before, nearness.after);
    }
    return result.finish();
}

Chunk overwritten_where_unchanged(const Chunk& chunk, std::span<const SectionChange> sections) {
    ChunkSections result(chunk);
    for (const SectionChange& change : sections) {
        const int s = change.index;
        if (result.ids[s].shares(change.ids.before) && result.nearness[s].shares(change.nearness.before)) {
            result.ids[s] = change.ids.after;
            result.nearness[s] = change.nearness.after;
            continue;
        }
        const Sides ids(change.ids);
        const Sides nearness(change.nearness);
        const SectionCells present(chunk, s);
        SectionCells cells = present;
        for (int i = 0; i < Section::voxel_count; ++i) {
            const bool changes_id = ids.before[i] != ids.after[i];
            // A voxel that someone else has replaced keeps its distance too.
            if (changes_id && cells.ids[i] != ids.before[i]) continue;
            if (changes_id) cells.ids[i] = ids.after[i];
            if (cells.nearness[i] == nearness.before[i]) cells.nearness[i] = nearness.after[i];
        }
        if (cells != present) result.set(s, cells);
    }
    return result.finish();
}

SectionChange masked(const SectionChange& change, const Box& box) {
    return {change.index, masked(change.ids, box), masked(change.nearness, box)};
}

void drop_transients(Change& change) {
    const auto is_transient = [&](const auto& entry) {
        return !change.legend.global_ids.contains(entry.first.number);
    };
    std::erase_if(change.instances, is_transient);
    std::erase_if(change.bodies, is_transient);
    std::erase_if(change.moved, is_transient);
}

std::map<MaterialId, Material> used_materials(const Change& change) {
    const std::shared_ptr<const MaterialTable>& table = change.legend.table;
    std::map<MaterialId, Material> used = change.legend.materials;
    if (!table) return used;
    const auto use = [&](MaterialId id) {
        if (id != air && id < table->size()) used.try_emplace(id, (*table)[id]);
    };
    const auto use_model = [&](const std::shared_ptr<const ModelSet>& model) {
        if (!model || !save::uses_world_ids(*model)) return;
        for (const Volume& volume : model->models)
            volume.for_each_section([&](VoxelPos, const Section& section) { for_each_value(section, use); });
    };
    for (const auto& [position, sections] : change.voxels) {
        for (const SectionChange& section : sections) {
            const Transition<Section> ids = masked(section.ids, Box::cube({}, section_side));
            for_each_value(ids.before, use);
            for_each_value(ids.after, use);
        }
    }
    for (const auto& [id, model] : change.models) {
        use_model(model.before);
        use_model(model.after);
    }
    for (const auto& [id, material] : change.materials) use(id);
    // An instance's own table may be in the order of this world's ids, which the other world must then know.
    std::size_t own_size = 0;
    for (const auto& [id, instance] : change.instances) {
        if (instance.after && instance.after->materials)
            own_size = std::max(own_size, instance.after->materials->size());
    }
    for (std::size_t id = 1; id < std::min(own_size, table->size()); ++id) use(static_cast<MaterialId>(id));
    return used;
}

const Change& JoinedChange::get() const {
    static const Change none;
    if (joined_) return *joined_;
    return only_ ? *only_ : none;
}

std::shared_ptr<const Change> JoinedChange::take() {
    assert(has_any());
    if (joined_) return std::move(joined_);
    return std::move(only_);
}

void JoinedChange::add(const std::shared_ptr<const Change>& change) {
    if (!has_any()) {
        only_ = change;
        return;
    }
    if (only_) joined_ = std::make_unique<Change>(*std::exchange(only_, nullptr));
    joined_->join(*change);
}

}  // namespace karst
