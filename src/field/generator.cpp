// Turns a shape into chunks. The shape is compiled once for each level of detail, into a tape that gives a
// material and, for smooth worlds, a distance to the surface. `ChunkBuilder` runs that tape. Builders hold
// scratch memory, so each call borrows one from a pool.
#include "karst/field/generator.h"

#include <cassert>
#include <mutex>
#include <unordered_map>

#include "core/fail.h"
#include "core/machine_memory.h"
#include "field/eval/chunk_builder.h"
#include "field/eval/wet_stamps.h"
#include "field/gather.h"
#include "field/shape_data.h"
#include "field/unpruned.h"
#include "voxel/cells.h"
#include "voxel/chunk_keys.h"

namespace karst {

using field::ChunkBuilder;
using field::Field;

namespace {

constexpr double max_region_chunks = 1 << 18;
constexpr std::size_t max_remembered_groups = 1 << 13;

/// Height fields and noise are not distances, but near the surface they become so when divided by their
/// slope. Limiting the slope lets bounds rule out all that is far from the surface.
Field surface_distance(const Field& value, double cell) {
    constexpr double steepest = 4;
    const double step = cell / 32;
    const Field slope = clamp(field::length(field::differences(value, step)) / step, 1 / steepest, steepest);
    const Field cells = abs(value) / cell;
    const double limit = max_surface_distance;
    return if_negative(cells - steepest * limit, min(cells / slope, limit), limit);
}

}  // namespace

struct Generator::State {
    field::Shape shape;                            // Owns the volumes that the tapes point to.
    std::vector<field::Tape> tapes;                // By level.
    std::shared_ptr<field::WetStamps> wet_stamps;  // For the finest level. The others have whole cells.
    bool prune = true;
    std::mutex mutex;
    std::vector<std::unique_ptr<ChunkBuilder>> idle_builders;
    std::unordered_map<ChunkKey, std::optional<Chunk>, HashChunkKey> uniform_groups;

    /// Bounds the shape over the 2x2x2 block of chunks that holds `key`, and remembers the answer. If the
    /// block is all air or all one material, as most are, this returns the chunk that all eight share.
    std::optional<Chunk> from_uniform_group(ChunkBuilder& builder, ChunkKey key) {
        const ChunkKey first = child_of(parent_of(key), 0);
        {
            const std::scoped_lock lock(mutex);
            if (const auto known = uniform_groups.find(first); known != uniform_groups.end())
                return known->second;
        }
        std::optional<Chunk> chunk = builder.build_if_uniform(tapes[key.level], first, 2);
        const std::scoped_lock lock(mutex);
        if (uniform_groups.size() == max_remembered_groups) uniform_groups.clear();
        uniform_groups.emplace(first, chunk);
        return chunk;
    }

    std::unique_ptr<ChunkBuilder> borrow() {
        const std::scoped_lock lock(mutex);
        if (idle_builders.empty()) return std::make_unique<ChunkBuilder>(prune);
        std::unique_ptr<ChunkBuilder> builder = std::move(idle_builders.back());
        idle_builders.pop_back();
        return builder;
    }
};

Result<Generator> Generator::create(const field::Shape& shape, const MaterialTable& materials,
                                    const GeneratorOptions& options) {
    auto state = std::make_shared<State>();
    state->shape = shape;
    state->wet_stamps = std::make_shared<field::WetStamps>(materials.size());
    const Field material = if_negative(shape.distance(), data_of(shape).material, air);
    for (int level = 0; level <= max_level; ++level) {
        const Field distance = options.smooth ? surface_distance(data_of(shape).solid_distance, 1 << level)
                                              : max_surface_distance;
        const Result<field::Tape> tape =
            field::lower(material, distance,
                         {level, options.seed, &materials, level == 0 ? state->wet_stamps.get() : nullptr});
        if (!tape) return pass_on(tape);
        state->tapes.push_back(*tape);
    }
    return Generator(std::move(state));
}

Generator unpruned(const Generator& generator) {
    auto state = std::make_shared<Generator::State>();
    state->shape = generator.state_->shape;
    state->tapes = generator.state_->tapes;
    state->wet_stamps = generator.state_->wet_stamps;
    state->prune = false;
    return Generator(std::move(state));
}

Chunk Generator::operator()(ChunkKey key) const {
    assert(key.level >= 0 && key.level <= max_level);
    std::unique_ptr<ChunkBuilder> builder = state_->borrow();
    std::optional<Chunk> chunk = state_->from_uniform_group(*builder, key);
    if (!chunk) chunk = builder->build(state_->tapes[key.level], key);
    if (key.level == 0 && !state_->wet_stamps->empty()) chunk = state_->wet_stamps->decoded(*chunk);
    const std::scoped_lock lock(state_->mutex);
    state_->idle_builders.push_back(std::move(builder));
    return std::move(*chunk);
}

Result<Volume> Generator::volume(const Box& region, JobSystem* jobs) const {
    const Box box = intersection(region, Box::world());
    if (box.empty()) return Volume();
    const Box whole{voxel_at(chunk_of(box.min)),
                    voxel_at(chunk_of(box.max - glm::ivec3(1))) + glm::ivec3(chunk_side)};
    if (const double count = voxel_count(whole) / (chunk_side * chunk_side * chunk_side);
        count > max_region_chunks) {
        return fail(ErrorCode::too_large,
                    "the region is too large: it touches {:.3g} chunks of 64^3 voxels, and the limit is {}",
                    count, max_region_chunks);
    }
    std::vector<ChunkPos> positions;
    for_each_cell(box, chunk_side, [&](VoxelPos corner) { positions.push_back(chunk_of(corner)); });
    return gather_volume(positions, *this, default_memory_budget(), jobs).map([&](const Volume& volume) {
        return volume.cropped(box);
    });
}

}  // namespace karst
