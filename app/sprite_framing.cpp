#include "sprite_framing.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <limits>

#include "command.h"

namespace karst::app {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

void for_each_model(SpriteCast& cast, const std::function<void(const SpriteModel&)>& visit) {
    for (std::size_t step = 0; step < cast.steps(); ++step) std::ranges::for_each(cast.at(step), visit);
}

/// From a side or a corner, voxels make clean pixel patterns only if their corners fall on those of pixels.
void align_to_pixels(SpriteView& view) {
    const double x = std::abs(view.right.x);
    const double z = std::abs(view.right.z);
    if (view.eye_distance > 0 || std::min({x, z, std::abs(x - z)}) > 1e-6 * (x + z)) return;
    const glm::dvec2 corner = view.project(glm::floor(view.target));
    view.pivot += glm::floor(corner + 0.501) - corner;
}

}  // namespace

CastBounds bounds_of(SpriteCast& cast) {
    CastBounds bounds{glm::dvec3(infinity), glm::dvec3(-infinity)};
    for_each_model(cast, [&](const SpriteModel& model) {
        const glm::dvec3 half =
            (glm::abs(model.axes[0]) + glm::abs(model.axes[1]) + glm::abs(model.axes[2])) / 2.0;
        for (const SpriteVoxel& voxel : *model.voxels) {
            const glm::dvec3 center = model.axes * voxel.position + model.origin;
            bounds = {glm::min(bounds.low, center - half), glm::max(bounds.high, center + half)};
        }
    });
    return bounds.low.x < infinity ? bounds : CastBounds();
}

double fitting_scale(SpriteCast& cast, std::span<const SpriteView> views, glm::ivec2 room) {
    glm::vec2 low(infinity);
    glm::vec2 high(-infinity);
    for_each_model(cast, [&](const SpriteModel& model) {
        for (const SpriteView& view : views) {
            const Projector projector(model, view, false);
            for (const SpriteVoxel& voxel : *model.voxels) {
                if (!projector.depth(voxel)) continue;
                const Splat splat(projector, voxel);
                low = glm::min(low, splat.center() - splat.size() / 2.0f);
                high = glm::max(high, splat.center() + splat.size() / 2.0f);
            }
        }
    });
    const glm::dvec2 fits = glm::dvec2(glm::max(room, 1)) / glm::dvec2(high - low);
    return low.x < high.x && low.y < high.y ? std::min(fits.x, fits.y) : 1;
}

double voxel_width(std::span<const SpriteView> views) {
    double widest = 0;
    for (const SpriteView& view : views)
        widest = std::max(widest, std::abs(view.right.x) + std::abs(view.right.z));
    return widest;
}

double scale_for_pixels(std::span<const SpriteView> views) {
    const auto on_grid = [](const SpriteView& view) {
        const auto is_step = [](double v) { return std::abs(v - std::round(v)) < 1e-5; };
        return view.eye_distance == 0 && is_step(view.right.x) && is_step(view.right.z) && is_step(view.up.y);
    };
    return std::ranges::all_of(views, on_grid) ? 1 : 0.7 / glm::length(views[0].right);
}

SpriteShot frame_sprites(SpriteCast& cast, std::vector<SpriteView> views, double scale,
                         const SpriteOptions& options, std::optional<glm::ivec2> size) {
    for (SpriteView& view : views) {
        view.right *= scale;
        view.up *= scale;
        align_to_pixels(view);
    }
    PixelBox box;
    for (std::size_t step = 0; step < cast.steps(); ++step) {
        const std::vector<SpriteModel> models = cast.at(step);
        for (const SpriteView& view : views)
            box = enclosing(box, must(measure_sprites(models, view, options)));
    }
    const glm::ivec2 covered = glm::max(box.max - box.min, 1);
    const glm::ivec2 pivot = (size.value_or(covered) - covered) / 2 - box.min;
    for (SpriteView& view : views) view.pivot += pivot;
    return {std::move(views), size.value_or(covered), pivot, size && glm::max(*size, covered) != *size};
}

}  // namespace karst::app
