// Bins points into cells, and gives each cell their mean colour in linear light. It first looks for a regular
// grid that the points lie on, because binning such a cloud at another spacing would leave stripes and holes.
#include "formats/ply/point_cloud.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <optional>
#include <set>

#include "formats/bad_file.h"
#include "formats/color_table.h"
#include "formats/limits.h"
#include "formats/single_model.h"
#include "formats/triangles/voxelizer.h"
#include "voxel/volume_builder.h"

namespace karst::ply {
namespace {

constexpr int max_cloud_side = ReadOptions::max_resolution;
/// How far a point may lie from its place on a grid, in steps. Text with few digits needs this much.
constexpr double grid_tolerance = 0.05;

/// For each axis, the distinct distances of points from the lowest, in rising order.
using AxisOffsets = std::array<std::set<double>, 3>;

/// Nothing if there are too many for a grid, which a scan shows within its first few thousand points.
std::optional<AxisOffsets> distinct_offsets(const std::vector<CloudPoint>& points, glm::dvec3 low) {
    AxisOffsets offsets;
    for (const CloudPoint& point : points) {
        for (int axis = 0; axis < 3; ++axis) {
            offsets[axis].insert(point.position[axis] - low[axis]);
            if (offsets[axis].size() > std::size_t{4} * max_cloud_side) return std::nullopt;
        }
    }
    return offsets;
}

/// The step near `step` that all offsets are multiples of, if there is one. It is refined on the way out, so
/// that the rounding in the first guess does not add up.
std::optional<double> fitted_step(const AxisOffsets& offsets, double step) {
    std::set<double> all;
    for (const std::set<double>& axis : offsets) all.insert(axis.begin(), axis.end());
    for (const double offset : all) {
        const double steps = std::round(offset / step);
        if (steps >= max_cloud_side || std::abs(offset / step - steps) > 2 * grid_tolerance)
            return std::nullopt;
        if (steps > 0) step = offset / steps;
    }
    const bool fits = std::ranges::all_of(
        all, [&](double offset) { return std::abs(std::remainder(offset / step, 1.0)) <= grid_tolerance; });
    return fits ? std::optional(step) : std::nullopt;
}

std::optional<double> grid_step(const AxisOffsets& offsets, double extent, bool from_voxel_editor) {
    double least_gap = extent;
    for (const std::set<double>& axis : offsets) {
        double last = 0;
        for (const double offset : axis) {
            const double gap = offset - std::exchange(last, offset);
            if (gap > extent * grid_tolerance / max_cloud_side) least_gap = std::min(least_gap, gap);
        }
    }
    const bool whole = std::ranges::all_of(offsets, [](const std::set<double>& axis) {
        return std::ranges::all_of(axis, [](double offset) { return offset == std::round(offset); });
    });
    if (whole && from_voxel_editor) return fitted_step(offsets, 1);
    // In a sparse model no two points need be just one step apart.
    for (const double parts : {1, 2, 3, 4}) {
        if (const std::optional<double> step = fitted_step(offsets, least_gap / parts)) return step;
    }
    return whole ? fitted_step(offsets, 1) : std::nullopt;
}

struct CloudCell {
    VoxelPos position;
    Paint paint;
};

/// The cells in the order of their positions. A point lies in `floor((position - corner) / side)`, up to
/// `last`.
std::vector<CloudCell> binned(const std::vector<CloudPoint>& points, glm::dvec3 corner, double side,
                              int last) {
    std::vector<std::pair<VoxelPos, std::uint32_t>> order;
    order.reserve(points.size());
    for (const CloudPoint& point : points) {
        const glm::dvec3 cell = glm::clamp((point.position - corner) / side, 0.0, static_cast<double>(last));
        order.emplace_back(VoxelPos::from(glm::floor(cell)), order.size());
    }
    std::ranges::sort(order);
    std::vector<CloudCell> cells;
    for (auto next = order.begin(); next != order.end();) {
        const VoxelPos position = next->first;
        glm::dvec3 sum(0);
        double weight = 0;
        for (; next != order.end() && next->first == position; ++next) {
            const CloudPoint& point = points[next->second];
            sum += glm::dvec3(to_linear(point.color)) * static_cast<double>(point.weight);
            weight += point.weight;
        }
        cells.push_back({position, paint_of(to_srgb8(sum / weight))});
    }
    return cells;
}

/// Whether most cells touch another, by a sample of them. A scan that was rounded to millimetres lies on a
/// grid too, but on that grid it is dust.
bool most_cells_touch(const std::vector<CloudCell>& cells) {
    int balance = 0;
    for (std::size_t i = 0; i < cells.size(); i += cells.size() / 1024 + 1) {
        bool touches = false;
        for (int face = 0; face < 6; ++face) {
            glm::ivec3 step(0);
            step[face / 2] = face % 2 == 0 ? 1 : -1;
            touches = touches ||
                      std::ranges::binary_search(cells, cells[i].position + step, {}, &CloudCell::position);
        }
        balance += touches ? 1 : -1;
    }
    return balance > 0;
}

std::vector<CloudCell> cells_of_cloud(const std::vector<CloudPoint>& points, bool from_voxel_editor,
                                      int resolution) {
    glm::dvec3 low = points[0].position;
    glm::dvec3 high = low;
    for (const CloudPoint& point : points) {
        low = glm::min(low, point.position);
        high = glm::max(high, point.position);
    }
    const double extent = std::max({high.x - low.x, high.y - low.y, high.z - low.z});
    if (extent < 1e-30) return binned(points, low, 1, 0);
    const std::optional<AxisOffsets> offsets =
        resolution == ReadOptions().resolution ? distinct_offsets(points, low) : std::nullopt;
    if (const auto step = offsets ? grid_step(*offsets, extent, from_voxel_editor) : std::nullopt) {
        std::vector<CloudCell> cells = binned(points, low - *step / 2, *step, max_cloud_side - 1);
        if (from_voxel_editor || extent / *step < resolution || most_cells_touch(cells)) return cells;
    }
    return binned(points, low, extent / resolution, resolution - 1);
}

/// As for a mesh, the inside gets the commonest material.
void fill_cloud(const std::vector<CloudCell>& cells, const ColorTable& colors, VolumeBuilder& builder,
                VoxelFile& file) {
    std::vector<VoxelPos> shell;
    shell.reserve(cells.size());
    std::vector<std::size_t> counts(file.content.materials.size());
    for (const CloudCell& cell : cells) {
        shell.push_back(cell.position);
        ++counts[colors.id(cell.paint)];
    }
    const std::vector<triangles::Span> inside = triangles::enclosed_by(std::move(shell));
    if (inside.empty())
        file.warnings.emplace_back(
            "there is nothing to fill: at this resolution the points enclose no space");
    std::uint64_t voxels = 0;
    for (const triangles::Span& span : inside) voxels += span.length;
    limits::VoxelBudget().spend(voxels, limits::Size(0));
    const auto commonest = static_cast<MaterialId>(std::ranges::max_element(counts) - counts.begin());
    for (const triangles::Span& span : inside) builder.add_row(span.first, span.length, commonest);
}

}  // namespace

void voxelize_points(const std::vector<CloudPoint>& points, bool from_voxel_editor,
                     const ReadOptions& options, VoxelFile& file) {
    limits::request_memory(options, points.size() * (sizeof(CloudPoint) + 2 * sizeof(CloudCell)));
    const std::vector<CloudCell> cells = cells_of_cloud(points, from_voxel_editor, options.resolution);
    ColorTable colors;
    Box bounds{};
    for (const CloudCell& cell : cells) {
        colors.count(cell.paint);
        bounds = enclosing(bounds, Box::cube(cell.position, 1));
    }
    limits::VoxelBudget().spend(cells.size(), bounds.size());
    colors.make_materials(file);
    VolumeBuilder builder;
    if (options.fill) fill_cloud(cells, colors, builder, file);
    for (const CloudCell& cell : cells) builder.add(cell.position, colors.id(cell.paint));
    set_single_model(file, builder.finish());
}

}  // namespace karst::ply
