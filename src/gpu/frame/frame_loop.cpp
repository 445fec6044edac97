// A frame uploads what has changed in the scene, chooses its shaders, decides how much of the earlier frames
// still holds, and records the passes. Two command buffers take turns, so the host records one frame while
// the device draws the last. If memory runs out despite the plan, everything is freed and tried again, and
// then with fewer trees or pixels.
#include "gpu/frame/frame_loop.h"

#include <chrono>
#include <glm/gtc/color_space.hpp>
#include <glm/gtc/packing.hpp>

#include "gpu/shaders/slots.h"

namespace karst::gpu {
namespace {

ShaderWait wait_for(const RenderSettings& settings, const VulkanTarget& target) {
    if (settings.shader_wait != ShaderWait::automatic) return settings.shader_wait;
    return target.image != VK_NULL_HANDLE ? ShaderWait::first_frame : ShaderWait::always;
}

}  // namespace

void FrameLoop::draw(const Frame& frame, const RenderSettings& settings, const VulkanTarget& target) {
    const std::vector<glm::dvec3> asked = std::exchange(asked_, {});
    // It also starts afresh long before the count of frames could overflow.
    if (memory_.update(context_.memory(), settings, held_memory()) || data_.index > 1 << 30) free_stores();
    for (int attempt = 0;; ++attempt) {
        try {
            submit(frame, memory_.capped(settings), target, asked);
            return;
        } catch (const Exception& failure) {
            const bool tries_again =
                failure.error.code == ErrorCode::out_of_memory &&
                (attempt == 0 || memory_.lower(context_.memory(), settings, held_memory()));
            free_stores();
            if (!tries_again) throw;
        } catch (...) {
            free_stores();
            throw;
        }
    }
}

void FrameLoop::free_stores() {
    for (Commands& each : in_flight_) each.release();
    stores_.reset();
    data_ = {};
    image_bytes_ = 0;
    history_.cut();
}

void FrameLoop::submit(Frame frame, const RenderSettings& settings, const VulkanTarget& target,
                       std::span<const glm::dvec3> asked) {
    if (!stores_) stores_ = std::make_unique<Stores>(context_);
    auto& [scene, recorder, meshes, overlay] = *stores_;
    const bool real_time = settings.method != RenderMethod::path;
    const bool meshed = settings.method == RenderMethod::meshes;
    begin_commands();
    history_.begin_frame(settings, data_);
    SceneChanges changes = scene.update(commands(), frame, settings, data_);

    const bool draws_over = !frame.particles.empty() || target.overlay;
    const int needed = (scene.features() & ~(settings.foliage ? 0 : foliage_feature)) |
                       (draws_over || !asked.empty() ? overlay_feature : 0);
    const std::optional<int> features =
        shaders_.choose(context_, settings.method, needed, wait_for(settings, target));
    if (!features) {
        history_.cut();
        present(target);
        return;
    }
    const bool has_overlay = real_time && (*features & overlay_feature) != 0;
    if (!has_overlay) {
        frame.particles = {};
        asked = {};
    }
    data_.has_overlay = has_overlay && draws_over ? 1 : 0;
    data_.encodes_srgb = target.image != VK_NULL_HANDLE && !target.encodes_srgb ? 1 : 0;

    // What new shaders show for the first time is as new as an edit.
    const Targets::Layout last = recorder.targets().layout();
    changes.materials = changes.materials || (last.features != *features && recorder.has_picture());
    if (meshed) meshes.update(commands(), frame, settings, changes, data_);
    if (!meshed) meshes.release();
    if (recorder.prepare(commands(), frame, settings, *features, changes.trees || changes.materials, data_))
        data_.sample_index = 0;
    if (recorder.targets().layout() != last) image_bytes_ = recorder.targets().layout().bytes();
    history_.follow(frame, settings, changes, data_);
    if (meshed) meshes.prepare_view(preset_of(settings.quality), data_);
    overlay.prepare(commands(), frame, asked, settings, data_);
    record(settings, target.overlay);
    present(target);
}

void FrameLoop::record(const RenderSettings& settings, const HostDrawing& host) {
    auto& [scene, recorder, meshes, overlay] = *stores_;
    const Preset& preset = preset_of(settings.quality);
    path_laps_.clear();
    recorder.begin(commands(), scene, overlay, settings, data_);
    switch (settings.method) {
        case RenderMethod::traced: recorder.draw_traced(overlay, preset, data_); break;
        case RenderMethod::meshes: recorder.draw_meshes(commands(), meshes, preset, data_); break;
        case RenderMethod::path: trace_paths(); break;
    }
    if (settings.method != RenderMethod::path) recorder.resolve(commands(), overlay, host, data_);
    recorder.finish(data_);
    overlay.read_back(commands(), data_);
}

/// Slices are timed by the host's clock, which every device has.
void FrameLoop::trace_paths() {
    using Clock = std::chrono::steady_clock;
    FrameRecorder& recorder = stores_->recorder;
    if (data_.sample_index == 0) slices_.restart();
    finish(in_flight_.at(1 - turn_));
    for (int first = 0; first < recorder.path_tiles();) {
        const int count = std::min(slices_.tiles(), recorder.path_tiles() - first);
        recorder.trace_paths(first, count);
        const Clock::time_point start = Clock::now();
        commands().submit();
        commands().wait();
        slices_.note(count, std::chrono::duration<double>(Clock::now() - start).count());
        for (const Commands::Lap& lap : commands().laps()) add_lap(path_laps_, lap);
        first += count;
        commands().begin();
        recorder.resume(commands());
    }
}

void FrameLoop::present(const VulkanTarget& target) {
    if (target.ready != VK_NULL_HANDLE) commands().await(target.ready);
    if (target.image != VK_NULL_HANDLE) {
        commands().blit(image(display_slot), target.image, target.extent, target.final_layout);
        commands().lap("stretch");
    }
    commands().submit();
}

void FrameLoop::finish(Commands& commands) {
    if (commands.wait() && !commands.laps().empty()) laps_ = commands.laps();
}

void FrameLoop::begin_commands() {
    turn_ = 1 - turn_;
    finish(commands());
    commands().begin();
}

SharedTexture FrameLoop::image(int slot) const {
    return stores_ && stores_->recorder.has_picture() ? stores_->recorder.targets()[slot] : nullptr;
}

Image FrameLoop::download(const SharedTexture& texture, const SharedBuffer& staging) {
    Image image(texture->shape().size.x, texture->shape().size.y);
    begin_commands();
    commands().copy(texture, staging);
    commands().submit();
    finish(in_flight_.at(1 - turn_));
    finish(commands());
    if (texture->shape().format == VK_FORMAT_R32G32B32A32_SFLOAT) {
        std::ranges::copy(staging->mapped<glm::vec4>(), image.pixels().begin());
    } else {
        std::ranges::transform(staging->mapped<glm::uint64>().first(image.pixels().size()),
                               image.pixels().begin(), [&](glm::uint64 halves) {
                                   const glm::vec4 pixel = glm::unpackHalf4x16(halves);
                                   return data_.encodes_srgb != 0 ? glm::convertSRGBToLinear(pixel) : pixel;
                               });
    }
    return image;
}

std::optional<PointLight> FrameLoop::light_at(glm::dvec3 point) {
    if (!glm::all(glm::lessThanEqual(glm::abs(point), glm::dvec3(world_limit)))) return std::nullopt;
    if (asked_.size() < most_asked_points) asked_.push_back(point);
    return stores_ ? stores_->overlay.light_near(point) : std::nullopt;
}

void FrameLoop::report_stores(RenderStats& stats) const {
    if (!stores_) return;
    stores_->scene.report(stats);
    stores_->meshes.report(stats);
}

HeldMemory FrameLoop::held_memory() const {
    RenderStats stores;
    report_stores(stores);
    return {image_bytes_, stores.tree_bytes, stores.dropped_chunks};
}

RenderStats FrameLoop::stats() const {
    RenderStats stats{.traced_size = {data_.size.x, data_.size.y},
                      .frames = image(display_slot) ? data_.sample_index + 1 : 0,
                      .shaders = context_.pipelines().compiled(),
                      .awaited_shaders = shaders_.awaited(),
                      .image_bytes = image_bytes_};
    for (const auto* const laps : {&path_laps_, &laps_}) {
        for (const auto& [name, milliseconds] : *laps)
            stats.passes.push_back({std::string(name), milliseconds});
    }
    report_stores(stats);
    return stats;
}

}  // namespace karst::gpu
