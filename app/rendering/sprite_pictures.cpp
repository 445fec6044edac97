// Turns the sprite options into looks, views and a scale for the sprite module, and reads the bitmaps that
// --look names.
#include "rendering/sprite_pictures.h"

#include <fmt/core.h>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>
#include <set>
#include <utility>

#include "karst/formats/image_file.h"
#include "karst/voxel/summary.h"
#include "rendering/camera.h"
#include "terminal.h"

namespace karst::app {
namespace {

namespace fs = std::filesystem;

std::set<MaterialId> indices_in(const RenderInput& source) {
    std::set<MaterialId> used;
    const auto note = [&](std::span<const Volume> volumes) {
        for (const Volume& volume : volumes) {
            const VolumeSummary summary = summarize(volume, source.scene.materials);
            for (const auto& [id, count] : summary.voxels_by_id) used.insert(id);
            for (const auto& [id, count] : summary.shared_by_liquid) used.insert(id);
        }
    };
    note(source.terrain);
    for (const auto& [id, model] : source.scene.models.models()) note(model->models);
    return used;
}

/// The looks that the options ask for.
class SpriteLooks {
public:
    SpriteLooks(const RenderOptions& options, const RenderInput& source)
        : input_(options.input),
          choices_(options.sprites),
          scene_(source.scene),
          has_fixed_ids_(!source.input.minecraft) {
        if (choices_.look != LookKind::bitmap) return;
        stamped_ = indices_in(source);
        std::error_code error;
        for (const fs::path& path : fs::directory_iterator(choices_.bitmap_folder, error)) {
            if (extension_of(path) == ".png") files_[path.stem().string()] = path;
        }
        if (error)
            throw std::runtime_error(
                fmt::format("{}: cannot list the bitmaps: {}", choices_.bitmap_folder, error.message()));
    }

    /// Bitmaps are scaled to `width` pixels.
    void apply(SpriteSequence& sequence, double width = 1) {
        sequence.set_looks(scene_.materials, scene_.textures,
                           [&](const MaterialTable& materials, const Textures& textures, bool /*is_own*/) {
                               LookTable table;
                               for (std::size_t id = 1; id < materials.size(); ++id) {
                                   const auto index = static_cast<MaterialId>(id);
                                   VoxelLook look = look_of(materials[index], index, textures);
                                   if (look.bitmap)
                                       look.bitmap_scale = static_cast<float>(width / look.bitmap->width());
                                   if (look.kind != LookKind::bitmap || look.bitmap)
                                       must(table.set(index, std::move(look)));
                               }
                               return table;
                           });
    }

    /// The width of the widest bitmap that `apply` has read, or 0 if it has read none.
    [[nodiscard]] int widest_bitmap() const {
        int widest = 0;
        for (const auto& [name, bitmap] : bitmaps_) widest = std::max(widest, bitmap->width());
        return widest;
    }

    void check_that_none_is_missing(SpriteSequence& sequence) const {
        if (choices_.look != LookKind::bitmap) return;
        for (std::size_t step = 0; step < sequence.steps(); ++step) {
            for (const SpriteModel& model : must(sequence.at(step))) {
                const auto bare = std::ranges::find_if(*model.voxels, [&](const SpriteVoxel& v) {
                    return model.looks->cover(v.index) == Cover::no_entry;
                });
                if (bare == model.voxels->end()) continue;
                throw std::runtime_error(fmt::format(
                    "{}: index {} has no bitmap; add {}.png, one with its material's name, or default.png",
                    choices_.bitmap_folder, bare->index, bare->index));
            }
        }
    }

private:
    VoxelLook look_of(Material material, MaterialId index, const Textures& textures) {
        // Blending would make colours that the palette lacks.
        if (choices_.shading == false) material.opacity = Opacity::opaque;
        VoxelLook look = VoxelLook::of(material, choices_.look.value_or(LookKind::cube), textures);
        if (!stamped_.contains(index)) return look;
        const std::string number = has_fixed_ids_ ? std::to_string(index) : material.name;
        for (const std::string& name : {number, material.name, std::string("default")}) {
            if (!files_.contains(name)) continue;
            if (!bitmaps_.contains(name)) {
                input_.on_read(files_[name]);
                bitmaps_[name] = std::make_shared<Image>(must(read_png(files_[name])));
            }
            look.bitmap = bitmaps_[name];
            if (name != "default") look.color = glm::vec4(1);
            break;
        }
        return look;
    }

    const InputOptions& input_;
    const SpriteChoices& choices_;
    const Scene& scene_;
    bool has_fixed_ids_;            // Otherwise a number names no bitmap.
    std::set<MaterialId> stamped_;  // A folder may serve many models, so only these are read.
    std::map<std::string, fs::path> files_;
    std::map<std::string, std::shared_ptr<const Image>> bitmaps_;
};

/// The darkest colour among those that are drawn, so that an outline adds no colour to the palette.
glm::vec3 darkest_color(SpriteSequence& sequence) {
    const auto brightness = [](glm::vec3 color) { return glm::dot(color, {0.21f, 0.72f, 0.07f}); };
    glm::vec3 darkest(1);
    for (std::size_t step = 0; step < sequence.steps(); ++step) {
        for (const SpriteModel& model : must(sequence.at(step))) {
            const auto& table = dynamic_cast<const LookTable&>(*model.looks);
            for (const SpriteVoxel& voxel : *model.voxels) {
                const VoxelLook* const look = table.find(voxel.index);
                if (look != nullptr && brightness(look->color) < brightness(darkest)) darkest = look->color;
            }
        }
    }
    return darkest;
}

SpriteOptions drawing_options(const SpriteChoices& choices, SpriteSequence& sequence) {
    SpriteOptions drawing{.shading = choices.shading.value_or(true), .outline = choices.outline_color};
    if (choices.sorter == 0) drawing.sorter = DepthSorter::none();
    if (choices.sorter == 1) drawing.sorter = DepthSorter::linear();
    if (choices.outline && !drawing.outline)
        drawing.outline =
            drawing.shading || choices.look == LookKind::bitmap ? outline_ink : darkest_color(sequence);
    return drawing;
}

bool is_isometric(const ViewOptions& view) {
    const bool wants_other = view.orbit || view.top || view.perspective || view.fov_deg;
    return view.isometric || !wants_other;
}

/// A view for each step of the turntable, at a scale of 1.
std::vector<SpriteView> views_around(const SpriteBounds& bounds, const RenderOptions& options) {
    const ViewOptions& o = options.view;
    const glm::dvec3 target = o.target.value_or(bounds.foot());
    const bool in_perspective = (o.perspective || o.fov_deg) && !o.is_parallel();
    const double radius = glm::length(glm::max(bounds.high - target, target - bounds.low));
    const double distance = (radius + 1) / std::sin(glm::radians(o.fov_deg.value_or(Camera().fov_deg)) / 2);
    std::vector<SpriteView> views(options.turns());
    for (int turn = 0; turn < options.turns(); ++turn) {
        Orbit orbit = o.given_orbit().value_or(is_isometric(o) ? Orbit::isometric() : Orbit());
        orbit.yaw_deg += 360.0 * turn / options.turns();
        SpriteView& view = views[turn];
        view = is_isometric(o) ? SpriteView::isometric(orbit.yaw_deg, 1)
                               : SpriteView::orthographic(-orbit.direction());
        view.target = target;
        if (in_perspective) view.eye_distance = distance;
    }
    return views;
}

/// Pixels to a voxel: --scale if it is given, or else what fits --size, or else what suits the look.
double choose_scale(const RenderOptions& options, SpriteSequence& sequence, std::span<const SpriteView> views,
                    int widest_bitmap) {
    const SpriteChoices& choices = options.sprites;
    if (options.scale) return *options.scale;
    double suited = is_isometric(options.view) ? 2 : 4;
    if (choices.look == LookKind::pixel) suited = scale_for_pixels(views);
    if (widest_bitmap > 0) suited = widest_bitmap / voxel_width(views);
    if (!options.size_given) return suited;
    const int margin = choices.outline || choices.outline_color ? 2 : 0;
    const double fits = must(fitting_scale(
        sequence, views, glm::ivec2(options.path.size.width, options.path.size.height) - margin));
    if (choices.look == LookKind::pixel) return std::min(fits, suited);
    // Whole pixels keep all the voxels alike.
    const double step = is_isometric(options.view) && fits >= 2 ? 2 : 1;
    return fits >= 1 ? std::floor(fits / step + 1e-6) * step : fits;
}

}  // namespace

SpriteView view_of(const Camera& camera, ImageSize size) {
    const double height =
        2 * glm::distance(camera.eye, camera.target) * std::tan(glm::radians(camera.fov_deg) / 2);
    SpriteView view = SpriteView::perspective(camera.eye, camera.target, size.height / height);
    if (camera.projection == Projection::orthographic)
        view.cut_distance = std::exchange(view.eye_distance, 0);
    view.pivot = glm::dvec2(size.width, size.height) / 2.0;
    return view;
}

Image in_picture_space(Image normals, const Camera& camera) {
    const Camera::Axes axes = camera.axes();
    const glm::mat3 picture_from_world = glm::transpose(glm::dmat3(axes.right, axes.up, -axes.forward));
    for (glm::vec4& pixel : normals.pixels()) pixel = {picture_from_world * glm::vec3(pixel), pixel.a};
    return normals;
}

SpritePictures::SpritePictures(const RenderOptions& options, const RenderInput& source, JobSystem* jobs)
    : sequence_(source.scene.models, source.terrain, source.frames) {
    SpriteLooks looks(options, source);
    looks.apply(sequence_);
    looks.check_that_none_is_missing(sequence_);
    drawing_ = drawing_options(options.sprites, sequence_);
    const int widest = looks.widest_bitmap();
    const auto fit_bitmaps_to = [&](double width) {
        if (widest > 0) looks.apply(sequence_, width);
    };
    const SpriteBounds bounds = must(bounds_of(sequence_));
    if (bounds.low == bounds.high) warn(options.input.path + ": there are no visible voxels");
    const glm::ivec2 size(options.path.size.width, options.path.size.height);
    // A scale asks for a sprite, and not for the scene's own view. So do pixels, which would lie far apart.
    const bool sets_scale = options.scale || options.sprites.look == LookKind::pixel;
    if (needs_framing(options.view, source) || (sets_scale && !options.view.eye)) {
        const std::vector<SpriteView> views = views_around(bounds, options);
        const double scale = choose_scale(options, sequence_, views, widest);
        fit_bitmaps_to(scale * voxel_width(views) * options.view.zoom);
        framing_ = must(frame_sprites(sequence_, views, scale * options.view.zoom, drawing_,
                                      options.size_given ? std::optional(size) : std::nullopt));
        if (framing_.cropped && options.scale) warn("the sprite is larger than --size, and is cropped");
        if (options.view.print) warn("framed sprites have no camera to print");
        return;
    }
    const CameraRig rig = make_rig(options, source, jobs);
    framing_ = {std::vector<SpriteView>(options.turns()), size, size / 2};
    for (int turn = 0; turn < options.turns(); ++turn)
        framing_.views[turn] = view_of(rig.turned(360.0 * turn / options.turns()), options.path.size);
    fit_bitmaps_to(voxel_width(framing_.views));
    if (options.view.print) print_camera(rig.camera, options.method);
}

Image SpritePictures::draw(int turn, std::size_t step) {
    return must(draw_sprites(must(sequence_.at(step)), framing_.views[turn], framing_.size, drawing_));
}

Image SpritePictures::draw_normals(int turn, std::size_t step) {
    return must(draw_sprite_normals(must(sequence_.at(step)), framing_.views[turn], framing_.size, drawing_));
}

}  // namespace karst::app
