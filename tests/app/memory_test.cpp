// Scenes that describe more voxels than the memory budget holds.
#include "app/program.h"

namespace karst::test {
namespace {

class Memory : public ProgramTest {
protected:
    Memory() {
        folder.write("endless.lua", "return scene{ shape = sphere(3):tile(10, 10, 10) }");
        folder.write("bounded.lua",
                     "return scene{ shape = intersect(sphere(3):tile(10, 10, 10), box(2000, 2000, 2000)) }");
    }

    long lines_said() { return std::ranges::count(folder.read("err"), '\n'); }

    const std::string small = " --size 32x18 --pass depth --device cpu";
};

TEST_F(Memory, AnEndlessSceneLosesDetailAlikeOnAnyThreads) {
    for (const int threads : {1, 3}) {
        ASSERT_EQ(
            run(fmt::format("render endless.lua -o {0}.pfm --threads {0} --memory 12", threads) + small), 0);
        EXPECT_TRUE(said("memory budget of 12 MiB"));
        EXPECT_EQ(lines_said(), 1);
    }
    EXPECT_EQ(folder.read("1.pfm"), folder.read("3.pfm"));
}

TEST_F(Memory, ABoundedSceneThatDoesNotFitIsStreamed) {
    ASSERT_EQ(run("render bounded.lua -o a.pfm --memory 12" + small), 0);
    EXPECT_TRUE(said("does not fit the memory budget whole"));
    EXPECT_FALSE(said("no visible voxels"));
}

TEST_F(Memory, SpritesShowThePartThatFits) {
    ASSERT_EQ(run("render endless.lua -o a.png --size 32x18 --renderer sprites --eye 5,5,5 --target 9,0,30 "
                  "--memory 24"),
              0);
    EXPECT_TRUE(said("--region -27,-27,-27,37,37,37"));
}

TEST_F(Memory, WhatMustBeWholeIsRefusedWithTheCause) {
    for (const std::string command : {"info bounded.lua", "convert bounded.lua a.vox",
                                      "render endless.lua -o a.png --region 0,0,0,3000,3000,3000",
                                      "render endless.lua -o a.png --renderer sprites --eye 5,5,5"}) {
        EXPECT_EQ(run(command + " --memory 4"), 1) << command;
        EXPECT_TRUE(said("more than the memory budget of 4 MiB")) << command;
        EXPECT_TRUE(said("--memory")) << command;
    }
    EXPECT_EQ(run("info endless.lua --region 0,0,0,100,100,100 --memory 4"), 0);
}

TEST_F(Memory, TheDefaultFollowsTheLimitsOfTheProcess) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer needs more address space";
#endif
    for (const char* const limit : {"-v", "-d"}) {
        environment = fmt::format("ulimit {} 409600;", limit);
        EXPECT_EQ(run("info bounded.lua --threads 1"), 1);
        EXPECT_TRUE(said("memory budget of 100 MiB"));
    }
}

}  // namespace
}  // namespace karst::test
