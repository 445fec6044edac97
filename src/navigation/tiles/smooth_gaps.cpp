// Along an upright line the interpolated distance is linear between the centres of voxels, so each floor and
// ceiling has a closed form.
#include "navigation/tiles/smooth_gaps.h"

#include <cmath>
#include <glm/common.hpp>

namespace karst::navigation {
namespace {

float blend(float a, float b, float share) {
    return a + (b - a) * share;
}

/// The height of a point that is `rise` above the centre of voxel `y`.
int height_above_center(int y, float rise) {
    return y * height_unit + height_unit / 2 + static_cast<int>(std::lrint(rise * height_unit));
}

}  // namespace

SmoothGaps::SmoothGaps(const VoxelWindow& window, const ColumnGaps& columns)
    : window_(window),
      columns_(columns),
      solid_(window, BitColumns::Of::solid),
      side_(window.box().max.x - window.box().min.x),
      distances_(static_cast<std::size_t>(side_) * side_ * solid_.height()) {}

float SmoothGaps::distance(int x, int y, int z) {
    float& known = distances_[(z * side_ + x) * solid_.height() + y];
    if (known == 0) known = window_.distance(window_.box().min + glm::ivec3(x, y, z));
    return known;
}

float SmoothGaps::distance_on(const Line& line, int y) {
    const auto along_x = [&](int z) {
        return blend(distance(line.first.x, y, z), distance(line.first.x + 1, y, z), line.share.x);
    };
    return blend(along_x(line.first.y), along_x(line.first.y + 1), line.share.y);
}

int SmoothGaps::next_with_any(const Line& line, int y, bool solid) const {
    int lowest = solid_.height();
    for (int z = 0; z <= (line.share.y > 0 ? 1 : 0); ++z) {
        for (int x = 0; x <= (line.share.x > 0 ? 1 : 0); ++x)
            lowest = std::min(lowest, solid_.next(line.first.x + x, line.first.y + z, y, solid));
    }
    return lowest;
}

Gap SmoothGaps::floor_at(const Line& line, int y, float rise) {
    const auto at = [&](glm::ivec2 offset) {
        const glm::ivec2 p = line.first + offset;
        return blend(distance(p.x, y, p.y), distance(p.x, y + 1, p.y), rise);
    };
    // On a side of the square the surface has a crease, and the steeper of its two slopes counts.
    const auto change_along = [&](int axis) {
        const glm::ivec2 along(1 - axis, axis);
        const glm::ivec2 across(axis, 1 - axis);
        const auto value = [&](int i) {
            return blend(at(i * along), at(i * along + across), line.share[1 - axis]);
        };
        const float here = value(0);
        const float ahead = std::abs(value(1) - here);
        return line.share[axis] > 0 ? ahead : std::max(ahead, std::abs(here - value(-1)));
    };
    const glm::vec2 level(change_along(0), change_along(1));
    const float most = window_.rules().steepest_tangent * (distance_on(line, y + 1) - distance_on(line, y));
    // A character's feet pass through a crust that is much thinner than a voxel.
    constexpr float least_thickness = 0.75f;
    const float under = rise - least_thickness;
    const bool thin =
        under < 0 && y > 0 && blend(distance_on(line, y), distance_on(line, y - 1), -under) >= 0;
    const bool steep = thin || level.x * level.x + level.y * level.y > most * most;
    Gap gap{.floor = height_above_center(y, rise),
            .footing = steep ? Footing::none : Footing::firm,
            .rough = steep};
    if (!window_.has_costs()) return gap;

    // The ground is made of the solid voxels under the line.
    for (int corner = 0; corner < 4; ++corner) {
        const glm::ivec2 offset(corner & 1, corner >> 1);
        if ((offset.x > 0 && line.share.x == 0) || (offset.y > 0 && line.share.y == 0)) continue;
        const glm::ivec2 p = line.first + offset;
        const Voxel ground = window_.voxel(window_.box().min + glm::ivec3(p.x, y, p.y));
        if (ground.matter == Matter::cube) gap.cost = std::max(gap.cost, ground.cost);
    }
    return gap;
}

void SmoothGaps::add_line(glm::ivec2 column, glm::vec2 offset, std::vector<Gap>& out) {
    const glm::ivec2 before(offset.x < 0 ? 1 : 0, offset.y < 0 ? 1 : 0);
    const Line line{column - before, offset + glm::vec2(before)};
    Gap gap{.footing = Footing::none};
    bool inside = next_with_any(line, 0, true) == 0 && distance_on(line, 0) < 0;
    // The side of the surface can change only where one of the line's columns is on the other side.
    for (int y = next_with_any(line, 1, !inside); y < solid_.height();
         y = next_with_any(line, y + 1, !inside)) {
        const float here = distance_on(line, y);
        if ((here < 0) == inside) continue;
        const float below = distance_on(line, y - 1);
        const float rise = below / (below - here);
        if (inside) {
            gap = floor_at(line, y - 1, rise);
        } else {
            gap.ceiling = height_above_center(y - 1, rise);
            columns_.add_gap(column.x, column.y, gap, out);
        }
        inside = !inside;
    }
    gap.ceiling = solid_.height() * height_unit;
    if (!inside) columns_.add_gap(column.x, column.y, gap, out);
}

}  // namespace karst::navigation
