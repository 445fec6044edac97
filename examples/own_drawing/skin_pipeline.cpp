// `draw` and `make_pipeline` hold what is particular to Karst. The rest is Vulkan's usual set-up.
#include "skin_pipeline.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <glm/ext/matrix_transform.hpp>
#include <stdexcept>
#include <string>

namespace {

using karst::VulkanCanvas;

constexpr auto vertex_code = std::to_array<std::uint32_t>({
#include "skin.vert.inc"
});
constexpr auto fragment_code = std::to_array<std::uint32_t>({
#include "skin.frag.inc"
});

/// As in "skin.vert".
struct Uniforms {
    struct Joint {
        glm::mat4 to_canvas, last_to_canvas;
        std::array<glm::vec4, 6> faces;
        glm::vec4 sun, sun_direction;
    };
    glm::mat4 view_projection, last_view_projection;
    glm::vec4 jitter;
    std::array<Joint, 48> bones;
};

Uniforms uniforms_for(const VulkanCanvas& canvas, std::span<const Bone> bones) {
    Uniforms uniforms{canvas.view_projection, canvas.last_view_projection, {canvas.jitter, 0, 0}, {}};
    // The origin is taken off in doubles, so the mesh is steady however far out it walks.
    const glm::dmat4 to_canvas = glm::translate(glm::dmat4(1), -canvas.origin);
    for (std::size_t i = 0; i < bones.size(); ++i) {
        const auto& [to_world, last_to_world, light] = bones[i];
        Uniforms::Joint& joint = uniforms.bones.at(i);
        joint = {
            to_canvas * to_world, to_canvas * last_to_world, {}, {light.sun, 0}, {light.sun_direction, 0}};
        std::ranges::transform(light.faces, joint.faces.begin(), [](glm::vec3 f) { return glm::vec4(f, 0); });
    }
    return uniforms;
}

void check(VkResult result) {
    if (result < 0) throw std::runtime_error("Vulkan failed with error " + std::to_string(result));
}

VkPipelineShaderStageCreateInfo make_stage(VkDevice device, VkShaderStageFlagBits stage,
                                           std::span<const std::uint32_t> code) {
    const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = code.size_bytes(),
                                        .pCode = code.data()};
    VkShaderModule shader = VK_NULL_HANDLE;
    check(vkCreateShaderModule(device, &info, nullptr, &shader));
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = stage,
            .module = shader,
            .pName = "main"};
}

}  // namespace

void SkinPipeline::draw(const VulkanCanvas& canvas, std::span<const Bone> bones) const {
    // The uniforms travel in the commands, so one buffer serves both of the frames in flight.
    const Uniforms uniforms = uniforms_for(canvas, bones);
    vkCmdUpdateBuffer(canvas.commands, buffer_, 0, sizeof(uniforms), &uniforms);
    const VkMemoryBarrier updated{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                  .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                  .dstAccessMask = VK_ACCESS_UNIFORM_READ_BIT};
    vkCmdPipelineBarrier(canvas.commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_VERTEX_SHADER_BIT,
                         0, 1, &updated, 0, nullptr, 0, nullptr);

    const auto attach = [](const karst::VulkanImage& image) {
        return VkRenderingAttachmentInfo{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                         .imageView = image.view,
                                         .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                         .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                         .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
    };
    const std::array colors{attach(canvas.color), attach(canvas.motion)};
    const VkRenderingAttachmentInfo depth = attach(canvas.depth);
    const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                    .renderArea = {.extent = canvas.extent},
                                    .layerCount = 1,
                                    .colorAttachmentCount = colors.size(),
                                    .pColorAttachments = colors.data(),
                                    .pDepthAttachment = &depth};
    const glm::vec2 size(canvas.extent.width, canvas.extent.height);
    const VkViewport viewport{.width = size.x, .height = size.y, .maxDepth = 1};
    const VkDeviceSize first_vertex = sizeof(Uniforms);
    vkCmdBeginRendering(canvas.commands, &rendering);
    vkCmdSetViewport(canvas.commands, 0, 1, &viewport);
    vkCmdSetScissor(canvas.commands, 0, 1, &rendering.renderArea);
    vkCmdBindPipeline(canvas.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
    vkCmdBindDescriptorSets(canvas.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_, 0, 1, &set_, 0,
                            nullptr);
    vkCmdBindVertexBuffers(canvas.commands, 0, 1, &buffer_, &first_vertex);
    vkCmdDraw(canvas.commands, vertex_count_, 1, 0, 0);
    vkCmdEndRendering(canvas.commands);
}

void SkinPipeline::make_pipeline() {
    const std::array formats{VulkanCanvas::color_format, VulkanCanvas::motion_format};
    const VkPipelineRenderingCreateInfo targets{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                .colorAttachmentCount = formats.size(),
                                                .pColorAttachmentFormats = formats.data(),
                                                .depthAttachmentFormat = VulkanCanvas::depth_format};
    // On the canvas, a greater depth is nearer.
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = VK_TRUE,
        .depthWriteEnable = VK_TRUE,
        .depthCompareOp = VK_COMPARE_OP_GREATER};

    const std::array stages{make_stage(device_, VK_SHADER_STAGE_VERTEX_BIT, vertex_code),
                            make_stage(device_, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_code)};
    const VkVertexInputBindingDescription binding{.stride = sizeof(SkinVertex)};
    const std::array<VkVertexInputAttributeDescription, 4> attributes{
        {{0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(SkinVertex, position)},
         {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(SkinVertex, normal)},
         {2, 0, VK_FORMAT_R32G32_SINT, offsetof(SkinVertex, bones)},
         {3, 0, VK_FORMAT_R32_SFLOAT, offsetof(SkinVertex, weight)}}};
    const VkPipelineVertexInputStateCreateInfo input{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &binding,
        .vertexAttributeDescriptionCount = attributes.size(),
        .pVertexAttributeDescriptions = attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewport{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .scissorCount = 1};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const std::vector<VkPipelineColorBlendAttachmentState> opaque(formats.size(), {.colorWriteMask = 0xF});
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = formats.size(),
        .pAttachments = opaque.data()};
    const std::array changing{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineDynamicStateCreateInfo dynamic{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = changing.size(),
        .pDynamicStates = changing.data()};
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .pNext = &targets,
                                            .stageCount = stages.size(),
                                            .pStages = stages.data(),
                                            .pVertexInputState = &input,
                                            .pInputAssemblyState = &assembly,
                                            .pViewportState = &viewport,
                                            .pRasterizationState = &raster,
                                            .pMultisampleState = &samples,
                                            .pDepthStencilState = &depth,
                                            .pColorBlendState = &blend,
                                            .pDynamicState = &dynamic,
                                            .layout = layout_};
    const VkResult made = vkCreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_);
    for (const auto& stage : stages) vkDestroyShaderModule(device_, stage.module, nullptr);
    check(made);
}

void SkinPipeline::make_buffer(VkPhysicalDevice physical_device, std::span<const SkinVertex> vertices) {
    const VkBufferCreateInfo wanted{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                    .size = sizeof(Uniforms) + vertices.size_bytes(),
                                    .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                             VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                             VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    check(vkCreateBuffer(device_, &wanted, nullptr, &buffer_));
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device_, buffer_, &needs);
    VkPhysicalDeviceMemoryProperties kinds{};
    vkGetPhysicalDeviceMemoryProperties(physical_device, &kinds);
    for (std::uint32_t i = 0; i < kinds.memoryTypeCount; ++i) {
        if ((kinds.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0)
            needs.memoryTypeBits &= ~(1u << i);
    }
    const VkMemoryAllocateInfo memory{
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = static_cast<std::uint32_t>(std::countr_zero(needs.memoryTypeBits))};
    check(vkAllocateMemory(device_, &memory, nullptr, &memory_));
    check(vkBindBufferMemory(device_, buffer_, memory_, 0));
    void* mapped = nullptr;
    check(vkMapMemory(device_, memory_, 0, VK_WHOLE_SIZE, 0, &mapped));
    std::memcpy(static_cast<std::byte*>(mapped) + sizeof(Uniforms), vertices.data(), vertices.size_bytes());
    vkUnmapMemory(device_, memory_);
}

void SkinPipeline::make_descriptors() {
    constexpr VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    const VkDescriptorSetLayoutBinding binding{0, type, 1, VK_SHADER_STAGE_VERTEX_BIT, nullptr};
    const VkDescriptorSetLayoutCreateInfo bindings{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &binding};
    check(vkCreateDescriptorSetLayout(device_, &bindings, nullptr, &set_layout_));
    const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = 1,
                                            .pSetLayouts = &set_layout_};
    check(vkCreatePipelineLayout(device_, &layout, nullptr, &layout_));
    const VkDescriptorPoolSize size{type, 1};
    const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = 1,
                                          .poolSizeCount = 1,
                                          .pPoolSizes = &size};
    check(vkCreateDescriptorPool(device_, &pool, nullptr, &pool_));
    const VkDescriptorSetAllocateInfo set{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                          .descriptorPool = pool_,
                                          .descriptorSetCount = 1,
                                          .pSetLayouts = &set_layout_};
    check(vkAllocateDescriptorSets(device_, &set, &set_));
    const VkDescriptorBufferInfo uniforms{buffer_, 0, sizeof(Uniforms)};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set_,
                                     .descriptorCount = 1,
                                     .descriptorType = type,
                                     .pBufferInfo = &uniforms};
    vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
}

SkinPipeline::SkinPipeline(const karst::VulkanHandles& vulkan, std::span<const SkinVertex> vertices)
    : device_(vulkan.device), vertex_count_(static_cast<std::uint32_t>(vertices.size())) {
    make_buffer(vulkan.physical_device, vertices);
    make_descriptors();
    make_pipeline();
}

SkinPipeline::~SkinPipeline() {
    vkDeviceWaitIdle(device_);  // Karst's frames may still be using these.
    vkDestroyPipeline(device_, pipeline_, nullptr);
    vkDestroyPipelineLayout(device_, layout_, nullptr);
    vkDestroyDescriptorPool(device_, pool_, nullptr);
    vkDestroyDescriptorSetLayout(device_, set_layout_, nullptr);
    vkDestroyBuffer(device_, buffer_, nullptr);
    vkFreeMemory(device_, memory_, nullptr);
}
