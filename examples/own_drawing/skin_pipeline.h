// The host's own Vulkan pipeline, which draws one skinned mesh on Karst's canvas.
#pragma once

#include <karst/gpu/vulkan.h>

#include <span>
#include <vector>

struct SkinVertex {
    glm::vec3 position, normal;
    glm::ivec2 bones;
    float weight;  ///< Of the second bone.
};

struct Bone {
    glm::dmat4 to_world{1}, last_to_world{1};
    karst::PointLight light;
};

/// The device must outlive it.
class SkinPipeline {
public:
    SkinPipeline(const karst::VulkanHandles& vulkan, std::span<const SkinVertex> vertices);
    SkinPipeline(const SkinPipeline&) = delete;
    SkinPipeline& operator=(const SkinPipeline&) = delete;
    ~SkinPipeline();

    /// At most 48 bones.
    void draw(const karst::VulkanCanvas& canvas, std::span<const Bone> bones) const;

private:
    void make_buffer(VkPhysicalDevice physical_device, std::span<const SkinVertex> vertices);
    void make_descriptors();
    void make_pipeline();

    VkDevice device_;
    std::uint32_t vertex_count_;
    VkBuffer buffer_ = VK_NULL_HANDLE;  // The uniforms, and then the vertices.
    VkDeviceMemory memory_ = VK_NULL_HANDLE;
    VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;
    VkDescriptorPool pool_ = VK_NULL_HANDLE;
    VkDescriptorSet set_ = VK_NULL_HANDLE;
    VkPipelineLayout layout_ = VK_NULL_HANDLE;
    VkPipeline pipeline_ = VK_NULL_HANDLE;
};
