// Devices and drivers unlike the one at hand, and what the renderer asks of them.
#include <thread>

#include "gpu/frame/passes.h"
#include "gpu/frame/path_slices.h"
#include "gpu/gpu_test.h"
#include "gpu/shaders/frame_data.h"
#include "gpu/vulkan/resources.h"
#include "gpu/wrapped_device.h"
#include "karst/gpu/vulkan.h"
#include "support/scratch_folder.h"
#include "support/wet_voxels.h"

namespace karst::test {
namespace {

class GpuDevices : public GpuTest {
protected:
    GpuDevices() { wrapped() = {}; }
    void TearDown() override { wrapped() = {}; }

    /// A device is described when it is opened, so these are opened after the wrapper is set.
    static Renderer renderer_on_new_device(const RenderSettings& settings,
                                           GpuOptions options = validated_options()) {
        return must(Renderer::create(must(GpuDevice::open(std::move(options))), settings));
    }

    static Shot floor_and_sky() {
        Studio studio = yard();
        studio.lighting = {{.irradiance = glm::vec3(0)}, UniformSky{glm::vec3(2)}};
        studio.camera = {{0, 10, 1}, {0, 0, 0}, 40};
        return shot_of(studio);
    }

    /// The floor sees only the sky.
    static void expect_the_floor(const Image& radiance) {
        const float expected = 2 * Material().color.g;
        for (const glm::vec4& pixel : radiance.pixels()) ASSERT_NEAR(pixel.g, expected, 0.02);
    }
};

TEST_F(GpuDevices, ASmallHeapIsKeptToThoughItRefusesNothing) {
    wrapped().heap_bytes = 128 << 20;
    RenderSettings settings = small();
    settings.size = {960, 540};
    Renderer renderer = renderer_on_new_device(settings);
    expect_the_floor(radiance_after(renderer, floor_and_sky(), 1));
    EXPECT_LT(wrapped().peak_bytes, wrapped().heap_bytes / 5 * 4);
    EXPECT_GT(wrapped().peak_bytes, wrapped().heap_bytes / 2);
    EXPECT_LT(renderer.stats().traced_size.width, 960);

    settings.size = {4000, 3000};
    must(renderer.configure(settings));
    EXPECT_TRUE(fails_with(renderer.draw(floor_and_sky().frame()), "out of GPU memory"));
    EXPECT_LT(wrapped().peak_bytes, wrapped().heap_bytes);
    must(renderer.configure(small()));
    expect_the_floor(radiance_after(renderer, floor_and_sky(), 1));
    EXPECT_EQ(renderer.stats().traced_size.width, small().size.width);
}

TEST_F(GpuDevices, MemoryFollowsTheDriversBudgetDownAndUp) {
    wrapped().budget_bytes = 1 << 30;
    RenderSettings settings = small(RenderMethod::traced, DebugView::albedo);
    settings.size = {240, 135};
    settings.quality = Quality::low;
    Renderer renderer = renderer_on_new_device(settings);
    Shot shot = floor_and_sky();
    shot.voxels = {};
    must(renderer.draw(shot.frame()));
    EXPECT_EQ(renderer.stats().traced_size.width, 240);
    wrapped().budget_bytes = wrapped().allocated_bytes() - (1 << 19);
    for (int i = 0; i < 64; ++i) must(renderer.draw(shot.frame()));
    EXPECT_LE(wrapped().allocated_bytes(), wrapped().budget_bytes);
    EXPECT_LT(renderer.stats().traced_size.width, 240);
    wrapped().budget_bytes = 1 << 30;
    for (int i = 0; i < 64; ++i) must(renderer.draw(shot.frame()));
    EXPECT_EQ(renderer.stats().traced_size.width, 240);
    EXPECT_EQ(wrapped().pipelines_destroyed, 0);
}

TEST_F(GpuDevices, NoClockIsNeeded) {
    wrapped().has_clock = false;
    for (const RenderMethod method : {RenderMethod::traced, RenderMethod::path}) {
        Renderer renderer = renderer_on_new_device(small(method));
        expect_the_floor(radiance_after(renderer, floor_and_sky(), 3));
        EXPECT_TRUE(renderer.stats().passes.empty());
    }
    EXPECT_EQ(wrapped().timestamps, 0);
}

TEST_F(GpuDevices, APortabilityDriverIsFoundAndItsSubsetEnabled) {
    wrapped().is_portability_driver = true;
    EXPECT_EQ(must(list_gpus()).size(), 1);
    Renderer renderer = renderer_on_new_device(small());
    expect_the_floor(radiance_after(renderer, floor_and_sky(), 1));
}

TEST_F(GpuDevices, AWindowPassesOverABetterDeviceThatCannotPresent) {
    wrapped().has_headless_twin = true;
    EXPECT_EQ(must(GpuDevice::open()).name(), "Twin");
    EXPECT_EQ(must(GpuDevice::open({.index = 1})).info().index, 1);
    EXPECT_TRUE(fails_with(GpuDevice::open({.index = 2}), "the last is GPU 1"));
    EXPECT_TRUE(fails_with(GpuDevice::open({.device_extensions = {"VK_none"}}), "Twin lacks VK_none"));

    int window = 0;
    const auto make_surface = [&](VkInstance) { return reinterpret_cast<VkSurfaceKHR>(&window); };
    GpuOptions options{.instance_extensions = {VK_KHR_SURFACE_EXTENSION_NAME}};
    EXPECT_EQ(must(open_for_window(options, make_surface)).device.info().index, 1);
    options.index = 0;
    EXPECT_TRUE(fails_with(open_for_window(options, make_surface), "Twin cannot draw on this display"));
}

TEST_F(GpuDevices, CompiledShadersAreKeptAndADamagedFileIsPassedOver) {
    const ScratchFolder folder;
    const auto cache_bytes_given = [&] {
        Renderer renderer =
            renderer_on_new_device(small(RenderMethod::path), {.cache_folder = folder / "new"});
        expect_the_floor(radiance_after(renderer, floor_and_sky(), 1));
        return wrapped().cache_bytes_given;
    };
    EXPECT_EQ(cache_bytes_given(), 0);
    EXPECT_GT(cache_bytes_given(), 0);
    std::ofstream(std::filesystem::directory_iterator(folder / "new")->path(), std::ios::app) << "damage";
    EXPECT_EQ(cache_bytes_given(), 0);
    EXPECT_GT(cache_bytes_given(), 0);
}

/// The floor under no light at all, and then with a glowing model above it, out of sight.
struct DarkAndLit {
    DarkAndLit() {
        Studio studio = yard();
        studio.lighting = {{.irradiance = glm::vec3(0)}, UniformSky{glm::vec3(0)}};
        studio.camera = {{0, 10, 1}, {0, 0, 0}, 40};
        const MaterialId glow = must(studio.materials.add({.name = "glow", .emission = glm::vec3(30)}));
        dark = shot_of(studio);
        must(studio.models.place({studio.models.add(cube_of(4, glow)), {{0, 16, 0}}}));
        lit = shot_of(studio);
    }

    Shot dark, lit;
};

void draw_until_compiled(Renderer& renderer, const Shot& shot) {
    do {
        must(renderer.draw(shot.frame()));
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    } while (renderer.stats().awaited_shaders > 0);
}

int plain_and_spare_pipelines() {
    using namespace gpu;
    std::set<std::pair<const Pass*, int>> pipelines;
    for (const int features :
         {deep_trees_feature, deep_trees_feature | models_feature | lamps_feature | overlay_feature}) {
        for (const Pass* const pass : passes_for(RenderMethod::traced, features))
            pipelines.emplace(pass, features & pass->features);
    }
    return static_cast<int>(pipelines.size());
}

// A frame that waited for the compiler would hang these two.

TEST_F(GpuDevices, FramesGoOnWhileShadersCompile) {
    wrapped().is_hardware = true;
    RenderSettings settings = small();
    settings.shader_wait = ShaderWait::never;
    Renderer renderer = renderer_on_new_device(settings);
    Shot shot = floor_and_sky();
    {
        const std::scoped_lock stalled(compiler_lock());
        must(renderer.draw(shot.frame()));
        EXPECT_GT(renderer.stats().awaited_shaders, 0);
        EXPECT_TRUE(fails_with(renderer.picture(), "no frame"));
    }
    draw_until_compiled(renderer, shot);
    expect_the_floor(must(renderer.radiance()));

    const Shot clear = shot;
    shot.scene.lighting.fog = {.distance = 5};
    {
        const std::scoped_lock stalled(compiler_lock());
        expect_the_floor(radiance_after(renderer, shot, 3));
        EXPECT_GT(renderer.stats().awaited_shaders, 0);
    }
    draw_until_compiled(renderer, shot);
    EXPECT_GT(mean_luminance(radiance_after(renderer, shot, 16)), 1.7);

    // The fog's shaders stay, and draw a scene without it too.
    const std::scoped_lock stalled(compiler_lock());
    renderer.cut();
    expect_the_floor(radiance_after(renderer, clear, 2));
    must(renderer.draw(shot.frame()));
    EXPECT_EQ(renderer.stats().awaited_shaders, 0);
}

TEST_F(GpuDevices, AWetVoxelIsACubeWhileItsShadersCompile) {
    wrapped().is_hardware = true;
    RenderSettings settings = small(RenderMethod::path);
    settings.shader_wait = ShaderWait::first_frame;
    Renderer renderer = renderer_on_new_device(settings);
    Studio studio;
    Material water = clear_liquid(glm::vec3(0.5f));
    water.tint_depth = 1;
    studio.add(Box::cube({}, 1), water);
    studio.lighting.sky = UniformSky{glm::vec3(1)};
    studio.camera = {{0.5, 9, 0.51}, {0.5, 0, 0.5}, 0.5};
    EXPECT_NEAR(mean_luminance(radiance_after(renderer, shot_of(studio), 1)), 0.5, 0.003);

    pour(studio.volume, Box::cube({}, 1), {1, 128}, studio.materials);
    const Shot half_full = shot_of(studio);
    {
        const std::scoped_lock stalled(compiler_lock());
        EXPECT_NEAR(mean_luminance(radiance_after(renderer, half_full, 1)), 0.5, 0.003);
        EXPECT_GT(renderer.stats().awaited_shaders, 0);
    }
    draw_until_compiled(renderer, half_full);
    EXPECT_NEAR(mean_luminance(radiance_after(renderer, half_full, 1)), std::sqrt(0.5), 0.003);
}

TEST_F(GpuDevices, TheFirstLampAndModelFindTheirShadersReady) {
    const DarkAndLit shots;
    const double truth = mean_luminance(truth_of(shots.lit, 256, small().size));
    for (const bool is_hardware : {false, true}) {
        wrapped().is_hardware = is_hardware;
        RenderSettings settings = small();
        settings.shader_wait = ShaderWait::first_frame;
        Renderer renderer = renderer_on_new_device(settings);
        EXPECT_EQ(mean_luminance(radiance_after(renderer, shots.dark, 1)), 0);
        while (is_hardware && renderer.stats().shaders < plain_and_spare_pipelines())
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        const std::scoped_lock stalled(compiler_lock());
        EXPECT_NEAR(mean_luminance(radiance_after(renderer, shots.lit, 32)) / truth, 1, 0.15) << is_hardware;
        EXPECT_EQ(renderer.stats().awaited_shaders, 0);
    }
}

TEST_F(GpuDevices, APanoramaThatHasGoneLeavesNoTrace) {
    Renderer renderer = make_renderer();
    Shot shot = floor_and_sky();
    shot.scene.lighting.sky = EnvironmentSky{std::make_shared<Image>(4, 2, glm::vec4(9, 9, 9, 1))};
    must(renderer.draw(shot.frame()));
    const int shaders = renderer.stats().shaders;
    expect_the_floor(radiance_after(renderer, floor_and_sky(), 2));
    EXPECT_EQ(renderer.stats().shaders, shaders);
}

TEST_F(GpuDevices, ThePathTracerSubmitsAPictureInSlices) {
    RenderSettings settings = small(RenderMethod::path);
    settings.size = {330, 170};
    Renderer renderer = make_renderer(settings);
    must(renderer.draw(floor_and_sky().frame()));
    EXPECT_GE(wrapped().submissions, 4);
    EXPECT_EQ(renderer.stats().traced_size.width, 330);
    expect_the_floor(must(renderer.radiance()));
}

TEST(GpuPathSlices, SettleNearTheirTimeOnAnyDevice) {
    for (const double seconds_a_tile : {3e-4, 1e-4, 3e-6}) {
        gpu::PathSlices slices;
        for (int i = 0; i < 8; ++i) {
            EXPECT_LT(slices.tiles() * seconds_a_tile, 0.051);
            slices.note(slices.tiles(), slices.tiles() * seconds_a_tile);
            slices.note(1, 0.2);
        }
        EXPECT_NEAR(slices.tiles() * seconds_a_tile, 0.05, 0.002);
        slices.restart();
        EXPECT_LE(slices.tiles(), 512);
    }
}

TEST_F(GpuDevices, PassesOverlapAndOnlyTheCopyWaitsForTheImage) {
    const gpu::Context host(validated_options());
    const gpu::Texture image(host, {VK_FORMAT_R8G8B8A8_UNORM, {64, 36}});
    const auto ready = gpu::create(host.device(), vkCreateSemaphore, vkDestroySemaphore,
                                   {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, nullptr, 0}, "");
    RenderSettings settings = small();
    settings.bloom = 0.1f;
    settings.shader_wait = ShaderWait::always;
    Renderer renderer =
        must(Renderer::create(must(borrow_device({host.instance(), host.chosen().device, host.device(),
                                                  host.queue_family(), host.queue()})),
                              settings));
    const Shot shot = floor_and_sky();
    for (int frame = 0; frame < 3; ++frame) {
        const VkSubmitInfo signal{
            VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 0, nullptr, 1, &ready.get()};
        ASSERT_EQ(vkQueueSubmit(host.queue(), 1, &signal, VK_NULL_HANDLE), VK_SUCCESS);
        wrapped().dispatches = wrapped().compute_barriers = wrapped().full_barriers = 0;
        must(draw_to(renderer, shot.frame(),
                     {.image = image.handle(),
                      .extent = {64, 36},
                      .ready = ready.get(),
                      .final_layout = VK_IMAGE_LAYOUT_GENERAL}));
    }
    EXPECT_EQ(wrapped().dispatches_behind_semaphores, 0);
    // One after the uploads, four for the layouts of the copy, and one at the end.
    EXPECT_LE(wrapped().full_barriers, 6);
    EXPECT_LE(wrapped().compute_barriers, wrapped().dispatches - 6);
}

}  // namespace
}  // namespace karst::test
