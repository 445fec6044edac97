#include "navigation/tiles/clearance.h"

#include <cmath>
#include <numeric>

#include "navigation/ground/ground.h"
#include "navigation/tiles/smooth_gaps.h"

namespace karst::navigation {

Clearance::Clearance(const VoxelWindow& window)
    : rules_(window.rules()),
      columns_(window),
      side_(TileGrid::side + 2 * rules_.tread),
      columns_side_(side_ + rules_.footprint - 1),
      plain_step_(rules_.tread > 1 ? 0 : rules_.step / (rules_.smooth ? 2 : 1)),
      common_(rules_.height) {
    if (rules_.smooth) {
        find_on_smooth_ground(window);
    } else {
        find_on_blocks();
    }
}

/// Along X and then along Z, so the cost for each place follows the agent's width and not its square.
GapGrid Clearance::covered(const GapGrid& points, int depth, int stride, std::span<const int> offsets) {
    GapGrid rows(side_, depth);
    for (int z = 0; z < depth; ++z) {
        for (int x = 0; x < side_; ++x) {
            common_.begin_with(points.at(stride * x + offsets[0], z));
            for (const int offset : offsets.subspan(1)) common_.narrow(points.at(stride * x + offset, z));
            rows.add_point(common_.gaps());
        }
    }
    GapGrid places(side_, side_);
    for (int z = 0; z < side_; ++z) {
        for (int x = 0; x < side_; ++x) {
            common_.begin_with(rows.at(x, stride * z + offsets[0]));
            for (const int offset : offsets.subspan(1)) common_.narrow(rows.at(x, stride * z + offset));
            places.add_point(common_.gaps());
        }
    }
    return places;
}

void Clearance::find_on_blocks() {
    GapGrid columns(columns_side_, columns_side_);
    for (int z = 0; z < columns_side_; ++z) {
        for (int x = 0; x < columns_side_; ++x) {
            columns_.add_blocks(x, z, {glm::vec2(x, z), glm::vec2(x + 1, z + 1)}, columns.open_list());
            columns.end_point();
            if (!columns_.has_boxes(x, z)) continue;
            near_boxes_.resize(static_cast<std::size_t>(side_) * side_);
            const Box covering{{x + 1 - rules_.footprint, 0, z + 1 - rules_.footprint}, {x + 1, 1, z + 1}};
            for_each_voxel(intersection(covering, Box::cube({}, side_)),
                           [&](VoxelPos p) { near_boxes_[p.z * side_ + p.x] = true; });
        }
    }
    std::vector<int> offsets(rules_.footprint);
    std::iota(offsets.begin(), offsets.end(), 0);
    places_ = rules_.footprint == 1 ? std::move(columns) : covered(columns, columns_side_, 1, offsets);
    if (near_boxes_.empty()) return;
    plain_step_ = -1;

    // The agent may be narrower than its columns, and then passes a box at their side.
    GapGrid exact(side_, side_);
    for (int z = 0; z < side_; ++z) {
        for (int x = 0; x < side_; ++x) {
            const glm::ivec2 place(x, z);
            exact.add_point(near_boxes(place, place) ? swept(place, place) : at(place));
        }
    }
    places_ = std::move(exact);
}

/// The distance is bilinear in each square between the centres of voxels. So under a level box it is least on
/// one of the lines through the box's corners, through those centres, or where the two kinds cross.
void Clearance::find_on_smooth_ground(const VoxelWindow& window) {
    // A box that fits exactly must not be stopped by the rounding of distances.
    constexpr float slack = 0.02f;
    const float overhang = std::max(rules_.overhang - slack, slack);
    const auto offset_of = [&](int line) { return static_cast<float>(line % 3 - 1) * overhang; };
    const int lines_side = 3 * columns_side_;
    SmoothGaps surface(window, columns_);
    GapGrid lines(lines_side, lines_side);
    std::vector<Gap> unbarred;
    for (int z = 0; z < lines_side; ++z) {
        for (int x = 0; x < lines_side; ++x) {
            // The window has a column more on each side.
            const glm::ivec2 column(x / 3 + 1, z / 3 + 1);
            column_.clear();
            surface.add_line(column, {offset_of(x), offset_of(z)}, column_);
            common_.begin_with(column_);
            if (window.has_costs()) {
                unbarred.clear();
                columns_.add_unbarred(column.x, column.y, unbarred);
                common_.narrow(unbarred);
            }
            lines.add_point(common_.gaps());
        }
    }
    std::vector<int> centers(rules_.footprint);
    for (int i = 0; i < rules_.footprint; ++i) centers[i] = 3 * i + 1;
    const std::array corners{0, 3 * rules_.footprint - 1};
    std::vector<int> all = centers;
    all.insert(all.end(), corners.begin(), corners.end());
    places_ = covered(lines, lines_side, 3, all);
    // A character slips off ground that only the rim of its box reaches.
    require_support(covered(lines, lines_side, 3, centers));
    // A small one touches the ground only with its corners, and so cannot balance on a crest.
    if (rules_.footprint == 1) require_support(covered(lines, lines_side, 3, corners));
}

void Clearance::require_support(const GapGrid& supports) {
    constexpr int furthest_below = height_unit * 3 / 4;
    GapGrid supported(side_, side_);
    for (int z = 0; z < side_; ++z) {
        for (int x = 0; x < side_; ++x) {
            for (Gap gap : places_.at(x, z)) {
                const auto holds_it = [&](const Gap& support) {
                    return support.footing != Footing::none && support.floor <= gap.floor &&
                           support.floor >= gap.floor - furthest_below && support.ceiling >= gap.ceiling;
                };
                if (std::ranges::none_of(supports.at(x, z), holds_it)) gap.footing = Footing::none;
                supported.open_list().push_back(gap);
            }
            supported.end_point();
        }
    }
    places_ = std::move(supported);
}

Gaps Clearance::swept(glm::vec2 first, glm::vec2 last) {
    const Rectangle area{first + (0.5f - rules_.overhang),
                         last + (static_cast<float>(rules_.footprint) - 0.5f + rules_.overhang)};
    constexpr float flush = 1e-3f;
    const glm::ivec2 low(area.min + flush);
    const glm::ivec2 high(area.max - flush);
    for (int z = low.y; z <= high.y; ++z) {
        for (int x = low.x; x <= high.x; ++x) {
            column_.clear();
            columns_.add_blocks(x, z, area, column_);
            if (x == low.x && z == low.y) {
                common_.begin_with(column_);
            } else {
                common_.narrow(column_);
            }
        }
    }
    return common_.gaps();
}

}  // namespace karst::navigation
