// Draws voxel models as a 2D sprite. Each voxel is projected and given a depth, and its look map draws it on
// a canvas. With a depth buffer, opaque voxels are drawn at once and only the others are sorted; without one,
// all are. Measuring a sprite does the same drawing on a canvas that only records the pixels touched.
#include "karst/sprite/renderer.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <limits>

#include "core/fail.h"

namespace karst {
namespace {

constexpr int longest_side = 32768;
constexpr std::int64_t most_pixels = 1 << 26;
constexpr float nothing = std::numeric_limits<float>::infinity();

class ImageCanvas final : public SpriteCanvas {
public:
    ImageCanvas(glm::ivec2 size, bool tests_depth)
        : SpriteCanvas({{0, 0}, size}),
          image_(size.x, size.y),
          depths_(image_.pixels().size(), nothing),
          tests_depth_(tests_depth) {}

    void set_depth(float depth) { depth_ = depth; }

    /// The line lies on the farther side, so that it covers nothing of what it surrounds.
    void add_outline(glm::vec3 color, float gap, const SpriteView& view) {
        // Where a pixel spans several voxels, so does a step along level ground.
        const auto gap_at = [&](float depth) {
            const double distance = view.eye_distance > 0 ? 1 + depth / view.eye_distance : 1;
            return gap * std::max(1.0, distance / glm::length(view.up));
        };
        const auto depth_at = [&](int x, int y) {
            const bool inside = x >= 0 && y >= 0 && x < image_.width() && y < image_.height();
            return inside ? depths_[index_of(x, y)] : nothing;
        };
        for (int y = 0; y < image_.height(); ++y) {
            for (int x = 0; x < image_.width(); ++x) {
                const float nearest = std::min(
                    {depth_at(x - 1, y), depth_at(x + 1, y), depth_at(x, y - 1), depth_at(x, y + 1)});
                const float here = depth_at(x, y);
                if (here == nothing ? nearest != nothing : nearest + gap_at(here) < here)
                    image_.at(x, y) = {color, 1};
            }
        }
    }

    [[nodiscard]] Image take() { return std::move(image_); }

private:
    [[nodiscard]] std::size_t index_of(int x, int y) const {
        return static_cast<std::size_t>(y) * image_.width() + x;
    }

    void fill_row(int y, int begin, int end, glm::vec4 color) override {
        for (std::size_t i = index_of(begin, y); i < index_of(end, y); ++i) {
            if (tests_depth_ && depth_ > depths_[i]) continue;
            depths_[i] = depth_;
            glm::vec4& pixel = image_.pixels()[i];
            pixel = color + pixel * (1 - color.a);
        }
    }

    Image image_;
    std::vector<float> depths_;
    bool tests_depth_;
    float depth_ = 0;
};

class MeasuringCanvas final : public SpriteCanvas {
public:
    MeasuringCanvas() : SpriteCanvas({glm::ivec2(-longest_side), glm::ivec2(longest_side)}) {}

    PixelBox touched;

private:
    void fill_row(int y, int begin, int end, glm::vec4 /*color*/) override {
        touched = enclosing(touched, {{begin, y}, {end, y + 1}});
    }
};

/// Small enough that nothing made from it overflows a float.
bool is_sane(glm::dvec3 v) {
    return std::abs(v.x) + std::abs(v.y) + std::abs(v.z) < 1e14;
}

bool is_sane(const glm::dmat3& axes) {
    return is_sane(axes[0]) && is_sane(axes[1]) && is_sane(axes[2]) && glm::determinant(axes) != 0;
}

Result<std::vector<Projector>> project(std::span<const SpriteModel> models, const SpriteView& view,
                                       bool shading) {
    if (!is_sane(glm::dmat3(view.right, view.up, view.forward)) || !is_sane(view.target) ||
        !is_sane(glm::dvec3(view.pivot, view.eye_distance)) || view.eye_distance < 0)
        return fail(
            "the view has no direction, no scale, a negative distance or a number that is not finite");
    std::vector<Projector> projectors;
    projectors.reserve(models.size());
    for (const SpriteModel& model : models) {
        if (!model.voxels || !model.looks)
            return fail("model {} has no voxel list or no look map", projectors.size());
        if (!is_sane(model.axes) || !is_sane(model.origin))
            return fail("model {} is flattened, or its place is not finite", projectors.size());
        projectors.emplace_back(model, view, shading);
    }
    return projectors;
}

/// Calls `visit(DepthKey, Cover)` for each voxel in front of the eye.
template <class Visit>
Result<> for_each_key(std::span<const SpriteModel> models, std::span<const Projector> projectors,
                      Visit visit) {
    for (std::uint32_t m = 0; m < models.size(); ++m) {
        const SpriteVoxels& voxels = *models[m].voxels;
        for (std::uint32_t v = 0; v < voxels.size(); ++v) {
            const Cover cover = models[m].looks->cover(voxels[v].index);
            if (cover == Cover::no_entry)
                return fail(ErrorCode::not_found, "index {} has no entry in the look map", voxels[v].index);
            if (!is_sane(voxels[v].position))
                return fail("voxel {} of model {} is not at a finite place", v, m);
            if (const std::optional<float> depth = projectors[m].depth(voxels[v]))
                visit(DepthKey{*depth, m, v}, cover);
        }
    }
    return {};
}

void draw_voxel(const DepthKey& key, std::span<const SpriteModel> models,
                std::span<const Projector> projectors, SpriteCanvas& canvas) {
    const SpriteModel& model = models[key.model];
    model.looks->draw({projectors[key.model], (*model.voxels)[key.voxel]}, canvas);
}

}  // namespace

Result<Image> draw_sprites(std::span<const SpriteModel> models, const SpriteView& view, glm::ivec2 size,
                           const SpriteOptions& options) {
    if (std::min(size.x, size.y) < 1 || std::max(size.x, size.y) > longest_side ||
        std::int64_t{size.x} * size.y > most_pixels) {
        const ErrorCode code =
            std::min(size.x, size.y) < 1 ? ErrorCode::invalid_argument : ErrorCode::too_large;
        return fail(
            code, "the sprite would be {}x{}, but a side must be from 1 to {}, with at most {} pixels in all",
            size.x, size.y, longest_side, most_pixels);
    }
    const auto projectors = project(models, view, options.shading);
    if (!projectors) return pass_on(projectors);
    const DepthSorter& sorter = options.sorter;
    ImageCanvas canvas(size, sorter.tests_depth);
    const auto draw = [&](const DepthKey& key) {
        canvas.set_depth(key.depth);
        draw_voxel(key, models, *projectors, canvas);
    };
    std::vector<DepthKey> waiting;
    const Result<> listed = for_each_key(models, *projectors, [&](const DepthKey& key, Cover cover) {
        if (sorter.tests_depth && (cover == Cover::solid || cover == Cover::small)) {
            draw(key);
        } else {
            waiting.push_back(key);
        }
    });
    if (!listed) return pass_on(listed);
    if (sorter.sort) sorter.sort(waiting);
    for (const DepthKey& key : waiting) draw(key);
    if (options.outline) canvas.add_outline(*options.outline, options.outline_gap, view);
    return canvas.take();
}

Result<PixelBox> measure_sprites(std::span<const SpriteModel> models, const SpriteView& view,
                                 const SpriteOptions& options) {
    const auto projectors = project(models, view, options.shading);
    if (!projectors) return pass_on(projectors);
    MeasuringCanvas canvas;
    float farthest = 0;
    const Result<> listed = for_each_key(models, *projectors, [&](const DepthKey& key, Cover) {
        const glm::vec2 center =
            Splat((*projectors)[key.model], (*models[key.model].voxels)[key.voxel]).center();
        farthest = std::max({farthest, std::abs(center.x), std::abs(center.y)});
        if (farthest < longest_side) draw_voxel(key, models, *projectors, canvas);
    });
    if (!listed) return pass_on(listed);
    if (farthest >= longest_side)
        return fail(ErrorCode::too_large, "the sprite would be more than {} pixels from its pivot",
                    longest_side);
    const int margin = options.outline && !canvas.touched.empty() ? 1 : 0;
    return PixelBox{canvas.touched.min - margin, canvas.touched.max + margin};
}

}  // namespace karst
