// Ten minutes in the sandbox's real window, with validation on.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "benchmarks.h"
#include "desktop.h"
#include "paths.h"

namespace karst::bench {
namespace {

constexpr std::chrono::minutes duration(10);

/// Flies on, digs, builds, undoes, resizes the window, looks through the path tracer, and changes the
/// renderer.
void fly_a_leg(Desktop& desktop, int leg) {
    const glm::ivec2 size = Desktop::size - glm::ivec2(leg % 3 * 100, leg % 2 * 120);
    const glm::ivec2 middle = size / 2;
    desktop.send(
        fmt::format("windowsize $W {} {} mousemove {} {} keydown shift keydown w sleep 3 keyup w keyup shift",
                    size.x, size.y, middle.x, middle.y));
    for (const char* const tool : {"2", "1", "3", "7"}) {
        desktop.send(fmt::format("key {}", tool));
        desktop.drag(middle + glm::ivec2(-20, 120), middle + glm::ivec2(20, 130));
    }
    desktop.send("key ctrl+z key p sleep 1.5 key p sleep 1.5 key n");
    desktop.drag(middle, middle + glm::ivec2(leg % 2 == 0 ? 60 : -40, 0), 3);
    require(!desktop.sandbox().status(), "the sandbox ended in mid-flight");
}

}  // namespace

Row sandbox_flight() {
    require(Desktop::available(), "the flight needs Xvfb and xdotool");
    std::string folder = (std::filesystem::temp_directory_path() / "karst-flight-XXXXXX").string();
    require(mkdtemp(folder.data()) != nullptr, "cannot make a temporary folder");
    std::array<double, 3> peaks{};
    {
        Desktop desktop(folder);
        desktop.start(karst_program().string(), "demo --eye 20,320,90 --target 20,320,-700");
        const auto start = std::chrono::steady_clock::now();
        for (int leg = 0;; ++leg) {
            fly_a_leg(desktop, leg);
            const auto third =
                static_cast<std::size_t>(3 * (std::chrono::steady_clock::now() - start) / duration);
            if (third >= peaks.size()) break;
            peaks[third] = std::max(peaks[third], desktop.sandbox().resident_megabytes());
        }
        require(desktop.title().starts_with("demo*"), "the flight edited nothing");
        desktop.send("key ctrl+q key ctrl+d");
        require(desktop.finish() == 0, "the validation layer was not silent; see " + folder + "/err");
    }
    std::filesystem::remove_all(folder);
    // The first third fills the caches.
    return {peaks[2], "MB", "the peak in the middle third of the flight", peaks[1], peaks[1] / peaks[2]};
}

}  // namespace karst::bench
