// Tests rays against the boxes, crosses, faces and cut-outs of the voxels at which they have stopped, as
// "shapes/block_geometry.cpp" does for one ray. Included once for each SIMD target.
#if defined(KARST_TRACE_WAVE_SHAPES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_SHAPES_INL_H
#undef KARST_TRACE_WAVE_SHAPES_INL_H
#else
#define KARST_TRACE_WAVE_SHAPES_INL_H
#endif

#include <bit>
#include <limits>

#include "trace/shapes/packed_shapes.h"
#include "trace/simd/wave-inl.h"
#include "trace/simd/wave_step-inl.h"
#include "trace/walk.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// Copies of the rays of a wave that have stopped at a voxel with a shape.
struct Stops : Wave {
    Field wave_lane;        ///< Where the ray itself is.
    Field material, shape;  ///< The shape is an entry of `PackedShapes`.
    Field coarseness;       ///< The cell is 2^this voxels wide. Only at 0 does it show its shape.
};

struct ShapeHits {
    Floats distance;  ///< From where the ray entered the voxel. Infinite for a miss.
    Ints face, part;
};

/// One vector of stopped rays, from where they enter their voxels. Nothing is mirrored here.
template <class Grid>
class ShapeTester {
public:
    HWY_INLINE ShapeTester(const Grid& grid, const PackedShapes& shapes, const Stops& stops, int lane)
        : grid_(grid), shapes_(shapes), stops_(stops), lane_(lane), entry_axis_(stops.axis.ints(lane)) {
        for (int a = 0; a < 3; ++a) {
            const Floats enter = hn::Max(distance_to(stops, a, lane, stops.cell[a].ints(lane)), all(0.0f));
            entered_ = hn::IfThenElse(for_floats(entry_axis_ == all(a)), enter, entered_);
        }
        for (int a = 0; a < 3; ++a) {
            const Floats behind =
                hn::ConvertTo(FloatTag(), stops.start[a].ints(lane) - stops.cell[a].ints(lane));
            const Floats within =
                hn::MulAdd(entered_, hn::Abs(direction(a)), behind) + stops.fraction[a].floats(lane);
            // A ray starts exactly on the face that it came by, so that rounding opens no gap between voxels.
            const Floats mirrored = hn::IfThenZeroElse(
                for_floats(entry_axis_ == all(a)), hn::Min(hn::Max(within, all(0.0f)), all(max_fraction)));
            point_[a] = hn::IfThenElse(direction(a) < all(0.0f), all(1.0f) - mirrored, mirrored);
        }
    }

    /// From each ray's origin to where it entered its voxel.
    [[nodiscard]] HWY_INLINE Floats entry_distance() const { return entered_ + stops_.skipped.floats(lane_); }

    /// The first surface that faces each of the `chosen` rays.
    [[nodiscard]] HWY_INLINE ShapeHits test(IntMask chosen) const {
        ShapeHits best{all(std::numeric_limits<float>::infinity()), all(0), all(0)};
        const IntMask crosses = hn::And(chosen, has(PackedShapes::cross));
        if (!hn::AllFalse(IntTag(), crosses)) test_crosses(crosses, best);
        const IntMask models = hn::And(chosen, has(PackedShapes::has_faces));
        if (!hn::AllFalse(IntTag(), models)) [[unlikely]]
            test_faces(bits_of(models), best);
        test_boxes(hn::AndNot(hn::Or(crosses, models), chosen), best);
        return best;
    }

private:
    using Lanes = std::array<std::int32_t, lanes>;

    [[nodiscard]] HWY_INLINE Floats direction(int a) const { return stops_.direction[a].floats(lane_); }
    [[nodiscard]] HWY_INLINE IntMask has(int flag) const {
        return hn::TestBit(stops_.shape.ints(lane_), all(flag));
    }

    static HWY_INLINE void keep_nearer(ShapeHits& best, IntMask met, const ShapeHits& hits) {
        best = {hn::IfThenElse(for_floats(met), hits.distance, best.distance),
                choose(met, hits.face, best.face), choose(met, hits.part, best.part)};
    }

    HWY_INLINE void test_boxes(IntMask active, ShapeHits& best) const {
        std::array<Floats, 3> steps;
        std::array<Floats, 3> inverse;
        for (int a = 0; a < 3; ++a) {
            steps[a] = point_[a] * all(shape_grid_steps);
            inverse[a] =
                hn::CopySignToAbs(stops_.inverse[a].floats(lane_) * all(1 / shape_grid_steps), direction(a));
        }
        const IntMask cut_out = has(PackedShapes::cut_out);
        Ints address = hn::ShiftRight<PackedShapes::flag_bits>(stops_.shape.ints(lane_));
        for (int number = 1; !hn::AllFalse(IntTag(), active); ++number, address = address + all(2)) {
            const Lanes index = spilled(hn::IfThenElseZero(active, address));
            const Ints low = gather(&shapes_.words[1], index.data());
            const Ints high = gather(&shapes_.words[2], index.data());
            Floats near = all(0.0f);
            Floats far = best.distance;
            Ints axis = entry_axis_;
            for (int a = 0; a < 3; ++a) {
                const auto distance = [&](Ints corner) {
                    constexpr int bits = PackedShapes::corner_bits;
                    const Ints plane = hn::ShiftRightSame(corner, a * bits) & all((1 << bits) - 1);
                    return (hn::ConvertTo(FloatTag(), plane) - steps[a]) * inverse[a];
                };
                const Floats enter = hn::Min(distance(low), distance(high));
                axis = choose(for_ints(enter > near), all(a), axis);
                near = hn::Max(enter, near);
                far = hn::Min(far, hn::Max(distance(low), distance(high)));
            }
            const Ints face = stops_.face(lane_, axis);
            // A ray that starts in a cut-out box meets none of its faces.
            const IntMask starts_inside = hn::And(cut_out, axis == all(no_axis));
            const IntMask met = hn::AndNot(starts_inside, hn::And(active, for_ints(near < far)));
            keep_nearer(best, without_holes(met, near, face),
                        {near, face, all(std::min(number, later_boxes))});
            active = hn::And(active, hn::TestBit(low, all(PackedShapes::more_boxes)));
        }
    }

    HWY_INLINE void test_crosses(IntMask chosen, ShapeHits& best) const {
        const Ints main_axis =
            hn::IfThenZeroElse(for_ints(hn::Abs(direction(0)) > hn::Abs(direction(2))), all(2));
        const Ints face =
            stops_.face(lane_, hn::IfThenElse(entry_axis_ == all(no_axis), main_axis, entry_axis_));
        for (int plane = 0; plane < 2; ++plane) {
            const Floats slope = all(static_cast<float>(2 * plane - 1));
            const Floats above = hn::MulAdd(slope, point_[2], point_[0]) - all(static_cast<float>(plane));
            const Floats distance = hn::Neg(above) / hn::MulAdd(slope, direction(2), direction(0));
            auto met = hn::And(distance > all(0.0f), distance < best.distance);
            for (int a = 0; a < 2; ++a) {
                const Floats place = hn::MulAdd(distance, direction(a), point_[a]);
                met = hn::And(met, hn::And(place >= all(0.0f), place <= all(1.0f)));
            }
            keep_nearer(
                best,
                without_holes(hn::And(chosen, for_ints(met)), distance, all(static_cast<int>(Face::pos_z))),
                {distance, face, all(first_diagonal + 2 * plane) - ones_where(above < all(0.0f))});
        }
    }

    /// Each lane may have a model of its own, so they go one by one. `chosen` has a bit for each.
    HWY_INLINE void test_faces(unsigned chosen, ShapeHits& best) const {
        std::array<std::array<float, lanes>, 3> points;
        for (int a = 0; a < 3; ++a) hn::StoreU(point_[a], FloatTag(), points[a].data());
        std::array<float, lanes> distances{};
        Lanes faces{};
        Lanes parts{};
        for (; chosen != 0; chosen &= chosen - 1) {
            const int i = std::countr_zero(chosen);
            const auto along = [&](int a) { return std::bit_cast<float>(stops_.direction[a][lane_ + i]); };
            const FaceModel& model =
                *shapes_.models[shapes_.words[stops_.shape[lane_ + i] >> PackedShapes::flag_bits]];
            const auto [distance, face] =
                model.enter({points[0][i], points[1][i], points[2][i]}, {along(0), along(1), along(2)},
                            stops_.axis[lane_ + i] != no_axis);
            if (face == nullptr) continue;
            distances[i] = distance;
            faces[i] = static_cast<int>(face->side);
            parts[i] = face->part;
        }
        const Ints part = hn::LoadU(IntTag(), parts.data());
        keep_nearer(best, part > all(0),
                    {hn::LoadU(FloatTag(), distances.data()), hn::LoadU(IntTag(), faces.data()), part});
    }

    /// Those of `met` that meet no clear pixel. Pictures lie as `shading::texture_point` says.
    [[nodiscard]] HWY_INLINE IntMask without_holes(IntMask met, Floats distance, Ints face) const {
        unsigned left = bits_of(hn::And(met, has(PackedShapes::cut_out)));
        if (left == 0) return met;
        const auto at = [&](int a) { return hn::MulAdd(distance, direction(a), point_[a]); };
        const auto is = [&](Face side) { return for_floats(face == all(static_cast<int>(side))); };
        const Floats across = hn::IfThenElse(for_floats(face < all(2)), at(2), at(0));
        const Floats down = hn::IfThenElse(hn::Or(is(Face::neg_y), is(Face::pos_y)), at(2), at(1));
        std::array<float, lanes> u;
        std::array<float, lanes> v;
        const Lanes faces = spilled(face);
        hn::StoreU(hn::IfThenElse(hn::Or(is(Face::pos_x), is(Face::neg_z)), all(1.0f) - across, across),
                   FloatTag(), u.data());
        hn::StoreU(hn::IfThenElse(is(Face::pos_y), down, all(1.0f) - down), FloatTag(), v.data());
        int holes = 0;
        for (; left != 0; left &= left - 1) {
            const int i = std::countr_zero(left);
            holes |= (is_hole(lane_ + i, static_cast<Face>(faces[i]), {u[i], v[i]}) ? 1 : 0) << i;
        }
        return hn::AndNot(hn::TestBit(all(holes), all(1) << hn::Iota(IntTag(), 0)), met);
    }

    /// Each lane may have a picture of its own, so pixels are read one by one. `uv` is within the voxel's
    /// face.
    [[nodiscard]] HWY_INLINE bool is_hole(int lane, Face face, glm::vec2 uv) const {
        const int shape = stops_.shape[lane];
        const Stencil& stencil =
            shapes_.stencils[shapes_.words[shape >> PackedShapes::flag_bits] + static_cast<int>(face)];
        if (stencil.span() > 1)
            uv = (tile_of(voxel_of(lane), face, stencil.span()) + uv) / static_cast<float>(stencil.span());
        if ((shape & PackedShapes::hides_own_faces) == 0) return stencil.is_hole(uv.x, uv.y);
        return stencil.is_hole(uv.x, uv.y) ||
               grid_.accel(lane).get(voxel_of(lane) + normal_of(face)) == stops_.material[lane];
    }

    [[nodiscard]] VoxelPos voxel_of(int lane) const {
        const Accel& accel = grid_.accel(lane);
        const auto along = [&](int a) {
            return stops_.cell[a][lane] ^ (stops_.direction[a][lane] < 0 ? accel.side() - 1 : 0);
        };
        return accel.origin + glm::ivec3(along(0), along(1), along(2));
    }

    /// The column and the row of a voxel's face, in a picture that spans several.
    static glm::vec2 tile_of(VoxelPos p, Face face, int span) {
        const std::array<glm::ivec2, 6> tiles{
            {{p.z, ~p.y}, {~p.z, ~p.y}, {p.x, ~p.z}, {p.x, p.z}, {~p.x, ~p.y}, {p.x, ~p.y}}};
        return (tiles[static_cast<int>(face)] % span + span) % span;
    }

    const Grid& grid_;
    const PackedShapes& shapes_;
    const Stops& stops_;
    int lane_;
    Ints entry_axis_;
    Floats entered_ = all(0.0f);   // From the start of the walk.
    std::array<Floats, 3> point_;  // From the voxel's lowest corner.
};

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
