// Rays in air, queued by what they need next: a step, a test against a block's shape, or their material. Each
// queue is worked off in full vectors. Included once for each SIMD target.
#if defined(KARST_TRACE_WAVEFRONT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVEFRONT_INL_H
#undef KARST_TRACE_WAVEFRONT_INL_H
#else
#define KARST_TRACE_WAVEFRONT_INL_H
#endif

#include <algorithm>
#include <bit>

#include "karst/trace/ray.h"
#include "trace/simd/wave-inl.h"
#include "trace/simd/wave_lookup-inl.h"
#include "trace/simd/wave_shapes-inl.h"
#include "trace/simd/wave_step-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// Rays that have hit.
struct HitQueue {
    std::array<Wave::Field, 3> voxel;  ///< From the grid's origin.
    Wave::Field word, node, in_brick;  ///< Locate the material.
    Wave::Field side;                  ///< The `Face`, and above its byte the part.
    Wave::Field distance, ray, material;
    int size = 0;

    template <class Grid>
    HWY_INLINE void look_up_materials(const Grid& grid) {
        word.store(size, all(0));
        find_materials(grid, word, node, in_brick, size, material);
    }

    [[nodiscard]] HWY_INLINE float distance_of(int i) const { return std::bit_cast<float>(distance[i]); }

    /// Sets all but the distance and the model, once the materials are found.
    HWY_INLINE void describe(int i, VoxelPos origin, Hit& hit) const {
        hit.voxel = origin + glm::ivec3(voxel[0][i], voxel[1][i], voxel[2][i]);
        hit.material = static_cast<MaterialId>(material[i]);
        hit.face = static_cast<Face>(side[i] & 0xFF);
        hit.part = static_cast<std::uint8_t>(side[i] >> 8);
    }
};

/// The `Client` adds rays to `wave`, and has:
///   grid_of(rays, count)  the trees of a column of rays, which last until the next call;
///   drop(rays, mask)      for a vector's rays that have missed;
///   report(HitQueue&)     for those that have hit.
/// It adds a group only while that keeps the wave within `wave_target`, or else keeps no more than
/// `wave_capacity` rays in flight.
template <class Client>
class Wavefront {
public:
    /// `shapes` is null if all voxels are cubes.
    Wavefront(Client& client, const PackedShapes* shapes) : client_(client), shapes_(shapes) {}

    /// Takes each ray of the wave a little further. If that leaves the wave empty, all rays have been
    /// answered.
    void advance() {
        wave.pad(wave.size);
        const Grid grid = client_.grid_of(wave.ray, wave.size);
        for (int i = 0; i < steps_between_compactions; ++i) {
            if (Grid::may_have_levels && grid.has_levels()) {
                step<Grid::may_have_levels>(grid, wave, scratch_);
            } else {
                step<false>(grid, wave, scratch_);
            }
        }
        if (shapes_ == nullptr) {
            compact([&](int lane, IntMask blocked) { queue_cubes(grid, lane, blocked); });
            if (is_due(hits_.size)) report();
            return;
        }
        compact([&](int lane, IntMask blocked) { queue_stops(grid, lane, blocked); });
        if (!is_due(stops_.size)) return;
        find_shapes();
        report_cubes();
        test_shapes();
        report();
    }

    Wave wave;

private:
    using Grid = typename Client::Grid;

    [[nodiscard]] bool is_due(int queued) const { return queued >= std::min(group_size, wave.size); }

    /// Hands on the rays that are blocked, drops the misses, and packs the rest at the front of the wave.
    template <class Queue>
    HWY_INLINE void compact(Queue queue) {
        int kept = 0;
        for (int lane = 0, size = wave.size; lane < size; lane += lanes) {
            const IntMask here = present(lane, size);
            const IntMask blocked = hn::And(here, wave.blocked.ints(lane) < all(0));
            const IntMask going = hn::And(here, wave.going.ints(lane) < all(0));
            queue(lane, blocked);
            client_.drop(wave.ray.ints(lane), hn::AndNot(hn::Or(blocked, going), here));
            kept = wave.keep(lane, going, kept);
        }
        wave.size = kept;
    }

    /// Queues all of a hit but its `node` and `in_brick`, which only a leaf's `word` needs.
    HWY_INLINE void queue_hits(const Grid& grid, const Wave& from, int lane, const Packer& pack, Ints word,
                               Ints side, Floats distance) {
        const int end = hits_.size;
        for (int a = 0; a < 3; ++a) hits_.voxel[a].store(end, pack(unmirrored(grid, from, a, lane)));
        hits_.word.store(end, pack(word));
        hits_.side.store(end, pack(side));
        hits_.distance.store(end, pack(hn::BitCast(IntTag(), distance)));
        hits_.ray.store(end, pack(from.ray.ints(lane)));
        hits_.size = end + pack.count();
    }

    HWY_INLINE void queue_cubes(const Grid& grid, int lane, IntMask blocked) {
        const Packer pack(blocked);
        hits_.node.store(hits_.size, pack(scratch_.node.ints(lane)));
        hits_.in_brick.store(hits_.size, pack(scratch_.in_brick.ints(lane)));
        queue_hits(grid, wave, lane, pack, scratch_.word.ints(lane), wave.face(lane, wave.axis.ints(lane)),
                   wave.distance.floats(lane));
    }

    HWY_INLINE void queue_stops(const Grid& grid, int lane, IntMask blocked) {
        const Packer pack(blocked);
        const int end = stops_.size;
        stops_.take(wave, lane, pack, end);
        stops_.word.store(end, pack(scratch_.word.ints(lane)));
        stops_.node.store(end, pack(scratch_.node.ints(lane)));
        stops_.in_brick.store(end, pack(scratch_.in_brick.ints(lane)));
        Ints coarseness = all(0);
        if (grid.has_levels()) {
            const Ints level = scratch_.level.ints(lane);
            const Ints shift = scratch_.shift.ints(lane);
            coarseness = hn::IfThenElse(hn::And(level == all(0), shift > all(chunk_shift)), shift, level);
        }
        stops_.coarseness.store(end, pack(coarseness));
        stops_.size = end + pack.count();
    }

    /// Makes the rest of the last vector harmless, and returns the trees of the stops.
    HWY_INLINE Grid pad_stops() {
        stops_.pad(stops_.size);
        for (Wave::Field* field : {&stops_.word, &stops_.coarseness, &stops_.shape})
            field->store(stops_.size, all(0));
        return client_.grid_of(stops_.ray, stops_.size);
    }

    HWY_NOINLINE void find_shapes() {
        const Grid grid = pad_stops();
        const int size = stops_.size;
        find_materials(grid, stops_.word, stops_.node, stops_.in_brick, size, stops_.material);
        for (int i = 0; i < size; i += lanes) {
            const Ints material = stops_.material.ints(i);
            const Ints index =
                hn::IfThenElseZero(material < grid.shape_count(i), grid.first_shape(i) + material);
            stops_.shape.store(i, gather(shapes_->words.data(), spilled(index).data()));
        }
    }

    /// Takes out the stops at plain cubes, and at coarse cells that count as cubes.
    HWY_NOINLINE void report_cubes() {
        const Grid grid = client_.grid_of(stops_.ray, stops_.size);
        int kept = 0;
        for (int lane = 0, size = stops_.size; lane < size; lane += lanes) {
            const Ints shape = stops_.shape.ints(lane);
            const IntMask bulk =
                hn::And(stops_.coarseness.ints(lane) > all(0), hn::TestBit(shape, all(PackedShapes::bulky)));
            const IntMask cube = hn::Or(shape == all(0), bulk);
            queue_hits(grid, stops_, lane, Packer(hn::And(present(lane, size), cube)),
                       stops_.material.ints(lane) | all(solid_word),
                       stops_.face(lane, stops_.axis.ints(lane)), stops_.distance.floats(lane));
            const Packer pack(hn::AndNot(cube, present(lane, size)));
            stops_.take(stops_, lane, pack, kept);
            for (Wave::Field* field : {&stops_.coarseness, &stops_.material, &stops_.shape})
                field->store(kept, pack(field->ints(lane)));
            kept += pack.count();
        }
        stops_.size = kept;
    }

    /// Empties the stops: each ray hits its shape, or else leaves its cell.
    HWY_NOINLINE void test_shapes() {
        const Grid grid = pad_stops();
        const int size = stops_.size;
        for (int lane = 0; lane < size; lane += lanes) {
            const IntMask fine = hn::And(present(lane, size), stops_.coarseness.ints(lane) == all(0));
            const ShapeHits met = ShapeTester<Grid>(grid, *shapes_, stops_, lane).test(fine);
            const IntMask hit = met.part > all(0);
            queue_hits(grid, stops_, lane, Packer(hit), stops_.material.ints(lane) | all(solid_word),
                       met.face | hn::ShiftLeft<8>(met.part), stops_.distance.floats(lane) + met.distance);
            stops_.blocked.store(lane, hn::VecFromMask(IntTag(), hit));
        }
        for (int lane = 0; lane < size; lane += lanes) walk_on(lane, present(lane, size));
        stops_.size = 0;
    }

    HWY_INLINE void walk_on(int lane, IntMask here) {
        const Ints inner = (all(1) << stops_.coarseness.ints(lane)) - all(1);
        for (int a = 0; a < 3; ++a) scratch_.last[a].store(lane, stops_.cell[a].ints(lane) | inner);
        find_exits(stops_, lane, scratch_);
        leave_boxes(stops_, lane, scratch_);
        const Ints going = stops_.going.ints(lane);
        client_.drop(stops_.ray.ints(lane), hn::And(here, (going | stops_.blocked.ints(lane)) == all(0)));
        const Packer pack(hn::And(here, going < all(0)));
        wave.take(stops_, lane, pack, wave.size);
        wave.size += pack.count();
    }

    void report() {
        hits_.ray.store(hits_.size, all(0));
        client_.report(hits_);
        hits_.size = 0;
    }

    Client& client_;
    const PackedShapes* shapes_;
    Scratch scratch_;
    HitQueue hits_;
    Stops stops_;
};

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
