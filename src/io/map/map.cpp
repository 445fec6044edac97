// Draws a map tile by tile, along rows from the top. A lit tile is traced with a border, which gives the
// denoiser its neighbours, and fades into the tiles around it, so that no difference in noise or in far light
// shows as a line.
#include "karst/io/map.h"

#include <glm/gtc/color_space.hpp>

#include "core/fail.h"
#include "core/ranges.h"
#include "field/gather.h"
#include "formats/images/encoders.h"
#include "io/map/framing.h"
#include "io/map/tile_loader.h"
#include "io/map/tiling.h"

namespace karst::io {
namespace {

// In pixels, to each side of a tile's edge.
constexpr int traced_border = 16;
constexpr std::size_t most_damage_lines = 10;

void check_map_options(const MapOptions& options, const LightSetup& light, ImageFormat format) {
    must(check_range("a map's pitch", options.orbit.pitch_deg, 1, 90));
    must(check_range("a map's yaw", options.orbit.yaw_deg, -1e6, 1e6));
    must(check_range("the scale", options.pixels_per_voxel.value_or(1), 1.0 / (1 << max_level), 1024));
    must(check_range("the zoom", options.zoom, 1e-3, 1e3));
    must(check_range("the side of a tile", options.tile_side.value_or(smallest_tile), smallest_tile,
                     largest_tile));
    must(check_range("the number of samples", options.samples, 1, 1 << 20));
    must(check_range("the target's distance from the origin",
                     glm::length(options.target.value_or(glm::dvec3(0))), 0, 4.0 * world_limit));
    must(light.lighting.check());
    must(light.finish.check());
    if (options.size) check_tiled_size("map", *options.size, format);
}

LightSetup light_for_map(const Scene& scene, const MapOptions& options) {
    LightSetup light = options.light.value_or(LightSetup{scene.lighting, scene.exposure, scene.finish});
    light.lighting.fog = {};
    return light;
}

void check_map(const Scene& scene, const MapOptions& options, ImageFormat format) {
    check_map_options(options, light_for_map(scene, options), format);
    Scene trial = scene;
    must(restyle(trial, {}, options.restyling));
}

MapLayout lay_out_map(MapTerrain& terrain, const MapOptions& options, ImageFormat format) {
    const MapFrame frame = frame_map(terrain, options, [&](float done) {
        if (options.progress && !options.progress(MapStage::framing, done))
            throw_error(ErrorCode::cancelled, "the picture was cancelled");
    });
    const ImageSize size{frame.size.x, frame.size.y};
    check_tiled_size("map", size, format);
    // Where cells are smaller than pixels, smaller tiles keep the number of chunks down.
    const int side = options.tile_side.value_or(frame.scale * (1 << frame.level) < 0.75 ? 384 : 512);
    return {{size, side}, frame.corner, frame.scale, frame.level};
}

MapLayout checked_layout(const MapLayout& layout) {
    must(layout.grid.check());
    must(check_range("the layout's level", layout.level, 0, max_level));
    must(check_range("the layout's scale", layout.pixels_per_voxel, 1e-15, 1e9));
    must(check_range("the layout's distance from the origin", glm::length(layout.corner), 0, 1e15));
    return layout;
}

double area_of(const PixelRect& rect) {
    return 1.0 * rect.size().x * rect.size().y;
}

}  // namespace

class MapPainter {
public:
    MapPainter(World& world, MapTerrain& terrain, const MapLayout& layout, const MapOptions& options,
               ImageFormat format)
        : grid_(layout.grid),
          frame_{MapAxes::from(options.orbit), layout.corner, layout.pixels_per_voxel,
                 pixels_of(grid_).size(), layout.level},
          options_(options),
          light_(light_for_map(world.scene(), options)),
          for_screen_(format == ImageFormat::png),
          border_(options.pass ? 0 : traced_border),
          bounds_(in_whole_cells(terrain.bounds(), frame_.level)),
          camera_(frame_.camera_for(frame_.whole(), bounds_)),
          loader_(world, terrain, frame_, options,
                  options.pass ? std::nullopt : std::optional(light_.lighting.sun)) {}

    std::vector<int> tiles_to_draw() {
        std::vector<int> numbers;
        for (int number = 0; number < grid_.count(); ++number) {
            const PixelRect tile = pixels_of(grid_, number);
            enter_row_of(tile);
            if (loader_.may_show_any(tile.grown(border_).within(frame_.whole()))) numbers.push_back(number);
        }
        return numbers;
    }

    /// Progress runs from 0 to 1 over these tiles.
    void expect(std::span<const int> numbers) {
        done_area_ = total_area_ = 0;
        for (const int number : numbers) total_area_ += area_of(pixels_of(grid_, number));
    }

    std::vector<TilePatch> paint(int number) {
        const PixelRect tile = pixels_of(grid_, number);
        enter_row_of(tile);
        std::vector<TilePatch> patches;
        draw(tile, patches);
        report_progress({}, 0);
        return patches;
    }

    [[nodiscard]] MapReport report() const {
        return {grid_.size, frame_.scale, frame_.level, camera_, traced_, loader_.most_chunks()};
    }

private:
    void enter_row_of(const PixelRect& tile) {
        if (row_top_ == tile.low.y) return;
        loader_.narrow_to(PixelRect{{0, tile.low.y}, {frame_.size.x, tile.high.y}}.grown(border_));
        row_top_ = tile.low.y;
    }

    [[nodiscard]] bool goes_on(const PixelRect& tile, float share) const {
        const double done = (done_area_ + area_of(tile) * share) / std::max(total_area_, 1.0);
        return !options_.progress || options_.progress(MapStage::drawing, static_cast<float>(done));
    }

    void report_progress(const PixelRect& tile, float share) const {
        if (!goes_on(tile, share)) throw_error(ErrorCode::cancelled, "the picture was cancelled");
    }

    void draw(const PixelRect& tile, std::vector<TilePatch>& patches) {
        const PixelRect traced = tile.grown(border_).within(frame_.whole());
        const TileLoader::Outcome outcome =
            loader_.load(traced, [&](float share) { report_progress(tile, share / 2); });
        if (outcome == TileLoader::Outcome::too_large) {
            draw_in_halves(tile, patches);
            return;
        }
        if (outcome == TileLoader::Outcome::loaded && !loader_.voxels().bounds().empty()) {
            ++traced_;
            const Camera camera = frame_.camera_for(traced, loader_.voxels().bounds());
            if (options_.pass) {
                patches.push_back({tile.low, pass_of(*options_.pass, tile, camera)});
            } else {
                patches.push_back(faded_patch(light_of(tile, traced, camera), traced, tile, frame_.size));
            }
        }
        done_area_ += area_of(tile);
    }

    void draw_in_halves(const PixelRect& tile, std::vector<TilePatch>& patches) {
        const int axis = tile.size().x >= tile.size().y ? 0 : 1;
        if (tile.size()[axis] < 2 * smallest_tile) {
            throw_error(ErrorCode::out_of_memory,
                        "even a small tile of the map looks through more voxels than fit {}",
                        budget_in_words(loader_.budget()));
        }
        PixelRect first = tile;
        PixelRect second = tile;
        first.high[axis] = second.low[axis] = tile.low[axis] + tile.size()[axis] / 2;
        draw(first, patches);
        draw(second, patches);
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

    TileGrid grid_;
    MapFrame frame_;
    const MapOptions& options_;
    LightSetup light_;
    bool for_screen_;
    int border_;
    Box bounds_;
    Camera camera_;  // Of the whole picture.
    TileLoader loader_;
    int row_top_ = -1;  // Of the tiles that the loader is narrowed to.
    std::size_t traced_ = 0;
    double done_area_ = 0, total_area_ = 0;
};

namespace {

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
    check_map(world.scene(), options, format);
    must(rule.check(path));
    MapTerrain terrain(world, options.region, options.frame, options.jobs);
    const MapLayout layout = lay_out_map(terrain, options, format);

    TileWriterOptions file{.background = options.background, .jobs = options.jobs};
    if (!options.pass) file.light = light_for_map(world.scene(), options);
    TileWriter writer = must(TileWriter::create(path, layout.grid, file, rule));
    MapPainter painter(world, terrain, layout, options, format);
    const std::vector<int> tiles = painter.tiles_to_draw();
    painter.expect(tiles);
    for (const int tile : tiles) must(writer.add(tile, painter.paint(tile)));
    MapReport report = painter.report();
    report.warnings = restyling_remarks(world.scene(), options.restyling);
    const std::set<std::string>& damage = terrain.damage();
    std::copy_n(damage.begin(), std::min(damage.size(), most_damage_lines),
                std::back_inserter(report.warnings));
    if (damage.size() > most_damage_lines)
        report.warnings.push_back(
            fmt::format("{} more chunks are damaged", damage.size() - most_damage_lines));
    must(writer.commit());
    return report;
}

}  // namespace

Result<MapReport> write_map(const std::filesystem::path& path, World& world, const MapOptions& options,
                            const OutputRule& rule) {
    return guarded([&] { return draw_map(path, world, options, rule); });
}

struct MapTiles::State {
    State(World& world, MapOptions map_options, ImageFormat format, const std::optional<MapLayout>& given)
        : options(std::move(map_options)),
          terrain(world, options.region, options.frame, options.jobs),
          layout(given ? checked_layout(*given) : lay_out_map(terrain, options, format)),
          painter(world, terrain, layout, options, format) {}

    MapOptions options;
    MapTerrain terrain;
    MapLayout layout;
    MapPainter painter;
};

Result<MapTiles> MapTiles::create(World& world, MapOptions options, ImageFormat format,
                                  const std::optional<MapLayout>& layout) {
    return guarded([&] {
        check_map(world.scene(), options, format);
        return MapTiles(std::make_unique<State>(world, std::move(options), format, layout));
    });
}

MapTiles::MapTiles(std::unique_ptr<State> state) : state_(std::move(state)) {}
MapTiles::MapTiles(MapTiles&&) noexcept = default;
MapTiles& MapTiles::operator=(MapTiles&&) noexcept = default;
MapTiles::~MapTiles() = default;

MapLayout MapTiles::layout() const {
    return state_->layout;
}

std::vector<int> MapTiles::tiles_to_draw() {
    return state_->painter.tiles_to_draw();
}

Result<std::vector<TilePatch>> MapTiles::draw(int tile) {
    return guarded([&] {
        state_->painter.expect({&tile, 1});
        return state_->painter.paint(tile);
    });
}

std::vector<std::string> MapTiles::damage() const {
    return {state_->terrain.damage().begin(), state_->terrain.damage().end()};
}

}  // namespace karst::io
