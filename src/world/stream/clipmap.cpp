#include "world/stream/clipmap.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

#include "core/fail.h"

namespace karst {

int Clipmap::furthest_view(int chunks_across) {
    return std::min(1 << max_view_log2, (chunks_across - 1) * (chunk_side / 2 << max_level));
}

Result<Clipmap> Clipmap::around(const Loader& loader) {
    constexpr int nearby_chunks = 4;
    const glm::dvec3 p = loader.position;
    if (std::isnan(p.x + p.y + p.z) ||
        std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) > world_limit) {
        return fail("a loader must be within {} of the origin on each axis", world_limit);
    }
    if (loader.chunks_across < least_across || loader.chunks_across > most_across ||
        loader.chunks_across % 2 != 0) {
        return fail("chunks_across is {}, but must be an even number from 2 to 64", loader.chunks_across);
    }
    if (loader.mesher > Mesher::smooth_on_gpu)
        return fail("there is no mesher {}", static_cast<int>(loader.mesher));
    if (loader.mesher != Mesher::none && loader.chunks_across < least_across_for_meshes)
        return fail("chunks_across is {}, but must be at least 6 for meshes", loader.chunks_across);
    const int half = loader.chunks_across / 2;
    const auto sure_reach = [&](int level) { return (half - 0.5) * (chunk_side << level); };
    const int furthest = furthest_view(loader.chunks_across);
    if (loader.view_distance < 1 || loader.view_distance > furthest) {
        return fail("the view distance is {}, but must be from 1 to {}", loader.view_distance, furthest);
    }

    Clipmap clipmap;
    clipmap.position_ = p;
    clipmap.nearby_ =
        Box::cube(VoxelPos::from(glm::floor(p / (1.0 * chunk_side) + 0.5)) - glm::ivec3(nearby_chunks),
                  2 * nearby_chunks);
    while (sure_reach(clipmap.top_level_) < loader.view_distance) ++clipmap.top_level_;
    const Box view = Box::cube(VoxelPos::from(glm::floor(p)) - glm::ivec3(loader.view_distance),
                               2 * loader.view_distance + 1);
    for (int level = 0; level <= clipmap.top_level_; ++level) {
        const VoxelPos center = VoxelPos::from(glm::floor(p / (1.0 * (chunk_side << level)) + 0.5));
        clipmap.levels_[level] =
            intersection(Box::cube(center - glm::ivec3(half), 2 * half), chunks_meeting(view, level));
    }
    return clipmap;
}

Clipmap Clipmap::top_only() const {
    Clipmap top = *this;
    std::fill_n(top.levels_.begin(), top_level_, Box());
    return top;
}

float Clipmap::rank(ChunkKey key) const {
    // One axis at a time, which keeps it in registers: a move ranks every chunk that is queued.
    const double in_widths = 1.0 / (chunk_side << key.level);
    const auto squared_gap = [&](int chunk, double eye) {
        const double low = chunk - eye * in_widths;
        const double gap = std::max({low, -1 - low, 0.0});
        return gap * gap;
    };
    const auto meets = [&](int chunk, int min, int max) {
        return chunk >= min >> key.level && chunk <= (max - 1) >> key.level;
    };
    const ChunkPos p = key.position;
    const double distance = std::sqrt(squared_gap(p.x, position_.x) + squared_gap(p.y, position_.y) +
                                      squared_gap(p.z, position_.z));
    const bool nearby = meets(p.x, nearby_.min.x, nearby_.max.x) &&
                        meets(p.y, nearby_.min.y, nearby_.max.y) && meets(p.z, nearby_.min.z, nearby_.max.z);
    return static_cast<float>(distance - key.level / 64.0 -
                              double{head_start} * ((key.level == top_level_ ? 2 : 0) + (nearby ? 1 : 0)));
}

}  // namespace karst
