// A freehand stroke is a row of dabs, each one use of the brush. They are spaced along the pointer's path,
// mirrored, and committed once a frame. Lines and boxes are committed when the button is released.
#include "sandbox/editing/tools.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "input.h"

#include "karst/sprite/look_map.h"

namespace karst::app::sandbox {
namespace {

using Pen = Outline::Pen;

/// Between the dabs of a brush that works for as long as it is held.
constexpr double seconds_per_dab = 0.1;
/// A drag that jumps further, as off an edge to the far hills, leaves a gap.
constexpr double longest_jump = 200;
constexpr int fill_reach = 512;

bool works_while_held(Tool tool) {
    return tool >= Tool::smooth && tool <= Tool::lower;
}

bool is_freehand(Tool tool) {
    return tool <= Tool::pencil || tool == Tool::eraser;
}

field::Shape brush_shape(BrushShape shape, double width) {
    if (shape == BrushShape::sphere) return field::sphere(width / 2);
    return shape == BrushShape::cube ? field::box(width, width, width) : field::cylinder(width / 2, width);
}

void fill_box(Edit& edit, const Box& box, MaterialId id) {
    must(id == air ? edit.carve(field::box_of(box)) : edit.add(field::box_of(box).as(id)));
}

VoxelPos voxel_at(glm::dvec3 point) {
    return VoxelPos::from(glm::floor(point));
}

/// Whether two liquids are drawn as one body, with no surface between them, as the waters of two biomes are.
bool liquids_join(const MaterialTable& materials, MaterialId a, MaterialId b) {
    const auto index_of = [&](MaterialId id) {
        return id < materials.size() ? VoxelLook::of(materials[id], {}).joining_index : 0;
    };
    return index_of(a) > 0 && index_of(a) == index_of(b);
}

/// The first surface along a ray, not counting that of any water or glass that the eye is in.
Hit first_surface(const Snapshot& voxels, const MaterialTable& materials, const Ray& ray) {
    constexpr int most_borders = 1024;
    Ray onward = ray;
    onward.medium = voxels.material_at(ray.origin);
    Hit hit = voxels.trace(onward);
    for (int borders = 0; hit && onward.medium != air && borders < most_borders; ++borders) {
        const bool joins = hit.model == 0 && liquids_join(materials, onward.medium, hit.material);
        if (hit.material != air && !joins) break;
        // The step past the border grows with the distance, as a hit's rounding does.
        const double left_at = hit.distance * (1 + 1e-6) + 1e-3;
        onward = {ray.at(left_at), ray.direction};
        onward.medium = hit.material;
        hit = voxels.trace(onward);
        hit.distance += static_cast<float>(left_at);
    }
    return hit;
}

/// Whether a placed model lies before the point that is aimed at. One that the eye is inside does not count,
/// or no tool would work there.
bool hidden_by_model(const Snapshot& voxels, const MaterialTable& materials, const Ray& ray, const Aim& aim) {
    const Hit hit = first_surface(voxels, materials, ray);
    return hit && hit.model != 0 && hit.distance > 0 && hit.distance <= glm::distance(ray.origin, aim.point);
}

}  // namespace

const ToolInfo& info_of(Tool tool) {
    static constexpr std::array<ToolInfo, 17> all{{
        {"Add", "1", "Drag to add the material."},
        {"Carve", "2", "Drag to dig."},
        {"Paint", "3", "Drag to recolour what is there."},
        {"Replace", "4", "Drag to recolour only the material that you start on."},
        {"Smooth", "5", "Hold to even out the surface."},
        {"Flatten", "6", "Hold to level the ground to the height that you start on."},
        {"Raise", "7", "Hold to lift the ground."},
        {"Lower", "8", "Hold to sink the ground."},
        {"Pencil", "B", "Drag to draw voxels, on what is there or on the plane."},
        {"Line", "L", "Drag from one end to the other."},
        {"Box", "K", "Drag from corner to corner. The size is its least thickness."},
        {"Fill", "G",
         "Click a material to recolour all that is joined to it, or inside an outline on the plane."},
        {"Eraser", "X", "Drag to remove voxels."},
        {"Select", "C", "Drag from corner to corner. The size is how far it reaches up and down."},
        {"Paste", "V", "Click to paste what was copied. R turns it."},
        {"Pick", "I", "Click to take a material. Alt+click does so with any tool."},
        {"Models", "M", "Click a model to choose it, and drag to move it. R turns it, [ and ] scale it."},
    }};
    return all[static_cast<int>(tool)];
}

std::optional<Aim> Tools::aim(const Snapshot& voxels, const MaterialTable& materials, const Ray& ray) const {
    const std::optional<Aim> behind = aim_past_models(voxels, materials, ray);
    return behind && !hidden_by_model(voxels, materials, ray, *behind) ? behind : std::nullopt;
}

std::optional<Aim> Tools::aim_past_models(const Snapshot& voxels, const MaterialTable& materials,
                                          const Ray& ray) const {
    const Hit hit = first_surface(must(voxels.with_models({})), materials, ray);
    if (hit && hit.face != Face::none && !(options.draws() && options.only_on_plane)) {
        return Aim{ray.origin + glm::dvec3(ray.direction) * double{hit.distance}, hit.voxel,
                   hit.voxel + normal_of(hit.face), normal_of(hit.face), hit.material};
    }
    const int axis = options.plane_axis;
    const std::optional<glm::dvec3> point = meet_plane(ray, axis, options.plane_level);
    if (!point) return std::nullopt;
    glm::ivec3 normal(0);
    normal[axis] = 1;
    return Aim{*point, voxel_at(*point), voxel_at(*point), normal, air};
}

glm::dvec3 Tools::spot(const Aim& aim) const {
    const bool builds = options.tool == Tool::add || (options.draws() && options.tool != Tool::eraser);
    // An even width is centred on a corner of the grid, and an odd one on a voxel.
    glm::dvec3 middle = size() % 2 == 0 ? glm::round(aim.point) : middle_of(builds ? aim.front : aim.voxel);
    if (options.draws()) {
        // A pen lies wholly on one side of the surface.
        const glm::dvec3 normal(aim.normal);
        const double side = builds || aim.material == air ? 1 : -1;
        middle += normal * (glm::dot(glm::round(aim.point) - middle, normal) + side * size() / 2.0);
    }
    return middle;
}

Box Tools::box_at(glm::dvec3 spot) const {
    return Box::cube(voxel_at(spot - size() / 2.0 + 0.5), size());
}

Box Tools::dragged_box(const Aim& first, const Aim& last) const {
    if (options.tool == Tool::select) {
        const Box box = box_between(first.voxel, last.voxel);
        const glm::ivec3 reach(0, options.brush_size, 0);
        return {box.min - reach, box.max + reach};
    }
    return enclosing(box_between(first.front, last.front),
                     Box::cube(first.front + first.normal * (size() - 1), 1));
}

Box Tools::paste_box(const Aim& aim) const {
    glm::ivec3 size = clip ? clip->size : glm::ivec3(0);
    if (options.paste.quarter_turns % 2 != 0) std::swap(size.x, size.z);
    const glm::ivec3 behind =
        glm::mix(size / 2, glm::max(-aim.normal, 0) * (size - 1), glm::notEqual(aim.normal, glm::ivec3(0)));
    return {aim.front - behind, aim.front - behind + size};
}

std::vector<glm::dvec3> Tools::images_of(glm::dvec3 point) const {
    std::vector<glm::dvec3> images{point};
    for (int axis = 0; axis < 3; ++axis) {
        const double other = 2.0 * options.mirror_at[axis] - point[axis];
        if (!options.mirror[axis] || other == point[axis] || std::abs(other) >= world_limit) continue;
        for (glm::dvec3 image : std::vector(images)) {
            image[axis] = other;
            images.push_back(image);
        }
    }
    return images;
}

std::vector<Box> Tools::images_of(const Box& box) const {
    const glm::dvec3 half = glm::dvec3(box.size()) / 2.0;
    std::vector<Box> images;
    for (const glm::dvec3 middle : images_of(glm::dvec3(box.min.vec()) + half))
        images.push_back({voxel_at(middle - half), voxel_at(middle + half)});
    return images;
}

/// The places for dabs from one aim to another, without the first.
std::vector<glm::dvec3> Tools::spots_between(const Aim& from, const Aim& to) const {
    const glm::dvec3 way = spot(to) - spot(from);
    const double longest = std::max({std::abs(way.x), std::abs(way.y), std::abs(way.z)});
    const int steps =
        static_cast<int>(std::ceil(longest / (options.sculpts() ? std::max(size() / 4.0, 1.0) : 1.0)));
    std::vector<glm::dvec3> spots;
    for (int i = 1; i <= steps; ++i) spots.push_back(spot(from) + glm::round(way * (1.0 * i / steps)));
    return spots;
}

void Tools::dab(Edit& edit, glm::dvec3 spot, Stroke& stroke) const {
    const field::Shape shape = brush_shape(options.shape, size()).translate(spot);
    const Brush brush{.strength = options.strength, .softness = options.softness, .seed = stroke.count++};
    const double rise = std::clamp(size() / 8.0, 1.0, 8.0);
    switch (options.tool) {
        case Tool::add: must(edit.add(shape.as(options.material), brush)); break;
        case Tool::carve: must(edit.carve(shape, brush)); break;
        case Tool::paint: must(edit.paint(shape, options.material, brush)); break;
        case Tool::replace: must(edit.replace(shape, stroke.first.material, options.material, brush)); break;
        case Tool::smooth: must(edit.smooth(shape, brush)); break;
        case Tool::flatten:
            must(edit.flatten(shape, glm::round(stroke.first.point), {0, 1, 0}, brush));
            break;
        case Tool::raise: must(edit.raise(shape, rise, brush)); break;
        case Tool::lower: must(edit.lower(shape, rise, brush)); break;
        default: fill_box(edit, box_at(spot), options.tool == Tool::eraser ? air : options.material);
    }
}

void Tools::flood(Edit& edit, const Aim& aim) const {
    for (const glm::dvec3 start : images_of(middle_of(aim.voxel))) {
        const MaterialId found = must(edit.get(voxel_at(start)));
        if (found == options.material || (found == air && aim.material != air)) continue;
        const glm::ivec3 reach = found == air ? fill_reach * (1 - aim.normal) : glm::ivec3(fill_reach / 2);
        const FloodOptions limits{{voxel_at(start) - reach, voxel_at(start) + reach + glm::ivec3(1)},
                                  found == air ? 200'000u : 1'000'000u};
        if (!edit.flood(voxel_at(start), options.material, limits))
            throw std::runtime_error(found == air ? "There is no closed outline around that."
                                                  : "That is too much to fill; try Replace.");
    }
}

void Tools::pick(const Document& document, const Ray& ray) {
    const Snapshot& voxels = document.voxels();
    if (const Hit hit = voxels.trace(ray); hit && hit.model != 0 && hit.material != air) {
        if (voxels.model(hit.model).materials)
            throw std::runtime_error("That model has a palette of its own.");
        options.material = hit.material;
        return;
    }
    const Tools on_voxels;
    const std::optional<Aim> found = on_voxels.aim(voxels, document.scene().materials, ray);
    if (found && found->material != air) options.material = found->material;
}

void Tools::press(Document& document, const Ray& ray) {
    if (options.tool == Tool::pick) pick(document, ray);
    const std::optional<Aim> found = aim(document.voxels(), document.scene().materials, ray);
    if (options.tool == Tool::pick) return;
    if (!found && aim_past_models(document.voxels(), document.scene().materials, ray))
        throw std::runtime_error("That is a placed model. This tool works on the terrain; M moves models.");
    if (!found) return;
    document.begin_step();
    if (options.tool != Tool::fill && options.tool != Tool::paste) {
        stroke_ = {document.voxels(), *found, *found};
        if (is_freehand(options.tool)) stroke_->dabs.push_back(spot(*found));
        return;
    }
    Edit edit = document.world().edit();
    if (options.tool == Tool::fill) {
        flood(edit, *found);
    } else if (clip) {
        must(edit.paste(*clip, paste_box(*found).min, options.paste));
    } else {
        throw std::runtime_error("There is nothing to paste. Select something, and copy it with Ctrl+C.");
    }
    document.commit(edit);
}

void Tools::drag(Document& document, const Ray& ray) {
    if (!stroke_) return;
    const std::optional<Aim> found = aim(works_while_held(options.tool) ? document.voxels() : stroke_->voxels,
                                         document.scene().materials, ray);
    const bool was_lifted = std::exchange(stroke_->lifted, !found);
    if (!found) return;
    if (is_freehand(options.tool) && !works_while_held(options.tool)) {
        const double jump = glm::distance(spot(*found), spot(stroke_->last));
        if (jump < (options.sculpts() ? size() / 4.0 : 0.5)) return;
        const std::vector<glm::dvec3> spots = was_lifted || jump > longest_jump
                                                  ? std::vector{spot(*found)}
                                                  : spots_between(stroke_->last, *found);
        stroke_->dabs.insert(stroke_->dabs.end(), spots.begin(), spots.end());
    }
    stroke_->last = *found;
}

void Tools::tick(Document& document, const Ray& ray, double seconds) {
    drag(document, ray);
    if (!stroke_) return;
    stroke_->held += seconds;
    if (works_while_held(options.tool) && stroke_->held >= seconds_per_dab && stroke_->dabs.empty() &&
        !stroke_->lifted)
        stroke_->dabs.push_back(spot(stroke_->last));
    if (stroke_->dabs.empty()) return;
    stroke_->held = 0;
    Edit edit = document.world().edit();
    for (const glm::dvec3 spot : std::exchange(stroke_->dabs, {})) {
        for (const glm::dvec3 image : images_of(spot)) dab(edit, image, *stroke_);
    }
    document.commit(edit);
}

void Tools::release(Document& document, const Ray& ray) {
    drag(document, ray);
    if (!stroke_) return;
    const Aim first = stroke_->first;
    const Aim last = stroke_->last;
    if (options.tool == Tool::line) {
        if (glm::distance(first.point, last.point) > 20 * longest_jump)
            throw std::runtime_error("That line is too long.");
        stroke_->dabs = spots_between(first, last);
        stroke_->dabs.push_back(spot(first));
    }
    tick(document, ray, 0);
    stroke_.reset();
    if (options.tool == Tool::select) selection = dragged_box(first, last);
    if (options.tool != Tool::box) return;
    Edit edit = document.world().edit();
    for (const Box& box : images_of(dragged_box(first, last))) fill_box(edit, box, options.material);
    document.commit(edit);
}

/// The clip is cut to what is in it, so that it stands on the ground when it is pasted.
void Tools::copy(Document& document) {
    if (!selection) throw std::runtime_error("Nothing is selected. Press C, and drag.");
    Edit edit = document.world().edit();
    const Box solid = must(edit.copy(*selection)).voxels.bounds();
    if (solid.empty()) throw std::runtime_error("The selection is empty.");
    clip = must(edit.copy({solid.min + selection->min.vec(), solid.max + selection->min.vec()}));
}

void Tools::fill_selection(Document& document, MaterialId id) const {
    if (!selection) throw std::runtime_error("Nothing is selected. Press C, and drag.");
    Edit edit = document.world().edit();
    fill_box(edit, *selection, id);
    document.begin_step();
    document.commit(edit);
}

void Tools::preview_brush(glm::dvec3 spot, Outline& outline) const {
    const bool removes =
        options.tool == Tool::carve || options.tool == Tool::eraser || options.tool == Tool::lower;
    const Pen pen = removes ? Pen::removal : Pen::tool;
    const double radius = size() / 2.0;
    if (options.draws() || options.shape == BrushShape::cube || size() == 1) {
        outline.add_box(box_at(spot), pen);
    } else if (options.shape == BrushShape::sphere) {
        for (int axis = 0; axis < 3; ++axis) outline.add_circle(spot, axis, radius, pen);
    } else {
        const glm::dvec3 up(0, radius, 0);
        for (const glm::dvec3 end : {spot - up, spot + up}) outline.add_circle(end, 1, radius, pen);
        for (const glm::dvec3 out : {glm::dvec3(1, 0, 0), {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}})
            outline.lines.push_back({spot + radius * out - up, spot + radius * out + up, pen});
    }
}

/// Draws the drawing plane of an empty world, and the lines where the mirrors cut that plane.
void Tools::preview_guides(const Snapshot& voxels, Outline& outline) const {
    constexpr int reach = 32;
    glm::dvec3 middle(options.mirror_at);
    middle[options.plane_axis] = options.plane_level;
    if (voxels.bounds().empty()) outline.add_grid(middle, options.plane_axis, reach / 2);
    for (int axis = 0; axis < 3 && (options.draws() || options.sculpts()); ++axis) {
        if (!options.mirror[axis] || axis == options.plane_axis) continue;
        glm::dvec3 along(0);
        along[3 - axis - options.plane_axis] = reach;
        outline.lines.push_back({middle - along, middle + along, Pen::selection});
    }
}

void Tools::preview(const Document& document, const std::optional<Ray>& ray, Outline& outline) const {
    const Snapshot& voxels = document.voxels();
    preview_guides(voxels, outline);
    if (selection && !stroke_) outline.add_box(*selection, Pen::selection);
    std::optional<Aim> found = ray ? aim(voxels, document.scene().materials, *ray) : std::nullopt;
    if (stroke_) found = stroke_->last;
    if (!found || options.tool == Tool::model) return;
    if (found->material == air) outline.add_grid(glm::dvec3(found->voxel.vec()), options.plane_axis, 9);
    const Aim first = stroke_ ? stroke_->first : *found;
    if (options.tool == Tool::select) {
        outline.add_box(dragged_box(first, *found), Pen::selection);
    } else if (options.tool == Tool::box) {
        for (const Box& box : images_of(dragged_box(first, *found))) outline.add_box(box, Pen::tool);
    } else if (options.tool == Tool::paste && clip) {
        outline.add_box(paste_box(*found), Pen::tool);
    } else if (options.tool >= Tool::paste || options.tool == Tool::fill) {
        outline.add_box(Box::cube(found->voxel, 1), Pen::tool);
    } else {
        for (const glm::dvec3 image : images_of(spot(*found))) preview_brush(image, outline);
        if (options.tool == Tool::line) outline.lines.push_back({spot(first), spot(*found), Pen::tool});
    }
}

}  // namespace karst::app::sandbox
