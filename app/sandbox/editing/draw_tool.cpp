// A freehand stroke is a row of dabs, each one use of the brush. They are spaced along the pointer's path,
// mirrored, and committed once a frame. Lines, boxes and faces are committed when the button is released.
#include "sandbox/editing/draw_tool.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "karst/voxel/summary.h"

namespace karst::app::sandbox {
namespace {

/// Between the dabs of a brush that works for as long as it is held.
constexpr double seconds_per_dab = 0.1;
/// A drag that jumps further, as off an edge to the far hills, leaves a gap.
constexpr double longest_jump = 200;
constexpr int fill_reach = 512;
/// That one drag of a face may change.
constexpr std::uint64_t most_extruded = 1 << 24;

bool works_while_held(ToolShape shape) {
    return shape >= ToolShape::hill;
}

bool is_freehand(ToolShape shape) {
    return shape == ToolShape::voxel || shape >= ToolShape::brush;
}

field::Shape brush_shape(BrushShape shape, double width) {
    if (shape == BrushShape::sphere) return field::sphere(width / 2);
    return shape == BrushShape::cube ? field::box(width, width, width) : field::cylinder(width / 2, width);
}

/// A click that merely misses an object must not leave a voxel of it far away, where nobody looks.
bool is_far_from(const Target& target, glm::dvec3 point) {
    constexpr double least_reach = 24;
    const Box bounds = target.volume() != nullptr ? target.volume()->bounds() : Box();
    if (bounds.empty()) return false;
    const glm::dvec3 nearest = glm::clamp(point, glm::dvec3(bounds.min.vec()), glm::dvec3(bounds.max.vec()));
    return glm::distance(point, nearest) > std::max(least_reach, glm::length(glm::dvec3(bounds.size())) / 2);
}

/// How many layers a drag has taken a face out, or in. It is never 0.
int layers_for(Mode mode, double steps, const Volume& face) {
    const std::uint64_t most_layers = most_extruded / std::max<std::uint64_t>(summarize(face, {}).voxels, 1);
    const auto most = static_cast<double>(most_layers);
    const int layers = static_cast<int>(std::clamp(std::round(steps), -most, most));
    if (mode == Mode::erase) return -std::max(std::abs(layers), 1);
    return layers != 0 && mode == Mode::attach ? layers : 1;
}

}  // namespace

Box mapped(const Box& box, const Placement& map) {
    const glm::dvec3 one = glm::round(map(box.min.vec()));
    const glm::dvec3 other = glm::round(map(box.max.vec()));
    return {voxel_around(glm::min(one, other)), voxel_around(glm::max(one, other))};
}

std::vector<Placement> mirror_images(const ToolOptions& options) {
    std::vector<Placement> images(1);
    for (int axis = 0; axis < 3; ++axis) {
        if (!options.mirror[axis]) continue;
        const Placement mirror = placement_of(
            {.position = glm::round(2.0 * options.mirror_at) * unit(axis), .scale = 1.0 - 2.0 * unit(axis)});
        for (const Placement& image : std::vector(images)) images.push_back(mirror * image);
    }
    return images;
}

Mode DrawTool::mode_for(const Pointer& pointer) const {
    if (stroke_) return stroke_->mode;
    if (!pointer.shift || options_.mode == Mode::paint) return options_.mode;
    return options_.mode == Mode::attach ? Mode::erase : Mode::attach;
}

/// An object can be built onto anything else, but nothing else can be changed through it.
std::optional<Aim> DrawTool::usable_aim(const Target& target, const Snapshot& voxels, const Pointer& pointer,
                                        Mode mode) const {
    DrawingPlane plane = options_.plane;
    plane.only = plane.only && !options_.sculpts() && options_.shape != ToolShape::face;
    const std::optional<Aim> aim = aim_at(target, voxels, pointer.ray(), plane);
    if (!aim || aim->on == Aim::On::target) return aim;
    if (!stroke_ && is_far_from(target, aim->point)) return std::nullopt;
    const bool builds = mode == Mode::attach && !target.is_terrain() && !works_while_held(options_.shape);
    return options_.shape != ToolShape::face && (aim->on == Aim::On::plane || builds) ? aim : std::nullopt;
}

glm::dvec3 DrawTool::spot(const Aim& aim, Mode mode) const {
    const int size = options_.size();
    const bool builds = mode == Mode::attach && !works_while_held(options_.shape);
    // An even width is centred on a corner of the grid, and an odd one on a voxel.
    glm::dvec3 middle = size % 2 == 0 ? glm::round(aim.point) : middle_of(builds ? aim.front : aim.voxel);
    if (options_.sculpts()) return middle;
    // A pen lies wholly on one side of the surface.
    const int axis = aim.axis();
    const double surface = middle_of(aim.front)[axis] - 0.5 * aim.normal[axis];
    middle[axis] = surface + (builds || aim.on == Aim::On::plane ? 0.5 : -0.5) * size * aim.normal[axis];
    return middle;
}

Box DrawTool::box_at(glm::dvec3 spot) const {
    return Box::cube(voxel_around(spot - options_.size() / 2.0 + 0.5), options_.size());
}

Box DrawTool::dragged_box(const Aim& first, const Aim& last, Mode mode) const {
    const bool builds = mode == Mode::attach || first.on == Aim::On::plane;
    const VoxelPos corner = builds ? first.front : first.voxel;
    return enclosing(box_between(corner, builds ? last.front : last.voxel),
                     Box::cube(corner + first.normal * ((options_.size() - 1) * (builds ? 1 : -1)), 1));
}

/// The places for dabs from one aim to another, without the first.
std::vector<glm::dvec3> DrawTool::spots_between(const Aim& from, const Aim& to, Mode mode) const {
    const glm::dvec3 way = spot(to, mode) - spot(from, mode);
    const double longest = std::max({std::abs(way.x), std::abs(way.y), std::abs(way.z)});
    const int steps = static_cast<int>(
        std::ceil(longest / (options_.sculpts() ? std::max(options_.size() / 4.0, 1.0) : 1.0)));
    std::vector<glm::dvec3> spots;
    for (int i = 1; i <= steps; ++i) spots.push_back(spot(from, mode) + glm::round(way * (1.0 * i / steps)));
    return spots;
}

Volume DrawTool::face_at(const Target& target, const Aim& aim) const {
    return select_face(target.voxels_near(aim.voxel), aim.voxel, aim.face(),
                       {.same_material = options_.face_by_color});
}

ModelSet DrawTool::face_voxels(const Target& target, const Volume& face, Face side, int layers,
                               Mode mode) const {
    Volume voxels = face;
    if (mode != Mode::paint)
        voxels = layers > 0 ? extruded(face, side, 1, layers) : extruded(face, side, layers + 1, 0);
    if (mode == Mode::paint || !options_.extrudes_colors)
        voxels = voxels.remapped(std::vector(target.materials().size(), options_.material));
    ModelSet model = target.model_of(std::move(voxels));
    model.nodes.clear();
    for (const Placement& image : mirror_images(options_))
        model.nodes.insert(model.nodes.begin(), {.pose = pose_of(image), .models = {{}}});
    return model;
}

void DrawTool::apply(const Target& target, VoxelEdit& edit, const field::Shape& shape, Mode mode,
                     MaterialId first, Brush brush) const {
    if (mode == Mode::erase) {
        must(edit.carve(shape, brush));
    } else if (mode == Mode::attach) {
        // On the terrain it takes the place of water and plants too.
        if (!target.is_terrain() && !target.document().scene().smooth) brush.only = {air};
        must(edit.add(shape.as(options_.material), brush));
    } else if (options_.replaces && first != air) {
        must(edit.replace(shape, first, options_.material, brush));
    } else {
        must(edit.paint(shape, options_.material, brush));
    }
}

void DrawTool::dab(const Target& target, VoxelEdit& edit, glm::dvec3 spot, Stroke& stroke) const {
    const field::Shape shape = brush_shape(options_.brush, options_.size()).translate(spot);
    const Brush brush{.strength = options_.strength, .softness = options_.softness, .seed = stroke.count++};
    const double rise = std::clamp(options_.size() / 8.0, 1.0, 8.0);
    switch (options_.shape) {
        case ToolShape::brush: apply(target, edit, shape, stroke.mode, stroke.first.material, brush); break;
        case ToolShape::hill:
            must(stroke.mode == Mode::erase ? edit.lower(shape, rise, brush)
                                            : edit.raise(shape, rise, brush));
            break;
        case ToolShape::smooth: must(edit.smooth(shape, brush)); break;
        case ToolShape::flatten:
            must(edit.flatten(shape, glm::round(stroke.first.point), {0, 1, 0}, brush));
            break;
        default: apply(target, edit, field::box_of(box_at(spot)), stroke.mode, stroke.first.material);
    }
}

/// Attaching fills one layer, within an outline. So does painting on the plane.
void DrawTool::fill(const Target& target, const Aim& aim, Mode mode) const {
    const bool fills_air = mode == Mode::attach || aim.on == Aim::On::plane;
    const MaterialId material = mode == Mode::erase ? air : options_.material;
    const glm::ivec3 reach = fills_air ? fill_reach * (1 - glm::abs(aim.normal)) : glm::ivec3(fill_reach / 2);
    const std::size_t most = target.is_terrain() ? 1'000'000 : most_extruded;
    target.change([&](VoxelEdit& edit) {
        for (const Placement& image : mirror_images(options_)) {
            const VoxelPos start =
                voxel_around(image(middle_of(mode == Mode::attach ? aim.front : aim.voxel)));
            const MaterialId found = must(edit.get(start));
            if (found == material || (found == air && !fills_air) || (found != air && mode == Mode::attach))
                continue;
            if (!edit.flood(start, material,
                            {{start - reach, start + reach + glm::ivec3(1)}, found == air ? 200'000 : most}))
                throw std::runtime_error(found == air ? "That would fill air, and there is no closed outline "
                                                        "around it. To recolour, fill with Paint."
                                                      : "That is too much to fill; try a brush.");
        }
    });
}

void DrawTool::fill_box(const Target& target, const Box& box, Mode mode, MaterialId first) {
    target.change([&](VoxelEdit& edit) {
        for (const Placement& image : mirror_images(options_))
            apply(target, edit, field::box_of(mapped(box, image)), mode, first);
    });
    if (!box_) return;
    box_->space.bounds = box;
    box_->revision = target.document().revision();
}

std::optional<GizmoSpace> DrawTool::arrow_space(const Target& target) const {
    const bool holds = box_ && box_->revision == target.document().revision() &&
                       options_.shape == ToolShape::box && box_->space.to_world == target.place().own;
    return holds ? std::optional(box_->space) : std::nullopt;
}

void DrawTool::cancel() {
    stroke_.reset();
    raising_.reset();
    box_.reset();
}

void DrawTool::press(const Target& target, const Pointer& pointer) {
    target.check_editable();
    Document& document = target.document();
    document.begin_step();
    if (const std::optional<GizmoSpace> space = arrow_space(target))
        raising_ = GizmoDrag::begin(*space, pointer);
    if (raising_) return;
    const Mode mode = mode_for(pointer);
    const std::optional<Aim> found = usable_aim(target, document.voxels(), pointer, mode);
    if (!found) {
        const Hit hit = first_surface(document.voxels(), document.scene().materials, pointer.ray());
        const std::optional<Aim> aim = aim_at(target, document.voxels(), pointer.ray(), options_.plane);
        if (aim && aim->on == Aim::On::plane && is_far_from(target, aim->point))
            throw std::runtime_error(
                "That is far from the object. Start nearer to it, or add another with Ctrl+Shift+N.");
        if (!hit || target.holds(document.voxels(), hit)) return;
        throw std::runtime_error(fmt::format("That is \"{}\". Ctrl+click it to work on it.",
                                             label_of(document, object_of(document.voxels(), hit))));
    }
    if (options_.shape == ToolShape::fill) {
        fill(target, *found, mode);
        return;
    }
    stroke_ = {document.voxels(), mode, *found, *found, pointer.point};
    if (is_freehand(options_.shape)) stroke_->dabs.push_back(spot(*found, mode));
    if (options_.shape == ToolShape::face) stroke_->face = face_at(target, *found);
    face_preview_.reset();
    drag(target, pointer);
}

void DrawTool::drag(const Target& target, const Pointer& pointer) {
    if (!stroke_) return;
    Stroke& stroke = *stroke_;
    const ToolShape shape = options_.shape;
    if (shape == ToolShape::face) {
        const Placement& own = target.place().own;
        const double steps = pointer.view.steps_dragged(
            own(stroke.first.point), own.axes * glm::dvec3(stroke.first.normal), stroke.start, pointer.point);
        stroke.layers = layers_for(stroke.mode, steps, stroke.face);
        return;
    }
    std::optional<Aim> found = usable_aim(
        target, works_while_held(shape) ? target.document().voxels() : stroke.voxels, pointer, stroke.mode);
    // Past the edge of what it began on, a line or a box goes on in that plane, and does not drop to the
    // floor.
    const bool has_left = !found || (found->on == Aim::On::plane && stroke.first.on != Aim::On::plane);
    if (has_left && stroke.first.on != Aim::On::plane)
        found = is_freehand(shape) ? std::nullopt : aim_in_plane_of(stroke.first, target, pointer.ray());
    const bool was_lifted = std::exchange(stroke.lifted, !found);
    if (!found) return;
    if (is_freehand(shape) && !works_while_held(shape)) {
        const double jump = glm::distance(spot(*found, stroke.mode), spot(stroke.last, stroke.mode));
        if (jump < (options_.sculpts() ? options_.size() / 4.0 : 0.5)) return;
        const std::vector<glm::dvec3> spots = was_lifted || jump > longest_jump
                                                  ? std::vector{spot(*found, stroke.mode)}
                                                  : spots_between(stroke.last, *found, stroke.mode);
        stroke.dabs.insert(stroke.dabs.end(), spots.begin(), spots.end());
    }
    stroke.last = *found;
}

void DrawTool::tick(const Target& target, const Pointer& pointer, double seconds) {
    drag(target, pointer);
    if (!stroke_) return;
    Stroke& stroke = *stroke_;
    stroke.held += seconds;
    if (works_while_held(options_.shape) && stroke.held >= seconds_per_dab && stroke.dabs.empty() &&
        !stroke.lifted)
        stroke.dabs.push_back(spot(stroke.last, stroke.mode));
    if (stroke.dabs.empty()) return;
    stroke.held = 0;
    target.change([&](VoxelEdit& edit) {
        for (const glm::dvec3 spot : std::exchange(stroke.dabs, {})) {
            std::vector<glm::dvec3> done;
            for (const Placement& image : mirror_images(options_)) {
                if (std::ranges::count(done, image(spot)) == 0)
                    dab(target, edit, done.emplace_back(image(spot)), stroke);
            }
        }
    });
}

void DrawTool::release(const Target& target, const Pointer& pointer) {
    if (const std::optional<GizmoDrag> raised = std::exchange(raising_, {}); raised && box_) {
        const Box& base = raised->space().bounds;
        fill_box(target, enclosing(base, mapped(base, raised->map_at(pointer))), box_->mode,
                 box_->first_material);
    }
    drag(target, pointer);
    if (!stroke_) return;
    if (options_.shape == ToolShape::line) {
        if (glm::distance(stroke_->first.point, stroke_->last.point) > 20 * longest_jump)
            throw std::runtime_error("That line is too long.");
        stroke_->dabs = spots_between(stroke_->first, stroke_->last, stroke_->mode);
        stroke_->dabs.push_back(spot(stroke_->first, stroke_->mode));
    }
    tick(target, pointer, 0);
    const std::optional<Stroke> ended = std::exchange(stroke_, {});
    if (!ended) return;
    const Aim& first = ended->first;
    if (options_.shape == ToolShape::box) {
        const bool goes_out = ended->mode == Mode::attach || first.on == Aim::On::plane;
        box_ = {{.to_world = target.place().own, .lone_arrow = goes_out ? first.normal : -first.normal},
                ended->mode,
                first.material,
                0};
        fill_box(target, dragged_box(first, ended->last, ended->mode), ended->mode, first.material);
    } else if (options_.shape == ToolShape::face) {
        const field::Shape shape = field::stamp(
            must(face_voxels(target, ended->face, first.face(), ended->layers, ended->mode).flatten()));
        target.change([&](VoxelEdit& edit) {
            if (ended->mode == Mode::attach && ended->layers > 0) {
                must(edit.add(shape, {.only = {air}}));
            } else {
                apply(target, edit, shape, ended->mode == Mode::paint ? Mode::paint : Mode::erase,
                      first.material);
            }
        });
    }
}

}  // namespace karst::app::sandbox
