#include "trace/forest.h"

#include <limits>
#include <memory>

#include "core/fail.h"
#include "trace/chunk_tree.h"
#include "trace/reach.h"

namespace karst {
namespace {

// Rays measure from their origin to a cell's planes in floats, which hold whole numbers up to this.
constexpr std::int64_t max_span = 1 << 24;

/// Chooses the smallest grid that holds `bounds`.
void lay_out_grid(Forest& forest, const Box& bounds) {
    forest.origin = voxel_at(chunk_of(bounds.min));
    forest.low = bounds.min - forest.origin;
    forest.high = bounds.max - forest.origin;
    const int span = std::max({forest.high.x, forest.high.y, forest.high.z});
    while (span > 32 << forest.cell_shift) forest.cell_shift += 2;
    const int cells = ((span - 1) >> forest.cell_shift) + 1;
    if (cells > 4) forest.grid_shift = cells > 16 ? 5 : 4;
    forest.words.assign(std::size_t{1} << 3 * forest.grid_shift, 0);
}

/// Where a chunk's word is, and the node that holds it.
struct Place {
    int node, word;
};

/// Adds the nodes between the grid and the chunk at `corner`, where they are missing.
Place make_place(Forest& forest, glm::ivec3 corner) {
    Place place{0, forest.grid_index(corner)};
    for (int shift = forest.cell_shift - 2; shift >= chunk_shift; shift -= 2) {
        if (forest.words[place.word] == 0) {
            forest.words[place.word] = place.node - static_cast<int>(forest.words.size());
            forest.words.resize(forest.words.size() + 64);
        }
        place.node -= forest.words[place.word];
        place.word = place.node + child_index(corner.x, corner.y, corner.z, shift);
    }
    return place;
}

template <int Side>
void add_grid_reach(std::vector<std::int32_t>& words) {
    const auto grid = std::make_unique<ReachGrid<Side>>();
    for (int i = 0; i < Side * Side * Side; ++i) {
        if (words[i] != 0) grid->occupy_row(1u << i % Side, i / Side / Side, i / Side % Side);
    }
    grid->measure();
    for (int i = 0; i < Side * Side * Side; i += 4) {
        const auto reach = grid->empty_words(i % Side, i / Side / Side, i / Side % Side);
        for (int x = 0; x < 4; ++x) {
            if (words[i + x] == 0) words[i + x] = reach[x];
        }
    }
}

}  // namespace

Result<Forest> build_forest(const Volume& volume, JobSystem* jobs) {
    Forest forest;
    const Box bounds = volume.bounds();
    if (bounds.empty()) return forest;
    const std::int64_t span = std::max({bounds.size().x, bounds.size().y, bounds.size().z});
    if (span > max_span) return fail("the voxels span {}, and rays can cross at most {}", span, max_span);
    lay_out_grid(forest, bounds);

    std::vector<ChunkPos> positions = volume.chunk_positions();
    std::erase_if(positions, [&](ChunkPos p) { return volume.chunk(p).ids.is(air); });
    std::vector<std::vector<std::int32_t>> trees(positions.size());
    parallel_for(jobs, positions.size(), [&](std::size_t i) {
        const Channel& ids = volume.chunk(positions[i]).ids;
        if (!ids.uniform()) trees[i] = build_chunk_tree(ids);
    });

    std::vector<Place> places;
    places.reserve(positions.size());
    for (const ChunkPos position : positions)
        places.push_back(make_place(forest, voxel_at(position) - forest.origin));
    std::size_t total = forest.words.size();
    for (const auto& tree : trees) total += tree.size();
    if (total > std::numeric_limits<std::int32_t>::max())
        return fail("the voxels need more than 8 GiB of trees");
    forest.words.reserve(total);
    for (std::size_t i = 0; i < trees.size(); ++i) {
        forest.words[places[i].word] = trees[i].empty()
                                           ? uniform_word(volume.chunk(positions[i]).ids.get({}))
                                           : places[i].node - static_cast<int>(forest.words.size());
        forest.words.insert(forest.words.end(), trees[i].begin(), trees[i].end());
        trees[i] = std::vector<std::int32_t>();
    }

    switch (forest.grid_shift) {
        case 2: add_grid_reach<4>(forest.words); break;
        case 4: add_grid_reach<16>(forest.words); break;
        default: add_grid_reach<32>(forest.words); break;
    }
    return forest;
}

}  // namespace karst
