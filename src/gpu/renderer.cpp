#include "karst/gpu/renderer.h"

#include <glm/gtc/packing.hpp>

#include "gpu/frame_recorder.h"
#include "gpu/shaders/slots.h"
#include "gpu/timeline.h"

namespace karst {
namespace {

Result<> check_range(const char* name, double value, double low, double high) {
    if (value >= low && value <= high) return {};
    return fail("{} is {}, but must be from {} to {}", name, value, low, high);
}

Result<> check(const RenderSettings& s, const gpu::Context& context) {
    for (const Result<>& checked :
         {s.size.check(), check_range("the render scale", s.scale, 0.125, 1),
          check_range("the bloom", s.bloom, 0, 1), check_range("darken_stops", s.darken_stops, 0, 30),
          check_range("brighten_stops", s.brighten_stops, 0, 30),
          check_range("the method", static_cast<int>(s.method), 0, static_cast<int>(RenderMethod::path)),
          check_range("the quality", static_cast<int>(s.quality), 0, static_cast<int>(Quality::high)),
          check_range("the debug view", static_cast<int>(s.view), 0,
                      static_cast<int>(DebugView::reflections))}) {
        if (!checked) return checked;
    }
    // Bounce rays and reflections share images of twice the height.
    const int widest = static_cast<int>(std::min(context.limits().maxImageDimension2D, 1u << 15));
    if (s.size.width > widest || s.size.height > widest / 2)
        return fail("the size is {}x{}, but on {} it may be at most {}x{}", s.size.width, s.size.height,
                    context.name(), widest, widest / 2);
    if (s.tree_bytes < 256 << 10) return fail("tree_bytes is {}, but must be at least 256 KiB", s.tree_bytes);
    return {};
}

Result<> check(const Frame& frame) {
    for (const Result<>& checked :
         {frame.camera.check(), (frame.lighting ? *frame.lighting : frame.scene.lighting).check(),
          check_range("the time since the last frame", frame.seconds, 0, 1e9),
          check_range("the exposure", frame.scene.exposure, -60, 60),
          check_range("the voxel size", frame.scene.voxel_size, 1e-9, 1e9)}) {
        if (!checked) return checked;
    }
    return {};
}

/// The settings that history depends on, apart from its size.
auto looks_of(const RenderSettings& s) {
    return std::tuple(s.method, s.view, s.transparent, s.seed);
}

}  // namespace

class Renderer::State {
public:
    State(std::shared_ptr<gpu::Context> context, const RenderSettings& first)
        : settings(first),
          context_(std::move(context)),
          scene_(*context_),
          recorder_(*context_),
          in_flight_{gpu::Commands(*context_), gpu::Commands(*context_)} {}

    /// A failure leaves the stores and the device out of step, so it is final.
    template <class Work>
    auto guarded(Work work) -> decltype(work()) {
        if (failure_) return tl::unexpected(*failure_);
        auto result = gpu::guarded(work);
        if (!result) failure_ = result.error();
        return result;
    }

    void draw(const Frame& frame) {
        gpu::Commands& commands = next_commands();
        timeline.begin_frame(settings, data_);
        const gpu::SceneChanges changes = scene_.update(commands, frame, settings, data_);
        if (recorder_.prepare(commands, frame, settings, scene_.features(),
                              changes.trees || changes.materials, data_)) {
            timeline.cut();
            timeline.begin_frame(settings, data_);
        }
        timeline.follow(frame, settings, changes, data_);
        recorder_.record(commands, scene_, settings, data_);
        commands.submit();
    }

    Result<Image> read(int slot) {
        if (recorder_.targets() == nullptr) return fail("no frame has been drawn yet");
        return guarded([&]() -> Result<Image> { return download((*recorder_.targets())[slot]); });
    }

    [[nodiscard]] RenderStats stats() const {
        RenderStats stats{.traced_size = {data_.size.x, data_.size.y},
                          .frames = recorder_.targets() != nullptr ? data_.sample_index + 1 : 0};
        for (const auto& [name, milliseconds] : laps_)
            stats.passes.push_back({std::string(name), milliseconds});
        scene_.report(stats);
        return stats;
    }

    [[nodiscard]] const gpu::Context& context() const { return *context_; }

    RenderSettings settings;
    gpu::Timeline timeline;

private:
    void finish(gpu::Commands& commands) {
        if (commands.wait() && !commands.laps().empty()) laps_ = commands.laps();
    }

    gpu::Commands& next_commands() {
        turn_ = 1 - turn_;
        finish(in_flight_[turn_]);
        in_flight_[turn_].begin();
        return in_flight_[turn_];
    }

    Image download(const gpu::SharedTexture& texture) {
        Image image(texture->shape().size.x, texture->shape().size.y);
        const auto copied =
            gpu::make_buffer(*context_, image.pixels().size_bytes(), gpu::Buffer::Kind::staging);
        gpu::Commands& commands = next_commands();
        commands.copy(texture, copied);
        commands.submit();
        finish(in_flight_[1 - turn_]);
        finish(commands);
        if (texture->shape().format == VK_FORMAT_R32G32B32A32_SFLOAT) {
            std::ranges::copy(copied->mapped<glm::vec4>(), image.pixels().begin());
        } else {
            std::ranges::transform(copied->mapped<glm::uint64>().first(image.pixels().size()),
                                   image.pixels().begin(), glm::unpackHalf4x16);
        }
        return image;
    }

    std::shared_ptr<gpu::Context> context_;
    gpu::SceneStore scene_;
    gpu::FrameRecorder recorder_;
    gpu::FrameData data_{};
    std::vector<gpu::Commands::Lap> laps_;
    std::optional<Error> failure_;
    int turn_ = 0;
    std::array<gpu::Commands, 2> in_flight_;  // Last, so that the device has finished before the rest goes.
};

Renderer::Renderer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

Result<Renderer> Renderer::create(const GpuDevice& device, const RenderSettings& settings) {
    if (const Result<> checked = check(settings, *device.context_); !checked) return pass_on(checked);
    return gpu::guarded(
        [&]() -> Result<Renderer> { return Renderer(std::make_unique<State>(device.context_, settings)); });
}

const RenderSettings& Renderer::settings() const {
    return state_->settings;
}

Result<> Renderer::configure(const RenderSettings& settings) {
    if (Result<> checked = check(settings, state_->context()); !checked) return checked;
    if (looks_of(settings) != looks_of(state_->settings)) cut();
    state_->settings = settings;
    return {};
}

Result<> Renderer::draw(const Frame& frame) {
    if (Result<> checked = check(frame); !checked) return checked;
    return state_->guarded([&]() -> Result<> {
        state_->draw(frame);
        return {};
    });
}

void Renderer::cut() {
    state_->timeline.cut();
}

Result<Image> Renderer::picture() {
    return state_->read(gpu::display_slot);
}

Result<Image> Renderer::radiance() {
    return state_->read(gpu::picture_slot);
}

RenderStats Renderer::stats() const {
    return state_->stats();
}

}  // namespace karst
