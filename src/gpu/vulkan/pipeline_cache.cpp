// The file is a checksum and then the driver's data. Drivers pass over the data of other versions, but some
// crash on damaged data.
#include "gpu/vulkan/pipeline_cache.h"

#include <cstring>

#include "core/file.h"
#include "core/files/file_set.h"
#include "karst/core/files.h"

namespace karst::gpu {
namespace {

constexpr std::size_t checksum_bytes = sizeof(std::uint64_t);
/// Shaders of older versions of Karst stay in the data, so a larger file is started afresh.
constexpr std::size_t largest_cache = 128 << 20;

std::uint64_t checksum_of_data(const std::vector<std::uint8_t>& file) {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(file.data()) + checksum_bytes, file.size() - checksum_bytes});
}

}  // namespace

PipelineCache::PipelineCache(const PhysicalDevice& chosen, VkDevice device, const GpuOptions& options)
    : device_(device) {
    std::vector<std::uint8_t> file;
    if (const std::filesystem::path folder = options.cache_folder.value_or(user_cache_folder());
        !folder.empty()) {
        path_ = folder / fmt::format("pipelines-{:04x}-{:04x}.bin", chosen.properties.vendorID,
                                     chosen.properties.deviceID);
        file = read_file(path_, largest_cache).value_or(file);
    }
    VkPipelineCacheCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    if (file.size() > checksum_bytes) {
        const std::uint64_t checksum = checksum_of_data(file);
        if (std::memcmp(file.data(), &checksum, checksum_bytes) == 0) {
            saved_checksum_ = checksum;
            info.initialDataSize = file.size() - checksum_bytes;
            info.pInitialData = &file[checksum_bytes];
        }
    }
    cache_ = create(device, vkCreatePipelineCache, vkDestroyPipelineCache, info, "make a pipeline cache");
}

void PipelineCache::save() {
    const std::scoped_lock lock(saving_);
    std::size_t size = 0;
    if (path_.empty() || vkGetPipelineCacheData(device_, handle(), &size, nullptr) != VK_SUCCESS || size == 0)
        return;
    std::vector<std::uint8_t> file(checksum_bytes + size);
    // If another thread has added a pipeline since, what fits is still valid.
    if (vkGetPipelineCacheData(device_, handle(), &size, &file[checksum_bytes]) < VK_SUCCESS) return;
    file.resize(checksum_bytes + size);
    const std::uint64_t checksum = checksum_of_data(file);
    if (std::exchange(saved_checksum_, checksum) == checksum) return;
    std::memcpy(file.data(), &checksum, checksum_bytes);
    std::error_code ignored;
    create_directories(path_.parent_path(), ignored);
    static_cast<void>(write_file(path_, file));
}

}  // namespace karst::gpu
