// Searches a wide hierarchy for many rays, each with a stack of its own. The rays take turns, a node at a
// time, and are then queued by what they found. So no branch depends on a ray, and the processor overlaps
// their work. Included once for each SIMD target.
#if defined(KARST_TRACE_WIDE_SEARCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WIDE_SEARCH_INL_H
#undef KARST_TRACE_WIDE_SEARCH_INL_H
#else
#define KARST_TRACE_WIDE_SEARCH_INL_H
#endif

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "trace/models/wide_bvh.h"
#include "trace/simd/wave-inl.h"
#include "trace/simd/wide_node-inl.h"
#include "trace/walk.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// Some of the rays in flight, by their slots.
struct SlotQueue {
    Wave::Field slots;
    int size = 0;

    HWY_INLINE void push_if(bool wanted, int slot) {
        slots[size] = slot;
        size += wanted ? 1 : 0;
    }
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one for a whole batch.
class WideSearch {
public:
    /// For up to `wave_target` slots, which start `idle`.
    WideSearch(const WideBvh& hierarchy, int slots)
        : nodes_(hierarchy.nodes().data()),
          root_(hierarchy.root()),
          stack_size_(1 + hierarchy.most_waiting() + WideBvh::width),
          links_(static_cast<std::size_t>(slots) * stack_size_),
          distances_(links_.size()) {
        for (int slot = 0; slot < slots; ++slot) idle.push_if(true, slot);
    }

    /// `origin` is from the hierarchy's anchor, and `direction` is of unit length.
    HWY_INLINE void start(int slot, glm::vec3 origin, glm::vec3 direction, float limit) {
        const float margin = WideBvh::slack * (std::abs(origin.x) + std::abs(origin.y) + std::abs(origin.z));
        const int octant = (direction.x < 0 ? 1 : 0) | (direction.y < 0 ? 2 : 0) | (direction.z < 0 ? 4 : 0);
        const auto inverse = [](float speed) { return 1 / (speed + std::copysign(min_speed, speed)); };
        rays_[slot] = {origin,
                       direction,
                       {inverse(direction.x), inverse(direction.y), inverse(direction.z)},
                       margin,
                       limit,
                       root_,
                       slot * stack_size_ + 1,
                       octant};
        (WideBvh::is_turned(root_) ? at_turned_ : at_upright_).push_if(true, slot);
    }

    [[nodiscard]] bool is_searching() const { return at_upright_.size + at_turned_.size > 0; }

    /// Tests the rays of the longer queue against the children of their nodes.
    HWY_NOINLINE void visit_nodes() {
        if (at_turned_.size > at_upright_.size) {
            visit_all<true>(at_turned_);
        } else {
            visit_all<false>(at_upright_);
        }
    }

    /// Queues rays by the next thing on their stacks. `slots` may be the column of a queue that was just
    /// emptied.
    HWY_INLINE void resume(const Wave::Field& slots, int count) {
        int upright = at_upright_.size;
        int turned = at_turned_.size;
        int items = at_item.size;
        int ended = idle.size;
        const std::int32_t* const links = links_.data();
        for (int i = 0; i < count; ++i) {
            const int slot = slots[i];
            const std::int32_t link = links[--rays_[slot].top];
            rays_[slot].link = link;
            at_upright_.slots[upright] = at_turned_.slots[turned] = at_item.slots[items] = idle.slots[ended] =
                slot;
            const int is_node = link > 0 ? 1 : 0;
            turned += is_node & link;
            upright += is_node & ~link;
            items += link < 0 ? 1 : 0;
            ended += link == 0 ? 1 : 0;
        }
        at_upright_.size = upright;
        at_turned_.size = turned;
        at_item.size = items;
        idle.size = ended;
    }

    /// Lowers a ray's limit, and forgets the boxes beyond it.
    HWY_INLINE void shorten(int slot, float limit) {
        Searcher& ray = rays_[slot];
        ray.limit = limit;
        int kept = slot * stack_size_ + 1;
        for (int i = kept, top = ray.top; i < top; i += child_lanes) {
            const auto distance = hn::LoadU(ChildTag(), &distances_[i]);
            const auto waiting = hn::Iota(LinkTag(), 0) < hn::Set(LinkTag(), top - i);
            kept = push(kept, hn::LoadU(LinkTag(), &links_[i]), distance,
                        bits_of_children(hn::And(hn::RebindMask(ChildTag(), waiting),
                                                 distance <= hn::Set(ChildTag(), limit))));
        }
        ray.top = kept;
    }

    [[nodiscard]] float limit(int slot) const { return rays_[slot].limit; }
    /// The item whose box a ray has last met.
    [[nodiscard]] std::uint32_t item(int slot) const { return ~rays_[slot].link; }

    SlotQueue at_item, idle;

private:
    /// Stacks the lanes whose bits are `chosen` at `top`, and returns the new top.
    HWY_INLINE int push(int top, hn::Vec<LinkTag> links, Distances distances, unsigned chosen) {
        const auto order = lane_order(set_bits[chosen].data());
        hn::StoreU(hn::TableLookupLanes(links, hn::IndicesFromVec(LinkTag(), order)), LinkTag(),
                   &links_[top]);
        hn::StoreU(hn::TableLookupLanes(distances, hn::IndicesFromVec(ChildTag(), order)), ChildTag(),
                   &distances_[top]);
        return top + static_cast<int>(hwy::PopCount(chosen));
    }

    /// Each loop is short enough for the processor to overlap the work of several rays.
    template <bool Turned>
    HWY_INLINE void visit_all(SlotQueue& queue) {
        const int count = std::exchange(queue.size, 0);
        const WideBvh::Node* const nodes = nodes_;
        for (int first = 0; first < count; first += visits_at_once) {
            const int size = std::min(visits_at_once, count - first);
            for (int i = 0; i < size; ++i) {
                NodeVisit& visit = visits_[i];
                visit.ray = &rays_[queue.slots[first + i]];
                visit.node = &nodes[visit.ray->link >> 1];
                if constexpr (Turned) {
                    project(visit);
                } else {
                    enter_upright(visit);
                }
            }
            for (int i = 0; Turned && i < size; ++i) enter_turned(visits_[i]);
            for (int i = 0; i < size; ++i) push_children(visits_[i]);
        }
        resume(queue.slots, count);
    }

    /// Stacks the children that a ray meets, with the nearest on top.
    HWY_INLINE void push_children(const NodeVisit& visit) {
        Searcher& ray = *visit.ray;
        const WideBvh::Node& node = *visit.node;
        const auto& order = node.orders[ray.octant];
        if constexpr (child_lanes == WideBvh::width) {
            const auto indices = lane_order(order.data());
            const auto links = hn::TableLookupLanes(hn::Load(LinkTag(), node.links.data()),
                                                    hn::IndicesFromVec(LinkTag(), indices));
            const Distances entries = hn::TableLookupLanes(hn::Load(ChildTag(), visit.entries.data()),
                                                           hn::IndicesFromVec(ChildTag(), indices));
            ray.top =
                push(ray.top, links, entries, bits_of_children(entries < hn::Set(ChildTag(), box_missed)));
        } else {
            for (const std::uint8_t child : order) {
                links_[ray.top] = node.links[child];
                distances_[ray.top] = visit.entries[child];
                ray.top += visit.entries[child] < box_missed ? 1 : 0;
            }
        }
    }

    // Their visits fit in the first-level cache beside their nodes.
    static constexpr int visits_at_once = 16;

    const WideBvh::Node* nodes_;
    SlotQueue at_upright_, at_turned_;  // Rays at each kind of node.
    std::int32_t root_;
    int stack_size_;
    // The stacks of all slots. Each starts with a link of 0, which ends the search.
    std::vector<std::int32_t> links_;
    std::vector<float> distances_;
    std::array<Searcher, wave_target> rays_;
    std::array<NodeVisit, visits_at_once> visits_;
};

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
