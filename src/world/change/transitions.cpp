#include "world/change/transitions.h"

#include <bit>

#include "save/codecs/model_codec.h"
#include "voxel/used_materials.h"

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

/// Whether a cell is as a step left it, or differs only by what flows. A voxel that the step emptied may have
/// been flooded, and a stair that it placed may have got wet.
bool is_as_left(LiquidCell present, LiquidCell left, LiquidCell wanted, const MaterialTable& materials) {
    const auto dry = [&](LiquidCell cell) { return is_liquid(cell.id, materials) ? air : cell.id; };
    // A step that changed only liquid is taken back where the same kind is still there.
    if (dry(left) == dry(wanted)) return present.id == left.id && present.liquid == left.liquid;
    return dry(present) == dry(left);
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
        sections.push_back(section_change(s, ChunkSection::of(before, s), ChunkSection::of(after, s)));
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
    for (const SectionChange& change : sections)
        result.set(change.index, merged(result.get(change.index), before_of(change), after_of(change)));
    return result.finish();
}

Chunk overwritten_where_unchanged(const Chunk& chunk, std::span<const SectionChange> sections,
                                  const MaterialTable& materials) {
    ChunkSections result(chunk);
    for (const SectionChange& change : sections) {
        ChunkSection present = result.get(change.index);
        if (present.shares(before_of(change))) {
            result.set(change.index, after_of(change));
            continue;
        }
        const LiquidCells from = before_of(change).matter();
        const LiquidCells to = after_of(change).matter();
        const Sides nearness(change.nearness);
        LiquidCells cells = present.matter();
        Section::Values distances;
        present.nearness.unpack(distances);
        bool moves_surface = false;
        for (int i = 0; i < Section::voxel_count; ++i) {
            if (from.get(i) != to.get(i)) {
                // A voxel that someone else has replaced keeps its distance too.
                if (!is_as_left(cells.get(i), from.get(i), to.get(i), materials)) continue;
                cells.set(i, to.get(i));
            }
            if (distances[i] != nearness.before[i] || distances[i] == nearness.after[i]) continue;
            distances[i] = nearness.after[i];
            moves_surface = true;
        }
        present.set_matter(cells);
        if (moves_surface) present.nearness = Section(distances);
        result.set(change.index, std::move(present));
    }
    return result.finish();
}

SectionChange masked(const SectionChange& change, const Box& box) {
    ChunkSection before = before_of(change);
    ChunkSection after = after_of(change);
    if (!before.has_liquid_levels() && !after.has_liquid_levels())
        return {change.index, masked(change.ids, box), masked(change.nearness, box)};
    LiquidCells from = before.matter();
    LiquidCells to = after.matter();
    for (int i = 0; i < Section::voxel_count; ++i) {
        if (from.get(i) != to.get(i) && box.contains(VoxelPos::from(Section::offset_of(i)))) continue;
        from.set(i, {});
        to.set(i, {});
    }
    before.set_matter(from);
    after.set_matter(to);
    SectionChange result = section_change(change.index, before, after);
    result.nearness = masked(change.nearness, box);
    return result;
}

void drop_transients(Change& change) {
    const auto is_transient = [&](const auto& entry) {
        return !change.legend.global_ids.contains(entry.first.number);
    };
    std::erase_if(change.instances, is_transient);
    std::erase_if(change.bodies, is_transient);
    std::erase_if(change.joints, is_transient);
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
        for (const Volume& volume : model->models) for_each_material(volume, use);
    };
    for (const auto& [position, sections] : change.voxels) {
        for (const SectionChange& section : sections) {
            const SectionChange own = masked({section.index, section.ids, {}, section.liquid, section.fill});
            for (const Section* side :
                 {&own.ids.before, &own.ids.after, &own.liquid.before, &own.liquid.after})
                for_each_value(*side, use);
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
