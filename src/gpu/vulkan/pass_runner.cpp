// A small render graph. Resources are bound to numbered slots, and each pass lists the slots that it reads
// and writes. From those lists come its descriptor set and its barrier: one is needed if the pass touches
// what was written since the last barrier, or writes what was read. A pipeline is compiled for each set of
// features in use.
#include "gpu/vulkan/pass_runner.h"

#include <algorithm>
#include <cassert>

#include "gpu/shaders/frame_data.h"

namespace karst::gpu {
namespace {

std::vector<int> joined(std::vector<int> first, const std::vector<int>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

}  // namespace

VkDescriptorType PassRunner::Slot::type() const {
    if (buffer) return buffer->descriptor_type();
    return sampler != VK_NULL_HANDLE ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
                                     : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
}

void PassRunner::begin(Commands& commands, int features, bool serialized) {
    serialized_ = serialized;
    commands_ = &commands;
    features_ = features;
    read_.clear();
    written_.clear();
    commands.barrier();
}

const Pipeline& PassRunner::pipeline_for(const Pass& pass, const std::vector<int>& used) {
    const std::pair key(&pass, (features_ & pass.features) | pass.variant);
    if (const auto found = pipelines_.find(key); found != pipelines_.end()) return found->second;
    Pipeline::Description description{pass.shader, pass.fragment, {}, {}, key.second, pass.topology};
    const VkShaderStageFlags stages = pass.fragment.empty()
                                          ? VK_SHADER_STAGE_COMPUTE_BIT
                                          : VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    for (const int slot : used)
        description.bindings.push_back(
            {static_cast<std::uint32_t>(slot), slots_.at(slot).type(), 1, stages, nullptr});
    for (const int slot : pass.targets) {
        const Texture& target = *slots_.at(slot).texture;
        if (!target.is_depth()) description.color_formats.push_back(target.shape().format);
    }
    return pipelines_.try_emplace(key, commands_->context(), description).first->second;
}

void PassRunner::place_barrier(const Pass& pass) {
    const std::vector<int> writes = joined(pass.writes, pass.targets);
    const auto any_in = [&](const std::vector<int>& slots, const std::vector<const void*>& touched) {
        return std::ranges::any_of(
            slots, [&](int slot) { return std::ranges::count(touched, slots_.at(slot).identity()) > 0; });
    };
    if (serialized_ || any_in(pass.reads, written_) || any_in(writes, written_) || any_in(writes, read_))
        begin(*commands_, features_, serialized_);
    for (const int slot : pass.reads) read_.push_back(slots_.at(slot).identity());
    for (const int slot : writes) written_.push_back(slots_.at(slot).identity());
}

void PassRunner::prepare(const Pass& pass, glm::ivec4 constants) {
    const std::vector<int> used = joined(pass.reads, pass.writes);
    const Pipeline& pipeline = pipeline_for(pass, used);
    VkDescriptorSet set = commands_->allocate_set(pipeline.set_layout());
    for (const int number : used) {
        const Slot& slot = slots_.at(number);
        assert(slot.identity() != nullptr);
        const VkDescriptorBufferInfo buffer{slot.buffer ? slot.buffer->handle() : VK_NULL_HANDLE, 0,
                                            VK_WHOLE_SIZE};
        const VkDescriptorImageInfo image{slot.sampler, slot.texture ? slot.texture->view() : VK_NULL_HANDLE,
                                          VK_IMAGE_LAYOUT_GENERAL};
        const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                         .dstSet = set,
                                         .dstBinding = static_cast<std::uint32_t>(number),
                                         .descriptorCount = 1,
                                         .descriptorType = slot.type(),
                                         .pImageInfo = &image,
                                         .pBufferInfo = &buffer,
                                         .pTexelBufferView = slot.buffer ? &slot.buffer->texels() : nullptr};
        vkUpdateDescriptorSets(commands_->context().device(), 1, &write, 0, nullptr);
        commands_->keep(slot.buffer);
        commands_->keep(slot.texture);
    }
    const VkPipelineBindPoint point =
        pass.fragment.empty() ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
    vkCmdBindPipeline(commands_->handle(), point, pipeline.handle());
    vkCmdBindDescriptorSets(commands_->handle(), point, pipeline.layout(), 0, 1, &set, 0, nullptr);
    vkCmdPushConstants(commands_->handle(), pipeline.layout(), pushed_stages, 0, push_constant_bytes,
                       &constants);
}

void PassRunner::run(const Pass& pass, glm::ivec2 size, glm::ivec4 constants) {
    const glm::uvec2 groups((size + group_side - 1) / group_side);
    place_barrier(pass);
    prepare(pass, constants);
    vkCmdDispatch(commands_->handle(), groups.x, groups.y, 1);
    commands_->lap(pass.name);
}

void PassRunner::begin_drawing(const Pass& pass, glm::ivec2 corner, glm::ivec2 size) {
    place_barrier(pass);
    assert(!pass.targets.empty() && slots_.at(pass.targets.back()).texture->is_depth());
    std::vector<VkRenderingAttachmentInfo> attachments;
    for (const int slot : pass.targets) {
        attachments.push_back({.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                               .imageView = slots_.at(slot).texture->view(),
                               .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                               .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                               .storeOp = VK_ATTACHMENT_STORE_OP_STORE});
        commands_->keep(slots_.at(slot).texture);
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
    prepare(pass, constants);
    vkCmdBindIndexBuffer(commands_->handle(), indices->handle(), 0, VK_INDEX_TYPE_UINT32);
    commands_->keep(indices);
}

void PassRunner::end_drawing(const Pass& pass) {
    vkCmdEndRendering(commands_->handle());
    commands_->lap(pass.name);
}

void PassRunner::run_indirect(const Pass& pass, int slot) {
    VkBuffer amounts = slots_.at(slot).buffer->handle();
    if (pass.fragment.empty()) {
        place_barrier(pass);
        prepare(pass);
        vkCmdDispatchIndirect(commands_->handle(), amounts, 0);
        commands_->lap(pass.name);
    } else {
        begin_drawing(pass, glm::ivec2(0), slots_.at(pass.targets[0]).texture->shape().size);
        prepare(pass);
        vkCmdDrawIndirect(commands_->handle(), amounts, 0, 1, 0);
        end_drawing(pass);
    }
}

}  // namespace karst::gpu
