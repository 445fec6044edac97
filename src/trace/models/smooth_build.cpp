// Makes a model's smooth trees with the code that makes those of a whole volume, and keeps each chunk's words
// until all are there.
#include "trace/models/smooth_build.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace karst {

SmoothBuild::SmoothBuild(std::shared_ptr<const Volume> volume, std::shared_ptr<const BlockTypes> types)
    : volume_(std::move(volume)),
      types_(std::move(types)),
      positions_(smooth_chunks_of(*volume_)),
      drafts_(positions_.size()) {
    for (std::size_t i = 0; i < positions_.size(); ++i) cost_ += 1 + std::popcount(sections_near_surface(i));
}

SectionMask SmoothBuild::sections_near_surface(std::size_t index) const {
    const Chunk& chunk = volume_->chunk(positions_[index]);
    SectionMask sections = 0;
    for (int s = 0; s < 64; ++s) {
        if (!chunk.ids.section(s).uniform() || !chunk.nearness.section(s).uniform())
            sections |= SectionMask{1} << s;
    }
    return sections;
}

std::shared_ptr<const Accel> SmoothBuild::accel() const {
    const std::scoped_lock lock(mutex_);
    return accel_;
}

std::vector<std::size_t> SmoothBuild::missing() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < drafts_.size(); ++i) {
        if (drafts_[i].missing != 0) indices.push_back(i);
    }
    return indices;
}

int SmoothBuild::make(std::size_t index, int most) {
    std::unique_lock lock(mutex_);
    if (is_done_ || drafts_[index].missing == 0) return 0;
    ChunkDraft draft = drafts_[index];
    lock.unlock();
    SectionMask later = draft.missing & sections_near_surface(index);
    int taken = 0;
    for (; later != 0 && taken < most; ++taken) later &= later - 1;
    draft = {smooth_words_of(*volume_, positions_[index], *types_, draft.missing & ~later, draft.words),
             later};
    lock.lock();
    // Another thread may have come further meanwhile.
    if (!is_done_ && std::popcount(later) < std::popcount(drafts_[index].missing))
        drafts_[index] = std::move(draft);
    return 1 + taken;
}

void SmoothBuild::join() {
    std::unique_lock lock(mutex_);
    if (is_done_) return;
    // A copy, so that a frame that asks for `accel` meanwhile does not wait.
    std::vector<ChunkDraft> drafts = drafts_;
    lock.unlock();
    Result<Accel> joined = join_smooth_trees(*volume_, positions_, nullptr, [&](ChunkPos position) {
        return std::move(drafts[std::ranges::lower_bound(positions_, position) - positions_.begin()].words);
    });
    auto accel = joined ? std::make_shared<const Accel>(std::move(*joined)) : nullptr;
    lock.lock();
    if (is_done_) return;
    accel_ = std::move(accel);
    drafts_.clear();
    is_done_ = true;
}

int SmoothBuild::step() {
    const std::vector<std::size_t> indices = missing();
    if (indices.empty()) {
        join();
        return 1;
    }
    constexpr int sections_per_step = 16;
    return make(indices.front(), sections_per_step);
}

void SmoothBuild::finish(JobSystem* jobs) {
    const std::vector<std::size_t> indices = missing();
    parallel_for(jobs, indices.size(), [&](std::size_t i) { make(indices[i], 64); });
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
                                         : std::make_shared<SmoothBuild>(
                                               std::make_shared<Volume>(*placed.volume), std::move(types));
    std::erase_if(entries_, [](const Entry& entry) { return entry.materials.expired(); });
    entries_.push_back({materials, build});
    return build;
}

}  // namespace karst
