#include "io/large_worlds.h"

#include <algorithm>

#include "voxel/color_summary.h"
#include "world/world_state.h"

namespace karst::io {
namespace {

/// Calls `visit` for the region's chunks, a square of 4x4 columns at a time. Within a batch those of a layer
/// are together, so that threads which take them in turn read different columns.
void for_each_batch(World& world, const Box& region,
                    const std::function<void(std::span<const ChunkPos>)>& visit) {
    constexpr std::size_t largest_batch = 256;
    // Squares of 8x8 columns are Minecraft's regions, each of which a zip must unpack whole.
    const auto square_of = [](ChunkPos p) { return std::tuple(p.x >> 3, p.z >> 3, p.x >> 2, p.z >> 2); };
    std::vector<ChunkPos> positions = must(world.terrain_chunks(region));
    std::ranges::sort(positions, {}, [&](ChunkPos p) { return std::tuple(square_of(p), p.y, p.x, p.z); });
    for (std::span<const ChunkPos> rest = positions; !rest.empty();) {
        std::size_t count = 1;
        while (count < std::min(rest.size(), largest_batch) && square_of(rest[count]) == square_of(rest[0]))
            ++count;
        visit(rest.first(count));
        rest = rest.subspan(count);
    }
}

Volume volume_of(ChunkPos position, Chunk chunk) {
    Volume volume;
    volume.set_chunk(position, std::move(chunk));
    return volume;
}

void add_part(VolumeSummary& whole, const VolumeSummary& part) {
    if (part.voxels == 0) return;
    const Box bounds = enclosing(whole.bounds, part.bounds);
    const auto sum_of = [&](const VolumeSummary& summary) {
        const glm::dvec3 shift = glm::dvec3(summary.bounds.min.vec()) - glm::dvec3(bounds.min.vec());
        return (summary.centroid + shift) * static_cast<double>(summary.voxels);
    };
    whole.centroid = (sum_of(whole) + sum_of(part)) / static_cast<double>(whole.voxels + part.voxels);
    whole.voxels += part.voxels;
    whole.bounds = bounds;
    for (const auto& [id, count] : part.voxels_by_id) whole.voxels_by_id[id] += count;
    for (const auto& [id, count] : part.shared_by_liquid) whole.shared_by_liquid[id] += count;
}

}  // namespace

bool is_from_minecraft(World& world) {
    const std::optional<save::GeneratorLabel>& generator =
        WorldParts::store(world).contents().origin->generator;
    return generator && generator->name == save::minecraft_generator;
}

VolumeSummary summary_of(World& world, const Box& region) {
    Store& store = WorldParts::store(world);
    const MaterialTable no_materials;
    VolumeSummary whole;
    for_each_batch(world, region, [&](std::span<const ChunkPos> batch) {
        std::vector<VolumeSummary> parts(batch.size());
        parallel_for(WorldParts::jobs(world), batch.size(), [&](std::size_t i) {
            Result<Chunk> chunk = guarded([&] { return store.terrain()->read({batch[i]}); });
            if (!chunk && chunk.error().code == ErrorCode::damaged) {
                store.terrain()->report(chunk.error());
                return;
            }
            parts[i] = summarize(volume_of(batch[i], must(std::move(chunk))), no_materials, region);
        });
        for (const VolumeSummary& part : parts) add_part(whole, part);
    });
    store.take_new_materials();
    sum_up_colors(whole, world.scene().materials);
    return whole;
}

void find_materials(World& world, const Box& region) {
    const ChunkReader reader = world.reader();
    for_each_batch(world, region, [&](std::span<const ChunkPos> batch) {
        for (const ChunkPos position : batch) must(reader.read({position}));
    });
    WorldParts::store(world).take_new_materials();
}

void copy_terrain(World& from, const Box& region, World& to) {
    const ChunkReader reader = from.reader();
    Terrain& terrain = *WorldParts::store(to).terrain();
    for_each_batch(from, region, [&](std::span<const ChunkPos> batch) {
        Records::Changes chunks;
        for (const ChunkPos position : batch) {
            const Volume part = volume_of(position, must(reader.read({position}))).cropped(region);
            if (!part.chunk(position).empty())
                chunks.emplace_back(save::Key::of({position}), part.chunk(position));
        }
        WorldParts::store(from).take_new_materials();
        const Scene& scene = from.scene();
        for (std::size_t id = terrain.materials().size(); id < scene.materials.size(); ++id) {
            const bool is_last = id + 1 == scene.materials.size();
            must(terrain.materials().find_or_add_for_source(scene.materials[static_cast<MaterialId>(id)],
                                                            is_last ? scene.textures : Textures()));
        }
        terrain.commit(std::move(chunks));
        terrain.reduce_all();
        must(to.flush());
    });
}

}  // namespace karst::io
