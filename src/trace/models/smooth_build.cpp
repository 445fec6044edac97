// Makes a model's smooth trees with the code that makes those of a whole volume, and keeps each chunk's words
// until all are there.
#include "trace/models/smooth_build.h"

#include <algorithm>
#include <utility>

#include "trace/smooth/smooth_tree.h"

namespace karst {

SmoothBuild::SmoothBuild(std::shared_ptr<const Volume> volume, std::shared_ptr<const BlockTypes> types)
    : volume_(std::move(volume)),
      types_(std::move(types)),
      positions_(smooth_chunks_of(*volume_)),
      words_(positions_.size()) {
    for (const ChunkPos position : positions_) cost_ += cost_of(position);
}

int SmoothBuild::cost_of(ChunkPos position) const {
    const Channel& ids = volume_->chunk(position).ids;
    int cost = 1;
    for (int s = 0; s < 64; ++s) cost += ids.section(s).uniform() ? 0 : 1;
    return cost;
}

std::shared_ptr<const Accel> SmoothBuild::accel() const {
    const std::scoped_lock lock(mutex_);
    return accel_;
}

std::vector<std::size_t> SmoothBuild::missing() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < words_.size(); ++i) {
        if (!words_[i]) indices.push_back(i);
    }
    return indices;
}

void SmoothBuild::make(std::size_t index) {
    Words words = smooth_words_of(*volume_, positions_[index], *types_);
    const std::scoped_lock lock(mutex_);
    if (index < words_.size()) words_[index] = std::move(words);
}

void SmoothBuild::join() {
    std::unique_lock lock(mutex_);
    if (is_done_) return;
    // A copy, so that a frame that asks for `accel` meanwhile does not wait.
    std::vector<std::optional<Words>> words = words_;
    lock.unlock();
    Result<Accel> joined = join_smooth_trees(*volume_, positions_, nullptr, [&](ChunkPos position) {
        return std::move(words[std::ranges::lower_bound(positions_, position) - positions_.begin()])
            .value_or(Words());
    });
    auto accel = joined ? std::make_shared<const Accel>(std::move(*joined)) : nullptr;
    lock.lock();
    if (is_done_) return;
    accel_ = std::move(accel);
    words_.clear();
    is_done_ = true;
}

int SmoothBuild::step() {
    const std::vector<std::size_t> indices = missing();
    if (indices.empty()) {
        join();
        return 1;
    }
    make(indices.front());
    return cost_of(positions_[indices.front()]);
}

void SmoothBuild::finish(JobSystem* jobs) {
    const std::vector<std::size_t> indices = missing();
    parallel_for(jobs, indices.size(), [&](std::size_t i) { make(indices[i]); });
    join();
}

std::shared_ptr<SmoothBuild> SmoothBuilds::of(const PlacedVolume& placed,
                                              const std::shared_ptr<const BlockTypes>& world_types) {
    const std::shared_ptr<const void> materials =
        placed.materials ? std::shared_ptr<const void>(placed.materials) : world_types;
    const std::scoped_lock lock(mutex_);
    for (const Entry& entry : entries_) {
        if (entry.materials.lock() == materials) return entry.build;
    }
    // A copy, since the entry must not keep the world's own alive.
    auto types = placed.materials ? std::make_shared<const BlockTypes>(*placed.materials)
                                  : std::make_shared<const BlockTypes>(*world_types);
    const auto alike =
        std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.build->types() == *types; });
    auto build = alike != entries_.end() ? alike->build
                                         : std::make_shared<SmoothBuild>(placed.volume, std::move(types));
    std::erase_if(entries_, [](const Entry& entry) { return entry.materials.expired(); });
    entries_.push_back({materials, build});
    return build;
}

}  // namespace karst
