// Walks down the light tree. A node's children are weighed in SIMD lanes, and a batch of receivers goes down
// a level at a time, so that the processor overlaps their divisions and loads. These are plain loops, which
// Highway compiles once for each SIMD target.
#include "render/lights/emitter_tree.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/lights/emitter_descent.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {
namespace {

constexpr int arity = EmitterNode::arity;

/// Each child's power times bounds on both cosines, over its squared distance. It is zero only if no light
/// can arrive.
HWY_INLINE void weigh_children(const EmitterNode& node, glm::vec3 point, glm::vec3 normal,
                               EmitterNode::Lanes& weights) {
    const float all_round = glm::dot(normal, normal) == 0 ? 1 : 0;
#pragma GCC unroll 1  // Unrolled, it would not be vectorised.
    for (int i = 0; i < arity; ++i) {
        float squared = 0;
        float facing = 0;
        float above = 0;
        const auto add_axis = [&](int a, float place, float up) {
            const float to_low = node.low[a][i] - place;
            const float to_high = node.high[a][i] - place;
            squared += to_low * to_low + to_high * to_high;
            facing += node.backward_power[a][i] * std::max(to_high, 0.0f) -
                      node.forward_power[a][i] * std::min(to_low, 0.0f);
            above += std::max(up * to_high, up * to_low);
        };
        add_axis(0, point.x, normal.x);
        add_axis(1, point.y, normal.y);
        add_axis(2, point.z, normal.z);
        constexpr float least = 1e-30f;  // A child with no faces may be at the very point.
        weights[i] =
            facing * std::max(above + all_round * std::sqrt(squared), 0.0f) / (squared * squared + least);
    }
}

/// The sums of the weights before each child, and then of all.
HWY_INLINE std::array<float, arity + 1> running_totals(const EmitterNode::Lanes& weights) {
    std::array<float, arity + 1> starts;
    starts[0] = 0;
    for (int i = 0; i < arity; ++i) starts[i + 1] = starts[i] + weights[i];
    return starts;
}

/// Moves on to one child, and returns whether that is a node.
HWY_INLINE bool choose_child(const EmitterNode& node, const EmitterNode::Lanes& weights,
                             EmitterDescent& descent) {
    const std::array starts = running_totals(weights);
    const double place = descent.choice * starts[arity];
    int child = 0;
    for (int i = 1; i < arity; ++i) child += place >= starts[i] ? 1 : 0;
    // From very far away distances overflow, and the total is not a number.
    if (weights[child] <= 0 || std::isnan(starts[arity])) {
        descent.chance = 0;
        descent.place = 0;
        return false;
    }
    // What is left of the number chooses among the child's own.
    descent.choice = std::min((place - starts[child]) / weights[child], 1 - 1e-15);
    descent.chance *= weights[child] / starts[arity];
    const std::uint32_t below = node.below[child];
    descent.place = below + (below == 0 ? 1 : 0) * node.first[child];
    return below != 0;
}

HWY_FLATTEN void descend_all(const EmitterNode* nodes, EmitterDescent* descents, int count) {
    std::array<int, batch_capacity> going;
    std::array<EmitterNode::Lanes, batch_capacity> weights;
    for (int i = 0; i < count; ++i) going[i] = i;
    while (count > 0) {
        for (int i = 0; i < count; ++i) {
            const EmitterDescent& descent = descents[going[i]];
            weigh_children(nodes[descent.place], descent.point, descent.normal, weights[i]);
        }
        int kept = 0;
        for (int i = 0; i < count; ++i) {
            EmitterDescent& descent = descents[going[i]];
            going[kept] = going[i];
            kept += choose_child(nodes[descent.place], weights[i], descent) ? 1 : 0;
        }
        count = kept;
    }
}

HWY_FLATTEN float retrace(const EmitterNode* nodes, glm::vec3 point, glm::vec3 normal, std::uint32_t leaf) {
    float chance = 1;
    for (const EmitterNode* node = nodes;;) {
        EmitterNode::Lanes weights;
        weigh_children(*node, point, normal, weights);
        const float total = running_totals(weights)[arity];
        int child = 0;
        for (int i = 1; i < arity; ++i) child += leaf >= node->first[i] ? 1 : 0;
        if (weights[child] <= 0 || std::isnan(total)) return 0;
        chance *= weights[child] / total;
        if (node->below[child] == 0) return chance;
        node = &nodes[node->below[child]];
    }
}

}  // namespace
}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst {

HWY_EXPORT(descend_all);
HWY_EXPORT(retrace);

void descend_to_leaves(const EmitterNode* nodes, std::span<EmitterDescent> descents) {
    assert(descents.size() <= batch_capacity);
    HWY_DYNAMIC_DISPATCH(descend_all)(nodes, descents.data(), static_cast<int>(descents.size()));
}

float chance_of_leaf(const EmitterNode* nodes, glm::vec3 point, glm::vec3 normal, std::uint32_t leaf) {
    return HWY_DYNAMIC_DISPATCH(retrace)(nodes, point, normal, leaf);
}

}  // namespace karst
#endif
