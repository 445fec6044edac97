// Runs Karst's renderer on the host's own Vulkan device, and into the host's own image.
// A game would pass an image of its swapchain. Usage: vulkan-host [OUT.png]
#include <karst/core/color.h>
#include <karst/formats/image_file.h>
#include <karst/gpu/vulkan.h>
#include <karst/world/world.h>

#include <bit>
#include <iostream>

namespace {

using namespace karst;

constexpr int width = 320, height = 180;

void check(VkResult result) {
    if (result < 0) throw std::runtime_error("Vulkan failed with error " + std::to_string(result));
}

/// What a host has already.
class Host {
public:
    Host() {
        const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                            .apiVersion = VK_API_VERSION_1_3};
        const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            .pApplicationInfo = &application};
        check(vkCreateInstance(&instance, nullptr, &vulkan.instance));
        std::uint32_t count = 1;
        check(vkEnumeratePhysicalDevices(vulkan.instance, &count, &vulkan.physical_device));
        if (count == 0) throw std::runtime_error("there is no Vulkan device");
        make_device();
        make_image();
    }
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;
    ~Host() {
        vkDestroyImage(vulkan.device, image, nullptr);
        vkFreeMemory(vulkan.device, memory_, nullptr);
        vkDestroyDevice(vulkan.device, nullptr);
        vkDestroyInstance(vulkan.instance, nullptr);
    }

    [[nodiscard]] Image read_image() const {
        check(vkQueueWaitIdle(vulkan.queue));
        const VkImageSubresource color{.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT};
        VkSubresourceLayout layout{};
        vkGetImageSubresourceLayout(vulkan.device, image, &color, &layout);
        void* mapped = nullptr;
        check(vkMapMemory(vulkan.device, memory_, 0, VK_WHOLE_SIZE, 0, &mapped));
        Image picture(width, height);
        for (int y = 0; y < height; ++y) {
            const auto* pixel =
                static_cast<const std::uint8_t*>(mapped) + layout.offset + y * layout.rowPitch;
            for (int x = 0; x < width; ++x, pixel += 4)
                picture.at(x, y) = {to_linear({pixel[0], pixel[1], pixel[2]}), 1};
        }
        vkUnmapMemory(vulkan.device, memory_);
        return picture;
    }

    VulkanHandles vulkan;
    VkImage image = VK_NULL_HANDLE;

private:
    void make_device() {
        // These two features are all that Karst asks for.
        const VkPhysicalDeviceVulkan13Features features{
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
            .dynamicRendering = VK_TRUE,
            .maintenance4 = VK_TRUE};
        const float priority = 1;
        // On desktop drivers the first family has both graphics and compute. `borrow_device` checks.
        const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                            .queueCount = 1,
                                            .pQueuePriorities = &priority};
        const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .pNext = &features,
                                        .queueCreateInfoCount = 1,
                                        .pQueueCreateInfos = &queue};
        check(vkCreateDevice(vulkan.physical_device, &device, nullptr, &vulkan.device));
        vkGetDeviceQueue(vulkan.device, vulkan.queue_family, 0, &vulkan.queue);
    }

    /// In memory that the processor can read.
    void make_image() {
        const VkImageCreateInfo wanted{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                       .imageType = VK_IMAGE_TYPE_2D,
                                       .format = VK_FORMAT_R8G8B8A8_UNORM,
                                       .extent = {width, height, 1},
                                       .mipLevels = 1,
                                       .arrayLayers = 1,
                                       .samples = VK_SAMPLE_COUNT_1_BIT,
                                       .tiling = VK_IMAGE_TILING_LINEAR,
                                       .usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT};
        check(vkCreateImage(vulkan.device, &wanted, nullptr, &image));
        VkMemoryRequirements needs{};
        vkGetImageMemoryRequirements(vulkan.device, image, &needs);
        VkPhysicalDeviceMemoryProperties kinds{};
        vkGetPhysicalDeviceMemoryProperties(vulkan.physical_device, &kinds);
        for (std::uint32_t i = 0; i < kinds.memoryTypeCount; ++i) {
            if ((kinds.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0)
                needs.memoryTypeBits &= ~(1u << i);
        }
        if (needs.memoryTypeBits == 0) throw std::runtime_error("this Vulkan device has no readable images");
        const VkMemoryAllocateInfo memory{
            .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
            .allocationSize = needs.size,
            .memoryTypeIndex = static_cast<std::uint32_t>(std::countr_zero(needs.memoryTypeBits))};
        check(vkAllocateMemory(vulkan.device, &memory, nullptr, &memory_));
        check(vkBindImageMemory(vulkan.device, image, memory_, 0));
    }

    VkDeviceMemory memory_ = VK_NULL_HANDLE;
};

}  // namespace

int main(int argc, char** argv) try {
    const Host host;  // First, so that it outlives the renderer.
    Renderer renderer = must(Renderer::create(must(borrow_device(host.vulkan)), {.size = {width, height}}));

    Scene scene;
    const MaterialId chalk = must(scene.materials.add({.name = "chalk", .color = glm::vec3(0.6f)}));
    const MaterialId red = must(scene.materials.add({.name = "red", .color = {0.7, 0.03, 0.02}}));
    scene.shape = field::union_of({field::plane(0).as(chalk), field::sphere(12).translate(0, 12, 0).as(red)});
    World world = must(World::create(scene));
    const Camera camera{.eye = {40, 30, 60}, .target = {0, 12, 0}};
    const LoaderId loader = must(world.add_loader({.position = camera.eye, .view_distance = 2048}));
    world.wait();

    const VulkanTarget target{
        .image = host.image, .extent = {width, height}, .final_layout = VK_IMAGE_LAYOUT_GENERAL};
    for (int frame = 0; frame < 12; ++frame) {
        world.update();
        must(draw_to(renderer, {must(world.snapshot(loader)), world.scene(), camera}, target));
    }
    must(write_image(argc > 1 ? argv[1] : "vulkan-host.png", host.read_image()));
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
