// The window as an editor of assets, seen from the front with 20 pixels to a voxel.
#pragma once

#include "app/window.h"
#include "karst/io/document.h"
#include "karst/io/input.h"

namespace karst::test {

/// Where the panels have their widgets.
namespace widget {
inline constexpr glm::ivec2 objects_tab{786, 43}, color_tab{822, 43}, sprite_tab{894, 43};
inline constexpr glm::ivec2 new_color{45, 421}, ramp{69, 421}, load_palette{117, 421}, save_palette{141, 421};
inline constexpr glm::ivec2 color_picker{850, 140}, glow{820, 252}, metal{820, 276}, glass{820, 300},
    variation{820, 324};
inline constexpr glm::ivec2 sprite{860, 168}, bitmap{803, 366};
inline constexpr glm::ivec2 dusk{874, 98}, sun_around{830, 145}, blur{830, 313}, keep_camera{782, 355},
    width{800, 427}, height{856, 427};
inline constexpr glm::ivec2 by_box{20, 449}, by_color{68, 449}, by_connection{20, 473};

constexpr glm::ivec2 swatch(int id) {
    return {19 + (id - 1) % 8 * 16, 153 + (id - 1) / 8 * 13};
}
constexpr glm::ivec2 row(int index) {
    return {850, 96 + 18 * index};
}
constexpr glm::ivec2 frame(int index) {
    return {319 + 23 * index, 582};
}
}  // namespace widget

class EditorOnTheGpu : public WindowOnTheGpu {
protected:
    void open(const std::string& input) const {
        start(input + " --eye 0,0,30 --target 0,0,0 --fov 53.13");
        send("key F6");
    }

    /// The middle of a voxel.
    static constexpr glm::ivec2 at(int x, int y) { return middle + glm::ivec2(20 * x + 10, -20 * y - 10); }
    void drag(glm::ivec2 from, glm::ivec2 to) const { desktop->drag(from, to); }
    /// A panel sees a widget only once the pointer has been on it for a frame.
    void press(glm::ivec2 point) const {
        send(fmt::format("mousemove {} {}", point.x, point.y));
        settle();
        send("click 1");
        settle();
    }
    void drag_in_panel(glm::ivec2 from, glm::ivec2 to) const {
        send(fmt::format("mousemove {} {} mousedown 1", from.x, from.y));
        for (const glm::ivec2 point : {from, (from + to) / 2 + glm::ivec2(9, 0), to, to}) {
            send(fmt::format("mousemove {} {}", point.x, point.y));
            settle();
        }
        send("mouseup 1");
        settle();
    }

    /// Waits until a frame has been drawn with all that was sent.
    void settle() const {
        const std::size_t printed = folder.read("out").size();
        send("key ctrl+shift+c");
        desktop->wait_until("a frame", [&] { return folder.read("out").size() > printed; });
    }

    void save(const std::string& name) const {
        send("key ctrl+s");
        settle();
        desktop->wait_for_title(name);
    }

    [[nodiscard]] ModelSet asset_in(const std::string& name) const {
        io::Input input = must(io::open(folder / name));
        EXPECT_TRUE(input.file || must(io::unwrap_asset(input)));
        return input.file.value_or(VoxelFile()).content;
    }

    /// The front view of a volume, from its top row down. A voxel is the digit of its depth, and air is a
    /// dot.
    static std::string depths_of(const Volume& volume) {
        const Box box = volume.bounds();
        std::string rows;
        for (int y = box.max.y - 1; y >= box.min.y; --y, rows += ' ') {
            for (int x = box.min.x; x < box.max.x; ++x) {
                int depth = 0;
                for (int z = box.min.z; z < box.max.z; ++z) depth += volume.get({x, y, z}) != air ? 1 : 0;
                rows += depth > 0 ? static_cast<char>('0' + depth) : '.';
            }
        }
        return rows;
    }
};

}  // namespace karst::test
