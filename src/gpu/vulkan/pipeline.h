// A pass, and the pipeline that is compiled from it.
#pragma once

#include <string_view>

#include "gpu/vulkan/calls.h"
#include "gpu/vulkan/spirv.h"

namespace karst::gpu {

inline constexpr std::uint32_t push_constant_bytes = 16;
inline constexpr VkShaderStageFlags pushed_stages = VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_VERTEX_BIT;

/// What a pass that draws makes of its vertices. Front faces are anticlockwise.
enum class Topology : std::uint8_t { strips, triangles, front_faces };

/// What it does with a fragment. The greatest depth is the nearest.
enum class Merge : std::uint8_t {
    nearest,  ///< Keeps the nearest.
    replace,  ///< Keeps each, with its depth.
    blend,    ///< Lays it, premultiplied, over what is further away, and leaves the depth alone.
};

/// A shader, and how it is run. Pipelines are known by the addresses of their passes, so those are constants.
struct Pass {
    struct Attachment {
        int slot;
        VkFormat format;
    };

    std::string_view name;
    Spirv shader;
    int features = 0;  ///< Those that it is compiled anew for.
    int variant = 0;   ///< Joins the features in specialisation constant 0.
    /// For a pass that draws: its fragment shader, and the images that it fills, the depth last.
    Spirv fragment{};
    std::vector<Attachment> targets{};
    Topology topology = Topology::strips;
    Merge merge = Merge::nearest;

    [[nodiscard]] bool draws() const { return !fragment.empty(); }
};

/// Compiled shaders, and the layout of their one set of descriptors. Any thread may make one.
class Pipeline {
public:
    Pipeline(VkDevice device, VkPipelineCache cache, const Pass& pass, int specialization);

    [[nodiscard]] VkPipeline handle() const { return pipeline_.get(); }
    [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }
    [[nodiscard]] VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }
    [[nodiscard]] const std::vector<Binding>& bindings() const { return bindings_; }

private:
    std::vector<Binding> bindings_;
    Owned<VkDescriptorSetLayout> set_layout_;
    Owned<VkPipelineLayout> layout_;
    Owned<VkPipeline> pipeline_;
};

}  // namespace karst::gpu
