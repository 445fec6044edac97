#include "navigation/tiles/column_gaps.h"

#include <cmath>

namespace karst::navigation {
namespace {

/// Whether a box of the voxel at `x` and `z` meets the rectangle. To lie flush is not to meet.
bool box_meets(const ShapeBox& box, int x, int z, const Rectangle& part) {
    constexpr float flush = 1e-3f;
    const glm::vec2 corner(x, z);
    const glm::vec2 low = part.min - corner + flush;
    const glm::vec2 high = part.max - corner - flush;
    return box.min.x < high.x && box.max.x > low.x && box.min.z < high.y && box.max.z > low.y;
}

}  // namespace

ColumnGaps::ColumnGaps(const VoxelWindow& window)
    : window_(window),
      rules_(window.rules()),
      obstacles_(window, rules_.smooth ? BitColumns::Of::barred : BitColumns::Of::obstacles) {
    if (window.has_boxes()) boxes_ = BitColumns(window, BitColumns::Of::boxes);
    if (window.has_liquid() && rules_.agent.swims) liquid_ = BitColumns(window, BitColumns::Of::liquid);
}

void ColumnGaps::add_blocks(int x, int z, const Rectangle& part, std::vector<Gap>& out) const {
    const bool shaped = has_boxes(x, z);
    const bool is_plain = !window_.has_liquid() && !window_.has_costs();
    obstacles_.for_each_run(x, z, false, [&](int bottom, int top) {
        Gap gap{.floor = bottom * height_unit, .ceiling = top * height_unit};
        if (gap.ceiling - gap.floor < rules_.height) return;
        if (bottom == 0) {
            gap.footing = Footing::none;
        } else if (window_.has_costs()) {
            const Voxel below = voxel(x, bottom - 1, z);
            gap.cost = std::max(below.cost, below.liquid_cost);
        }
        if (shaped) {
            add_between_boxes(x, z, gap, part, out);
        } else if (is_plain) {
            out.push_back(gap);
        } else {
            add_gap(x, z, gap, out);
        }
    });
}

void ColumnGaps::add_unbarred(int x, int z, std::vector<Gap>& out) const {
    obstacles_.for_each_run(x, z, false, [&](int bottom, int top) {
        if ((top - bottom) * height_unit >= rules_.height)
            out.push_back({bottom * height_unit, top * height_unit, forbidden_cost, Footing::none});
    });
}

void ColumnGaps::add_between_boxes(int x, int z, Gap gap, const Rectangle& part,
                                   std::vector<Gap>& out) const {
    const int ceiling = gap.ceiling;
    std::vector<std::pair<int, int>> parts;
    for (int y = boxes_.next(x, z, gap.floor / height_unit, true); y * height_unit < ceiling;
         y = boxes_.next(x, z, y + 1, true)) {
        const auto height_of = [&](float share) {
            return y * height_unit + static_cast<int>(std::lround(share * height_unit));
        };
        const MaterialRule& rule = rules_.of(voxel(x, y, z).shape);
        parts.clear();
        for (const ShapeBox& box : rule.boxes) {
            if (!box_meets(box, x, z, part)) continue;
            // Even a sheet has a thickness, so that the gaps on its two sides stay apart.
            const int top = std::max(height_of(box.max.y), y * height_unit + 1);
            parts.emplace_back(std::min(height_of(box.min.y), top - 1), top);
        }
        std::ranges::sort(parts);
        for (const auto& [bottom, top] : parts) {
            gap.ceiling = bottom;
            add_gap(x, z, gap, out);
            if (top > gap.floor) gap = {.floor = top, .cost = rule.cost};
        }
    }
    gap.ceiling = ceiling;
    add_gap(x, z, gap, out);
}

bool ColumnGaps::submerged(int x, int z, int height) const {
    const int y = height / height_unit;
    return y < obstacles_.height() && voxel(x, y, z).level > height % height_unit;
}

void ColumnGaps::add_gap(int x, int z, Gap gap, std::vector<Gap>& out) const {
    if (gap.ceiling - gap.floor < rules_.height) return;
    if (!window_.has_liquid() && !window_.has_costs()) {
        out.push_back(gap);
        return;
    }
    if (window_.has_liquid() && rules_.agent.swims) {
        // A swimmer rests on an imagined floor, as far under the surface as it can wade.
        liquid_.for_each_run(x, z, true, [&](int /*bottom*/, int top) {
            const int surface = (top - 1) * height_unit + voxel(x, top - 1, z).level;
            const int soles = surface - rules_.wade;
            if (soles <= gap.floor || surface > gap.ceiling || !submerged(x, z, soles - 1)) return;
            const int ceiling = std::exchange(gap.ceiling, soles - 1);
            add_with_cost(x, z, gap, out);
            gap = {soles, ceiling, rules_.swim_cost, Footing::afloat};
        });
    }
    add_with_cost(x, z, gap, out);
}

void ColumnGaps::add_with_cost(int x, int z, Gap gap, std::vector<Gap>& out) const {
    if (gap.ceiling - gap.floor < rules_.height) return;
    if (gap.footing == Footing::firm && window_.has_liquid() && submerged(x, z, gap.floor + rules_.wade))
        gap.cost = forbidden_cost;
    if (gap.bears() && window_.has_costs()) {
        for (int y = gap.floor / height_unit; y * height_unit < gap.floor + rules_.height; ++y)
            gap.cost = std::max(gap.cost, voxel(x, y, z).cost_inside());
    }
    out.push_back(gap);
}

}  // namespace karst::navigation
