#include "world/history.h"

#include "voxel/overlay.h"

namespace karst {

bool Step::add(ChunkPos position, const Chunk& before, const Chunk& after) {
    const std::size_t count = sections.size();
    for (int s = 0; s < 64; ++s) {
        if (share_section(before, after, s)) continue;
        sections.push_back({position,
                            s,
                            {before.ids.section(s), after.ids.section(s)},
                            {before.nearness.section(s), after.nearness.section(s)}});
        bytes += sizeof(SectionChange);
        for (const int side : {0, 1})
            bytes += sections.back().ids[side].memory_bytes() + sections.back().nearness[side].memory_bytes();
    }
    return sections.size() > count;
}

void Step::add(VoxelPos position, std::string before, std::string after) {
    if (before == after) return;
    bytes += sizeof(DataChange) + before.size() + after.size();
    data.push_back({position, {std::move(before), std::move(after)}});
}

void History::push(const Step& step, bool join) {
    if (join && last_ == Last::forgotten) return;
    // What was undone still fits the world after a step that changed nothing.
    for (; step.bytes > 0 && redo_count() > 0; steps_.pop_back())
        bytes_ -= sizeof(Step) + steps_.back().bytes;
    if (!join || last_ == Last::closed) {
        steps_.emplace(steps_.begin() + static_cast<std::ptrdiff_t>(done_++));
        bytes_ += sizeof(Step);
    }
    Step& last = steps_[done_ - 1];
    last.sections.insert(last.sections.end(), step.sections.begin(), step.sections.end());
    last.data.insert(last.data.end(), step.data.begin(), step.data.end());
    last.bytes += step.bytes;
    for (bytes_ += step.bytes; bytes_ > budget_ && done_ > 0; --done_) {
        bytes_ -= sizeof(Step) + steps_.front().bytes;
        steps_.pop_front();
    }
    last_ = done_ > 0 ? Last::open : Last::forgotten;
}

}  // namespace karst
