// Turns failed Vulkan calls into `Exception`s.
#include "gpu/vulkan/calls.h"

namespace karst::gpu {
namespace {

std::string cause_of(VkResult result) {
    switch (result) {
        case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of memory";
        case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of GPU memory";
        case VK_ERROR_DEVICE_LOST: return "the GPU stopped responding, and must be opened again";
        case VK_ERROR_INITIALIZATION_FAILED: return "the driver did not start";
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

}  // namespace karst::gpu
