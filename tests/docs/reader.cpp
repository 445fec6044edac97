#include "docs/reader.h"

#include "support/drivers.h"

namespace {

karst::World world_of(karst::Scene& scene) {
    scene.shape = karst::field::plane(0);
    return must(karst::World::create(scene));
}

}  // namespace

Reader::Reader()
    : bedrock(must(materials.add({.name = "bedrock"}))),
      ground(must(materials.add({.name = "soil"}))),
      skin(must(materials.add({.name = "skin"}))),
      world(world_of(scene)),
      player(must(world.add_loader({.view_distance = 128, .chunks_across = 4}))) {
    world.wait();
    snapshot = must(world.snapshot(player));
    volume.set({}, skin);
    model = world.models().add(volume);
    must(models.place({models.add(volume)}));

    std::filesystem::current_path(folder_ / "");
    must(karst::write_vox("deer.vox", karst::ModelSet::of(volume, materials)));
    must(world_of(scene).save_as("home.karst"));
}

void Reader::SetUp() {
    const bool needs_gpu = std::string_view(testing::UnitTest::GetInstance()->current_test_info()->name())
                               .starts_with("Realtime");
    if (needs_gpu && karst::test::may_skip_for_want_of(karst::test::Driver::vulkan))
        GTEST_SKIP() << "there is no Vulkan driver";
}

Reader::~Reader() {
    std::error_code ignored;
    std::filesystem::current_path(folder_before_, ignored);
}

void Reader::show(const std::string& message) {
    EXPECT_TRUE(message.starts_with("sound is off")) << message;
}
