// The table of commands that the menus, the keyboard shortcuts and the help all read.
#pragma once

#include <span>

#include "sandbox/workbench.h"

namespace karst::app::sandbox {

/// Something that a key or a menu does.
struct MenuCommand {
    const char* menu;
    const char* label;
    const char* keys;  ///< Such as "Ctrl+Shift+S"; the last part is SDL's name. May be empty.
    void (*run)(Workbench&);
    bool (*is_on)(const Workbench&) = nullptr;
    bool starts_group = false;
    bool repeats = false;  ///< While its key is held.
};

/// In the order of the menus.
[[nodiscard]] std::span<const MenuCommand> menu_commands();

}  // namespace karst::app::sandbox
