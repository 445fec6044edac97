#include "net/protocol/interest.h"

#include "save/error.h"
#include "voxel/cells.h"

namespace karst::net {
namespace {

bool holds(const Box& box, ChunkPos p, int margin) {
    return !box.empty() && grown(box, margin).contains(VoxelPos::from(p.vec()));
}

}  // namespace

void Interest::check(int most_chunks) const {
    if (areas.size() > max_areas) throw_error(ErrorCode::too_large, "the client has too many loaders");
    if (claims.size() > max_claims) save::damaged("the client claims too many chunks");
    double count = 0;
    for (const Area& area : areas) {
        if (area.level < 0 || area.level > max_level) save::damaged("an area has no such level");
        const Box world = chunks_meeting(Box::world(), area.level);
        for (const Box& box : {area.chunks, area.hidden}) {
            if (!box.empty() && intersection(box, world) != box) save::damaged("an area leaves the world");
        }
        if (area.chunks.empty()) save::damaged("an area is empty");
        count += voxel_count(area.chunks);
    }
    if (count > most_chunks) {
        throw_error(ErrorCode::too_large, "the client's loaders cover {} chunks, and the server allows {}",
                    count, most_chunks);
    }
}

bool Interest::wants(ChunkKey key, int margin) const {
    return std::ranges::any_of(areas, [&](const Area& area) {
        return area.level == key.level && holds(area.chunks, key.position, margin) &&
               !holds(area.hidden, key.position, -margin);
    });
}

bool Interest::sees(ChunkKey cell, int margin) const {
    return all_instances || std::ranges::any_of(areas, [&](const Area& area) {
               return area.level <= cell.level && holds(at_level(area, cell.level), cell.position, margin);
           });
}

double Interest::rank(ChunkKey key) const {
    double best = std::numeric_limits<double>::max();
    for (const Area& area : areas) {
        if (area.level != key.level) continue;
        const glm::dvec3 middle =
            (glm::dvec3(area.chunks.min.vec()) + glm::dvec3(area.chunks.max.vec())) / 2.0;
        best = std::min(best, glm::distance(middle, glm::dvec3(key.position.vec()) + 0.5));
    }
    return best;
}

Box at_level(const Area& area, int level) {
    const int shift = level - area.level;
    return {VoxelPos::from(area.chunks.min.vec() >> shift),
            VoxelPos::from(((area.chunks.max.vec() - 1) >> shift) + 1)};
}

std::vector<ChunkKey> ChunkIndex::in(const Box& chunks, int level) const {
    const std::set<ChunkPos>& all = levels_[level];
    const auto [min, max] = chunks;
    std::vector<ChunkKey> found;
    // The set is ordered by x, y and z. From a member outside the box, it jumps to the next row inside.
    for (auto next = all.lower_bound(ChunkPos::from(min.vec())); next != all.end() && next->x < max.x;) {
        const ChunkPos p = *next;
        if (p.y < min.y) {
            next = all.lower_bound({p.x, min.y, min.z});
        } else if (p.y >= max.y) {
            next = all.lower_bound({p.x + 1, min.y, min.z});
        } else if (p.z < min.z) {
            next = all.lower_bound({p.x, p.y, min.z});
        } else if (p.z >= max.z) {
            next = all.lower_bound({p.x, p.y + 1, min.z});
        } else {
            found.push_back({p, level});
            ++next;
        }
    }
    return found;
}

}  // namespace karst::net
