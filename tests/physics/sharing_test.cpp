// Bodies and falling pieces in the feed, in undo and in saves.
#include "physics/stage.h"
#include "support/scratch_folder.h"
#include "support/world_contents.h"

namespace karst::test {
namespace {

constexpr Box around = Box::cube({-64, -64, -64}, 128);

/// Ground with a row of posts, 6 apart, each with a slab of gold on top.
Scene posts() {
    std::vector<field::Shape> shapes{field::plane(0).as(stone)};
    for (int x = -18; x <= 18; x += 6) {
        shapes.push_back(block(boxed({x, 0, 0}, {1, 6, 1}), clay));
        shapes.push_back(block(boxed({x - 1, 6, -1}, {3, 2, 3}), gold));
    }
    return scene_of(field::union_of(shapes));
}

Damage cut_post(Stage& stage, int x, const CarveOptions& options = {}) {
    return stage.physics.carve(Solid::box(1, 1, 1), {{x + 0.5, 3.5, 0.5}}, options).value();
}

TEST(SharedBodies, AnExportHasTheDigAndAllThatFollowedFromIt) {
    Stage stage(posts());
    World other = World::create(posts()).value();
    const InstanceId crate =
        stage.world.models().place({stage.world.models().add(filled({2, 2, 2}))}).value();
    stage.set(boxed({0, 3, 0}, {1, 1, 1}), air);
    ASSERT_EQ(stage.physics.loosen(boxed({0, 3, 0}, {1, 1, 1})).value().pieces.size(), 1);
    ASSERT_TRUE(ok(stage.physics.add(crate)));
    ASSERT_TRUE(ok(other.import_commit(stage.world.export_commit().value())));
    EXPECT_EQ(other.bodies().size(), 2);
    EXPECT_EQ(contents_of(other, around), contents_of(stage.world, around));
}

TEST(SharedBodies, OfTwoWorldsNeverTakeEachOthersIds) {
    const ScratchFolder folder;
    Stage server(posts());
    Stage client(posts());
    for (int i = 0; i < 10; ++i) server.drop(Solid::sphere(1), {4 * i, 1, 20});
    const InstanceId sign = client.world.models().place({.name = "sign"}).value();
    const InstanceId piece = cut_post(client, 0).pieces.at(0);
    ASSERT_TRUE(ok(server.world.import_commit(client.world.export_commit().value())));
    EXPECT_EQ(server.physics.bodies().size(), 11);
    EXPECT_TRUE(server.world.bodies().contains(server.world.find(client.world.global_id(piece))));

    cut_post(server, 6);
    ASSERT_TRUE(ok(client.world.import_commit(server.world.export_commit().value())));
    EXPECT_EQ(client.physics.bodies().size(), 2);
    EXPECT_FALSE(client.physics.state(sign));

    ASSERT_TRUE(ok(server.world.save_copy(folder / "w.karst")));
    EXPECT_EQ(Stage(World::open(folder / "w.karst").value()).physics.bodies().size(), 12);
}

TEST(SharedBodies, AChestFallsWithItsDataAndUndoPutsBothBack) {
    Stage stage(posts());
    Edit edit = stage.world.edit();
    ASSERT_TRUE(edit.set_data_at({1, 7, 1}, "chest") && edit.set_data_at({-1, 7, -1}, "map") &&
                stage.world.commit(edit));
    const auto before = contents_of(stage.world, around);
    const InstanceId piece = cut_post(stage, 0).pieces.at(0);
    EXPECT_TRUE(stage.world.data_in(around).value().empty());
    EXPECT_EQ(*stage.world.models().instances().at(piece).data,
              (VoxelData{{{0, 3, 0}, "map"}, {{2, 3, 2}, "chest"}}));
    const Damage chip = stage.physics.carve(Solid::box(0.9, 0.9, 0.9), {{1.5, 7.5, 1.5}}).value();
    EXPECT_EQ(chip.removed_data, (std::vector<std::pair<VoxelPos, std::string>>{{{1, 7, 1}, "chest"}}));
    stage.run(1);

    ASSERT_TRUE(stage.world.undo().value());
    EXPECT_EQ(stage.world.models().instances().at(piece).data->size(), 2);
    EXPECT_NEAR(stage.state(piece).pose.position.y, 4, 1e-9);
    ASSERT_TRUE(stage.world.undo().value());
    EXPECT_TRUE(stage.physics.bodies().empty());
    EXPECT_EQ(contents_of(stage.world, around), before);
}

TEST(SharedBodies, FlyOnAfterASave) {
    const ScratchFolder folder;
    Stage stage(flat());
    const InstanceId ball = stage.drop(Solid::sphere(1), {0, 50, 0}, {}, {{3, 0, 0}, {0, 2, 0}});
    stage.run(0.5);
    ASSERT_TRUE(ok(stage.physics.push(ball, {0, 0, 1000})));
    ASSERT_TRUE(ok(stage.world.save_copy(folder / "w.karst")));
    const Stage again(World::open(folder / "w.karst").value());
    EXPECT_EQ(again.state(ball).motion, stage.state(ball).motion);
    EXPECT_NEAR(again.state(ball).motion.velocity.y, -gravity / 2, 1e-6);
}

/// Does random things to a world that is saved now and then, while a second one follows its feed.
class Play {
public:
    explicit Play(unsigned seed) : random_(seed) {
        EXPECT_TRUE(World::create(posts())->save_as(folder_ / "first.karst"));
        EXPECT_TRUE(second_.save_as(folder_ / "second.karst"));
        open_first();
    }

    void round() {
        const AuthorId author{static_cast<std::uint32_t>(random_.integer(0, 3))};
        World& world = first_->world;
        switch (random_.integer(0, 12)) {
            case 0:
            case 9:
            case 1: edit_and_check_inverse(author); break;
            case 2: cut_post(*first_, 6 * random_.integer(-3, 4), {.author = author}); break;
            case 3: ASSERT_TRUE(ok(first_->physics.explode({somewhere(), 2, 5, {.author = author}}))); break;
            case 4:
            case 5: ASSERT_TRUE(ok(world.undo(author))); break;
            case 6: ASSERT_TRUE(ok(world.redo(author))); break;
            case 7: change_without_an_edit(); break;
            case 8: reopen_one(); break;
            default: first_->run(0.15);
        }
        relay(*cursor_, second_);
        ASSERT_EQ(contents_of(second_, around), contents_of(first_->world, around));
    }

    [[nodiscard]] std::size_t bodies() const { return second_.bodies().size(); }

private:
    glm::dvec3 somewhere() { return random_.point({{-20, -1, -2}, {20, 8, 2}}); }
    std::string word() { return std::to_string(random_.integer(0, 1000)); }

    InstanceId some_instance(const Models& models) {
        if (models.instances().empty()) return {};
        return std::next(models.instances().begin(),
                         random_.integer(0, static_cast<int>(models.instances().size())))
            ->first;
    }

    /// Some of these are refused, such as making an instance its own parent. That is part of the test.
    void change_models(Models& models) {
        const InstanceId id = some_instance(models);
        switch (id == InstanceId() ? 0 : random_.integer(0, 5)) {
            case 0:
                std::ignore =
                    models.place({.model = models.add(filled({2, 1, 2}, gold)), .pose = {somewhere()}});
                break;
            case 1: std::ignore = models.remove(id); break;
            case 2: std::ignore = models.move(id, {somewhere()}); break;
            case 3:
                std::ignore = models.replace(models.instances().at(id).model, filled({1, 3, 1}, clay));
                break;
            default:
                Instance instance = models.instances().at(id);
                instance.name = word();
                instance.parent = random_.integer(0, 2) == 0 ? some_instance(models) : InstanceId();
                std::ignore = models.set(id, instance);
        }
    }

    void change_without_an_edit() {
        World& world = first_->world;
        std::ignore = world.add_material({.name = word()});
        change_models(world.models());
        std::ignore = first_->physics.add(some_instance(world.models()), {.bounce = random_.real()});
    }

    void add_to(Edit& edit) {
        const auto material =
            static_cast<MaterialId>(random_.integer(0, static_cast<int>(second_.scene().materials.size())));
        switch (random_.integer(0, 7)) {
            case 0: ASSERT_TRUE(ok(edit.add(ball(somewhere(), 2, material)))); break;
            case 1: ASSERT_TRUE(ok(edit.set_data_at({6 * random_.integer(-3, 4), 7, 0}, word()))); break;
            case 2: edit.set_data(word().substr(0, 1), word()); break;
            case 3:
                edit.set_material(clay, {.name = "clay " + word(), .density = 500 + 100.0f * material});
                break;
            case 4:
                edit.set_lighting({.fog = {.distance = 100.0f * material}});
                edit.set_texture("t", material == 0 ? nullptr : std::make_shared<Image>(material, 1));
                break;
            case 5:
                ASSERT_TRUE(ok(edit.paste(edit.copy(boxed({-1, 5, -1}, {3, 3, 3})).value(),
                                          VoxelPos::from(somewhere()))));
                break;
            default: change_models(edit.models());
        }
    }

    void edit_and_check_inverse(AuthorId author) {
        World& world = first_->world;
        const auto before = contents_of(world, around);
        ChangeCursor own = world.follow();
        Edit edit = world.edit();
        for (int count = random_.integer(1, 4); count > 0; --count) add_to(edit);
        ASSERT_TRUE(ok(world.commit(edit, {.join_last = random_.integer(0, 4) == 0, .author = author})));
        const auto after = contents_of(world, around);
        for (const auto& change : own.read()) {
            Change unrecorded = *change;
            unrecorded.undoable = false;
            ASSERT_TRUE(ok(world.apply(unrecorded.inverse())));
            ASSERT_EQ(contents_of(world, around), before);
            ASSERT_TRUE(ok(world.apply(unrecorded)));
        }
        ASSERT_EQ(contents_of(world, around), after);
    }

    void open_first() {
        first_ = std::make_unique<Stage>(World::open(folder_ / "first.karst", {}, {.trees = false}).value());
        cursor_ = std::make_unique<ChangeCursor>(first_->world.follow());
    }

    /// Half of the time it is not saved, so that the journal must bring it back.
    void reopen_one() {
        const bool is_first = random_.integer(0, 2) == 0;
        World& world = is_first ? first_->world : second_;
        ASSERT_TRUE(random_.integer(0, 2) == 0 || world.save());
        if (is_first) {
            first_.reset();
            open_first();
        } else {
            second_ = World::create(Scene()).value();
            second_ = World::open(folder_ / "second.karst").value();
        }
    }

    Random random_;
    ScratchFolder folder_;
    std::unique_ptr<Stage> first_;
    std::unique_ptr<ChangeCursor> cursor_;
    World second_ = World::create(posts()).value();
};

TEST(SharedBodies, AWorldThatAppliesOnlyTheFeedEqualsTheFirst) {
    std::size_t bodies = 0;
    for (unsigned seed = 1; seed <= 4; ++seed) {
        Play play(seed);
        for (int round = 0; round < 120; ++round)
            ASSERT_NO_FATAL_FAILURE(play.round()) << "seed " << seed << ", round " << round;
        bodies += play.bodies();
    }
    EXPECT_GT(bodies, 4);
}

}  // namespace
}  // namespace karst::test
