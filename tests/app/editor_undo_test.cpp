// Random sequences of every operation in the real window undo to the start and redo to the end.
// --gtest_random_seed=N tries another.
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

class EditorUndoOnTheGpu : public EditorOnTheGpu {
protected:
    [[nodiscard]] DocumentState state() const {
        save("work.karst");
        World world = saved("work.karst");
        const Scene& scene = world.scene();
        DocumentState state{
            must(world.volume(Box::world())), {}, scene.models.instances(), {}, scene.lighting,
            must(io::picture_setup_of(world))};
        for (const auto& [id, model] : scene.models.models()) state.models[id] = *model;
        for (std::size_t id = 1; id < scene.materials.size(); ++id)
            state.materials.push_back(scene.materials[static_cast<MaterialId>(id)]);
        return state;
    }

    glm::ivec2 spot() { return at(random_.integer(-5, 5), random_.integer(-3, 4)); }
    void stroke(const std::string& keys) {
        const glm::ivec2 from = spot();
        send(fmt::format("mousemove {} {} keydown ctrl click 1 keyup ctrl key {}", from.x, from.y, keys));
        drag(from, spot());
    }
    /// Each click is beside the last, since a double click would ask for a name.
    glm::ivec2 some_row() { return widget::row(random_.integer(0, 4)) + glm::ivec2(++clicks_ % 3 * 14, 0); }
    void choose_object() { press(some_row()); }

    std::vector<std::function<void()>> operations() {
        std::vector<std::function<void()>> all;
        for (const char* const mode : {"t", "y", "u"}) {
            for (const char* const shape : {"b", "l", "k", "j", "g", "1"})
                all.emplace_back([=, this] { stroke(fmt::format("{} key {}", shape, mode)); });
        }
        for (const char* const keys :
             {"4", "5", "6", "7", "8", "m", "k", "k", "ctrl+a key ctrl+c key ctrl+v key r",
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
                                       "ctrl+shift+g key ctrl+u",
                                       "ctrl+Up",
                                       "ctrl+Down",
                                       "m key r",
                                       "m key ctrl+3",
                                       "ctrl+shift+h key ctrl+shift+h",
                                       "ctrl+l key ctrl+l",
                                       "ctrl+shift+l",
                                       "ctrl+d key ctrl+shift+Delete",
                                       "ctrl+t key comma",
                                       "ctrl+shift+t",
                                       "ctrl+k key m key Up",
                                       "ctrl+k key ctrl+shift+k",
                                       "ctrl+shift+t key ctrl+Delete",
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

    /// An operation may fall where it has nothing to do, so it gets a few tries.
    bool changes_anything(const std::function<void()>& operation) const {
        send("key ctrl+s");
        for (int tries = 0; tries < 3; ++tries) {
            operation();
            settle();
            if (desktop->title().starts_with("work.karst*")) return true;
        }
        return false;
    }

    void try_every_operation(bool is_asset) {
        folder.write("pin.vox", VoxBuilder().model({2, 2, 2}, {{0, 0, 0, 36}, {1, 1, 1, 9}}).bytes());
        const DocumentState first = state();
        press(widget::objects_tab);
        if (!is_asset) press(widget::row(1) - glm::ivec2(72, 0));  // It opens the model's list of objects.
        std::vector<std::function<void()>> all = operations();
        std::size_t idle = 0;
        for (std::size_t left = all.size(); left > 0; --left) {
            std::swap(all[left - 1], all[random_.integer(0, static_cast<int>(left))]);
            idle += changes_anything(all[left - 1]) ? 0 : 1;
        }
        send("key Escape key Escape key Escape key ctrl+shift+n");  // After a new step there is nothing to
                                                                    // redo.
        const DocumentState last = state();
        EXPECT_LT(idle, all.size() / 4);
        EXPECT_FALSE(last.models == first.models);

        send("key --delay 2 --repeat 250 ctrl+z");
        expect_same(state(), first);
        send("key --delay 2 --repeat 250 ctrl+y");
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
    Random random_{static_cast<unsigned>(1 + GTEST_FLAG_GET(random_seed))};
    int clicks_ = 0;
};

TEST_F(EditorUndoOnTheGpu, InAnAsset) {
    must(must(World::create(must(io::scene_of_asset(two_blocks())))).save_as(folder / "work.karst"));
    open("work.karst");
    try_every_operation(true);
}

TEST_F(EditorUndoOnTheGpu, InAWorld) {
    Scene scene;
    scene.shape = field::box_of({{-8, -5, -4}, {8, 0, 2}}).as(3);
    scene.materials = two_blocks().materials;
    must(scene.models.place({.model = must(scene.models.add(two_blocks())), .pose = {{0, 3, 0}}}));
    must(must(World::create(scene)).save_as(folder / "work.karst"));
    open("work.karst");
    send("key Tab");
    try_every_operation(false);
}

}  // namespace
}  // namespace karst::test
