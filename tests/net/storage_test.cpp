// The limit to what players store in a served world.
#include "net/shared_worlds.h"

namespace karst::test {
namespace {

/// It has room for two things of `large_bytes`, and not for three.
constexpr net::Limits one_mib{.stored_bytes = 1 << 20};
constexpr std::size_t large_bytes = 400'000;

/// Stores a large thing of one kind under a number.
using StoreLarge = std::function<void(Edit&, int)>;

void store_by_key(Edit& edit, int n) {
    edit.set_data(std::to_string(n), std::string(large_bytes, 'a'));
}

std::shared_ptr<const Image> large_picture() {
    return std::make_shared<Image>(250, 100, glm::vec4(1));
}

/// It takes about 150,000 bytes.
Material detailed_block(std::string name) {
    return {.name = std::move(name),
            .shape = BlockShape::boxes,
            .boxes = std::vector<ShapeBox>(200),
            .faces = std::vector(max_shape_faces, ShapeFace{.texture = std::string(48, 't')})};
}

std::vector<std::pair<const char*, StoreLarge>> ways_to_store() {
    const auto in_model = [](const std::function<void(ModelSet&)>& fill_in) {
        return [fill_in](Edit& edit, int) {
            ModelSet model = ModelSet::of(Volume());
            fill_in(model);
            must(edit.models().add(std::move(model)));
        };
    };
    return {
        {"data by key", store_by_key},
        {"a key", [](Edit& edit, int n) { edit.set_data(std::string(large_bytes + n, 'k'), "a"); }},
        {"data on a voxel",
         [](Edit& edit, int n) { must(edit.set_data_at({n, -1, 0}, std::string(large_bytes, 'a'))); }},
        {"a texture", [](Edit& edit, int n) { edit.set_texture(std::to_string(n), large_picture()); }},
        {"a model's texture", in_model([](ModelSet& model) { model.textures["skin"] = large_picture(); })},
        {"a model's voxels", in_model([](ModelSet& model) {
             Random random(1);
             // Noise takes a byte and a half for each voxel on the way, which is more than in memory.
             for_each_voxel(Box::cube({}, 64), [&](VoxelPos p) {
                 model.models[0].set(p, static_cast<MaterialId>(random.integer(0, 4)));
             });
         })},
        {"an instance's data", [](Edit& edit, int) {
             const VoxelData data{{{0, 0, 0}, std::string(large_bytes, 'a')}};
             must(edit.models().place({.data = std::make_shared<VoxelData>(data)}));
         }}};
}

void store_as_step(World& world, const StoreLarge& store, int n) {
    Edit edit = world.edit();
    store(edit, n);
    must(world.commit(edit, {.undoable = true}));
}

void set_by_key(World& world, const std::string& key, std::size_t bytes) {
    Edit edit = world.edit();
    edit.set_data(key, std::string(bytes, 'b'));
    must(world.commit(edit, {.undoable = true}));
}

std::size_t refusals_of(Party& party, const Guest& guest) {
    party.settle();
    return of_kind(guest.events, Kind::refused).size();
}

TEST(Storage, EachKindCountsAndIsGivenBack) {
    for (const auto& [kind, store] : ways_to_store()) {
        SCOPED_TRACE(kind);
        World world = flat_world();
        store_as_step(world, store, 0);  // It is there before the server.
        Party party(std::move(world), {.limits = one_mib});
        const Guest& ann = party.join();
        const Guest& bob = party.join();
        // Both arrive in one update.
        store_as_step(ann.world(), store, 1);
        store_as_step(bob.world(), store, 2);
        put(bob.world(), {5, 5, 5}, gold);
        ASSERT_EQ(refusals_of(party, bob), 1U);
        const Error error = error_in(of_kind(bob.events, Kind::refused).at(0));
        EXPECT_EQ(error.code, ErrorCode::too_large);
        EXPECT_EQ(error.message,
                  "the world is full: its models, textures and data may take 1 MiB, so remove some first");
        EXPECT_EQ(read(party.world(), {5, 5, 5}), gold);

        must(ann.world().undo());
        EXPECT_EQ(refusals_of(party, ann), 0U);
        store_as_step(bob.world(), store, 2);
        EXPECT_EQ(refusals_of(party, bob), 1U);
        must(ann.world().redo());
        EXPECT_EQ(refusals_of(party, ann), 1U);
        const std::set<std::string> contents = shared_contents(party.world(), Box::cube({-4, -4, -4}, 8));
        EXPECT_TRUE(shared_contents(ann.world(), Box::cube({-4, -4, -4}, 8)) == contents);
        EXPECT_TRUE(shared_contents(party.join().world(), Box::cube({-4, -4, -4}, 8)) == contents);
    }
}

TEST(Storage, AWorldThatTheHostHasOverfilledCanShrinkAndBePlayedIn) {
    Party party(flat_world(), {.limits = one_mib});
    const Guest& ann = party.join();
    set_by_key(party.world(), "server.own", 2 << 20);
    const InstanceId crate = add_crate(ann.world(), {0, 3, 0});
    EXPECT_EQ(refusals_of(party, ann), 0U);

    for (int n = 0; n < 4; ++n) store_as_step(party.world(), store_by_key, n);
    party.settle();
    set_by_key(ann.world(), "0", large_bytes);
    set_by_key(ann.world(), "1", large_bytes - 1);
    Edit edit = ann.world().edit();
    must(edit.models().move(crate, {{9, 3, 0}}));
    must(edit.carve(ball({0, 0, 0}, 3)));
    must(ann.world().commit(edit));
    EXPECT_EQ(refusals_of(party, ann), 0U);
    set_by_key(ann.world(), "1", large_bytes);
    EXPECT_EQ(refusals_of(party, ann), 1U);
    EXPECT_EQ(must(party.world().data("1")).size(), large_bytes - 1);

    for (const char* const key : {"2", "3"}) set_by_key(ann.world(), key, 0);
    set_by_key(ann.world(), "new", 1000);
    EXPECT_EQ(refusals_of(party, ann), 1U);
}

TEST(Storage, TheLimitMustFitInAnUpdate) {
    World world = flat_world();
    EXPECT_FALSE(net::Server::create(world, {.limits = {.stored_bytes = 513 << 20}}));
    EXPECT_TRUE(net::Server::create(world, {.limits = {.stored_bytes = 512 << 20}}));
}

TEST(Storage, DetailedBlocksPassUntilTheirShapesFillTheWorld) {
    World world = flat_world();
    const MaterialId first = must(world.add_material(detailed_block("from a pack")));
    Party party(std::move(world), {.limits = one_mib});
    const Guest& ann = party.join();
    Material red = detailed_block("from a pack");
    red.color = {1, 0, 0};
    must(ann.world().set_material(first, red));
    EXPECT_EQ(refusals_of(party, ann), 0U);
    EXPECT_TRUE(party.world().scene().materials[first] == red);

    const std::size_t known = party.world().scene().materials.size();
    for (int n = 0; n < 6; ++n) {
        must(ann.world().add_material(detailed_block(std::to_string(n))));
        EXPECT_EQ(refusals_of(party, ann), n < 5 ? 0U : 1U) << n;
    }
    EXPECT_EQ(party.world().scene().materials.size(), known + 5);
    must(ann.world().set_material(clay, detailed_block("clay")));
    EXPECT_EQ(refusals_of(party, ann), 2U);
    EXPECT_TRUE(party.world().scene().materials[clay].faces.empty());
}

TEST(Storage, AShapeHasALimitOfItsOwn) {
    Party party(flat_world());
    const Guest& ann = party.join();
    Material wordy = detailed_block("wordy");
    wordy.faces[0].texture.resize(200'000, 't');
    must(ann.world().add_material(wordy));
    ASSERT_EQ(refusals_of(party, ann), 1U);
    EXPECT_EQ(error_in(of_kind(ann.events, Kind::refused).at(0)).message,
              "a material's shape has more than 1024 boxes or 262144 bytes");
}

TEST(Storage, TheMemoryOfAChangeCountsFaces) {
    constexpr std::size_t least = max_shape_faces * (sizeof(ShapeFace) + 48);
    Change of_material;
    of_material.materials[clay].after = detailed_block("clay");
    EXPECT_GT(of_material.memory_bytes(), least);
    ModelSet model = ModelSet::of(Volume());
    must(model.materials.add(detailed_block("clay")));
    Change of_model;
    of_model.models[{1}].after = std::make_shared<ModelSet>(std::move(model));
    EXPECT_GT(of_model.memory_bytes(), least);
}

}  // namespace
}  // namespace karst::test
