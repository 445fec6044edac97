// Sets up ImGui's SDL2 and Vulkan backends, its style and its font. The backends' interfaces differ between
// versions, which the checks here bridge.
#include "sandbox/window/imgui_layer.h"

#include <SDL.h>
#include <backends/imgui_impl_vulkan.h>
#include <imgui.h>
#if __has_include(<backends/imgui_impl_sdl2.h>)
#include <backends/imgui_impl_sdl2.h>
#else
#include <backends/imgui_impl_sdl.h>
#endif

namespace karst::app::sandbox {
namespace {

void set_style(float zoom) {
    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowRounding = style.PopupRounding = 5;
    style.FrameRounding = style.GrabRounding = 3;
    style.WindowBorderSize = 0;
    style.ItemSpacing = {5, 4};
    style.WindowPadding = {7, 7};
    style.ScrollbarSize = 8;
    style.ScaleAllSizes(zoom);
    const auto paint = [&](std::initializer_list<int> parts, ImVec4 color) {
        for (const int part : parts) style.Colors[part] = color;
    };
    paint({ImGuiCol_WindowBg, ImGuiCol_MenuBarBg}, {0.10f, 0.11f, 0.12f, 0.97f});
    paint({ImGuiCol_ScrollbarBg}, {0, 0, 0, 0});
    paint({ImGuiCol_PopupBg}, {0.12f, 0.13f, 0.14f, 1});
    paint({ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive},
          {0.21f, 0.23f, 0.25f, 1});
    paint({ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered},
          {0.29f, 0.33f, 0.35f, 1});
    paint({ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_SliderGrabActive},
          {0.20f, 0.52f, 0.47f, 1});
    paint({ImGuiCol_SliderGrab}, {0.20f, 0.52f, 0.47f, 0.7f});
    paint({ImGuiCol_CheckMark}, {0.35f, 0.80f, 0.72f, 1});
    paint({ImGuiCol_TextDisabled}, {0.62f, 0.65f, 0.67f, 1});
    paint({ImGuiCol_ModalWindowDimBg}, {0, 0, 0, 0.4f});
}

/// `density` is the pixels in a unit of the mouse.
void load_font(float zoom, float density) {
    ImGuiIO& io = ImGui::GetIO();
#if IMGUI_VERSION_NUM < 19200
    io.FontGlobalScale = 1 / density;
    zoom *= density;
#else
    static_cast<void>(density);
#endif
    static constexpr std::array<ImWchar, 5> letters{0x20, 0x52F, 0x2010, 0x2027, 0};
    std::error_code ignored;
    for (const char* const path :
         {"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", "/usr/share/fonts/TTF/DejaVuSans.ttf",
          "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf"}) {
        if (std::filesystem::is_regular_file(path, ignored) &&
            io.Fonts->AddFontFromFileTTF(path, 14 * zoom, nullptr, letters.data()) != nullptr)
            return;
    }
    ImFontConfig config;
    config.SizePixels = 13 * zoom;
    io.Fonts->AddFontDefault(&config);
}

template <class Info>
void start_backend(Info info, VkRenderPass pass) {
    if constexpr (requires { info.PipelineInfoMain; }) {
        info.PipelineInfoMain.RenderPass = pass;
        ImGui_ImplVulkan_Init(&info);
    } else if constexpr (requires { info.RenderPass; }) {
        info.RenderPass = pass;
        ImGui_ImplVulkan_Init(&info);
    } else {
        ImGui_ImplVulkan_Init(&info, pass);
    }
}

/// Uploads the font's texture, which ImGui does by itself from version 1.90.
void upload_font([[maybe_unused]] const VulkanHandles& vulkan) {
#if IMGUI_VERSION_NUM < 19000
    const VkCommandPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = vulkan.queue_family};
    VkCommandPool pool = VK_NULL_HANDLE;
    check(vkCreateCommandPool(vulkan.device, &info, nullptr, &pool), "make a command pool");
    const VkCommandBufferAllocateInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = pool,
                                             .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    check(vkAllocateCommandBuffers(vulkan.device, &buffer, &commands), "make a command buffer");
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin), "record commands");
    ImGui_ImplVulkan_CreateFontsTexture(commands);
    check(vkEndCommandBuffer(commands), "record commands");
    const VkSubmitInfo submit{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(vkQueueSubmit(vulkan.queue, 1, &submit, VK_NULL_HANDLE), "upload the font");
    check(vkQueueWaitIdle(vulkan.queue), "upload the font");
    ImGui_ImplVulkan_DestroyFontUploadObjects();
    vkDestroyCommandPool(vulkan.device, pool, nullptr);
#endif
}

}  // namespace

ImGuiLayer::ImGuiLayer(Window& window) : vulkan_(handles_of(window.device())) {
    constexpr std::uint32_t most_images = 16;
    constexpr std::array<VkDescriptorPoolSize, 3> sizes{
        {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, most_images},
         {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, most_images},
         {VK_DESCRIPTOR_TYPE_SAMPLER, most_images}}};
    const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .flags = VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT,
                                          .maxSets = most_images,
                                          .poolSizeCount = sizes.size(),
                                          .pPoolSizes = sizes.data()};
    check(vkCreateDescriptorPool(vulkan_.device, &pool, nullptr, &descriptors_), "make a descriptor pool");
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().ConfigDragClickToInputText = true;
#if IMGUI_VERSION_NUM >= 18700
    // The controls pace the events. If ImGui did too, clicks on the world would land in a later dialog.
    ImGui::GetIO().ConfigInputTrickleEventQueue = false;
#endif
    set_style(window.zoom());
    load_font(window.zoom(), static_cast<float>(window.pixels().x) / static_cast<float>(window.size().x));
    ImGui_ImplSDL2_InitForVulkan(window.handle());
    ImGui_ImplVulkan_InitInfo info{};
    info.Instance = vulkan_.instance;
    info.PhysicalDevice = vulkan_.physical_device;
    info.Device = vulkan_.device;
    info.QueueFamily = vulkan_.queue_family;
    info.Queue = vulkan_.queue;
    info.DescriptorPool = descriptors_;
    info.MinImageCount = 2;
    info.ImageCount = 3;
    start_backend(info, window.swapchain().render_pass());
    upload_font(vulkan_);
}

ImGuiLayer::~ImGuiLayer() {
    vkDeviceWaitIdle(vulkan_.device);
    ImGui_ImplVulkan_Shutdown();
    ImGui_ImplSDL2_Shutdown();
    ImGui::DestroyContext();
    vkDestroyDescriptorPool(vulkan_.device, descriptors_, nullptr);
}

void ImGuiLayer::take(const SDL_Event& event) {
    ImGui_ImplSDL2_ProcessEvent(&event);
    if (event.type == SDL_KEYDOWN || event.type == SDL_KEYUP) modifiers_ = event.key.keysym.mod;
    if (event.type == SDL_MOUSEMOTION) mouse_ = {event.motion.x, event.motion.y};
    if (event.type != SDL_MOUSEBUTTONDOWN && event.type != SDL_MOUSEBUTTONUP) return;
    mouse_ = {event.button.x, event.button.y};
    if (event.button.button == SDL_BUTTON_LEFT) pressed_ = event.type == SDL_MOUSEBUTTONDOWN;
}

void ImGuiLayer::begin_frame(bool sees_mouse) const {
    ImGuiIO& io = ImGui::GetIO();
    io.ConfigFlags =
        sees_mouse ? io.ConfigFlags & ~ImGuiConfigFlags_NoMouse : io.ConfigFlags | ImGuiConfigFlags_NoMouse;
    ImGui_ImplVulkan_NewFrame();
    ImGui_ImplSDL2_NewFrame();
    // The backend asks what the mouse is doing now, which after a slow frame is already something else.
#if IMGUI_VERSION_NUM < 18700
    io.MousePos = {mouse_.x, mouse_.y};
    io.MouseDown[0] = pressed_;
    io.KeyShift = (modifiers_ & KMOD_SHIFT) != 0;
    io.KeyCtrl = (modifiers_ & KMOD_CTRL) != 0;
#else
    io.AddMousePosEvent(mouse_.x, mouse_.y);
#endif
    ImGui::NewFrame();
}

void ImGuiLayer::draw(VkCommandBuffer commands) {
    ImGui_ImplVulkan_RenderDrawData(ImGui::GetDrawData(), commands);
}

}  // namespace karst::app::sandbox
