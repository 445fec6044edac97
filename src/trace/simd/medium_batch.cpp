// Traces batches of rays inside glass or water, with SIMD. They have a wave of their own, since each of their
// steps needs a material: a ray goes on until that changes. The other children of its leaf or node that have
// the same material are to it what empty voxels are to a ray in air, so it crosses a layer or a half of them
// in one step.
#include "trace/simd/batch.h"

#include <algorithm>
#include <array>
#include <memory>

#include "trace/walk.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trace/simd/medium_batch.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

#include "trace/simd/unlike-inl.h"
#include "trace/simd/wave_start-inl.h"
#include "trace/simd/wave_step-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {
namespace {

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one for a whole batch.
class MediumBatch {
public:
    /// The air beyond the voxels stops these rays, so their box is wider than the grid.
    MediumBatch(const Accel& accel, std::span<const Ray> rays, std::span<const int> chosen, Hit* hits)
        : accel_(accel),
          extents_(glm::ivec3(-accel.side()), glm::ivec3(2 * accel.side()), accel.side()),
          rays_(rays),
          chosen_(chosen),
          hits_(hits) {}

    void run() {
        const auto total = static_cast<int>(chosen_.size());
        for (int next = 0; next < total || wave_.size > 0; move_on()) {
            for (; next < total && wave_.size < wave_target; next += group_size)
                start_group(next, std::min(group_size, total - next));
            wave_.pad();
            media_.store(wave_.size, all(0));
            if (SharedGrid(accel_).is_deep()) {
                look_ahead_in_media<true>();
            } else {
                look_ahead_in_media<false>();
            }
        }
    }

private:
    void start_group(int first, int count) {
        const glm::dvec3 grid_origin(accel_.origin.vec());
        const double side = accel_.side();
        Arrivals arrivals;
        for (int i = 0; i < count; ++i) {
            const Ray& ray = rays_[chosen_[first + i]];
            const glm::dvec3 origin = ray.origin - grid_origin;
            if (in_grid(origin, side)) {
                hits_[first + i] = {};
                arrivals.set(i, origin, ray.direction, ray.max_distance);
            } else {
                hits_[first + i] = trace_one(accel_, ray);
                arrivals.cancel(i);
            }
        }
        arrivals.pad(count);
        const int first_lane = wave_.size;
        for (int i = 0; i < count; i += lanes)
            wave_.ray.store(first_lane + i, hn::Iota(IntTag(), 0) + all(first + i));
        add_arrivals(arrivals, count, extents_, true, wave_, [](Ints /*rays*/, IntMask /*missed*/) {});
        for (int lane = first_lane; lane < wave_.size; ++lane)
            media_[lane] = rays_[chosen_[wave_.ray[lane]]].medium;
    }

    /// Finds each ray's material, answers those for which it has changed, and finds a box for the others.
    template <bool Deep>
    HWY_NOINLINE void look_ahead_in_media() {
        const SharedGrid grid(accel_);
        const int size = wave_.stepping();
        look_up_bricks<Deep>(grid, wave_, scratch_);
        LaneList in_leaves;
        LaneList in_nodes;
        for (int lane = 0; lane < size; lane += lanes) {
            const Ints word = enter_leaves(grid, lane, scratch_);
            const Depths depths(scratch_, lane);
            const Ints in_node = hn::IfNegativeThenElse(depths.section, scratch_.in_chunk.ints(lane),
                                                        scratch_.in_section.ints(lane));
            children_.store(lane, hn::IfNegativeThenElse(word, scratch_.in_brick.ints(lane), in_node));
            materials_.store(lane, hn::IfThenElseZero(word > all(solid_word - 1), word & all(material_bits)));
            unlike_.store(lane, all(-1));
            in_leaves.add(lane, word < all(0));
            in_nodes.add(lane,
                         hn::And(word == (media_.ints(lane) | all(solid_word)), depths.chunk == all(0)));
        }
        compare_children(in_leaves, in_nodes);
        LaneList blocked;
        for (int lane = 0; lane < size; lane += lanes) blocked.add(lane, find_medium_boxes<Deep>(grid, lane));
        report(blocked);
    }

    /// Sets `unlike_` for these rays, and the materials of those in leaves.
    HWY_NOINLINE void compare_children(const LaneList& in_leaves, const LaneList& in_nodes) {
        const std::int32_t* const words = accel_.words.data();
        for (const int lane : in_leaves.below(wave_.stepping())) {
            const std::int32_t* const branch = words + scratch_.brick_at[lane];
            const LeafMaterials leaf(branch - scratch_.in_section[lane], *branch);
            const int voxel = children_[lane];
            const std::int32_t entry = leaf.entry(voxel);
            unlike_[lane] = unlike_in_leaf(leaf, voxel);
            materials_[lane] = entry;
        }
        for (const int lane : in_nodes.below(wave_.stepping()))
            unlike_[lane] = unlike_in_node(words + scratch_.brick_at[lane], children_[lane]);
    }

    /// Sets `last` and `blocked`, and returns the latter. Beyond the grid is air.
    template <bool Deep>
    HWY_INLINE IntMask find_medium_boxes(const SharedGrid& grid, int lane) {
        const std::array spans =
            free_box(unlike_.ints(lane), children_.ints(lane),
                     {wave_.backward(0, lane), wave_.backward(1, lane), wave_.backward(2, lane)});
        const CellSizes sizes = cell_sizes<Deep>(grid, scratch_, Depths(scratch_, lane), lane);
        for (int a = 0; a < 3; ++a) {
            const Ints span = spans[a] & (a == 1 ? sizes.width : sizes.width + sizes.width + sizes.width);
            scratch_.last[a].store(
                lane, hn::OrAnd(wave_.cell[a].ints(lane), span | (sizes.width - all(1)), sizes.clip));
        }
        const IntMask outside = hn::Or3(wave_.cell[0].ints(lane), wave_.cell[1].ints(lane),
                                        wave_.cell[2].ints(lane)) > grid.last_voxel(lane);
        const Ints material = hn::IfThenZeroElse(outside, materials_.ints(lane));
        const IntMask blocked = material != media_.ints(lane);
        materials_.store(lane, material);
        scratch_.blocked.store(lane, ones_if(blocked));
        return blocked;
    }

    HWY_NOINLINE void report(const LaneList& blocked) {
        const VoxelPos origin = accel_.origin;
        const int last_voxel = accel_.side() - 1;
        for (const int lane : blocked.below(wave_.stepping())) {
            const Wave::Place place = wave_.place_of(lane, last_voxel);
            Hit& hit = hits_[wave_.ray[lane]];
            hit.distance = place.distance;
            hit.voxel = origin + place.voxel;
            hit.material = static_cast<MaterialId>(materials_[lane]);
            hit.face = static_cast<Face>(place.face);
            hit.part = part_of_entry(materials_[lane]);
        }
    }

    /// Takes the rays out of their boxes, and those that have ended out of the wave.
    HWY_NOINLINE void move_on() {
        LaneList ended;
        for (int lane = 0, size = wave_.stepping(); lane < size; lane += lanes) {
            const IntMask in_range = leave_boxes(wave_, lane, scratch_);
            ended.add(lane, hn::Or(hn::Not(in_range), scratch_.blocked.ints(lane) < all(0)));
        }
        wave_.remove(ended, [&](int from, int to) { media_[to] = media_[from]; });
    }

    const Accel& accel_;
    Extents extents_;
    std::span<const Ray> rays_;
    std::span<const int> chosen_;
    Hit* hits_;
    Wave wave_;                      // Its rays are numbered among the chosen.
    Wave::Field media_, materials_;  // What each ray is in, and what it has just found.
    Wave::Field children_;           // The child index of each ray's cell, in its leaf or node.
    Wave::Field unlike_;  // A bit for each child in the same half that is not all of the same material.
    Scratch scratch_;
};

void answer_in_media(const Accel& accel, std::span<const Ray> rays, std::span<const int> chosen, Hit* hits) {
    // It is too large for the stack of a fiber.
    std::make_unique<MediumBatch>(accel, rays, chosen, hits)->run();
}

}  // namespace
}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst {

HWY_EXPORT(answer_in_media);

void trace_in_media(const Accel& accel, std::span<const Ray> rays, std::span<const int> chosen, Hit* hits) {
    // Fewer than this would leave most lanes idle.
    constexpr std::size_t fewest_rays = 8;
    if (chosen.size() >= fewest_rays) {
        HWY_DYNAMIC_DISPATCH(answer_in_media)(accel, rays, chosen, hits);
        return;
    }
    for (std::size_t i = 0; i < chosen.size(); ++i) hits[i] = trace_one(accel, rays[chosen[i]]);
}

}  // namespace karst
#endif
