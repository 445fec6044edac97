// Finds the cells that stop a ray in glass or water, in the form that `free_box` takes: a bit for each of 32
// children, which is clear only if that child is all of the ray's material. Included once for each SIMD
// target.
#if defined(KARST_TRACE_UNLIKE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_UNLIKE_INL_H
#undef KARST_TRACE_UNLIKE_INL_H
#else
#define KARST_TRACE_UNLIKE_INL_H
#endif

#include <array>
#include <cstdint>

#include "trace/simd/lanes-inl.h"
#include "trace/tree/leaf_materials.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// For the half of a node that holds child `index`, whose word is at `own`.
HWY_INLINE std::int32_t unlike_in_node(const std::int32_t* own, int index) {
    const std::int32_t* const half = own - (index & 31);
    unsigned alike = 0;
    for (int i = 0; i < 32; i += lanes) alike |= bits_of(hn::LoadU(IntTag(), half + i) == all(*own)) << i;
    return static_cast<std::int32_t>(~alike);
}

#if HWY_TARGET != HWY_SCALAR
/// Where the 16 palette indices of a leaf's layer are, among the 16 bytes that end with them.
struct LayerFields {
    std::array<std::uint8_t, 16> byte, mask;
    int repeater;  ///< Times an index, it fills a byte with that index.
};

/// For indices of 1, 2, 4 and 8 bits.
inline constexpr auto layer_fields = [] {
    std::array<LayerFields, 4> layouts{};
    for (int width_log2 = 0; width_log2 < 4; ++width_log2) {
        const int ones = (1 << (1 << width_log2)) - 1;
        layouts[width_log2].repeater = 0xFF / ones;
        for (int i = 0; i < 16; ++i) {
            const int bit = 128 - ((16 - i) << width_log2);
            layouts[width_log2].byte[i] = static_cast<std::uint8_t>(bit / 8);
            layouts[width_log2].mask[i] = static_cast<std::uint8_t>(ones << bit % 8);
        }
    }
    return layouts;
}();

/// For the half of a leaf that holds `voxel`. Indices of 16 bits are rare, and all count as unlike.
HWY_INLINE std::int32_t unlike_in_leaf(const LeafMaterials& leaf, int voxel) {
    if (leaf.width_log2() > 3) return -1;
    const hn::FixedTag<std::uint8_t, 16> tag;
    const LayerFields& fields = layer_fields[leaf.width_log2()];
    const auto own = hn::Set(tag, static_cast<std::uint8_t>(leaf.palette_index(voxel) * fields.repeater));
    const auto alike_in = [&](int layer) {
        // The bytes before a layer are always part of the tree, while those after it may not be.
        const auto bytes = hn::LoadU(tag, leaf.bytes() + ((2 * layer + 2) << leaf.width_log2()) - 16);
        const auto spread = hn::TableLookupBytes(bytes ^ own, hn::LoadU(tag, fields.byte.data()));
        std::array<std::uint8_t, 8> bits{};
        hn::StoreMaskBits(tag, (spread & hn::LoadU(tag, fields.mask.data())) == hn::Zero(tag), bits.data());
        return bits[0] | static_cast<unsigned>(bits[1]) << 8;
    };
    const int first_layer = voxel >> 4 & 2;
    return static_cast<std::int32_t>(~(alike_in(first_layer) | alike_in(first_layer + 1) << 16));
}
#else
/// With no vectors, a ray crosses a leaf voxel by voxel.
HWY_INLINE std::int32_t unlike_in_leaf(const LeafMaterials& /*leaf*/, int /*voxel*/) {
    return -1;
}
#endif

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
