#include <fmt/core.h>
#include <unistd.h>
#include <zstd.h>

#include "benchmarks.h"
#include "karst/world/world.h"
#include "save/record.h"
#include "vdb_tree.h"

namespace karst::bench {
namespace {

constexpr VoxelPos carved_center{128, 100, 128};

/// Both sides carve the same shape, which reaches at most 40 voxels from `carved_center`.
Row race_carving(const Terrain& terrain, const field::Shape& shape,
                 const std::function<void(VdbTree&)>& carve_tree) {
    World world([&](ChunkKey key) { return key.level == 0 ? terrain.volume.chunk(key.position) : Chunk(); });
    require(world.add_loader({{128, 128, 128}, 128}).has_value(), "the loader is refused");
    world.wait();
    const VdbTree whole(terrain);
    VdbTree tree = whole.deep_copy();
    Tally tally;
    const auto carve = [&] {
        Edit edit = world.edit();
        tally = edit.carve(shape.translate(glm::dvec3(carved_center.vec()))).value();
        require(world.commit(edit).has_value(), "the commit failed");
    };
    const auto reset = [&](std::size_t contender) {
        if (contender == 1) tree = whole.deep_copy();
        if (contender == 0) require(world.undo().value(), "there is nothing to undo");
        if (contender == 0) world.wait();
    };
    const std::vector<Timing> times = race({carve, [&] { carve_tree(tree); }}, reset);
    bool same = !tally.removed.empty();
    for_each_voxel(Box::cube(carved_center - glm::ivec3(42), 84),
                   [&](VoxelPos p) { same = same && world.get(p) == tree.sum({&p, 1}); });
    require(same, "Karst and OpenVDB carved different voxels");
    return time_row(in_ms, times[0], "OpenVDB, accessor", times[1]);
}

}  // namespace

Row store_carve(const Input& input) {
    return race_carving(input.terrain, field::sphere(32),
                        [](VdbTree& tree) { tree.carve(carved_center, 32); });
}

// Brushes have a special path for balls. A torus goes through the evaluator, as any other shape does.
Row store_carve_torus(const Input& input) {
    return race_carving(input.terrain, field::torus(24, 16),
                        [](VdbTree& tree) { tree.carve_torus(carved_center, 24, 16); });
}

Row store_file(const Input& input) {
    const Terrain& terrain = input.terrain;
    std::size_t karst = 0;
    Volume decoded;
    for (const ChunkPos position : terrain.volume.chunk_positions()) {
        const save::Record record =
            save::seal(save::Key::of({position}), save::encode_chunk(terrain.volume.chunk(position)));
        karst += record.data.size() + sizeof record.checksum + 1;
        decoded.set_chunk(position, save::decode_chunk(unseal(record).bytes));
    }
    std::vector<MaterialId> ids(terrain.ids.size());
    require(decoded.read(Terrain::box, ids) && ids == terrain.ids,
            "the chunks did not decode to their voxels");

    constexpr int side = 32;
    std::size_t plain = 0;
    for_each_voxel(Box::cube({}, Terrain::side / side), [&](VoxelPos block) {
        std::vector<std::uint8_t> raw;
        for_each_voxel(Box::cube(VoxelPos::from(block.vec() * side), side),
                       [&](VoxelPos p) { raw.push_back(static_cast<std::uint8_t>(terrain.at(p))); });
        std::vector<std::uint8_t> packed(ZSTD_compressBound(raw.size()));
        plain += ZSTD_compress(packed.data(), packed.size(), raw.data(), raw.size(), 3);
    });
    const auto kilobytes = [](std::size_t bytes) { return static_cast<double>(bytes) / 1e3; };
    return {kilobytes(karst), "kB", "zstd -3 of raw 32^3 blocks", kilobytes(plain),
            kilobytes(plain) / kilobytes(karst)};
}

Row save_open() {
    const auto path_of = [](int digs) {
        return std::filesystem::temp_directory_path() /
               fmt::format("karst-bench-{}-{}.karst", getpid(), digs);
    };
    Scene scene;
    scene.shape = field::plane(32);
    World world = World::create(scene).value();
    std::vector<std::function<void()>> openers;
    for (int digs = 1; digs <= 5000; ++digs) {
        Edit edit = world.edit();
        const glm::dvec3 center(glm::ivec3(digs % 64, 0, digs / 64) * chunk_side + 32);
        require(edit.carve(field::sphere(9).translate(center)) && world.commit(edit), "a dig failed");
        if (digs != 500 && digs != 5000) continue;
        require(world.save_as(path_of(digs)).has_value(), "the save failed");
        openers.emplace_back([path = path_of(digs)] {
            require(World::open(path).value().edit().get({96, 31, 32}).value() == air, "the dig is lost");
        });
    }
    world.discard_and_close();
    const std::vector<Timing> times = race(openers);
    for (const int digs : {500, 5000}) remove(path_of(digs));
    return time_row(in_ms, times[1], "a tenth of the edits", times[0]);
}

}  // namespace karst::bench
