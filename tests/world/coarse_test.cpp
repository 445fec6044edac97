// What edits do to the coarse levels, judged from the voxels under each cell.
#include "karst/field/generator.h"
#include "support/chunk_hash.h"
#include "support/worlds.h"
#include "voxel/nearness.h"

namespace karst::test {
namespace {

constexpr int top_level = 6;
// It lies across the corner of eight chunks at every level.
constexpr Box edited_area = Box::cube({-32, -32, -32}, 64);

int rank_of(MaterialId id) {
    if (id == air) return 0;
    return id == water ? 1 : 2;
}

/// A world with the eight chunks around the origin loaded at each level, beside what was generated for them.
class Levels {
public:
    explicit Levels(const Scene& scene)
        : world(must(World::create(scene, {.trees = false}))),
          generator_(must(Generator::create(scene.shape, scene.materials, {.smooth = scene.smooth}))) {
        must(world.add_loader({.view_distance = 32 << top_level, .chunks_across = 2}));
        world.wait();
    }

    template <class Stroke>
    void commit(Stroke stroke) {
        Edit edit = world.edit();
        must(stroke(edit));
        must(world.commit(edit));
        world.wait();
    }

    struct Cell {
        MaterialId id;
        float distance;
    };
    [[nodiscard]] Cell shown(VoxelPos p, int level) const {
        return cell(*world.chunk({chunk_of(p), level}), p);
    }
    [[nodiscard]] Cell generated(VoxelPos p, int level) {
        const auto [found, is_new] = generated_.try_emplace({chunk_of(p), level});
        if (is_new) found->second = generator_(found->first);
        return cell(found->second, p);
    }

    /// The highest solid cell over a column of voxels.
    [[nodiscard]] VoxelPos ground(int x, int z, int level) const {
        VoxelPos p{x >> level, 63, z >> level};
        while (p.y > -64 && rank_of(shown(p, level).id) < 2) --p.y;
        return p;
    }

    [[nodiscard]] bool coarse_levels_are_as_generated() const {
        bool same = true;
        for (int level = 1; level <= top_level; ++level) {
            for_each_voxel(Box::cube({-1, -1, -1}, 2), [&](VoxelPos p) {
                const ChunkKey key{ChunkPos::from(p.vec()), level};
                same = same && hash_of(*world.chunk(key)) == hash_of(generator_(key));
            });
        }
        return same;
    }

    World world;

private:
    [[nodiscard]] Cell cell(const Chunk& chunk, VoxelPos p) const {
        const MaterialId id = chunk.ids.get(local_of(p));
        return {id, signed_distance(chunk.nearness.get(local_of(p)), id, world.scene().materials)};
    }

    Generator generator_;
    std::map<ChunkKey, Chunk> generated_;
};

/// How the voxels under a cell differ from what was generated.
struct Voxels {
    int highest_added = 0;  // The rank.
    bool lowered = false;
};

/// Counts the cells of a level that break each part of the rule.
void check_level(Levels& levels, int level, const std::map<VoxelPos, Voxels>& under,
                 std::map<std::string, int>& broken) {
    const bool any_added =
        std::ranges::any_of(under, [](auto& each) { return each.second.highest_added > 0; });
    const bool any_lowered = std::ranges::any_of(under, [](auto& each) { return each.second.lowered; });
    const Box cells{VoxelPos::from((edited_area.min.vec() >> level) - 2),
                    VoxelPos::from((edited_area.max.vec() >> level) + 2)};
    for_each_voxel(cells, [&](VoxelPos p) {
        const Voxels voxels = under.contains(p) ? under.at(p) : Voxels();
        const Levels::Cell before = levels.generated(p, level);
        const Levels::Cell now = levels.shown(p, level);
        const auto rule = [&](bool holds, const char* words) {
            if (!holds) ++broken[words + (" at level " + std::to_string(level))];
        };
        rule(rank_of(now.id) <= std::max(rank_of(before.id), voxels.highest_added), "only adding adds");
        rule(rank_of(now.id) >= voxels.highest_added, "all that is added shows");
        rule(voxels.lowered || rank_of(now.id) >= rank_of(before.id), "only removing removes");
        rule(any_added || now.distance >= before.distance, "only adding brings the surface out");
        rule(any_lowered || now.distance <= before.distance, "only removing takes the surface in");
        rule(levels.world.scene().smooth || std::abs(now.distance) == max_surface_distance,
             "blocks have no distances");
    });
}

std::map<std::string, int> broken_rules(Levels& levels) {
    std::vector<std::map<VoxelPos, Voxels>> under(top_level + 1);
    for_each_voxel(edited_area, [&](VoxelPos p) {
        const int before = rank_of(levels.generated(p, 0).id);
        const int now = rank_of(levels.shown(p, 0).id);
        for (int level = 1; level <= top_level && now != before; ++level) {
            Voxels& voxels = under[level][VoxelPos::from(p.vec() >> level)];
            if (now > before) voxels.highest_added = std::max(voxels.highest_added, now);
            voxels.lowered = voxels.lowered || now < before;
        }
    });
    std::map<std::string, int> broken;
    for (int level = 1; level <= top_level; ++level) check_level(levels, level, under[level], broken);
    return broken;
}

/// The parameter says whether the world is smooth.
class CoarseLevels : public testing::TestWithParam<bool> {
protected:
    static Scene lakes() {
        const field::Shape hills = field::heightfield(3 + 14 * field::noise2({.size = 30, .octaves = 3}));
        return scene_of(field::union_of({field::plane(2).as(water), hills.as(stone)}), GetParam());
    }
    static Scene plain(int height) { return scene_of(field::plane(height).as(stone), GetParam()); }

    enum Kind : std::uint8_t { paint, recolor, carve, drain, melt, fill, flood, freeze, kinds };

    static Result<Tally> apply(Edit& edit, int kind, const field::Shape& shape) {
        switch (kind) {
            case paint: return edit.paint(shape, gold);
            case recolor: return edit.replace(shape, stone, clay);
            case carve: return edit.carve(shape);
            case drain: return edit.replace(shape, water, air);
            case melt: return edit.replace(shape, stone, water);
            case fill: return edit.add(shape.as(clay));
            case flood: return edit.replace(shape, air, water);
            default: return edit.replace(shape, water, gold);
        }
    }

    /// Makes random edits of the kinds from `first` up to `end`, and then undoes them.
    static void check_random_edits(int first, int end, unsigned seed) {
        Random random(seed);
        Levels levels(lakes());
        for (int round = 0; round < 10; ++round) {
            const glm::dvec3 center = random.point({{-16, -8, -16}, {16, 10, 16}});
            const field::Shape shape =
                round % 2 == 0
                    ? ball(center, random.real(1, 14))
                    : field::box(random.real(1, 28), random.real(1, 6), random.real(1, 28)).translate(center);
            levels.commit([&](Edit& edit) { return apply(edit, random.integer(first, end), shape); });
            if (round % 3 != 0) continue;
            ASSERT_EQ(broken_rules(levels), (std::map<std::string, int>())) << "in round " << round;
        }
        EXPECT_FALSE(levels.coarse_levels_are_as_generated());
        while (must(levels.world.undo())) {
        }
        levels.world.wait();
        EXPECT_TRUE(levels.coarse_levels_are_as_generated());
    }
};

TEST_P(CoarseLevels, PaintMovesNoSurface) {
    check_random_edits(paint, carve, 1);
}

TEST_P(CoarseLevels, RemovingAddsNothing) {
    check_random_edits(paint, fill, 2);
}

TEST_P(CoarseLevels, AddingRemovesNothing) {
    check_random_edits(fill, kinds, 3);
}

TEST_P(CoarseLevels, MixedEditsKeepToTheRule) {
    check_random_edits(paint, kinds, 4);
}

TEST_P(CoarseLevels, ACoatOfPaintShowsOnGroundOfAnyHeight) {
    // At some levels the painted voxels lie in a cell of air, and the ground is in the chunk below.
    for (const int height : {0, 1, 3, 6, 21}) {
        Levels levels(plain(height));
        std::vector<VoxelPos> before;
        for (int level = 0; level <= top_level; ++level) before.push_back(levels.ground(5, -5, level));
        levels.commit(
            [&](Edit& edit) { return edit.paint(block({{0, height - 1, -64}, {64, height, 0}}), gold); });
        for (int level = 0; level <= top_level; ++level) {
            SCOPED_TRACE(testing::Message() << "height " << height << ", level " << level);
            EXPECT_EQ(levels.ground(5, -5, level), before[level]);
            EXPECT_EQ(levels.shown(before[level], level).id, gold);
            EXPECT_EQ(levels.shown(levels.ground(-1, -5, level), level).id, stone);
        }
    }
}

TEST_P(CoarseLevels, BuriedPaintStaysHidden) {
    Levels levels(plain(0));
    levels.commit([](Edit& edit) { return edit.paint(block({{0, -30, 0}, {32, -1, 32}}), gold); });
    for (int level = 0; level <= top_level; ++level)
        EXPECT_EQ(levels.shown(levels.ground(9, 9, level), level).id, stone) << level;
}

TEST_P(CoarseLevels, APitIsAsDeepAsItWasDugToWithinACell) {
    for (const int depth : {2, 45}) {
        Levels levels(plain(5));
        levels.commit([&](Edit& edit) { return edit.carve(block({{0, 5 - depth, 0}, {64, 9, 64}})); });
        for (int level = 0; level <= top_level; ++level) {
            const int floor = (levels.ground(30, 30, level).y + 1) * (1 << level);
            EXPECT_LT(std::abs(floor - (5 - depth)), 1 << level) << "depth " << depth << ", level " << level;
            EXPECT_LE(levels.ground(30, 30, level).y, levels.ground(-30, 30, level).y);
        }
    }
}

TEST_P(CoarseLevels, ATowerShowsUntilItIsCarvedAway) {
    Levels levels(plain(3));
    const Box tower{{7, 3, 7}, {8, 200, 8}};
    levels.commit([&](Edit& edit) { return edit.add(block(tower, gold)); });
    for (int level = 1; level <= top_level; ++level) {
        const Levels::Cell cell = levels.shown({7 >> level, 100 >> level, 7 >> level}, level);
        EXPECT_EQ(cell.id, gold) << level;
        EXPECT_LE(cell.distance, -0.25f) << level;
    }
    levels.commit([](Edit& edit) { return edit.replace(block({{0, 0, 0}, {16, 210, 16}}), gold, air); });
    EXPECT_TRUE(levels.coarse_levels_are_as_generated());
}

TEST_P(CoarseLevels, NothingIsLeftOfAThinWallThatIsCarvedAway) {
    // The centres of the cells of level 4 lie in the wall, and those of their children do not.
    Levels levels(scene_of(block({{7, 0, 0}, {9, 32, 32}}), GetParam()));
    ASSERT_EQ(levels.shown({}, 4).id, stone);
    levels.commit([](Edit& edit) { return edit.carve(block({{0, -4, -4}, {16, 36, 36}})); });
    for (int level = 0; level <= top_level; ++level)
        EXPECT_TRUE(levels.world.chunk({{}, level})->ids.is(air)) << level;
}

INSTANTIATE_TEST_SUITE_P(Edits, CoarseLevels, testing::Bool(),
                         [](const auto& each) { return each.param ? "Smooth" : "Blocks"; });

}  // namespace
}  // namespace karst::test
