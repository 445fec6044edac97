// Refines greedily, from nothing towards full detail, so that the cells end up looking about equally large.
#include "gpu/scene/detail_plan.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gpu/scene/geometry.h"
#include "trace/models/model_layer.h"

namespace karst::gpu {

int DetailPlan::add(int parent, int level, double distance) {
    if (parent != no_parent) ++versions_[parent].children;
    // The added width keeps the chunk that holds the eye from taking all of a small budget.
    versions_.push_back({parent, std::ldexp(distance + chunk_side, -level)});
    return static_cast<int>(versions_.size()) - 1;
}

std::size_t DetailPlan::choose(std::size_t room) {
    if (order_.size() != versions_.size()) {
        order_.resize(versions_.size());
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::stable_sort(order_, {}, [&](int number) { return versions_[number].rank; });
    }
    std::size_t used = 0;
    for (const int number : order_) {
        Version& version = versions_[number];
        Version* const parent = version.parent == no_parent ? nullptr : &versions_[version.parent];
        version.taken = false;
        version.taken_children = 0;
        if (parent != nullptr && !parent->taken) continue;
        const bool is_last = parent != nullptr && parent->taken_children + 1 == parent->children;
        const std::size_t after = used + version.size - (is_last ? parent->size : 0);
        if (after > room) continue;
        used = after;
        version.taken = true;
        if (parent != nullptr) ++parent->taken_children;
    }
    return used;
}

int DetailPlan::finest_taken(int version) const {
    while (version != no_parent && !versions_[version].taken) version = versions_[version].parent;
    return version;
}

std::vector<int> DetailPlan::needed() const {
    std::vector<int> numbers;
    for (const int number : order_) {
        const Version& version = versions_[number];
        if (version.taken && (version.children == 0 || version.taken_children < version.children))
            numbers.push_back(number);
    }
    return numbers;
}

Eyes eyes_in(const Snapshot& voxels, glm::dvec3 eye) {
    Eyes eyes{{&accel_of(voxels), eye}};
    if (model_layer_of(voxels) == nullptr) return eyes;
    for (const ModelLayer::Part& part : model_layer_of(voxels)->parts()) {
        const glm::dvec3 local = part.inverse_axes * (eye - part.placed.origin);
        glm::dvec3& nearest = eyes.try_emplace(part.accel, local).first->second;
        if (distance_to(part.accel->bounds(), local) < distance_to(part.accel->bounds(), nearest))
            nearest = local;
    }
    return eyes;
}

bool have_moved(const Eyes& before, const Eyes& now) {
    return !std::ranges::equal(before, now, [](const auto& old, const auto& eye) {
        // From afar, it takes a longer way to make a difference.
        const double slack = chunk_side / 2.0 + distance_to(eye.first->bounds(), eye.second) / 4;
        return old.first == eye.first && glm::distance(old.second, eye.second) <= slack;
    });
}

}  // namespace karst::gpu
