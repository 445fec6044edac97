// The panels' icons, which are drawn as lines and so suit any size.
#pragma once

#include <imgui.h>

#include <cstdint>
#include <string>

namespace karst::app::sandbox {

enum class Icon : std::uint8_t {
    attach,
    erase,
    paint,
    voxel,
    line,
    box,
    face,
    fill,
    brush,
    hill,
    smooth,
    flatten,
    select,
    move,
    paste,
    pick,
    objects,
    color,
    camera,
    sprite,
    sliders,
    players,
    sun,
    eye,
    hidden,
    locked,
    unlocked,
    group,
    instance,
    terrain,
    closed,
    open,
    add,
    duplicate,
    remove,
    ramp,
    filter,
    load,
    save,
    play,
    pause,
    key,
    onion,
};

void draw_icon(Icon icon, ImVec2 middle, float size, ImU32 color);
/// With no width it is square. `tip` is its tooltip.
bool icon_button(Icon icon, const std::string& tip, bool is_on = false, float width = 0);

}  // namespace karst::app::sandbox
