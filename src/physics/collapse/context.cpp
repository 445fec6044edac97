// Reads the feed. A change to the solids becomes a site of the backlog, and one to liquid alone costs only
// the comparison that shows it to be so.
#include "physics/collapse/context.h"

#include <ranges>

#include "core/fail.h"
#include "physics/bodies/demolition.h"
#include "voxel/liquid_cells.h"

namespace karst::physics::collapse {
namespace {

constexpr const char* backlog_key = "karst.collapse";

/// Whether a section has changed in anything but its liquid.
bool differs_when_dry(const Transition<Section>& ids, const MaterialTable& materials) {
    if (ids.before.shares(ids.after)) return false;
    const auto moved = [&](MaterialId id) {
        return id != air && !is_liquid(id, materials) && mask_of(ids.before, id) != mask_of(ids.after, id);
    };
    const auto is_new = [&](MaterialId id) {
        return !any_value(ids.before, [&](MaterialId old) { return old == id; }) && moved(id);
    };
    return any_value(ids.before, moved) || any_value(ids.after, is_new);
}

/// Those of the voxels that stayed solid which now weigh or bear differently.
SectionBits repainted_voxels(const Transition<Section>& ids, const SectionBits& stayed,
                             const Voxels& voxels) {
    SectionBits found;
    if (!stayed.any()) return found;
    Section::Values before;
    Section::Values after;
    ids.before.unpack(before);
    ids.after.unpack(after);
    for (int i = 0; i < Section::voxel_count; ++i) {
        if (before[i] == after[i]) continue;
        const Material& from = voxels.material(before[i]);
        const Material& to = voxels.material(after[i]);
        if (from.density != to.density || from.strength != to.strength)
            found.set(VoxelPos::from(Section::offset_of(i)));
    }
    return found & stayed;
}

}  // namespace

Context::Context(Simulation& of, CollapseOptions with)
    : simulation(of),
      world(of.world),
      options(std::move(with)),
      authors(world),
      changes_(world.follow({.loading = true})),
      stored_backlog_(must(world.data(backlog_key))) {
    for (const auto& [id, instance] : world.models().instances()) note_instance(id, &instance);
    backlog.restore(stored_backlog_);
}

void Context::note_instance(InstanceId id, const Instance* instance) {
    debris.erase(id);
    if (instance == nullptr) {
        parents.erase(id);
        return;
    }
    if (instance->name == debris_name && !instance->transient) debris.insert(id);
    if (instance->parent != InstanceId()) parents.insert(instance->parent);
}

std::vector<Context::DrySection> Context::dry_sections_of(const Change& change) {
    std::vector<DrySection> dry;
    for (const auto& [position, sections] : change.voxels) {
        for (const SectionChange& edited : sections) {
            const SectionPos section = section_of(section_box(position, edited.index).min);
            if (differs_when_dry(edited.ids, materials())) dry.emplace_back(section, &edited.ids);
            if (edited.nearness.before.shares(edited.nearness.after)) continue;
            for (FrozenGround* const ground : watchers) ground->changed.insert(section);
        }
    }
    return dry;
}

void Context::disturb(SectionPos section) {
    Box& box = disturbed[chunk_holding(section)];
    box = enclosing(box, box_of(section));
}

void Context::note_disturbed(const Change& change) {
    for (const ChunkPos chunk : change.reloaded)
        disturbed[chunk] = enclosing(section_box(chunk, 0), section_box(chunk, 63));
    for (const auto& [position, sections] : change.voxels) {
        for (const SectionChange& edited : sections) {
            const Transition<Section>& ids = edited.ids;
            if (!ids.before.shares(ids.after) && ids.after.nonzero_count() < ids.before.nonzero_count())
                disturb(section_of(section_box(position, edited.index).min));
        }
    }
}

void Context::note_terrain(const Change& change, Source source) {
    const std::vector<DrySection> dry = dry_sections_of(change);
    const Cause cause = authors.note(change, !dry.empty());
    if (dry.empty()) return;
    // What an undo puts back stood before. What it takes away can matter only to someone else's later work.
    const bool is_undo = change.undoable && change.is_inverse;
    const bool undo_digs = is_undo && authors.others_came_between(change.author);
    const bool is_spared = source == Source::edits && options.judges && !options.judges(change);
    for (const auto& [section, ids] : dry) {
        const SectionBits before = voxels_in_state(ids->before, MatterState::solid, materials());
        const SectionBits after = voxels_in_state(ids->after, MatterState::solid, materials());
        const SectionBits unsettling = (after - before) | (is_undo ? before - after : SectionBits());
        for (FrozenGround* const ground : watchers) ground->note_change(section, ids->before, unsettling);
        if (!change.is_inverse)
            authors.note_built(change, section, ids->after, after - before, source == Source::settled_piece);
        if (source == Source::lifted_piece) continue;
        if (source != Source::settled_piece) disturb(section);
        if (undo_digs && !is_spared) {
            backlog.accept(section, before, before | after);
            backlog.note_edit(section, before | after, {}, cause);
        } else if (is_undo || is_spared || source == Source::settled_piece) {
            backlog.accept(section, before, after);
        } else {
            const SectionBits repainted = repainted_voxels(*ids, before & after, Voxels(world));
            if (before != after || repainted.any()) backlog.note_edit(section, before, repainted, cause);
        }
    }
}

void Context::note_earlier(const Change& change) {
    const Cause cause = authors.last_step_of(change.author);
    for (const auto& [section, ids] : dry_sections_of(change)) {
        const SectionBits before = voxels_in_state(ids->before, MatterState::solid, materials());
        const SectionBits after = voxels_in_state(ids->after, MatterState::solid, materials());
        backlog.note_edit(section, before, repainted_voxels(*ids, before & after, Voxels(world)), cause);
    }
}

void Context::read_feed(Source source) {
    simulation.catch_up();
    for (const std::shared_ptr<const Change>& change : changes_.read()) {
        note_terrain(*change, source);
        note_disturbed(*change);
        for (const auto& [id, instance] : change->instances)
            note_instance(id, instance.after ? &*instance.after : nullptr);
        for (const InstanceId id : change->moved | std::views::keys) moved.insert(moved.end(), id);
        backlog.note_loaded(change->reloaded);
    }
}

void Context::commit(Edit& edit, const CommitOptions& how, Source source,
                     const Simulation::ShapeHints& hints) {
    must(world.commit(edit, how));
    simulation.catch_up(hints);
    read_feed(source);
}

void Context::store_backlog() {
    if (!backlog.take_changed()) return;
    std::string bytes = backlog.encode();
    if (bytes == stored_backlog_) return;
    Edit edit = world.edit();
    edit.set_data(backlog_key, bytes);
    must(world.commit(edit, {.undoable = false}));
    stored_backlog_ = std::move(bytes);
}

void Context::chip(const RigidBody& body, std::span<const VoxelPos> voxels) {
    Damage more = must(physics::chip(simulation, body, voxels, authors.options_for(body.id)));
    for (const auto& [material, count] : more.carved) damage.carved[material] += count;
    std::ranges::copy(more.pieces, std::back_inserter(damage.pieces));
    std::ranges::move(more.removed_data, std::back_inserter(damage.removed_data));
    read_feed(Source::own_edit);
}

void Context::report(CollapseEvent::Kind kind, InstanceId body, const Box& region,
                     const VoxelCounts& counts) {
    CollapseEvent& event = events.emplace_back(CollapseEvent{kind, body, region});
    std::int64_t commonest = 0;
    for (const auto& [material, count] : counts) {
        event.voxels += count;
        if (count > commonest) std::tie(event.material, commonest) = std::tie(material, count);
    }
}

RigidBody* Context::find_body(InstanceId id) const {
    const auto found = simulation.bodies.find(id);
    return found != simulation.bodies.end() ? &found->second : nullptr;
}

}  // namespace karst::physics::collapse
