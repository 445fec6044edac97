// Vectors of 32-bit lanes, and the operations on them that Highway lacks or does slowly. Included once for
// each SIMD target.
#if defined(KARST_TRACE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_LANES_INL_H
#undef KARST_TRACE_LANES_INL_H
#else
#define KARST_TRACE_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using IntTag = hn::CappedTag<std::int32_t, 16>;
using FloatTag = hn::RebindToFloat<IntTag>;
using Ints = hn::Vec<IntTag>;
using Floats = hn::Vec<FloatTag>;
using IntMask = hn::Mask<IntTag>;

inline constexpr int lanes = static_cast<int>(hn::MaxLanes(IntTag()));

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

HWY_INLINE Ints ones_if(IntMask mask) {
    return hn::VecFromMask(IntTag(), mask);
}

HWY_INLINE IntMask for_ints(hn::Mask<FloatTag> mask) {
    return hn::RebindMask(IntTag(), mask);
}

HWY_INLINE hn::Mask<FloatTag> for_floats(IntMask mask) {
    return hn::RebindMask(FloatTag(), mask);
}

/// As `IfThenElse`. Processors blend whole floats faster than they blend the bytes of integers.
HWY_INLINE Ints choose(IntMask mask, Ints yes, Ints no) {
    return hn::BitCast(IntTag(), hn::IfThenElse(for_floats(mask), hn::BitCast(FloatTag(), yes),
                                                hn::BitCast(FloatTag(), no)));
}

/// The vector of `value(i)` for each lane i. It is meant for values that are loaded from memory.
template <class Value>
HWY_INLINE Ints from_each(Value value) {
#if HWY_TARGET == HWY_AVX2
    // Loads that broadcast, and blends, leave the shuffle units to the work around them.
    const auto two = [&](int i) {
        return _mm256_blend_epi32(all(value(i)).raw, all(value(i + 1)).raw, 0xAA);
    };
    const auto four = [&](int i) { return _mm256_blend_epi32(two(i), two(i + 2), 0xCC); };
    return Ints{_mm256_blend_epi32(four(0), four(4), 0xF0)};
#else
    std::array<std::int32_t, lanes> values;
    for (int i = 0; i < lanes; ++i) values[i] = value(i);
    return hn::LoadU(IntTag(), values.data());
#endif
}

/// The words at a vector's worth of indices. AVX2's own gather takes twice as long as this on a Zen 2.
HWY_INLINE Ints gather(const std::int32_t* words, const std::int32_t* indices) {
#if HWY_TARGET == HWY_AVX2
    return from_each([&](int i) { return words[indices[i]]; });
#else
    return hn::GatherIndex(IntTag(), words, hn::LoadU(IntTag(), indices));
#endif
}

/// The lanes of a vector, in memory.
HWY_INLINE std::array<std::int32_t, lanes> spilled(Ints v) {
    std::array<std::int32_t, lanes> values;
    hn::StoreU(v, IntTag(), values.data());
    return values;
}

/// The lanes that hold a ray, in the vector at `lane` of a column of `size`.
HWY_INLINE IntMask present(int lane, int size) {
    return hn::Iota(IntTag(), 0) < all(size - lane);
}

/// A bit for each lane.
HWY_INLINE unsigned bits_of(IntMask mask) {
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(IntTag(), mask, bits.data());
    return bits[0] | static_cast<unsigned>(bits[1]) << 8;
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
        return hn::PromoteTo(IntTag(),
                             hn::LoadU(hn::Rebind<std::uint8_t, IntTag>(), set_bits[bits_of(chosen)].data()));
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
    HWY_INLINE const std::int32_t& operator[](int i) const { return words_[i]; }

private:
    alignas(64) std::array<std::int32_t, Capacity + 16> words_;
};

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
