#include "net/client/interest_tracker.h"

namespace karst::net {
namespace {

constexpr std::size_t max_watched = 64;

/// The chunks of the next level that lie well within these. Those at the rim still show in seams, and are the
/// first to show when the loader moves.
Box covered_by(const Box& finer) {
    if (finer.empty()) return {};
    const Box whole{VoxelPos::from((finer.min.vec() + 1) >> 1), VoxelPos::from(finer.max.vec() >> 1)};
    const Box inner{whole.min + glm::ivec3(1), whole.max - glm::ivec3(1)};
    return inner.empty() ? Box() : inner;
}

}  // namespace

void InterestTracker::watch(const Box& chunks) {
    std::erase(watched_, chunks);
    if (watched_.size() == max_watched) watched_.pop_front();
    watched_.push_back(chunks);
}

const Interest& InterestTracker::refresh(const Streamer* streamer) {
    std::vector<Area> areas;
    if (streamer != nullptr) {
        for (const auto& [id, view] : streamer->views()) {
            const Clipmap& clipmap = view.clipmap();
            for (int level = 0; level <= clipmap.top_level(); ++level) {
                if (clipmap.chunks(level).empty()) continue;
                areas.push_back({level, clipmap.chunks(level),
                                 level == 0 ? Box() : covered_by(clipmap.chunks(level - 1))});
            }
        }
    }
    for (const Box& chunks : watched_) areas.push_back({0, chunks});
    if (!std::ranges::is_permutation(areas, present_.areas)) {
        present_.areas = std::move(areas);
        ++present_.serial;
    }
    return present_;
}

}  // namespace karst::net
