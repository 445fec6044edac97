#include "sandbox/view/refinement.h"

#include <algorithm>

#include "karst/core/color.h"
#include "karst/render/display.h"
#include "karst/render/path_tracer.h"

namespace karst::app::sandbox {
namespace {

using namespace std::chrono_literals;

/// Of the first picture, which must keep up with a camera that is being dragged.
constexpr int coarse_width = 160;

/// The picture in its frame on a dark ground, as 8-bit sRGB.
Image framed(const Image& picture, glm::ivec2 window, glm::ivec4 frame) {
    std::vector<glm::u8vec4> pixels(static_cast<std::size_t>(window.x) * window.y, {16, 17, 19, 255});
    for (int y = std::max(frame.y, 0); y < std::min(frame.w, window.y) && !picture.empty(); ++y) {
        for (int x = std::max(frame.x, 0); x < std::min(frame.z, window.x); ++x) {
            const Srgb8 color = to_srgb8(picture.at((x - frame.x) * picture.width() / (frame.z - frame.x),
                                                    (y - frame.y) * picture.height() / (frame.w - frame.y)));
            pixels[static_cast<std::size_t>(y) * window.x + x] = {color.r, color.g, color.b, 255};
        }
    }
    return Image::from_srgb8(window.x, window.y, std::move(pixels));
}

}  // namespace

Scene looks_of(const Document& document) {
    const Scene& scene = document.scene();
    return {.materials = scene.materials,
            .textures = scene.textures,
            .lighting = scene.lighting,
            .exposure = document.picture().exposure,
            .smooth = scene.smooth,
            .voxel_size = scene.voxel_size,
            .finish = document.picture().finish};
}

Camera with_lens(Camera view, const io::PictureSetup& setup) {
    view.aperture = setup.camera.value_or(Camera()).aperture;
    view.focus_distance = setup.camera.value_or(Camera()).focus_distance;
    return view;
}

Shot shot_of(const Document& document, const Camera& view, const Lighting& lighting) {
    Shot shot{document.voxels(), looks_of(document), with_lens(view, document.picture()), document.picture()};
    shot.scene.lighting = lighting;
    return shot;
}

Refinement::Refinement(Shot shot, bool shows_stages, JobSystem* jobs)
    : thread_([this, shot = std::move(shot), shows_stages, jobs](const std::stop_token& stop) {
          try {
              run(stop, shot, shows_stages, jobs);
          } catch (const std::exception&) {
              const std::scoped_lock lock(mutex_);
              failure_ = std::current_exception();
          }
          ended_ = true;
      }) {}

void Refinement::show(const Shot& shot, Image radiance) {
    Image finished = must(finish_picture(std::move(radiance), shot.setup.finish, shot.setup.exposure));
    const std::scoped_lock lock(mutex_);
    picture_ = std::move(finished);
}

void Refinement::run(const std::stop_token& stop, const Shot& shot, bool shows_stages, JobSystem* jobs) {
    const Scene& scene = shot.scene;
    PathOptions options{.size = shot.setup.size,
                        .samples = shot.setup.samples,
                        .denoise = true,
                        .jobs = jobs,
                        .textures = scene.textures,
                        .voxel_size = scene.voxel_size};
    if (shot.setup.floor) options.floor = {*shot.setup.floor, shot.voxels.bounds().min.y};
    if (shows_stages) {
        PathOptions coarse = options;
        coarse.size = {coarse_width, std::clamp(coarse_width * options.size.height / options.size.width, 1,
                                                2 * coarse_width)};
        coarse.samples = 2;
        show(shot, must(path_trace(shot.voxels, scene.materials, scene.lighting, shot.camera, coarse)));
    }
    if (stop.stop_requested()) return;
    options.progress = [&](float share) {
        progress_ = share;
        return !stop.stop_requested();
    };
    PathTracer tracer =
        must(PathTracer::create(shot.voxels, scene.materials, scene.lighting, shot.camera, options));
    // Each picture costs a run of the denoiser, so they come ever more seldom.
    for (auto time = 300ms; !tracer.refine(time); time = std::min(2 * time, 4000ms)) {
        if (stop.stop_requested()) return;
        if (!shows_stages) continue;
        Image radiance = tracer.picture();
        if (std::ranges::all_of(radiance.pixels(), [](glm::vec4 pixel) { return pixel.a > 0; }))
            show(shot, std::move(radiance));
    }
    show(shot, tracer.picture());
    progress_ = 1;
}

std::optional<Image> Refinement::take() {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return std::exchange(picture_, {});
}

bool RenderView::update(const Document& document, const Request& request, JobSystem* jobs) {
    const bool has_ended = !refinement_ || refinement_->ended();
    const bool is_resized =
        !composed_ || glm::ivec2(composed_->width(), composed_->height()) != request.window;
    if (is_resized) composed_ = std::make_shared<Image>(framed(latest_, request.window, request.frame));
    std::optional<Image> picture = refinement_ ? refinement_->take() : std::nullopt;
    if (picture) {
        latest_ = std::move(*picture);
        composed_ = std::make_shared<Image>(framed(latest_, request.window, request.frame));
    }
    if (begun_ != request && has_ended) {
        Shot shot = shot_of(document, request.camera, request.lighting);
        shot.setup.size = {std::max(request.frame.z - request.frame.x, 1),
                           std::max(request.frame.w - request.frame.y, 1)};
        refinement_ = std::make_unique<Refinement>(std::move(shot), true, jobs);
        begun_ = request;
    } else if (begun_ != request) {
        pause();
    }
    return is_resized || picture;
}

void RenderView::pause() {
    if (!refinement_ || refinement_->ended()) return;
    refinement_->stop();
    begun_.reset();
}

}  // namespace karst::app::sandbox
