// What the guests of a served asset get.
#include "karst/io/document.h"
#include "net/party.h"
#include "support/walker_asset.h"

namespace karst::test {
namespace {

TEST(SharedDocuments, GuestsHaveTheAssetAndShareThePictureSetup) {
    Party party(must(World::create(must(io::scene_of_asset(walker_asset())))));
    const auto set_samples = [](World& world, int samples) {
        Edit edit = world.edit();
        must(io::set_picture_setup(edit, {.samples = samples}));
        must(world.commit(edit));
    };
    set_samples(party.world(), 5);
    const Guest& ann = party.join();
    const Guest& bob = party.join();
    EXPECT_EQ(must(io::picture_setup_of(ann.world())), io::PictureSetup{.samples = 5});
    const std::shared_ptr<const ModelSet> asset = must(io::asset_of(ann.world()));
    ASSERT_NE(asset, nullptr);
    EXPECT_TRUE(*asset == walker_asset());

    set_samples(ann.world(), 7);
    party.settle();
    EXPECT_EQ(must(io::picture_setup_of(bob.world())), io::PictureSetup{.samples = 7});
}

}  // namespace
}  // namespace karst::test
