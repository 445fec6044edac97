// An artist's work in the real window: drawing, selecting, objects, frames and colours.
#include <nlohmann/json.hpp>

#include "app/editor.h"
#include "karst/formats/image_file.h"
#include "karst/formats/palette_file.h"
#include "support/mesh_reader.h"

namespace karst::test {
namespace {

constexpr MaterialId first_color = 28;

TEST_F(EditorOnTheGpu, DrawsAWalkingCharacterWithAPropAndExportsIt) {
    open("empty");
    // The body is five wide, so its mirror runs through the middle of a voxel.
    send("key k");
    drag(at(-2, 2), at(2, 4));
    send("key ctrl+shift+1 key l");
    drag(at(-1, 0), at(-1, 1));
    send("key b");
    drag(at(-1, 5), at(0, 5));
    answer_prompt("ctrl+r", "hero");
    expect_dialog(false);

    send("key ctrl+shift+t key ctrl+shift+1 key x");
    click(at(-1, 0));
    send("key F4");
    expect_hue(at(-1, 0), Hue::red);  // The onion skin.
    send("key ctrl+shift+n key ctrl+shift+l key l");
    drag(at(3, 3), at(3, 6));
    answer_prompt("ctrl+r", "sword");
    answer_prompt("ctrl+s", "hero.vox");
    desktop->wait_for_title("hero.vox");
    quit();

    const ModelSet hero = asset_in("hero.vox");
    ASSERT_EQ(hero.frame_count(), 2);
    EXPECT_EQ(depths_of(must(hero.flatten(0))), ".....1 .111.1 111111 111111 11111. .1.1.. .1.1.. ");
    EXPECT_EQ(depths_of(must(hero.flatten(1))), ".....1 .111.1 111111 111111 11111. .1.1.. ...1.. ");
    ASSERT_EQ(hero.nodes.size(), 2);
    EXPECT_EQ(hero.nodes[0].name + " " + hero.nodes[1].name, "hero sword");
    EXPECT_NE(hero.nodes[0].layer, hero.nodes[1].layer);
    EXPECT_TRUE(hero.layers.contains(hero.nodes[1].layer));

    open("hero.vox");
    expect_hue(at(-1, 0), Hue::red);
    send("key period");
    expect_hue(at(-1, 0), Hue::none);
    answer_prompt("ctrl+e", "sheet.png");
    answer_prompt("ctrl+e", "hero.glb");
    expect_dialog(false);
    quit();

    const nlohmann::json frames = nlohmann::json::parse(folder.read("sheet.json"))["frames"];
    ASSERT_EQ(frames.size(), 2);
    const Image sheet = must(read_png(folder / "sheet.png"));
    std::array<int, 2> covered{};
    for (int y = 0; y < sheet.height(); ++y) {
        for (int x = 0; x < sheet.width(); ++x)
            covered.at(2 * x / sheet.width()) += sheet.at(x, y).a > 0 ? 1 : 0;
    }
    EXPECT_GT(covered[1], 50);
    EXPECT_GT(covered[0], covered[1]);  // By a foot.
    const nlohmann::json glb = nlohmann::json::parse(glb_json(folder / "hero.glb"));
    EXPECT_EQ(glb["animations"].size(), 1);
    EXPECT_NE(glb["nodes"].dump().find("sword"), std::string::npos);
    EXPECT_NEAR(read_mesh(folder / "hero.glb").volume(), 3 + 15 + 4 + 4, 1e-3);
}

TEST_F(EditorOnTheGpu, ExtrudesPaintsAFaceAndDragsTheHeightOfABox) {
    open("empty");
    send("key k");
    drag(at(0, 0), at(2, 1));
    // From the side, the box's arrow points left, out of its middle.
    send("key F7");
    drag(middle + glm::ivec2(-50, -20), middle + glm::ivec2(-90, -20));
    send("key F6 key j");
    click(at(1, 1));
    send("key b");
    click(at(5, 0));
    send("key j key u");
    press(widget::swatch(3));
    click(at(0, 0));
    // Seen head on, a face comes out by a layer for every 12 pixels that it is dragged up.
    send("key t");
    drag(at(5, 0), at(5, 0) - glm::ivec2(0, 48));
    send("key y");
    click(at(5, 0));
    answer_prompt("ctrl+s", "faces");
    desktop->wait_for_title("faces.karst");
    quit();

    const Volume voxels = must(asset_in("faces.karst").flatten());
    EXPECT_EQ(depths_of(voxels), "444... 444..4 ");
    EXPECT_EQ(voxels.get({2, 1, 3}), 3);
    EXPECT_EQ(voxels.get({2, 1, 2}), first_color);
}

TEST_F(EditorOnTheGpu, SelectsMovesTurnsScalesAndPastes) {
    open("empty");
    send("key l");
    drag(at(0, 0), at(2, 0));
    press(widget::swatch(3));
    click(at(0, 1));
    click(at(6, 0));
    answer_prompt("ctrl+s", "parts");
    const auto picture = [&] {
        save("parts.karst");
        return depths_of(must(asset_in("parts.karst").flatten()));
    };
    desktop->wait_for_title("parts.karst");
    ASSERT_EQ(picture(), "1...... 111...1 ");

    send("key c");
    press(widget::by_color);
    click(at(6, 0));
    send("key Up");
    EXPECT_EQ(picture(), "1...... ......1 111.... ");
    // What it is moved over comes back when it moves on.
    send("key Down key Down key Up");
    EXPECT_EQ(picture(), "1...... 111...1 ");

    send("key Escape");
    press(widget::by_connection);
    click(at(2, 0));
    const glm::ivec2 gizmo = middle + glm::ivec2(30, -20);
    click(gizmo + glm::ivec2(36, -36));  // A click on the arc is a quarter turn.
    EXPECT_EQ(picture(), ".1..... .1..... 11....1 ");
    drag(middle + glm::ivec2(20 + 60, -30), middle + glm::ivec2(20 + 100, -30));
    EXPECT_EQ(picture(), ".1... .1... 11..1 ");
    send("key bracketright");
    EXPECT_EQ(picture(), "..22.. ..22.. ..22.. ..22.. 2222.. 2222.1 ");
    send("key ctrl+z key ctrl+z key ctrl+z key Left");  // The selection goes back too.
    EXPECT_EQ(picture(), "1....... 111....1 ");
    send("key ctrl+z key Escape");

    press(widget::by_box);
    drag(at(-1, 2), at(1, -1));
    send("key ctrl+x key ctrl+v key ctrl+1");
    send(fmt::format("mousemove {} {}", at(9, 5).x, at(9, 5).y));
    expect_hue(at(8, 4), Hue::red);  // The ghost.
    click(at(9, 5));
    EXPECT_EQ(picture(), ".......1 ......11 ........ ........ ........ 1...1... ");
    quit();
}

TEST_F(EditorOnTheGpu, AnEditInsideATurnedObjectShowsInItsInstancesButNotThroughALock) {
    open("empty");
    send("key l");
    drag(at(0, 0), at(2, 0));
    send("key ctrl+d key Up key Up key ctrl+shift+d key Up key Up key ctrl+1 key b");
    click(at(3, 4));
    press(widget::row(0));
    send("key ctrl+l key x");
    click(at(0, 0));
    // So soon on the same spot, it would be a double click.
    press(widget::row(0) + glm::ivec2(15, 0));
    send("key ctrl+l keydown shift");
    click(widget::row(2));
    send("keyup shift");
    settle();
    send("key ctrl+shift+g");
    // The second object, now the last row, is dragged to the top.
    drag_in_panel(widget::row(3), widget::row(0) - glm::ivec2(0, 7));
    press(widget::row(3) + glm::ivec2(73, 0));
    answer_prompt("ctrl+s", "three.vox");
    desktop->wait_for_title("three.vox");
    quit();

    ModelSet asset = asset_in("three.vox");
    std::string outline;
    for (const Instance& node : asset.nodes)
        outline += fmt::format("{} in {}{}, ", node.name, node.parent.number, node.hidden ? " hidden" : "");
    EXPECT_EQ(outline, "object 2 in 0, group 2 in 0, object 1 in 2, object 3 in 2 hidden, ");
    for (Instance& node : asset.nodes) node.hidden = false;
    EXPECT_EQ(depths_of(must(asset.flatten())), ".1111 ..... 1111. ..... .111. ");
    EXPECT_EQ(asset.models.size(), 2);
}

TEST_F(EditorOnTheGpu, KeysAPoseAndDragsTheKey) {
    open("empty");
    click(at(0, 0));
    send(
        "key ctrl+shift+t key ctrl+shift+t key ctrl+shift+t key ctrl+shift+t key comma key comma key ctrl+k "
        "key m");
    drag(at(0, 0) + glm::ivec2(60, 0), at(8, 0) + glm::ivec2(60, 0));
    drag_in_panel(widget::frame(2), widget::frame(4));
    send("key ctrl+p");
    for (const int x : {0, 4, 8}) {
        desktop->wait_until("it to pass",
                            [&] { return desktop->color_at(at(x, 0) + glm::ivec2(5, 5), 1).r > 200; });
    }
    answer_prompt("ctrl+s", "slide.vox");
    desktop->wait_for_title("slide.vox");
    quit();
    const ModelSet asset = asset_in("slide.vox");
    ASSERT_EQ(asset.frame_count(), 5);
    for (int frame = 0; frame < 5; ++frame) EXPECT_EQ(must(asset.flatten(frame)).bounds().min.x, 2 * frame);
}

TEST_F(EditorOnTheGpu, LoadsRampsEditsAndSavesThePalette) {
    folder.write("ends.hex", "000000\n123456\n123456\n123456\nc86428\n");
    open("empty");
    press(widget::swatch(1));
    answer_prompt(
        fmt::format("End mousemove {} {} sleep 0.2 click 1", widget::load_palette.x, widget::load_palette.y),
        "ends.hex");
    expect_dialog(false);
    send("keydown shift");
    click(widget::swatch(5));
    send("keyup shift");
    press(widget::ramp);
    press(widget::new_color);
    press(widget::metal);
    click(at(0, 0));
    answer_prompt(
        fmt::format("End mousemove {} {} sleep 0.2 click 1", widget::save_palette.x, widget::save_palette.y),
        "mine.gpl");
    answer_prompt("ctrl+s", "colours.vox");
    desktop->wait_for_title("colours.vox");
    quit();

    const std::vector<Srgb8> colors = must(read_palette(folder / "mine.gpl"));
    ASSERT_EQ(colors.size(), 255);
    EXPECT_EQ(colors[2], (Srgb8{100, 50, 20}));
    const ModelSet asset = asset_in("colours.vox");
    EXPECT_EQ(to_srgb8(asset.materials[4].color), (Srgb8{150, 75, 30}));
    const MaterialId drawn = must(asset.flatten()).get({});
    EXPECT_GT(drawn, 8 * 22);
    EXPECT_NEAR(asset.materials[drawn].metallic, 0.4, 0.1);
    EXPECT_EQ(asset.materials[1].metallic, 0);
}

TEST_F(EditorOnTheGpu, SaysWhenTheCameraIsInsideVoxels) {
    open("empty");
    send("key 1");
    click(at(0, 0));
    answer_prompt("ctrl+s", "ball");
    desktop->wait_for_title("ball.karst");
    quit();
    const auto shows_the_notice = [&] {
        // In the very middle, the cursor's outline shines through.
        return glm::distance(desktop->color_at({middle.x - 30, 357}, 0), glm::vec3(26, 28, 31)) < 12;
    };
    start("ball.karst --eye 0,0,1 --target 0,0,-9");
    desktop->wait_until("the notice", shows_the_notice);
    send("key Home");
    desktop->wait_until("the model", std::not_fn(shows_the_notice));
    quit();
}

TEST_F(EditorOnTheGpu, ToolsWorkInsideAModelThatIsPlacedInAWorld) {
    {
        Scene scene;
        must(scene.materials.add({.name = "orange", .color = {0.8, 0.2, 0.02}}));
        scene.shape = field::box_of({{-9, -3, -2}, {9, -2, 2}}).as(1);
        Volume post;
        fill(post, {{0, 0, 0}, {1, 3, 1}}, 1);
        const ModelId model = scene.models.add(post);
        must(scene.models.place({.model = model, .pose = {{-4, 0, 0}}}));
        must(scene.models.place({.model = model, .pose = {{4, 0, 0}, rotation_from_degrees(0, 0, 90)}}));
        must(must(World::create(scene)).save_as(folder / "yard.karst"));
    }
    open("yard.karst");
    send("key Tab key x");
    click(at(1, 0));  // The terrain is chosen, so this does nothing.
    send("keydown ctrl");
    click(at(1, 0));
    send("keyup ctrl");
    click(at(2, 0));
    expect_hue(at(-4, 1), Hue::none);
    send("key Escape");
    click(at(0, -3));
    save("yard.karst");
    quit();
    World world = saved("yard.karst");
    EXPECT_EQ(depths_of(world.scene().models.models().begin()->second->models.at(0)), "1 . 1 ");
    EXPECT_EQ(depths_of(must(world.volume(Box::world()))), "444444444344444444 ");
}

}  // namespace
}  // namespace karst::test
