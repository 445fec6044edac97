// An artist's own files in the real window: saving, recovery, pictures and sprites.
#include "app/editor.h"
#include "karst/formats/image_file.h"
#include "support/vox_builder.h"

namespace karst::test {
namespace {

namespace fs = std::filesystem;

class EditorFilesOnTheGpu : public EditorOnTheGpu {
protected:
    /// A red voxel at the origin, and a chunk that Karst does not know.
    void write_dot() const {
        folder.write("dot.vox", VoxBuilder().model({1, 1, 1}, {{0, 0, 0, 36}}).chunk("ODD!", "kept").bytes());
    }

    [[nodiscard]] std::string picture_of(const std::string& name) const {
        return depths_of(must(asset_in(name).flatten()));
    }

    void copy_from_corpus(const fs::path& file) const {
        fs::copy_file(file, folder / file.filename().string());
        fs::permissions(folder / file.filename().string(), fs::perms::owner_write, fs::perm_options::add);
    }
};

TEST_F(EditorFilesOnTheGpu, EachCorpusVoxOpensAndSavesToAnEqualAsset) {
    if (!fs::exists(KARST_CORPUS "/vox")) GTEST_SKIP() << "there is no corpus at " KARST_CORPUS;
    start("empty");
    int files = 0;
    for (const auto& entry : fs::directory_iterator(KARST_CORPUS "/vox")) {
        const fs::path& file = entry.path();
        if (file.extension() != ".vox") continue;
        const std::string name = file.filename().string();
        SCOPED_TRACE(name);
        copy_from_corpus(file);
        const fs::file_time_type long_ago = fs::last_write_time(folder / name) - std::chrono::hours(1);
        fs::last_write_time(folder / name, long_ago);
        answer_prompt("ctrl+o", name);
        desktop->wait_for_title(name);
        save(name);
        EXPECT_NE(fs::last_write_time(folder / name), long_ago);
        EXPECT_TRUE(asset_in(name) == must(read_voxel_file(file)).content);
        ++files;
    }
    EXPECT_GT(files, 20);
    quit();
}

TEST_F(EditorFilesOnTheGpu, OneVoxelOfTheStudyChangesAndNothingElse) {
    const fs::path study = KARST_CORPUS "/vox/bevy_study.vox";
    if (!fs::exists(study)) GTEST_SKIP() << "there is no corpus at " KARST_CORPUS;
    copy_from_corpus(study);
    start("bevy_study.vox");
    send("key u");
    click(middle + glm::ivec2(0, 60));
    desktop->wait_for_title("bevy_study.vox*");
    save("bevy_study.vox");
    quit();

    const ModelSet before = must(read_voxel_file(study)).content;
    ModelSet after = asset_in("bevy_study.vox");
    ASSERT_EQ(after.models.size(), before.models.size());
    int changed = 0;
    for (std::size_t i = 0; i < before.models.size(); ++i) {
        before.models[i].for_each_solid([&](VoxelPos p, MaterialId id) {
            if (after.models[i].get(p) == id) return;
            after.models[i].set(p, id);
            ++changed;
        });
    }
    EXPECT_EQ(changed, 1);
    EXPECT_TRUE(after == before);
}

TEST_F(EditorFilesOnTheGpu, WorkOnAVoxSurvivesAKillAndGoesBackToThatFile) {
    write_dot();
    open("dot.vox");
    click(at(1, 0));
    save("dot.vox");
    click(at(2, 0));
    send("key ctrl+shift+n");
    click(at(4, 0));
    settle();
    send("sleep 3");
    desktop->sandbox().stop(true);
    EXPECT_EQ(picture_of("dot.vox"), "11 ");

    start("empty");
    send("key Return");
    desktop->wait_for_title("dot.vox*");
    save("dot.vox");
    EXPECT_EQ(picture_of("dot.vox"), "111.1 ");
    EXPECT_NE(folder.read("dot.vox").find("ODD!"), std::string::npos);

    // What was saved is not offered again.
    desktop->sandbox().stop(true);
    start("dot.vox");
    quit();
    EXPECT_TRUE(fs::is_empty(folder / "karst/autosave"));
}

TEST_F(EditorFilesOnTheGpu, AsksBeforeItReplacesWhatAnotherProgramHasWritten) {
    write_dot();
    open("dot.vox");
    click(at(1, 0));
    desktop->wait_for_title("dot.vox*");
    folder.write("dot.vox", "theirs");
    send("key ctrl+s");
    expect_dialog();
    EXPECT_EQ(folder.read("dot.vox"), "theirs");
    send("key ctrl+r");
    desktop->wait_for_title("dot.vox");
    EXPECT_EQ(picture_of("dot.vox"), "11 ");
    quit();
}

TEST_F(EditorFilesOnTheGpu, OffersAKarstFileForLightCamerasAndBitmapsAndRendersTheSamePicture) {
    write_dot();
    const std::string original = folder.read("dot.vox");
    ASSERT_TRUE(write_image(folder / "stamp.png", Image(4, 4, {0, 1, 0, 1})));
    start("dot.vox --eye 3,3,5 --target 0.5,0.5,-0.5");
    press(widget::sprite_tab);
    expect_hue(widget::sprite, Hue::red);
    answer_prompt(fmt::format("End mousemove {} {} sleep 0.2 click 1", widget::bitmap.x, widget::bitmap.y),
                  "stamp.png");
    expect_hue(widget::sprite, Hue::green);
    fs::remove(folder / "stamp.png");

    send("key F10");
    for (const glm::ivec2 point : {widget::dusk, widget::blur, widget::keep_camera}) press(point);
    const glm::ivec2 on_the_dot(462, 292);
    expect_hue(on_the_dot, Hue::red);
    press(on_the_dot);
    for (const glm::ivec2 side : {widget::width, widget::height}) {
        send(fmt::format("mousemove {} {} sleep 0.2 click 1 sleep 0.5 type 48", side.x, side.y));
        send("key Return sleep 0.3");
    }
    answer_prompt("ctrl+F10", "window.png");
    desktop->wait_until("the picture", [&] { return fs::exists(folder / "window.png"); });

    send("key ctrl+s");
    expect_dialog();
    send("key Return sleep 0.5 key Return");
    desktop->wait_for_title("dot.karst");
    quit();
    EXPECT_EQ(folder.read("dot.vox"), original);
    EXPECT_TRUE(asset_in("dot.karst") == asset_in("dot.vox"));
    {
        World world = saved("dot.karst");
        const io::PictureSetup setup = must(io::picture_setup_of(world)).value_or(io::PictureSetup());
        EXPECT_EQ(setup.cameras.size(), 1);
        // The click met the dot's nearest corner, which is half a diagonal before its middle.
        EXPECT_NEAR(setup.camera.value_or(Camera()).focus_distance,
                    glm::length(glm::dvec3(2.5, 2.5, 5.5)) - 0.6, 0.25);
        EXPECT_TRUE(std::holds_alternative<DaylightSky>(world.scene().lighting.sky));
    }
    const std::string render =
        fmt::format("cd '{}' && '{}' render dot.karst -o command.png", (folder / "").string(), KARST_PROGRAM);
    ASSERT_EQ(std::system(render.c_str()), 0);
    const Image ours = must(read_png(folder / "window.png"));
    const Image theirs = must(read_png(folder / "command.png"));
    ASSERT_EQ(glm::ivec4(ours.width(), ours.height(), theirs.width(), theirs.height()), glm::ivec4(48));
    double difference = 0;
    for (int i = 0; i < 48 * 48; ++i)
        difference += glm::distance(ours.at(i % 48, i / 48), theirs.at(i % 48, i / 48));
    EXPECT_LT(difference / (48 * 48), 0.01);

    // The file is among the recent ones, and its bitmap needs no other file.
    start("empty");
    send(
        "mousemove 20 10 sleep 0.2 click 1 sleep 0.3 mousemove 60 88 sleep 0.5 mousemove 400 88 sleep 0.3 "
        "click 1");
    desktop->wait_for_title("dot.karst");
    press(widget::sprite_tab);
    expect_hue(widget::sprite, Hue::green);
    quit();
}

TEST_F(EditorFilesOnTheGpu, TakesInABitmapThatTheFirstReleaseKeptAsAPath) {
    ASSERT_TRUE(write_image(folder / "stamp.png", Image(4, 4, {0, 1, 0, 1})));
    {
        Scene scene;
        scene.shape =
            field::box(2, 2, 2).as(must(scene.materials.add({.name = "red", .color = {0.7, 0.02, 0.02}})));
        World world = must(World::create(scene));
        Edit edit = world.edit();
        edit.set_data("karst.bitmaps", fmt::format("1 \"{}\"\n", (folder / "stamp.png").string()));
        must(world.commit(edit));
        must(world.save_as(folder / "old.karst"));
    }
    for (int run = 0; run < 2; ++run) {
        start("old.karst");
        press(widget::sprite_tab);
        expect_hue(widget::sprite, Hue::green);
        save("old.karst");
        quit();
        fs::remove(folder / "stamp.png");
    }
}

TEST_F(EditorFilesOnTheGpu, ExportsTheReplayOfADrawing) {
    open("empty");
    for (int x = 0; x < 4; ++x) click(at(x, 0));
    send("key ctrl+z key ctrl+shift+n");
    answer_prompt("ctrl+shift+r", "replay.png");
    desktop->wait_until("the atlas", [&] { return fs::exists(folder / "replay.json"); });
    EXPECT_NE(folder.read("replay.json").find(R"("to": 2,)"), std::string::npos);
    expect_dialog(false);
    quit("ctrl+q key ctrl+d");
}

}  // namespace
}  // namespace karst::test
