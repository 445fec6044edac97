// Each shader's code says which slots it reads and writes. A dispatch gets the first level that is above
// those of all earlier ones which wrote what it uses, or used what it writes. Passes that draw are recorded
// at once, between barriers.
#include "gpu/vulkan/pass_runner.h"

#include <algorithm>
#include <cassert>

#include "gpu/shaders/frame_data.h"

namespace karst::gpu {

glm::ivec2 in_a_row(int invocations) {
    return {(invocations + group_size - 1) / group_size * group_side, 1};
}

void PassRunner::begin(Commands& commands, int features, bool serialized) {
    serialized_ = serialized;
    commands_ = &commands;
    features_ = features;
    held_.clear();
    uses_.clear();
    owes_barrier_ = false;
    commands.barrier();
}

VkDescriptorSet PassRunner::make_set(const Pipeline& pipeline) const {
    VkDescriptorSet set = commands_->allocate_set(pipeline.set_layout());
    for (const Binding& binding : pipeline.bindings()) {
        const Slot& slot = slots_.at(binding.slot);
        assert(slot.identity() != nullptr);
        const VkDescriptorBufferInfo buffer{slot.buffer ? slot.buffer->handle() : VK_NULL_HANDLE, 0,
                                            VK_WHOLE_SIZE};
        const VkDescriptorImageInfo image{slot.sampler, slot.texture ? slot.texture->view() : VK_NULL_HANDLE,
                                          VK_IMAGE_LAYOUT_GENERAL};
        const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                         .dstSet = set,
                                         .dstBinding = static_cast<std::uint32_t>(binding.slot),
                                         .descriptorCount = 1,
                                         .descriptorType = binding.type,
                                         .pImageInfo = &image,
                                         .pBufferInfo = &buffer,
                                         .pTexelBufferView = slot.buffer ? &slot.buffer->texels() : nullptr};
        vkUpdateDescriptorSets(commands_->context().device(), 1, &write, 0, nullptr);
        commands_->keep(slot.buffer);
        commands_->keep(slot.texture);
    }
    return set;
}

void PassRunner::bind_pipeline(VkPipelineBindPoint point, const Pipeline& pipeline, VkDescriptorSet set,
                               glm::ivec4 constants) const {
    vkCmdBindPipeline(commands_->handle(), point, pipeline.handle());
    vkCmdBindDescriptorSets(commands_->handle(), point, pipeline.layout(), 0, 1, &set, 0, nullptr);
    vkCmdPushConstants(commands_->handle(), pipeline.layout(), pushed_stages, 0, push_constant_bytes,
                       &constants);
}

PassRunner::Dispatch& PassRunner::hold(const Pass& pass, glm::ivec4 constants) {
    const Pipeline& pipeline = commands_->context().pipelines().get(pass, features_);
    int level = serialized_ ? static_cast<int>(held_.size()) : 0;
    for (const Binding& binding : pipeline.bindings()) {
        const Use use = uses_[slots_.at(binding.slot).identity()];
        level = std::max({level, use.written + 1, binding.written ? use.read + 1 : 0});
    }
    for (const Binding& binding : pipeline.bindings()) {
        Use& use = uses_[slots_.at(binding.slot).identity()];
        int& last = binding.written ? use.written : use.read;
        last = std::max(last, level);
    }
    return held_.emplace_back(Dispatch{.name = pass.name,
                                       .pipeline = &pipeline,
                                       .set = make_set(pipeline),
                                       .constants = constants,
                                       .level = level});
}

void PassRunner::flush() {
    std::ranges::stable_sort(held_, {}, &Dispatch::level);
    int level = 0;
    for (const Dispatch& dispatch : held_) {
        if (std::exchange(owes_barrier_, false)) commands_->barrier();
        if (std::exchange(level, dispatch.level) != dispatch.level) commands_->compute_barrier();
        bind_pipeline(VK_PIPELINE_BIND_POINT_COMPUTE, *dispatch.pipeline, dispatch.set, dispatch.constants);
        if (dispatch.amounts != VK_NULL_HANDLE) {
            vkCmdDispatchIndirect(commands_->handle(), dispatch.amounts, 0);
        } else {
            vkCmdDispatch(commands_->handle(), dispatch.groups.x, dispatch.groups.y, 1);
        }
        commands_->lap(dispatch.name);
    }
    // What has been recorded is no longer tracked, so the next pass must wait for all of it.
    owes_barrier_ = owes_barrier_ || !held_.empty();
    held_.clear();
    uses_.clear();
}

void PassRunner::run(const Pass& pass, glm::ivec2 size, glm::ivec4 constants, std::string_view name) {
    Dispatch& dispatch = hold(pass, constants);
    dispatch.groups = (size + group_side - 1) / group_side;
    if (!name.empty()) dispatch.name = name;
}

void PassRunner::run_indirect(const Pass& pass, int slot, glm::ivec4 constants) {
    const SharedBuffer& amounts = slots_.at(slot).buffer;
    commands_->keep(amounts);
    if (!pass.draws()) {
        hold(pass, constants).amounts = amounts->handle();
        return;
    }
    begin_drawing(pass, glm::ivec2(0), slots_.at(pass.targets[0].slot).texture->shape().size);
    use(pass, {}, constants);
    vkCmdDrawIndirect(commands_->handle(), amounts->handle(), 0, 1, 0);
    end_drawing(pass);
}

void PassRunner::begin_drawing(const Pass& pass, glm::ivec2 corner, glm::ivec2 size, Load load) {
    flush();
    if (std::exchange(owes_barrier_, true)) commands_->barrier();
    std::vector<VkRenderingAttachmentInfo> attachments;
    for (const auto& [slot, format] : pass.targets) {
        const SharedTexture& target = slots_.at(slot).texture;
        assert(target->shape().format == format);
        attachments.push_back(
            {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
             .imageView = target->view(),
             .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
             .loadOp = load == Load::clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
             .storeOp = VK_ATTACHMENT_STORE_OP_STORE});
        commands_->keep(target);
    }
    const glm::uvec2 extent(size);
    const glm::vec4 area(corner, size);
    const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                               .renderArea = {{corner.x, corner.y}, {extent.x, extent.y}},
                               .layerCount = 1,
                               .colorAttachmentCount = static_cast<std::uint32_t>(attachments.size() - 1),
                               .pColorAttachments = attachments.data(),
                               .pDepthAttachment = &attachments.back()};
    vkCmdBeginRendering(commands_->handle(), &info);
    const VkViewport viewport{area.x, area.y, area.z, area.w, 0, 1};
    vkCmdSetViewport(commands_->handle(), 0, 1, &viewport);
    vkCmdSetScissor(commands_->handle(), 0, 1, &info.renderArea);
}

void PassRunner::use(const Pass& pass, const SharedBuffer& indices, glm::ivec4 constants) {
    const Pipeline& pipeline = commands_->context().pipelines().get(pass, features_);
    bind_pipeline(VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline, make_set(pipeline), constants);
    if (!indices) return;
    vkCmdBindIndexBuffer(commands_->handle(), indices->handle(), 0, VK_INDEX_TYPE_UINT32);
    commands_->keep(indices);
}

void PassRunner::end_drawing(const Pass& pass) {
    vkCmdEndRendering(commands_->handle());
    commands_->lap(pass.name);
}

}  // namespace karst::gpu
