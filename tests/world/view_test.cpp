// Snapshots that are updated in place, against those that are made afresh and against the chunks themselves.
#include <deque>

#include "support/worlds.h"
#include "trace/live/live_models.h"
#include "trace/live/live_terrain.h"
#include "voxel/chunk_keys.h"

namespace karst::test {
namespace {

using RayAnswer = std::tuple<float, VoxelPos, MaterialId, Face, int, ModelLayer::PartKey>;

/// What a hit's model is, whatever its number.
ModelLayer::PartKey part_hit(const Snapshot& snapshot, const Hit& hit) {
    return hit.model != 0 ? model_layer_of(snapshot)->parts().at(hit.model - 1).key() : ModelLayer::PartKey();
}

std::vector<Ray> rays_within(const Box& box, Random& random) {
    std::vector<Ray> rays(120);
    for (Ray& ray : rays) ray = {random.point(box), random.direction()};
    return rays;
}

/// For the eye and for light, one by one and in batches.
std::vector<RayAnswer> answers_to(const std::vector<Ray>& rays, const Snapshot& snapshot) {
    std::vector<RayAnswer> answers;
    for (const Snapshot& variant : {snapshot, snapshot.for_light()}) {
        std::vector<Hit> hits(rays.size());
        variant.trace(rays, hits);
        for (const Ray& ray : rays) hits.push_back(variant.trace(ray));
        for (const Hit& hit : hits)
            answers.emplace_back(hit.distance, hit.voxel, hit.material, hit.face, hit.part,
                                 part_hit(variant, hit));
    }
    return answers;
}

/// Holds some snapshots for a while, drops them in any order, and checks that none has changed by then.
class HeldSnapshots {
public:
    void offer(const Snapshot& snapshot, const std::vector<Ray>& rays, Random& random) {
        if (random.integer(0, 3) == 0) held_.push_back({snapshot, rays, answers_to(rays, snapshot)});
        while (!held_.empty() && random.integer(0, 12) < std::ssize(held_)) {
            const auto old = held_.begin() + random.integer(0, static_cast<int>(held_.size()));
            EXPECT_TRUE(answers_to(old->rays, old->snapshot) == old->answers);
            held_.erase(old);
        }
    }

private:
    struct Held {
        Snapshot snapshot;
        std::vector<Ray> rays;
        std::vector<RayAnswer> answers;
    };
    std::deque<Held> held_;
};

/// The words above the chunks, depth first, so that it does not matter where the nodes lie.
void append_upper_words(const Accel& accel, int node, int count, std::vector<std::int32_t>& words) {
    for (const std::int32_t word : accel.words.subspan(node, count)) {
        words.push_back(std::max(word, -1));
        if (word < 0) append_upper_words(accel, node - word, 64, words);
    }
}

/// All that renderers read of a terrain.
auto contents_of_terrain(const Snapshot& snapshot) {
    const Accel& accel = accel_of(snapshot);
    std::vector<std::int32_t> words;
    append_upper_words(accel, accel.grid, 1 << 3 * accel.grid_shift, words);
    std::vector<std::tuple<ChunkKey, int, int, std::uint64_t>> chunks;
    for (const ChunkTree& tree : accel.chunks) {
        // The hash is of the words as they were stored, so it shows a tree that has been overwritten.
        EXPECT_EQ(tree.fingerprint, fingerprint_of(accel.words_of(tree)));
        chunks.emplace_back(tree.key, tree.root, tree.size, tree.fingerprint);
    }
    return std::tuple(accel.origin, accel.bounds(), accel.cell_shift, words, chunks);
}

/// Air, rock and a few blocks, by a hash of the key. So the levels disagree wherever they can.
Chunk patchwork(ChunkKey key) {
    static const Channel blocks = Channel::from(
        [](LocalPos p) { return p.x < 9 && p.y > 20 && p.y < 27 && p.z % 32 > 19 ? gold : air; });
    const std::size_t hash = HashChunkKey()(key) % 16;
    if (hash < 3) return {blocks};
    return hash < 5 || key.position.y < -1 ? Chunk{Channel(hash == 3 ? clay : stone)} : Chunk();
}

/// The material of the finest chunk that is loaded over a voxel. The world must have only one view.
MaterialId finest_loaded(const World& world, VoxelPos p) {
    for (int level = 0; level <= max_level; ++level) {
        if (const Chunk* const chunk = world.chunk(ChunkKey::holding(p, level)))
            return chunk->ids.get(local_of(VoxelPos::from(p.vec() >> level)));
    }
    return air;
}

void wander(Loader& loader, Random& random) {
    const int choice = random.integer(0, 40);
    if (choice < 20) loader.position += glm::dvec3(random.direction()) * (choice == 0 ? 5000.0 : 50.0);
    loader.position.y = std::clamp(loader.position.y, -200.0, 200.0);
    if (choice == 20) loader.chunks_across = 2 * random.integer(1, 4);
    if (choice == 21) loader.view_distance = random.integer(30, 5000);
}

void fly_and_dig(unsigned seed, Loader loader, int rounds) {
    Random random(seed);
    const Scene scene = scene_of({});
    World world = must(World::create(
        CustomGenerator{.name = "patchwork", .source = patchwork, .materials = scene.materials}, scene));
    const LoaderId id = must(world.add_loader(loader));
    HeldSnapshots held;
    for (int round = 0; round < rounds; ++round) {
        SCOPED_TRACE(testing::Message() << "seed " << seed << ", round " << round);
        const auto around = [&](int reach) {
            return Box::cube(VoxelPos::from(loader.position - 1.0 * reach), 2 * reach);
        };
        wander(loader, random);
        must(world.set_loader(id, loader));
        if (random.integer(0, 3) == 0) add(world, ball(random.point(around(90)), 3, gold));
        if (random.integer(0, 12) == 0) must(world.undo());
        const int chunks = random.integer(0, random.integer(0, 4) == 0 ? 3000 : 40);
        world.update({.chunks = static_cast<std::size_t>(chunks), .time = std::chrono::hours(1)});
        if (random.integer(0, 4) == 0) continue;

        const Snapshot updated = must(world.snapshot(id));
        const LoaderId twin = must(world.add_loader(loader));
        const Snapshot fresh = must(world.snapshot(twin));
        must(world.remove_loader(twin));
        ASSERT_TRUE(contents_of_terrain(updated) == contents_of_terrain(fresh));
        ASSERT_TRUE(contents_of_terrain(updated.for_light()) == contents_of_terrain(fresh.for_light()));
        const std::vector<Ray> rays = rays_within(around(300), random);
        ASSERT_TRUE(answers_to(rays, updated) == answers_to(rays, fresh));
        for (int i = 0; i < 400; ++i) {
            const VoxelPos p = random.voxel(around(64 << i % 8));
            ASSERT_EQ(updated.get(p), finest_loaded(world, p)) << p;
        }
        held.offer(updated, rays, random);
    }
}

TEST(View, FollowsFlightsAndEditsAsIfItWereMadeAfresh) {
    fly_and_dig(1, {.view_distance = 4000, .chunks_across = 4}, 120);
    fly_and_dig(2, {.position = {-1e9, 0, 1e9}, .view_distance = 900, .chunks_across = 2}, 120);
    fly_and_dig(3, {.view_distance = 500, .chunks_across = 10}, 40);
    fly_and_dig(4, {.view_distance = 60'000, .chunks_across = 4}, 40);
}

/// A loader with more than 32 chunks across has a grid whose cells are larger than any of its chunks.
TEST(View, AnyChunksMayComeAndGoInAnyOrder) {
    Random random(5);
    const auto pool = std::make_shared<TreePool>();
    LiveTerrain terrain(pool);
    const Box row{{-37, -1, -1}, {37, 1, 1}};
    terrain.chunks().set_windows({row, row});
    std::map<ChunkKey, std::pair<Chunk, PooledTree>> present;
    for (int round = 0; round < 300; ++round) {
        for (int i = random.integer(0, 12); i >= 0; --i) {
            const ChunkKey key{ChunkPos::from(random.voxel(row).vec()), random.integer(0, 2)};
            const Chunk chunk = patchwork({{random.integer(0, 1000), 0, 0}});
            present.erase(key);
            terrain.chunks().put_gap(key, false);
            if (random.integer(0, 3) == 0) continue;
            present[key] = {chunk, pool->add(key, chunk.ids)};
            terrain.chunks().put(present[key].second);
        }
        const Snapshot snapshot = snapshot_from(must(terrain.accel()), nullptr, nullptr);
        Box bounds;
        for (const auto& [key, both] : present) bounds = enclosing(bounds, both.second.bounds);
        ASSERT_EQ(snapshot.bounds(), bounds);
        for (int i = 0; i < 500; ++i) {
            const VoxelPos p = random.voxel({{-5000, -128, -128}, {5000, 128, 128}});
            const ChunkKey key = ChunkKey::holding(p, present.contains(ChunkKey::holding(p, 0)) ? 0 : 1);
            const LocalPos cell = local_of(VoxelPos::from(p.vec() >> key.level));
            ASSERT_EQ(snapshot.get(p), present.contains(key) ? present[key].first.ids.get(cell) : air)
                << round;
        }
    }
}

TEST(View, AHeldSnapshotKeepsItsOwnTreesAndNoOthers) {
    const auto pool = std::make_shared<TreePool>();
    auto terrain = std::make_unique<LiveTerrain>(pool);
    terrain->chunks().set_windows({Box::cube({}, 1)});
    Channel ids;
    ids.set({}, gold);
    std::vector<std::weak_ptr<const void>> leases;
    std::vector<std::shared_ptr<const Accel>> snapshots;
    for (int i = 0; i < 4; ++i) {
        const PooledTree tree = pool->add({}, ids);
        leases.push_back(tree.lease);
        terrain->chunks().put(tree);
        snapshots.push_back(must(terrain->accel()));
    }
    const auto kept = [&] {
        std::string marks;
        for (const auto& lease : leases) marks += lease.expired() ? '-' : 'k';
        return marks;
    };
    EXPECT_EQ(kept(), "kkkk");
    snapshots[1] = snapshots[3] = nullptr;
    EXPECT_EQ(kept(), "k-kk");
    terrain.reset();
    EXPECT_EQ(kept(), "k-k-");
    snapshots.clear();
    EXPECT_EQ(kept(), "----");
}

TEST(View, DiggingForLongTakesNoMoreOfThePool) {
    World world = must(World::create(scene_of(field::plane(10))));
    const LoaderId id = must(world.add_loader({.view_distance = 300, .chunks_across = 4}));
    world.wait();
    const Snapshot first = must(world.snapshot(id));
    Snapshot last;
    std::size_t early_bytes = 0;
    for (int round = 0; round < 200; ++round) {
        Edit edit = world.edit();
        ASSERT_TRUE(edit.set({1, 20, 1}, round % 2 == 0 ? gold : clay) && world.commit(edit));
        world.wait();
        last = must(world.snapshot(id));
        if (round == 10) early_bytes = last.memory_bytes();
    }
    EXPECT_EQ(last.memory_bytes(), early_bytes);
    EXPECT_EQ(first.get({1, 20, 1}), air);
}

/// Instances in small families, some of them animated, which change in every way that they can.
class Crowd {
public:
    static constexpr Box ground = Box::cube({}, 60);

    explicit Crowd(Models& models) : models_(models) {
        ModelSet flicker;
        for (int size = 2; size < 5; ++size) fill(flicker.models.emplace_back(), Box::cube({}, size), clay);
        flicker.models.emplace_back();
        flicker.nodes = {{.models = {{0, 0}, {1, 1}, {2, 2}, {9, 3}}},
                         {.pose = {{0, 6, 0}}, .models = {{0, 1}}}};
        plain_ = models.add(flicker.models[1]);
        animated_ = must(models.add(flicker));
        for (int i = 0; i < 150; ++i) place();
    }

    void change() {
        const InstanceId id = any();
        Instance instance = models_.instances().at(id);
        switch (random_.integer(0, 60)) {
            case 0:
            case 10:
            case 11:
            case 12:
            case 13:
            case 14: place(); return;
            case 1:
            case 15:
            case 16:
            case 17: must(models_.remove(id)); return;
            case 9:
                must(models_.place({must(models_.add(*models_.models().at(animated_))), pose(60)}));
                return;
            case 2: instance.hidden = !instance.hidden; break;
            case 3: instance.parent = {}; break;
            case 4: instance.frame = random_.integer(0, 10); break;
            case 5: instance.poses = {{0, pose(4)}, {2, pose(4)}}; break;
            case 6: instance.playing = !instance.playing; break;
            case 7: instance.materials = std::make_shared<MaterialTable>(scene_of({}).materials); break;
            case 8:
                must(models_.replace(plain_, models_.models().at(animated_)->models[id.number % 3]));
                return;
            default: must(models_.move(id, pose(instance.parent == InstanceId() ? 60 : 8))); return;
        }
        must(models_.set(id, instance));
    }

private:
    InstanceId any() {
        const auto& all = models_.instances();
        return std::next(all.begin(), random_.integer(0, static_cast<int>(all.size())))->first;
    }

    Pose pose(int reach) {
        return {random_.point(Box::cube({}, reach)), glm::dvec4(random_.direction(), random_.real())};
    }

    void place() {
        const bool is_child = !models_.instances().empty() && random_.integer(0, 4) == 0;
        Instance instance{random_.integer(0, 20) == 0 ? animated_ : plain_, pose(is_child ? 8 : 60)};
        if (is_child) instance.parent = any();
        must(models_.place(instance));
    }

    Models& models_;
    Random random_{6};
    ModelId plain_, animated_;
};

TEST(View, FollowsInstancesAsIfItWereMadeAfresh) {
    World world = must(World::create(scene_of({})));
    const LoaderId id = must(world.add_loader({.view_distance = 1, .chunks_across = 2}));
    world.wait();
    Crowd crowd(world.models());
    Random random(7);
    HeldSnapshots held;
    int frame = 0;
    for (int round = 0; round < 400; ++round) {
        SCOPED_TRACE(round);
        for (int i = random.integer(0, round % 50 == 0 ? 200 : 4); i > 0; --i) crowd.change();
        if (random.integer(0, 3) == 0) frame = random.integer(0, 10);
        const Snapshot updated = must(world.snapshot(id, frame));
        const Snapshot fresh = must(Snapshot().with_models(world.scene().models, frame));
        ASSERT_EQ(updated.model_count(), fresh.model_count());
        std::map<ModelLayer::PartKey, PlacedVolume> shown;
        for (const ModelLayer::Part& part : model_layer_of(updated)->parts()) shown[part.key()] = part.placed;
        for (const ModelLayer::Part& part : model_layer_of(fresh)->parts()) {
            const PlacedVolume& a = shown[part.key()];
            const PlacedVolume& b = part.placed;
            ASSERT_TRUE(std::tie(a.instance, a.volume, a.materials, a.axes, a.origin) ==
                        std::tie(b.instance, b.volume, b.materials, b.axes, b.origin));
        }
        ASSERT_EQ(updated.bounds(), fresh.bounds());
        std::vector<Ray> rays = rays_within(Crowd::ground, random);
        // Where a ray starts inside two models, either may answer.
        std::erase_if(rays, [&](const Ray& ray) { return fresh.trace(ray).distance == 0; });
        ASSERT_TRUE(answers_to(rays, updated) == answers_to(rays, fresh));
        held.offer(updated, rays, random);
    }
}

TEST(View, MovesAndFramesDoNotBuildTheModelsAgain) {
    Models models;
    const ModelsLog log(models);
    Volume voxel;
    voxel.set({}, gold);
    const ModelId model = models.add(voxel);
    const InstanceId group = must(models.place({}));
    must(models.place({.model = model, .parent = group, .poses = {{0, {}}, {9, {{0, 0, 2}}}}}));
    for (int x = 0; x < 50; ++x) must(models.place({model, {{x, 0, 0}}}));
    LiveModels live(models, log);
    for (int round = 0; round < 20; ++round) {
        must(models.move(group, {{0, 0.1 * round, 0}}));
        live.note(group);
        EXPECT_EQ(must(live.layer(round, nullptr))->parts()[0].placed.origin,
                  glm::dvec3(0, 0.1 * round, round < 9 ? 0 : 2));
    }
    EXPECT_EQ(live.builds(), 1);
}

TEST(View, TakesUpTheShapesOfAModelThatIsPlacedAmongOthers) {
    World world = must(World::create(scene_of({})));
    const LoaderId id = must(world.add_loader({.view_distance = 1, .chunks_across = 2}));
    world.wait();
    Volume voxel;
    voxel.set({}, 1);
    const ModelId model = world.models().add(voxel);
    must(world.models().place({model, {{9, 0, 0}}}));
    const auto depth = [&] { return must(world.snapshot(id)).trace({{0.5, 3, 0.5}, {0, -1, 0}}).distance; };
    for (const float height : {0.5f, 0.25f}) {
        EXPECT_EQ(depth(), std::numeric_limits<float>::infinity());
        Material slab{.name = "slab"};
        slab.shape = BlockShape::boxes;
        slab.boxes = {{{0, 0, 0}, {1, height, 1}}};
        const auto table = std::make_shared<MaterialTable>();
        must(table->add(slab));
        const InstanceId placed = must(world.models().place({.model = model, .materials = table}));
        EXPECT_EQ(depth(), 3 - height);
        must(world.models().remove(placed));
    }
}

TEST(View, TakesUpNewShapesAndTextures) {
    World world = must(World::create(scene_of(block(Box::cube({}, 1), gold))));
    const LoaderId id = must(world.add_loader({.view_distance = 30, .chunks_across = 2}));
    world.wait();
    const auto depth = [&] { return must(world.snapshot(id)).trace({{0.5, 3, 0.5}, {0, -1, 0}}).distance; };
    EXPECT_EQ(depth(), 2);
    Material slab = world.scene().materials[gold];
    slab.shape = BlockShape::boxes;
    slab.boxes = {{{0, 0, 0}, {1, 0.5f, 1}}};
    slab.opacity = Opacity::cut_out;
    slab.textures.fill("clear");
    must(world.set_material(gold, slab));
    EXPECT_EQ(depth(), 2.5);
    Edit edit = world.edit();
    edit.set_texture("clear", std::make_shared<Image>(1, 1, glm::vec4(0)));
    must(world.commit(edit));
    EXPECT_EQ(depth(), std::numeric_limits<float>::infinity());
}

TEST(View, AnUpdateWithNoTimeLeavesMostFinishedChunksForLater) {
    World world([](ChunkKey) { return Chunk(); });
    const Loader loader{.view_distance = 300, .chunks_across = 12};
    const LoaderId id = must(world.add_loader(loader));
    world.wait();
    const std::size_t all = world.stats().loaded;
    must(world.remove_loader(id));
    must(world.add_loader(loader));  // Its chunks are in the cache, and so are finished at once.
    world.update({.time = {}});
    EXPECT_GE(world.stats().loaded, 256);
    EXPECT_LT(world.stats().loaded, all / 2);
    world.update({.time = std::chrono::hours(1)});
    EXPECT_EQ(world.stats().loaded, all);
}

TEST(View, EditsInOnePlaceGenerateItsChunksOnlyOnce) {
    std::map<ChunkKey, int> made;
    World world([&](ChunkKey key) { return ++made[key], Chunk(); });
    for (int i = 0; i < 3; ++i) {
        add(world, ball({20 + 8 * i, 20, 20}, 6));
        world.wait();
    }
    EXPECT_GT(made.size(), 2);
    for (const auto& [key, times] : made) EXPECT_EQ(times, 1) << key.level;
}

TEST(View, ACoarseChunkThatAnEditHasChangedGoesFirstInItsQueue) {
    World world([](ChunkKey) { return Chunk(); });
    must(world.add_loader({.view_distance = 400, .chunks_across = 8}));
    add(world, ball({440, 440, 440}, 9));
    while (world.stats().loaded < 3) world.update({.time = {}});
    const ChunkKey far{{3, 3, 3}, 1};
    ASSERT_NE(world.chunk(far), nullptr);
}

}  // namespace
}  // namespace karst::test
