#pragma once

#include <algorithm>
#include <span>

#include "karst/voxel/models.h"

namespace karst {

/// A set of instances that is cheap to add to, for those that move in every frame. Ids are appended, and
/// repeats are weeded out only when the list has doubled. Instances that `models` no longer has are weeded
/// out too.
class InstanceSet {
public:
    explicit InstanceSet(const Models& models) : models_(&models) {}

    void add(InstanceId id) { add({&id, 1}); }
    void add(std::span<const InstanceId> ids) {
        ids_.insert(ids_.end(), ids.begin(), ids.end());
        if (ids_.size() < 2 * weeded_size_ + 4096) return;
        sort();
        std::erase_if(ids_, [&](InstanceId id) { return !models_->instances().contains(id); });
        weeded_size_ = ids_.size();
    }

    [[nodiscard]] bool empty() const { return ids_.empty(); }
    /// In no order, and perhaps with repeats.
    [[nodiscard]] std::span<const InstanceId> unsorted() const { return ids_; }
    /// Each once, in order, and leaves the set empty. Some may have been removed since they were added.
    [[nodiscard]] std::vector<InstanceId> take() {
        sort();
        std::vector<InstanceId> taken = ids_;
        clear();
        return taken;
    }
    void clear() {
        ids_.clear();
        weeded_size_ = 0;
    }

private:
    void sort() {
        std::ranges::sort(ids_);
        ids_.erase(std::ranges::unique(ids_).begin(), ids_.end());
    }

    const Models* models_;
    std::vector<InstanceId> ids_;
    std::size_t weeded_size_ = 0;
};

}  // namespace karst
