// The rays in flight, a column for each of their fields. Included once for each SIMD target.
#if defined(KARST_TRACE_WAVE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_INL_H
#undef KARST_TRACE_WAVE_INL_H
#else
#define KARST_TRACE_WAVE_INL_H
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <glm/vec3.hpp>
#include <span>

#include "trace/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// Rays join the wave this many at a time: one 8x8 tile of camera rays.
inline constexpr int group_size = 64;
/// So many rays take a step together: enough to hide the latency of the lookups, and few enough to stay in
/// the first-level cache. Those after them wait for a lane.
inline constexpr int wave_target = 128;
static_assert(wave_target % lanes == 0, "the vectors that step must hold no ray that waits");
/// With room for a group that waits.
inline constexpr int wave_capacity = wave_target + group_size;

/// Some of a wave's lanes, in rising order. Work that few rays need is done for those alone, one by one.
class LaneList {
public:
    /// Adds the `chosen` lanes of the vector at `lane`.
    HWY_INLINE void add(int lane, IntMask chosen) {
        const unsigned bits = bits_of(chosen);
        for (int first = 0; first < lanes; first += 8) {
            const unsigned byte = bits >> first & 0xFF;
            const std::uint64_t eight = std::bit_cast<std::uint64_t>(set_bits[byte]) +
                                        0x0101010101010101u * static_cast<unsigned>(lane + first);
            std::memcpy(&lanes_[size_], &eight, sizeof eight);
            size_ += hwy::PopCount(byte);
        }
    }

    HWY_INLINE void push_if(bool wanted, int lane) {
        lanes_[size_] = static_cast<std::uint8_t>(lane);
        size_ += wanted ? 1 : 0;
    }

    /// Those below `end`, which leaves out the padding of a wave's last vector.
    [[nodiscard]] HWY_INLINE std::span<const std::uint8_t> below(int end) const {
        std::size_t size = size_;
        while (size > 0 && lanes_[size - 1] >= end) --size;
        return {lanes_.data(), size};
    }

private:
    static_assert(wave_capacity <= 256, "a lane is one byte");

    std::array<std::uint8_t, wave_capacity + 8> lanes_;
    std::size_t size_ = 0;
};

/// The fields are those of `Walk`, in the mirrored grid.
class Wave {
public:
    using Field = Column<wave_capacity>;

    std::array<Field, 3> cell, start, fraction, inverse;
    std::array<Field, 3> direction;  ///< Negative where the axis is mirrored.
    Field limit, skipped, axis, ray;
    int size = 0;

    /// The rays that take the next step.
    [[nodiscard]] int stepping() const { return std::min(size, wave_target); }

    /// All ones where axis `a` is mirrored.
    [[nodiscard]] HWY_INLINE Ints backward(int a, int lane) const {
        return ones_if(direction[a].ints(lane) < all(0));
    }

    /// The `Face` by which rays enter voxels along `entry_axis`.
    [[nodiscard]] HWY_INLINE Ints face(int lane, Ints entry_axis) const {
        Ints face = entry_axis + entry_axis;
        for (int a = 0; a < 3; ++a) face = face - hn::IfThenElseZero(entry_axis == all(a), backward(a, lane));
        return face;
    }

    /// Where one ray has come to.
    struct Place {
        glm::ivec3 voxel;  ///< From the grid's origin.
        int face;          ///< The `Face` by which it entered that.
        float distance;    ///< From the ray's origin.
    };

    /// `last_voxel` is that of the ray's grid. The voxel may be just outside the grid.
    [[nodiscard]] HWY_INLINE Place place_of(int lane, int last_voxel) const {
        const auto along = [&](int a) {
            const int mirror = direction[a][lane] >> 31;
            return (cell[a][lane] ^ mirror) + (mirror & (last_voxel + 1));
        };
        // A ray with no axis is in its first voxel, whose planes are behind it on any axis.
        const int a = std::min(axis[lane], 2);
        const auto whole = static_cast<float>(cell[a][lane] - start[a][lane]);
        const float entered =
            (whole - std::bit_cast<float>(fraction[a][lane])) * std::bit_cast<float>(inverse[a][lane]);
        return {{along(0), along(1), along(2)},
                2 * axis[lane] + (a == axis[lane] ? static_cast<int>(direction[a][lane] < 0) : 0),
                std::max(0.0f, entered) + std::bit_cast<float>(skipped[lane])};
    }

    /// Copies one ray of `source`, which may be this wave.
    HWY_INLINE void copy(const Wave& source, int from, int to) {
        for_each_column(source, [&](Field& field, const Field& copied) { field[to] = copied[from]; });
    }

    /// Takes out the rays in `ended`, and fills their lanes with the last rays. That moves each ray about
    /// once in its life, however many steps it takes. `moved(from, to)` is told of each move.
    template <class Moved>
    HWY_INLINE void remove(const LaneList& ended, Moved moved) {
        const std::span<const std::uint8_t> holes = ended.below(stepping());
        int last = size;
        for (std::size_t i = holes.size(); i-- > 0;) {
            copy(*this, --last, holes[i]);
            moved(last, holes[i]);
        }
        size = last;
    }

    /// Packs the chosen rays of the vector at `from` together at `to`, which is not after it.
    /// Returns where they end.
    HWY_INLINE int keep(int from, IntMask chosen, int to) {
        const Packer pack(chosen);
        if (pack.count() == 0 || (pack.count() == lanes && from == to)) return to + pack.count();
        for_each_column(
            *this, [&](Field& field, const Field& /*same*/) { field.store(to, pack(field.ints(from))); });
        return to + pack.count();
    }

    /// Gives the rest of the last vector some values. Any will do but for `ray`, since lookups wrap around.
    HWY_INLINE void pad() {
        ray.store(size, all(0));
        if (size <= padded_) return;
        for_each_column(*this, [&](Field& field, const Field& /*same*/) { field.store(size, all(0)); });
        padded_ = size;
    }

private:
    /// Visits each field, with the same field of `other`.
    template <class Visit>
    HWY_INLINE void for_each_column(const Wave& other, Visit visit) {
        for (int a = 0; a < 3; ++a) {
            visit(cell[a], other.cell[a]);
            visit(start[a], other.start[a]);
            visit(fraction[a], other.fraction[a]);
            visit(inverse[a], other.inverse[a]);
            visit(direction[a], other.direction[a]);
        }
        visit(limit, other.limit);
        visit(skipped, other.skipped);
        visit(axis, other.axis);
        visit(ray, other.ray);
    }

    int padded_ = 0;  // The largest size that has been padded.
};

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
