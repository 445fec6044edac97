// Compiles compute and graphics pipelines. All graphics pipelines are alike: no vertex input, since shaders
// fetch their own vertices; reversed depth; and dynamic rendering.
#include "gpu/vulkan/pipeline.h"

#include <array>

namespace karst::gpu {
namespace {

Owned<VkShaderModule> load(VkDevice device, Spirv spirv) {
    return create(device, vkCreateShaderModule, vkDestroyShaderModule,
                  {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                   .codeSize = spirv.size_bytes(),
                   .pCode = spirv.data()},
                  "load a shader");
}

VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits stage, const Owned<VkShaderModule>& shader,
                                         const VkSpecializationInfo& constants) {
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = stage,
            .module = shader.get(),
            .pName = "main",
            .pSpecializationInfo = &constants};
}

VkResult compile_compute(VkDevice device, VkPipelineCache cache, const Pass& pass,
                         const VkSpecializationInfo& constants, VkPipelineLayout layout,
                         VkPipeline& pipeline) {
    const auto shader =
        load(device, without_dead_calls(pass.shader, *static_cast<const int*>(constants.pData)));
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .stage = stage_of(VK_SHADER_STAGE_COMPUTE_BIT, shader, constants),
                                           .layout = layout};
    return vkCreateComputePipelines(device, cache, 1, &info, nullptr, &pipeline);
}

VkResult compile_graphics(VkDevice device, VkPipelineCache cache, const Pass& pass,
                          const VkSpecializationInfo& constants, VkPipelineLayout layout,
                          VkPipeline& pipeline) {
    const auto vertex = load(device, pass.shader);
    const auto fragment = load(device, pass.fragment);
    const std::array stages{stage_of(VK_SHADER_STAGE_VERTEX_BIT, vertex, constants),
                            stage_of(VK_SHADER_STAGE_FRAGMENT_BIT, fragment, constants)};
    std::vector<VkFormat> formats(pass.targets.size());
    std::ranges::transform(pass.targets, formats.begin(), &Pass::Attachment::format);
    const auto colors = static_cast<std::uint32_t>(formats.size() - 1);
    const VkPipelineRenderingCreateInfo targets{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                .colorAttachmentCount = colors,
                                                .pColorAttachmentFormats = formats.data(),
                                                .depthAttachmentFormat = formats.back()};
    const VkPipelineVertexInputStateCreateInfo input{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = pass.topology == Topology::strips ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP
                                                      : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewport{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .scissorCount = 1};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .cullMode = pass.topology == Topology::front_faces ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = VK_TRUE,
        .depthWriteEnable = pass.merge == Merge::blend ? VK_FALSE : VK_TRUE,
        .depthCompareOp = pass.merge == Merge::replace ? VK_COMPARE_OP_ALWAYS : VK_COMPARE_OP_GREATER};
    const std::vector<VkPipelineColorBlendAttachmentState> blends(
        colors, {.blendEnable = pass.merge == Merge::blend ? VK_TRUE : VK_FALSE,
                 .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                 .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                 .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                 .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                 .colorWriteMask = 0xF});
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = colors,
        .pAttachments = blends.data()};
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
                                            .layout = layout};
    return vkCreateGraphicsPipelines(device, cache, 1, &info, nullptr, &pipeline);
}

}  // namespace

Pipeline::Pipeline(VkDevice device, VkPipelineCache cache, const Pass& pass, int specialization)
    : bindings_(bindings_of(pass.shader)) {
    for (const Binding& binding : bindings_of(pass.fragment)) {
        if (std::ranges::count(bindings_, binding.slot, &Binding::slot) == 0) bindings_.push_back(binding);
    }
    const VkShaderStageFlags stages = pass.draws() ? VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT
                                                   : VK_SHADER_STAGE_COMPUTE_BIT;
    std::vector<VkDescriptorSetLayoutBinding> listed;
    listed.reserve(bindings_.size());
    for (const Binding& binding : bindings_)
        listed.push_back({static_cast<std::uint32_t>(binding.slot), binding.type, 1, stages, nullptr});
    set_layout_ = create(device, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                         {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                          .bindingCount = static_cast<std::uint32_t>(listed.size()),
                          .pBindings = listed.data()},
                         "lay out descriptors");
    const VkPushConstantRange pushed{pushed_stages, 0, push_constant_bytes};
    layout_ = create(device, vkCreatePipelineLayout, vkDestroyPipelineLayout,
                     {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                      .setLayoutCount = 1,
                      .pSetLayouts = &set_layout_.get(),
                      .pushConstantRangeCount = 1,
                      .pPushConstantRanges = &pushed},
                     "lay out a pipeline");
    const VkSpecializationMapEntry entry{0, 0, sizeof(int)};
    const VkSpecializationInfo constants{1, &entry, sizeof(int), &specialization};
    const auto compile = pass.draws() ? compile_graphics : compile_compute;
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(compile(device, cache, pass, constants, layout(), pipeline), "compile a shader");
    pipeline_ = {pipeline, [device](VkPipeline made) { vkDestroyPipeline(device, made, nullptr); }};
}

}  // namespace karst::gpu
