// Random work on a world, against a map of voxels.
#include "karst/field/generator.h"
#include "support/scratch_folder.h"
#include "support/sweep.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

constexpr int levels = 4;
// It lies across the corner of eight chunks at every level.
constexpr Box area = Box::cube({-24, -24, -24}, 48);

class Reference {
public:
    explicit Reference(const Scene& scene) {
        const Generator generator = Generator::create(scene.shape, scene.materials).value();
        for (int level = 0; level < levels; ++level) {
            for_each_voxel(Box::cube({-1, -1, -1}, 2), [&](VoxelPos p) {
                generated_[level].set_chunk(ChunkPos::from(p.vec()),
                                            generator({ChunkPos::from(p.vec()), level}));
            });
        }
        for_each_voxel(area, [&](VoxelPos p) { now.push_back(generated_[0].get(p)); });
    }

    MaterialId& at(VoxelPos p) { return now[p.x + 24 + 48 * (p.y + 24 + 48 * (p.z + 24))]; }

    /// Air is 0, water 1, and any solid 2.
    static int rank(MaterialId id) { return id == water ? 1 : 2 * static_cast<int>(id != air); }

    struct Cell {
        int generated, now;
        int added = 0;               // The highest rank that a voxel under it rose to.
        std::array<bool, 3> lost{};  // By rank: whether a voxel under it fell below that.
    };

    /// The ranks of a cell, by the rule in docs/editing.md.
    Cell cell(VoxelPos p, int level) {
        const int generated = rank(generated_[level].get(p));
        if (level == 0) {
            const int is = rank(at(p));
            return {generated,
                    is,
                    is > generated ? is : 0,
                    {false, is < 1 && generated >= 1, is < 2 && generated == 2}};
        }
        Cell parent{generated, generated};
        std::array<Cell, 8> children;
        for (int i = 0; i < 8; ++i) {
            children[i] = cell({2 * p.x + i % 2, 2 * p.y + i / 4, 2 * p.z + i / 2 % 2}, level - 1);
            parent.added = std::max(parent.added, children[i].added);
            for (const int r : {1, 2}) parent.lost[r] = parent.lost[r] || children[i].lost[r];
        }
        const auto cleared = [&](int r) {
            const auto had = std::ranges::count_if(children, [&](const Cell& c) { return c.generated >= r; });
            const auto left = std::ranges::count_if(children, [&](const Cell& c) { return c.now >= r; });
            return parent.lost[r] && (left == 0 || 2 * left < had);
        };
        const bool wet = std::ranges::count(children, 1, &Cell::now) > 0;
        if (generated > 0 && cleared(generated)) parent.now = wet && !cleared(1) ? 1 : 0;
        parent.now = std::max(parent.now, parent.added);
        return parent;
    }

    std::vector<MaterialId> now;

private:
    std::array<Volume, levels> generated_;
};

class RandomWork : public testing::Test {
protected:
    static constexpr Loader near{.view_distance = 250, .chunks_across = 2};

    RandomWork() {
        EXPECT_TRUE(World::create(scene).value().save_as(folder / "w"));
        open({});
    }

    void open(const OpenOptions& options) {
        world = World(ChunkSource());
        // With no room for edits, all that is written leaves memory.
        world = World::open(folder / "w", options, {.cache_bytes = 30'000, .edit_bytes = 0}).value();
        loader = world.add_loader(near).value();
        past.clear();
        stroke_is_open = false;
        future.clear();
    }

    void brush(Edit& edit) {
        const glm::dvec3 center = random.point(Box::cube({-12, -12, -12}, 24));
        const double radius = random.real(1, 11);
        const bool round = random.integer(0, 2) == 0;
        const auto id = static_cast<MaterialId>(random.integer(0, 5));
        Brush filter;
        if (random.integer(0, 3) == 0) filter.only = {static_cast<MaterialId>(random.integer(0, 3))};
        if (random.integer(0, 3) == 0) filter.except = {static_cast<MaterialId>(random.integer(0, 5))};
        Tally expected;
        for_each_voxel(area, [&](VoxelPos p) {
            const glm::dvec3 d = glm::abs(glm::dvec3(p.vec()) + 0.5 - center);
            MaterialId& old = reference.at(p);
            if ((round ? glm::length(d) : std::max({d.x, d.y, d.z})) >= radius || old == id) return;
            if ((!filter.only.empty() && filter.only[0] != old) || filter.except == std::vector{old}) return;
            if (old != air) ++expected.removed[old];
            if (id != air) ++expected.added[id];
            old = id;
        });
        const field::Shape cube =
            field::box(2 * radius, 2 * radius, 2 * radius).translate(center.x, center.y, center.z);
        const Tally tally = edit.add(round ? ball(center, radius, id) : cube.as(id), filter).value();
        EXPECT_EQ(tally.added, expected.added);
        EXPECT_EQ(tally.removed, expected.removed);
    }

    void commit() {
        const std::vector<MaterialId> before = reference.now;
        Edit edit = world.edit();
        brush(edit);
        const bool join = random.integer(0, 4) == 0;
        ASSERT_TRUE(ok(world.commit(edit, {.join_last = join})));
        if (!join || !stroke_is_open) past.push_back(before);
        if (reference.now != before) future.clear();
        stroke_is_open = true;
    }

    void travel(bool back) {
        auto& from = back ? past : future;
        ASSERT_EQ((back ? world.undo() : world.redo()).value(), !from.empty());
        if (from.empty()) return;
        stroke_is_open = false;
        (back ? future : past).push_back(std::exchange(reference.now, from.back()));
        from.pop_back();
    }

    void compare() {
        ASSERT_TRUE(world.set_loader(loader, near));
        world.wait();
        for (int level = 0; level < levels; ++level) {
            int wrong = 0;
            for_each_voxel(Box::cube(VoxelPos::from(area.min.vec() >> level), 48 >> level), [&](VoxelPos p) {
                const MaterialId id = world.chunk({chunk_of(p), level})->ids.get(local_of(p));
                const bool right =
                    level == 0 ? id == reference.at(p) : Reference::rank(id) == reference.cell(p, level).now;
                wrong += right ? 0 : 1;
            });
            ASSERT_EQ(wrong, 0) << "at level " << level;
        }
        EXPECT_TRUE(world.take_problems().empty());
    }

    void act(int choice) {
        if (choice < 7) commit();
        if (choice >= 7 && choice < 11) travel(choice < 10);
        if (choice == 11 || choice == 12)
            world.update({.time = std::chrono::microseconds(choice == 11 ? 0 : 1'000'000'000)});
        if (choice == 13) {
            EXPECT_TRUE(world.set_loader(loader, {{1e6, 9000, 0}, 250, 2}));
        }
        if (choice == 14) {
            EXPECT_TRUE(ok(world.flush()));
        }
        if (choice == 15) {
            EXPECT_TRUE(ok(world.save()));
        }
        if (choice == 15) saved = reference.now;
        if (choice >= 16) open({.discard_unsaved = choice == 17});
        if (choice == 17) reference.now = saved;
    }

    Random random{3};
    ScratchFolder folder;
    Scene scene = scene_of(field::union_of(
        {field::plane(2).as(water), field::heightfield(20 * field::noise2({.size = 40, .octaves = 3}))}));
    Reference reference{scene};
    std::vector<MaterialId> saved = reference.now;
    std::vector<std::vector<MaterialId>> past, future;
    bool stroke_is_open = false;  // Whether the last step may still be joined.
    World world{ChunkSource()};
    LoaderId loader;
};

TEST_F(RandomWork, MatchesAPlainReferenceAtEveryLevel) {
    for (int round = 0; round < 240 / sweep_step && !HasFailure(); ++round) {
        SCOPED_TRACE(round);
        act(random.integer(0, 18));
        if (round % 8 == 7) compare();
    }
    ASSERT_TRUE(world.flush());
    EXPECT_EQ(world.stats().edit_bytes, 0);
}

}  // namespace
}  // namespace karst::test
