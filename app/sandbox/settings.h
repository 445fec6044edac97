// The sandbox's settings file: lines of NAME = NUMBER. Splitting them takes less code than calling an INI
// library.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace karst::app::sandbox {

/// What is kept from one run to the next.
struct Settings {
    int width = 1280, height = 720;  ///< Of the window.
    bool full_screen = false, vsync = true;
    int quality = -1;         ///< A `Quality`, or -1 to leave it to the pacer.
    int view_distance = 0;    ///< 0 for what suits the device.
    bool adapts_size = true;  ///< To hold the frame rate. Otherwise it is `scale` of the window's.
    float scale = 1;
    bool foliage = true, adapts_eye = true, bloom = true;
    float mouse_speed = 1, volume = 1;
    bool seen_hint = false;
    bool edges = true, grid = true, dims_others = true;  ///< Of the modelling view.
};

/// A line that is not understood is left out, and described in `problems`.
[[nodiscard]] Settings read_settings(std::vector<std::string>& problems);
/// Throws if it cannot. The file appears whole or not at all.
void write_settings(const Settings& settings);

}  // namespace karst::app::sandbox
