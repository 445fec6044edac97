// What the commands of the View menu do. Failures throw.
#pragma once

#include "sandbox/workbench.h"

namespace karst::app::sandbox::view_commands {

/// Between the modelling view and the lit one.
void switch_light(Workbench& b);
void switch_render(Workbench& b);
void switch_method(Workbench& b);
void next_renderer(Workbench& b);
/// Looks along an axis, with parallel rays, and turns the grid to face the eye. Once more looks from the
/// other side.
void look_along(Workbench& b, int axis);
[[nodiscard]] bool looks_along(const Workbench& b, int axis);
void switch_projection(Workbench& b);
/// The selection, or else the chosen objects, or else all of an asset.
void frame_chosen(Workbench& b);
void switch_camera(Workbench& b);
void switch_sprite(Workbench& b);
void switch_play(Workbench& b);

}  // namespace karst::app::sandbox::view_commands
