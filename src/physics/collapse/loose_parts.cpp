// What was dug is split into holes. If the solids around a hole still hold together right beside it, nothing
// has come loose, and that decides most digs. Otherwise each of them is followed until it is anchored or
// ends.
//
// The parts that holes lie between were one thing before: a family. If a part of it is anchored, the others
// fall. If none is, as with a floating island or a world that is a finite slab, the widest stays.
#include "physics/collapse/loose_parts.h"

#include "core/disjoint_sets.h"

namespace karst::physics::collapse {
namespace {

Flood::Open open_in(const SparseBits& set) {
    return [&set](SectionPos section) { return &bits_at(set, section); };
}

class PartFinder {
public:
    PartFinder(FrozenGround& ground, const Sites& sites, const CollapseOptions& options, Findings& found)
        : ground_(ground), sites_(sites), options_(options), found_(found), parts_(first_finite) {}

    Task run() {
        SparseBits dug;
        SparseBits built;
        for (const auto& [section, site] : sites_) {
            add(dug, section, site.before - solid(section));
            add(built, section, solid(section) - site.before);
            co_yield 3;
        }
        while (!dug.empty()) co_await judge_hole(dug);
        while (!built.empty()) co_await judge_addition(built);
        for (const auto& [section, site] : sites_) {
            Group doubted;
            add(doubted.rim, section, site.doubted & solid(section));
            add(found_.disturbed, section, bits_at(doubted.rim, section));
            doubted.cause = site.cause;
            if (!doubted.rim.empty()) co_await trace(doubted, true);
        }
        co_await choose_loose();
    }

private:
    /// The first two parts stand for all that is anchored: by the ground, or only by what is above it.
    static constexpr std::size_t grounded = 0, hung = 1, first_finite = 2;

    struct Part : LoosePart {
        std::int64_t count = 0;
        bool doubted = false;

        [[nodiscard]] auto width() const { return std::pair(footprint_of(bounds), count); }
    };

    /// Voxels that were dug or built, and hold together.
    struct Group {
        SparseBits voxels;
        SparseBits rim;  ///< The solids that are or touch them.
        Cause cause;
    };

    const SectionBits& solid(SectionPos section) {
        const SectionBits* const bits = ground_.solid(section);
        return bits != nullptr ? *bits : SectionBits::none();
    }

    /// Moves one group out of a set.
    Task take_group(SparseBits& set, Group& group) {
        Flood flood(open_in(set), set.begin()->first, set.begin()->second.first());
        while (!flood.done()) co_yield flood.step().work;
        group.voxels = std::move(flood.reached);
        for (const auto& entry : group.voxels) {
            const SectionPos section = entry.first;
            subtract(set, section, entry.second);
            group.cause = sites_.at(section).cause.or_later(group.cause);
            for_each_section_in(grown(entry.second.bounds(section), 1), [&](SectionPos next) {
                if (!solid(next).any()) return;
                const SectionBits touching = entry.second.dilated(next - section) & solid(next);
                add(group.rim, next, touching);
                add(found_.disturbed, next, touching);
            });
            co_yield 6;
        }
    }

    Task judge_hole(SparseBits& dug) {
        Group hole;
        co_await take_group(dug, hole);
        if (hole.rim.empty()) co_return;
        const Flood::Open beside = [&](SectionPos section) {
            return hole.rim.contains(section) ? &solid(section) : &SectionBits::none();
        };
        Flood flood(beside, hole.rim.begin()->first, hole.rim.begin()->second.first());
        while (!flood.done()) co_yield flood.step().work;
        const bool holds_together = std::ranges::none_of(hole.rim, [&](const auto& entry) {
            return (entry.second - bits_at(flood.reached, entry.first)).any();
        });
        if (!holds_together) co_await trace(hole, false);
    }

    /// What touches older solids is as firm as they are.
    Task judge_addition(SparseBits& built) {
        Group addition;
        co_await take_group(built, addition);
        if (addition.rim == addition.voxels) co_await trace(addition, true);
    }

    /// The part that has any of these voxels.
    [[nodiscard]] std::optional<std::size_t> part_with(SectionPos section, const SectionBits& voxels) const {
        const auto known = parts_by_section_.find(section);
        if (known == parts_by_section_.end()) return std::nullopt;
        for (const std::size_t index : known->second) {
            if ((bits_at(parts_[index].voxels, section) & voxels).any()) return index;
        }
        return std::nullopt;
    }

    /// Finds the parts that a group's rim belongs to. They are doubted, or else are of one family.
    Task trace(const Group& group, bool doubted) {
        std::optional<std::size_t> first;
        for (const auto& entry : group.rim) {
            for (SectionBits left = entry.second; left.any();) {
                const SectionBits seed = left.first();
                std::size_t index = 0;
                co_await find_part(entry.first, seed, index);
                left -= bits_at(parts_[index].voxels, entry.first) | seed;
                parts_[index].cause = group.cause.or_later(parts_[index].cause);
                parts_[index].doubted = parts_[index].doubted || doubted;
                if (!doubted && index != hung) {
                    if (!first) first = index;
                    kin_.emplace_back(*first, index);
                }
                co_yield 1;
            }
        }
    }

    /// If the flood has shown itself to be anchored, the part that it belongs to.
    std::optional<std::size_t> anchor_of(const Flood& flood, const Flood::Visit& visit, SectionPos start) {
        const int rise = visit.section.y - start.y;
        if (visit.unloaded) {
            const ChunkPos chunk = chunk_holding(visit.section);
            const int chunks_up = chunk.y - chunk_holding(start).y;
            const bool is_above = chunks_up > 0 && corner_of(visit.section).y >= flood.bounds.max.y;
            if (chunks_up >= 0) (is_above ? found_.missing_above : found_.missing_beside) = chunk;
            return is_above ? hung : grounded;
        }
        if (!flood.exceeds(options_)) return part_with(visit.section, visit.fresh);
        return rise > 0 && flood.bounds.size().y > options_.largest_piece ? hung : grounded;
    }

    Task find_part(SectionPos section, const SectionBits& seed, std::size_t& index) {
        std::optional<std::size_t> known = part_with(section, seed);
        Flood flood(std::bind_front(&FrozenGround::solid, &ground_), section, seed);
        while (!known && !flood.done()) {
            const Flood::Visit& visit = flood.step();
            known = anchor_of(flood, visit, section);
            co_yield visit.work;
        }
        index = known.value_or(parts_.size());
        if (!known) parts_.emplace_back();
        Part& part = parts_[index];
        part.bounds = enclosing(part.bounds, flood.bounds);
        part.count += flood.count;
        for (const auto& [reached, voxels] : flood.reached) {
            if (!part.voxels.contains(reached)) parts_by_section_[reached].push_back(index);
            part.voxels[reached] |= voxels;
            co_yield 1;
        }
    }

    Task choose_loose() {
        DisjointSets sets(parts_.size());
        for (const auto& [a, b] : kin_) sets.unite(a, b);
        const DisjointSets::Labels families = sets.labels();
        std::map<std::size_t, std::size_t> staying;  // By family.
        staying[families.of[grounded]] = grounded;
        for (std::size_t i = first_finite; i < parts_.size(); ++i) {
            std::size_t& widest = staying.try_emplace(families.of[i], i).first->second;
            if (widest != grounded && parts_[i].width() > parts_[widest].width()) widest = i;
        }
        for (std::size_t i = first_finite; i < parts_.size(); ++i) {
            Part& part = parts_[i];
            if (staying.at(families.of[i]) != i || (part.doubted && ground_.has_ground_under(part.bounds))) {
                for (const auto& [section, voxels] : part.voxels) subtract(found_.disturbed, section, voxels);
                found_.loose.push_back({std::move(part.voxels), part.bounds, part.cause});
            }
            co_yield 2;
        }
    }

    FrozenGround& ground_;
    const Sites& sites_;
    const CollapseOptions& options_;
    Findings& found_;
    std::vector<Part> parts_;
    std::map<SectionPos, std::vector<std::size_t>> parts_by_section_;
    std::vector<std::pair<std::size_t, std::size_t>> kin_;
};

Task run_part_finder(FrozenGround& ground, const Sites& sites, const CollapseOptions& options,
                     Findings& found) {
    PartFinder finder(ground, sites, options, found);
    co_await finder.run();
}

}  // namespace

Task find_loose_parts(FrozenGround& ground, const Sites& sites, const CollapseOptions& options,
                      Findings& found) {
    return run_part_finder(ground, sites, options, found);
}

}  // namespace karst::physics::collapse
