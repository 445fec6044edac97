// Reads a saved world for `stamp` and `model`. Generated terrain is read a cube at a time, with its work
// counted first, so that the script's limits can stop it early.
#include "script/files/voxel_files.h"

#include <fmt/core.h>

#include "script/editor.h"
#include "script/limits/generating_work.h"
#include "voxel/cells.h"
#include "voxel/used_materials.h"
#include "world/sole_asset.h"

namespace karst::script {
namespace {

constexpr double max_world_chunks = 1 << 18;
/// Generated terrain is read in cubes of this side, so that a limit stops it soon after it is passed.
constexpr int block_side = 4 * chunk_side;
/// For each byte of voxels or textures that is read.
constexpr double loading_work = 20;

/// Gathers parts of a world's terrain that share no chunk.
class TerrainReader {
public:
    TerrainReader(lua_State* lua, World& world) : lua_(lua), world_(world) {}

    void read(const Box& box) {
        if (box.empty()) return;
        const Volume part = must(lua_, world_.volume(box));
        for_each_material(part, [&](MaterialId id) { last_id = std::max(last_id, id); });
        for (const ChunkPos position : part.chunk_positions()) {
            Chunk blocks = part.chunk(position);
            blocks.nearness = Channel();
            bytes_ += sizeof(Chunk) + blocks.memory_bytes();
            voxels.set_chunk(position, std::move(blocks));
        }
        require_memory(lua_, bytes_);
        spend(lua_, loading_work * static_cast<double>(part.memory_bytes()));
    }

    /// The part of `region` that lies outside `inner`, whose sides are those of chunks.
    void read_around(Box region, const Box& inner) {
        for (const auto axis : {&VoxelPos::x, &VoxelPos::y, &VoxelPos::z}) {
            Box below = region;
            Box above = region;
            below.max.*axis = std::min(region.max.*axis, inner.min.*axis);
            above.min.*axis = std::max(region.min.*axis, inner.max.*axis);
            read(below);
            read(above);
            region.min.*axis = std::max(region.min.*axis, inner.min.*axis);
            region.max.*axis = std::min(region.max.*axis, inner.max.*axis);
        }
    }

    Volume voxels;
    MaterialId last_id =
        1;  ///< At least 1, since a model whose table has only air takes the ids of its scene.

private:
    lua_State* lua_;
    World& world_;
    std::size_t bytes_ = 0;
};

ModelSet read_terrain(lua_State* lua, World& world, const FileRequest& request) {
    const Scene& scene = world.scene();
    const bool ends = must(lua, world.bounds()).has_value();
    if (!ends && !request.region)
        raise(lua, fmt::format(
                       "{}: the world has no end, so it needs the option region = {{x0, y0, z0, x1, y1, z1}}",
                       request.name));
    const Box region = intersection(request.region.value_or(Box::world()), Box::world());
    const Box chunks =
        chunks_meeting(ends ? intersection(region, scene.shape.bounds().value_or(region)) : region);
    if (voxel_count(chunks) > max_world_chunks)
        raise(lua, ErrorCode::too_large,
              fmt::format(
                  "{}: it meets {:.6g} chunks of 64^3 voxels, and the limit is {}; choose a smaller region",
                  request.name, voxel_count(chunks), max_world_chunks));
    const Box generated{VoxelPos::from(chunks.min.vec() * chunk_side),
                        VoxelPos::from(chunks.max.vec() * chunk_side)};

    TerrainReader reader(lua, world);
    GeneratingWork work(lua, scene.shape, scene.materials, scene.seed);
    const Box dense = intersection(region, generated);
    for_each_cell(dense, block_side, [&](VoxelPos corner) {
        const Box block = intersection(dense, Box::cube(corner, block_side));
        work.spend_on(block);
        reader.read(block);
    });
    reader.read_around(region, generated);

    // A host that keeps no table uses ids as it likes. Here they would pass for the script's own materials.
    MaterialTable materials = scene.materials;
    for (int n = 1; materials.size() <= reader.last_id; ++n)
        static_cast<void>(materials.add({.name = fmt::format("unnamed-{}", n)}));
    ModelSet terrain = ModelSet::of(std::move(reader.voxels), std::move(materials));
    terrain.textures = scene.textures;
    return terrain;
}

/// As the asset's own file would be read.
FileContents read_asset(lua_State* lua, ModelSet asset, const Scene& scene, const FileRequest& request) {
    for (const Volume& volume : asset.models)
        spend(lua, loading_work * static_cast<double>(volume.memory_bytes()));
    return {part_in_region(lua, with_named_textures(std::move(asset), scene.textures), request)};
}

}  // namespace

FileContents read_saved_world(lua_State* lua, const FileRequest& request) {
    if (request.is_edited_world) {
        const Editor& editor = *run_of(lua).editor;
        return {read_terrain(lua, editor.world, request), true, editor.world.models()};
    }
    World world = must(lua, World::open(request.path, {.read_only = true}));
    const auto print_problems = [&] {
        for (const Error& problem : world.take_problems()) warn(lua, problem.message);
    };
    print_problems();
    const Scene& scene = world.scene();
    for (const auto& [name, picture] : scene.textures)
        spend(lua, picture ? loading_work * static_cast<double>(picture->memory_bytes()) : 0);
    const std::shared_ptr<const ModelSet> asset = must(lua, guarded([&] { return sole_asset(world); }));
    FileContents contents = asset ? read_asset(lua, *asset, scene, request)
                                  : FileContents{read_terrain(lua, world, request), true, scene.models};
    print_problems();
    return contents;
}

}  // namespace karst::script
