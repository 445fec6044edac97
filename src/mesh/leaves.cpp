// The set of chunks on show, as the leaves of octrees with one level of detail at each depth. It finds a
// chunk's neighbours across levels, and says which columns of any chunk the sky reaches, resampled from the
// leaves that exist.
#include "mesh/leaves.h"

#include <cassert>

#include "voxel/cells.h"
#include "voxel/packed_fields.h"

namespace karst {
namespace {

constexpr int half = chunk_side / 2;

Columns filled(std::uint64_t row) {
    Columns columns;
    columns.fill(row);
    return columns;
}

}  // namespace

SharedColumns::SharedColumns(const Columns& columns) : fill_(columns[0]) {
    if (columns != filled(fill_)) mixed_ = std::make_shared<const Columns>(columns);
}

Columns SharedColumns::get() const {
    return mixed_ ? *mixed_ : filled(fill_);
}

void Leaves::clear(ChunkKey key) {
    leaves_.erase(key);
    if (split_.erase(key) == 0) return;
    for (int eighth = 0; eighth < 8; ++eighth) clear(child_of(key, eighth));
}

void Leaves::add(ChunkKey key, Chunk chunk) {
    assert(key.level <= top_level_);
    clear(key);
    leaves_[key] = {std::move(chunk)};
    while (key.level < top_level_) {
        key = parent_of(key);
        if (!split_.insert(key).second) return;
        leaves_.erase(key);
    }
    roots_.insert({key.position.x, key.position.z, key.position.y});
}

void Leaves::remove_root(ChunkKey key) {
    assert(key.level == top_level_);
    clear(key);
    roots_.erase({key.position.x, key.position.z, key.position.y});
}

void Leaves::gather(ChunkKey key, const Box& voxels, std::vector<ChunkKey>& found) const {
    if (has(key)) {
        found.push_back(key);
    } else if (is_split(key)) {
        for (int eighth = 0; eighth < 8; ++eighth) {
            const ChunkKey child = child_of(key, eighth);
            if (!intersection(child.box(), voxels).empty()) gather(child, voxels, found);
        }
    }
}

std::vector<ChunkKey> Leaves::meeting(const Box& voxels) const {
    const int shift = chunk_shift + top_level_;
    const Box roots{VoxelPos::from(voxels.min.vec() >> shift),
                    VoxelPos::from(((voxels.max.vec() - 1) >> shift) + 1)};
    std::vector<ChunkKey> found;
    for_each_voxel(roots, [&](VoxelPos p) { gather({ChunkPos::from(p.vec()), top_level_}, voxels, found); });
    return found;
}

Surroundings Leaves::surroundings(ChunkKey key) const {
    Surroundings around{key, {}};
    for (const ChunkKey other : meeting(grown(key.box(), glm::ivec3(1))))
        around.chunks.push_back({other, at(other).chunk});
    return around;
}

std::vector<ChunkKey> Leaves::beneath(ChunkKey key) const {
    Box slab = key.box();
    slab.max.y = slab.min.y--;
    if (key.level < top_level_) return meeting(slab);
    auto root = roots_.lower_bound({key.position.x, key.position.z, key.position.y});
    if (root == roots_.begin()) return {};
    const auto [x, z, y] = *--root;
    if (x != key.position.x || z != key.position.z) return {};
    slab.max.y = ChunkKey{{x, y, z}, top_level_}.box().max.y;
    slab.min.y = slab.max.y - 1;
    return meeting(slab);
}

Columns Leaves::sky(ChunkKey key, Leaf::Height height) const {
    const ChunkPos p = key.position;
    if (has(key)) return at(key).sky[height].get();
    Columns columns{};
    if (is_split(key)) {
        for (int quarter = 0; quarter < 4; ++quarter) {
            const Columns fine =
                sky(child_of(key, quarter), height == Leaf::bottom ? Leaf::bottom : Leaf::top);
            for (int z = 0; z < chunk_side; ++z)
                columns[z / 2 + quarter / 2 * half] |= nonzero_fields<2>(fine[z]) << quarter % 2 * half;
        }
    } else if (key.level < top_level_) {
        const Columns coarse =
            sky(parent_of(key), static_cast<Leaf::Height>((p.y & 1) + (height == Leaf::bottom ? 0 : 1)));
        for (int z = 0; z < chunk_side; ++z)
            columns[z] = filled_fields<2>(coarse[z / 2 + (p.z & 1) * half] >> (p.x & 1) * half);
    } else {
        const auto above = roots_.upper_bound({p.x, p.z, p.y});
        if (above == roots_.end() || (*above)[0] != p.x || (*above)[1] != p.z) return filled(all_bits);
        columns = sky({{p.x, (*above)[2], p.z}, top_level_}, Leaf::bottom);
    }
    return columns;
}

}  // namespace karst
