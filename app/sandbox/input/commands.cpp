#include "sandbox/input/commands.h"

#include "sandbox/files/file_actions.h"
#include "sandbox/input/edit_commands.h"
#include "sandbox/input/view_commands.h"
#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

#if KARST_HAS_NET
void open_chat(Workbench& b) {
    b.chats = b.session != nullptr;
    if (!b.chats) b.say("Chat is for a shared world. The File menu can host or join one.");
}
#endif

}  // namespace

std::span<const MenuCommand> menu_commands() {
    using namespace edit_commands;
    using namespace view_commands;
    using B = Workbench&;
    using C = const Workbench&;
    static constexpr std::array all{
        MenuCommand{"File", "New model", "Ctrl+N", [](B b) { open(b, "empty"); }},
        MenuCommand{"File", "New world", "", open_empty_world},
        MenuCommand{"File", "Open...", "Ctrl+O", ask_to_open},
        MenuCommand{"File", "Open the demo", "", [](B b) { open(b, "demo"); }},
        MenuCommand{"File", "Make a world of this model", "", [](B b) { make_world(b); }},
        MenuCommand{"File", "Reload the scene", "F5", reload},
#if KARST_HAS_NET
        MenuCommand{"File", "Join a shared world...", "Ctrl+J", ask_to_join, nullptr, true},
        MenuCommand{"File", "Host this world...", "Ctrl+H", ask_to_host},
#endif
        MenuCommand{"File", "Place a model...", "Ctrl+M", ask_for_model, nullptr, true},
        MenuCommand{"File", "Save", "Ctrl+S", [](B b) { save(b); }, nullptr, true},
        MenuCommand{"File", "Save as...", "Ctrl+Shift+S", [](B b) { save_as(b); }},
        MenuCommand{"File", "Export...", "Ctrl+E", [](B b) { ask_to_export(b); }},
        MenuCommand{"File", "Export the sprite...", "Ctrl+Shift+E",
                    [](B b) { ask_to_export(b, SpriteContent::still); }},
        MenuCommand{"File", "Export the replay...", "Ctrl+Shift+R",
                    [](B b) { ask_to_export(b, SpriteContent::replay); }},
        MenuCommand{"File", "Render a picture...", "Ctrl+F10", ask_to_save_picture},
        MenuCommand{"File", "Quit", "Ctrl+Q", quit, nullptr, true},
        MenuCommand{"Edit", "Undo", "Ctrl+Z", undo, nullptr, false, true},
        MenuCommand{"Edit", "Redo", "Ctrl+Y", redo, nullptr, false, true},
        MenuCommand{"", "Redo", "Ctrl+Shift+Z", redo, nullptr, false, true},
        MenuCommand{"Edit", "Cut", "Ctrl+X", cut, nullptr, true},
        MenuCommand{"Edit", "Copy", "Ctrl+C", copy},
        MenuCommand{"Edit", "Paste", "Ctrl+V", paste},
        MenuCommand{"Edit", "Delete", "Delete", erase},
        MenuCommand{"Edit", "Select all", "Ctrl+A", select_all, nullptr, true},
        MenuCommand{"Edit", "Fill the selection", "Ctrl+F",
                    [](B b) { b.editor->selection.fill(b.editor->objects.target(), b.tools.material); }},
        MenuCommand{"Edit", "Copy as a model", "Ctrl+G", copy_as_model},
        MenuCommand{"Edit", "Split off an object", "Ctrl+Shift+X", split_off},
        MenuCommand{"Edit", "Turn", "R", turn, nullptr, true, true},
        MenuCommand{"Edit", "Flip X", "Ctrl+1", [](B b) { flip(b, 0); }},
        MenuCommand{"Edit", "Flip Y", "Ctrl+2", [](B b) { flip(b, 1); }},
        MenuCommand{"Edit", "Flip Z", "Ctrl+3", [](B b) { flip(b, 2); }},
        MenuCommand{"Edit", "Smaller", "[", [](B b) { resize(b, -1); }, nullptr, false, true},
        MenuCommand{"Edit", "Larger", "]", [](B b) { resize(b, 1); }, nullptr, false, true},
        MenuCommand{"Edit", "Mirror X", "Ctrl+Shift+1", [](B b) { b.editor->switch_mirror(0); },
                    [](C b) { return b.tools.mirror[0]; }, true},
        MenuCommand{"Edit", "Mirror Y", "Ctrl+Shift+2", [](B b) { b.editor->switch_mirror(1); },
                    [](C b) { return b.tools.mirror[1]; }},
        MenuCommand{"Edit", "Mirror Z", "Ctrl+Shift+3", [](B b) { b.editor->switch_mirror(2); },
                    [](C b) { return b.tools.mirror[2]; }},
        MenuCommand{"", "Move", "Left", [](B b) { nudge(b, {-1, 0, 0}); }, nullptr, false, true},
        MenuCommand{"", "Move", "Right", [](B b) { nudge(b, {1, 0, 0}); }, nullptr, false, true},
        MenuCommand{"", "Move", "Up", [](B b) { nudge(b, {0, 1, 0}); }, nullptr, false, true},
        MenuCommand{"", "Move", "Down", [](B b) { nudge(b, {0, -1, 0}); }, nullptr, false, true},
        MenuCommand{"", "Move", "PageUp", [](B b) { nudge(b, {0, 0, 1}); }, nullptr, false, true},
        MenuCommand{"", "Move", "PageDown", [](B b) { nudge(b, {0, 0, -1}); }, nullptr, false, true},
        MenuCommand{"Object", "New object", "Ctrl+Shift+N", add_object},
        MenuCommand{"Object", "Duplicate", "Ctrl+D", [](B b) { duplicate(b, Duplicate::copy); }},
        MenuCommand{"Object", "Instance", "Ctrl+Shift+D", [](B b) { duplicate(b, Duplicate::instance); }},
        MenuCommand{"Object", "Remove", "Ctrl+Shift+Delete", [](B b) { objects_for_step(b).remove(); }},
        MenuCommand{"Object", "Group", "Ctrl+Shift+G", [](B b) { objects_for_step(b).group(); }, nullptr,
                    true},
        MenuCommand{"Object", "Ungroup", "Ctrl+U", [](B b) { objects_for_step(b).ungroup(); }},
        MenuCommand{"Object", "Up the list", "Ctrl+Up", [](B b) { objects_for_step(b).reorder(-1); }},
        MenuCommand{"Object", "Down the list", "Ctrl+Down", [](B b) { objects_for_step(b).reorder(1); }},
        MenuCommand{"Object", "Rename...", "Ctrl+R", ask_to_rename_object, nullptr, true},
        MenuCommand{"Object", "Hide or show", "Ctrl+Shift+H", [](B b) { switch_flag(b, &Instance::hidden); }},
        MenuCommand{"Object", "Lock or unlock", "Ctrl+L", [](B b) { switch_flag(b, &Instance::locked); }},
        MenuCommand{"Object", "To a new layer", "Ctrl+Shift+L", [](B b) { objects_for_step(b).add_layer(); }},
        MenuCommand{"Frame", "Play", "Ctrl+P", [](B b) { b.timeline.plays = !b.timeline.plays; },
                    [](C b) { return b.timeline.plays; }},
        MenuCommand{"Frame", "Previous", ",", [](B b) { b.timeline.step(b.editor->objects, -1); }, nullptr,
                    false, true},
        MenuCommand{"Frame", "Next", ".", [](B b) { b.timeline.step(b.editor->objects, 1); }, nullptr, false,
                    true},
        MenuCommand{"Frame", "Add an empty frame", "Ctrl+T",
                    [](B b) { b.timeline.add_frame(b.editor->objects, NewFrame::empty); }, nullptr, true},
        MenuCommand{"Frame", "Copy the frame", "Ctrl+Shift+T",
                    [](B b) { b.timeline.add_frame(b.editor->objects, NewFrame::copy); }},
        MenuCommand{"Frame", "Remove the frame", "Ctrl+Delete",
                    [](B b) { b.timeline.remove_frame(b.editor->objects); }},
        MenuCommand{"Frame", "Key the pose", "Ctrl+K", [](B b) { Timeline::add_key(b.editor->objects); },
                    nullptr, true},
        MenuCommand{"Frame", "Remove keys", "Ctrl+Shift+K",
                    [](B b) { Timeline::remove_keys(b.editor->objects); }},
        MenuCommand{"Frame", "Onion skins", "F4",
                    [](B b) { b.timeline.shows_onion_skins = !b.timeline.shows_onion_skins; },
                    [](C b) { return b.timeline.shows_onion_skins; }, true},
        MenuCommand{"View", "Lit view", "Tab", switch_light,
                    [](C b) { return b.look.mode == ViewMode::lit; }},
        MenuCommand{"View", "Rendered picture", "F10", switch_render,
                    [](C b) { return b.look.mode == ViewMode::render; }},
        MenuCommand{"View", "Path-traced reference", "P", switch_method,
                    [](C b) { return b.look.path_traced; }},
        MenuCommand{"View", "Next renderer", "N", next_renderer},
        MenuCommand{"View", "Front", "F6", [](B b) { look_along(b, 2); },
                    [](C b) { return looks_along(b, 2); }, true},
        MenuCommand{"View", "Side", "F7", [](B b) { look_along(b, 0); },
                    [](C b) { return looks_along(b, 0); }},
        MenuCommand{"View", "Top", "F8", [](B b) { look_along(b, 1); },
                    [](C b) { return looks_along(b, 1); }},
        MenuCommand{"", "Front", "Keypad 1", [](B b) { look_along(b, 2); }},
        MenuCommand{"", "Side", "Keypad 3", [](B b) { look_along(b, 0); }},
        MenuCommand{"", "Top", "Keypad 7", [](B b) { look_along(b, 1); }},
        MenuCommand{"", "Orthographic", "Keypad 5", switch_projection},
        MenuCommand{"View", "Orthographic", "F9", switch_projection,
                    [](C b) { return b.navigator.orthographic; }},
        MenuCommand{"View", "Show what is chosen", "Home", frame_chosen},
        MenuCommand{"View", "Orbit", "O", switch_camera, [](C b) { return b.navigator.orbits; }},
        MenuCommand{"View", "Voxel edges", "", [](B b) { b.settings.edges = !b.settings.edges; },
                    [](C b) { return b.settings.edges; }, true},
        MenuCommand{"View", "Grid", "", [](B b) { b.settings.grid = !b.settings.grid; },
                    [](C b) { return b.settings.grid; }},
        MenuCommand{"View", "Panels", "H", [](B b) { b.shows_panels = !b.shows_panels; },
                    [](C b) { return b.shows_panels; }},
        MenuCommand{"View", "Sprite preview", "F3", switch_sprite, [](C b) { return b.shows_sprite; }},
        MenuCommand{"View", "Full screen", "F11",
                    [](B b) { b.settings.full_screen = !b.settings.full_screen; },
                    [](C b) { return b.settings.full_screen; }},
        MenuCommand{"View", "Play", "F2", switch_play, nullptr, true},
#if KARST_HAS_NET
        MenuCommand{"View", "Chat", "Return", open_chat},
#endif
        MenuCommand{"View", "Screenshot", "F12", [](B b) { b.wants_screenshot = true; }},
        MenuCommand{"View", "Copy as a command", "Ctrl+Shift+C", [](B b) { b.wants_command = true; }},
        MenuCommand{"Help", "Keys", "F1", [](B b) { b.shows_help = !b.shows_help; },
                    [](C b) { return b.shows_help; }},
    };
    return all;
}

}  // namespace karst::app::sandbox
