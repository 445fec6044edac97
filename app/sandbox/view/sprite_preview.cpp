// Frames and draws sprites through the sprite module. The preview works on copies of the scene and the
// voxels, so it can run in the background while the user draws.
#include "sandbox/view/sprite_preview.h"

#include <iomanip>
#include <set>
#include <sstream>

#include "command.h"
#include "input.h"
#include "karst/core/color.h"
#include "karst/formats/animation_file.h"
#include "karst/formats/image_file.h"
#include "karst/sprite/framing.h"

namespace karst::app::sandbox {
namespace {

using Bitmaps = std::map<MaterialId, std::string>;

constexpr const char* bitmaps_key = "karst.bitmaps";
constexpr int strokes_a_second = 5;

/// The stages of a drawing, with their looks and one framing for all. It does not refer to the document. With
/// `room`, the scale shrinks to fit that many pixels.
class FramedSprites {
public:
    FramedSprites(const Scene& scene, std::vector<Volume> stages, const SpriteStyle& style,
                  const Bitmaps& bitmaps, std::optional<int> room = {})
        : sequence_(scene.models, std::move(stages), {0}), options_{.shading = style.shading} {
        if (style.outline) options_.outline = outline_ink;
        std::vector views{SpriteView::isometric(style.yaw_deg, 1)};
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
        views[0].target = must(bounds_of(sequence_)).foot();
        const double fits = room ? must(fitting_scale(sequence_, views, glm::ivec2(*room - 2))) : scale;
        shrunk_ = fits < scale;
        if (shrunk_) scale = fits >= 1 ? std::floor(fits) : fits;
        apply_looks(bitmaps);
        framing_ = must(frame_sprites(sequence_, views, scale, options_));
    }

    [[nodiscard]] const SpriteFraming& framing() const { return framing_; }
    [[nodiscard]] bool shrunk() const { return shrunk_; }
    [[nodiscard]] Image draw(std::size_t stage) {
        return must(draw_sprites(must(sequence_.at(stage)), framing_.views[0], framing_.size, options_));
    }

private:
    static LookTable looks_for(const MaterialTable& materials, const Textures& textures,
                               const SpriteStyle& style, const Bitmaps& bitmaps, double width) {
        LookTable table(materials, style.look, textures);
        for (const auto& [id, path] : bitmaps) {
            const auto bitmap = std::make_shared<Image>(must(read_png(path)));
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

SpritePreview::Picture preview(const Scene& scene, const Volume& drawing, const SpriteStyle& style,
                               const Bitmaps& bitmaps) {
    std::set<MaterialId> used;
    drawing.for_each_solid([&](VoxelPos, MaterialId id) { used.insert(id); });
    for (const auto& [id, path] : bitmaps) used.insert(id);
    SpritePreview::Picture picture{.materials = {used.begin(), used.end()}, .bitmaps = bitmaps};
    try {
        FramedSprites sprites(scene, {drawing}, style, bitmaps, SpritePreview::largest_side);
        picture.runs = runs_of(sprites.draw(0));
        picture.size = sprites.framing().size;
        picture.shrunk = sprites.shrunk();
    } catch (const std::runtime_error& error) {
        picture.error = error.what();
    }
    return picture;
}

std::vector<Volume> history_of(Document& document) {
    std::vector<Volume> stages = document.history();
    if (stages.empty()) throw std::runtime_error("This world is too large to be a sprite.");
    return stages;
}

}  // namespace

Bitmaps bitmaps_of(Document& document) {
    std::istringstream lines(must(document.world().data(bitmaps_key)));
    Bitmaps bitmaps;
    MaterialId id = air;
    for (std::string path; lines >> id >> std::quoted(path);) {
        if (id != air && id < document.scene().materials.size()) bitmaps[id] = path;
    }
    return bitmaps;
}

void set_bitmap(Document& document, MaterialId id, const std::string& path) {
    Bitmaps bitmaps = bitmaps_of(document);
    bitmaps[id] = path;
    std::ostringstream lines;
    for (const auto& [material, file] : bitmaps) {
        if (!file.empty()) lines << material << ' ' << std::quoted(file) << '\n';
    }
    document.change_data(bitmaps_key, lines.str());
}

void write_sprite(Document& document, const SpriteStyle& style, const std::filesystem::path& path,
                  const OutputRule& rule) {
    must(write_image(
        path,
        FramedSprites(document.scene(), {history_of(document).back()}, style, bitmaps_of(document)).draw(0),
        rule));
}

void write_replay(Document& document, const SpriteStyle& style, const std::filesystem::path& path,
                  const OutputRule& rule) {
    std::vector<Volume> stages = history_of(document);
    if (stages.size() > 1 && stages[0].bounds().empty()) stages.erase(stages.begin());
    const int count = static_cast<int>(stages.size());
    FramedSprites sprites(document.scene(), std::move(stages), style, bitmaps_of(document));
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

const SpritePreview::Picture* SpritePreview::update(Document& document) {
    if (next_.valid() && next_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        picture_ = next_.get();
    if (const std::pair now(document.revision(), style); !next_.valid() && begun_ != now) {
        begun_ = now;
        if (const std::optional<Volume> drawing = document.drawing()) {
            next_ = std::async(std::launch::async, preview, document.scene(), *drawing, style,
                               bitmaps_of(document));
        } else {
            picture_.reset();
        }
    }
    return picture_ ? &*picture_ : nullptr;
}

}  // namespace karst::app::sandbox
