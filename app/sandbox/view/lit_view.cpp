#include "sandbox/view/lit_view.h"

namespace karst::app::sandbox {
namespace {

/// After a longer frame, wind and ripples must not leap.
constexpr double longest_lit_step = 0.25;

}  // namespace

std::function<void(Models&)> figures_of(const Workbench& bench) {
    const bool has_figures = bench.session && bench.session->has_figures();
    if (!bench.play && !has_figures) return nullptr;
    return [&bench, has_figures](Models& models) {
        if (has_figures) bench.session->show_in(models);
        if (bench.play) bench.play->show_in(models);
    };
}

LitView::LitView(Window& window, Workbench& bench)
    : window_(window),
      bench_(bench),
      renderer_(must(Renderer::create(window.device()))),
      pacer_(window.device().info().kind) {}

void LitView::forget() {
    extras_ = {};
    looks_.reset();
}

RenderSettings LitView::settings() {
    const Settings& settings = bench_.settings;
    const bool automatic = settings.quality < 0;
    // Where the pacer may raise the quality of a software driver, it starts from the lowest by itself.
    const Quality suited = bench_.status.software && !settings.adapts_size ? Quality::low : Quality::high;
    RenderSettings render{.size = {window_.pixels().x, window_.pixels().y},
                          .method = bench_.look.method(),
                          .quality = automatic ? suited : static_cast<Quality>(settings.quality),
                          .scale = settings.scale,
                          .view = bench_.look.view,
                          .foliage = settings.foliage,
                          .shader_wait = ShaderWait::never};
    if (!settings.bloom) render.bloom = 0;
    if (!settings.adapts_eye) render.darken_stops = render.brighten_stops = 0;
    Pacing pacing{.refresh_hz = static_cast<double>(window_.refresh_hz())};
    if (!automatic) pacing.control = PacerControl::resolution;
    if (!settings.adapts_size) pacing.control = PacerControl::nothing;
    return pacer_.fit(render, pacing);
}

const Scene& LitView::scene() {
    const Document& document = *bench_.document;
    const Scene& own = document.scene();
    if (document.picture().exposure == own.exposure && document.picture().finish == own.finish) return own;
    // A Minecraft world gains materials with no new revision.
    if (!looks_ || looks_revision_ != document.revision() || looks_->materials.size() != own.materials.size())
        looks_ = looks_of(document);
    looks_revision_ = document.revision();
    return *looks_;
}

void LitView::draw(const VulkanTarget* target, const std::vector<Phantom>& phantoms, double seconds) {
    const Document& document = *bench_.document;
    Workbench::Status& status = bench_.status;
    must(renderer_.configure(settings()));
    status.quality = renderer_.settings().quality;
    if (std::exchange(bench_.wants_cut, false)) renderer_.cut();
    const Camera camera = bench_.navigator.camera();
    const bool sees_floor = document.picture().floor && camera.axes().forward.y < -0.01 &&
                            camera.eye.y > document.voxels().bounds().min.y;
    Snapshot voxels = document.voxels();
    bench_.attempt([&] {
        voxels = extras_.added_to(document, figures_of(bench_), phantoms,
                                  sees_floor ? document.picture().floor : std::nullopt);
    });
    const Frame frame{voxels,
                      scene(),
                      camera,
                      std::min(seconds, longest_lit_step),
                      bench_.look.lighting(document.scene()),
                      bench_.look.exposure,
                      &document.meshes(),
                      bench_.play ? bench_.play->particles() : std::span<const Particle>()};
    must(target != nullptr ? draw_to(renderer_, frame, *target) : renderer_.draw(frame));
    const RenderStats before = std::exchange(status.render, renderer_.stats());
    // A software driver finishes compiling a shader in the first frame that uses it.
    compiles_ = status.render.awaited_shaders > 0 ||
                (status.software && (before.awaited_shaders > 0 || before.shaders != status.render.shaders));
    if (!status.lacks_shaders()) note_time(seconds);
}

void LitView::note_time(double seconds) {
    Workbench::Status& status = bench_.status;
    const double share = status.frame_seconds > 0 ? std::min(2 * seconds, 1.0) : 1;
    status.frame_seconds += (seconds - status.frame_seconds) * share;
    // A software driver shares its cores with loading, which soon ends.
    if (!status.software || !bench_.document->loading()) pacer_.note(seconds, status.render);
}

Image LitView::picture() {
    if (bench_.status.render.frames == 0)
        throw std::runtime_error("There is no picture to save yet, since shaders are being prepared.");
    return must(renderer_.picture());
}

}  // namespace karst::app::sandbox
