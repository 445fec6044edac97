// The public face of the real-time renderer. It checks what it is given, and turns the failures of "frame/"
// into results.
#include "karst/gpu/renderer.h"

#include "gpu/frame/frame_loop.h"
#include "gpu/shaders/slots.h"

namespace karst {
namespace {

/// The settings that history depends on, apart from its size.
auto history_settings_of(const RenderSettings& s) {
    return std::tuple(s.method, s.view, s.transparent, s.seed);
}

}  // namespace

class Renderer::State {
public:
    State(std::shared_ptr<gpu::Context> device, const RenderSettings& first)
        : context(std::move(device)), settings(first), loop(*context) {}

    Result<> draw(const Frame& frame, const VulkanTarget& target) {
        if (Result<> checked = gpu::check_frame(frame); !checked) return checked;
        if (settings.method == RenderMethod::meshes && frame.meshes == nullptr)
            return fail("the frame has no meshes to draw");
        return unless_failed([&] { loop.draw(frame, settings, target); });
    }

    Result<Image> read(int slot) {
        if (failure_) return tl::unexpected(*failure_);
        const gpu::SharedTexture texture = loop.image(slot);
        if (!texture) return fail("no frame has been drawn yet");
        // With no room for the copy, nothing has happened yet, and it can be tried again.
        const auto staging = guarded([&] {
            const glm::ivec2 size = texture->shape().size;
            return gpu::make_buffer(*context, sizeof(glm::vec4) * size.x * size.y,
                                    gpu::Buffer::Kind::staging);
        });
        if (!staging) return pass_on(staging);
        return unless_failed([&] { return loop.download(texture, *staging); });
    }

    std::shared_ptr<gpu::Context> context;
    RenderSettings settings;
    gpu::FrameLoop loop;

private:
    template <class Work>
    auto unless_failed(Work work) -> decltype(guarded(work)) {
        if (failure_) return tl::unexpected(*failure_);
        auto result = guarded(work);
        if (!result && result.error().code == ErrorCode::device) failure_ = result.error();
        return result;
    }

    std::optional<Error> failure_;
};

Renderer::Renderer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

Result<Renderer> Renderer::create(const GpuDevice& device, const RenderSettings& settings) {
    if (const Result<> checked = gpu::check_settings(settings, *device.context_); !checked)
        return pass_on(checked);
    return guarded(
        [&]() -> Result<Renderer> { return Renderer(std::make_unique<State>(device.context_, settings)); });
}

const RenderSettings& Renderer::settings() const {
    return state_->settings;
}

Result<> Renderer::configure(const RenderSettings& settings) {
    if (Result<> checked = gpu::check_settings(settings, *state_->context); !checked) return checked;
    if (history_settings_of(settings) != history_settings_of(state_->settings)) cut();
    state_->settings = settings;
    return {};
}

Result<> Renderer::draw(const Frame& frame) {
    return state_->draw(frame, {});
}

void Renderer::cut() {
    state_->loop.cut();
}

Result<Image> Renderer::picture() {
    return state_->read(gpu::display_slot);
}

Result<Image> Renderer::radiance() {
    return state_->read(gpu::picture_slot);
}

std::optional<PointLight> Renderer::light_at(glm::dvec3 point) {
    return state_->loop.light_at(point);
}

RenderStats Renderer::stats() const {
    return state_->loop.stats();
}

Result<> draw_to(Renderer& renderer, const Frame& frame, const VulkanTarget& target) {
    if (target.image != VK_NULL_HANDLE ? target.extent.width == 0 || target.extent.height == 0
                                       : !target.overlay)
        return fail("the target has no pixels");
    return renderer.state_->draw(frame, target);
}

}  // namespace karst
