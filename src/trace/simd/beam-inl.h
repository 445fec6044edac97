// Camera rays of one tile cross the same empty space, and end on the same few voxels. A beam finds those
// once for all of them. Included once for each SIMD target.
//
// At any distance the rays lie in a small box, the beam's front. Each brick under the front has an empty
// box ahead of it, and the beam advances until its leading corner leaves the union of those. A leaf
// counts as empty there, and is then checked against the voxels that the front swept.
#if defined(KARST_TRACE_BEAM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_BEAM_INL_H
#undef KARST_TRACE_BEAM_INL_H
#else
#define KARST_TRACE_BEAM_INL_H
#endif

#include <hwy/highway.h>

#include <bit>

#include "trace/simd/xyz-inl.h"
#include "trace/tree/accel.h"
#include "trace/tree/leaf_bits.h"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// Bounds on rays of one octant, in the mirrored grid of "walk.h".
struct Beam {
    glm::ivec3 mirror;  ///< XOR turns a mirrored coordinate into a true one.
    glm::ivec3 base;    ///< The voxel from which the origins are measured.
    glm::vec3 low_origin, high_origin, low_speed, high_speed;
    float limit;  ///< No ray goes further.
};

/// Shows `Rays` the solid voxels that they may hit, through `bool add(glm::ivec3 mirrored, int entry)`,
/// and after each few calls `bool test()`. Either returns false to end the walk. A voxel comes after all that
/// a ray could visit before it, and those that others hide may be left out. Materials are looked up only if
/// `need_materials()`.
template <class Rays>
class BeamWalker {
public:
    BeamWalker(const Accel& accel, const Beam& beam, Rays& rays)
        : accel_(accel),
          rays_(rays),
          limit_(beam.limit),
          mirror_(beam.mirror),
          last_voxel_(each(accel.side() - 1)) {
        const glm::vec3 slack = slack_voxels + (beam.high_origin - beam.low_origin) * slack_ratio;
        // Measuring from below the origins keeps offsets positive, so that truncating them rounds down.
        const glm::ivec3 below = glm::ivec3(slack - beam.low_origin + 1.0f) + 1;
        base_ = in_lanes(beam.base - below);
        low_origin_ = in_lanes(beam.low_origin + glm::vec3(below) - slack);
        high_origin_ = in_lanes(beam.high_origin + glm::vec3(below) + slack);
        low_speed_ = in_lanes(beam.low_speed * (1 - slack_ratio));
        high_speed_ = in_lanes(beam.high_speed * (1 + slack_ratio));
        inverse_ = each(1.0f) / high_speed_;
        for (int a = 0; a < 3; ++a) octant_shift_ += mirror_[a] != 0 ? reach_bits << a : 0;
    }

    /// Returns a distance at which all the rays are in empty voxels, and up to which they have been shown
    /// all that they can hit; or 0. It is the beam's limit if that was reached.
    HWY_INLINE float run() {
        float reached = 0;
        Corner high = high_corner(0);
        while (reached < limit_) {
            const Corner low = low_corner(reached);
            if (!look_up_front(low, high)) return clear_;
            const Point to_faces =
                (hn::ConvertTo(PointTag(), last_ + each(1) - base_) - high_origin_) * inverse_;
            const Point exits =
                hn::IfThenElse(hn::RebindMask(PointTag(), last_ == last_voxel_), each(limit_), to_faces);
            const float next =
                std::max(reached, std::min(hn::GetLane(hn::MinOfLanes(PointTag(), exits)), limit_));
            high = hn::Max(high, high_corner(next));
            if (!touches_leaves(low, high)) {
                clear_ = next;
            } else if (!sweep(reached, next)) {
                return clear_;
            }
            reached = next;
            // Rounding may leave the leading corner short of the face it reached, and the beam standing
            // still.
            const auto leaves_box = hn::RebindMask(CornerTag(), exits <= each(next));
            high = hn::Max(high, hn::IfThenElseZero(leaves_box, hn::Min(last_ + each(1), last_voxel_)));
        }
        return reached;
    }

private:
    struct Leaf {
        Corner corner;        // Mirrored...
        std::uint64_t solid;  // ...as is this.
        Accel::Cell cell;
    };

    // The bounds are widened by far more than the rays' rounding errors.
    static constexpr float slack_voxels = 1.0f / 256, slack_ratio = 1.0f / (1 << 19);
    // A front that spans more bricks than this on an axis costs more than it saves.
    static constexpr int widest_front = 3;
    // Rays are better off alone than tested against all that a sweep of more voxels across would touch.
    static constexpr int widest_contact = 4;
    // In voxels. Shorter pieces touch fewer voxels, but each has a cost of its own.
    static constexpr float piece_length = 1.5f;

    [[nodiscard]] HWY_INLINE Corner voxel_at(Point offset) const {
        return hn::Min(hn::Max(base_ + whole_part(offset), each(0)), last_voxel_);
    }
    [[nodiscard]] HWY_INLINE Corner low_corner(float t) const {
        return voxel_at(hn::MulAdd(each(t), low_speed_, low_origin_));
    }
    [[nodiscard]] HWY_INLINE Corner high_corner(float t) const {
        return voxel_at(hn::MulAdd(each(t), high_speed_, high_origin_));
    }

    /// The last voxel of the empty box ahead of a brick, or of its leaf, which joins `leaves_`. Below zero if
    /// it is coarse.
    HWY_INLINE Corner look_up(glm::ivec3 brick, Corner corner) {
        const Accel::Cell cell = accel_.find(brick ^ mirror_);
        if (cell.word >= 0 && cell.word < solid_word) {  // As `Accel::last_empty`.
            const Corner reach = each((cell.word >> octant_shift_ & max_reach) << cell.shift);
            return hn::Min((corner | each((1 << cell.shift) - 1)) + reach, corner | each(cell.clip));
        }
        if (cell.level > 0) return each(-1);
        std::uint64_t solid = ~std::uint64_t{0};
        if (cell.word < 0) {
            solid = accel_.leaf_bits(cell);
            if (mirror_.x != 0) solid = leaf_bits::flipped(solid, 0);
            if (mirror_.y != 0) solid = leaf_bits::flipped(solid, 1);
            if (mirror_.z != 0) solid = leaf_bits::flipped(solid, 2);
        }
        leaves_[leaf_count_++] = {corner, solid, cell};
        return corner | each(brick_side - 1);
    }

    /// Sets `leaves_`, and `last_`, which the leading corner may reach. False if the beam ends here.
    HWY_INLINE bool look_up_front(Corner low, Corner high) {
        const Corner first = low & each(-brick_side);
        const glm::ivec3 from = apart(first);
        leaf_count_ = 0;
        last_ = look_up(from, first);
        if (!any_above(high, last_)) return true;
        const glm::ivec3 covered = apart(last_);
        if (covered.x < 0 || any_above(high - first, each(widest_front * brick_side - 1))) return false;

        // A box that ends inside the front hands its rays on to the next brick's box.
        const auto leading = [&](Corner last)
                                 HWY_ATTR { return hn::IfThenElse(high > last, last_voxel_, last); };
        last_ = leading(last_);
        const glm::ivec3 to = apart(high);
        for (int y = from.y; y <= to.y; y += brick_side) {
            for (int z = from.z; z <= to.z; z += brick_side) {
                for (int x = y <= covered.y && z <= covered.z ? covered.x + 1 : from.x; x <= to.x;) {
                    const Corner last = look_up({x, y, z}, in_lanes(glm::ivec3(x, y, z)));
                    if (hn::GetLane(last) < 0) return false;
                    x = hn::GetLane(last) + 1;
                    last_ = hn::Min(last_, leading(last));
                }
            }
        }
        return true;
    }

    /// The bits of a leaf that lie in a box.
    static HWY_INLINE std::uint64_t bits_in(const Leaf& leaf, Corner low, Corner high) {
        const auto place = [&](Corner at) HWY_ATTR {
            return hn::Min(hn::Max(at - leaf.corner, each(0)), each(brick_side));
        };
        const glm::ivec3 slab = apart(hn::ShiftLeft<3>(place(low)) + place(high + each(1)));
        return slab_masks[0][slab.x] & slab_masks[1][slab.y] & slab_masks[2][slab.z];
    }

    [[nodiscard]] HWY_INLINE bool touches_leaves(Corner low, Corner high) const {
        std::uint64_t touched = 0;
        for (const Leaf& leaf : std::span(leaves_).first(leaf_count_))
            touched |= leaf.solid & bits_in(leaf, low, high);
        return touched != 0;
    }

    /// Goes through the leaves in short pieces, in which a slanted beam covers much less. False if it ends.
    bool sweep(float from, float to) {
        while (from < to) {
            const float next = std::min(to, from + piece_length + from * slack_ratio);
            const Corner low = low_corner(from);
            const Corner high = hn::Min(high_corner(next), last_);
            if (!touches_leaves(low, high)) {
                clear_ = next;
            } else if (any_above(high - low, each(widest_contact - 1)) || !show_voxels(low, high)) {
                return false;
            }
            from = next;
        }
        return true;
    }

    /// Shows the rays the voxels of a box that are new to them. False if the beam ends.
    HWY_INLINE bool show_voxels(Corner low, Corner high) {
        for (const Leaf& leaf : std::span(leaves_).first(leaf_count_)) {
            // A ray that starts in a voxel hits it, whatever is around it.
            const std::uint64_t hidden = clear_ > 0 ? leaf_bits::hidden(leaf.solid) : 0;
            std::uint64_t left =
                leaf.solid & bits_in(leaf, low, high) & ~(hidden | bits_in(leaf, low, shown_));
            for (const glm::ivec3 corner = apart(leaf.corner); left != 0; left &= left - 1) {
                const glm::ivec3 voxel = corner + child_offset(std::countr_zero(left));
                const std::int32_t entry =
                    rays_.need_materials() ? accel_.entry(leaf.cell, voxel ^ mirror_) : air;
                if (!rays_.add(voxel, entry)) return false;
            }
        }
        shown_ = high;
        return rays_.test();
    }

    const Accel& accel_;
    Rays& rays_;
    float limit_;
    float clear_ = 0;  // Where the front last touched nothing.
    glm::ivec3 mirror_;
    int octant_shift_ = 0;
    Corner last_voxel_, base_, last_;
    Corner shown_ = each(-1);  // The leading corner of the last box that was shown.
    Point low_origin_, high_origin_, low_speed_, high_speed_, inverse_;
    std::array<Leaf, std::size_t{widest_front} * widest_front * widest_front> leaves_;
    std::size_t leaf_count_ = 0;
};

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
#endif
