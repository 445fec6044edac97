#include "script/simulation/run_simulation.h"

#include "core/fail.h"

#if KARST_HAS_PHYSICS
#include "script/simulation/falling.h"
#endif

namespace karst::script {
namespace {

constexpr double frame_seconds = 1.0 / 60;
constexpr double frame_work = 2e4, changed_section_work = 1e5;

/// Returns whether all came to rest.
bool run_frames(World& world, Liquids& liquids, const Disturbance& disturbance, double seconds,
                const std::function<void(double)>& spend) {
    const Change edits = disturbance.terrain(world, spend);
    for (const auto& [position, sections] : edits.voxels) {
        // A section at a time, so that the liquid between far changes in one chunk sleeps on.
        for (const SectionChange& section : sections) {
            for (const Box& box : Change{.voxels = {{position, {section}}}}.boxes()) must(liquids.wake(box));
        }
    }
#if KARST_HAS_PHYSICS
    std::set<InstanceId> bodies = disturbance.bodies;
    if (disturbance.is_of_earlier_runs()) {
        for (const auto& [id, body] : world.bodies()) bodies.insert(id);
    }
    Falling falling(world, edits, bodies, spend);
#endif
    ChangeCursor changes = world.follow();
    bool at_rest = false;
    // Even the shortest call takes a frame, in which what is still to do is stored.
    const std::int64_t frames = std::max<std::int64_t>(std::llround(seconds / frame_seconds), 1);
    for (std::int64_t frame = 0; frame < frames && !at_rest; ++frame) {
#if KARST_HAS_PHYSICS
        at_rest = falling.advance(frame_seconds);
#else
        at_rest = true;
#endif
        must(liquids.update(frame_seconds, {.join_last = true, .undoable = true}));
        const std::vector<std::shared_ptr<const Change>> made = changes.read();
        at_rest = at_rest && liquids.asleep() && made.empty();
        spend(frame_work);
        for (const std::shared_ptr<const Change>& change : made) {
            for (const auto& [position, sections] : change->voxels)
                spend(changed_section_work * static_cast<double>(sections.size()));
        }
        // So that the edits do not pile up in memory.
        if (frame % 60 == 59) world.update();
    }
#if KARST_HAS_PHYSICS
    falling.finish();
#endif
    return at_rest;
}

}  // namespace

Result<bool> run_simulation(World& world, std::optional<Liquids>& liquids, const Disturbance& disturbance,
                            double seconds, const std::function<void(double)>& spend) {
    return guarded([&] {
        if (!liquids)
            liquids = must(Liquids::create(world, {.most_voxels = 1 << 22, .waits_for_loading = false}));
        return run_frames(world, *liquids, disturbance, seconds, spend);
    });
}

}  // namespace karst::script
