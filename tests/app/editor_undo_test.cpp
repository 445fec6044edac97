// Random sequences of every operation in the real window undo to the start and redo to the end.
#include <algorithm>

#include "app/editor.h"
#include "karst/formats/voxel_file.h"
#include "support/vox_builder.h"

namespace karst::test {
namespace {

/// All that undo covers.
struct DocumentState {
    Volume terrain;
    std::map<ModelId, ModelSet> models;
    std::map<InstanceId, Instance> instances;
    std::vector<Material> materials;
    Lighting lighting;
    std::optional<io::PictureSetup> picture;
    std::uint64_t revision;
};

void expect_same(const DocumentState& a, const DocumentState& b) {
    EXPECT_TRUE(a.terrain == b.terrain);
    EXPECT_TRUE(a.models == b.models);
    EXPECT_TRUE(a.instances == b.instances);
    // A world keeps the materials that are added to it.
    EXPECT_TRUE(std::equal(b.materials.begin(), b.materials.end(), a.materials.begin()));
    EXPECT_TRUE(a.lighting == b.lighting);
    EXPECT_TRUE(a.picture == b.picture);
}

class EditorUndoOnTheGpu : public EditorOnTheGpu, public testing::WithParamInterface<unsigned> {
protected:
    [[nodiscard]] DocumentState state() const {
        save("work.karst");
        World world = saved("work.karst");
        const Scene& scene = world.scene();
        DocumentState state{must(world.volume(Box::world())),
                            {},
                            scene.models.instances(),
                            {},
                            scene.lighting,
                            must(io::picture_setup_of(world)),
                            world.revision()};
        for (const auto& [id, model] : scene.models.models()) state.models[id] = *model;
        for (std::size_t id = 1; id < scene.materials.size(); ++id)
            state.materials.push_back(scene.materials[static_cast<MaterialId>(id)]);
        return state;
    }

    glm::ivec2 spot() { return at(random_.integer(-5, 5), random_.integer(-3, 5)); }
    void stroke(const std::string& keys) {
        send("key " + keys);
        const glm::ivec2 from = spot();
        if (random_.integer(0, 4) > 0)
            send(fmt::format("mousemove {} {} keydown ctrl click 1 keyup ctrl", from.x, from.y));
        drag(from, spot());
    }
    /// Each click is beside the last, since a double click would ask for a name.
    glm::ivec2 some_row() { return widget::row(random_.integer(0, 3)) + glm::ivec2(++clicks_ % 3 * 14, 0); }
    void choose_object() { press(some_row()); }

    /// Many do nothing where they fall, which is worth trying too.
    std::vector<std::function<void()>> operations() {
        std::vector<std::function<void()>> all;
        for (const char* const mode : {"t", "y", "u"}) {
            for (const char* const shape : {"b", "l", "k", "j", "g", "1"})
                all.emplace_back([=, this] { stroke(fmt::format("{} key {}", shape, mode)); });
        }
        for (const char* const keys :
             {"4", "5", "6", "7", "8", "c", "m", "k", "k", "ctrl+a key ctrl+c key ctrl+v key r",
              "m key ctrl+c key ctrl+v", "ctrl+a key ctrl+g", "ctrl+shift+n key k", "ctrl+shift+1 key l"})
            all.emplace_back([=, this] { stroke(keys); });
        for (const char* const keys : {"Left", "PageUp", "r", "ctrl+2", "bracketright", "bracketleft",
                                       "ctrl+f", "ctrl+x", "Delete", "ctrl+shift+x"}) {
            all.emplace_back([=, this] {
                stroke("c");
                send(fmt::format("key {} key Escape", keys));
            });
        }
        for (const char* const keys : {"ctrl+d key Right",
                                       "ctrl+shift+d key Up",
                                       "ctrl+shift+g",
                                       "ctrl+u",
                                       "ctrl+Up",
                                       "ctrl+Down",
                                       "m key r",
                                       "m key ctrl+3",
                                       "ctrl+shift+h key ctrl+shift+h",
                                       "ctrl+l key ctrl+l",
                                       "ctrl+shift+l",
                                       "ctrl+shift+Delete",
                                       "ctrl+t",
                                       "ctrl+shift+t",
                                       "ctrl+k key m key Up",
                                       "ctrl+shift+k",
                                       "ctrl+Delete",
                                       "period",
                                       "ctrl+z",
                                       "ctrl+z key ctrl+y"}) {
            all.emplace_back([=, this] {
                choose_object();
                send(fmt::format("key {}", keys));
            });
        }
        for (const glm::ivec2 widget :
             {widget::color_picker, widget::glow, widget::metal, widget::new_color}) {
            all.emplace_back([=, this] {
                for (const glm::ivec2 point :
                     {widget::color_tab, widget::swatch(random_.integer(1, 9)), widget, widget::objects_tab})
                    press(point);
            });
        }
        for (const glm::ivec2 widget : {widget::dusk, widget::sun_around, widget::keep_camera}) {
            all.emplace_back([=, this] {
                send("key F10");
                press(widget);
                send("key Tab");
            });
        }
        all.emplace_back([this] { drag_in_panel(some_row(), widget::row(0)); });
        all.emplace_back([this] { drag_in_panel(widget::frame(0), widget::frame(1)); });
        all.emplace_back([this] {
            answer_prompt("ctrl+m", "pin.vox");
            expect_dialog(false);
            click(spot());
            answer_prompt("ctrl+r", "renamed");
            expect_dialog(false);
        });
        return all;
    }

    void try_every_operation() {
        folder.write("pin.vox", VoxBuilder().model({2, 2, 2}, {{0, 0, 0, 36}, {1, 1, 1, 9}}).bytes());
        const DocumentState first = state();
        press(widget::objects_tab);
        std::vector<std::function<void()>> all = operations();
        for (std::size_t left = all.size(); left > 0; --left) {
            std::swap(all[left - 1], all[random_.integer(0, static_cast<int>(left))]);
            all[left - 1]();
        }
        send("key Escape key Escape key Escape key ctrl+shift+n");  // After a new step there is nothing to
                                                                    // redo.
        const DocumentState last = state();
        EXPECT_GT(last.revision, first.revision + 60);
        EXPECT_FALSE(last.models == first.models);

        send("key --delay 2 --repeat 200 ctrl+z");
        expect_same(state(), first);
        send("key --delay 2 --repeat 200 ctrl+y");
        expect_same(state(), last);
        quit();
    }

    static ModelSet two_blocks() {
        ModelSet asset;
        for (int id = 1; id <= 8; ++id)
            must(asset.materials.add(
                {.name = fmt::format("palette-{}", id), .color = glm::vec3(0.1f * static_cast<float>(id))}));
        fill(asset.models.emplace_back(), {{-5, -3, -2}, {0, 5, 1}}, 1);
        fill(asset.models.emplace_back(), {{0, -3, -2}, {5, 3, 1}}, 2);
        asset.nodes = {{.name = "left", .models = {{0, 0}}}, {.name = "right", .models = {{0, 1}}}};
        return asset;
    }

private:
    Random random_{GetParam()};
    int clicks_ = 0;
};

TEST_P(EditorUndoOnTheGpu, InAnAsset) {
    must(must(World::create(must(io::scene_of_asset(two_blocks())))).save_as(folder / "work.karst"));
    open("work.karst");
    try_every_operation();
}

TEST_P(EditorUndoOnTheGpu, InAWorld) {
    Scene scene;
    scene.shape = field::box_of({{-8, -5, -4}, {8, 0, 2}}).as(3);
    scene.materials = two_blocks().materials;
    must(scene.models.place({.model = must(scene.models.add(two_blocks())), .pose = {{0, 3, 0}}}));
    must(must(World::create(scene)).save_as(folder / "work.karst"));
    open("work.karst");
    send("key Tab");
    try_every_operation();
}

INSTANTIATE_TEST_SUITE_P(Seeds, EditorUndoOnTheGpu, testing::Values(1));

}  // namespace
}  // namespace karst::test
