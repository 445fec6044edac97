// The memory of a volume and the time to read it, against OpenVDB.
#include <algorithm>
#include <random>

#include "benchmarks.h"
#include "karst/trace/snapshot.h"
#include "vdb_tree.h"

namespace karst::bench {
namespace {

/// For a volume and `more_bytes`.
Row memory_row(const Terrain& terrain, std::size_t more_bytes) {
    std::vector<MaterialId> stored(terrain.ids.size());
    require(terrain.volume.read(Terrain::box, stored) && stored == terrain.ids, "the volume lost voxels");
    const auto solid = static_cast<double>(std::ssize(stored) - std::ranges::count(stored, air));
    const double karst = static_cast<double>(terrain.volume.memory_bytes() + more_bytes) / solid;
    const double vdb = static_cast<double>(VdbTree(terrain).memory_bytes()) / solid;
    return {karst, "B/solid voxel", "OpenVDB, pruned uint8 tree", vdb, vdb / karst};
}

}  // namespace

Row store_memory(const Input& input) {
    return memory_row(input.terrain, 0);
}

// OpenVDB casts rays through the tree that it stores, so its side needs nothing more.
Row store_memory_with_trees(const Input& input) {
    return memory_row(input.terrain, Snapshot::build(input.terrain.volume).value().memory_bytes());
}

Row store_get(const Input& input) {
    std::mt19937 random(1);
    const auto coordinate = [&] { return static_cast<int>(random() % Terrain::side); };
    std::vector<VoxelPos> positions(std::size_t{1} << 22);
    for (VoxelPos& p : positions) p = {coordinate(), coordinate(), coordinate()};

    const VdbTree tree(input.terrain);
    std::array<std::uint64_t, 3> sums{};
    const auto read_karst = [&] {
        std::uint64_t total = 0;
        for (const VoxelPos p : positions) total += input.terrain.volume.get(p);
        sums[0] = total;
    };
    const std::vector<Timing> times = race({read_karst, [&] { sums[1] = tree.sum(positions); },
                                            [&] { sums[2] = tree.sum_with_accessor(positions); }});
    require(sums[0] == sums[1] && sums[0] == sums[2], "Karst and OpenVDB read different voxels");
    const bool by_tree = times[1].seconds < times[2].seconds;
    return time_row({"ns", 1e9 / static_cast<double>(positions.size())}, times[0],
                    by_tree ? "OpenVDB, tree" : "OpenVDB, accessor", times[by_tree ? 1 : 2]);
}

}  // namespace karst::bench
