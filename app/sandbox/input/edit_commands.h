// What the commands of the Edit and Object menus do. Failures throw.
#pragma once

#include "sandbox/workbench.h"

namespace karst::app::sandbox::edit_commands {

void undo(Workbench& b);
void redo(Workbench& b);
void copy(Workbench& b);
void cut(Workbench& b);
void paste(Workbench& b);
void erase(Workbench& b);
void select_all(Workbench& b);
void copy_as_model(Workbench& b);
void split_off(Workbench& b);
void turn(Workbench& b);
void flip(Workbench& b, int axis);
void resize(Workbench& b, int step);
/// By one voxel along the axis that is nearest to a direction of the picture: rightwards, upwards and
/// forwards.
void nudge(Workbench& b, glm::ivec3 direction);

/// Begins a step of undo, and returns the objects to change in it.
Objects& objects_for_step(Workbench& b);
void add_object(Workbench& b);
void duplicate(Workbench& b, Duplicate kind);
/// Switches a flag of all the chosen objects.
void switch_flag(Workbench& b, bool Instance::* flag);

}  // namespace karst::app::sandbox::edit_commands
