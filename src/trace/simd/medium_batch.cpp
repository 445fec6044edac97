// Traces batches of rays inside glass or water, with SIMD. They have a wave of their own, since each of their
// steps needs a material: a ray goes from cell to cell until that changes.
#include "trace/simd/batch.h"

#include <algorithm>
#include <bit>
#include <memory>

#include "trace/walk.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trace/simd/medium_batch.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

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
        for (int next = 0; next < total || wave_.size > 0; report()) {
            for (; next < total && wave_.size + group_size <= wave_target; next += group_size)
                start_group(next, std::min(group_size, total - next));
            wave_.pad(wave_.size);
            media_.store(wave_.size, all(0));
            for (int i = 0; i < steps_between_compactions; ++i) {
                if (accel_.has_levels) {
                    step_in_media<true>();
                } else {
                    step_in_media<false>();
                }
            }
            compact();
        }
    }

private:
    /// Rays that have stopped.
    struct Ends {
        std::array<Wave::Field, 3> voxel;
        Wave::Field material, face, distance, ray;
        int size = 0;
    };

    [[nodiscard]] HWY_INLINE IntMask is_outside(int lane) const {
        return hn::Or3(wave_.cell[0].ints(lane), wave_.cell[1].ints(lane), wave_.cell[2].ints(lane)) >
               extents_.last_voxel.ints(0);
    }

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

    template <bool Levels>
    HWY_NOINLINE void step_in_media() {
        const SharedGrid grid(accel_);
        const int size = wave_.size;
        look_up_cells<Levels>(grid, wave_, scratch_);
        find_materials(grid, scratch_.word, scratch_.node, scratch_.in_brick, size, materials_);
        for (int lane = 0; lane < size; lane += lanes) {
            const Ints shift =
                hn::IfThenElse(scratch_.word.ints(lane) < all(0), Levels ? scratch_.level.ints(lane) : all(0),
                               scratch_.shift.ints(lane));
            const Ints inner = ((all(1) << shift) - all(1)) & scratch_.clip.ints(lane);
            for (int a = 0; a < 3; ++a) scratch_.last[a].store(lane, wave_.cell[a].ints(lane) | inner);
            wave_.blocked.store(
                lane, hn::VecFromMask(IntTag(),
                                      hn::Or(materials_.ints(lane) != media_.ints(lane), is_outside(lane))));
            find_exits(wave_, lane, scratch_);
        }
        for (int lane = 0; lane < size; lane += lanes) leave_boxes(wave_, lane, scratch_);
    }

    /// Queues the rays that have met another material or left the grid, and keeps those that go on.
    HWY_NOINLINE void compact() {
        const Ints last_voxel = all(accel_.side() - 1);
        int kept = 0;
        int end = 0;
        for (int lane = 0, size = wave_.size; lane < size; lane += lanes) {
            const IntMask outside = is_outside(lane);
            const Packer ended(
                hn::And(present(lane, size), hn::Or(outside, wave_.blocked.ints(lane) < all(0))));
            for (int a = 0; a < 3; ++a) {
                const Ints cell = wave_.cell[a].ints(lane);
                ends_.voxel[a].store(
                    end, ended(hn::IfVecThenElse(wave_.backward(a, lane), last_voxel - cell, cell)));
            }
            ends_.material.store(end, ended(hn::IfThenZeroElse(outside, materials_.ints(lane))));
            ends_.face.store(end, ended(wave_.face(lane, wave_.axis.ints(lane))));
            ends_.distance.store(end, ended(wave_.distance.ints(lane)));
            ends_.ray.store(end, ended(wave_.ray.ints(lane)));
            end += ended.count();

            const Packer going(
                hn::AndNot(outside, hn::And(present(lane, size), wave_.going.ints(lane) < all(0))));
            wave_.take(wave_, lane, going, kept);
            media_.store(kept, going(media_.ints(lane)));
            kept += going.count();
        }
        wave_.size = kept;
        ends_.size = end;
    }

    HWY_NOINLINE void report() {
        const VoxelPos origin = accel_.origin;
        Hit* const hits = hits_;
        for (int i = 0, count = ends_.size; i < count; ++i) {
            Hit& hit = hits[ends_.ray[i]];
            hit.distance = std::bit_cast<float>(ends_.distance[i]);
            hit.voxel = origin + glm::ivec3(ends_.voxel[0][i], ends_.voxel[1][i], ends_.voxel[2][i]);
            hit.material = static_cast<MaterialId>(ends_.material[i]);
            hit.face = static_cast<Face>(ends_.face[i]);
        }
    }

    const Accel& accel_;
    Extents extents_;
    std::span<const Ray> rays_;
    std::span<const int> chosen_;
    Hit* hits_;
    Wave wave_;                      // Its rays are numbered among the chosen.
    Wave::Field media_, materials_;  // What each ray is in, and what it has just found.
    Scratch scratch_;
    Ends ends_;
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
