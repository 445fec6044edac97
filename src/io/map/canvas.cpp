// A PNG's rows wait in half floats until all that their glare comes from has been drawn. They are then
// finished in blocks, each with the pixels around it. The blocks line up with the coarsest level of the
// glare, so each gets the glare that the whole picture would.
#include "io/map/canvas.h"

#include <deque>
#include <glm/gtc/packing.hpp>

#include "formats/images/png_stream.h"
#include "karst/render/display.h"
#include "render/glare.h"
#include "render/shading/tone.h"

namespace karst::io {
namespace {

constexpr int glare_cell = 1 << shading::glare_levels, glare_reach = 3 * glare_cell;
constexpr int block_side = 8 * glare_cell;
constexpr float largest_half = 65504;

class WholeCanvas final : public MapCanvas {
public:
    explicit WholeCanvas(CanvasOptions options)
        : options_(std::move(options)), picture_(options_.size.x, options_.size.y) {}

    void add(const Image& tile, glm::ivec2 corner) override {
        for (int y = 0; y < tile.height(); ++y) {
            for (int x = 0; x < tile.width(); ++x) picture_.at(corner.x + x, corner.y + y) += tile.at(x, y);
        }
    }

    void end_rows(int /*end*/) override {}

    void commit() override {
        if (options_.background) picture_ = over_background(std::move(picture_), *options_.background);
        must(write_image(options_.path, picture_, options_.rule));
    }

private:
    CanvasOptions options_;
    Image picture_;
};

class PngCanvas final : public MapCanvas {
public:
    PngCanvas(const CanvasOptions& options, const std::optional<LightSetup>& light, JobSystem* jobs)
        : size_(options.size),
          background_(options.background),
          jobs_(jobs),
          file_(options.path, size_.x, size_.y, !background_, options.rule) {
        if (!light) return;
        const Finish& finish = light->finish;
        grade_ = {std::exp2(light->exposure), finish.bloom, finish.vignette, finish.contrast,
                  static_cast<int>(finish.curve)};
        if (finish.bloom > 0) reach_ = glare_reach;
    }

    void add(const Image& tile, glm::ivec2 corner) override {
        assert(corner.y >= first_row_);
        drawn_.push_back({corner, corner + glm::ivec2(tile.width(), tile.height())});
        rows_.resize(std::max<std::size_t>(rows_.size(), corner.y + tile.height() - first_row_));
        for (int y = 0; y < tile.height(); ++y) {
            Row& row = rows_[corner.y + y - first_row_];
            row.resize(size_.x);
            for (int x = 0; x < tile.width(); ++x) {
                const glm::vec4 sum = glm::unpackHalf4x16(row[corner.x + x]) + tile.at(x, y);
                row[corner.x + x] = glm::packHalf4x16(glm::min(sum, largest_half));
            }
        }
    }

    void end_rows(int end) override {
        write_up_to(end >= size_.y ? size_.y : (end - reach_) / glare_cell * glare_cell);
        for (; first_row_ < written_ - reach_; ++first_row_) {
            if (!rows_.empty()) rows_.pop_front();
        }
        std::erase_if(drawn_, [&](const PixelRect& rect) { return rect.high.y <= first_row_; });
    }

    void commit() override {
        write_up_to(size_.y);
        file_.commit();
    }

private:
    using Row = std::vector<glm::uint64>;  // Empty if all of it is clear.

    [[nodiscard]] BytePicture shown(Image picture) const {
        return to_bytes(background_ ? over_background(std::move(picture), *background_) : std::move(picture));
    }

    void write_up_to(int end) {
        const glm::u8vec4 clear = shown(Image(1, 1)).pixels[0];
        while (written_ < end) {
            BytePicture band{size_.x, std::min(end - written_, block_side), {}};
            band.pixels.assign(static_cast<std::size_t>(band.width) * band.height, clear);
            parallel_for(jobs_, (size_.x + block_side - 1) / block_side, [&](std::size_t number) {
                const int left = static_cast<int>(number) * block_side;
                const PixelRect block{{left, written_},
                                      {std::min(left + block_side, size_.x), written_ + band.height}};
                const auto is_near = [&](const PixelRect& r) {
                    return !r.grown(reach_).within(block).empty();
                };
                if (std::ranges::none_of(drawn_, is_near)) return;
                const BytePicture bytes = shown(finished(block));
                for (std::ptrdiff_t y = 0; y < band.height; ++y) {
                    std::copy_n(bytes.pixels.begin() + y * bytes.width, bytes.width,
                                band.pixels.begin() + y * band.width + left);
                }
            });
            file_.add(band);
            written_ += band.height;
        }
    }

    /// Beyond the picture, its edges go on for ever.
    [[nodiscard]] Image copy_of(const PixelRect& rect) const {
        Image part(rect.size().x, rect.size().y);
        for (int y = 0; y < part.height(); ++y) {
            const std::size_t row = std::clamp(rect.low.y + y, 0, size_.y - 1) - first_row_;
            if (row >= rows_.size() || rows_[row].empty()) continue;
            for (int x = 0; x < part.width(); ++x)
                part.at(x, y) = glm::unpackHalf4x16(rows_[row][std::clamp(rect.low.x + x, 0, size_.x - 1)]);
        }
        return part;
    }

    [[nodiscard]] Image finished(const PixelRect& block) const {
        Image picture = copy_of(block);
        if (!grade_) return picture;
        const PixelRect around =
            PixelRect{block.low, (block.high + glare_cell - 1) / glare_cell * glare_cell}.grown(reach_);
        std::optional<Glare> glare;
        if (reach_ > 0) glare.emplace(copy_of(around));
        const glm::vec2 half = glm::vec2(size_) / 2.0f;
        for (int y = 0; y < picture.height(); ++y) {
            for (int x = 0; x < picture.width(); ++x) {
                const glm::vec2 center = glm::vec2(block.low + glm::ivec2(x, y)) + 0.5f;
                const glm::vec2 within = (center - glm::vec2(around.low)) / glm::vec2(around.size());
                picture.at(x, y) =
                    shading::finished(picture.at(x, y), glare ? glare->at(within) : glm::vec4(0),
                                      (center - half) / glm::length(half), *grade_);
            }
        }
        return picture;
    }

    glm::ivec2 size_;
    std::optional<glm::vec3> background_;
    JobSystem* jobs_;
    PngStream file_;
    std::optional<shading::Grade> grade_;
    int reach_ = 0;  // Of the glare, in pixels.
    std::deque<Row> rows_;
    int first_row_ = 0, written_ = 0;
    std::vector<PixelRect> drawn_;  // The tiles that meet `rows_`.
};

}  // namespace

std::unique_ptr<MapCanvas> make_whole_canvas(CanvasOptions options) {
    return std::make_unique<WholeCanvas>(std::move(options));
}

std::unique_ptr<MapCanvas> make_png_canvas(const CanvasOptions& options,
                                           const std::optional<LightSetup>& light, JobSystem* jobs) {
    return std::make_unique<PngCanvas>(options, light, jobs);
}

}  // namespace karst::io
