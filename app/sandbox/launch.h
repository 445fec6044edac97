// The entry to the sandbox, which is the window of `karst view`. It needs neither SDL nor Vulkan, so any
// build can include it.
#pragma once

#include "input.h"
#include "karst/render/image_size.h"
#include "terminal.h"

namespace karst::app::sandbox {

struct Launch {
    InputOptions input{.path = "demo"};
    std::optional<ImageSize> size;
    std::optional<glm::dvec3> eye, target;
    std::optional<double> fov_deg;
    Mesher mesher = Mesher::none;
    std::optional<int> gpu;
    bool validate = false;
    std::optional<std::string> name;  ///< Of the player, in a shared world.
    /// The "ADDRESS:PORT" to host the world on. An empty one is for the default.
    std::optional<std::string> host;
    std::string public_address;

    /// Whether the input is an invitation. It holds a secret, so it is never shown.
    [[nodiscard]] bool joins() const { return names_a_server(input.path); }

    /// Adds to an error the `karst render` command that makes a picture without a window.
    [[nodiscard]] std::string without_a_window(const std::string& cause) const {
        if (joins()) return cause;
        return cause + "; this needs no window: karst render " + shell_word(input.path) + " -o picture.png";
    }
};

/// Runs the window until it is closed.
void launch(const Launch& launch);

}  // namespace karst::app::sandbox
