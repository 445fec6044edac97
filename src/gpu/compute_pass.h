#pragma once

#include <span>
#include <variant>

#include "gpu/context.h"

namespace karst::gpu {

/// A storage buffer, or a uniform texel buffer.
using Binding = std::variant<VkBuffer, VkBufferView>;

/// A compute shader with its resources bound, in order, in set 0. They and the context must outlive it.
class ComputePass {
public:
    ComputePass(const Context& context, std::span<const std::uint32_t> spirv,
                const std::vector<Binding>& bindings, std::uint32_t constants_size);

    /// `constants` points to the push constants.
    void dispatch(VkCommandBuffer commands, std::uint32_t groups, const void* constants) const;

private:
    void bind(VkDevice device, const std::vector<Binding>& bindings);

    std::uint32_t constants_size_;
    Owned<VkDescriptorSetLayout> set_layout_;
    Owned<VkDescriptorPool> pool_;
    VkDescriptorSet set_ = VK_NULL_HANDLE;
    Owned<VkPipelineLayout> layout_;
    Owned<VkPipeline> pipeline_;
};

}  // namespace karst::gpu
