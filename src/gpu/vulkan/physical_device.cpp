// A device is ruled out if it lacks Vulkan 1.3, a queue for both graphics and compute, an extension that the
// host needs, or the means to present. Of the rest, one that can render comes first, then a discrete GPU
// before an integrated one and either before a software driver, and then the one with more memory.
#include "gpu/vulkan/physical_device.h"

#include <span>

namespace karst::gpu {
namespace {

constexpr std::uint32_t needed_storage_images = 16;

GpuKind kind_of(VkPhysicalDeviceType type) {
    switch (type) {
        case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return GpuKind::discrete;
        case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return GpuKind::integrated;
        case VK_PHYSICAL_DEVICE_TYPE_CPU: return GpuKind::software;
        default: return GpuKind::other;
    }
}

std::vector<VkPhysicalDevice> devices_of(VkInstance instance) {
    return list_of<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance);
}

std::uint64_t largest_heap_of(VkPhysicalDevice device) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device, &memory);
    std::uint64_t largest = 0;
    for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
        if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
            largest = std::max<std::uint64_t>(largest, heap.size);
    }
    return largest;
}

/// The last two are what Vulkan 1.3 leaves open, though desktop GPUs all have it.
std::string problem_of(const PhysicalDevice& described) {
    if (described.properties.apiVersion < VK_API_VERSION_1_3)
        return fmt::format("has Vulkan {}, and Karst needs 1.3", described.info.vulkan_version);
    if (!described.queue_family) return "has no queue for both graphics and compute";
    if (described.properties.limits.maxPerStageDescriptorStorageImages < needed_storage_images)
        return fmt::format("cannot give a shader {} storage images", needed_storage_images);
    VkFormatProperties format;
    vkGetPhysicalDeviceFormatProperties(described.device, VK_FORMAT_R32G32B32A32_SFLOAT, &format);
    if ((format.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) == 0)
        return "cannot filter images of 32-bit floats";
    return "";
}

/// Why a device cannot be opened with these options, or nothing. It also picks a queue family that can
/// present.
std::string rule_out(PhysicalDevice& candidate, const Instance& instance, VkSurfaceKHR surface) {
    const GpuOptions& options = instance.options();
    if (!candidate.is_usable()) return candidate.info.problem;
    if (candidate.info.kind == GpuKind::software && !options.allow_software) return "runs on the CPU";
    for (const std::string& name : options.device_extensions) {
        if (!has_extension(candidate.extensions, name)) return "lacks " + name;
    }
    if (surface == VK_NULL_HANDLE) return "";
    candidate =
        describe(instance.handle(), candidate.device, [&, device = candidate.device](std::uint32_t family) {
            VkBool32 presents = VK_FALSE;
            return vkGetPhysicalDeviceSurfaceSupportKHR(device, family, surface, &presents) == VK_SUCCESS &&
                   presents == VK_TRUE;
        });
    return candidate.queue_family ? "" : "cannot draw on this display";
}

auto preference_for(const GpuInfo& info) {
    return std::tuple(!info.problem.empty(), info.kind, ~info.memory_bytes);
}

}  // namespace

PhysicalDevice describe(VkInstance instance, VkPhysicalDevice device,
                        const std::function<bool(std::uint32_t)>& suits) {
    PhysicalDevice described{
        .device = device,
        .extensions = list_of<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, device, nullptr)};
    vkGetPhysicalDeviceProperties(device, &described.properties);
    const std::uint32_t version = described.properties.apiVersion;
    const std::vector<VkPhysicalDevice> all = devices_of(instance);
    described.info = {
        .index = static_cast<int>(std::ranges::find(all, device) - all.begin()),
        .name = described.properties.deviceName,
        .kind = kind_of(described.properties.deviceType),
        .vulkan_version = fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version),
                                      VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version)),
        .memory_bytes = largest_heap_of(device)};
    if (version >= VK_API_VERSION_1_2) {
        VkPhysicalDeviceDriverProperties driver{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
        VkPhysicalDeviceProperties2 chain{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                          .pNext = &driver};
        vkGetPhysicalDeviceProperties2(device, &chain);
        described.info.driver =
            fmt::format("{} {}", std::data(driver.driverName), std::data(driver.driverInfo));
        described.compiles_late = driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
    }
    constexpr VkQueueFlags needed = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT;
    const auto families = list_of<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, device);
    for (std::uint32_t family = 0; family < families.size() && !described.queue_family; ++family) {
        if ((families[family].queueFlags & needed) != needed || (suits && !suits(family))) continue;
        described.queue_family = family;
        described.timestamp_bits = families[family].timestampValidBits;
    }
    described.info.problem = problem_of(described);
    return described;
}

std::vector<GpuInfo> list_devices(const Instance& instance) {
    std::vector<GpuInfo> infos;
    for (VkPhysicalDevice device : devices_of(instance.handle()))
        infos.push_back(describe(instance.handle(), device).info);
    if (infos.empty()) check(VK_ERROR_INCOMPATIBLE_DRIVER, "find a device");
    return infos;
}

PhysicalDevice choose_device(const Instance& instance, VkSurfaceKHR surface) {
    std::vector<VkPhysicalDevice> devices = devices_of(instance.handle());
    if (devices.empty()) check(VK_ERROR_INCOMPATIBLE_DRIVER, "find a device");
    if (const std::optional<int> index = instance.options().index) {
        if (*index < 0 || *index >= std::ssize(devices))
            throw_error(ErrorCode::not_found, "there is no GPU {}; the last is GPU {}", *index,
                        devices.size() - 1);
        devices = {devices[*index]};
    }
    std::optional<PhysicalDevice> best;
    std::string reasons;
    for (VkPhysicalDevice device : devices) {
        PhysicalDevice candidate = describe(instance.handle(), device);
        if (const std::string reason = rule_out(candidate, instance, surface); !reason.empty()) {
            reasons += fmt::format("{} {}; ", candidate.info.name, reason);
        } else if (!best || preference_for(candidate.info) < preference_for(best->info)) {
            best = std::move(candidate);
        }
    }
    if (!best)
        throw_error(ErrorCode::device, "no Vulkan device will do: {}the CPU path tracer still works",
                    reasons);
    return *best;
}

}  // namespace karst::gpu
