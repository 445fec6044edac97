// Traces batches of rays in air through the terrain, with SIMD. Rays join a wave in groups, one to a lane, as
// those that have ended give up their lanes. The "-inl.h" files beside this one hold the steps.
#include "trace/simd/batch.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "trace/shapes/block_shapes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trace/simd/batch.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "trace/simd/wave_beam-inl.h"
#include "trace/simd/wave_start-inl.h"
#include "trace/simd/wavefront-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {
namespace {

class TerrainBatch {  // NOLINT(clang-analyzer-optin.performance.Padding): each batch has one, on the stack.
public:
    using Grid = SharedGrid;

    TerrainBatch(const Accel& accel, const BlockShapes* shapes, std::span<const Ray> rays, Answers answers,
                 std::vector<int>& in_media)
        : accel_(accel),
          shapes_(BlockShapes::table(shapes)),
          grid_(accel, shapes_.empty() ? PackedTable() : shapes->packed_table()),
          extents_(accel.low, accel.high, accel.side()),
          rays_(rays),
          answers_(answers),
          in_media_(in_media),
          front_(*this, shapes_.empty() ? nullptr : &shapes->packed()) {}

    void run() {
        const auto total = static_cast<int>(rays_.size());
        for (int next = 0; next < total || front_.wave.size > 0; front_.advance()) {
            for (; next < total && front_.wave.size < wave_target; next += group_size) {
                const int count = std::min(group_size, total - next);
                if (answers_.hits != nullptr) {
                    start_group(next, count, answers_.hits);
                } else {
                    start_group(next, count, answers_.blocked);
                }
            }
        }
    }

    [[nodiscard]] Grid grid_of(const Wave::Field& /*rays*/, int /*count*/) const { return grid_; }

    /// Each ray's answer starts as a miss.
    static HWY_INLINE void drop(Ints /*rays*/, IntMask /*missed*/) {}

    HWY_NOINLINE void report(HitQueue& queue) const {
        const int count = queue.size;
        // A walk ends at its limit, but the hit on a shape lies further on than its voxel.
        const auto in_range = [&, cubes = shapes_.empty()](int i) {
            return cubes || queue.distance_of(i) < rays_[queue.ray[i]].max_distance;
        };
        if (answers_.hits == nullptr) {
            for (int i = 0; i < count; ++i) answers_.blocked[queue.ray[i]] = in_range(i) ? 1 : 0;
            return;
        }
        queue.look_up_materials(Grid(grid_));
        const VoxelPos origin = accel_.origin;
        Hit* const hits = answers_.hits;
        for (int i = 0; i < count; ++i) {
            if (!in_range(i)) continue;
            Hit& hit = hits[queue.ray[i]];
            hit.distance = queue.distance_of(i);
            queue.describe(i, origin, hit);
        }
    }

private:
    /// Returns whether any of the rays is in a medium. A long batch is in main memory, so the next group is
    /// fetched into the cache meanwhile.
    template <class Answer>
    HWY_INLINE bool copy_rays(int first, int count, const Answer* answers, Arrivals& arrivals) const {
        const glm::dvec3 grid_origin(accel_.origin.vec());
        const int ahead = first + 2 * group_size <= std::ssize(rays_) ? group_size : 0;
        const Ray* const rays = &rays_[first];
        unsigned media = air;
        for (int i = 0; i < count; ++i) {
            const Ray& ray = rays[i];
            hwy::Prefetch(&ray + ahead);
            hwy::Prefetch(answers + first + i + ahead);
            arrivals.set(i, ray.origin - grid_origin, ray.direction, ray.max_distance);
            media |= ray.medium;
        }
        arrivals.pad(count);
        return media != air;
    }

    /// Sets aside the rays that are in a medium, and returns how many they are.
    int set_media_aside(int first, int count, Arrivals& arrivals) {
        std::array<int, group_size> found;
        int total = 0;
        for (int i = 0; i < count; ++i) {
            found[total] = first + i;
            total += rays_[first + i].medium != air ? 1 : 0;
        }
        in_media_.insert(in_media_.end(), found.begin(), found.begin() + total);
        if (total == count) return total;
        for (int i = 0; i < total; ++i) arrivals.cancel(found[i] - first);
        return total;
    }

    /// A short copy of a known size is a few vector moves.
    template <class Answer>
    static HWY_INLINE void set_misses(int count, Answer* answers) {
        static constexpr std::array<Answer, 8> misses{};
        int i = 0;
        for (; i + 8 <= count; i += 8) std::memcpy(answers + i, misses.data(), sizeof misses);
        std::fill(answers + i, answers + count, Answer());
    }

    template <class Answer>
    HWY_NOINLINE void start_group(int first, int count, Answer* answers) {
        Arrivals arrivals;
        if (copy_rays(first, count, answers, arrivals) && set_media_aside(first, count, arrivals) == count)
            return;
        set_misses(count, answers + first);
        if (accel_.low == accel_.high || arrivals.all_leave(count, accel_.low, accel_.high)) return;
        Wave& wave = front_.wave;
        const int first_lane = wave.size;
        for (int i = 0; i < count; i += lanes)
            wave.ray.store(first_lane + i, hn::Iota(IntTag(), 0) + all(first + i));
        add_arrivals(arrivals, count, extents_, arrivals.in_grid(count, accel_.side()), wave,
                     [](Ints /*rays*/, IntMask /*missed*/) {});
        trace_as_beam(accel_, shapes_, wave, first_lane, answers);
    }

    const Accel& accel_;
    ShapeTable shapes_;
    Grid grid_;
    Extents extents_;
    std::span<const Ray> rays_;
    Answers answers_;
    std::vector<int>& in_media_;
    Wavefront<TerrainBatch> front_;
};

void answer_in_air(const Accel& accel, const BlockShapes* shapes, std::span<const Ray> rays, Answers answers,
                   std::vector<int>& in_media) {
    // It is too large for the stack of a fiber, on which a host may run its jobs.
    std::make_unique<TerrainBatch>(accel, shapes, rays, answers, in_media)->run();
}

}  // namespace
}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst {

HWY_EXPORT(answer_in_air);

void trace_in_air(const Accel& accel, const BlockShapes* shapes, std::span<const Ray> rays, Answers answers,
                  std::vector<int>& in_media) {
    HWY_DYNAMIC_DISPATCH(answer_in_air)(accel, shapes, rays, answers, in_media);
}

}  // namespace karst
#endif
