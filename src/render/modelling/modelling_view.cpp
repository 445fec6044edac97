// Draws the modelling view in bands of rows. Each is finished by itself, but for the anti-aliasing between
// its first row and the last of the band above, so nothing but the picture is as large as the picture.
#include "karst/render/modelling_view.h"

#include <cmath>

#include "core/fail.h"
#include "render/modelling/band.h"

namespace karst {
namespace modelling {
namespace {

Result<> check_options(const ModellingOptions& options) {
    if (const Result<> size = options.size.check(); !size) return size;
    if (!options.grid) return {};
    const GridPlane grid = *options.grid;
    if (grid.axis < 0 || grid.axis > 2)
        return fail("the grid's axis is {}, but it must be 0, 1 or 2", grid.axis);
    if (!std::isfinite(grid.level)) return fail("the grid's level is {}, but it must be finite", grid.level);
    return {};
}

Image draw_bands(const Snapshot& voxels, const Scene& scene, const Camera& camera,
                 const ModellingOptions& options) {
    const ImageSize size = options.size;
    const VoxelLayer solid(voxels, scene, camera, size, options.focus, glm::vec4(0));
    std::vector<std::pair<VoxelLayer, float>> ghosts;
    for (const Ghost& ghost : options.ghosts) {
        if (ghost.opacity > 0)
            ghosts.emplace_back(VoxelLayer(ghost.voxels, scene, camera, size, nullptr, ghost.tint),
                                std::min(ghost.opacity, 1.0f));
    }
    const FaceStyle style = FaceStyle::of(camera, options.edges);
    const Grid grid(options.grid.value_or(GridPlane()), camera, solid.rays());

    const auto width = static_cast<std::size_t>(size.width);
    std::vector<glm::u8vec4> pixels(width * size.height);
    std::vector<std::pair<SavedRow, SavedRow>> ends((size.height + Band::most_rows - 1) / Band::most_rows);
    parallel_for(options.jobs, ends.size(), [&](std::size_t index) {
        Band band(pixels, size, static_cast<int>(index) * Band::most_rows, style);
        band.draw_voxels(solid);
        band.draw_glass_and_grid(options.grid ? &grid : nullptr);
        for (const auto& [layer, opacity] : ghosts) band.draw_ghost(layer, opacity);
        ends[index] = band.smooth();
    });
    const auto row = [&](const SavedRow& saved, std::size_t y) {
        return OutlinedRow{saved.colors, saved.outlines, std::span(pixels).subspan(y * width, width)};
    };
    for (std::size_t index = 1; index < ends.size(); ++index) {
        const std::size_t y = index * Band::most_rows;
        smooth_between(row(ends[index - 1].second, y - 1), row(ends[index].first, y));
    }
    return Image::from_srgb8(size.width, size.height, std::move(pixels));
}

}  // namespace
}  // namespace modelling

Result<Image> draw_modelling_view(const Snapshot& voxels, const Scene& scene, const Camera& camera,
                                  const ModellingOptions& options) {
    Camera pinhole = camera;
    pinhole.aperture = pinhole.focus_distance = 0;
    if (const Result<> checked = pinhole.check(); !checked) return pass_on(checked);
    if (const Result<> checked = modelling::check_options(options); !checked) return pass_on(checked);
    return modelling::draw_bands(voxels, scene, pinhole, options);
}

}  // namespace karst
