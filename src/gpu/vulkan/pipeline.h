#pragma once

#include <span>

#include "gpu/vulkan/context.h"

namespace karst::gpu {

using Spirv = std::span<const std::uint32_t>;

inline constexpr std::uint32_t push_constant_bytes = 16;
inline constexpr VkShaderStageFlags pushed_stages = VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_VERTEX_BIT;

/// What a pass that draws makes of its vertices. Front faces are anticlockwise.
enum class Shapes : std::uint8_t { strips, triangles, front_faces };

/// Compiled shaders, and the layout of their one set of descriptors.
class Pipeline {
public:
    struct Recipe {
        Spirv shader;    ///< A compute shader, or a vertex shader...
        Spirv fragment;  ///< ...if this is not empty. The greatest depth is the nearest.
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        std::vector<VkFormat> color_formats;
        int features;  ///< Specialisation constant 0.
        Shapes shapes;
    };

    Pipeline(const Context& context, const Recipe& recipe);

    [[nodiscard]] VkPipeline handle() const { return pipeline_.get(); }
    [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }
    [[nodiscard]] VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }

private:
    Owned<VkDescriptorSetLayout> set_layout_;
    Owned<VkPipelineLayout> layout_;
    Owned<VkPipeline> pipeline_;
};

}  // namespace karst::gpu
