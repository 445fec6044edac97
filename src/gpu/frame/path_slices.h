// How much of a path-traced picture goes into one submission.
#pragma once

#include <algorithm>

namespace karst::gpu {

/// A system resets a GPU that works on one submission for a second or two. So the path tracer submits a slice
/// of the picture's tiles at a time, and sizes each by how long the last took.
class PathSlices {
public:
    static constexpr double wanted_seconds = 0.05;

    [[nodiscard]] int tiles() const { return static_cast<int>(tiles_); }

    void note(int tiles, double seconds) {
        // A short last slice says little about a whole one.
        const double fitting = tiles * wanted_seconds / std::max(seconds, 1e-6);
        if (tiles == this->tiles() || (seconds > wanted_seconds && 2 * tiles > this->tiles()))
            tiles_ = std::clamp(std::min(fitting, 4 * tiles_), fewest, most);
    }

    /// Another view may be far slower than the last.
    void restart() { tiles_ = std::min(tiles_, 4 * fewest); }

private:
    /// Tiles have 64 pixels. Fewer than the fewest would leave a GPU idle, and take as long as their slowest
    /// path all the same. The most is what every device can dispatch in a row.
    static constexpr double fewest = 128, most = 65535;

    double tiles_ = fewest;
};

}  // namespace karst::gpu
