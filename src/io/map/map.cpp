// Draws a map tile by tile, along rows from the top. A lit tile is traced with a border, which gives the
// denoiser its neighbours, and fades into the tiles around it, so that no difference in noise or in far light
// shows as a line.
#include "karst/io/map.h"

#include <glm/gtc/color_space.hpp>

#include "core/fail.h"
#include "core/ranges.h"
#include "field/gather.h"
#include "formats/images/encoders.h"
#include "io/map/canvas.h"
#include "io/map/framing.h"
#include "io/map/tile_loader.h"
#include "karst/render/path_tracer.h"

namespace karst::io {
namespace {

// In pixels, to each side of a tile's edge.
constexpr int traced_border = 16, faded_border = 8;
constexpr int smallest_tile = 32;
constexpr std::size_t most_damage_lines = 10;

void check_map_size(ImageSize size, ImageFormat format) {
    require(std::min(size.width, size.height) >= 1, "a map must have at least one pixel");
    if (std::max(size.width, size.height) > max_map_side) {
        throw_error(ErrorCode::too_large, "the map would be {}x{}, but a side may have at most {} pixels",
                    size.width, size.height, max_map_side);
    }
    if (format == ImageFormat::png) return;
    if (const Result<> fits = size.check(); !fits)
        throw_error(ErrorCode::too_large, "{}; only a .png may be larger", fits.error().message);
}

void check_map_options(const MapOptions& options, const LightSetup& light, ImageFormat format) {
    must(check_range("a map's pitch", options.orbit.pitch_deg, 1, 90));
    must(check_range("a map's yaw", options.orbit.yaw_deg, -1e6, 1e6));
    must(check_range("the scale", options.pixels_per_voxel.value_or(1), 1.0 / (1 << max_level), 1024));
    must(check_range("the zoom", options.zoom, 1e-3, 1e3));
    must(check_range("the side of a tile", options.tile_side.value_or(smallest_tile), smallest_tile, 4096));
    must(check_range("the number of samples", options.samples, 1, 1 << 20));
    must(check_range("the target's distance from the origin",
                     glm::length(options.target.value_or(glm::dvec3(0))), 0, 4.0 * world_limit));
    must(light.lighting.check());
    must(light.finish.check());
    if (options.size) check_map_size(*options.size, format);
}

/// The weight of a pixel in a tile, along one axis. The weights of all tiles add up to exactly 1.
float weight_along(int pixel, int low, int high, int picture_side) {
    const auto past = [&](int edge) {
        return std::clamp((static_cast<float>(pixel - edge) + 0.5f) / (2 * faded_border) + 0.5f, 0.0f, 1.0f);
    };
    return (low == 0 ? 1 : past(low)) - (high == picture_side ? 0 : past(high));
}

class MapPainter {
public:
    MapPainter(World& world, MapTerrain& terrain, const MapFrame& frame, const MapOptions& options,
               const LightSetup& light, bool for_screen)
        : frame_(frame),
          options_(options),
          light_(light),
          for_screen_(for_screen),
          border_(options.pass ? 0 : traced_border),
          bounds_(in_whole_cells(terrain.bounds(), frame.level)),
          camera_(frame.camera_for(frame.whole(), bounds_)),
          loader_(world, terrain, frame, options,
                  options.pass ? std::nullopt : std::optional(light.lighting.sun)) {}

    MapReport paint(MapCanvas& canvas) {
        const std::vector<PixelRect> bands = cut_bands();
        std::vector<std::vector<PixelRect>> tiles;
        double total = 0;
        for (const PixelRect& band : bands) {
            tiles.push_back(tiles_to_draw(band));
            for (const PixelRect& tile : tiles.back()) total += area_of(tile);
        }
        total_area_ = total;
        for (std::size_t i = 0; i < bands.size(); ++i) {
            loader_.narrow_to(bands[i].grown(border_));
            for (const PixelRect& tile : tiles[i]) draw(tile, canvas);
            canvas.end_rows(bands[i].high.y - faded_border);
            report_progress({}, 0);
        }
        return {{frame_.size.x, frame_.size.y}, frame_.scale, frame_.level, camera_, traced_,
                loader_.most_chunks()};
    }

private:
    static double area_of(const PixelRect& rect) { return 1.0 * rect.size().x * rect.size().y; }

    /// Where cells are smaller than pixels, smaller tiles keep the number of chunks down.
    [[nodiscard]] int tile_side() const {
        return options_.tile_side.value_or(frame_.scale * (1 << frame_.level) < 0.75 ? 384 : 512);
    }

    [[nodiscard]] std::vector<PixelRect> cut_bands() const {
        std::vector<PixelRect> bands;
        for (int y = 0; y < frame_.size.y; y += tile_side())
            bands.push_back(PixelRect{{0, y}, {frame_.size.x, y + tile_side()}}.within(frame_.whole()));
        return bands;
    }

    std::vector<PixelRect> tiles_to_draw(const PixelRect& band) {
        loader_.narrow_to(band.grown(border_));
        std::vector<PixelRect> tiles;
        for (int x = 0; x < frame_.size.x; x += tile_side()) {
            const PixelRect tile = PixelRect{{x, 0}, {x + tile_side(), band.high.y}}.within(band);
            if (loader_.may_show_any(tile.grown(border_).within(frame_.whole()))) tiles.push_back(tile);
        }
        return tiles;
    }

    [[nodiscard]] bool goes_on(const PixelRect& tile, float share) const {
        const double done = (done_area_ + area_of(tile) * share) / std::max(total_area_, 1.0);
        return !options_.progress || options_.progress(MapStage::drawing, static_cast<float>(done));
    }

    void report_progress(const PixelRect& tile, float share) const {
        if (!goes_on(tile, share)) throw_error(ErrorCode::cancelled, "the picture was cancelled");
    }

    void draw(const PixelRect& tile, MapCanvas& canvas) {
        const PixelRect traced = tile.grown(border_).within(frame_.whole());
        const TileLoader::Outcome outcome =
            loader_.load(traced, [&](float share) { report_progress(tile, share / 2); });
        if (outcome == TileLoader::Outcome::too_large) {
            draw_in_halves(tile, canvas);
            return;
        }
        if (outcome == TileLoader::Outcome::loaded && !loader_.voxels().bounds().empty()) {
            ++traced_;
            const Camera camera = frame_.camera_for(traced, loader_.voxels().bounds());
            if (options_.pass) {
                canvas.add(pass_of(*options_.pass, tile, camera), tile.low);
            } else {
                const PixelRect faded = tile.grown(faded_border).within(frame_.whole());
                canvas.add(weighted(light_of(tile, traced, camera), traced, tile, faded), faded.low);
            }
        }
        done_area_ += area_of(tile);
    }

    void draw_in_halves(const PixelRect& tile, MapCanvas& canvas) {
        const int axis = tile.size().x >= tile.size().y ? 0 : 1;
        if (tile.size()[axis] < 2 * smallest_tile) {
            throw_error(ErrorCode::out_of_memory,
                        "even a small tile of the map looks through more voxels than fit {}",
                        budget_in_words(loader_.budget()));
        }
        PixelRect first = tile;
        PixelRect second = tile;
        first.high[axis] = second.low[axis] = tile.low[axis] + tile.size()[axis] / 2;
        draw(first, canvas);
        draw(second, canvas);
    }

    [[nodiscard]] Image light_of(const PixelRect& tile, const PixelRect& traced, const Camera& camera) const {
        const Scene& scene = loader_.scene();
        // Each tile has noise of its own, or a pattern would repeat.
        const std::uint32_t number = static_cast<std::uint32_t>(tile.low.y) * max_map_side + tile.low.x;
        return must(path_trace(loader_.voxels(), scene.materials, light_.lighting, camera,
                               {.size = {traced.size().x, traced.size().y},
                                .samples = options_.samples,
                                .seed = options_.seed + number * 0x9E3779B9u,
                                .denoise = options_.denoise.value_or(for_screen_),
                                .transparent = true,
                                .jobs = options_.jobs,
                                .progress = [&](float share) { return goes_on(tile, (1 + share) / 2); },
                                .textures = scene.textures,
                                .foliage = options_.foliage,
                                .voxel_size = scene.voxel_size}));
    }

    [[nodiscard]] Image weighted(const Image& light, const PixelRect& traced, const PixelRect& tile,
                                 const PixelRect& faded) const {
        Image part(faded.size().x, faded.size().y);
        for (int y = faded.low.y; y < faded.high.y; ++y) {
            const float down = weight_along(y, tile.low.y, tile.high.y, frame_.size.y);
            for (int x = faded.low.x; x < faded.high.x; ++x) {
                part.at(x - faded.low.x, y - faded.low.y) =
                    light.at(x - traced.low.x, y - traced.low.y) *
                    (down * weight_along(x, tile.low.x, tile.high.x, frame_.size.x));
            }
        }
        return part;
    }

    [[nodiscard]] Image pass_of(SurfacePass pass, const PixelRect& tile, const Camera& camera) const {
        const Snapshot& voxels = loader_.voxels();
        const TraceRays trace = [&](std::span<const Ray> rays, std::span<Hit> hits) {
            voxels.trace(rays, hits, options_.jobs);
            return Result<>();
        };
        Image values = must(render_pass(pass, voxels, trace, loader_.scene().materials, camera,
                                        {tile.size().x, tile.size().y}, loader_.scene().textures));
        if (pass == SurfacePass::depth) {
            measure_from_the_whole_camera(values, camera);
        } else if (for_screen_) {
            values = display_pass(pass, std::move(values));
        }
        if (!for_screen_) return values;
        // Rounded now, so that the canvas's half floats change no byte.
        return Image::from_srgb8(values.width(), values.height(), to_bytes(values).pixels);
    }

    /// On a screen, depth runs from white to dark grey across the bounds, which all tiles share.
    void measure_from_the_whole_camera(Image& depths, const Camera& own) const {
        const glm::dvec3 forward = frame_.axes.forward;
        const double offset = glm::dot(own.eye - camera_.eye, forward);
        const double furthest = reach_of(bounds_, forward) - glm::dot(camera_.eye, forward);
        for (glm::vec4& pixel : depths.pixels()) {
            if (pixel.a == 0) continue;
            const double depth = pixel.x + offset;
            const glm::vec3 grey(static_cast<float>(std::clamp(1 - 0.9 * depth / furthest, 0.0, 1.0)));
            pixel = {for_screen_ ? glm::convertSRGBToLinear(grey) : glm::vec3(static_cast<float>(depth)), 1};
        }
    }

    const MapFrame& frame_;
    const MapOptions& options_;
    const LightSetup& light_;
    bool for_screen_;
    int border_;
    Box bounds_;
    Camera camera_;  // Of the whole picture.
    TileLoader loader_;
    std::size_t traced_ = 0;
    double done_area_ = 0, total_area_ = 0;
};

/// What `restyle` says of the materials that the world has by now. Each change that matches none gets a line.
std::vector<std::string> restyling_remarks(const Scene& given, const Restyling& restyling) {
    Scene scene = given;
    std::vector<std::string> lines = must(restyle(scene, {}, restyling));
    for (const MaterialChange& change : restyling.changes) {
        scene = given;
        if (const auto matched = restyle(scene, {}, {.changes = {change}}); !matched)
            lines.push_back(matched.error().message);
    }
    return lines;
}

MapReport draw_map(const std::filesystem::path& path, World& world, const MapOptions& options,
                   const OutputRule& rule) {
    const ImageFormat format = must(image_format_of(path));
    LightSetup light = options.light.value_or(
        LightSetup{world.scene().lighting, world.scene().exposure, world.scene().finish});
    light.lighting.fog = {};
    check_map_options(options, light, format);
    must(rule.check(path));
    Scene trial = world.scene();
    must(restyle(trial, {}, options.restyling));

    MapTerrain terrain(world, options.region, options.frame, options.jobs);
    const MapFrame frame = frame_map(terrain, options, [&](float done) {
        if (options.progress && !options.progress(MapStage::framing, done))
            throw_error(ErrorCode::cancelled, "the picture was cancelled");
    });
    check_map_size({frame.size.x, frame.size.y}, format);

    const CanvasOptions file{path, frame.size, options.background, rule};
    const bool for_screen = format == ImageFormat::png;
    const std::unique_ptr<MapCanvas> canvas =
        for_screen ? make_png_canvas(file, options.pass ? std::nullopt : std::optional(light), options.jobs)
                   : make_whole_canvas(file);
    MapReport report = MapPainter(world, terrain, frame, options, light, for_screen).paint(*canvas);
    report.warnings = restyling_remarks(world.scene(), options.restyling);
    const std::set<std::string>& damage = terrain.damage();
    std::copy_n(damage.begin(), std::min(damage.size(), most_damage_lines),
                std::back_inserter(report.warnings));
    if (damage.size() > most_damage_lines)
        report.warnings.push_back(
            fmt::format("{} more chunks are damaged", damage.size() - most_damage_lines));
    canvas->commit();
    return report;
}

}  // namespace

Result<MapReport> write_map(const std::filesystem::path& path, World& world, const MapOptions& options,
                            const OutputRule& rule) {
    return guarded([&] { return draw_map(path, world, options, rule); });
}

}  // namespace karst::io
