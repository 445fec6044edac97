// Several authors in one model.
#include "support/model_edits.h"
#include "support/world_contents.h"

namespace karst::test {
namespace {

constexpr AuthorId first_author{1}, second_author{2};

World shared_asset(ModelSet set) {
    World world = must(World::create(Scene(), {.trees = false}));
    place_asset(world, std::move(set));
    return world;
}

/// Both are made from the same model, and committed in order. Returns the result of the second.
Result<> at_once(World& world, const AssetEdit& first, const AssetEdit& second) {
    Edit late = asset_edit(world, second);
    edit_asset(world, first, {.author = first_author});
    return world.commit(late, {.author = second_author});
}

/// The outline after two edits at once of the objects a, b and c, with a star for each node that is hidden.
std::string outline_after(const AssetEdit& first, const AssetEdit& second, ModelSet start = asset_of(3)) {
    World world = shared_asset(start);
    if (const Result<> done = at_once(world, first, second); !done) {
        first(start);
        EXPECT_TRUE(done.error().code == ErrorCode::conflict && asset_in(world) == start);
        return "conflict";
    }
    ModelSet result = asset_in(world);
    for (Instance& node : result.nodes) node.name += node.hidden ? "*" : "";
    return outline_of(result);
}

AssetEdit hide(std::size_t index) {
    return [=](ModelSet& set) { set.nodes.at(index).hidden = true; };
}
AssetEdit insert(std::uint32_t index, const char* name, std::uint32_t parent = 0) {
    return [=](ModelSet& set) { insert_node(set, index, {.parent = {parent}, .name = name}); };
}
AssetEdit erase(std::uint32_t index) {
    return [=](ModelSet& set) { erase_node(set, index); };
}
AssetEdit exchange(std::size_t one, std::size_t other) {
    return [=](ModelSet& set) { std::swap(set.nodes.at(one), set.nodes.at(other)); };
}
AssetEdit append(const char* name) {
    return [=](ModelSet& set) { add_object(set, name); };
}

TEST(ModelMerge, NodesAreCombinedWhereThatIsCertain) {
    const AssetEdit rename = [](ModelSet& set) { set.nodes[0].name = "z"; };
    const std::vector<std::tuple<AssetEdit, AssetEdit, std::string>> cases{
        {hide(0), rename, "z* b c"},
        {hide(0), exchange(0, 2), "c b a*"},
        {hide(2), erase(0), "b c*"},
        {hide(1), insert(0, "g"), "g a b* c"},
        {hide(1), append("d"), "a b* c d"},
        {insert(0, "g"), insert(2, "h", 2), "g a b b/h c"},
        {erase(0), erase(2), "b"},
        {erase(1), append("d"), "a c d"},
        {dab(0, {}, 1), erase(1), "a c"},
        {hide(1), erase(1), "conflict"},
        {erase(1), insert(2, "h", 2), "conflict"},
        {exchange(0, 1), exchange(1, 2), "conflict"},
        {append("d"), append("e"), "conflict"}};
    for (const auto& [one, other, expected] : cases) {
        EXPECT_EQ(outline_after(one, other), expected);
        EXPECT_EQ(outline_after(other, one), expected);
    }
}

TEST(ModelMerge, GroupsThatLookAlikeAreNotTakenForEachOther) {
    ModelSet start = asset_of(2);
    insert_node(start, 0, {.name = "g"});
    insert_node(start, 2, {.name = "g"});
    start.nodes[1].parent = {1};
    start.nodes[3].parent = {3};
    const AssetEdit exchange_groups = [](ModelSet& set) {
        std::swap(set.nodes[1], set.nodes[3]);
        std::swap(set.nodes[1].parent, set.nodes[3].parent);
    };
    EXPECT_EQ(outline_after(hide(0), exchange_groups, start), "conflict");
    EXPECT_EQ(outline_after(hide(2), insert(0, "h"), start), "h g g/a g* g*/b");
}

TEST(ModelMerge, AllElseIsMergedByIdKeyAndField) {
    ModelSet start = asset_of(2);
    start.layers[0] = {};
    const AssetEdit one = [](ModelSet& set) {
        must(set.materials.replace(1, {.name = "red"}));
        must(set.materials.add({.name = "new"}));
        set.layers[0].name = "props";
        set.layers[1] = {};
        set.canvases[0] = Box::cube({}, 3);
        set.nodes[0].poses.push_back({1, {{1, 0, 0}}});
        set.textures["moss"] = std::make_shared<Image>(1, 1);
    };
    const AssetEdit other = [](ModelSet& set) {
        must(set.materials.replace(2, {.name = "green"}));
        set.layers[0].locked = true;
        set.canvases[1] = Box::cube({}, 5);
        set.nodes[0].poses.push_back({2, {{2, 0, 0}}});
        set.range = FrameRange{0, 2};
        set.foreign.push_back({"vox/NOTE", "x"});
    };
    World world = shared_asset(start);
    ASSERT_TRUE(ok(at_once(world, one, other)));
    ModelSet expected = start;
    one(expected);
    other(expected);
    expected.textures["moss"] = asset_in(world).textures.at("moss");
    EXPECT_TRUE(asset_in(world) == expected);
    must(world.undo(first_author));
    other(start);
    EXPECT_TRUE(asset_in(world) == start);
}

TEST(ModelMerge, OneIdIsNotGivenToTwoMaterialsOrLayers) {
    const auto material = [](const char* name) -> AssetEdit {
        return [=](ModelSet& set) { set.models[0].set({}, must(set.materials.add({.name = name}))); };
    };
    const auto layer = [](const char* name) -> AssetEdit {
        return [=](ModelSet& set) { set.layers[0].name = name; };
    };
    EXPECT_EQ(outline_after(material("red"), material("green")), "conflict");
    EXPECT_EQ(outline_after(layer("props"), layer("walls")), "conflict");
}

TEST(ModelMerge, AnUndoLeavesWhatOthersHaveBuiltOn) {
    World world = shared_asset(asset_of(1));
    edit_asset(world, append("b"), {.author = first_author});
    edit_asset(world, [](ModelSet& set) { set.layers[3] = {}; }, {.author = first_author});
    edit_asset(world, [](ModelSet& set) { must(set.materials.add({.name = "new"})); },
               {.author = first_author});
    edit_asset(world, dab(1, {}, 9), {.author = second_author});
    edit_asset(world, [](ModelSet& set) { set.nodes[0].layer = 3; }, {.author = second_author});
    const ModelSet built = asset_in(world);
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(must(world.undo(first_author)));
    EXPECT_TRUE(asset_in(world) == built);

    edit_asset(world, append("c"), {.author = first_author});
    edit_asset(world, append("d"), {.author = second_author});
    must(world.undo(first_author));
    EXPECT_EQ(outline_of(asset_in(world)), "a b d");
    EXPECT_EQ(asset_in(world).nodes[2].models.at(0).value, 3U);
    must(world.redo(first_author));
    EXPECT_EQ(outline_of(asset_in(world)), "a b c d");
}

TEST(ModelMerge, ARedoDoesNotDrawInAVolumeThatHasTakenTheIndexOfItsOwn) {
    World world = shared_asset(asset_of(1));
    edit_asset(world, append("mine"), {.author = first_author});
    edit_asset(world, dab(1, {}, 1), {.author = first_author});
    edit_asset(world, dab(0, {}, 1), {.join_last = true, .author = first_author});
    for (int i = 0; i < 2; ++i) must(world.undo(first_author));
    edit_asset(world, append("b"), {.author = second_author});
    for (int i = 0; i < 2; ++i) EXPECT_TRUE(must(world.redo(first_author)));
    ModelSet expected = asset_of(2);
    dab(0, {}, 1)(expected);
    EXPECT_TRUE(asset_in(world) == expected);
}

/// The objects a and b, with a voxel each.
ModelSet two_dabs() {
    ModelSet set = asset_of(2);
    for (Volume& volume : set.models) volume.set({}, 1);
    return set;
}

/// As an editor removes the object b.
void remove_b(ModelSet& set) {
    erase_node(set, 1);
    set.models[1] = {};
    set.canvases[1] = {};
}

void copy_b(ModelSet& set) {
    set.nodes.push_back({.name = "copy", .models = {{0, 1}}});
}

void show_volume(World& world, std::uint32_t volume) {
    must(world.models().place({.model = world.models().models().begin()->first, .models = {{0, volume}}}));
}

/// The first author makes a step and undoes it, and the second then makes theirs.
bool redo_is_passed_over(const AssetEdit& step, const AssetEdit& other) {
    World world = shared_asset(two_dabs());
    edit_asset(world, step, {.author = first_author});
    must(world.undo(first_author));
    edit_asset(world, other, {.author = second_author});
    const ModelSet before = asset_in(world);
    return must(world.redo(first_author)) && asset_in(world) == before;
}

TEST(ModelMerge, NoHalfOfAStepIsRedone) {
    const AssetEdit split = [](ModelSet& set) { add_object(set, "part", std::exchange(set.models[0], {})); };
    const AssetEdit move_to_b = [](ModelSet& set) {
        set.models[0] = {};
        set.models[1].set({5, 0, 0}, 1);
    };
    EXPECT_TRUE(redo_is_passed_over(split, append("c")));
    EXPECT_TRUE(redo_is_passed_over(remove_b, hide(1)));
    EXPECT_TRUE(redo_is_passed_over(move_to_b, remove_b));
    EXPECT_FALSE(redo_is_passed_over(remove_b, hide(0)));
}

TEST(ModelMerge, AnObjectIsNotRemovedWithAnothersWork) {
    for (const AssetEdit& work : {dab(1, {40, 0, 0}, 2), dab(1, {}, 2), AssetEdit(copy_b)}) {
        EXPECT_EQ(outline_after(work, remove_b, two_dabs()), "conflict");
        EXPECT_EQ(outline_after(remove_b, work, two_dabs()), "conflict");
        EXPECT_TRUE(redo_is_passed_over(remove_b, work));
        EXPECT_TRUE(redo_is_passed_over(work, remove_b));
    }
    EXPECT_EQ(outline_after(remove_b, remove_b, two_dabs()), "a");
    EXPECT_EQ(outline_after(dab(0, {}, 2), remove_b, two_dabs()), "a");

    World world = shared_asset(two_dabs());
    Edit late = asset_edit(world, remove_b);
    show_volume(world, 1);
    EXPECT_TRUE(fails_with(world.commit(late), "an instance shows volume 1"));
}

TEST(ModelMerge, StrokesAreRedoneInAnEmptyVolumeThatNeverHadANode) {
    ModelSet start = asset_of(1);
    start.models.emplace_back();
    World world = shared_asset(start);
    edit_asset(world, dab(1, {}, 1));
    must(world.undo());
    must(world.redo());
    EXPECT_EQ(asset_in(world).models[1].get({}), 1);
}

TEST(ModelMerge, ANodeIsNotTakenForTheOneWhosePlaceItHas) {
    const AssetEdit replace_c = [](ModelSet& set) {
        erase_node(set, 2);
        add_object(set, "d");
    };
    EXPECT_EQ(outline_after(replace_c, hide(2)), "conflict");
    EXPECT_EQ(outline_after(replace_c, hide(1)), "a b* d");

    ModelSet start = asset_of(1);
    insert_node(start, 0, {.name = "g"});
    const AssetEdit rename = [](ModelSet& set) { set.nodes[0].name = "h"; };
    EXPECT_EQ(outline_after(rename, hide(0), start), "conflict");
    start.nodes[1].parent = {1};
    EXPECT_EQ(outline_after(rename, hide(0), start), "h* h*/a");
}

/// The second author adds the volume 2, makes a step, and undoes both.
void add_and_undo(World& world, const AssetEdit& step) {
    edit_asset(world, append("theirs"), {.author = second_author});
    edit_asset(world, step, {.author = second_author});
    for (int i = 0; i < 2; ++i) must(world.undo(second_author));
}

TEST(ModelMerge, StepsLeaveAVolumeAloneHoweverItTookTheirIndex) {
    const AssetEdit move_voxel = [](ModelSet& set) { std::swap(set.models[0], set.models[2]); };
    ModelSet expected = two_dabs();
    add_object(expected, "c");
    for (const AssetEdit& step : {dab(2, {}, 1), hide(2), move_voxel}) {
        World redone = shared_asset(two_dabs());
        edit_asset(redone, append("c"), {.author = first_author});
        must(redone.undo(first_author));
        add_and_undo(redone, step);
        must(redone.redo(first_author));

        World stepless = shared_asset(two_dabs());
        add_and_undo(stepless, step);
        edit_asset(stepless, append("c"), {.author = second_author, .undoable = false});

        for (World* const world : {&redone, &stepless}) {
            for (int i = 0; i < 2; ++i) EXPECT_TRUE(must(world->redo(second_author)));
            EXPECT_TRUE(asset_in(*world) == expected);
        }
    }
}

TEST(ModelMerge, StrokesAreRedoneInTheirOwnVolumeWhenItIsBack) {
    World world = shared_asset(asset_of(1));
    edit_asset(world, append("b"), {.author = first_author});
    edit_asset(world, dab(1, {}, 1), {.author = second_author});
    for (const AuthorId author : {second_author, first_author}) must(world.undo(author));
    for (const AuthorId author : {first_author, second_author}) must(world.redo(author));
    EXPECT_EQ(asset_in(world).models.at(1).get({}), 1);
}

TEST(ModelMerge, AVolumeThatAnInstanceShowsKeepsItsMaterials) {
    World world = shared_asset(asset_of(1));
    edit_asset(world, [](ModelSet& set) {
        add_object(set, "b");
        set.models[1].set({}, must(set.materials.add({.name = "new"})));
    });
    show_volume(world, 1);
    must(world.undo());
    EXPECT_EQ(asset_in(world).models.at(1).get({}), 9);
    EXPECT_EQ(asset_in(world).materials.size(), 10U);
}

TEST(ModelMerge, WorldsThatNumberTheirMaterialsDifferentlyMergeToo) {
    Scene other_scene;
    for (const char* const name : {"gold", "clay", "stone"}) must(other_scene.materials.add({.name = name}));
    World world = must(World::create(scene_of({})));
    World follower = must(World::create(other_scene));
    ChangeCursor cursor = world.follow();
    Volume volume;
    fill(volume, Box::cube({}, 2), stone);
    place_asset(world, ModelSet::of(volume));
    relay(cursor, follower);
    edit_asset(follower, dab(0, {0, 0, 0}, 2));
    edit_asset(world, dab(0, {1, 0, 0}, gold));
    relay(cursor, follower);
    const Volume& merged = asset_in(follower).models[0];
    EXPECT_EQ((std::array{merged.get({0, 0, 0}), merged.get({1, 0, 0}), merged.get({0, 1, 0})}),
              (std::array<MaterialId, 3>{2, 1, 3}));
}

/// Two volumes as one plain array, with each author's steps as lists of cells.
class DenseOracle {
public:
    /// It crosses the borders of chunks and sections.
    static constexpr Box box{{62, -2, 15}, {66, 1, 17}};
    static constexpr int volume_cells = 24, cell_count = 2 * volume_cells;
    using Cells = std::array<MaterialId, cell_count>;

    static VoxelPos position(int cell) { return box.min + glm::ivec3(cell % 4, cell / 4 % 3, cell / 12 % 2); }

    /// Sets the cells in which `wanted` differs from `seen`.
    void commit(int author, const Cells& seen, const Cells& wanted, bool joins) {
        Author& own = authors_.at(author);
        if (!joins || !own.is_open) own.undo.emplace_back();
        own.is_open = true;
        for (int i = 0; i < cell_count; ++i) {
            if (seen[i] == wanted[i] || cells[i] == wanted[i]) continue;
            // A cell that the step has changed back is no part of it any longer.
            Sides& sides = own.undo.back()[i];
            sides = {sides.before != sides.after ? sides.before : cells[i], wanted[i]};
            cells[i] = wanted[i];
            own.redo.clear();
        }
    }

    bool travel(int author, bool is_undo) {
        Author& own = authors_.at(author);
        std::vector<Step>& from = is_undo ? own.undo : own.redo;
        if (from.empty()) return false;
        Step done;
        for (const auto& [i, sides] : from.back()) {
            if (cells.at(i) == sides.after)
                done[i] = {std::exchange(cells.at(i), sides.before), sides.before};
        }
        from.pop_back();
        (is_undo ? own.redo : own.undo).push_back(done);
        own.is_open = false;
        return true;
    }

    Cells cells{};

private:
    using Sides = Transition<MaterialId>;
    using Step = std::map<int, Sides>;
    struct Author {
        std::vector<Step> undo, redo;
        bool is_open = false;
    };
    std::array<Author, 3> authors_;
};

DenseOracle::Cells cells_of(const ModelSet& set) {
    DenseOracle::Cells cells{};
    for (int i = 0; i < DenseOracle::cell_count; ++i)
        cells[i] = set.models.at(i / DenseOracle::volume_cells).get(DenseOracle::position(i));
    return cells;
}

/// A dab that has been made and not yet committed.
struct PendingDab {
    PendingDab(World& world, Random& random)
        : seen(cells_of(asset_in(world))), wanted(seen), edit(asset_edit(world, [&](ModelSet& set) {
              for (int n = random.integer(1, 9); n > 0; --n) {
                  const int i = random.integer(0, DenseOracle::cell_count);
                  wanted[i] = static_cast<MaterialId>(random.integer(0, 4));
                  set.models[i / DenseOracle::volume_cells].set(DenseOracle::position(i), wanted[i]);
              }
          })) {}

    DenseOracle::Cells seen, wanted;
    Edit edit;
};

void play_with_oracle(unsigned seed) {
    Random random(seed);
    ModelSet start = asset_of(2);
    must(start.materials.replace(3, {.name = "water", .state = MatterState::liquid}));
    World world = shared_asset(start);
    DenseOracle oracle;
    std::array<std::unique_ptr<PendingDab>, 3> pending;
    for (int turn = 0; turn < 150; ++turn) {
        const int author = random.integer(0, 3);
        const AuthorId id{static_cast<std::uint32_t>(author)};
        const int choice = random.integer(0, 10);
        if (choice < 3) {
            const bool is_undo = choice < 2;
            ASSERT_EQ(must(is_undo ? world.undo(id) : world.redo(id)), oracle.travel(author, is_undo));
        } else if (const auto made =
                       std::exchange(pending.at(author), std::make_unique<PendingDab>(world, random))) {
            auto after = oracle;
            after.commit(author, made->seen, made->wanted, choice > 5);
            if (after.cells == oracle.cells) continue;
            oracle = after;
            must(world.commit(made->edit, {.join_last = choice > 5, .author = id}));
        }
        ASSERT_EQ(cells_of(asset_in(world)), oracle.cells) << "seed " << seed << ", turn " << turn;
    }
}

TEST(ModelMerge, StrokesOfSeveralAuthorsAgreeWithADenseArray) {
    for (unsigned seed = 0; seed < 30 && !HasFailure(); ++seed) play_with_oracle(seed);
}

TEST(ModelMerge, OneAuthorUndoesToEachEarlierModelAndRedoesToEachLater) {
    for (unsigned seed = 0; seed < 40 && !HasFailure(); ++seed) {
        Random random(seed);
        // With the small budget, a step is trimmed while commits still join it.
        World world = must(World::create(Scene(), {.undo_bytes = seed % 2 == 0 ? 128U << 20 : 256U << 10}));
        place_asset(world, asset_of(2, 60));
        std::vector<ModelSet> states{asset_in(world)};
        for (int i = 0; i < 40; ++i) {
            const bool joins = i > 0 && random.integer(0, 2) == 0;
            edit_asset(world, [&](ModelSet& set) { change_at_random(set, random); }, {.join_last = joins});
            if (joins) states.pop_back();
            states.push_back(asset_in(world));
        }
        ASSERT_GE(world.stats().undo_steps, seed % 2 == 0 ? states.size() - 1 : 1);
        std::size_t at = states.size() - 1;
        while (must(world.undo())) ASSERT_TRUE(asset_in(world) == states.at(--at)) << seed << ' ' << at;
        while (must(world.redo())) ASSERT_TRUE(asset_in(world) == states.at(++at)) << seed << ' ' << at;
    }
}

/// Also that no voxel has a material which the table lacks.
void expect_valid(const ModelSet& set) {
    EXPECT_TRUE(ok(set.check()));
    for (const Volume& volume : set.models)
        volume.for_each_solid([&](VoxelPos, MaterialId id) { EXPECT_LT(id, set.materials.size()); });
}

TEST(ModelMerge, AnyEditsOfTwoAuthorsLeaveAValidModelThatAFollowerHasToo) {
    for (unsigned seed = 0; seed < 10 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        World world = must(World::create(Scene()));
        World follower = must(World::create(Scene()));
        ChangeCursor cursor = world.follow();
        place_asset(world, asset_of(2));
        const AssetEdit any = [&](ModelSet& set) { change_at_random(set, random); };
        for (int turn = 0; turn < 40; ++turn) {
            Edit late = asset_edit(world, any);
            const int choice = random.integer(0, 5);
            if (choice < 2) must(world.undo(choice == 0 ? first_author : second_author));
            if (choice == 2) must(world.redo(first_author));
            if (choice > 2) edit_asset(world, any, {.join_last = choice == 4, .author = first_author});
            const Result<> done = world.commit(late, {.join_last = turn % 2 == 0, .author = second_author});
            EXPECT_TRUE(done || done.error().code == ErrorCode::conflict);
            expect_valid(asset_in(world));
            relay(cursor, follower);
            ModelSet copy = asset_in(follower);
            EXPECT_EQ(std::exchange(copy.textures, asset_in(world).textures).size(),
                      asset_in(world).textures.size());
            ASSERT_TRUE(copy == asset_in(world)) << turn;
        }
    }
}

}  // namespace
}  // namespace karst::test
