// `Material::faces` and `texture_glow`, liquids that join, and tables that grow, on the GPU.
#include "faces/face_models.h"
#include "faces/glowing_lamps.h"
#include "faces/mixed_sea.h"
#include "gpu/gpu_test.h"
#include "karst/mesh/meshes.h"

namespace karst::test {
namespace {

class GpuFaces : public GpuTest {
protected:
    static Image drawn(Renderer& renderer, const Studio& studio, int frames) {
        const Shot shot = shot_of(studio);
        const Meshes meshes = Meshes::build(studio.volume, studio.materials);
        Frame frame = shot.frame();
        frame.meshes = &meshes;
        renderer.cut();
        for (int i = 0; i < frames; ++i) must(renderer.draw(frame));
        return must(renderer.radiance());
    }

    static double share_apart(const Image& a, const Image& b) {
        double apart = 0;
        for (std::size_t i = 0; i < a.pixels().size(); ++i)
            apart += glm::distance(a.pixels()[i], b.pixels()[i]) > 0.03f ? 1 : 0;
        return apart / static_cast<double>(a.pixels().size());
    }
};

/// A jumble of models, and a mirrored copy of it.
Studio jumbled_yard() {
    Random random(3);
    const FaceJumble jumble({{-3, 0, -1}, {0, 2, 2}}, 0.7, random);
    Studio studio;
    studio.materials = jumble.materials;
    studio.options.textures = jumble.textures;
    studio.volume = jumble.volume;
    must(studio.models.place(
        {studio.models.add(studio.volume), {{0.4, 0.1, 0}, rotation_from_degrees(0, 20, 0), {-0.8, 1, 1}}}));
    studio.add({{-20, -1, -20}, {20, 0, 20}}, {});
    studio.lighting = {{.irradiance = glm::vec3(1.5f)}, UniformSky{glm::vec3(0.2f)}};
    studio.camera = {{0.5, 3.5, 6}, {0, 0.8, 0}, 35};
    return studio;
}

TEST_F(GpuFaces, AreLitAsOnTheCpu) {
    Studio studio = jumbled_yard();
    const Faces torch = turned(box_faces({{0.4f, 0.2f, 0.4f}, {0.6f, 0.8f, 0.6f}}), 22.5f, {0, 0, 1});
    studio.add(Box::cube({0, 5, 1}, 1), of_faces(torch, {.emission = {200, 150, 50}}));
    studio.add({{-1, 0, 3}, {2, 2, 4}},
               of_faces(box_faces({{0, 0, 0.4f}, {1, 1, 0.6f}}, "holes"), {.color = {0.9f, 0.4f, 0.3f},
                                                                           .opacity = Opacity::translucent,
                                                                           .transmission = 0.8f,
                                                                           .tint_depth = 1}));
    const Image truth = truth_of(shot_of(studio), 256, small().size);
    Renderer renderer = make_renderer();
    const Image quick = drawn(renderer, studio, 32);
    EXPECT_NEAR(mean_luminance(quick) / mean_luminance(truth), 1, 0.1);
    EXPECT_LT(difference(quick, truth, 0).rms, 0.04);
    must(renderer.configure(small(RenderMethod::path)));
    const Image slow = drawn(renderer, studio, 128);
    EXPECT_NEAR(mean_luminance(slow) / mean_luminance(truth), 1, 0.02);
    EXPECT_LT(difference(slow, truth, 0).rms, 0.02);
}

TEST_F(GpuFaces, LookInMeshesAsTheyDoToRays) {
    const Studio studio = jumbled_yard();
    RenderSettings settings = small(RenderMethod::traced, DebugView::albedo);
    // Quads are drawn a little too large, which would show on faces that are smaller than a pixel.
    settings.size = {320, 180};
    Renderer renderer = make_renderer(settings);
    const Image traced = drawn(renderer, studio, 1);
    settings.method = RenderMethod::meshes;
    must(renderer.configure(settings));
    EXPECT_LT(share_apart(drawn(renderer, studio, 1), traced), 0.005);
    EXPECT_GT(share_apart(traced, Image(320, 180, traced.at(1, 178))), 0.2);
}

TEST_F(GpuFaces, TintWhatIsBehindThemInMeshes) {
    Studio studio = yard();
    studio.camera = {{0.3, 9, 1}, {0, 0, 0}, 20};
    Renderer renderer = make_renderer(small(RenderMethod::meshes));
    const glm::vec3 bare = drawn(renderer, studio, 1).at(32, 18);
    const ShapeFace top{{0, 0.5f, 1}, {1, 0, 0}, {0, 0, -1}};
    studio.add({{-9, 4, -9}, {9, 5, 9}},
               of_faces({top, back_of(top)},
                        {.color = {1, 0.5f, 0.25f}, .opacity = Opacity::translucent, .tint_depth = 1}));
    const glm::vec3 passed = glm::vec3(drawn(renderer, studio, 1).at(32, 18)) / bare;
    EXPECT_LT(glm::distance(passed, glm::vec3(1, 0.5f, 0.25f)), 0.03f);
}

TEST_F(GpuFaces, ALampShowsItsPictureAndLightsAsItDidWithoutThat) {
    for (const RenderMethod method : {RenderMethod::traced, RenderMethod::path, RenderMethod::meshes}) {
        SCOPED_TRACE(static_cast<int>(method));
        const bool is_meshed = method == RenderMethod::meshes;
        Renderer renderer = make_renderer(small(method));
        for (const LampView& view : lamp_views()) {
            if (is_meshed && view.needs_mirrors) continue;
            glm::vec3 seen = drawn(renderer, view.studio, 1).at(32, 18);
            // Flood light falls on the lamp that it comes from.
            if (is_meshed && view.name != "no glow" && view.name != "no emission") {
                Studio unseen = view.studio;
                Material lamp = unseen.materials[1];
                lamp.texture_glow = 1e-6f;
                must(unseen.materials.replace(1, lamp));
                seen -= glm::vec3(drawn(renderer, unseen, 1).at(32, 18));
            }
            EXPECT_LE(glm::distance(seen, view.expected), 0.01f + 0.03f * glm::length(view.expected))
                << view.name;
        }
        EXPECT_NEAR(mean_luminance(drawn(renderer, floor_beside(pictured_lamp()), 4)) /
                        mean_luminance(drawn(renderer, floor_beside(pictured_lamp(0)), 4)),
                    1, 0.05);
    }
}

TEST_F(GpuFaces, JoinedLiquidsLookAsOneDoes) {
    const auto sea_of = [](int waters) {
        Studio studio = yard();
        // A surface of this water glows, so any that lay inside the sea would show.
        const MaterialId first = add_sea_materials(
            studio.materials,
            {.color = {0.4f, 0.7f, 0.9f}, .emission = glm::vec3(0.1f), .ior = 1.33f, .tint_depth = 20});
        pour_sea(studio.volume, {{-12, 0, -12}, {12, 9, 12}}, first, waters, true);
        return studio;
    };
    for (const RenderMethod method : {RenderMethod::path, RenderMethod::meshes}) {
        Renderer renderer = make_renderer(small(method));
        const int frames = method == RenderMethod::path ? 16 : 1;
        EXPECT_NEAR(mean_luminance(drawn(renderer, sea_of(3), frames)) /
                        mean_luminance(drawn(renderer, sea_of(1), frames)),
                    1, 0.02);
    }
}

TEST_F(GpuFaces, AnEyeThatSwimsIntoAJoinedLiquidKeepsThePicture) {
    Studio studio = yard();
    const MaterialId first = add_sea_materials(studio.materials, {.ior = 1.33f});
    fill(studio.volume, {{-4, 0, -4}, {0, 4, 4}}, first);
    fill(studio.volume, {{0, 0, -4}, {4, 4, 4}}, first + 1);
    const Meshes meshes = Meshes::build(studio.volume, studio.materials);
    Shot shot = shot_of(studio);
    Renderer renderer = make_renderer(small(RenderMethod::meshes));
    const auto frames_at = [&](double x) {
        shot.camera = {{x, 2, 0}, {9, 0, 0}, 45};
        Frame frame = shot.frame();
        frame.meshes = &meshes;
        must(renderer.draw(frame));
        return renderer.stats().frames;
    };
    EXPECT_EQ(frames_at(-0.5), 1);
    EXPECT_EQ(frames_at(0.5), 2);
    EXPECT_EQ(frames_at(4.5), 1);
}

// Most devices have 2,048 layers in an array texture.
TEST_F(GpuFaces, ATableGrowsToThousandsOfTexturesWithNoNewShaders) {
    Random random(4);
    Studio studio;
    studio.camera = {{0.5, 0.5, 3}, {0.5, 0.5, 0}, 5};
    Renderer renderer = make_renderer(small(RenderMethod::meshes, DebugView::albedo));
    std::vector<glm::vec3> colors{glm::vec3(0)};
    std::optional<int> shaders;
    for (const int count : {1, 2, 3, 4, 300, 301, 2100, 2101, 2500}) {
        while (std::ssize(colors) <= count) {
            const std::string name = std::to_string(colors.size());
            colors.emplace_back() = {random.real(), random.real(), random.real()};
            studio.options.textures[name] = std::make_shared<Image>(2, 2, glm::vec4(colors.back(), 1));
            must(studio.materials.add(of_faces(box_faces({}, name), {.name = name, .color = glm::vec3(1)})));
        }
        for (const int id : {count, count / 2 + 1}) {
            studio.volume.set({}, static_cast<MaterialId>(id));
            const Image picture = drawn(renderer, studio, 1);
            EXPECT_LT(glm::distance(glm::vec3(picture.at(32, 18)), colors[id]), 0.02f)
                << id << " of " << count;
        }
        EXPECT_EQ(renderer.stats().shaders, shaders.value_or(renderer.stats().shaders));
        shaders = renderer.stats().shaders;
    }
}

}  // namespace
}  // namespace karst::test
