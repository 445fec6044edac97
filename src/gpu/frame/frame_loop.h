// All that a `Renderer` keeps from frame to frame.
#pragma once

#include "gpu/frame/frame_recorder.h"
#include "gpu/frame/memory_plan.h"
#include "gpu/frame/path_slices.h"
#include "gpu/frame/shader_choice.h"
#include "gpu/frame/temporal_history.h"

namespace karst::gpu {

/// Draws frames that have been checked. Its calls throw.
class FrameLoop {
public:
    explicit FrameLoop(const Context& context)
        : context_(context), in_flight_{Commands(context), Commands(context)} {}

    /// If it throws, as the host's drawing may, the frame's uploads never run. So it frees all that is on the
    /// device, and the next frame starts afresh.
    void draw(const Frame& frame, const RenderSettings& settings, const VulkanTarget& target);
    void cut() { history_.cut(); }

    /// The image in a slot of the last frame, or null before the first.
    [[nodiscard]] SharedTexture image(int slot) const;
    /// Waits for the last frame, and reads one of its images through a staging buffer that is large enough.
    [[nodiscard]] Image download(const SharedTexture& texture, const SharedBuffer& staging);

    [[nodiscard]] std::optional<PointLight> light_at(glm::dvec3 point);
    [[nodiscard]] RenderStats stats() const;

private:
    /// All that is in the device's memory.
    struct Stores {
        explicit Stores(const Context& context) : scene(context), recorder(context) {}

        SceneStore scene;
        FrameRecorder recorder;
        MeshRenderer meshes;
        Overlay overlay;
    };

    void report_stores(RenderStats& stats) const;
    [[nodiscard]] HeldMemory held_memory() const;
    void free_stores();
    void submit(Frame frame, const RenderSettings& settings, const VulkanTarget& target,
                std::span<const glm::dvec3> asked);
    void record(const RenderSettings& settings, const HostDrawing& host);
    void trace_paths();
    void present(const VulkanTarget& target);
    Commands& commands() { return in_flight_.at(turn_); }
    void begin_commands();
    void finish(Commands& commands);

    const Context& context_;
    std::unique_ptr<Stores> stores_;
    MemoryPlan memory_;
    ShaderChoice shaders_;
    TemporalHistory history_;
    PathSlices slices_;
    FrameData data_{};
    std::vector<glm::dvec3> asked_;  // For the next frame.
    std::vector<Commands::Lap> laps_, path_laps_;
    std::size_t image_bytes_ = 0;
    int turn_ = 0;
    std::array<Commands, 2> in_flight_;  // Last, so that the device has finished before the rest goes.
};

}  // namespace karst::gpu
