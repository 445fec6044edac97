#include "physics/bodies/islands.h"

#include <array>
#include <map>

#include "karst/voxel/section.h"
#include "physics/collision/voxels.h"

namespace karst::physics {
namespace {

class Search {
public:
    Search(const std::function<bool(VoxelPos)>& solid, int longest_side, std::size_t most_voxels)
        : solid_(solid), longest_side_(longest_side), most_voxels_(most_voxels) {}

    /// Empty if the voxel is not solid, is of an earlier island, or is of one that is too large.
    Island island_at(VoxelPos seed) {
        if (mark(seed) != Mark::unvisited) return {};
        Island island{seed};
        mark(seed) = Mark::visited;
        std::vector<VoxelPos> stack{seed};
        Box box = Box::cube(seed, 1);
        bool anchored = false;
        while (!stack.empty() && !anchored) {
            const VoxelPos p = stack.back();
            stack.pop_back();
            box = enclosing(box, Box::cube(p, 1));
            anchored = spread(p, island, stack) || island.size() > most_voxels_ ||
                       most(Vec(box.size())) > longest_side_;
        }
        if (!anchored) return island;
        for (const VoxelPos p : island) mark(p) = Mark::anchored;
        return {};
    }

private:
    enum class Mark : std::uint8_t { unknown, open, unvisited, visited, anchored };
    using Marks = std::array<Mark, Section::voxel_count>;

    /// Returns whether it touches what is anchored. The lowest neighbours go on the stack last: downwards
    /// the search soonest finds that it is in the ground.
    bool spread(VoxelPos p, Island& island, std::vector<VoxelPos>& stack) {
        for (int i = 26; i >= 0; --i) {
            const VoxelPos next = p + glm::ivec3((i + 1) % 3 - 1, i / 9 - 1, (i / 3 + 1) % 3 - 1);
            Mark& there = mark(next);
            if (there == Mark::anchored) return true;
            if (there != Mark::unvisited) continue;
            there = Mark::visited;
            island.push_back(next);
            stack.push_back(next);
        }
        return false;
    }

    Mark& mark(VoxelPos p) {
        const VoxelPos section = VoxelPos::from(p.vec() >> 4);
        if (last_ == nullptr || section != last_section_) last_ = &marks_[last_section_ = section];
        Mark& found = (*last_)[Section::index_of(p.x, p.y, p.z)];
        if (found == Mark::unknown) found = solid_(p) ? Mark::unvisited : Mark::open;
        return found;
    }

    const std::function<bool(VoxelPos)>& solid_;
    int longest_side_;
    std::size_t most_voxels_;
    std::map<VoxelPos, Marks> marks_;
    VoxelPos last_section_;
    Marks* last_ = nullptr;
};

}  // namespace

std::vector<Island> islands_in(const Box& region, const std::function<bool(VoxelPos)>& solid,
                               int longest_side, std::size_t most_voxels) {
    Search search(solid, longest_side, most_voxels);
    std::vector<Island> found;
    for_each_voxel(region, [&](VoxelPos p) {
        if (Island island = search.island_at(p); !island.empty()) found.push_back(std::move(island));
    });
    return found;
}

}  // namespace karst::physics
