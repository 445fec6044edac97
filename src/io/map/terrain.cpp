#include "io/map/terrain.h"

#include <algorithm>
#include <atomic>
#include <glm/common.hpp>

#include "core/fail.h"
#include "io/map/projection.h"
#include "world/world_state.h"

namespace karst::io {
namespace {

/// A generated shape with more chunks than this is taken as its box, and its chunks are not listed.
constexpr double most_listed_chunks = 1 << 20;

double chunks_within(const Box& box) {
    const glm::dvec3 size = glm::ceil(glm::dvec3(box.size()) / double{chunk_side});
    return size.x * size.y * size.z;
}

/// Adds boxes for chunks in ascending order. Those in a row along z share one.
void add_rows_of(std::span<const ChunkPos> positions, const Box& region, std::vector<Box>& boxes) {
    ChunkPos next{world_limit, 0, 0};
    for (const ChunkPos position : positions) {
        const Box box = intersection(ChunkKey{position}.box(), region);
        if (box.empty()) continue;
        if (position != next) boxes.emplace_back();
        boxes.back() = enclosing(boxes.back(), box);
        next = position + glm::ivec3(0, 0, 1);
    }
}

std::vector<Box> parts_of(World& world, const std::optional<Box>& given) {
    const Box region = intersection(given.value_or(Box::world()), Box::world());
    if (region.empty()) return {};
    if (!must(world.bounds())) {
        require(given.has_value(), "the world has no end, so a map of it needs a region");
        return {region};
    }
    std::vector<Box> parts;
    const Box generated = intersection(world.scene().shape.bounds().value_or(Box()), region);
    if (chunks_within(generated) > most_listed_chunks) {
        parts.push_back(generated);
        add_rows_of(must(world.edited_chunks()), region, parts);
    } else {
        add_rows_of(must(world.terrain_chunks(region)), region, parts);
    }
    return parts;
}

std::vector<Box> boxes_around(const Models& models, int frame) {
    std::vector<Box> boxes;
    std::map<const Volume*, Box> own_bounds;
    for (const PlacedVolume& model : must(models.at_frame(frame))) {
        const auto [own, is_new] = own_bounds.try_emplace(model.volume.get());
        if (is_new) own->second = model.volume->bounds();
        if (own->second.empty()) continue;
        glm::dvec3 low = model.origin;
        glm::dvec3 high = model.origin;
        for (int axis = 0; axis < 3; ++axis) {
            const glm::dvec3 row(model.axes[0][axis], model.axes[1][axis], model.axes[2][axis]);
            low[axis] -= reach_of(own->second, -row);
            high[axis] += reach_of(own->second, row);
        }
        const auto voxel = [](glm::dvec3 point) {
            return VoxelPos::from(glm::clamp(point, -1.0 * world_limit, 1.0 * world_limit));
        };
        boxes.push_back({voxel(glm::floor(low)), voxel(glm::ceil(high))});
    }
    return boxes;
}

/// The cells of a level that a box of voxels meets.
Box cells_meeting(const Box& box, int level) {
    return {VoxelPos::from(box.min.vec() >> level), VoxelPos::from(((box.max.vec() - 1) >> level) + 1)};
}

}  // namespace

MapTerrain::MapTerrain(World& world, const std::optional<Box>& region, int frame, JobSystem* jobs)
    : reader_(world.reader()),
      edited_(WorldParts::store(world).terrain()),
      region_(intersection(region.value_or(Box::world()), Box::world())),
      jobs_(jobs),
      parts_(parts_of(world, region)),
      models_(boxes_around(world.scene().models, frame)) {
    for (const Box& box : parts_) bounds_ = enclosing(bounds_, box);
    for (const Box& box : models_) bounds_ = enclosing(bounds_, box);
}

Chunk MapTerrain::read_one(ChunkKey key) {
    Result<Chunk> chunk = reader_.read(key);
    if (!chunk && chunk.error().code == ErrorCode::damaged) {
        const std::scoped_lock lock(damage_mutex_);
        damage_.insert(chunk.error().message);
        return {};
    }
    if (intersection(key.box(), region_) == key.box()) return must(std::move(chunk));
    Volume cells;
    cells.set_chunk(key.position, must(std::move(chunk)));
    return cells.cropped(cells_meeting(region_, key.level)).chunk(key.position);
}

void MapTerrain::read(std::vector<ChunkPos> positions, int level,
                      const std::function<bool(ChunkPos, Chunk)>& take) {
    // The edits are brought up to this level and no further, since that may read much of a slow source.
    edited_->want_level(level);
    edited_->reduce_all();
    reads_ += positions.size();
    // One thread takes a whole column, since the chunks of a column often come from the same records.
    std::ranges::sort(positions, {}, [](ChunkPos p) { return std::tuple(p.z, p.x, p.y); });
    std::vector<std::size_t> starts;
    for (std::size_t i = 0; i < positions.size(); ++i) {
        if (i == 0 || positions[i].x != positions[i - 1].x || positions[i].z != positions[i - 1].z)
            starts.push_back(i);
    }
    starts.push_back(positions.size());
    std::atomic<bool> stopped = false;
    parallel_for(jobs_, starts.size() - 1, [&](std::size_t column) {
        for (std::size_t i = starts[column]; i < starts[column + 1] && !stopped; ++i) {
            if (!take(positions[i], read_one({positions[i], level}))) stopped = true;
        }
    });
}

Box in_whole_cells(const Box& box, int level) {
    const Box cells = cells_meeting(box, level);
    return {VoxelPos::from(cells.min.vec() * (1 << level)), VoxelPos::from(cells.max.vec() * (1 << level))};
}

std::optional<std::array<Box, 2>> halves_of(const Box& box, int level) {
    const Box chunks = cells_meeting(box, chunk_shift + level);
    const glm::ivec3 counts = chunks.max - chunks.min;
    int axis = counts.x >= counts.z ? 0 : 2;
    if (counts.y > counts[axis]) axis = 1;
    if (counts[axis] <= 1) return std::nullopt;
    glm::ivec3 end_of_first = box.max.vec();
    glm::ivec3 start_of_second = box.min.vec();
    end_of_first[axis] = (chunks.min.vec()[axis] + counts[axis] / 2) * (chunk_side << level);
    start_of_second[axis] = end_of_first[axis];
    return std::array{Box{box.min, VoxelPos::from(end_of_first)},
                      Box{VoxelPos::from(start_of_second), box.max}};
}

}  // namespace karst::io
