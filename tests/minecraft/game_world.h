#pragma once

#include <gtest/gtest.h>

#include "karst/io/input.h"
#include "support/anvil_builder.h"
#include "support/helpers.h"
#include "support/scratch_folder.h"

namespace karst::test {

/// A Minecraft world in a folder of its own, beside its cache.
class GameWorld : public testing::Test {
protected:
    /// The names of materials, by x, y and z.
    using Blocks = std::map<Triple, std::string>;

    GameWorld() { options.minecraft.cache_folder = folder / "cache"; }

    void write(const std::vector<GameChunk>& chunks, const std::string& in = "region/") const {
        write_files(folder / "world", region_files(chunks, in));
    }

    [[nodiscard]] World& open(const std::string& name = "world") {
        input.reset();
        input = must(io::open(folder / name, options));
        return world();
    }
    // NOLINTBEGIN(bugprone-unchecked-optional-access): `value` throws, which fails the test.
    [[nodiscard]] World& world() { return input.value().world.value(); }
    [[nodiscard]] io::MinecraftFacts facts() const { return input.value().minecraft(); }
    // NOLINTEND(bugprone-unchecked-optional-access)

    [[nodiscard]] std::string refusal_of(const std::string& name = "world") const {
        const Result<io::Input> opened = io::open(folder / name, options);
        return opened ? "" : opened.error().message;
    }

    [[nodiscard]] static Blocks blocks_of(World& of) {
        Blocks blocks;
        must(of.volume(Box::world())).for_each_solid([&](VoxelPos p, MaterialId id) {
            blocks[{p.x, p.y, p.z}] = of.scene().materials[id].name;
        });
        return blocks;
    }

    /// The name of the material in the cell of a level that holds a block.
    [[nodiscard]] std::string cell_at(VoxelPos p, int level = 0) {
        const Chunk chunk = must(world().reader().read(ChunkKey::holding(p, level)));
        world().update();
        return world()
            .scene()
            .materials[chunk.ids.get(local_of({p.x >> level, p.y >> level, p.z >> level}))]
            .name;
    }

    /// A chunk that is full of one block, up to a height.
    [[nodiscard]] static GameChunk slab(int x, int z, const std::string& block = "minecraft:stone",
                                        int height = 1) {
        GameChunk chunk{x, z};
        chunk.fill({0, 0, 0}, {16, height, 16}, block);
        return chunk;
    }

    ScratchUserFolder user;
    ScratchFolder folder;
    io::InputOptions options;
    std::optional<io::Input> input;
};

inline testing::AssertionResult says(const std::string& text, const std::string& words) {
    return testing::AssertionResult(text.find(words) != std::string::npos) << text;
}

}  // namespace karst::test
