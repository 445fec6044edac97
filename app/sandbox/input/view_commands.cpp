#include "sandbox/input/view_commands.h"

#include <glm/geometric.hpp>

#include "sandbox/files/file_actions.h"

namespace karst::app::sandbox::view_commands {
namespace {

/// Orbits what is ahead.
void start_orbit(Workbench& b) {
    const Camera camera = b.navigator.camera();
    const Hit ahead = b.document->voxels().trace({camera.eye, camera.axes().forward});
    if (!b.navigator.orbits && ahead)
        b.navigator.look_at(camera.eye + camera.axes().forward * std::max(double{ahead.distance}, 1.0));
    b.navigator.orbits = true;
}

}  // namespace

void switch_light(Workbench& b) {
    b.show_view(b.look.mode == ViewMode::modelling ? ViewMode::lit : ViewMode::modelling);
}

void switch_render(Workbench& b) {
    if (b.look.mode == ViewMode::render) {
        b.leave_render_view();
    } else {
        b.show_view(ViewMode::render);
    }
}

void switch_method(Workbench& b) {
    b.look.path_traced = !b.look.path_traced || b.look.mode != ViewMode::lit;
    b.show_view(ViewMode::lit);
}

void next_renderer(Workbench& b) {
    constexpr std::array names{"Ray traced", "Blocks", "Smooth"};
    const int next = b.look.mesher < Mesher::smooth ? static_cast<int>(b.look.mesher) + 1 : 0;
    b.look.mesher = static_cast<Mesher>(next);
    b.look.path_traced = false;
    b.show_view(ViewMode::lit);
    b.say(names[next]);
}

bool looks_along(const Workbench& b, int axis) {
    return b.plane_before && std::abs(b.navigator.camera().axes().forward[axis]) > 0.999;
}

void look_along(Workbench& b, int axis) {
    const double side = looks_along(b, axis) && b.navigator.camera().axes().forward[axis] < 0 ? -1 : 1;
    start_orbit(b);
    b.navigator.look_from(Orbit::towards(unit(axis) * side + 0.0));
    b.navigator.orthographic = true;
    const DrawingPlane usual = b.plane_before.value_or(b.tools.plane);
    b.plane_before = usual;
    Box around = b.editor->objects.bounds_in({});
    if (around.empty() && b.document->asset()) around = b.document->voxels().bounds();
    const double middle = b.document->asset() || !around.empty()
                              ? around.min.vec()[axis] + static_cast<double>(around.size()[axis]) / 2
                              : b.navigator.focus()[axis];
    b.tools.plane = {axis, axis == usual.axis ? usual.level : static_cast<int>(std::floor(middle)),
                     usual.only};
    b.wants_cut = true;
}

void switch_projection(Workbench& b) {
    start_orbit(b);
    b.navigator.orthographic = !b.navigator.orthographic;
    b.wants_cut = true;
}

void frame_chosen(Workbench& b) {
    const std::optional<Box>& selection = b.editor->selection.box();
    Box box = selection ? mapped(*selection, b.editor->objects.target().place().own)
                        : b.editor->objects.bounds_in({});
    if (box.empty() && !b.document->asset())
        throw std::runtime_error("Select something first, or choose an object.");
    if (box.empty()) box = b.document->voxels().bounds();
    const glm::dvec3 size(box.size());
    b.navigator.frame(glm::dvec3(box.min.vec()) + size / 2.0,
                      box.empty() ? 16 : std::max(glm::length(size) * 0.55, 3.0));
    b.wants_cut = true;
}

void switch_camera(Workbench& b) {
    const bool orbited = b.navigator.orbits;
    start_orbit(b);
    b.navigator.orbits = !orbited;
    b.say(b.navigator.orbits ? "Orbiting" : "Flying");
}

void switch_sprite(Workbench& b) {
    b.shows_sprite = !b.shows_sprite;
    if (b.shows_sprite && ((b.tools.sculpts() && !b.document->asset()) || !drawing_of(*b.document)))
        b.say("The sprite shows while you draw, in a world up to 512 voxels across.");
}

void switch_play(Workbench& b) {
    if (b.play) {
        b.stop_playing();
        return;
    }
    b.document->check_unlocked();
    b.editor->cancel();
#if KARST_HAS_PLAY
    if (b.document->asset()) {
        b.question = {
            "Playing needs terrain to walk on. Leave this model, and play in a world that is made of it?",
            {{"Play", [&b] { make_world(b, [&b] { b.plays_when_loaded = true; }); }}}};
        return;
    }
    b.editor->objects.choose({});
    b.timeline.plays = true;
    b.show_view(ViewMode::lit);
    b.play = start_play(b);
#else
    throw std::runtime_error("This build has no play mode, which needs the physics and audio modules.");
#endif
}

}  // namespace karst::app::sandbox::view_commands
