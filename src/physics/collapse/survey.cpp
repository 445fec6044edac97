// Generated ground may be overloaded from the start. So a neck breaks only if the edits have pushed it past
// its strength, or have made it clearly worse. That is found by sweeping the ground as it was before them
// too.
#include "physics/collapse/survey.h"

#include "physics/collapse/lift.h"
#include "physics/collapse/neck_sweep.h"
#include "physics/collapse/terrain_edit.h"

namespace karst::physics::collapse {
namespace {

/// A neck that was overloaded already breaks when its stress grows by this factor.
constexpr double clearly_worse = 1.05;

bool is_doubted(const Neck& neck, const Sites& sites) {
    return std::ranges::any_of(sites, [&](const auto& entry) {
        return meet(box_of(entry.first), neck.load) &&
               (entry.second.doubted & SectionBits::of(neck.load, entry.first)).any();
    });
}

/// The same neck as it was before. If that was in the ground then, as when a tree's roots are laid bare, it
/// is the nearest one that carried much the same load.
const Neck* counterpart_of(const Neck& neck, std::span<const Neck> earlier) {
    const Neck* nearest = nullptr;
    for (const Neck& old : earlier) {
        if (old.level == neck.level && meet(old.voxels, neck.voxels)) return &old;
        const bool is_alike = old.level > neck.level && enclosing(old.load, neck.load) == neck.load &&
                              2 * voxel_count(old.load) > voxel_count(neck.load);
        if (is_alike && (nearest == nullptr || old.level < nearest->level)) nearest = &old;
    }
    return nearest;
}

bool was_as_bad(const Neck& neck, std::span<const Neck> earlier) {
    const Neck* const old = counterpart_of(neck, earlier);
    if (old == nullptr) return false;
    const double growth = neck.plain_usage / old->plain_usage;
    return growth < clearly_worse && neck.usage / growth > 1;
}

/// The latest edit in or beside what the neck carries.
Cause cause_of(const Neck& neck, const Sites& sites) {
    Cause cause;
    for (const auto& [section, site] : sites) {
        if (meet(box_of(section), grown(neck.load, 1))) cause = site.cause.or_later(cause);
    }
    return cause;
}

Task find_failing_necks(SweepInput input, const Sites& sites, const SparseBits& seeds,
                        std::vector<Neck>& failing) {
    std::vector<Neck> overloaded;
    co_await sweep_for_necks(input, seeds, overloaded);
    std::vector<Neck> earlier;
    bool has_earlier = false;
    for (Neck& neck : overloaded) {
        const bool doubted = is_doubted(neck, sites);
        if (!doubted && !std::exchange(has_earlier, true)) {
            input.earlier = &sites;
            input.footing = nullptr;
            input.least_usage = 0.4;  // A slant may double it.
            co_await sweep_for_necks(input, seeds, earlier);
        }
        if (doubted || !was_as_bad(neck, earlier)) failing.push_back(std::move(neck));
        co_yield 1 + (std::ssize(sites) + std::ssize(earlier)) / 64;
    }
}

/// Of the necks that carry the same ground, only the worst breaks. `repeat` is set if any are left.
Task break_necks(Context& context, FrozenGround& ground, const Sites& sites, const SparseBits& seeds,
                 bool& repeat) {
    SweepInput input;
    input.ground = &ground;
    input.options = &context.options;
    input.gravity = context.simulation.options.gravity;
    input.voxel_size = context.simulation.voxel_size();
    SparseBits footing;
    for (const auto& [section, voxels] : seeds) {
        add(footing, section, ground.footing(section));
        co_yield 3;
    }
    std::vector<Neck> failing;
    for (int face = 0; face < 6; ++face) {
        input.heading = static_cast<Face>(face);
        input.footing = input.heading == Face::pos_y ? nullptr : &footing;
        co_await find_failing_necks(input, sites, seeds, failing);
    }
    std::ranges::stable_sort(failing, std::greater(), &Neck::usage);
    std::vector<Box> broken;
    for (const Neck& neck : failing) {
        const Box load = neck.load;
        const bool is_stale = std::ranges::any_of(ground.stale, [&](const auto& entry) {
            return meet(box_of(entry.first), load) &&
                   (entry.second & SectionBits::of(load, entry.first)).any();
        });
        if (is_stale || std::ranges::any_of(broken, [&](const Box& box) { return meet(box, load); })) {
            repeat = true;
            co_yield 1;
            continue;
        }
        broken.push_back(load);
        const Cause cause = cause_of(neck, sites);
        co_yield crush_terrain(context, neck.voxels, cause, CollapseEvent::Kind::snapped);
    }
}

/// The chunk whose loading may yet show that something is loose.
std::optional<ChunkPos> awaited_chunk(const Findings& found, const World& world) {
    if (found.missing_above) return found.missing_above;
    return found.missing_beside && world.stats().awaited > 0 ? found.missing_beside : std::nullopt;
}

}  // namespace

Task survey(Context& context) {
    const Sites sites = context.backlog.begin_survey(context.world);
    FrozenGround ground(context.world, context.watchers);
    co_yield 5 + std::ssize(sites);
    Findings found;
    co_await find_loose_parts(ground, sites, context.options, found);
    bool repeat = false;
    for (const LoosePart& part : found.loose) co_await lift(context, ground, part, repeat);
    if (context.options.strength && !repeat)
        co_await break_necks(context, ground, sites, found.disturbed, repeat);

    const std::optional<ChunkPos> awaited =
        ground.awaited_ground ? ground.awaited_ground : awaited_chunk(found, context.world);
    if (repeat || (awaited && context.world.current_chunk(*awaited) != nullptr)) {
        context.backlog.repeat_survey();
    } else if (awaited) {
        context.backlog.postpone_survey(*awaited);
    } else {
        context.backlog.end_survey();
    }
}

}  // namespace karst::physics::collapse
