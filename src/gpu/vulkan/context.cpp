// Starts Vulkan, opens a device, and turns failed calls into `Exception`s. It needs version 1.3 and one queue
// for both graphics and compute, and prefers a discrete GPU to an integrated one, and either to a software
// driver.
#include "gpu/vulkan/context.h"

#include "gpu/vulkan/calls.h"

namespace karst::gpu {
namespace {

std::string cause_of(VkResult result) {
    switch (result) {
        case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of memory";
        case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of GPU memory";
        case VK_ERROR_DEVICE_LOST: return "the GPU stopped responding, and must be opened again";
        case VK_ERROR_EXTENSION_NOT_PRESENT: return "no driver is installed that has the extensions needed";
        case VK_ERROR_LAYER_NOT_PRESENT: return "the validation layer is not installed";
        case VK_ERROR_INCOMPATIBLE_DRIVER:
            return "no driver is installed (on Debian, try mesa-vulkan-drivers)";
        default: return fmt::format("error {}", static_cast<int>(result));
    }
}

}  // namespace

/// Lack of memory has its own code, because the renderer can recover from that.
void check(VkResult result, const char* action) {
    if (result >= VK_SUCCESS) return;
    const bool memory = result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY;
    throw_error(memory ? ErrorCode::out_of_memory : ErrorCode::device,
                "Vulkan could not {}: {}; the CPU path tracer still works", action, cause_of(result));
}

namespace {

VKAPI_ATTR VkBool32 VKAPI_CALL forward_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                               VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                               const VkDebugUtilsMessengerCallbackDataEXT* data,
                                               void* options) {
    static_cast<const GpuOptions*>(options)->on_validation_message(data->pMessage);
    return VK_FALSE;
}

int rank_of(VkPhysicalDeviceType type) {
    switch (type) {
        case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 3;
        case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 2;
        case VK_PHYSICAL_DEVICE_TYPE_CPU: return 0;
        default: return 1;
    }
}

template <class Function>
Function extension_function(VkInstance instance, const char* name) {
    return reinterpret_cast<Function>(vkGetInstanceProcAddr(instance, name));
}

}  // namespace

Instance::Instance(GpuOptions options) : options_(std::move(options)) {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pEngineName = "Karst",
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkValidationFeatureEnableEXT hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT features{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                           .enabledValidationFeatureCount = 1,
                                           .pEnabledValidationFeatures = &hazards};
    const char* const layer = "VK_LAYER_KHRONOS_validation";
    std::vector<const char*> extensions = pointers_to(options_.instance_extensions);
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                              .pApplicationInfo = &application};
    if (options_.on_validation_message) {
        info.pNext = &features;
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &layer;
        extensions.insert(extensions.end(),
                          {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});
    }
    info.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
    info.ppEnabledExtensionNames = extensions.data();
    VkInstance instance = VK_NULL_HANDLE;
    check(vkCreateInstance(&info, nullptr, &instance), "start");
    instance_ = {instance, [](VkInstance made) { vkDestroyInstance(made, nullptr); }};
    if (!options_.on_validation_message) return;
    messenger_ = create(
        instance,
        extension_function<PFN_vkCreateDebugUtilsMessengerEXT>(instance, "vkCreateDebugUtilsMessengerEXT"),
        extension_function<PFN_vkDestroyDebugUtilsMessengerEXT>(instance, "vkDestroyDebugUtilsMessengerEXT"),
        {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
         .messageSeverity =
             VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
         .messageType =
             VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
         .pfnUserCallback = forward_message,
         .pUserData = &options_},
        "listen to the validation layer");
}

std::optional<Instance::Choice> Instance::usable(VkPhysicalDevice device, std::uint32_t queue_family) {
    constexpr VkQueueFlags needed = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT;
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device, &properties);
    const auto families = list_of<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, device);
    if (properties.apiVersion < VK_API_VERSION_1_3 || queue_family >= families.size() ||
        (families[queue_family].queueFlags & needed) != needed)
        return std::nullopt;
    return Choice{device, queue_family, properties, families[queue_family].timestampValidBits};
}

Instance::Choice Instance::best_device() const {
    std::optional<Choice> best;
    int best_rank = options_.allow_software ? -1 : 0;
    for (VkPhysicalDevice device : list_of<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance_.get())) {
        const auto families =
            list_of<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, device);
        for (std::uint32_t family = 0; family < families.size(); ++family) {
            const std::optional<Choice> choice = usable(device, family);
            if (!choice || rank_of(choice->properties.deviceType) <= best_rank) continue;
            best = choice;
            best_rank = rank_of(choice->properties.deviceType);
        }
    }
    if (!best)
        throw Exception(ErrorCode::device,
                        "no device has a driver for Vulkan 1.3; the CPU path tracer still works");
    return *best;
}

Context::Context(GpuOptions options)
    : instance_(std::move(options)), chosen_(instance_.best_device()), name_(chosen_.properties.deviceName) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = chosen_.queue_family,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    // Shaders built for Vulkan 1.3 state their group size in a way that needs maintenance4.
    const VkPhysicalDeviceVulkan13Features features{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .dynamicRendering = VK_TRUE,
        .maintenance4 = VK_TRUE};
    const std::vector<const char*> extensions = pointers_to(instance_.options().device_extensions);
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
    VkDevice opened = VK_NULL_HANDLE;
    check(vkCreateDevice(chosen_.device, &info, nullptr, &opened), "open the device");
    device_ = {opened, [](VkDevice made) { vkDestroyDevice(made, nullptr); }};
    vkGetDeviceQueue(opened, chosen_.queue_family, 0, &queue_);
}

Owned<VkDeviceMemory> Context::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags needed,
                                        VkMemoryPropertyFlags liked) const {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(chosen_.device, &memory);
    for (const VkMemoryPropertyFlags wanted : {needed | liked, needed}) {
        for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if ((needs.memoryTypeBits >> type & 1) == 0 ||
                (memory.memoryTypes[type].propertyFlags & wanted) != wanted)
                continue;
            return create(device(), vkAllocateMemory, vkFreeMemory,
                          {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                           .allocationSize = needs.size,
                           .memoryTypeIndex = type},
                          "allocate memory");
        }
    }
    throw Exception(ErrorCode::device, "the Vulkan device has no suitable kind of memory");
}

}  // namespace karst::gpu
