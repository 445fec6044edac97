// Traces batches of rays with SIMD. A wave holds up to 128 rays, one to a lane. The loop fills the wave,
// steps every ray twice, and compacts it so that rays which have ended give up their lanes. Hits wait in a
// queue, and their materials are looked up together. The "-inl.h" files beside this one hold the steps.
#include "trace/walk.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trace/simd/batch.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

#include "trace/simd/wave-inl.h"
#include "trace/simd/wave_beam-inl.h"
#include "trace/simd/wave_start-inl.h"
#include "trace/simd/wave_step-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {
namespace {

// Compacting the wave costs about half a step, and a ray that has ended wastes its lane until then.
constexpr int steps_between_compactions = 2;

/// Rays that have hit, waiting for their materials.
struct HitQueue {
    static constexpr int capacity = 2 * wave_capacity;
    std::array<Column<capacity>, 3> voxel;
    Column<capacity> word, node, in_brick, face, distance, ray;
    int size = 0;
};

void queue_hits(const Grid& grid, const Wave& wave, const Scratch& scratch, int lane, IntMask hit,
                HitQueue& queue) {
    const Packer pack(hit);
    const int end = queue.size;
    const auto push = [&](auto& column, Ints value) { column.store(end, pack(value)); };
    for (int a = 0; a < 3; ++a) push(queue.voxel[a], unmirrored(grid, wave, a, lane));
    push(queue.word, scratch.word.ints(lane));
    push(queue.node, scratch.node.ints(lane));
    push(queue.in_brick, scratch.in_brick.ints(lane));
    push(queue.face, wave.face(lane, wave.axis.ints(lane)));
    push(queue.distance, wave.distance.ints(lane));
    push(queue.ray, wave.ray.ints(lane));
    queue.size += pack.count();
}

/// Moves the hits to `queue`, drops the misses, and packs the rest at the front of the wave.
void compact(const Grid& grid, Wave& wave, const Scratch& scratch, HitQueue& queue) {
    int kept = 0;
    for (int lane = 0; lane < wave.size; lane += lanes) {
        const IntMask present = hn::FirstN(IntTag(), static_cast<std::size_t>(wave.size - lane));
        queue_hits(grid, wave, scratch, lane, hn::And(present, wave.blocked.ints(lane) < all(0)), queue);
        kept = wave.keep(lane, hn::And(present, wave.going.ints(lane) < all(0)), kept);
    }
    wave.size = kept;
}

void report(const Accel& accel, const Grid& grid, HitQueue& queue, Hit* hits) {
    Column<HitQueue::capacity> material;
    queue.word.store(queue.size, all(0));
    queue.in_brick.store(queue.size, all(0));
    for (int i = 0; i < queue.size; i += lanes) {
        material.store(i, material_at(grid, queue.word.ints(i), queue.node.ints(i), queue.in_brick.ints(i)));
    }
    const VoxelPos origin = accel.origin;
    for (int i = 0, count = queue.size; i < count; ++i) {
        Hit& hit = hits[queue.ray[i]];
        hit.distance = std::bit_cast<float>(queue.distance[i]);
        hit.voxel = origin + glm::ivec3(queue.voxel[0][i], queue.voxel[1][i], queue.voxel[2][i]);
        hit.material = static_cast<MaterialId>(material[i]);
        hit.face = static_cast<Face>(queue.face[i]);
    }
}

void report(const Accel& /*accel*/, const Grid& /*grid*/, HitQueue& queue, std::uint8_t* blocked) {
    for (int i = 0, count = queue.size; i < count; ++i) blocked[queue.ray[i]] = 1;
}

template <class Answer>
void run(const Accel& accel, std::span<const Ray> rays, Answer* answers) {
    const Grid grid(accel);
    Wave wave;
    Scratch scratch;
    HitQueue queue;
    std::size_t next = 0;
    while (next < rays.size() || wave.size > 0) {
        while (next < rays.size() && wave.size + group_size <= wave_capacity) {
            const auto group = rays.subspan(next, std::min<std::size_t>(group_size, rays.size() - next));
            const int ahead = next + std::size_t{2} * group_size <= rays.size() ? group_size : 0;
            start_group(accel, grid, group, static_cast<int>(next), ahead, answers, wave);
            next += group.size();
        }
        wave.pad(wave.size);
        for (int i = 0; i < steps_between_compactions; ++i) {
            if (grid.has_levels) {
                step<true>(grid, wave, scratch);
            } else {
                step<false>(grid, wave, scratch);
            }
        }
        compact(grid, wave, scratch, queue);
        if (queue.size >= wave_capacity || wave.size == 0) {
            report(accel, grid, queue, answers);
            queue.size = 0;
        }
    }
}

void find_hits(const Accel& accel, std::span<const Ray> rays, Hit* hits) {
    run(accel, rays, hits);
}

void find_blocked(const Accel& accel, std::span<const Ray> rays, std::uint8_t* blocked) {
    run(accel, rays, blocked);
}

}  // namespace
}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst {

HWY_EXPORT(find_hits);
HWY_EXPORT(find_blocked);

void trace_batch(const Accel& accel, std::span<const Ray> rays, Hit* hits) {
    HWY_DYNAMIC_DISPATCH(find_hits)(accel, rays, hits);
}

void trace_batch(const Accel& accel, std::span<const Ray> rays, std::uint8_t* blocked) {
    HWY_DYNAMIC_DISPATCH(find_blocked)(accel, rays, blocked);
}

}  // namespace karst
#endif
