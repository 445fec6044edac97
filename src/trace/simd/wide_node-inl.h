// Tests a ray against the eight boxes of a wide node, a box to a lane. Included once for each SIMD target.
#if defined(KARST_TRACE_WIDE_NODE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WIDE_NODE_INL_H
#undef KARST_TRACE_WIDE_NODE_INL_H
#else
#define KARST_TRACE_WIDE_NODE_INL_H
#endif

#include <limits>

#include "trace/models/wide_bvh.h"
#include "trace/simd/wave-inl.h"
#include "trace/walk.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

using ChildTag = hn::CappedTag<float, WideBvh::width>;
using LinkTag = hn::RebindToSigned<ChildTag>;
using Distances = hn::Vec<ChildTag>;
inline constexpr int child_lanes = static_cast<int>(hn::MaxLanes(ChildTag()));
/// The distance to a box that a ray does not meet.
inline constexpr float box_missed = std::numeric_limits<float>::infinity();

/// A ray in the hierarchy, from its anchor.
struct alignas(64) Searcher {
    glm::vec3 origin, direction, inverse;
    float margin;  // Widens the slabs, for the rounding of the origin.
    float limit;
    std::int32_t link;  // Where it is.
    int top, octant;
};

/// A ray at a node, with a value for each child.
struct alignas(32) NodeVisit {
    std::array<WideBvh::Row, 3> to_middle, speed;  // Along the normals of the slabs.
    WideBvh::Row entries;                          // Where the ray enters each box, or `box_missed`.
    Searcher* ray;
    const WideBvh::Node* node;
};

HWY_INLINE auto lane_order(const std::uint8_t* order) {
    return hn::PromoteTo(LinkTag(), hn::LoadU(hn::Rebind<std::uint8_t, LinkTag>(), order));
}

HWY_INLINE unsigned bits_of_children(hn::Mask<ChildTag> mask) {
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(ChildTag(), mask, bits.data());
    return bits[0];
}

/// Sets the `entries` of a node that is not turned.
HWY_INLINE void enter_upright(NodeVisit& visit) {
    const ChildTag tag;
    const Searcher& ray = *visit.ray;
    for (int first = 0; first < WideBvh::width; first += child_lanes) {
        Distances enter = hn::Zero(tag);
        Distances leave = hn::Set(tag, ray.limit);
        for (int a = 0; a < 3; ++a) {
            const Distances inverse = hn::Set(tag, ray.inverse[a]);
            const Distances to_middle =
                hn::Load(tag, &visit.node->middle[a][first]) - hn::Set(tag, ray.origin[a]);
            const Distances half =
                hn::Load(tag, &visit.node->half_thickness[a][first]) + hn::Set(tag, ray.margin);
            const Distances within = half * hn::Abs(inverse);
            enter = hn::Max(enter, hn::MulSub(to_middle, inverse, within));
            leave = hn::Min(leave, hn::MulAdd(to_middle, inverse, within));
        }
        hn::Store(hn::IfThenElse(enter <= leave, enter, hn::Set(tag, box_missed)), tag,
                  &visit.entries[first]);
    }
}

/// Measures a ray along the normals of a turned node, for `enter_turned`.
HWY_INLINE void project(NodeVisit& visit) {
    const ChildTag tag;
    const Searcher& ray = *visit.ray;
    const WideBvh::Node& node = *visit.node;
    for (int first = 0; first < WideBvh::width; first += child_lanes) {
        for (int s = 0; s < 3; ++s) {
            Distances to_middle = hn::Load(tag, &node.middle[s][first]);
            Distances speed = hn::Zero(tag);
            for (int a = 0; a < 3; ++a) {
                const Distances normal = hn::Load(tag, &node.normal[s][a][first]);
                to_middle = hn::NegMulAdd(normal, hn::Set(tag, ray.origin[a]), to_middle);
                speed = hn::MulAdd(normal, hn::Set(tag, ray.direction[a]), speed);
            }
            hn::Store(to_middle, tag, &visit.to_middle[s][first]);
            hn::Store(speed, tag, &visit.speed[s][first]);
        }
    }
}

HWY_INLINE void enter_turned(NodeVisit& visit) {
    const ChildTag tag;
    for (int first = 0; first < WideBvh::width; first += child_lanes) {
        std::array<Distances, 3> slowness;
        for (int s = 0; s < 3; ++s)
            slowness[s] = hn::Set(tag, 1.0f) /
                          hn::Max(hn::Abs(hn::Load(tag, &visit.speed[s][first])), hn::Set(tag, min_speed));
        Distances enter = hn::Zero(tag);
        Distances leave = hn::Set(tag, visit.ray->limit);
        for (int s = 0; s < 3; ++s) {
            const Distances sign = hn::And(hn::Load(tag, &visit.speed[s][first]), hn::SignBit(tag));
            const Distances ahead = hn::Xor(hn::Load(tag, &visit.to_middle[s][first]), sign);
            const Distances half =
                hn::Load(tag, &visit.node->half_thickness[s][first]) + hn::Set(tag, visit.ray->margin);
            enter = hn::Max(enter, (ahead - half) * slowness[s]);
            leave = hn::Min(leave, (ahead + half) * slowness[s]);
        }
        hn::Store(hn::IfThenElse(enter <= leave, enter, hn::Set(tag, box_missed)), tag,
                  &visit.entries[first]);
    }
}

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
