// Plays exported .glb files as the glTF specification says, and compares each frame with Karst's own.
#include <cstring>
#include <nlohmann/json.hpp>

#include "formats/export_fixture.h"
#include "support/file_builders.h"

namespace karst::test {
namespace {

using nlohmann::json;

class GlbAnimation : public Export {
protected:
    GlbAnimation() { content.frames_per_second = 10; }

    /// An L of `length` + 1 voxels, which has no symmetry that keeps its colours.
    [[nodiscard]] Volume hook(int length) const {
        Volume volume;
        fill(volume, {{0, 0, 0}, {length, 1, 1}}, red);
        volume.set({0, 1, 0}, blue);
        return volume;
    }

    [[nodiscard]] ModelSet asset(std::vector<Instance> nodes) const {
        return {content.materials, {hook(2), hook(3), hook(4), Volume()}, std::move(nodes)};
    }

    void place(const ModelSet& set, Instance instance = {}) {
        instance.model = must(content.models.add(set));
        must(content.models.place(std::move(instance)));
    }

    void load() {
        must(write("a.glb"));
        const std::string text = glb_json(folder / "a.glb");
        file = json::parse(text);
        binary = folder.read("a.glb").substr(28 + text.size());
    }

    [[nodiscard]] std::vector<float> floats(const json& index) const {
        const json& accessor = file["accessors"].at(index.get<std::size_t>());
        const json& view = file["bufferViews"].at(accessor["bufferView"].get<std::size_t>());
        const std::size_t width =
            std::map<std::string, std::size_t>{{"SCALAR", 1}, {"VEC3", 3}, {"VEC4", 4}}.at(accessor["type"]);
        std::vector<float> values(width * accessor["count"].get<std::size_t>());
        const std::string bytes =
            binary.substr(view["byteOffset"], view["byteLength"]).substr(accessor["byteOffset"]);
        if (bytes.size() < 4 * values.size()) throw std::runtime_error("an accessor is past its view");
        std::memcpy(values.data(), bytes.data(), 4 * values.size());
        return values;
    }

    /// The triangles at a time in seconds, or at rest.
    ReadMesh shown(std::optional<double> time) {
        json still = file;
        still.erase("animations");
        const json& animation = file.at("animations").at(0);
        for (const json& channel : time ? animation["channels"] : json::array()) {
            const json& sampler = animation["samplers"].at(channel["sampler"].get<std::size_t>());
            EXPECT_EQ(sampler["interpolation"], "STEP");
            const std::vector<float> times = floats(sampler["input"]);
            const std::vector<float> values = floats(sampler["output"]);
            const auto key = std::ranges::count_if(times, [&](float t) { return t <= time; }) - 1;
            const auto width = std::ssize(values) / std::ssize(times);
            const json& target = channel["target"];
            still["nodes"][target["node"].get<std::size_t>()][target["path"].get<std::string>()] =
                std::vector(values.begin() + key * width, values.begin() + (key + 1) * width);
        }
        folder.write("still.glb", glb(still.dump(), binary));
        ReadMesh mesh = read_mesh(folder / "still.glb");
        std::erase_if(mesh.triangles, [](const ReadTriangle& t) { return t.area() == glm::dvec3(0); });
        return mesh;
    }

    /// Each triangle must face out of a voxel of its colour, and together they must hold all the voxels.
    void expect_shows(const ReadMesh& mesh, const std::vector<PlacedVolume>& all, glm::dvec3 origin = {}) {
        double volume = 0;
        for (const PlacedVolume& placed : all)
            placed.volume->for_each_solid(
                [&](VoxelPos, MaterialId) { volume += std::abs(glm::determinant(placed.axes)); });
        EXPECT_NEAR(mesh.volume() / std::pow(options.scale, 3), volume, 1e-3);
        for (const ReadTriangle& triangle : mesh.triangles) {
            const glm::dvec3 inside =
                triangle.probe() / options.scale + origin - glm::normalize(triangle.area()) * 0.01;
            ASSERT_TRUE(std::ranges::any_of(all, [&](const PlacedVolume& placed) {
                const glm::dvec3 local = glm::inverse(placed.axes) * (inside - placed.origin);
                return placed.volume->get(VoxelPos::from(glm::floor(local))) ==
                       (triangle.color.r > 100 ? red : blue);
            }));
        }
    }

    void expect_plays(int frames, glm::dvec3 origin = {}) {
        load();
        const double rate = content.frames_per_second;
        expect_shows(shown({}), must(content.models.at_frame(content.frame)), origin);
        for (int i = 0; i < frames; ++i) {
            SCOPED_TRACE(i);
            for (const double within : {0.0, 0.99})
                expect_shows(shown((i + within) / rate), must(content.models.at_frame(content.frame + i)),
                             origin);
        }
        for (const json& sampler : file["animations"][0]["samplers"])
            EXPECT_NEAR(floats(sampler["input"]).back(), frames / rate, 1e-5);
    }

    json file;
    std::string binary;
};

TEST_F(GlbAnimation, SwapsVolumesAndSharesTheirMeshes) {
    const ModelSet set = asset({{.name = "walk", .models = {{0, 1}, {1, 0}, {3, 1}, {4, 3}, {5, 2}}}});
    place(set);
    must(content.models.place({.model = {1}, .pose = {{0, 0, 9}}, .frame = 2}));
    expect_plays(6);
    EXPECT_EQ(file["meshes"].size(), 3u);
}

TEST_F(GlbAnimation, SlidesTurnsMirrorsAndLoopsAsTheAssetDoes) {
    const Pose turned{{7, 0, -3}, rotation_from_degrees(0, 90, 180)};
    const Pose mirrored{{1, 9, 0}, rotation_from_degrees(90, 0, 0), {1, -1, 1}};
    const ModelSet set =
        asset({{.poses = {{1, {}}, {4, turned}, {8, mirrored}}, .playback = {.slides = true}},
               {.parent = {1}, .models = {{0, 0}, {1, 2}}, .playback = {.loops_models = true}},
               {.parent = {1},
                .poses = {{0, {{0, 0, 20}}}, {2, {{0, 5, 20}, {0, 0, 0, 1}, glm::dvec3(-1)}}},
                .models = {{0, 1}},
                .playback = {.loops_poses = true}},
               {.hidden = true, .models = {{0, 0}, {1, 1}}}});
    place(set);
    content.frames_per_second = 29.97;
    expect_plays(9);
    for (int i = 0; i < 9; ++i) expect_shows(shown(i / 29.97), must(set.at_frame(i)));
}

TEST_F(GlbAnimation, PlaysARangeAClipOrFromALaterFrame) {
    ModelSet set = asset(
        {{.poses = {{0, {}}, {9, {{18, 0, 0}}}}, .models = {{0, 0}, {4, 1}}, .playback = {.slides = true}}});
    set.range = {3, 6};
    place(set);
    expect_plays(4);
    expect_shows(shown({}), must(set.at_frame(3)));
    place(set, {.pose = {{0, 9, 0}}, .playback = {.range = FrameRange{2, 8}}});
    place(set, {.pose = {{0, 0, 9}}, .frame = 1, .playing = false});
    content.frame = 2;
    expect_plays(7);
}

TEST_F(GlbAnimation, KeyedInstancesMayBeStretchedFarAwayAndRescaled) {
    const Pose tilted{{2, 0, 0}, rotation_from_degrees(20, 30, 40)};
    const ModelSet set = asset({{.models = {{0, 0}}}});
    place(set, {.pose = {{1e8, 0, 0}, {0, 0, 0, 1}, {1, 2, -3}},
                .poses = {{0, tilted}, {2, {}}},
                .models = {{0, 0}, {1, 2}}});
    options.scale = 0.5;
    expect_plays(3);

    content.models = {};
    place(set, {.poses = {{0, {{10, 20, 30}}}, {1, tilted}}, .models = {{0, 0}, {1, 2}}});
    options.origin = MeshOrigin::bottom;
    expect_plays(2, {11, 20, 30.5});
}

TEST_F(GlbAnimation, HasKeysOnlyWhereSomethingChanges) {
    place(asset(
        {{.poses = {{0, {}}, {5, {}}, {20, {{1, 0, 0}}}, {39, {{1, 0, 0}}}}, .models = {{0, 0}, {7, 0}}}}));
    load();
    ASSERT_EQ(file["animations"][0]["channels"].size(), 1u);
    EXPECT_EQ(floats(file["animations"][0]["samplers"][0]["input"]), (std::vector<float>{0, 2, 4}));
    EXPECT_EQ(file["nodes"].size(), 2u);
}

TEST_F(GlbAnimation, IsLeftOutOfStillsAndOtherFormats) {
    place(asset({{.models = {{0, 0}, {5, 0}}}}));
    load();
    EXPECT_FALSE(file.contains("animations"));
    place(asset({{.models = {{0, 1}, {1, 2}}}}), {.pose = {{0, 9, 0}}});
    EXPECT_NEAR(exported("a.obj").volume(), 3 + 4, 1e-9);
    content.frames_per_second = 0;
    load();
    EXPECT_FALSE(file.contains("animations"));
    EXPECT_EQ(file["meshes"].size(), 2u);
}

TEST_F(GlbAnimation, MayStartEmptyAndARegionKeepsAllOfASwap) {
    place(asset({{.models = {{0, 3}, {1, 2}}}}));
    options.origin = MeshOrigin::center;
    expect_plays(2, {2, 1, 0.5});

    content.models = {};
    place(asset({{.models = {{0, 0}, {1, 2}}}}));
    options.origin = MeshOrigin::keep;
    content.region = Box::cube({}, 2);
    expect_plays(2);
}

TEST_F(GlbAnimation, RefusesAbsurdLengthsAndRates) {
    place(asset({{.models = {{0, 0}, {2'000'000'000, 1}}}}));
    EXPECT_TRUE(fails_with(write("a.glb"), "has 2000000001 frames"));
    content.models = {};
    place(asset(std::vector<Instance>(17, {.models = {{0, 0}, {999'999, 1}}})));
    EXPECT_TRUE(fails_with(write("a.glb"), "1000000 frames of 17 nodes"));
    content.frame = std::numeric_limits<int>::max();
    EXPECT_TRUE(fails_with(write("a.glb"), "cannot start as late"));
    content.frames_per_second = 1e-300;
    EXPECT_TRUE(fails_with(write("a.glb"), "the frame rate"));
}

}  // namespace
}  // namespace karst::test
