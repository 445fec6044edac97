// The sandbox's real window on a display of its own, for tests that send it key and mouse events.
#pragma once

#include <fmt/core.h>

#include "desktop.h"
#include "karst/world/world.h"
#include "support/helpers.h"
#include "support/scratch_folder.h"

namespace karst::test {

inline constexpr glm::ivec2 middle = bench::Desktop::size / 2, beside = middle + glm::ivec2(110, 0);

/// Green over a layer of blue, seen from straight above. The first material is the one that tools start with.
inline constexpr const char* lawn = R"(
    local red = material{ name = "red", color = {0.7, 0.02, 0.02} }
    local green, blue = material{ name = "green", color = {0.02, 0.5, 0.02} }, material{ name = "blue", color = {0.02, 0.02, 0.6} }
    return scene{ shape = union(plane(0):as(green), plane(-2):as(blue)), sun = { direction = {0, 1, 0} },
                  camera = { eye = {0, 40, 0.01}, target = {0, 0, 0} } })";

enum class Hue : std::uint8_t { red, green, blue, none };

class WindowOnTheGpu : public testing::Test {
protected:
    void SetUp() override {
        if (!bench::Desktop::available()) {
            ASSERT_EQ(std::getenv("CI"), nullptr) << "Xvfb or xdotool is missing";
            GTEST_SKIP() << "Xvfb or xdotool is missing";
        }
        folder.write("lawn.lua", lawn);
        std::filesystem::create_directory(folder / "karst");
        folder.write("karst/sandbox.conf",
                     "view_distance = 256\nquality = 0\nadapts_size = 0\nscale = 0.2\nseen_hint = 1\n");
        desktop = std::make_unique<bench::Desktop>(folder / "");
    }

    void start(const std::string& arguments) const { desktop->start(KARST_PROGRAM, arguments); }
    void send(const std::string& arguments) const { desktop->send(arguments); }
    void click(glm::ivec2 point) const { desktop->drag(point, point); }

    void expect_hue(glm::ivec2 point, Hue hue) const {
        desktop->wait_until(fmt::format("hue {} at {},{}", static_cast<int>(hue), point.x, point.y), [&] {
            const glm::vec3 color = desktop->color_at(point);
            int strongest = 0;
            while (strongest < 3 &&
                   color[strongest] < 40 + std::max(color[(strongest + 1) % 3], color[(strongest + 2) % 3]))
                ++strongest;
            return static_cast<Hue>(strongest) == hue;
        });
    }

    /// A dialog has a green bar along its top.
    void expect_dialog(bool is_open = true) const {
        desktop->wait_until(is_open ? "a dialog" : "the end of a dialog", [&] {
            return (glm::distance(desktop->color_at({middle.x, 122}, 0), glm::vec3(51, 133, 120)) < 12) ==
                   is_open;
        });
    }

    /// Types into the dialog that the keys open.
    void answer_prompt(const std::string& keys, const std::string& name) const {
        expect_dialog(false);
        send("key " + keys);
        expect_dialog();
        send(fmt::format("sleep 0.2 type '{}'", name));
        send("key Return");
    }

    void quit(const std::string& keys = "ctrl+q") const {
        send("key " + keys);
        EXPECT_EQ(desktop->finish(), 0);
        EXPECT_EQ(folder.read("err"), "");
    }

    [[nodiscard]] World saved(const std::string& name) const {
        return World::open(folder / name, {.read_only = true}).value();
    }

    static std::string name_at(World& world, VoxelPos p) {
        return world.scene().materials[world.edit().get(p).value()].name;
    }

    ScratchFolder folder;
    std::unique_ptr<bench::Desktop> desktop;
};

}  // namespace karst::test
