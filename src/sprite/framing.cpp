#include "karst/sprite/framing.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <limits>

#include "core/fail.h"

namespace karst {
namespace {

constexpr double no_bound = std::numeric_limits<double>::infinity();

Result<> for_each_model(SpriteSequence& sequence, const std::function<void(const SpriteModel&)>& visit) {
    for (std::size_t step = 0; step < sequence.steps(); ++step) {
        const Result<std::vector<SpriteModel>> models = sequence.at(step);
        if (!models) return pass_on(models);
        std::ranges::for_each(*models, visit);
    }
    return {};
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

Result<SpriteBounds> bounds_of(SpriteSequence& sequence) {
    SpriteBounds bounds{glm::dvec3(no_bound), glm::dvec3(-no_bound)};
    const Result<> visited = for_each_model(sequence, [&](const SpriteModel& model) {
        const glm::dvec3 half =
            (glm::abs(model.axes[0]) + glm::abs(model.axes[1]) + glm::abs(model.axes[2])) / 2.0;
        for (const SpriteVoxel& voxel : *model.voxels) {
            const glm::dvec3 center = model.axes * voxel.position + model.origin;
            bounds = {glm::min(bounds.low, center - half), glm::max(bounds.high, center + half)};
        }
    });
    if (!visited) return pass_on(visited);
    return bounds.low.x < no_bound ? bounds : SpriteBounds();
}

Result<double> fitting_scale(SpriteSequence& sequence, std::span<const SpriteView> views, glm::ivec2 room) {
    glm::vec2 low(no_bound);
    glm::vec2 high(-no_bound);
    const Result<> visited = for_each_model(sequence, [&](const SpriteModel& model) {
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
    if (!visited) return pass_on(visited);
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

Result<SpriteFraming> frame_sprites(SpriteSequence& sequence, std::vector<SpriteView> views, double scale,
                                    const SpriteOptions& options, std::optional<glm::ivec2> size) {
    for (SpriteView& view : views) {
        view.right *= scale;
        view.up *= scale;
        align_to_pixels(view);
    }
    PixelBox box;
    for (std::size_t step = 0; step < sequence.steps(); ++step) {
        const Result<std::vector<SpriteModel>> models = sequence.at(step);
        if (!models) return pass_on(models);
        for (const SpriteView& view : views) {
            const Result<PixelBox> touched = measure_sprites(*models, view, options);
            if (!touched) return pass_on(touched);
            box = enclosing(box, *touched);
        }
    }
    const glm::ivec2 covered = glm::max(box.max - box.min, 1);
    const glm::ivec2 pivot = (size.value_or(covered) - covered) / 2 - box.min;
    for (SpriteView& view : views) view.pivot += pivot;
    return SpriteFraming{std::move(views), size.value_or(covered), pivot,
                         size && glm::max(*size, covered) != *size};
}

}  // namespace karst
