// Dynamic resolution and quality, to hold a display's frame rate.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "karst/gpu/renderer.h"

namespace karst {

/// What a `FramePacer` may change. With `nothing` it traces the pixels that the given scale asks for;
/// otherwise it ignores that scale.
enum class PacerControl : std::uint8_t { nothing, resolution, resolution_and_quality };

struct Pacing {
    double refresh_hz = 60;  ///< Of the display that shows the window. 0, for an unknown rate, counts as 60.
    PacerControl control = PacerControl::resolution_and_quality;
};

/// Chooses the size, scale and quality at which a device keeps up with a display. Resolution gives way first,
/// down to half of the window's, then quality, and then resolution again. Each change costs the picture some
/// history, so changes are rare. It is a plain value, and reads no clock itself.
class FramePacer {
public:
    /// For a device's `GpuInfo::kind`. For a software driver it aims at 12 frames a second on any display.
    explicit FramePacer(GpuKind kind);

    /// The settings for the next frame. In `wanted`, the size is the window's, and the quality is the highest
    /// to use. The result may be smaller, and is then to be stretched, as `draw_to` does.
    [[nodiscard]] RenderSettings fit(RenderSettings wanted, const Pacing& pacing = {});

    /// Call it after each frame, with the time since the last. It passes over frames that lacked their
    /// shaders, and those of the path tracer. A device with no clock shows no spare time under vsync, so
    /// there it tries a step up now and then, and less often each time that the step fails.
    void note(double seconds, const RenderStats& stats);

private:
    struct Level {
        double pixels;
        Quality quality;
        friend bool operator==(const Level&, const Level&) = default;
    };
    /// A step up, until it has been measured.
    struct Trial {
        Level from;
        double load;
    };

    void restart();
    void judge(double load, bool is_exact, double seconds);
    void raise(double factor, double load);
    void lower(double load, bool is_exact);
    [[nodiscard]] double period() const;
    [[nodiscard]] double knee() const;

    bool software_;
    Level level_;
    Pacing pacing_;
    RenderMethod method_ = RenderMethod::traced;
    double window_pixels_ = 0;
    Quality lowest_ = Quality::low, highest_ = Quality::high;
    std::vector<double> intervals_, device_times_;
    int frames_to_skip_ = 0;
    std::optional<Trial> trial_;
    int good_trials_ = 0;      // In a row.
    double raises_below_ = 1;  // The load at which the last failed trial would have fitted.
    double calm_seconds_ = 0;  // Since the last step down.
    double patience_ = 0;      // The calm seconds that a step up waits for.
};

}  // namespace karst
