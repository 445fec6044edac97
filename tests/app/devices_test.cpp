// `karst gpu`, --gpu, and what `karst render` does about a device that fails or is short of memory.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>

#include "app/program.h"
#include "support/vox_builder.h"

namespace karst::test {
namespace {

class DevicesOnTheGpu : public ProgramTest {
protected:
    void SetUp() override {
        if (may_skip_for_want_of(Driver::vulkan)) GTEST_SKIP() << "there is no Vulkan driver";
        folder.write("a.vox", VoxBuilder().model({2, 1, 1}, {{0, 0, 0, 36}, {1, 0, 0, 211}}).bytes());
    }

    /// See mock_gpu.cpp for the words.
    void mock(const std::string& words) {
        environment = fmt::format("LD_PRELOAD='{}' KARST_MOCK={}", KARST_MOCK_GPU, words);
        folder.write("mock.log", "");
    }

    testing::AssertionResult printed(const std::string& words) {
        return testing::AssertionResult(folder.read("out").find(words) != std::string::npos)
               << folder.read("out");
    }
};

TEST_F(DevicesOnTheGpu, ASoundDevicePassesEveryCheck) {
    ASSERT_EQ(run("gpu --json"), 0) << folder.read("out");
    const auto found = nlohmann::json::parse(folder.read("out"));
    EXPECT_EQ(found.at("passed"), true);
    EXPECT_EQ(found.at("checks").size(), 7);
    const auto& device = found.at("devices").at(found.at("chosen").get<std::size_t>());
    EXPECT_GT(device.at("memory_bytes").get<double>(), 1e8);
    const auto& times = found.at("times");
    EXPECT_EQ(times.at("size").at(0) == 1920, device.at("kind") != "software");
    EXPECT_GT(times.at("passes_ms").at("surfaces").get<double>(), 0);
    EXPECT_GT(times.at("image_bytes").get<double>(), 1e6);
}

TEST_F(DevicesOnTheGpu, ADeviceThatSkipsPassesFailsThem) {
    mock("software,idle,no-clock");
    EXPECT_EQ(run("gpu --gpu 0"), 1);
    EXPECT_TRUE(printed("[chosen]"));
    EXPECT_TRUE(printed("ms by the host's clock\n  The device has no timestamps"));
    EXPECT_TRUE(printed("FAILED"));
    EXPECT_TRUE(said("traced-mean, traced-rms, path-mean, path-rms, mesh-normals, mesh-albedo"));
}

TEST_F(DevicesOnTheGpu, DevicesAreListedWhateverGoesWrong) {
    for (const auto& [words, arguments, cause] :
         {std::tuple("old", "gpu", "It has Vulkan 1.2"),
          std::tuple("software,lost,idle", "gpu", "stopped responding"),
          std::tuple("none", "gpu --gpu 99", "there is no GPU 99")}) {
        mock(words);
        EXPECT_EQ(run(arguments), 1);
        EXPECT_TRUE(printed("\nGPU 0: "));
        EXPECT_TRUE(printed(cause));
    }
    environment = "VK_ICD_FILENAMES=none.json";
    EXPECT_EQ(run("gpu --json"), 1);
    EXPECT_TRUE(nlohmann::json::parse(folder.read("out")).at("devices").empty());
    EXPECT_TRUE(said("no driver is installed"));
}

TEST_F(DevicesOnTheGpu, RenderTakesTheDeviceThatIsNamed) {
    mock("none");
    EXPECT_EQ(run("render a.vox -o a.png --size 8x8 --pass depth --gpu 0"), 0);
    EXPECT_EQ(folder.read("mock.log"), "device\n");
    EXPECT_EQ(run("render a.vox -o b.png --gpu 99"), 1);
    EXPECT_TRUE(said("--gpu: there is no GPU 99"));
    EXPECT_EQ(run("render a.vox -o b.png --gpu 0 --device cpu"), 2);
    EXPECT_EQ(run("render a.vox -o b.png --gpu -1"), 2);
}

TEST_F(DevicesOnTheGpu, TheCpuTakesOverFromLostHardwareWithOneWarning) {
    for (const std::string what : {"--samples 2", "--pass depth"}) {
        SCOPED_TRACE(what);
        const std::string command = "render a.vox --size 16x8 --turntable 3 --force " + what;
        mock("software");
        ASSERT_EQ(run(command + " -o cpu.exr"), 0);
        EXPECT_EQ(folder.read("err") + folder.read("mock.log"), "");

        mock("hardware,lost,idle");
        ASSERT_EQ(run(command + " -o auto.exr"), 0);
        EXPECT_TRUE(said("warning: the GPU failed, so the CPU takes over"));
        EXPECT_TRUE(said("stopped responding"));
        EXPECT_EQ(std::ranges::count(folder.read("err"), '\n'), 1);
        EXPECT_EQ(folder.read("mock.log"), "device\n");
        for (const std::string frame : {"-0000.exr", "-0002.exr"})
            EXPECT_TRUE(folder.read("auto" + frame) == folder.read("cpu" + frame));
        EXPECT_EQ(run(command + " -o gpu.exr --device gpu"), 1);
    }
}

TEST_F(DevicesOnTheGpu, APictureThatIsUpscaledForLackOfMemoryComesWithAWarning) {
    mock("small-heap,idle");
    const std::string command = "render a.vox -o a.png --renderer traced --frames 1 ";
    ASSERT_EQ(run(command + "--size 640x360"), 0) << folder.read("err");
    EXPECT_TRUE(said("too little memory for 640x360"));
    ASSERT_EQ(run(command + "--size 65x37 --render-scale 0.3"), 0);
    EXPECT_EQ(folder.read("err"), "");
}

}  // namespace
}  // namespace karst::test
