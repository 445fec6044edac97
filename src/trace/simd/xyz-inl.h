// A position in one vector, on every target that has four lanes. Included once for each SIMD target.
#if defined(KARST_TRACE_XYZ_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_XYZ_INL_H
#undef KARST_TRACE_XYZ_INL_H
#else
#define KARST_TRACE_XYZ_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <glm/vec3.hpp>

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The lanes are x, y, z and z again.
using CornerTag = hn::FixedTag<std::int32_t, 4>;
using PointTag = hn::FixedTag<float, 4>;
using Corner = hn::Vec<CornerTag>;
using Point = hn::Vec<PointTag>;

HWY_INLINE Corner each(int value) {
    return hn::Set(CornerTag(), value);
}
HWY_INLINE Point each(float value) {
    return hn::Set(PointTag(), value);
}

template <class T>
HWY_INLINE auto in_lanes(glm::vec<3, T> v) {
    const hn::FixedTag<T, 4> tag;
    return hn::ConcatLowerLower(tag, hn::Set(tag, v.z),
                                hn::InterleaveLower(tag, hn::Set(tag, v.x), hn::Set(tag, v.y)));
}

HWY_INLINE glm::ivec3 apart(Corner corner) {
    return {hn::GetLane(corner), hn::ExtractLane(corner, 1), hn::ExtractLane(corner, 2)};
}

HWY_INLINE bool any_above(Corner a, Corner b) {
    return !hn::AllFalse(CornerTag(), a > b);
}

/// As `truncate` in "wave-inl.h", whose vectors may have these types or wider ones.
HWY_INLINE Corner whole_part(Point p) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
    return Corner{_mm_cvttps_epi32(p.raw)};
#else
    return hn::ConvertTo(CornerTag(), p);
#endif
}

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
#endif
