// Compiles a pass with RADV, and reads its statistics through VK_KHR_pipeline_executable_properties.
#include "amd_compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace karst::test {
namespace {

/// The loader and the driver read these variables when the instance is made.
GpuOptions select_null_device(const std::filesystem::path& driver) {
    for (const char* const name : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}) setenv(name, driver.c_str(), 1);
    setenv("RADV_FORCE_FAMILY", "navi21", 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    setenv("NODEVICE_SELECT", "1", 1);
    return {};
}

gpu::Owned<VkDevice> open_for_statistics(VkPhysicalDevice chosen) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR features{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        .pipelineExecutableInfo = VK_TRUE};
    const char* const extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &extension};
    VkDevice device = VK_NULL_HANDLE;
    gpu::check(vkCreateDevice(chosen, &info, nullptr, &device), "open RADV's null device");
    return {device, [](VkDevice made) { vkDestroyDevice(made, nullptr); }};
}

gpu::Owned<VkDescriptorSetLayout> set_layout_of(VkDevice device, gpu::Spirv shader) {
    const std::vector<gpu::Binding> bindings = gpu::bindings_of(shader);
    std::vector<VkDescriptorSetLayoutBinding> listed(bindings.size());
    std::ranges::transform(bindings, listed.begin(), [](const gpu::Binding& binding) {
        return VkDescriptorSetLayoutBinding{static_cast<std::uint32_t>(binding.slot), binding.type, 1,
                                            VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
    });
    return gpu::create(device, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                       {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                        .bindingCount = static_cast<std::uint32_t>(listed.size()),
                        .pBindings = listed.data()},
                       "lay out descriptors");
}

RegisterUse register_use_of(VkDevice device, VkPipeline pipeline) {
    const auto list = reinterpret_cast<PFN_vkGetPipelineExecutableStatisticsKHR>(
        vkGetDeviceProcAddr(device, "vkGetPipelineExecutableStatisticsKHR"));
    const VkPipelineExecutableInfoKHR executable{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                 .pipeline = pipeline};
    std::uint32_t count = 0;
    gpu::check(list(device, &executable, &count, nullptr), "count a shader's statistics");
    std::vector<VkPipelineExecutableStatisticKHR> statistics(
        count, {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
    gpu::check(list(device, &executable, &count, statistics.data()), "read a shader's statistics");
    const auto value_of = [&](std::string_view name) {
        const auto found =
            std::ranges::find_if(statistics, [&](const auto& one) { return one.name == name; });
        if (found == statistics.end())
            throw std::runtime_error(fmt::format("RADV does not count '{}'", name));
        return static_cast<int>(found->value.u64);
    };
    return {value_of("VGPRs"), value_of("Spilled VGPRs"), value_of("Spilled SGPRs"),
            value_of("Scratch size")};
}

}  // namespace

std::optional<std::filesystem::path> AmdCompiler::find_driver() {
    for (const std::filesystem::path folder : {"/usr/share", "/usr/local/share", "/etc"}) {
        for (const char* const name :
             {"radeon_icd.x86_64.json", "radeon_icd.aarch64.json", "radeon_icd.json"}) {
            if (exists(folder / "vulkan/icd.d" / name)) return folder / "vulkan/icd.d" / name;
        }
    }
    return {};
}

AmdCompiler::AmdCompiler(const std::filesystem::path& driver) : instance_(select_null_device(driver)) {
    const auto devices = gpu::list_of<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance_.handle());
    if (devices.empty()) throw std::runtime_error("this RADV has no null device");
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(devices[0], &properties);
    mesa_version_ = fmt::format("{}.{}", VK_API_VERSION_MAJOR(properties.driverVersion),
                                VK_API_VERSION_MINOR(properties.driverVersion));
    device_ = open_for_statistics(devices[0]);
}

RegisterUse AmdCompiler::compile(const gpu::Pass& pass, int specialization) const {
    VkDevice device = device_.get();
    const auto set_layout = set_layout_of(device, pass.shader);
    const VkPushConstantRange pushed{gpu::pushed_stages, 0, gpu::push_constant_bytes};
    const auto layout = gpu::create(device, vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                    {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                     .setLayoutCount = 1,
                                     .pSetLayouts = &set_layout.get(),
                                     .pushConstantRangeCount = 1,
                                     .pPushConstantRanges = &pushed},
                                    "lay out a pipeline");
    const std::vector<std::uint32_t> code = gpu::without_dead_calls(pass.shader, specialization);
    const auto shader = gpu::create(device, vkCreateShaderModule, vkDestroyShaderModule,
                                    {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = gpu::Spirv(code).size_bytes(),
                                     .pCode = code.data()},
                                    "load a shader");
    const VkSpecializationMapEntry entry{0, 0, sizeof(int)};
    const VkSpecializationInfo constants{1, &entry, sizeof(int), &specialization};
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = shader.get(),
                  .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = layout.get()};
    VkPipeline handle = VK_NULL_HANDLE;
    gpu::check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
               "compile a shader");
    const gpu::Owned<VkPipeline> pipeline(
        handle, [device](VkPipeline made) { vkDestroyPipeline(device, made, nullptr); });
    return register_use_of(device, pipeline.get());
}

}  // namespace karst::test
