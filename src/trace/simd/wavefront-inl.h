// Rays in air, step by step. Those that a step finds at a block with a shape are packed together and tested
// against it, and those that hit are queued for their materials. Included once for each SIMD target.
#if defined(KARST_TRACE_WAVEFRONT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVEFRONT_INL_H
#undef KARST_TRACE_WAVEFRONT_INL_H
#else
#define KARST_TRACE_WAVEFRONT_INL_H
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <span>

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

    /// Sets all of entry `i` but what locates the material.
    HWY_INLINE void set(int i, const Wave::Place& place, int ray_index) {
        for (int a = 0; a < 3; ++a) voxel[a][i] = place.voxel[a];
        side[i] = place.face;
        distance[i] = std::bit_cast<std::int32_t>(place.distance);
        ray[i] = ray_index;
    }

    template <class Grid>
    HWY_INLINE void look_up_materials(const Grid& grid) {
        for (int i = 0, count = size; i < count; ++i) {
            material[i] = entry_of(word[i], grid.words(i) + node[i], in_brick[i]);
            if ((material[i] & wet_flag) != 0) [[unlikely]]
                side[i] |= liquid_part << 8;
        }
    }

    /// Whether a ray has only come to a wet voxel, once the materials are found.
    [[nodiscard]] HWY_INLINE bool is_wet(int i) const { return side[i] >> 8 == liquid_part; }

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
/// It adds a group only while the wave is below `wave_target`.
template <class Client>
class Wavefront {
public:
    /// `shapes` is null if all voxels are cubes.
    Wavefront(Client& client, const PackedShapes* shapes) : client_(client), shapes_(shapes) {}

    /// Takes the rays of the wave one step further. If that leaves the wave empty, all rays have been
    /// answered.
    void advance() {
        wave.pad();
        const Grid grid = client_.grid_of(wave.ray, wave.stepping());
        LaneList blocked;
        if (grid.is_deep()) {
            look_ahead<true>(grid, wave, scratch_, blocked);
        } else {
            look_ahead<false>(grid, wave, scratch_, blocked);
        }
        if (shapes_ == nullptr) {
            queue_cubes(grid, blocked.below(wave.stepping()));
        } else {
            sort_by_shape(grid, blocked.below(wave.stepping()));
            if (stops_.size > 0) test_shapes();
        }
        move_on();
        if (hits_.size >= std::min(group_size, wave.size)) report();
    }

    Wave wave;

private:
    using Grid = typename Client::Grid;

    /// Takes the rays out of their boxes, and those that are blocked or have missed out of the wave.
    HWY_NOINLINE void move_on() {
        LaneList ended;
        for (int lane = 0, size = wave.stepping(); lane < size; lane += lanes) {
            const IntMask free = scratch_.blocked.ints(lane) > all(-1);
            const IntMask in_range = leave_boxes(wave, lane, scratch_);
            ended.add(lane, hn::Not(hn::And(free, in_range)));
            client_.drop(wave.ray.ints(lane), hn::AndNot(in_range, hn::And(free, present(lane, size))));
        }
        wave.remove(ended, [](int /*from*/, int /*to*/) {});
    }

    /// How far into its section's node a lane's brick word lies, if it is a branch to a leaf. Otherwise 0.
    [[nodiscard]] HWY_INLINE int place_in_section(std::int32_t word, int lane) const {
        return scratch_.in_section[lane] & word >> 31;
    }

    /// Their materials wait until they are reported, and any-hit rays never need them.
    HWY_NOINLINE void queue_cubes(const Grid& trees, std::span<const std::uint8_t> blocked) {
        const Grid grid = trees;  // Copies that stores to the columns cannot alias.
        int end = hits_.size;
        for (const int lane : blocked) {
            const int address = scratch_.brick_at[lane];
            const std::int32_t word = grid.words(lane)[address];
            hits_.set(end, wave.place_of(lane, grid.last_voxel_of(lane)), wave.ray[lane]);
            hits_.word[end] = word;
            hits_.node[end] = address - place_in_section(word, lane);
            hits_.in_brick[end++] = scratch_.in_brick[lane];
        }
        hits_.size = end;
    }

    /// The width of a blocked ray's cell, as a power of two. It is 0 at the finest level.
    [[nodiscard]] HWY_INLINE int coarseness(int lane) const {
        const int scale = scratch_.scale[lane];
        return scale > 0 && scratch_.section_at[lane] == scratch_.chunk_at[lane] ? scale + chunk_shift
                                                                                 : scale;
    }

    /// Queues as hits the rays that are at plain cubes, at wet voxels, or at coarse cells that count as
    /// cubes. The others stop.
    HWY_NOINLINE void sort_by_shape(const Grid& trees, std::span<const std::uint8_t> blocked) {
        const Grid grid = trees;
        const bool has_levels = grid.has_levels();
        const std::int32_t* const entries = shapes_->words.data();
        LaneList cubes;
        LaneList shaped;
        Wave::Field materials;
        Wave::Field shapes;
        for (const int lane : blocked) {
            const std::int32_t* const word = grid.words(lane) + scratch_.brick_at[lane];
            // The entry of a wet voxel lies beyond every table of shapes.
            const int material =
                entry_of(*word, word - place_in_section(*word, lane), scratch_.in_brick[lane]);
            const PackedTable table = grid.shapes(lane);
            const int shape = entries[(table.first + material) & -static_cast<int>(material < table.size)];
            const bool bulk = has_levels && (shape & PackedShapes::bulky) != 0 && coarseness(lane) > 0;
            materials[lane] = material;
            shapes[lane] = shape;
            cubes.push_if(shape == 0 || bulk, lane);
            shaped.push_if(shape != 0 && !bulk, lane);
        }
        int count = 0;
        for (const int lane : shaped.below(wave.stepping())) {
            stops_.copy(wave, lane, count);
            stops_.material[count] = materials[lane];
            stops_.shape[count] = shapes[lane];
            stops_.coarseness[count] = has_levels ? coarseness(lane) : 0;
            stops_.wave_lane[count++] = lane;
        }
        stops_.size = count;
        for (const int lane : cubes.below(wave.stepping())) {
            const int end = hits_.size++;
            hits_.set(end, wave.place_of(lane, grid.last_voxel_of(lane)), wave.ray[lane]);
            hits_.side[end] |= part_of_entry(materials[lane]) << 8;
            hits_.word[end] = solid_word | materials[lane];
            hits_.node[end] = hits_.in_brick[end] = 0;
        }
    }

    /// Each stop hits its shape, or else its ray is no longer blocked, and will leave its cell with this
    /// step.
    HWY_NOINLINE void test_shapes() {
        const int size = stops_.size;
        stops_.pad();
        for (Wave::Field* field : {&stops_.material, &stops_.shape, &stops_.coarseness})
            field->store(size, all(0));
        const Grid grid = client_.grid_of(stops_.ray, size);
        LaneList missed;
        for (int lane = 0; lane < size; lane += lanes) {
            const ShapeTester<Grid> tester(grid, *shapes_, stops_, lane);
            const ShapeHits met =
                tester.test(hn::And(present(lane, size), stops_.coarseness.ints(lane) == all(0)));
            queue_shapes(grid, lane, met, tester.entry_distance());
            missed.add(lane, met.part == all(0));
        }
        for (const int stop : missed.below(size)) {
            const int lane = stops_.wave_lane[stop];
            const int inner = (1 << stops_.coarseness[stop]) - 1;
            for (int a = 0; a < 3; ++a) scratch_.last[a][lane] = wave.cell[a][lane] | inner;
            scratch_.blocked[lane] = 0;
        }
    }

    /// Queues those of a vector of stops that have `met` their shapes.
    HWY_INLINE void queue_shapes(const Grid& grid, int lane, const ShapeHits& met, Floats entry_distance) {
        const Packer pack(met.part > all(0));
        const int end = hits_.size;
        for (int a = 0; a < 3; ++a)
            hits_.voxel[a].store(end, pack(unmirrored(stops_, a, lane) & grid.last_voxel(lane)));
        hits_.word.store(end, pack(stops_.material.ints(lane) | all(solid_word)));
        hits_.node.store(end, all(0));
        hits_.in_brick.store(end, all(0));
        hits_.side.store(end, pack(met.face | hn::ShiftLeft<8>(met.part)));
        hits_.distance.store(end, pack(hn::BitCast(IntTag(), entry_distance + met.distance)));
        hits_.ray.store(end, pack(stops_.ray.ints(lane)));
        hits_.size = end + pack.count();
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
