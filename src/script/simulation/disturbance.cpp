#include "script/simulation/disturbance.h"

#include "core/fail.h"
#include "karst/field/generator.h"
#include "voxel/nearness.h"
#include "world/change/transitions.h"

namespace karst::script {
namespace {

/// So that a long script which commits as it goes stays small.
constexpr std::size_t most_kept_sections = 1 << 16;
constexpr double compared_chunk_work = 5e6;

Change difference_from_scene(World& world, const std::function<void(double)>& spend) {
    const Scene& scene = world.scene();
    const Generator generator =
        must(Generator::create(scene.shape, scene.materials, {scene.smooth, scene.seed}));
    Change change;
    for (const ChunkPos position : must(world.edited_chunks())) {
        spend(compared_chunk_work);
        const Chunk edited = must(world.reader().read({position}));
        ChunkSections before(generator({position}));
        for (int s = 0; s < 64; ++s) {
            ChunkSection section = before.get(s);
            if (section.shares_matter(ChunkSection::of(edited, s))) continue;
            LiquidCells cells = section.matter();
            const LiquidCells present(edited, s);
            for (int i = 0; i < Section::voxel_count; ++i) {
                if (is_solid(present.ids[i], scene.materials)) cells.set(i, present.get(i));
            }
            section.set_matter(cells);
            before.set(s, cells == present ? ChunkSection::of(edited, s) : section);
        }
        note_sections(change, position, before.finish(), edited);
    }
    return change;
}

}  // namespace

void Disturbance::add(const Change& change) {
    for (const auto& [position, sections] : change.voxels) {
        if (section_count_ > most_kept_sections) break;
        for (const SectionChange& section : sections)
            section_count_ += before_[position].try_emplace(section.index, before_of(section)).second ? 1 : 0;
    }
    if (section_count_ > most_kept_sections) before_.clear();
    for (const auto& [id, instance] : change.instances) bodies.insert(id);
    for (const auto& [id, joint] : change.joints) {
        for (const JointEnd& end : joint.after.value_or(joint.before.value_or(Joint())).ends)
            bodies.insert(end.body);
    }
}

Change Disturbance::terrain(World& world, const std::function<void(double)>& spend) const {
    if (section_count_ > most_kept_sections || is_of_earlier_runs())
        return difference_from_scene(world, spend);
    Change change;
    for (const auto& [position, sections] : before_) {
        const Chunk present = must(world.reader().read({position}));
        for (const auto& [s, before] : sections)
            change.voxels[position].push_back(section_change(s, before, ChunkSection::of(present, s)));
    }
    return change;
}

}  // namespace karst::script
