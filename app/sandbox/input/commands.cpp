#include "sandbox/input/commands.h"

#include <algorithm>

#include "sandbox/files/file_actions.h"

namespace karst::app::sandbox {
namespace {

void undo(Workbench& b) {
    b.tools.cancel();
    if (!b.document->undo()) b.say("There is nothing to undo.");
}

void redo(Workbench& b) {
    b.tools.cancel();
    if (!b.document->redo()) b.say("There is nothing to redo.");
}

void copy(Workbench& b) {
    if (!b.models.copy(*b.document)) b.tools.copy(*b.document);
    b.say("Copied. Ctrl+V pastes.");
}

void erase(Workbench& b) {
    if (b.tools.options.tool == Tool::model) {
        b.models.remove(*b.document);
    } else {
        b.tools.fill_selection(*b.document, air);
    }
}

void cut(Workbench& b) {
    copy(b);
    erase(b);
}

void paste(Workbench& b) {
    if (b.models.hold_copy()) {
        b.choose(Tool::model);
        return;
    }
    b.choose(Tool::paste);
    b.tools.selection.reset();
}

void select_all(Workbench& b) {
    if (!must(b.document->world().bounds()))
        throw std::runtime_error("This world has no end, so it cannot all be selected.");
    const Box all = must(b.document->world().volume(Box::world())).bounds();
    b.choose(Tool::select);
    b.tools.selection = all.empty() ? std::nullopt : std::optional(all);
}

void make_model(Workbench& b) {
    b.tools.copy(*b.document);
    b.choose(Tool::model);
    b.models.hold({.models = {b.tools.clip.value_or(Clip()).voxels}, .nodes = {{.models = {{0, 0}}}}},
                  "selection");
    b.tools.selection.reset();
    b.say("Click where it should stand.");
}

void turn(Workbench& b) {
    b.tools.options.paste.quarter_turns =
        (b.tools.options.paste.quarter_turns + (b.tools.options.tool == Tool::paste ? 1 : 0)) % 4;
    b.models.turn_and_scale(*b.document, 15, 1);
}

template <int Step>
void resize(Workbench& b) {
    ToolOptions& o = b.tools.options;
    if (o.tool == Tool::model) {
        b.models.turn_and_scale(*b.document, 0, Step > 0 ? 1.25 : 0.8);
    } else if (o.draws()) {
        o.pen_size = std::clamp(o.pen_size + Step, 1, largest_pen);
    } else {
        o.brush_size = std::clamp(o.brush_size + Step * std::max(o.brush_size / 5, 1), 1, largest_brush);
    }
}

void next_renderer(Workbench& b) {
    constexpr std::array names{"Ray traced", "Blocks", "Smooth"};
    const int next = b.look.mesher < Mesher::smooth ? static_cast<int>(b.look.mesher) + 1 : 0;
    b.look.mesher = static_cast<Mesher>(next);
    b.look.path_traced = false;
    b.say(names[next]);
}

void switch_method(Workbench& b) {
    b.look.path_traced = !b.look.path_traced;
}

void switch_camera(Workbench& b) {
    const Camera camera = b.navigator.camera();
    const Hit ahead = b.document->voxels().trace({camera.eye, camera.axes().forward});
    if (!b.navigator.orbits && ahead)
        b.navigator.look_at(camera.eye + camera.axes().forward * std::max(double{ahead.distance}, 1.0));
    b.navigator.orbits = !b.navigator.orbits;
    b.say(b.navigator.orbits ? "Orbiting" : "Flying");
}

void switch_sprite(Workbench& b) {
    b.shows_sprite = !b.shows_sprite;
    if (b.shows_sprite && (b.tools.options.sculpts() || !b.document->drawing()))
        b.say("The sprite shows while you draw, in a world up to 512 voxels across.");
}

void switch_play(Workbench& b) {
    if (b.play) {
        b.stop_playing();
        return;
    }
    b.document->check_unlocked();
    b.tools.cancel();
    b.models.let_go();
#if KARST_HAS_PLAY
    b.play = start_play(b);
#else
    throw std::runtime_error("This build has no play mode, which needs the physics and audio modules.");
#endif
}

#if KARST_HAS_NET
void open_chat(Workbench& b) {
    b.chats = b.session != nullptr;
    if (!b.chats) b.say("Chat is for a shared world. The File menu can host or join one.");
}
#endif

}  // namespace

std::span<const MenuCommand> menu_commands() {
    using B = Workbench&;
    using C = const Workbench&;
    static constexpr std::array all{
        MenuCommand{"File", "New", "Ctrl+N", [](B b) { open(b, "empty"); }},
        MenuCommand{"File", "Open...", "Ctrl+O", ask_to_open},
        MenuCommand{"File", "Open the demo", "", [](B b) { open(b, "demo"); }},
#if KARST_HAS_NET
        MenuCommand{"File", "Join a shared world...", "Ctrl+J", ask_to_join},
        MenuCommand{"File", "Host this world...", "Ctrl+H", ask_to_host},
#endif
        MenuCommand{"File", "Reload the scene", "F5", reload},
        MenuCommand{"File", "Place a model...", "Ctrl+M", ask_for_model},
        MenuCommand{"File", "Save", "Ctrl+S", [](B b) { save(b); }},
        MenuCommand{"File", "Save as...", "Ctrl+Shift+S", [](B b) { save_as(b); }},
        MenuCommand{"File", "Export...", "Ctrl+E", ask_to_export},
        MenuCommand{"File", "Export the sprite...", "Ctrl+Shift+E", ask_to_export_sprite},
        MenuCommand{"File", "Export the replay...", "Ctrl+Shift+R", ask_to_export_replay},
        MenuCommand{"File", "Quit", "Ctrl+Q", quit},
        MenuCommand{"Edit", "Undo", "Ctrl+Z", undo},
        MenuCommand{"Edit", "Redo", "Ctrl+Y", redo},
        MenuCommand{"", "Redo", "Ctrl+Shift+Z", redo},
        MenuCommand{"Edit", "Cut", "Ctrl+X", cut},
        MenuCommand{"Edit", "Copy", "Ctrl+C", copy},
        MenuCommand{"Edit", "Paste", "Ctrl+V", paste},
        MenuCommand{"Edit", "Delete", "Delete", erase},
        MenuCommand{"Edit", "Select all", "Ctrl+A", select_all},
        MenuCommand{"Edit", "Fill the selection", "Ctrl+F",
                    [](B b) { b.tools.fill_selection(*b.document, b.tools.options.material); }},
        MenuCommand{"Edit", "Copy as a model", "Ctrl+G", make_model},
        MenuCommand{"Edit", "Turn", "R", turn},
        MenuCommand{"Edit", "Smaller", "[", resize<-1>},
        MenuCommand{"Edit", "Larger", "]", resize<1>},
        MenuCommand{"View", "Play", "F2", switch_play},
#if KARST_HAS_NET
        MenuCommand{"View", "Chat", "Return", open_chat},
#endif
        MenuCommand{"View", "Orbit", "O", switch_camera, [](C b) { return b.navigator.orbits; }},
        MenuCommand{"View", "Path-traced reference", "P", switch_method,
                    [](C b) { return b.look.path_traced; }},
        MenuCommand{"View", "Next renderer", "N", next_renderer},
        MenuCommand{"View", "Panels", "H", [](B b) { b.shows_panels = !b.shows_panels; },
                    [](C b) { return b.shows_panels; }},
        MenuCommand{"View", "Sprite preview", "F3", switch_sprite, [](C b) { return b.shows_sprite; }},
        MenuCommand{"View", "Full screen", "F11",
                    [](B b) { b.settings.full_screen = !b.settings.full_screen; },
                    [](C b) { return b.settings.full_screen; }},
        MenuCommand{"View", "Screenshot", "F12", [](B b) { b.wants_screenshot = true; }},
        MenuCommand{"View", "Copy as a karst render command", "Ctrl+Shift+C",
                    [](B b) { b.wants_command = true; }},
        MenuCommand{"Help", "Keys", "F1", [](B b) { b.shows_help = !b.shows_help; },
                    [](C b) { return b.shows_help; }},
    };
    return all;
}

}  // namespace karst::app::sandbox
