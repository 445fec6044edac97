#include "liquid/pools/pools.h"

#include <cmath>

#include "core/disjoint_sets.h"
#include "voxel/cells.h"

namespace karst::liquid {
namespace {

std::uint32_t tile_order(VoxelPos p) {
    const auto x = static_cast<std::uint32_t>(p.x);
    const auto z = static_cast<std::uint32_t>(p.z);
    return (x >> 4 & 0xFFF) << 20 | (z >> 4 & 0xFFF) << 8 | (z & 15) << 4 | (x & 15);
}

/// In one step. It gives the front of a flood its slope.
constexpr int fastest_rise = full / 2;
/// A pool's flow in one step is split into about this many moves.
constexpr int usual_moves = 128;

}  // namespace

Pools::Pools(Survey::Findings found)
    : floors_(std::move(found.floors)), first_seeds_(std::move(found.seeds)) {
    DisjointSets joined(found.runs.size());
    for (const Survey::Link& link : found.links) joined.unite(link.first, link.second);
    const DisjointSets::Labels labels = joined.labels();
    pools_.resize(labels.count);
    for (const Survey::Link& link : found.links) {
        int& sill = pools_[labels.of[link.first]].highest_sill;
        sill = std::max(sill, link.sill);
    }
    members_.reserve(found.runs.size());
    for (int i = 0; i < floors_.size(); ++i) add_member(found.runs[i], static_cast<int>(labels.of[i]));
    measure_necks(found);
    for (int i = 0; i < floors_.size(); ++i) offer(i, found.runs[i]);
}

void Pools::add_member(const Run& run, int pool) {
    Pool& own = pools_[pool];
    const int layer = std::max(std::min(run.top, own.highest_sill), run.floor.y);
    members_.push_back({pool, run.level(), std::int64_t{layer} * full + (layer == run.floor.y ? film : 0)});
    own.bounds = enclosing(own.bounds, {run.floor, run.top_voxel() + glm::ivec3(1)});
    own.liquid = run.liquid;
    ++own.size;
    if (!run.is_capped) own.highest_free = std::max(own.highest_free, run.level());
}

void Pools::measure_necks(const Survey::Findings& found) {
    enum Part : std::uint8_t { high, pipe, low };
    struct Cut {
        std::int64_t highest = std::numeric_limits<std::int64_t>::min();
        std::int64_t lowest = std::numeric_limits<std::int64_t>::max();
        std::array<std::array<std::int64_t, 3>, 3> area{};  // Between two parts.
    };
    std::vector<Cut> cuts(pools_.size());
    for (int i = 0; i < floors_.size(); ++i) {
        Cut& cut = cuts[members_[i].pool];
        cut.highest = std::max(cut.highest, members_[i].level);
        if (!found.runs[i].is_capped) cut.lowest = std::min(cut.lowest, members_[i].level);
    }
    const auto part_of = [&](int i) {
        const Member& member = members_[i];
        if (found.runs[i].is_capped) return member.level > pools_[member.pool].highest_free ? high : pipe;
        const Cut& cut = cuts[member.pool];
        return 2 * member.level > cut.highest + cut.lowest ? high : low;
    };
    for (const Survey::Link& link : found.links) {
        const Part a = part_of(link.first);
        const Part b = part_of(link.second);
        cuts[members_[link.first].pool].area[std::min(a, b)][std::max(a, b)] += link.area;
    }
    for (std::size_t i = 0; i < pools_.size(); ++i) {
        const auto& area = cuts[i].area;
        pools_[i].neck_area = area[high][low] + std::min(area[high][pipe], area[pipe][low]);
        pools_[i].is_piped = area[high][low] == 0;
    }
}

void Pools::offer(int member, const Run& run) {
    Member& own = members_[member];
    Pool& pool = pools_[own.pool];
    own.level = run.level();
    if (pool.is_cut || pool.size == 1) return;
    // A full pipe is not emptied while a higher surface feeds it.
    const bool is_pipe = run.is_capped && own.level <= pool.highest_free;
    if (!is_pipe && (run.is_endless || own.level > own.least_level))
        pool.sources.push({own.level, tile_order(run.floor), member});
    if (!run.is_capped && own.risen < fastest_rise)
        pool.sinks.push({-own.level, tile_order(run.floor), member});
    if (!std::exchange(pool.is_listed, true)) busy_.push_back(own.pool);
}

void Pools::seed(int member, std::vector<VoxelPos>& seeds) {
    if (std::exchange(members_[member].seeded_round, round_) != round_)
        seeds.push_back(floors_.voxels()[member]);
}

void Pools::note(Grid& grid, const Run& run, std::vector<VoxelPos>& seeds) {
    if (const int known = floors_.find(run.floor); known != VoxelIndex::none) {
        const Member& member = members_[known];
        if (member.level != run.level() && pools_[member.pool].liquid == run.liquid) offer(known, run);
        seed(known, seeds);
        return;
    }
    seeds.push_back(run.floor);
    const Place top = grid.at(run.top_voxel());
    for (const Face face : sides) {
        const Place next = grid.beyond(top, face);
        const Cell beside = grid.peek(next);
        if (beside.liquid != run.liquid || !are_joined(grid.peek(top), face, beside)) continue;
        const std::optional<Place> floor = floor_under(grid, next);
        const int neighbor = floor ? floors_.find(floor->voxel()) : VoxelIndex::none;
        if (neighbor == VoxelIndex::none || pools_[members_[neighbor].pool].liquid != run.liquid) continue;
        add_member(run, members_[neighbor].pool);
        offer(floors_.add(run.floor).first, run);
        return;
    }
}

void Pools::cut(const Box& box, MaterialId liquid) {
    for (Pool& pool : pools_) {
        if (pool.liquid != liquid || intersection(pool.bounds, box).empty()) continue;
        pool.is_cut = true;
        pool.sources = {};
        pool.sinks = {};
    }
}

std::optional<Run> Pools::measure(Grid& grid, int member) const {
    const VoxelPos floor = floors_.voxels()[member];
    const MaterialId liquid = pools_[members_[member].pool].liquid;
    // Its surface is most often in the cell where it was last seen.
    const Place top =
        grid.at({floor.x, static_cast<int>((members_[member].level - 1) >> std::countr_zero(unsigned{full})),
                 floor.z});
    if (grid.peek(top).liquid == liquid) return run_through(grid, floor, top);
    const std::optional<Run> run = run_at(grid, grid.at(floor));
    return run && run->floor == floor && run->liquid == liquid ? run : std::nullopt;
}

std::optional<Run> Pools::best(Grid& grid, Pool& pool, End end) {
    SurfaceHeap& heap = end == End::source ? pool.sources : pool.sinks;
    while (!heap.empty()) {
        const int member = heap.top().member;
        const std::int64_t level = end == End::source ? heap.top().level : -heap.top().level;
        // An entry with another level than its member's has been superseded.
        const std::optional<Run> run = level == members_[member].level ? measure(grid, member) : std::nullopt;
        if (run && run->level() == level && (end == End::source || !run->is_capped)) return run;
        heap.pop();
        if (run && run->level() != level) offer(member, *run);
    }
    return std::nullopt;
}

void Pools::pour(Grid& grid, int member, const Run& run, int more) {
    if (run.is_endless) return;
    Place place = grid.at(run.top_voxel());
    const Cell top = grid.peek(place);
    assert(top.liquid == run.liquid);
    if (more > 0 && run.amount == full) place = grid.beyond(place, Face::pos_y);
    grid.cell(place).add(top, more);
    grid.note_change(place);
    if (grid.cell(place).amount == 0) place = grid.beyond(place, Face::neg_y);
    Member& own = members_[member];
    own.risen += more;
    if (!std::exchange(own.has_moved, true)) moved_.push_back(member);
    // Liquid that is falling on it may have no run under it.
    if (grid.peek(place).liquid == run.liquid) offer(member, run_through(grid, run.floor, place));
}

std::optional<Pools::Transfer> Pools::next_transfer(Grid& grid, Pool& pool) {
    for (;;) {
        const std::optional<Run> from = best(grid, pool, End::source);
        if (!from) return std::nullopt;
        const int giver = pool.sources.top().member;
        std::optional<Run> to = best(grid, pool, End::sink);
        if (!to) return std::nullopt;
        // A sea rises up a shaft that is dug over its tunnel, but a spring does not pile water on a sea.
        if (from->is_endless && pool.is_piped) to->is_endless = false;
        const std::int64_t head = from->level() - to->level();
        const std::int64_t share = from->is_endless || to->is_endless ? head : head / 2;
        if (share <= 0) return std::nullopt;
        const std::int64_t spare = from->is_endless ? full : from->level() - members_[giver].least_level;
        const std::int64_t room = to->is_endless ? full : full - to->amount % full;
        if (spare > 0 && !(from->is_endless && to->is_endless))
            return {{*from, *to, giver, pool.sinks.top().member,
                     std::min({share, spare, room, std::int64_t{from->amount}})}};
        (spare <= 0 ? pool.sources : pool.sinks).pop();
    }
}

bool Pools::level(Grid& grid, Pool& pool, int& budget) {
    std::optional<Transfer> next = next_transfer(grid, pool);
    if (!next) return false;
    const std::int64_t first_head = next->head();
    const double speed = std::sqrt(std::max(static_cast<double>(first_head) / full, 1.0));
    const double area = static_cast<double>(std::max<std::int64_t>(pool.neck_area, full));
    std::int64_t quota = static_cast<std::int64_t>(area * speed) / grid.traits().slowness(pool.liquid);
    // Small moves keep the surface even, and large ones keep a great flow cheap.
    const auto most_at_once =
        std::max<std::int64_t>(film, quota / std::min({pool.size, budget, usual_moves}));
    // The rest of a large flow's quota is not spent on ripples.
    while (next && 8 * next->head() >= first_head) {
        const auto moved = static_cast<int>(std::min({next->most, most_at_once, quota}));
        if (!next->from.is_endless) pool.sources.pop();
        if (!next->to.is_endless) pool.sinks.pop();
        pour(grid, next->giver, next->from, -moved);
        pour(grid, next->taker, next->to, moved);
        quota -= moved;
        if (--budget == 0 || quota == 0) break;
        next = next_transfer(grid, pool);
    }
    return true;
}

int Pools::level(Grid& grid, int budget, std::vector<VoxelPos>& seeds) {
    for (std::size_t turns = busy_.size(); turns > 0 && budget > 0; --turns, --budget) {
        const int number = busy_.front();
        busy_.pop_front();
        pools_[number].is_listed = level(grid, pools_[number], budget);
        if (pools_[number].is_listed) busy_.push_back(number);
    }
    for (const int member : moved_) {
        members_[member].has_moved = false;
        seed(member, seeds);
        if (std::exchange(members_[member].risen, 0) < fastest_rise) continue;
        if (const std::optional<Run> run = measure(grid, member)) offer(member, *run);
    }
    return static_cast<int>(std::exchange(moved_, {}).size());
}

void Pools::seed_unfinished(std::vector<VoxelPos>& seeds) {
    for (const int member : first_seeds_) {
        const Pool& pool = pools_[members_[member].pool];
        if (pool.is_listed) seed(member, seeds);
    }
}

}  // namespace karst::liquid
