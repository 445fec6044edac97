// Opens devices under Vulkan's validation layer, wherever the machine has it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include "gpu/vulkan/calls.h"
#include "karst/gpu/device.h"

namespace karst::test {

/// Asks the loader, and says so if the layer is missing.
inline bool find_validation_layer() {
    const bool found = std::ranges::any_of(
        gpu::list_of<VkLayerProperties>(vkEnumerateInstanceLayerProperties),
        [](const auto& layer) { return std::string_view(layer.layerName) == "VK_LAYER_KHRONOS_validation"; });
    if (!found) std::cout << "The GPU tests run without the validation layer, which is not installed.\n";
    return found;
}

/// With these options, any message from the layer fails the test. So does the lack of the layer, in CI.
inline GpuOptions validated_options() {
    static const bool has_layer = find_validation_layer();
    EXPECT_TRUE(has_layer || std::getenv("CI") == nullptr) << "CI must have the validation layer";
    if (!has_layer) return {};
    return {.on_validation_message = [](std::string_view message) { ADD_FAILURE() << message; }};
}

}  // namespace karst::test
