// What comes back when an editor saves an asset as a .vox, and whether `vox_losses` said so beforehand.
#include "karst/io/document.h"
#include "support/scratch_folder.h"
#include "support/voxel_files.h"
#include "voxel/graph/grid_transform.h"

namespace karst::test {
namespace {

namespace fs = std::filesystem;
using Phrases = std::vector<std::string>;

class VoxTrips : public testing::Test {
protected:
    ModelSet written_and_read(const ModelSet& set) {
        must(write_vox(folder / "a.vox", set, {.replace = true}));
        return must(read_voxel_file(folder / "a.vox")).content;
    }

    ScratchFolder folder;
};

void expect_same_parts(const ModelSet& found, const ModelSet& expected) {
    EXPECT_TRUE(found.materials == expected.materials);
    EXPECT_TRUE(found.models == expected.models);
    EXPECT_TRUE(found.nodes == expected.nodes);
    EXPECT_TRUE(found.canvases == expected.canvases);
    EXPECT_TRUE(found.layers == expected.layers);
    EXPECT_TRUE(found.foreign == expected.foreign);
    EXPECT_TRUE(found == expected);
}

/// All of a material that shows, to four digits.
std::string look_of(const Material& m) {
    const bool clear = m.opacity == Opacity::translucent;
    const auto rounded = [](float value) { return std::round(std::log(1 + value) * 1e3f + 0.137f); };
    return fmt::format("{} {} {} {} {} {} {} {} {}", m.name, hex_of(m), rounded(m.emission.r),
                       rounded(m.emission.b), m.metallic, m.roughness, clear ? m.transmission : 0,
                       clear ? m.ior : 0, rounded(m.cloudiness));
}

Material random_material(Random& random, std::size_t id) {
    const auto byte = [&] { return static_cast<std::uint8_t>(random.integer(1, 256)); };
    const auto share = [&] { return static_cast<float>(random.real(0.01, 1)); };
    Material m{.name = fmt::format("palette-{}", id), .color = to_linear({byte(), byte(), byte()})};
    m.roughness = random.integer(0, 2) == 0 ? 0 : share();
    const int kind = random.integer(0, 8);
    if (kind == 1 || kind == 4 || kind == 6) m.metallic = share();
    if (kind == 2 || kind == 5 || kind == 6) m.emission = m.color * (200 * share());
    if (kind >= 3 && kind <= 6) {
        m.opacity = Opacity::translucent;
        m.transmission = share();
        m.ior = 1 + share();
    }
    return m;
}

Pose random_grid_pose(Random& random) {
    if (random.integer(0, 3) == 0) return {};
    GridTransform t{.shift = random.voxel(Box::cube({-40, -40, -40}, 80)).vec()};
    std::ranges::rotate(t.source_axis, t.source_axis.begin() + random.integer(0, 3));
    for (bool& negated : t.negated) negated = random.integer(0, 2) == 0;
    return t.pose();
}

Instance random_node(Random& random, const ModelSet& set) {
    const auto one_in = [&](int n) { return random.integer(0, n) == 0; };
    Instance node{.pose = random_grid_pose(random), .hidden = one_in(8), .locked = one_in(5)};
    if (one_in(2)) node.name = fmt::format("n\xC3\xB6 {}", set.nodes.size());
    if (one_in(2)) node.layer = random.integer(0, 3);
    // The parent is the last node or one of its ancestors, so the list is in the order of a reading.
    node.parent = {static_cast<std::uint32_t>(set.nodes.size())};
    while (node.parent != InstanceId() && one_in(2)) node.parent = set.nodes[node.parent.number - 1].parent;
    for (int frame = one_in(3) ? 1 : 0; !one_in(2); frame += random.integer(1, 4))
        node.models.push_back(
            {frame, static_cast<std::uint32_t>(random.integer(0, static_cast<int>(set.models.size())))});
    for (int frame = random.integer(0, 2); one_in(2); frame += random.integer(1, 5))
        node.poses.push_back({frame, random_grid_pose(random)});
    node.playback = {.slides = node.poses.size() > 1 && one_in(2),
                     .loops_poses = !node.poses.empty() && one_in(3),
                     .loops_models = !node.models.empty() && one_in(3)};
    return node;
}

/// One that ordinary editing could make. If `centred`, each canvas has its pivot at the origin.
ModelSet random_asset(Random& random, bool centred) {
    ModelSet set;
    for (int left = random.integer(3, 12); left > 0; --left)
        must(set.materials.add(random_material(random, set.materials.size())));
    for (int left = random.integer(1, 5); left > 0; --left) {
        const glm::ivec3 size = random.voxel(Box::cube({1, 1, 1}, 12)).vec();
        VoxelPos low{-(size.x / 2), -(size.y / 2), size.z / 2 - size.z};
        if (!centred) low = random.voxel(Box::cube({-20, -20, -20}, 40));
        set.canvases.push_back({low, low + size});
        Volume& volume = set.models.emplace_back();
        // Some stay empty, and some reach outside their canvas.
        const Box reach = random.integer(0, 3) == 0 ? Box::cube({-30, -30, -30}, 60) : set.canvases.back();
        for (int voxels = 6 * random.integer(0, 4); voxels > 0; --voxels)
            volume.set(random.voxel(reach),
                       static_cast<MaterialId>(random.integer(1, static_cast<int>(set.materials.size()))));
    }
    for (int id = random.integer(0, 4) - 1; id >= 0; --id)
        set.layers[id] = {
            fmt::format("layer {}", id), random.integer(0, 5) == 0, {}, random.integer(0, 2) == 0};
    for (int left = random.integer(0, 9); left > 0; --left) set.nodes.push_back(random_node(random, set));
    if (random.integer(0, 2) == 0) set.foreign.push_back({"vox/version 200"});
    if (random.integer(0, 3) == 0) set.range = FrameRange{1, 6};
    return set;
}

/// Without what follows a model's pivot.
std::vector<Instance> nodes_without_poses(ModelSet set) {
    for (Instance& node : set.nodes) {
        node.pose = {};
        for (auto& key : node.poses) key.value = {};
    }
    return set.nodes;
}

TEST_F(VoxTrips, OrdinaryAssetsLoseNothing) {
    for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        const bool centred = seed % 2 == 0;
        const ModelSet set = random_asset(random, centred);
        EXPECT_EQ(must(vox_losses(set)), Phrases());
        const ModelSet copy = written_and_read(set);
        EXPECT_EQ(copy.layers, set.layers);
        EXPECT_EQ(copy.range, set.range);
        EXPECT_EQ(copy.models.size(), set.models.size());
        EXPECT_EQ(nodes_without_poses(copy), nodes_without_poses(set));
        EXPECT_TRUE(!centred || (copy.nodes == set.nodes && copy.models == set.models));
        for (std::size_t i = 1; i < set.materials.size(); ++i) {
            const auto id = static_cast<MaterialId>(i);
            EXPECT_EQ(look_of(copy.materials[id]), look_of(set.materials[id]));
        }
        for (const int frame : {0, 1, 3, 6, 11}) EXPECT_EQ(names_of(copy, frame), names_of(set, frame));
        expect_same_parts(written_and_read(copy), copy);
    }
}

TEST_F(VoxTrips, EachChangeToAMaterialIsNamedEvenIfNoVoxelHasIt) {
    using Change = void (*)(Material&);
    const std::vector<std::pair<std::string, Change>> changes{
        {"the names of", [](Material& m) { m.name = "oak"; }},
        {"the names of", [](Material& m) { m.name = "palette-999"; }},
        {"textures", [](Material& m) { m.textures[2] = "bark"; }},
        {"variation", [](Material& m) { m.variation = 0.2f; }},
        {"foliage", [](Material& m) { m.foliage.flowers = 1; }},
        {"shapes", [](Material& m) { m.shape = BlockShape::cross; }},
        {"liquid", [](Material& m) { m.state = MatterState::liquid; }},
        {"physical", [](Material& m) { m.friction = 0.1f; }},
        {"tags", [](Material& m) { m.tag = 4; }},
        {"ripples", [](Material& m) { m.ripples = 0.5f; }},
        {"backlight", [](Material& m) { m.backlight = 0.5f; }},
        {"cut-outs", [](Material& m) { m.opacity = Opacity::cut_out; }},
        {"8 bits", [](Material& m) { m.color.g += 0.001f; }},
        {"another colour", [](Material& m) { m.emission = {0, 0, 3}; }},
        {"so strong", [](Material& m) { m.emission = m.color * 1e6f; }},
        {"glow together", [](Material& m) { m.emission = m.color * (m.metallic = 0.5f); }},
        {"tint depth",
         [](Material& m) {
             m.opacity = Opacity::translucent;
             m.tint_depth = 9;
         }},
        {"a cloud", [](Material& m) {
             m.opacity = Opacity::translucent;
             m.cloudiness = 0.5f;
         }}};
    Random random(1);
    const ModelSet original = written_and_read(random_asset(random, true));
    for (const auto& [words, change] : changes) {
        ModelSet set = original;
        Material material = set.materials[200];
        change(material);
        must(set.materials.replace(200, material));
        const Phrases losses = must(vox_losses(set));
        ASSERT_EQ(losses.size(), 1) << words;
        EXPECT_NE(losses[0].find(words), std::string::npos) << losses[0];
        EXPECT_FALSE(written_and_read(set).materials[200] == material) << words;
    }
}

TEST_F(VoxTrips, EachOtherLossIsNamed) {
    using Change = void (*)(ModelSet&);
    const std::vector<std::pair<std::string, Change>> changes{
        {"more than 255 materials",
         [](ModelSet& s) { must(s.materials.add({.name = "palette-256", .color = glm::vec3(1)})); }},
        {"wider than 256 voxels, which is cut up", [](ModelSet& s) { s.models[0].set({400, 0, 0}, 1); }},
        {"a canvas wider", [](ModelSet& s) { s.canvases[0].max.x = 400; }},
        {"textures", [](ModelSet& s) { s.textures["bark"] = std::make_shared<Image>(1, 1); }},
        {"another format", [](ModelSet& s) { s.foreign.push_back({"gox/CAMR", "x"}); }},
        {"negative", [](ModelSet& s) { s.layers[-2] = {}; }},
        {"keys or children", [](ModelSet& s) {
             s.models[0].set({200, 0, 0}, 1);
             s.nodes.push_back({.parent = {1}});
         }}};
    ModelSet dot = ModelSet::of({});
    dot.models[0].set({0, 0, -1}, 1);
    const ModelSet original = written_and_read(dot);
    for (const auto& [words, change] : changes) {
        ModelSet set = original;
        change(set);
        const Phrases losses = must(vox_losses(set));
        ASSERT_EQ(losses.size(), 1) << words;
        EXPECT_NE(losses[0].find(words), std::string::npos) << losses[0];
        EXPECT_FALSE(written_and_read(set) == set) << words;
    }

    ModelSet set = original;
    Chunk chunk = set.models[0].chunk({0, 0, -1});
    chunk.nearness = Channel(7);
    set.models[0].set_chunk({0, 0, -1}, chunk);
    EXPECT_EQ(must(vox_losses(set)), Phrases{"smooth surfaces"});

    set = original;
    set.nodes[0].pose.rotation = rotation_from_degrees(0, 30, 0);
    EXPECT_EQ(vox_losses(set).error().code, ErrorCode::unsupported);
}

TEST_F(VoxTrips, ADeletedObjectGoesButAnEmptyOneStays) {
    ModelSet set{.materials = {},
                 .models = {Volume(), Volume(), Volume(), Volume()},
                 .nodes = {{.name = "blank", .models = {{0, 1}}}, {.name = "bare", .models = {{0, 3}}}, {}},
                 .canvases = {{}, Box::cube({-2, -2, -2}, 4), Box::cube({-1, -1, -1}, 2)}};
    EXPECT_EQ(must(vox_losses(set)), Phrases());
    const ModelSet copy = written_and_read(set);
    EXPECT_EQ(copy.canvases, (std::vector{set.canvases[1], set.canvases[2], Box::cube({0, 0, -1}, 1)}));
    set.nodes[0].models[0].value = 0;
    set.nodes[1].models[0].value = 2;
    EXPECT_EQ(copy.nodes, set.nodes);

    set.canvases.clear();
    set.nodes[0].models.push_back({1, 1});
    EXPECT_EQ(must(vox_losses(set)), Phrases());
    EXPECT_EQ(written_and_read(set).nodes, set.nodes);
}

TEST_F(VoxTrips, ADamagedGraphWithHintsIsRefusedOrCanBeWrittenAgain) {
    int accepted = 0;
    for (unsigned seed = 0; seed < 20; ++seed) {
        Random random(seed);
        written_and_read(random_asset(random, true));
        const std::string whole = folder.read("a.vox");
        const auto first = static_cast<int>(whole.find("nTRN"));
        for (int trial = 0; trial < 40; ++trial) {
            std::string bytes = whole;
            bytes[random.integer(first, static_cast<int>(whole.find("RGBA")))] =
                static_cast<char>(random.integer(0, 12));
            const Result<VoxelFile> file = decode(bytes);
            EXPECT_TRUE(file ? vox_losses(file->content).has_value()
                             : file.error().code == ErrorCode::damaged)
                << seed << " " << trial;
            accepted += file ? 1 : 0;
        }
    }
    EXPECT_GT(accepted, 0);
}

TEST_F(VoxTrips, ReplacingKeepsPermissionsAndLinksAndSparesAReadOnlyFile) {
    folder.write("real.vox", "old");
    fs::permissions(folder / "real.vox", fs::perms{0640});
    fs::create_symlink("real.vox", folder / "a.vox");
    written_and_read({});
    EXPECT_TRUE(fs::is_symlink(folder / "a.vox"));
    EXPECT_TRUE(folder.read("real.vox").starts_with("VOX "));
    EXPECT_EQ(fs::status(folder / "real.vox").permissions(), fs::perms{0640});

    folder.write("real.vox", "old");
    fs::permissions(folder / "real.vox", fs::perms{0440});
    EXPECT_TRUE(fails_with(write_vox(folder / "a.vox", {}, {.replace = true}), "read-only"));
    EXPECT_EQ(folder.read("real.vox"), "old");
    EXPECT_EQ(folder.file_count(), 2);
}

TEST_F(VoxTrips, EachFileOfTheCorpusComesBackEqualFromAVoxAndFromASave) {
    if (!fs::exists(KARST_CORPUS "/vox")) GTEST_SKIP() << "there is no corpus at " KARST_CORPUS;
    for (const auto& entry : fs::directory_iterator(KARST_CORPUS "/vox")) {
        if (entry.path().extension() != ".vox") continue;
        SCOPED_TRACE(entry.path().filename().string());
        const ModelSet original = must(read_voxel_file(entry.path())).content;
        EXPECT_EQ(must(vox_losses(original)), Phrases());
        expect_same_parts(written_and_read(original), original);

        must(must(World::create(must(io::scene_of_asset(original))))
                 .save_as(folder / "a.karst", {.replace = true}));
        World world = must(World::open(folder / "a.karst", {.read_only = true}));
        const std::shared_ptr<const ModelSet> saved = must(io::asset_of(world));
        ASSERT_NE(saved, nullptr);
        expect_same_parts(*saved, original);
    }
}

}  // namespace
}  // namespace karst::test
