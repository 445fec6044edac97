// Draws voxel models as a 2D sprite. Each voxel is projected and given a depth, and its look map draws it on
// a canvas. With a depth buffer, opaque voxels are drawn at once and only the others are sorted; without one,
// all are. A normal map is the same drawing on a canvas that puts normals in place of colours, and measuring
// a sprite is that on a canvas that only records the pixels touched.
#include "karst/sprite/renderer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <limits>

#include "core/fail.h"
#include "sprite/voxel_normals.h"

namespace karst {
namespace {

constexpr int longest_side = 32768;
constexpr std::int64_t most_pixels = 1 << 26;
constexpr float nothing = std::numeric_limits<float>::infinity();

/// A picture with a depth for each pixel, which is what the canvases for colours and for normals share.
class DepthCanvas : public SpriteCanvas {
public:
    DepthCanvas(glm::ivec2 size, bool tests_depth)
        : SpriteCanvas({{0, 0}, size}),
          image_(size.x, size.y),
          depths_(image_.pixels().size(), nothing),
          tests_depth_(tests_depth) {}

    void set_depth(float depth) { depth_ = depth; }

    /// The line lies on the farther side, so that it covers nothing of what it surrounds. `paint` gives a
    /// pixel's value from the direction away from that, with y up.
    template <class Paint>
    void add_outline(float gap, const SpriteView& view, Paint paint) {
        // Where a pixel spans several voxels, so does a step along level ground.
        const auto gap_at = [&](float depth) {
            const double distance = view.eye_distance > 0 ? 1 + depth / view.eye_distance : 1;
            return gap * std::max(1.0, distance / glm::length(view.up));
        };
        for (int y = 0; y < image_.height(); ++y) {
            for (int x = 0; x < image_.width(); ++x) {
                const float here = depth_at(x, y);
                const double least_gap = here == nothing ? 0 : gap_at(here);
                const auto in_front = [&](int across, int down) {
                    return static_cast<int>(depth_at(x + across, y + down) + least_gap < here);
                };
                const std::array sides{in_front(-1, 0), in_front(1, 0), in_front(0, 1), in_front(0, -1)};
                if (sides != std::array<int, 4>{})
                    image_.at(x, y) = {paint(glm::vec2(sides[0] - sides[1], sides[2] - sides[3])), 1};
            }
        }
    }

    [[nodiscard]] Image take() { return std::move(image_); }

protected:
    void blend_row(int y, int begin, int end, glm::vec4 value) {
        for (std::size_t i = index_of(begin, y); i < index_of(end, y); ++i) {
            if (tests_depth_ && depth_ > depths_[i]) continue;
            depths_[i] = depth_;
            glm::vec4& pixel = image_.pixels()[i];
            pixel = value + pixel * (1 - value.a);
        }
    }

private:
    [[nodiscard]] std::size_t index_of(int x, int y) const {
        return static_cast<std::size_t>(y) * image_.width() + x;
    }
    [[nodiscard]] float depth_at(int x, int y) const {
        const bool inside = x >= 0 && y >= 0 && x < image_.width() && y < image_.height();
        return inside ? depths_[index_of(x, y)] : nothing;
    }

    Image image_;
    std::vector<float> depths_;
    bool tests_depth_;
    float depth_ = 0;
};

class ColorCanvas final : public DepthCanvas {
public:
    using DepthCanvas::DepthCanvas;

    void begin_voxel(const DepthKey& key) { set_depth(key.depth); }

private:
    void fill_row(int y, int begin, int end, glm::vec4 color) override { blend_row(y, begin, end, color); }
};

class NormalCanvas final : public DepthCanvas {
public:
    NormalCanvas(glm::ivec2 size, bool tests_depth, std::span<const SpriteModel> models,
                 const SpriteView& view)
        : DepthCanvas(size, tests_depth), models_(models) {
        normals_.reserve(models.size());
        for (const SpriteModel& model : models) normals_.emplace_back(model, view);
    }

    void begin_voxel(const DepthKey& key) {
        set_depth(key.depth);
        set_face(Face::none);
        key_ = key;
    }

private:
    void fill_row(int y, int begin, int end, glm::vec4 color) override {
        const VoxelNormals& normals = normals_[key_.model];
        const glm::vec3 normal = face() == Face::none
                                     ? normals.of_voxel((*models_[key_.model].voxels)[key_.voxel])
                                     : normals.of_face(face());
        blend_row(y, begin, end, glm::vec4(normal, 1) * color.a);
    }

    std::span<const SpriteModel> models_;
    std::vector<VoxelNormals> normals_;
    DepthKey key_{};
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

Result<> check_sprite_size(glm::ivec2 size) {
    if (std::min(size.x, size.y) >= 1 && std::max(size.x, size.y) <= longest_side &&
        std::int64_t{size.x} * size.y <= most_pixels)
        return {};
    const ErrorCode code = std::min(size.x, size.y) < 1 ? ErrorCode::invalid_argument : ErrorCode::too_large;
    return fail(code,
                "the sprite would be {}x{}, but a side must be from 1 to {}, with at most {} pixels in all",
                size.x, size.y, longest_side, most_pixels);
}

/// Draws all the voxels, in the order that the sorter asks for.
template <class Canvas>
Result<> draw_models(std::span<const SpriteModel> models, std::span<const Projector> projectors,
                     const DepthSorter& sorter, Canvas& canvas) {
    const auto draw = [&](const DepthKey& key) {
        canvas.begin_voxel(key);
        draw_voxel(key, models, projectors, canvas);
    };
    std::vector<DepthKey> waiting;
    const Result<> listed = for_each_key(models, projectors, [&](const DepthKey& key, Cover cover) {
        if (sorter.tests_depth && (cover == Cover::solid || cover == Cover::small)) {
            draw(key);
        } else {
            waiting.push_back(key);
        }
    });
    if (!listed) return pass_on(listed);
    if (sorter.sort) sorter.sort(waiting);
    for (const DepthKey& key : waiting) draw(key);
    return {};
}

}  // namespace

Result<Image> draw_sprites(std::span<const SpriteModel> models, const SpriteView& view, glm::ivec2 size,
                           const SpriteOptions& options) {
    const auto projectors =
        check_sprite_size(size).and_then([&] { return project(models, view, options.shading); });
    if (!projectors) return pass_on(projectors);
    ColorCanvas canvas(size, options.sorter.tests_depth);
    if (const Result<> drawn = draw_models(models, *projectors, options.sorter, canvas); !drawn)
        return pass_on(drawn);
    if (options.outline)
        canvas.add_outline(options.outline_gap, view,
                           [color = *options.outline](glm::vec2) { return color; });
    return canvas.take();
}

Result<Image> draw_sprite_normals(std::span<const SpriteModel> models, const SpriteView& view,
                                  glm::ivec2 size, const SpriteOptions& options) {
    const auto projectors =
        check_sprite_size(size).and_then([&] { return project(models, view, options.shading); });
    if (!projectors) return pass_on(projectors);
    NormalCanvas canvas(size, options.sorter.tests_depth, models, view);
    if (const Result<> drawn = draw_models(models, *projectors, options.sorter, canvas); !drawn)
        return pass_on(drawn);
    if (options.outline)
        canvas.add_outline(options.outline_gap, view, [](glm::vec2 away) { return glm::vec3(away, 1); });
    Image normals = canvas.take();
    // Outlines, and normals that were blended through glass, are not yet of unit length.
    for (glm::vec4& pixel : normals.pixels()) {
        const float length = glm::length(glm::vec3(pixel));
        if (length > 0) pixel = {glm::vec3(pixel) * (pixel.a / length), pixel.a};
    }
    return normals;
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
