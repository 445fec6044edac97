// Finds which runs are joined, by a breadth-first search that is spread over steps.
//
// Liquid that is asleep is level, so any run of it with a free surface stands for all that lies behind. The
// search therefore goes only a little way into liquid that has never moved, and further as more of it is
// drawn on. That is why a breach costs the same beside a lake of any size.
#pragma once

#include "liquid/pools/run.h"
#include "liquid/pools/voxel_index.h"

namespace karst::liquid {

class Survey {
public:
    /// Two runs that touch.
    struct Link {
        int first, second;
        int sill;  ///< The Y of the lowest face between them.
        int area;  ///< Of those faces, in `Liquid::amount`s.
    };
    /// Runs as they were when it came to each.
    struct Findings {
        VoxelIndex floors;
        std::vector<Run> runs;  ///< In the order of `floors`.
        std::vector<Link> links;
        std::vector<int> seeds;  ///< The runs that it started from. One may come more than once.
    };

    /// It starts from the runs that hold these voxels, the last first.
    explicit Survey(std::vector<VoxelPos> seeds) : seeds_(std::move(seeds)) {}

    /// Looks around about `budget` runs. Returns whether it has ended.
    bool advance(Grid& grid, int budget);

    [[nodiscard]] Findings take_findings() { return std::move(found_); }
    /// Those that it had no room for.
    [[nodiscard]] const std::vector<VoxelPos>& seeds_left() const { return seeds_left_; }

private:
    /// The number of the run on a floor, or `VoxelIndex::none` if there is no room for another.
    int add(Grid& grid, Place floor);
    [[nodiscard]] bool is_worth_expanding(const Run& run);
    void expand(Grid& grid, int number);

    std::vector<VoxelPos> seeds_, seeds_left_;
    Findings found_;
    std::vector<bool> expanded_;
    int next_ = 0;                         // The runs from this one on are the queue.
    int disturbed_ = 0, undisturbed_ = 0;  // Of those that it has expanded.
};

}  // namespace karst::liquid
