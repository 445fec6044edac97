#include "io/map/tile_loader.h"

#include <algorithm>

#include "karst/voxel/summary.h"
#include "trace/tree_pool.h"

namespace karst::io {
namespace {

/// Terrain within this many voxels, or cells if that is further, is loaded for the sky that it hides and the
/// light that it bounces.
constexpr double sky_margin_voxels = 64, sky_margin_cells = 24;
/// Shadows are cast from no further than this, in cells.
constexpr double longest_shadow = 2048;
/// Of air too, so that a tile's time is bounded as its memory is.
constexpr std::size_t most_chunks_to_a_tile = 1 << 18;
/// A snapshot of a coarse level has a dense table of chunks, which is a cube.
constexpr int most_coarse_chunks_across = 256;

/// A chunk's tree holds its ids again, and its nodes take about as much as they do.
std::size_t bytes_with_tree(const Chunk& chunk) {
    return chunk.memory_bytes() + 2 * chunk.ids.memory_bytes() + sizeof(Chunk);
}

/// Minecraft's water is made to be seen from its shore. From above it hides the sea bed.
void make_water_clear(MaterialTable& materials) {
    for (std::size_t number = 1; number < materials.size(); ++number) {
        const auto id = static_cast<MaterialId>(number);
        if (!MaterialChange{"water", {}}.matches(materials[id], id)) continue;
        Material water = materials[id];
        // The values of Karst's table tell it from a water that someone has chosen, also in a converted
        // world.
        if (water.transmission != 0.75f || water.tint_depth != 3 || water.ripples != 0.4f) continue;
        water.ior = 1.1f;
        water.tint_depth = std::max(water.tint_depth, 56.0f);
        must(materials.replace(id, std::move(water)));
    }
}

/// Whether `moving` meets `still` anywhere on its way along `path`.
bool sweeps_over(const PlaneRect& moving, glm::dvec2 path, const PlaneRect& still) {
    double first = 0;
    double last = 1;
    for (int axis = 0; axis < 2; ++axis) {
        const double least = still.low[axis] - moving.high[axis];
        const double most = still.high[axis] - moving.low[axis];
        if (path[axis] == 0) {
            if (least > 0 || most < 0) return false;
            continue;
        }
        first = std::max(first, std::min(least / path[axis], most / path[axis]));
        last = std::min(last, std::max(least / path[axis], most / path[axis]));
    }
    return first <= last;
}

/// Visits the pieces of a box, each within one chunk, that pass a test. Returns false once `visit` has.
bool visit_pieces(const Box& box, int level, const std::function<bool(const Box&)>& test,
                  const std::function<bool(const Box&)>& visit) {
    if (!test(box)) return true;
    const std::optional<std::array<Box, 2>> halves = halves_of(box, level);
    if (!halves) return visit(box);
    return std::ranges::all_of(*halves,
                               [&](const Box& half) { return visit_pieces(half, level, test, visit); });
}

}  // namespace

TileLoader::TileLoader(World& world, MapTerrain& terrain, const MapFrame& frame, const MapOptions& options,
                       std::optional<Sun> sun)
    : world_(world),
      terrain_(terrain),
      frame_(frame),
      options_(options),
      sun_(sun),
      budget_(world.stats().memory_budget) {
    update_materials();
}

void TileLoader::update_materials() {
    world_.wait();
    if (scene_.materials.size() > 1 && scene_.materials.size() == world_.scene().materials.size()) return;
    scene_ = world_.scene();
    make_water_clear(scene_.materials);
    must(restyle(scene_, {}, options_.restyling));
}

bool TileLoader::shades(const Box& box, const PlaneRect& shown) const {
    const double cell = 1 << frame_.level;
    // A smooth surface needs the voxels around it.
    double margin = options_.smooth ? 2 * max_surface_distance : 0;
    glm::dvec2 shadow(0);
    if (sun_) margin = std::max(sky_margin_voxels, sky_margin_cells * cell);
    if (sun_ && sun_->irradiance != glm::vec3(0) && sun_->direction.y > 0) {
        const glm::dvec3 to_sun = glm::normalize(glm::dvec3(sun_->direction));
        const double height = static_cast<double>(box.max.y) - terrain_.bounds().min.y;
        const double length = std::min(height / to_sun.y, longest_shadow * cell);
        shadow = frame_.axes.project(-to_sun * length);
        margin = std::max(margin, length * std::tan(glm::radians(double{sun_->radius_deg})));
    }
    return sweeps_over(frame_.axes.project(box), shadow, {shown.low - margin, shown.high + margin});
}

void TileLoader::narrow_to(const PixelRect& band) {
    parts_.clear();
    for (const Box& part : terrain_.parts()) {
        const Box box = in_whole_cells(part, frame_.level);
        if (shades(box, frame_.on_plane(band))) parts_.push_back(box);
    }
}

bool TileLoader::has_model_in(const PlaneRect& shown) const {
    return std::ranges::any_of(terrain_.models(),
                               [&](const Box& box) { return frame_.axes.project(box).meets(shown); });
}

bool TileLoader::may_show_any(const PixelRect& pixels) const {
    const PlaneRect shown = frame_.on_plane(pixels);
    const BoxTest is_seen = [&](const Box& box) { return frame_.axes.project(box).meets(shown); };
    return has_model_in(shown) || std::ranges::any_of(parts_, [&](const Box& part) {
               return !visit_pieces(part, frame_.level, is_seen, [](const Box&) { return false; });
           });
}

std::optional<std::set<ChunkPos>> TileLoader::chunks_where(const BoxTest& test) const {
    std::set<ChunkPos> positions;
    const BoxTest add = [&](const Box& piece) {
        positions.insert(ChunkKey::holding(piece.min, frame_.level).position);
        return positions.size() <= most_chunks_to_a_tile;
    };
    for (const Box& part : parts_) {
        if (!visit_pieces(part, frame_.level, test, add)) return std::nullopt;
    }
    return positions;
}

bool TileLoader::read_missing(const std::set<ChunkPos>& wanted, const std::function<void()>& tick) {
    std::vector<ChunkPos> missing;
    std::ranges::copy_if(wanted, std::back_inserter(missing),
                         [&](ChunkPos p) { return !chunks_.contains(p); });
    std::size_t bytes = 0;
    std::size_t held = 0;
    const auto count = [&](const Chunk& chunk) {
        bytes += bytes_with_tree(chunk);
        held += chunk.empty() ? 0 : 1;
    };
    for (const auto& [position, chunk] : chunks_) count(chunk);
    std::mutex mutex;
    terrain_.read(std::move(missing), frame_.level, [&](ChunkPos position, Chunk chunk) {
        const std::scoped_lock lock(mutex);
        count(chunk);
        chunks_.emplace(position, std::move(chunk));
        tick();
        return bytes <= budget_;
    });
    most_chunks_ = std::max(most_chunks_, held);
    return bytes <= budget_;
}

TileLoader::Outcome TileLoader::load(const PixelRect& pixels, const std::function<void(float)>& progress) {
    const PlaneRect shown = frame_.on_plane(pixels);
    const auto wanted = chunks_where([&](const Box& box) { return shades(box, shown); });
    const auto seen = chunks_where([&](const Box& box) { return frame_.axes.project(box).meets(shown); });
    if (!wanted || !seen) return Outcome::too_large;
    voxels_ = {};
    std::erase_if(chunks_, [&](const auto& entry) { return !wanted->contains(entry.first); });
    const auto tick = [&, kept = chunks_.size()] {
        progress(static_cast<float>(chunks_.size() - kept) / static_cast<float>(wanted->size() - kept));
    };
    if (!read_missing(*seen, tick)) return Outcome::too_large;
    if (!has_model_in(shown) && std::ranges::all_of(*seen, [&](ChunkPos p) { return chunks_.at(p).empty(); }))
        return Outcome::empty;
    if (!read_missing(*wanted, tick)) return Outcome::too_large;
    update_materials();
    return build_snapshot() ? Outcome::loaded : Outcome::too_large;
}

bool TileLoader::build_snapshot() {
    Volume cells;
    for (const auto& [position, chunk] : chunks_) cells.set_chunk(position, chunk);
    cells = without_invisible(cells, scene_.materials);
    JobSystem* const jobs = options_.jobs;
    if (frame_.level == 0) {
        voxels_ = must(options_.smooth ? Snapshot::build_smooth(cells, scene_.materials, jobs)
                                       : Snapshot::build(cells, jobs));
    } else {
        const std::vector<ChunkPos> positions = cells.chunk_positions();
        Box window;
        for (const ChunkPos p : positions) window = enclosing(window, Box::cube(VoxelPos::from(p.vec()), 1));
        if (std::max({window.size().x, window.size().y, window.size().z}) > most_coarse_chunks_across)
            return false;
        const auto pool = std::make_shared<TreePool>(std::min(2 * cells.memory_bytes(), TreePool::max_bytes));
        std::vector<PooledTree> trees(positions.size());
        parallel_for(jobs, trees.size(), [&](std::size_t i) {
            trees[i] = pool->add({positions[i], frame_.level}, cells.chunk(positions[i]));
        });
        if (!std::ranges::all_of(trees, &PooledTree::stored)) return false;
        std::vector<const PooledTree*> all(trees.size());
        std::ranges::transform(trees, all.begin(), [](const PooledTree& tree) { return &tree; });
        if (!all.empty()) voxels_ = must(pool->snapshot(all, {}));
    }
    voxels_ = must(voxels_.with_models(scene_.models, options_.frame, models_, jobs));
    models_ = with_models_of(Snapshot(), voxels_);
    voxels_ = voxels_.with_shapes(scene_.materials, scene_.textures);
    return true;
}

}  // namespace karst::io
