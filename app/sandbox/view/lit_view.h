// The lit view: the GPU's renderer, paced to the display.
#pragma once

#include "karst/gpu/pacer.h"
#include "sandbox/view/extras.h"
#include "sandbox/window/window.h"
#include "sandbox/workbench.h"

namespace karst::app::sandbox {

/// The window and the workbench must outlive it. Failures of the device throw.
class LitView {
public:
    LitView(Window& window, Workbench& bench);

    /// Fills the target, and sets the workbench's status. `seconds` is the length of the last frame. With no
    /// target it only goes on preparing its shaders.
    void draw(const VulkanTarget* target, const std::vector<Phantom>& phantoms, double seconds);
    /// Drops what it has kept of a document.
    void forget();

    /// Whether it is waiting for shaders, or a software driver is finishing them.
    [[nodiscard]] bool compiles() const { return compiles_; }
    [[nodiscard]] Image picture();
    /// What it would draw with now.
    [[nodiscard]] RenderSettings settings();

private:
    [[nodiscard]] const Scene& scene();
    void note_time(double seconds);

    Window& window_;
    Workbench& bench_;
    Renderer renderer_;
    FramePacer pacer_;
    Extras extras_;
    /// In place of the document's scene, where its picture has an exposure and a finish of its own.
    std::optional<Scene> looks_;
    std::uint64_t looks_revision_ = 0;
    bool compiles_ = false;
};

/// Adds the other players, and what play mode shows. Null if there is nothing of either.
[[nodiscard]] std::function<void(Models&)> figures_of(const Workbench& bench);

}  // namespace karst::app::sandbox
