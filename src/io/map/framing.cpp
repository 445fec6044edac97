// Each edge of the picture is found by branch and bound: the box of terrain that could reach furthest is
// halved or read, until none that is left can pass the furthest voxel so far. The search runs at the level
// that will be drawn. That depends on the outline, so it is repeated while the level gets finer.
#include "io/map/framing.h"

#include <limits>
#include <queue>

namespace karst::io {
namespace {

constexpr double no_reach = -std::numeric_limits<double>::infinity();
/// After reading this many chunks for one edge, the search settles for a loose answer.
constexpr std::size_t most_reads_for_an_edge = 1 << 16;
constexpr std::size_t chunks_to_a_round = 96;
// A picture whose size and scale are both left open.
constexpr double usual_pixels = 1 << 23, usual_side = 8192, usual_scale = 32;
/// A slanted view has this share of its longer side free at each edge.
constexpr double slanted_border = 0.015;

/// How far the cells of a chunk reach in a direction, or `least` if that is further.
double reach_of_cells(const Chunk& chunk, ChunkKey key, glm::dvec3 direction, double least) {
    const double cell = 1 << key.level;
    const double own = reach_of(Box::cube({}, 1), direction);
    double most = least / cell;
    chunk.for_each_section(key.position, [&](VoxelPos corner, const Section& section) {
        if (reach_of(Box::cube(corner, section_side), direction) <= most) return;
        section.for_each_nonzero([&](int index, MaterialId) {
            most = std::max(most,
                            own + glm::dot(glm::dvec3(corner.vec() + Section::offset_of(index)), direction));
        });
    });
    return most * cell;
}

class EdgeSearch {
public:
    EdgeSearch(MapTerrain& terrain, glm::dvec3 direction, int level)
        : terrain_(terrain), direction_(direction), level_(level) {
        for (const Box& part : terrain.parts()) add(in_whole_cells(part, level));
    }

    /// How far the terrain reaches, or `no_reach` if there is none. `tick` is called between rounds.
    double run(const std::function<void()>& tick) {
        std::mutex mutex;
        while (could_reach_further()) {
            if (read_.size() >= most_reads_for_an_edge) return boxes_.top().reach;
            terrain_.read(next_round(), level_, [&, least = best_](ChunkPos position, const Chunk& chunk) {
                const double reach = reach_of_cells(chunk, {position, level_}, direction_, least);
                const std::scoped_lock lock(mutex);
                best_ = std::max(best_, reach);
                return true;
            });
            tick();
        }
        return best_;
    }

private:
    struct Candidate {
        double reach;
        Box box;

        /// Of equals, a column's chunks follow one another from the bottom, and a box's first half comes
        /// next.
        bool operator<(const Candidate& other) const {
            return std::tuple(reach, other.box.min.x, other.box.min.z, other.box.min.y) <
                   std::tuple(other.reach, box.min.x, box.min.z, box.min.y);
        }
    };

    void add(const Box& box) { boxes_.push({reach_of(box, direction_), box}); }

    [[nodiscard]] bool could_reach_further() const {
        constexpr double negligible = 1e-2;  // Voxels. A view from above may be tilted by a hair.
        return !boxes_.empty() && boxes_.top().reach > best_ + negligible;
    }

    std::vector<ChunkPos> next_round() {
        std::vector<ChunkPos> positions;
        while (positions.size() < chunks_to_a_round && could_reach_further()) {
            const Box box = boxes_.top().box;
            boxes_.pop();
            if (const auto halves = halves_of(box, level_)) {
                for (const Box& half : *halves) add(half);
            } else if (const ChunkPos at = ChunkKey::holding(box.min, level_).position;
                       read_.insert(at).second) {
                positions.push_back(at);
            }
        }
        return positions;
    }

    MapTerrain& terrain_;
    glm::dvec3 direction_;
    int level_;
    double best_ = no_reach;
    std::priority_queue<Candidate> boxes_;
    std::set<ChunkPos> read_;
};

/// Around the terrain at a level, and the models in the region. Nothing if there is neither.
std::optional<PlaneRect> outline_at(MapTerrain& terrain, const MapAxes& axes, int level,
                                    const std::function<void(float)>& progress) {
    const std::array directions{-axes.right, -axes.down, axes.right, axes.down};
    std::array<double, 4> reach{};
    for (std::size_t edge = 0; edge < 4; ++edge) {
        reach[edge] =
            EdgeSearch(terrain, directions[edge], level).run([&] { progress(static_cast<float>(edge) / 4); });
        for (const Box& model : terrain.models()) {
            if (const Box box = intersection(model, terrain.region()); !box.empty())
                reach[edge] = std::max(reach[edge], reach_of(box, directions[edge]));
        }
        if (reach[edge] == no_reach) return std::nullopt;
    }
    return PlaneRect{{-reach[0], -reach[1]}, {reach[2], reach[3]}};
}

double scale_to_show(glm::dvec2 extent, const MapOptions& options) {
    if (options.pixels_per_voxel) return *options.pixels_per_voxel;
    if (options.size) return std::min(options.size->width / extent.x, options.size->height / extent.y);
    const double fits = std::min({std::sqrt(usual_pixels / (extent.x * extent.y)),
                                  usual_side / std::max(extent.x, extent.y), usual_scale});
    return std::exp2(std::floor(std::log2(fits)));
}

MapFrame frame_around(PlaneRect outline, const MapAxes& axes, const MapOptions& options) {
    if (options.target) {
        const glm::dvec2 middle = axes.project(*options.target);
        const glm::dvec2 half = glm::max(outline.high - middle, middle - outline.low);
        outline = {middle - half, middle + half};
    }
    if (options.orbit.pitch_deg != 90) {
        const double border = slanted_border * std::max(outline.size().x, outline.size().y);
        outline = {outline.low - border, outline.high + border};
    }
    const double scale = scale_to_show(glm::max(outline.size(), 1.0), options) * options.zoom;
    const int level = std::clamp(static_cast<int>(std::floor(1e-9 - std::log2(scale))), 0, max_level);
    // The corner is a whole number of pixels from the origin, so that at a whole scale no voxel is blurred.
    constexpr double slack = 0.05;
    glm::dvec2 corner = glm::floor(outline.low * scale + slack);
    glm::dvec2 size = glm::ceil(outline.high * scale - slack) - corner;
    if (options.size) {
        size = glm::dvec2(options.size->width, options.size->height);
        corner = ((outline.low + outline.high) * scale - size) / 2.0;
        if (options.pixels_per_voxel) corner = glm::round(corner);
    }
    return {axes, corner / scale, scale, glm::clamp(size, 1.0, 2e9), level};
}

}  // namespace

MapFrame frame_map(MapTerrain& terrain, const MapOptions& options,
                   const std::function<void(float)>& progress) {
    const MapAxes axes = MapAxes::from(options.orbit);
    Box loose = intersection(terrain.bounds(), terrain.region());
    if (loose.empty()) loose = Box::cube({}, 1);
    MapFrame frame = frame_around(axes.project(loose), axes, options);
    if (options.target && options.size && options.pixels_per_voxel) return frame;
    for (int level = frame.level;;) {
        const std::optional<PlaneRect> outline = outline_at(terrain, axes, level, progress);
        if (outline) frame = frame_around(*outline, axes, options);
        // What is too small to show at one level may fill the picture at a finer one.
        const int next = outline || options.pixels_per_voxel ? frame.level : std::max(level - 2, 0);
        if (next >= level) return frame;
        level = next;
    }
}

}  // namespace karst::io
