// The rays in flight, a column for each of their fields. Included once for each SIMD target.
#if defined(KARST_TRACE_WAVE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_INL_H
#undef KARST_TRACE_WAVE_INL_H
#else
#define KARST_TRACE_WAVE_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

#include "trace/tree/accel.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using IntTag = hn::CappedTag<std::int32_t, 16>;
using FloatTag = hn::RebindToFloat<IntTag>;
using Ints = hn::Vec<IntTag>;
using Floats = hn::Vec<FloatTag>;
using IntMask = hn::Mask<IntTag>;

inline constexpr int lanes = static_cast<int>(hn::MaxLanes(IntTag()));
/// Rays join the wave this many at a time: one 8x8 tile of camera rays.
inline constexpr int group_size = 64;
/// Enough rays to hide the latency of the lookups, and few enough to stay in the first-level cache.
inline constexpr int wave_capacity = 128;

/// For each byte, the positions of its set bits.
inline constexpr auto set_bits = [] {
    std::array<std::array<std::uint8_t, 8>, 256> positions{};
    for (int byte = 0; byte < 256; ++byte) {
        for (int bit = 0, count = 0; bit < 8; ++bit) {
            if ((byte >> bit & 1) != 0) positions[byte][count++] = static_cast<std::uint8_t>(bit);
        }
    }
    return positions;
}();

HWY_INLINE Ints all(int value) {
    return hn::Set(IntTag(), value);
}

HWY_INLINE Floats all(float value) {
    return hn::Set(FloatTag(), value);
}

HWY_INLINE Ints ones_where(hn::Mask<FloatTag> mask) {
    return hn::VecFromMask(IntTag(), hn::RebindMask(IntTag(), mask));
}

/// For values from 0 to 2^31. Highway's own conversion spends three more operations on saturating.
HWY_INLINE Ints truncate(Floats v) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    return Ints{_mm512_cvttps_epi32(v.raw)};
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
    return Ints{_mm256_cvttps_epi32(v.raw)};
#else
    return hn::ConvertTo(IntTag(), v);
#endif
}

/// Moves the chosen lanes of vectors to their front. It stands in for Highway's `Compress`, for which
/// GCC copies a table to the stack at every call.
class Packer {
public:
    HWY_INLINE explicit Packer(IntMask chosen)
        : order_(hn::IndicesFromVec(IntTag(), order_of(chosen))),
          count_(static_cast<int>(hn::CountTrue(IntTag(), chosen))) {}

    [[nodiscard]] HWY_INLINE Ints operator()(Ints v) const { return hn::TableLookupLanes(v, order_); }
    [[nodiscard]] HWY_INLINE int count() const { return count_; }

private:
    static HWY_INLINE Ints order_of(IntMask chosen) {
        if constexpr (lanes > 8) return hn::Compress(hn::Iota(IntTag(), 0), chosen);
        std::array<std::uint8_t, 8> bits{};
        hn::StoreMaskBits(IntTag(), chosen, bits.data());
        return hn::PromoteTo(IntTag(),
                             hn::LoadU(hn::Rebind<std::uint8_t, IntTag>(), set_bits[bits[0]].data()));
    }

    decltype(hn::IndicesFromVec(IntTag(), Ints())) order_;
    int count_;
};

/// Integers or floats, with room to store a whole vector at the last one.
template <int Capacity>
class Column {
public:
    [[nodiscard]] HWY_INLINE Ints ints(int i) const { return hn::LoadU(IntTag(), &words_[i]); }
    [[nodiscard]] HWY_INLINE Floats floats(int i) const { return hn::BitCast(FloatTag(), ints(i)); }
    HWY_INLINE void store(int i, Ints v) { hn::StoreU(v, IntTag(), &words_[i]); }
    HWY_INLINE void store(int i, Floats v) { store(i, hn::BitCast(IntTag(), v)); }
    HWY_INLINE std::int32_t& operator[](int i) { return words_[i]; }
    HWY_INLINE std::int32_t operator[](int i) const { return words_[i]; }

private:
    alignas(64) std::array<std::int32_t, Capacity + 16> words_;
};

/// The fields are those of `Walk`, in the mirrored grid.
struct Wave {
    using Field = Column<wave_capacity>;

    std::array<Field, 3> cell, start, fraction, inverse;
    std::array<Field, 3> direction;  ///< Negative where the axis is mirrored.
    Field limit, skipped, distance, axis, ray;
    /// All ones or zero, as the last step left them. A ray that is not going stands still.
    Field blocked, going;
    int size = 0;

    /// All ones where axis `a` is mirrored.
    [[nodiscard]] HWY_INLINE Ints backward(int a, int lane) const {
        return hn::BroadcastSignBit(direction[a].ints(lane));
    }

    /// The `Face` by which rays enter voxels along `entry_axis`.
    [[nodiscard]] HWY_INLINE Ints face(int lane, Ints entry_axis) const {
        Ints face = entry_axis + entry_axis;
        for (int a = 0; a < 3; ++a) face = face - hn::IfThenElseZero(entry_axis == all(a), backward(a, lane));
        return face;
    }

    /// Visits the fields that last from one step to the next.
    template <class Visit>
    HWY_INLINE void for_each_column(Visit visit) {
        for (int a = 0; a < 3; ++a) {
            visit(cell[a]);
            visit(start[a]);
            visit(fraction[a]);
            visit(inverse[a]);
            visit(direction[a]);
        }
        visit(limit);
        visit(skipped);
        visit(distance);
        visit(axis);
        visit(ray);
    }

    /// Packs the chosen rays of the vector at `from` together at `to`, which is not after it.
    /// Returns where they end.
    HWY_INLINE int keep(int from, IntMask chosen, int to) {
        const Packer pack(chosen);
        if (pack.count() == 0 || (pack.count() == lanes && from == to)) return to + pack.count();
        for_each_column([&](Field& field) { field.store(to, pack(field.ints(from))); });
        return to + pack.count();
    }

    /// Fills a vector with rays that look at voxel 0 and never move.
    void pad(int lane) {
        for_each_column([&](Field& field) { field.store(lane, all(0)); });
    }
};

/// An acceleration structure's constants, as the lanes need them.
struct Grid {
    const std::int32_t* words;
    int grid, grid_shift, cell_shift;
    bool has_levels;
    Ints last_voxel;

    explicit Grid(const Accel& accel)
        : words(accel.words.data()),
          grid(accel.grid),
          grid_shift(accel.grid_shift),
          cell_shift(accel.cell_shift),
          has_levels(accel.has_levels),
          last_voxel(all(accel.side() - 1)) {}

    [[nodiscard]] HWY_INLINE Ints load(Ints index) const { return hn::GatherIndex(IntTag(), words, index); }
};

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
