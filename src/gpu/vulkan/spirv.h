// The resources of a compiled shader, read from its code so that no table has to repeat them.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <span>
#include <vector>

namespace karst::gpu {

using Spirv = std::span<const std::uint32_t>;

struct Binding {
    int slot;
    VkDescriptorType type;
    bool written;  ///< An image that the code stores to, or a storage buffer that is not `readonly`.
};

/// For Karst's own shaders: they have one set of descriptors, no arrays of them, and no unused ones; and they
/// pass no storage image to a function.
[[nodiscard]] std::vector<Binding> bindings_of(Spirv code);

/// The same shader, reading its uniform buffers as storage buffers.
[[nodiscard]] std::vector<std::uint32_t> without_uniform_buffers(Spirv code);

/// The same shader, without the calls that it cannot reach when its one specialisation constant has this
/// value.
[[nodiscard]] std::vector<std::uint32_t> without_dead_calls(Spirv code, int specialization);

}  // namespace karst::gpu
