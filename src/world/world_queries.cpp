// What a world tells of its voxels and their data.
#include "brush/edit_buffer.h"
#include "field/gather.h"
#include "world/view/smooth_surface.h"
#include "world/world_state.h"

namespace karst {
namespace {

constexpr int max_copied_chunks = 1 << 18, max_listed_chunks = 1 << 26;

/// In ascending order. Throws if what is generated in the region meets more than `limit`.
std::vector<ChunkPos> chunks_with_terrain(World& world, const std::optional<std::vector<Box>>& extent,
                                          const Box& region, int limit) {
    std::vector<ChunkPos> positions;
    double count = 0;
    const std::vector<Box> boxes = extent.value_or(std::vector{Box::world()});
    for (const Box& box : boxes) count += voxel_count(chunks_meeting(intersection(region, box), 0));
    check_chunk_count(count, limit);
    for (const Box& box : boxes)
        std::ranges::copy(chunks_in(intersection(region, box), limit), std::back_inserter(positions));
    if (std::ranges::none_of(boxes, [&](const Box& box) { return intersection(region, box) == region; })) {
        for (const ChunkPos position : must(world.edited_chunks())) {
            if (!intersection(ChunkKey{position}.box(), region).empty()) positions.push_back(position);
        }
    }
    std::ranges::sort(positions);
    positions.erase(std::ranges::unique(positions).begin(), positions.end());
    return positions;
}

}  // namespace

const Chunk* World::chunk(ChunkKey key) const {
    const ChunkWork* const work = state_->streamer.residents().shown(key);
    return work != nullptr ? &work->chunk : nullptr;
}

const std::any* World::result(ChunkKey key, int stage) const {
    const ChunkWork* const work = state_->streamer.residents().shown(key);
    if (work == nullptr || stage < first_host_stage || stage - first_host_stage >= std::ssize(work->results))
        return nullptr;
    return &work->results[stage - first_host_stage];
}

const Chunk* World::current_chunk(ChunkPos position) const {
    return state_->streamer.residents().latest(position);
}

std::optional<MaterialId> World::get(VoxelPos p) const {
    const Chunk* const found = current_chunk(chunk_of(p));
    return found != nullptr ? std::optional(found->ids.get(local_of(p))) : std::nullopt;
}

std::optional<Liquid> World::liquid(VoxelPos p) const {
    const Chunk* const found = current_chunk(chunk_of(p));
    if (found == nullptr) return std::nullopt;
    return liquid_in(*found, local_of(p), scene().materials);
}

std::optional<SurfaceSample> World::sample_surface(glm::dvec3 point) const {
    if (!scene().smooth) return std::nullopt;
    return SmoothSurface(std::bind_front(&Residents::latest, &state_->streamer.residents()),
                         scene().materials)
        .sample(point);
}

std::optional<SurfaceHit> World::trace_surface(const Ray& ray) const {
    if (!scene().smooth) return std::nullopt;
    return SmoothSurface(std::bind_front(&Residents::latest, &state_->streamer.residents()),
                         scene().materials)
        .trace(ray);
}

Result<std::vector<ChunkPos>> World::edited_chunks() {
    return guarded([&] {
        std::vector<ChunkPos> positions;
        for (const save::Key& key : state_->terrain().records().keys(save::Key::edited)) {
            if (save::in_world(key.chunk())) positions.push_back(key.position);
        }
        return positions;
    });
}

Result<std::uint64_t> World::chunk_hash(ChunkPos position) {
    if (!save::in_world({position})) return fail("the chunk lies outside the world");
    return guarded([&] { return content_hash(state_->store.read({&position, 1})[0]); });
}

ChunkReader World::reader() const {
    return ChunkReader(state_->store.terrain());
}

Result<Chunk> ChunkReader::read(ChunkKey key) const {
    if (!save::in_world(key)) return fail("the chunk lies outside the world");
    return guarded([&] { return terrain_->read_if_open(key); });
}

Result<std::optional<Box>> World::bounds() {
    const std::optional<Box> generated = state_->store.generated_bounds();
    if (!generated) return std::nullopt;
    return edited_chunks().map([all = *generated](const std::vector<ChunkPos>& edited) mutable {
        for (const ChunkPos position : edited) all = enclosing(all, ChunkKey{position}.box());
        return std::optional(all);
    });
}

Result<std::vector<ChunkPos>> World::terrain_chunks(const Box& region) {
    return guarded([&] {
        return chunks_with_terrain(*this, state_->store.generated_extent(), region, max_listed_chunks);
    });
}

Result<Volume> World::volume(const Box& region, const VolumeOptions& options) {
    const auto read = [&](ChunkKey key) {
        Result<Chunk> found = guarded([&] { return state_->terrain().read(key); });
        if (found || !options.skip_damaged || found.error().code != ErrorCode::damaged)
            return must(std::move(found));
        state_->terrain().report(found.error());
        return Chunk();
    };
    Result<Volume> voxels = guarded([&] {
        const std::vector<ChunkPos> positions =
            chunks_with_terrain(*this, state_->store.generated_extent(), region, max_copied_chunks);
        const std::size_t budget = state_->streamer.memory_budget();
        if (!options.drawn_with)
            return must(gather_volume(positions, read, budget, state_->jobs)).cropped(region);
        const BlockTypes types(scene().materials);
        const auto bytes_to_draw = [&, mesher = *options.drawn_with](const Chunk& made) {
            // A tree holds the ids again, and its nodes take about as much as they do.
            return 2 * made.ids.memory_bytes() + estimate_mesh_bytes(made.ids, 0, types, mesher);
        };
        return must(gather_volume(positions, read, budget, state_->jobs, bytes_to_draw)).cropped(region);
    });
    state_->store.take_new_materials();
    return voxels;
}

Result<std::string> World::data(const std::string& key) {
    return guarded([&] { return state_->terrain().records().text({save::Key::named_data, {}, key}); });
}

Result<std::vector<std::string>> World::data_keys() {
    return guarded([&] {
        std::vector<std::string> names;
        for (const save::Key& key : state_->terrain().records().keys(save::Key::named_data))
            names.push_back(key.name);
        return names;
    });
}

Result<VoxelData> World::data_in(const Box& region) {
    return edit().data_in(region);
}

}  // namespace karst
