// A plane moves back against the heading, one layer at a time. Beyond it, the solids that are joined to a
// seed form a limb. A limb that is not anchored passes all its weight through the plane, so statics alone
// gives the forces there. As the plane moves the limb grows, until it takes in the ground. A bridge, an arch
// or a roof has an anchor beyond any plane through it, and so never is a limb.
#include "physics/collapse/neck_sweep.h"

#include <list>

#include "physics/collapse/stress.h"

namespace karst::physics::collapse {
namespace {

/// A cross-section of more voxels than this counts as ground. That ends the sweep for an ordinary dig.
constexpr int widest_neck = 4096;
/// The layers over which a beam's slant is measured.
constexpr std::size_t slant_layers = 4;

struct Limb {
    Limb(Flood started, VoxelPos voxel) : flood(std::move(started)), origin(voxel) {}

    Flood flood;
    VoxelPos origin;                                ///< One of its voxels.
    SparseBits layer;                               ///< Its voxels in the plane.
    double mass = 0;                                ///< In kilograms a cubic metre, times voxels.
    Vec moment{0};                                  ///< Of that, about the origin.
    std::deque<std::pair<Vec, std::size_t>> trail;  ///< The centroids and areas of its last necks.
    std::vector<Neck> necks;
    bool ended = false;
};

class NeckSweep {
public:
    NeckSweep(const SweepInput& input, const SparseBits& seeds, std::vector<Neck>& necks)
        : input_(input),
          ground_(*input.ground),
          seeds_(seeds),
          necks_(necks),
          back_(-normal_of(input.heading)),
          axis_(static_cast<int>(input.heading) / 2),
          sign_(-back_[axis_]) {}

    Task run() {
        std::map<int, std::vector<SectionPos>, std::greater<>> seeded;  // By level.
        for (const auto& [section, voxels] : seeds_) {
            const Box box = (voxels - footing(section)).bounds(section);
            for (int at = box.min.vec()[axis_]; at < box.max.vec()[axis_]; ++at)
                seeded[sign_ * at].push_back(section);
            co_yield 1;
        }
        for (auto next = seeded.begin(); next != seeded.end() || !limbs_.empty();) {
            const int level = limbs_.empty() ? next->first : level_ - 1;
            co_yield move_to(level);
            co_await grow_limbs();
            if (next != seeded.end() && next->first == level) {
                for (const SectionPos section : next->second) co_await start_limbs(section);
                ++next;
            }
            for (Limb& limb : limbs_) co_yield limb.ended ? 0 : judge(limb);
            limbs_.remove_if([](const Limb& limb) { return limb.ended; });
        }
    }

private:
    const SectionBits* solid(SectionPos section) {
        if (input_.earlier != nullptr) {
            if (const auto site = input_.earlier->find(section); site != input_.earlier->end())
                return &site->second.before;
        }
        return ground_.solid(section);
    }

    [[nodiscard]] const SectionBits& footing(SectionPos section) const {
        return input_.footing != nullptr ? bits_at(*input_.footing, section) : SectionBits::none();
    }

    SectionBits solid_in(const Box& box, SectionPos section) {
        const SectionBits* const bits = solid(section);
        return bits != nullptr ? *bits & SectionBits::of(box, section) : SectionBits();
    }

    /// Calls `visit(matter, voxels)` for each kind of matter among some solids.
    template <class Visit>
    void for_each_matter(SectionPos section, SectionBits voxels, const Visit& visit) {
        const std::vector<FrozenGround::Matter>& kinds = ground_.matter(section);
        for (const FrozenGround::Matter& matter : kinds) {
            visit(matter, voxels & matter.voxels);
            voxels -= matter.voxels;
        }
        // What has been dug since is taken to have been like the rest.
        static const FrozenGround::Matter plain{Material().density, Material().strength};
        if (voxels.any()) visit(kinds.empty() ? plain : kinds.front(), voxels);
    }

    [[nodiscard]] Box plane_at(int level) const {
        glm::ivec3 min(-world_limit);
        glm::ivec3 max(world_limit);
        min[axis_] = sign_ * level;
        max[axis_] = min[axis_] + 1;
        return {VoxelPos::from(min), VoxelPos::from(max)};
    }

    /// A wide cross-section is carried on to the next layer for as long as it stays wide.
    Work move_to(int level) {
        const SparseBits last = std::exchange(wide_, {});
        const bool is_next = level == level_ - 1;
        level_ = level;
        plane_ = plane_at(level);
        beyond_ = enclosing(plane_, plane_at(sign_ > 0 ? world_limit - 1 : world_limit));
        if (!is_next) return 1;
        int area = 0;
        for (const auto& [section, voxels] : last) {
            const SectionPos next = meet(box_of(section), plane_) ? section : section + back_;
            const SectionBits carried = voxels.dilated(next - section) & solid_in(plane_, next);
            area += carried.count();
            add(wide_, next, carried);
        }
        if (area <= widest_neck) wide_.clear();
        return 1 + std::ssize(last) / 2;
    }

    /// The largest goes first, and takes over those that it meets.
    Task grow_limbs() {
        limbs_.sort([](const Limb& a, const Limb& b) { return a.flood.count > b.flood.count; });
        for (Limb& limb : limbs_) {
            if (limb.ended) continue;
            limb.flood.widen(beyond_, limb.layer);
            limb.layer.clear();
            co_await grow(limb);
        }
    }

    Task start_limbs(SectionPos section) {
        SectionBits left = bits_at(seeds_, section) & solid_in(plane_, section);
        // Most seeds are joined within their own section to what is known already.
        left -= bits_at(wide_, section) | footing(section);
        if (left.any()) {
            const SectionBits room = solid_in(beyond_, section);
            SectionBits& known = anchored_[section];
            known = (known | footing(section)).flooded(room);
            left -= known;
        }
        for (const Limb& limb : limbs_) {
            if (meet(limb.flood.bounds, box_of(section))) left -= bits_at(limb.layer, section);
        }
        co_yield 1 + std::ssize(limbs_) / 16;
        while (left.any()) {
            const SectionBits seed = left.first();
            Limb& limb =
                limbs_.emplace_back(Flood(std::bind_front(&NeckSweep::solid, this), section, seed, beyond_),
                                    seed.bounds(section).min);
            co_await grow(limb);
            left -= bits_at(limb.layer, section) | seed;
        }
    }

    Task grow(Limb& limb) {
        SparseBits fresh;
        int area = 0;
        bool is_anchored = false;
        bool is_wide = false;
        while (!limb.flood.done() && !is_anchored && !is_wide) {
            const Flood::Visit& visit = limb.flood.step();
            is_anchored = visit.unloaded;
            if (visit.fresh.any()) {
                const SectionBits in_plane = visit.fresh & SectionBits::of(plane_, visit.section);
                add(limb.layer, visit.section, in_plane);
                add(fresh, visit.section, visit.fresh);
                area += in_plane.count();
                is_anchored =
                    (visit.fresh & (bits_at(anchored_, visit.section) | footing(visit.section))).any() ||
                    limb.flood.exceeds(*input_.options) || ground_.is_bedrock(visit.section);
                // The margin lets it be carried on for some layers.
                is_wide = area > widest_neck * 5 / 4 || (in_plane & bits_at(wide_, visit.section)).any();
            }
            co_yield visit.work;
        }
        co_yield absorb_others(limb);
        if (is_anchored || is_wide) {
            co_yield end_in_ground(limb, is_anchored);
            co_return;
        }
        for (const auto& [section, voxels] : fresh) co_yield weigh(limb, section, voxels);
    }

    Work absorb_others(Limb& limb) {
        for (Limb& other : limbs_) {
            if (&other == &limb || other.ended || !limb.flood.bounds.contains(other.origin) ||
                !bits_at(limb.flood.reached, section_of(other.origin)).has(other.origin))
                continue;
            std::ranges::move(other.necks, std::back_inserter(limb.necks));
            other.ended = true;
        }
        return std::ssize(limbs_) / 32;
    }

    Work weigh(Limb& limb, SectionPos section, const SectionBits& voxels) {
        const Vec first_center = Vec(corner_of(section) - limb.origin) + 0.5;
        for_each_matter(section, voxels, [&](const FrozenGround::Matter& matter, const SectionBits& some) {
            const double count = some.count();
            limb.mass += matter.density * count;
            limb.moment += matter.density * (first_center * count + Vec(some.offset_sum()));
        });
        return 2;
    }

    /// A load that reaches as low as all that it is joined to, with nothing under it, is itself the ground of
    /// a finite world.
    Work end_in_ground(Limb& limb, bool is_anchored) {
        for (const auto& [section, voxels] : is_anchored ? limb.flood.reached : limb.layer)
            add(is_anchored ? anchored_ : wide_, section, voxels);
        const Work work = std::ssize(limb.flood.reached) / 4 + 2 * std::ssize(limb.necks);
        for (Neck& neck : limb.necks) {
            if (neck.load.min.y > limb.flood.bounds.min.y || ground_.has_ground_under(neck.load))
                necks_.push_back(std::move(neck));
        }
        limb.ended = true;
        return work;
    }

    /// For one that has turned out to be all there is, such as a floating island. It counts as resting on its
    /// lowest layer and on its widest part.
    void end_afloat(Limb& limb) {
        const Box& whole = limb.flood.bounds;
        for (Neck& neck : limb.necks) {
            if (neck.load.min.y > whole.min.y && 2 * footprint_of(neck.load) < footprint_of(whole))
                necks_.push_back(std::move(neck));
        }
        limb.ended = true;
    }

    /// The limb's voxels that touch a solid behind the plane.
    SparseBits neck_of(const Limb& limb) {
        const Box behind = plane_at(level_ - 1);
        SparseBits neck;
        for (const auto& entry : limb.layer) {
            const SectionPos section = entry.first;
            SectionBits left = entry.second;
            const auto take_those_on = [&](SectionPos next) {
                if (left.any()) left -= solid_in(behind, next).dilated(section - next);
            };
            take_those_on(meet(box_of(section), behind) ? section : section + back_);
            for_each_section_in(intersection(grown(left.bounds(section), 1), behind), take_those_on);
            add(neck, section, entry.second - left);
        }
        return neck;
    }

    /// How far the centroid moves with each layer, if the last necks are those of one even beam.
    static Vec drift_of(Limb& limb, Vec centroid, std::size_t area) {
        limb.trail.emplace_back(centroid, area);
        if (limb.trail.size() <= slant_layers) return Vec(0);
        const auto [old_centroid, old_area] = limb.trail.front();
        limb.trail.pop_front();
        const bool is_even = 4 * std::max(area, old_area) <= 5 * std::min(area, old_area);
        return is_even ? (centroid - old_centroid) / double{slant_layers} : Vec(0);
    }

    Work judge(Limb& limb) {
        SparseBits neck = neck_of(limb);
        if (neck.empty()) {
            end_afloat(limb);
            return 2;
        }
        fibres_.clear();
        const Vec to_face = 0.5 + 0.5 * Vec(back_);
        for (const auto& entry : neck) {
            const auto add_fibres = [&](const FrozenGround::Matter& matter, const SectionBits& some) {
                some.for_each(entry.first, [&](VoxelPos p) {
                    fibres_.push_back({Vec(p - limb.origin) + to_face, matter.strength});
                });
            };
            for_each_matter(entry.first, entry.second, add_fibres);
        }
        const Load load{input_.gravity * (limb.mass * input_.voxel_size),
                        limb.mass > 0 ? limb.moment / limb.mass : Vec(0)};
        const Stress stress = stress_in(fibres_, axis_, load);
        const double usage = stress.usage(drift_of(limb, stress.centroid, fibres_.size()));
        if (usage > input_.least_usage)
            limb.necks.push_back({level_, std::move(neck), limb.flood.bounds, usage, stress.usage()});
        return 2 * std::ssize(limb.layer) + std::ssize(fibres_) / 64;
    }

    const SweepInput& input_;
    FrozenGround& ground_;
    const SparseBits& seeds_;
    std::vector<Neck>& necks_;
    glm::ivec3 back_;
    int axis_, sign_;

    int level_ = std::numeric_limits<int>::max();
    Box plane_, beyond_;  // The second includes the first.
    std::list<Limb> limbs_;
    SparseBits anchored_;  // Beyond the plane. That stays true as the plane moves back.
    SparseBits wide_;      // In the plane, and of a cross-section that is too wide to judge.
    std::vector<Fibre> fibres_;
};

Task run_sweep(const SweepInput& input, const SparseBits& seeds, std::vector<Neck>& necks) {
    NeckSweep sweep(input, seeds, necks);
    co_await sweep.run();
}

}  // namespace

Task sweep_for_necks(const SweepInput& input, const SparseBits& seeds, std::vector<Neck>& necks) {
    return run_sweep(input, seeds, necks);
}

}  // namespace karst::physics::collapse
