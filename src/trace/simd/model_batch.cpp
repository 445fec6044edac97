// Traces batches of rays against placed models, with SIMD. A ray takes a slot and searches the wide hierarchy
// until it meets a model's box. It is then taken into that model's space, and walks there in a wave with rays
// in other models. After a hit or a miss it goes back to its search, until nothing nearer is left.
#include "trace/simd/batch.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <memory>

#include "trace/models/model_layer.h"
#include "trace/shapes/block_shapes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trace/simd/model_batch.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "trace/simd/wave_start-inl.h"
#include "trace/simd/wavefront-inl.h"
#include "trace/simd/wide_search-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {
namespace {

class ModelBatch {
public:
    using Grid = LaneGrids;

    /// The indices of the rays that cannot go in lanes, or that come to a wet voxel or to any of a smooth
    /// model, are added to `left_over`.
    ModelBatch(const Snapshot& voxels, std::span<const Ray> rays, Answers answers,
               std::vector<int>& left_over)
        : models_(*model_layer_of(voxels)),
          hierarchy_(models_.wide_hierarchy()),
          shapes_(BlockShapes::any_in(shapes_of(voxels)) ? shapes_of(voxels) : nullptr),
          rays_(rays),
          answers_(answers),
          left_over_(left_over),
          search_(hierarchy_, static_cast<int>(std::min<std::size_t>(rays.size(), wave_target))),
          front_(*this, shapes_ != nullptr ? &shapes_->packed() : nullptr) {}

    void run() {
        for (;;) {
            search_.resume(walked_.slots, walked_.size);
            walked_.size = 0;
            start_rays();
            const bool searching = search_.is_searching();
            if (search_.at_item.size >= (searching ? group_size / 4 : 1)) {
                enter_models();
            } else if (searching && front_.wave.size < fewest_walking) {
                search_.visit_nodes();
            } else if (front_.wave.size > 0) {
                front_.advance();
            } else {
                return;
            }
        }
    }

    [[nodiscard]] HWY_INLINE Grid grid_of(const Wave::Field& slots, int count) {
        return {grids_.data(), slots, count, columns_};
    }

    HWY_INLINE void drop(Ints slots, IntMask missed) {
        const Packer pack(missed);
        walked_.slots.store(walked_.size, pack(slots));
        walked_.size += pack.count();
    }

    HWY_NOINLINE void report(HitQueue& queue) {
        if (answers_.hits != nullptr || any_wet_) queue.look_up_materials(grid_of(queue.ray, queue.size));
        for (int i = 0, count = queue.size; i < count; ++i) {
            const int slot = queue.ray[i];
            const Flight& flight = flights_[slot];
            const auto distance =
                static_cast<float>(std::min(queue.distance_of(i) * scale_along(slot), 1e38));
            walked_.push_if(true, slot);
            if (distance >= search_.limit(slot)) continue;
            if (queue.is_wet(i) || grids_[slot].accel->is_smooth) {
                left_over_.push_back(flight.ray);
                search_.shorten(slot, -1);
                continue;
            }
            if (answers_.hits == nullptr) {
                answers_.blocked[flight.ray] = 1;
                search_.shorten(slot, -1);
                continue;
            }
            Hit& hit = answers_.hits[flight.ray];
            queue.describe(i, grids_[slot].accel->origin, hit);
            hit.distance = distance;
            hit.model = search_.item(slot) + 1;
            search_.shorten(slot, distance);
        }
    }

private:
    // The wave waits for this many rays, while others are still searching.
    static constexpr int fewest_walking = 48;

    /// The ray in a slot.
    struct Flight {
        glm::dvec3 origin, direction;  // In the world.
        float inverse_length;          // Of the direction.
        int ray;
    };

    /// The world's voxels for each of a model's, along a ray.
    [[nodiscard]] double scale_along(int slot) const {
        const glm::dvec3 direction = flights_[slot].direction;
        const glm::dvec3 turned = models_.parts()[search_.item(slot)].inverse_axes * direction;
        return std::sqrt(glm::dot(direction, direction) / glm::dot(turned, turned));
    }

    /// Gives the idle slots to the next rays.
    HWY_NOINLINE void start_rays() {
        const glm::dvec3 anchor = hierarchy_.anchor();
        const bool usable = !hierarchy_.nodes().empty();
        for (; search_.idle.size > 0 && next_ < std::ssize(rays_); ++next_) {
            const Ray& ray = rays_[next_];
            const glm::dvec3 origin = ray.origin - anchor;
            const bool in_range = glm::dot(origin, origin) < WideBvh::range * WideBvh::range;
            if (ray.model != 0 || !usable || !in_range) {
                left_over_.push_back(next_);
                continue;
            }
            if (!valid(ray) || (answers_.hits == nullptr && answers_.blocked[next_] != 0)) continue;
            const int slot = search_.idle.slots[--search_.idle.size];
            const float inverse_length = 1 / glm::length(ray.direction);
            flights_[slot] = {ray.origin, ray.direction, inverse_length, next_};
            const float limit = answers_.hits != nullptr
                                    ? std::min(answers_.hits[next_].distance, ray.max_distance)
                                    : ray.max_distance;
            search_.start(slot, origin, ray.direction * inverse_length, limit);
        }
    }

    /// Takes a group of the rays that have met a model's box into that model's space, and into the wave.
    HWY_NOINLINE void enter_models() {
        SlotQueue& waiting = search_.at_item;
        const int count = std::min(waiting.size, group_size);
        waiting.size -= count;
        Wave& wave = front_.wave;
        for (int i = 0; i < count; ++i) {
            const ModelLayer::Part& part = models_.parts()[search_.item(waiting.slots[waiting.size + i])];
            hwy::Prefetch(&part.placed.origin);
            hwy::Prefetch(&part.inverse_axes[1]);
            hwy::Prefetch(&part.accel);
        }
        Arrivals arrivals;
        for (int i = 0; i < count; ++i) {
            const int slot = waiting.slots[waiting.size + i];
            const ModelLayer::Part& part = models_.parts()[search_.item(slot)];
            const Accel& accel = *part.accel;
            any_wet_ = any_wet_ || accel.is_wet;
            const Flight& flight = flights_[slot];
            glm::dvec3 turned = part.inverse_axes * flight.direction;
            // This bound on its length needs no root. A hit beyond the true limit is dropped in `report`.
            const double reach = 1.00001 * (std::abs(turned.x) + std::abs(turned.y) + std::abs(turned.z));
            if (reach < 1e-14 || reach > 1e14) [[unlikely]]
                turned /= reach;
            const float limit = search_.limit(slot) * static_cast<float>(reach * flight.inverse_length);
            arrivals.set(
                i, part.inverse_axes * (flight.origin - part.placed.origin) - glm::dvec3(accel.origin.vec()),
                turned, limit);
            extents_.set(i, accel.low, accel.high, accel.side());
            grids_[slot] = {
                &accel, &accel.words[accel.grid], accel.grid_shift, accel.cell_shift,
                shapes_ != nullptr && !accel.is_smooth ? shapes_->packed_table(&part.placed) : PackedTable()};
            wave.ray[wave.size + i] = slot;
        }
        arrivals.pad(count);
        add_arrivals(arrivals, count, extents_, false, wave,
                     [&](Ints slots, IntMask missed) { drop(slots, missed); });
    }

    const ModelLayer& models_;
    const WideBvh& hierarchy_;
    const BlockShapes* shapes_;
    std::span<const Ray> rays_;
    Answers answers_;
    std::vector<int>& left_over_;
    int next_ = 0;
    bool any_wet_ = false;  // Among the models that rays have entered.

    WideSearch search_;
    std::array<Flight, wave_target> flights_;
    std::array<ModelGrid, wave_target> grids_;
    LaneGrids::Columns columns_;
    Extents extents_{glm::ivec3(0), glm::ivec3(0), 1};
    SlotQueue walked_;             // Rays that are done with a model.
    Wavefront<ModelBatch> front_;  // Its rays are numbered by their slots.
};

void answer_among_models(const Snapshot& voxels, std::span<const Ray> rays, Answers answers,
                         std::vector<int>& left_over) {
    std::make_unique<ModelBatch>(voxels, rays, answers, left_over)->run();
}

}  // namespace
}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst {

HWY_EXPORT(answer_among_models);

void trace_among_models(const Snapshot& voxels, std::span<const Ray> rays, Answers answers) {
    // A ray saves about as long as it takes to add this many models to the wide hierarchy. The choice must
    // not depend on whether another batch has built that already, or answers would depend on timing.
    constexpr std::size_t models_per_ray = 16;
    constexpr std::size_t fewest_rays = 16;
    // A model that changes has the nodes above it derived again, which hold about this many boxes.
    constexpr std::size_t models_per_change = 32;
    const ModelLayer& models = *model_layer_of(voxels);
    const std::size_t models_to_add =
        std::min(models.parts().size(), models.changed_parts() * models_per_change);
    const auto trace_alone = [&](std::size_t i) {
        if (answers.hits == nullptr && answers.blocked[i] != 0 && rays[i].model == 0) return;
        const Hit terrain = answers.hits != nullptr ? answers.hits[i] : Hit();
        answers.set(i, models.trace(rays[i], terrain, accel_of(voxels), shapes_of(voxels)));
    };
    if (rays.size() < fewest_rays || rays.size() * models_per_ray < models_to_add || models.parts().empty()) {
        for (std::size_t i = 0; i < rays.size(); ++i) trace_alone(i);
        return;
    }
    // NOLINTNEXTLINE(misc-const-correctness): the dispatched call fills it.
    std::vector<int> left_over;
    HWY_DYNAMIC_DISPATCH(answer_among_models)(voxels, rays, answers, left_over);
    for (const int i : left_over) trace_alone(i);
}

}  // namespace karst
#endif
