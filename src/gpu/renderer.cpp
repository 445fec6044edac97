// The public face of the real-time renderer. A frame uploads what has changed in the scene ("scene/"),
// decides how much of the earlier frames still holds, and records the passes ("frame/"). Two command buffers
// take turns, so the host records one frame while the device draws the last. If the device runs out of
// memory, the renderer frees everything and tries again, and then with fewer trees or pixels.
#include "karst/gpu/renderer.h"

#include <glm/gtc/color_space.hpp>
#include <glm/gtc/packing.hpp>

#include "gpu/frame/frame_recorder.h"
#include "gpu/frame/settings.h"
#include "gpu/frame/temporal_history.h"
#include "gpu/shaders/slots.h"
#include "karst/gpu/vulkan.h"

namespace karst {
namespace {

using gpu::least_scale, gpu::least_tree_bytes;

/// The settings that history depends on, apart from its size.
auto history_settings_of(const RenderSettings& s) {
    return std::tuple(s.method, s.view, s.transparent, s.seed);
}

auto sizes_of(const RenderSettings& s) {
    return std::tuple(s.size.width, s.size.height, s.scale, s.tree_bytes);
}

}  // namespace

class Renderer::State {
public:
    State(std::shared_ptr<gpu::Context> context, const RenderSettings& first)
        : settings(first),
          context_(std::move(context)),
          in_flight_{gpu::Commands(*context_), gpu::Commands(*context_)} {}

    /// A failure leaves the stores and the device out of step, so it is final.
    template <class Work>
    auto unless_failed(Work work) -> decltype(work()) {
        if (failure_) return tl::unexpected(*failure_);
        auto result = guarded(work);
        if (!result) failure_ = result.error();
        return result;
    }

    Result<> draw(const Frame& frame, const VulkanTarget& target) {
        if (Result<> checked = gpu::check_frame(frame); !checked) return checked;
        if (settings.method == RenderMethod::meshes && frame.meshes == nullptr)
            return fail("the frame has no meshes to draw");
        return unless_failed([&]() -> Result<> {
            for (int attempt = 0;; ++attempt) {
                try {
                    submit(frame, target);
                    break;
                } catch (const Exception& failure) {
                    if (failure.error.code != ErrorCode::out_of_memory || !make_room(attempt > 0)) throw;
                }
            }
            return {};
        });
    }

    Result<Image> read(int slot) {
        if (!stores_ && !failure_) return fail("no frame has been drawn yet");
        if (failure_) return tl::unexpected(*failure_);
        const gpu::SharedTexture& texture = stores_->recorder.targets()[slot];
        // With no room for the copy, nothing has happened yet, and it can be tried again.
        const auto copied = guarded([&]() -> Result<gpu::SharedBuffer> {
            const glm::ivec2 size = texture->shape().size;
            return gpu::make_buffer(*context_, sizeof(glm::vec4) * size.x * size.y,
                                    gpu::Buffer::Kind::staging);
        });
        if (!copied) return pass_on(copied);
        return unless_failed([&]() -> Result<Image> { return download(texture, *copied); });
    }

    [[nodiscard]] RenderStats stats() const {
        RenderStats stats{.traced_size = {data_.size.x, data_.size.y},
                          .frames = stores_ ? data_.sample_index + 1 : 0};
        for (const auto& [name, milliseconds] : laps_)
            stats.passes.push_back({std::string(name), milliseconds});
        if (!stores_) return stats;
        stats.shaders = stores_->recorder.compiled();
        stores_->scene.report(stats);
        if (stores_->mesh_renderer) stores_->mesh_renderer->report(stats);
        return stats;
    }

    [[nodiscard]] const gpu::Context& context() const { return *context_; }

    RenderSettings settings;
    /// Caps on the settings, which are lowered each time that the device runs out of memory.
    struct Budget {
        float scale;
        std::size_t tree_bytes, upload_bytes;
    };
    static constexpr Budget unlimited{1, SIZE_MAX, SIZE_MAX};
    Budget budget = unlimited;
    gpu::TemporalHistory history;

private:
    /// All that is on the device.
    struct Stores {
        explicit Stores(const gpu::Context& context) : scene(context), recorder(context) {}

        gpu::SceneStore scene;
        gpu::FrameRecorder recorder;
        std::unique_ptr<gpu::MeshRenderer> mesh_renderer;  // From the first frame that needs it.
    };

    /// Frees everything on the device. If `asks_less`, it also lowers the budget for the trees or for the
    /// images, whichever take more. Returns false if nothing can be lowered any further.
    bool make_room(bool asks_less) {
        constexpr double bytes_a_pixel = 300;
        const RenderSettings now = within_budget();
        const std::size_t trees = std::min(stats().tree_bytes, now.tree_bytes);
        const double images = bytes_a_pixel * now.size.width * now.size.height * now.scale * now.scale;
        for (gpu::Commands& commands : in_flight_) commands.release();
        stores_.reset();
        data_ = {};
        history.cut();
        if (!asks_less) return true;
        budget.upload_bytes = 1 << 20;
        if (trees >= 2 * least_tree_bytes &&
            (static_cast<double>(trees) > images || now.scale <= least_scale)) {
            budget.tree_bytes = trees / 2;
            return true;
        }
        budget.scale = std::max(now.scale * 0.7f, least_scale);
        return now.scale > least_scale;
    }

    [[nodiscard]] RenderSettings within_budget() const {
        RenderSettings modest = settings;
        modest.scale = std::min(modest.scale, budget.scale);
        modest.tree_bytes = std::min(modest.tree_bytes, budget.tree_bytes);
        modest.upload_bytes = std::min(modest.upload_bytes, budget.upload_bytes);
        return modest;
    }

    void submit(const Frame& frame, const VulkanTarget& target) {
        // Starts afresh long before the count of frames could overflow.
        if (data_.index > 1 << 30) make_room(false);
        if (!stores_) stores_ = std::make_unique<Stores>(*context_);
        auto& [scene, recorder, mesh_renderer] = *stores_;
        const RenderSettings now = within_budget();
        gpu::Commands& commands = next_commands();
        history.begin_frame(now, data_);
        gpu::SceneChanges changes = scene.update(commands, frame, now, data_);
        const bool meshed = now.method == RenderMethod::meshes;
        if (meshed && !mesh_renderer) mesh_renderer = std::make_unique<gpu::MeshRenderer>();
        if (meshed) mesh_renderer->update(commands, frame, now, changes, data_);
        if (!meshed && mesh_renderer) mesh_renderer->release();
        if (recorder.prepare(commands, frame, now, scene.features(), changes.trees || changes.materials,
                             data_))
            data_.sample_index = 0;
        history.follow(frame, now, changes, data_);
        data_.encodes_srgb = target.image != VK_NULL_HANDLE && !target.encodes_srgb ? 1 : 0;
        if (meshed) mesh_renderer->prepare_view(gpu::preset_of(now.quality), data_);
        recorder.record(commands, scene, meshed ? mesh_renderer.get() : nullptr, now, data_);
        if (target.image != VK_NULL_HANDLE) {
            commands.blit(recorder.targets()[gpu::display_slot], target.image, target.extent,
                          target.final_layout);
            commands.lap("stretch");
        }
        commands.submit(target.ready);
    }

    void finish(gpu::Commands& commands) {
        if (commands.wait() && !commands.laps().empty()) laps_ = commands.laps();
    }

    gpu::Commands& next_commands() {
        turn_ = 1 - turn_;
        finish(in_flight_[turn_]);
        in_flight_[turn_].begin();
        return in_flight_[turn_];
    }

    Image download(const gpu::SharedTexture& texture, const gpu::SharedBuffer& copied) {
        Image image(texture->shape().size.x, texture->shape().size.y);

        gpu::Commands& commands = next_commands();
        commands.copy(texture, copied);
        commands.submit();
        finish(in_flight_[1 - turn_]);
        finish(commands);
        if (texture->shape().format == VK_FORMAT_R32G32B32A32_SFLOAT) {
            std::ranges::copy(copied->mapped<glm::vec4>(), image.pixels().begin());
        } else {
            std::ranges::transform(copied->mapped<glm::uint64>().first(image.pixels().size()),
                                   image.pixels().begin(), [&](glm::uint64 halves) {
                                       const glm::vec4 pixel = glm::unpackHalf4x16(halves);
                                       return data_.encodes_srgb != 0 ? glm::convertSRGBToLinear(pixel)
                                                                      : pixel;
                                   });
        }
        return image;
    }

    std::shared_ptr<gpu::Context> context_;
    std::unique_ptr<Stores> stores_;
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
    if (const Result<> checked = gpu::check_settings(settings, *device.context_); !checked)
        return pass_on(checked);
    if (const Result<> able = check_capabilities(*device.context_); !able) return pass_on(able);
    return guarded(
        [&]() -> Result<Renderer> { return Renderer(std::make_unique<State>(device.context_, settings)); });
}

const RenderSettings& Renderer::settings() const {
    return state_->settings;
}

Result<> Renderer::configure(const RenderSettings& settings) {
    if (Result<> checked = gpu::check_settings(settings, state_->context()); !checked) return checked;
    if (history_settings_of(settings) != history_settings_of(state_->settings)) cut();
    if (sizes_of(settings) != sizes_of(state_->settings)) state_->budget = State::unlimited;
    state_->settings = settings;
    return {};
}

Result<> Renderer::draw(const Frame& frame) {
    return state_->draw(frame, {});
}

void Renderer::cut() {
    state_->history.cut();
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

Result<> draw_to(Renderer& renderer, const Frame& frame, const VulkanTarget& target) {
    if (target.image == VK_NULL_HANDLE || target.extent.width == 0 || target.extent.height == 0)
        return fail("the target has no pixels");
    return renderer.state_->draw(frame, target);
}

}  // namespace karst
