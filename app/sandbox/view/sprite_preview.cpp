// Frames and draws sprites through the sprite module. The preview works on copies of the scene and the
// voxels, so it can run in the background while the user draws.
#include "sandbox/view/sprite_preview.h"

#include <fmt/core.h>

#include <numeric>

#include "command.h"
#include "input.h"
#include "karst/core/color.h"
#include "karst/formats/animation_file.h"
#include "karst/formats/image_file.h"
#include "karst/sprite/framing.h"

namespace karst::app::sandbox {
namespace {

constexpr int strokes_a_second = 5;

SpriteView view_for(SpriteAngle angle, double yaw_deg) {
    if (angle == SpriteAngle::isometric) return SpriteView::isometric(yaw_deg, 1);
    return SpriteView::orthographic(-Orbit{yaw_deg, angle == SpriteAngle::top ? 90.0 : 0.0}.direction());
}

/// The stages of a drawing, with their looks and one framing for all. It does not refer to the document. With
/// `room`, the scale shrinks to fit that many pixels.
class FramedSprites {
public:
    FramedSprites(const Scene& scene, std::vector<Volume> stages, std::vector<int> frames,
                  const SpriteStyle& style, const Bitmaps& bitmaps, int directions,
                  std::optional<int> room = {})
        : sequence_(scene.models, std::move(stages), std::move(frames)), options_{.shading = style.shading} {
        if (style.outline) options_.outline = outline_ink;
        std::vector<SpriteView> views(directions);
        for (int i = 0; i < directions; ++i)
            views[i] = view_for(style.angle, style.yaw_deg + 360.0 * i / directions);
        double scale =
            style.look == LookKind::pixel && bitmaps.empty() ? scale_for_pixels(views) : style.scale;
        const auto apply_looks = [&](const Bitmaps& stamps) {
            sequence_.set_looks(scene.materials, scene.textures,
                                [&](const MaterialTable& materials, const Textures& textures, bool is_own) {
                                    return looks_for(materials, textures, style, is_own ? Bitmaps() : stamps,
                                                     scale * voxel_width(views));
                                });
        };
        apply_looks({});
        const glm::dvec3 foot = must(bounds_of(sequence_)).foot();
        for (SpriteView& view : views) view.target = foot;
        const double fits = room ? must(fitting_scale(sequence_, views, glm::ivec2(*room - 2))) : scale;
        shrunk_ = fits < scale;
        if (shrunk_) scale = fits >= 1 ? std::floor(fits) : fits;
        apply_looks(bitmaps);
        framing_ = must(frame_sprites(sequence_, views, scale, options_));
    }

    [[nodiscard]] const SpriteFraming& framing() const { return framing_; }
    [[nodiscard]] bool shrunk() const { return shrunk_; }
    [[nodiscard]] Image draw(std::size_t stage, std::size_t direction = 0) {
        return must(
            draw_sprites(must(sequence_.at(stage)), framing_.views[direction], framing_.size, options_));
    }

private:
    static LookTable looks_for(const MaterialTable& materials, const Textures& textures,
                               const SpriteStyle& style, const Bitmaps& bitmaps, double width) {
        LookTable table(materials, style.look, textures);
        for (const auto& [id, bitmap] : bitmaps) {
            must(table.set(id, {.kind = LookKind::bitmap,
                                .bitmap = bitmap,
                                .bitmap_scale = static_cast<float>(width / bitmap->width())}));
        }
        return table;
    }

    SpriteSequence sequence_;
    SpriteOptions options_;
    SpriteFraming framing_{};
    bool shrunk_ = false;
};

std::vector<SpritePreview::Picture::Run> runs_of(const Image& image) {
    std::vector<SpritePreview::Picture::Run> runs;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            const glm::vec4 pixel = image.at(x, y);
            if (pixel.a <= 0) continue;
            if (x > 0 && pixel == image.at(x - 1, y)) {
                ++runs.back().end;
                continue;
            }
            const Srgb8 color = to_srgb8(glm::vec3(pixel) / pixel.a);
            runs.push_back({y, x, x + 1, glm::u8vec4(color.r, color.g, color.b, pixel.a * 255)});
        }
    }
    return runs;
}

SpritePreview::Picture preview(const Drawing& drawing, int frame, const SpriteStyle& style,
                               const Bitmaps& bitmaps) {
    SpritePreview::Picture picture{.has_bitmaps = !bitmaps.empty()};
    try {
        FramedSprites sprites(drawing.scene, {drawing.voxels_at(frame)}, {frame}, style, bitmaps, 1,
                              SpritePreview::largest_side);
        picture.runs = runs_of(sprites.draw(0));
        picture.size = sprites.framing().size;
        picture.shrunk = sprites.shrunk();
    } catch (const std::runtime_error& error) {
        picture.error = error.what();
    }
    return picture;
}

void write_animation(Document& document, const Drawing& drawing, const SpriteStyle& style,
                     const SpriteExport& what, const std::filesystem::path& path, const OutputRule& rule) {
    constexpr int most_frames = 1000;
    if (drawing.frame_count() > most_frames)
        throw std::runtime_error(fmt::format("It has {} frames, and the window exports up to {}.",
                                             drawing.frame_count(), most_frames));
    std::vector<int> frames(drawing.frame_count());
    std::iota(frames.begin(), frames.end(), 0);
    std::vector<Volume> stages(frames.size());
    for (const int frame : frames) stages[frame] = drawing.voxels_at(frame);
    FramedSprites sprites(drawing.scene, std::move(stages), frames, style, bitmaps_of(document),
                          what.directions);
    AnimationOptions options{.fps = what.frames_a_second,
                             .sheet = extension_of(path) != ".gif",
                             .pivot = sprites.framing().pivot,
                             .rule = &rule};
    for (int i = 0; i < what.directions; ++i)
        options.tags.push_back(fmt::format("yaw-{}", (style.yaw_deg + 360 * i / what.directions) % 360));
    AnimationWriter writer = must(AnimationWriter::create(path, sprites.framing().size,
                                                          drawing.frame_count() * what.directions, options));
    for (int direction = 0; direction < what.directions; ++direction) {
        for (const int frame : frames) must(writer.add(sprites.draw(frame, direction)));
    }
}

void write_replay(Document& document, const Drawing& drawing, const SpriteStyle& style,
                  const std::filesystem::path& path, const OutputRule& rule) {
    std::vector<Volume> stages = stages_of(document, drawing);
    if (stages.size() > 1 && stages[0].bounds().empty()) stages.erase(stages.begin());
    const int count = static_cast<int>(stages.size());
    FramedSprites sprites(drawing.scene, std::move(stages), {0}, style, bitmaps_of(document), 1);
    const bool sheet = extension_of(path) != ".gif";
    // A GIF rests on the finished drawing before it starts again.
    const int frames = count + (sheet ? 0 : strokes_a_second);
    AnimationWriter writer = must(AnimationWriter::create(path, sprites.framing().size, frames,
                                                          {.fps = strokes_a_second,
                                                           .sheet = sheet,
                                                           .tags = {"replay"},
                                                           .pivot = sprites.framing().pivot,
                                                           .rule = &rule}));
    for (int frame = 0; frame < frames; ++frame) must(writer.add(sprites.draw(std::min(frame, count - 1))));
}

}  // namespace

void write_sprites(Document& document, const SpriteStyle& style, const SpriteExport& what,
                   const std::filesystem::path& path, const OutputRule& rule) {
    const std::optional<Drawing> drawing = drawing_of(document);
    if (!drawing)
        throw std::runtime_error(
            "This is too large to be a sprite here. Use karst render --renderer sprites.");
    if (what.content == SpriteContent::animation)
        write_animation(document, *drawing, style, what, path, rule);
    if (what.content == SpriteContent::replay) write_replay(document, *drawing, style, path, rule);
    if (what.content != SpriteContent::still) return;
    const int frame = document.frame();
    must(write_image(
        path,
        FramedSprites(drawing->scene, {drawing->voxels_at(frame)}, {frame}, style, bitmaps_of(document), 1)
            .draw(0),
        rule));
}

const SpritePreview::Picture* SpritePreview::update(Document& document) {
    if (next_.valid() && next_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        picture_ = next_.get();
    // An asset's size is known only once it shows.
    const std::tuple now(document.revision(), document.frame(), document.asset() && document.version() > 0,
                         style);
    if (!next_.valid() && begun_ != now) {
        begun_ = now;
        if (const std::optional<Drawing> drawing = drawing_of(document)) {
            next_ = std::async(std::launch::async, preview, *drawing, document.frame(), style,
                               bitmaps_of(document));
        } else {
            picture_.reset();
        }
    }
    return picture_ ? &*picture_ : nullptr;
}

}  // namespace karst::app::sandbox
