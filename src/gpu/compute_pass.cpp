#include "gpu/compute_pass.h"

namespace karst::gpu {

ComputePass::ComputePass(const Context& context, std::span<const std::uint32_t> spirv,
                         const std::vector<Binding>& bindings, std::uint32_t constants_size)
    : constants_size_(constants_size) {
    VkDevice device = context.device();
    bind(device, bindings);
    const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, constants_size};
    layout_ = create(device, vkCreatePipelineLayout, vkDestroyPipelineLayout,
                     {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                      .setLayoutCount = 1,
                      .pSetLayouts = &set_layout_.get(),
                      .pushConstantRangeCount = 1,
                      .pPushConstantRanges = &constants},
                     "lay out a pipeline");
    const auto shader = create(device, vkCreateShaderModule, vkDestroyShaderModule,
                               {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                .codeSize = spirv.size_bytes(),
                                .pCode = spirv.data()},
                               "load a shader");
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = shader.get(),
                  .pName = "main"},
        .layout = layout_.get()};
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), "compile a shader");
    pipeline_ = {pipeline, [device](VkPipeline made) { vkDestroyPipeline(device, made, nullptr); }};
}

void ComputePass::bind(VkDevice device, const std::vector<Binding>& bindings) {
    const auto count = static_cast<std::uint32_t>(bindings.size());
    std::vector<VkDescriptorSetLayoutBinding> slots;
    std::vector<VkDescriptorPoolSize> sizes;
    for (std::uint32_t i = 0; i < count; ++i) {
        const VkDescriptorType type = std::holds_alternative<VkBuffer>(bindings[i])
                                          ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                          : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
        slots.push_back({i, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr});
        sizes.push_back({type, 1});
    }
    set_layout_ = create(device, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                         {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                          .bindingCount = count,
                          .pBindings = slots.data()},
                         "lay out descriptors");
    pool_ = create(device, vkCreateDescriptorPool, vkDestroyDescriptorPool,
                   {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                    .maxSets = 1,
                    .poolSizeCount = count,
                    .pPoolSizes = sizes.data()},
                   "make a descriptor pool");
    const VkDescriptorSetAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                 .descriptorPool = pool_.get(),
                                                 .descriptorSetCount = 1,
                                                 .pSetLayouts = &set_layout_.get()};
    check(vkAllocateDescriptorSets(device, &allocation, &set_), "allocate descriptors");
    for (std::uint32_t i = 0; i < count; ++i) {
        const auto* const buffer = std::get_if<VkBuffer>(&bindings[i]);
        const VkDescriptorBufferInfo whole{buffer != nullptr ? *buffer : VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
        const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                         .dstSet = set_,
                                         .dstBinding = i,
                                         .descriptorCount = 1,
                                         .descriptorType = slots[i].descriptorType,
                                         .pBufferInfo = &whole,
                                         .pTexelBufferView = std::get_if<VkBufferView>(&bindings[i])};
        vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
    }
}

void ComputePass::dispatch(VkCommandBuffer commands, std::uint32_t groups, const void* constants) const {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.get());
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, 1, &set_, 0, nullptr);
    vkCmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, constants_size_, constants);
    vkCmdDispatch(commands, groups, 1, 1);
}

}  // namespace karst::gpu
