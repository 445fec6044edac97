// Connects Dear ImGui to the window's events and to its swapchain.
#pragma once

#include <SDL_events.h>

#include "sandbox/window/window.h"

namespace karst::app::sandbox {

/// Dear ImGui, of any version from 1.86, in a window that must outlive it.
class ImGuiLayer {
public:
    explicit ImGuiLayer(Window& window);
    ImGuiLayer(const ImGuiLayer&) = delete;
    ImGuiLayer& operator=(const ImGuiLayer&) = delete;
    ~ImGuiLayer();

    void take(const SDL_Event& event);
    /// Starts a frame of ImGui. Build the panels and call `ImGui::Render` before `draw`.
    void begin_frame(bool sees_mouse) const;
    static void draw(VkCommandBuffer commands);

private:
    VulkanHandles vulkan_;
    VkDescriptorPool descriptors_ = VK_NULL_HANDLE;
    glm::vec2 mouse_{-1};
    bool pressed_ = false;
    int modifiers_ = 0;
};

}  // namespace karst::app::sandbox
