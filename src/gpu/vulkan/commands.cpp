// Records and submits commands. Uploads are copied into a staging buffer that is reused once the
// fence has signalled. Barriers cover all memory, and images stay in the general layout but for the length of
// a copy, so no state needs tracking. Timestamps between passes give their times.
#include "gpu/vulkan/commands.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <limits>

namespace karst::gpu {
namespace {

constexpr std::uint32_t max_passes = 128;
constexpr VkDeviceSize least_staging = 1 << 20, most_staging = 16 << 20;
constexpr VkAccessFlags any_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
constexpr std::uint64_t forever = std::numeric_limits<std::uint64_t>::max();

Owned<VkDescriptorPool> make_descriptor_pool(VkDevice device) {
    constexpr std::array<VkDescriptorPoolSize, 5> sizes{
        {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, max_passes},
         {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 4 * max_passes},
         {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 6 * max_passes},
         {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 4 * max_passes},
         {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 16 * max_passes}}};
    return create(device, vkCreateDescriptorPool, vkDestroyDescriptorPool,
                  {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                   .maxSets = max_passes,
                   .poolSizeCount = sizes.size(),
                   .pPoolSizes = sizes.data()},
                  "make a descriptor pool");
}

VkBufferImageCopy region_of(const Texture& texture, int level, VkDeviceSize offset) {
    const glm::uvec2 size(texture.shape().size >> level);
    return {.bufferOffset = offset,
            .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, static_cast<std::uint32_t>(level), 0,
                                 texture.whole().layerCount},
            .imageExtent = {size.x, size.y, 1}};
}

void memory_barrier(VkCommandBuffer commands, VkPipelineStageFlags before, VkAccessFlags writes,
                    VkPipelineStageFlags after, VkAccessFlags uses) {
    const VkMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = writes, .dstAccessMask = uses};
    vkCmdPipelineBarrier(commands, before, after, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

void change_layout(VkCommandBuffer commands, VkImage image, VkImageSubresourceRange range, VkImageLayout from,
                   VkImageLayout to) {
    const VkImageMemoryBarrier change{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                      .dstAccessMask = any_access,
                                      .oldLayout = from,
                                      .newLayout = to,
                                      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                      .image = image,
                                      .subresourceRange = range};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, nullptr, 0, nullptr, 1, &change);
}

void change_layout(VkCommandBuffer commands, const Texture& texture, VkImageLayout from, VkImageLayout to) {
    change_layout(commands, texture.handle(), texture.whole(), from, to);
}

}  // namespace

Commands::Commands(const Context& context)
    : context_(context),
      pool_(create(
          context.device(), vkCreateCommandPool, vkDestroyCommandPool,
          {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = context.queue_family()},
          "make a command pool")),
      done_(create(context.device(), vkCreateFence, vkDestroyFence,
                   {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "make a fence")),
      descriptors_(make_descriptor_pool(context.device())),
      clock_(create(context.device(), vkCreateQueryPool, vkDestroyQueryPool,
                    {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                     .queryCount = max_passes},
                    "make a clock")) {
    const VkCommandBufferAllocateInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = pool_.get(),
                                             .commandBufferCount = 2};
    check(vkAllocateCommandBuffers(context.device(), &buffer, buffers_.data()), "make a command buffer");
}

Commands::~Commands() {
    if (in_flight_) vkWaitForFences(context_.device(), 1, &done_.get(), VK_TRUE, forever);
}

void Commands::begin() {
    wait();
    check(vkResetCommandPool(context_.device(), pool_.get(), 0), "reset commands");
    check(vkResetDescriptorPool(context_.device(), descriptors_.get(), 0), "reset descriptors");
    kept_.clear();
    lap_names_.clear();
    staged_ = 0;
    if (staging_ && staging_->size() > most_staging) staging_.reset();
    awaited_ = VK_NULL_HANDLE;
    when_done_ = {};
    start(buffers_[0]);
    if (context_.chosen().timestamp_bits > 0) vkCmdResetQueryPool(handle_, clock_.get(), 0, max_passes);
    lap("");
}

void Commands::start(VkCommandBuffer buffer) {
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    handle_ = buffer;
    check(vkBeginCommandBuffer(handle_, &info), "record commands");
}

/// A semaphore holds up a whole batch, so what follows it is a batch of its own.
void Commands::await(VkSemaphore semaphore) {
    assert(awaited_ == VK_NULL_HANDLE && semaphore != VK_NULL_HANDLE);
    check(vkEndCommandBuffer(handle_), "record commands");
    awaited_ = semaphore;
    start(buffers_[1]);
    lap("");
}

void Commands::submit() {
    assert(!in_flight_);
    memory_barrier(handle_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
                   any_access | VK_ACCESS_HOST_READ_BIT);
    check(vkEndCommandBuffer(handle_), "record commands");
    check(vkResetFences(context_.device(), 1, &done_.get()), "reset a fence");
    const VkSubmitInfo first{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = buffers_.data()};
    const bool is_split = awaited_ != VK_NULL_HANDLE;
    check(vkQueueSubmit(context_.queue(), 1, &first, is_split ? VK_NULL_HANDLE : done_.get()), "submit work");
    if (is_split) {
        // A call of its own, since Mesa merges the batches of one call, and would then wait before both.
        const VkPipelineStageFlags waiting = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        const VkSubmitInfo second{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                  .waitSemaphoreCount = 1,
                                  .pWaitSemaphores = &awaited_,
                                  .pWaitDstStageMask = &waiting,
                                  .commandBufferCount = 1,
                                  .pCommandBuffers = &buffers_[1]};
        const VkResult result = vkQueueSubmit(context_.queue(), 1, &second, done_.get());
        if (result != VK_SUCCESS) vkQueueWaitIdle(context_.queue());
        check(result, "submit work");
    }
    in_flight_ = true;
}

bool Commands::wait() {
    if (!in_flight_) return false;
    check(vkWaitForFences(context_.device(), 1, &done_.get(), VK_TRUE, forever), "finish work");
    in_flight_ = false;
    read_clock();
    if (when_done_) std::exchange(when_done_, {})();
    return true;
}

void Commands::release() {
    wait();
    check(vkResetCommandPool(context_.device(), pool_.get(), 0), "reset commands");
    kept_.clear();
    when_done_ = {};
    staging_.reset();
}

VkDescriptorSet Commands::allocate_set(VkDescriptorSetLayout layout) {
    const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = descriptors_.get(),
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    check(vkAllocateDescriptorSets(context_.device(), &info, &set), "allocate descriptors");
    return set;
}

void Commands::barrier() {
    memory_barrier(handle_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, any_access);
}

void Commands::compute_barrier() {
    memory_barrier(
        handle_, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
        VK_ACCESS_SHADER_WRITE_BIT,
        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
        VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
}

VkDeviceSize Commands::stage(std::span<const std::byte> bytes) {
    if (!staging_ || staged_ + bytes.size() > staging_->size()) {
        const VkDeviceSize doubled = staging_ ? std::min(2 * staging_->size(), most_staging) : least_staging;
        keep(staging_);
        staging_ =
            make_buffer(context_, std::max<VkDeviceSize>(doubled, bytes.size()), Buffer::Kind::staging);
        staged_ = 0;
    }
    std::ranges::copy(bytes, staging_->mapped<std::byte>().subspan(staged_).begin());
    return std::exchange(staged_, (staged_ + bytes.size() + 15) / 16 * 16);
}

void Commands::upload(const SharedBuffer& to, VkDeviceSize offset, std::span<const std::byte> bytes) {
    assert(offset + bytes.size() <= to->size());
    const VkBufferCopy region{stage(bytes), offset, bytes.size()};
    vkCmdCopyBuffer(handle_, staging_->handle(), to->handle(), 1, &region);
    keep(to);
}

void Commands::upload(const SharedTexture& to, int level, std::span<const std::byte> bytes) {
    upload(to, {region_of(*to, level, 0)}, bytes);
}

void Commands::upload(const SharedTexture& to, std::vector<VkBufferImageCopy> regions,
                      std::span<const std::byte> bytes) {
    const VkDeviceSize offset = stage(bytes);
    for (VkBufferImageCopy& region : regions) region.bufferOffset += offset;
    constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    change_layout(handle_, *to, VK_IMAGE_LAYOUT_GENERAL, layout);
    vkCmdCopyBufferToImage(handle_, staging_->handle(), to->handle(), layout,
                           static_cast<std::uint32_t>(regions.size()), regions.data());
    change_layout(handle_, *to, layout, VK_IMAGE_LAYOUT_GENERAL);
    keep(to);
}

void Commands::upload_table(SharedBuffer& table, std::initializer_list<std::span<const std::byte>> pieces,
                            const char* what) {
    const VkDeviceSize limit = VkDeviceSize{context_.limits().maxTexelBufferElements} * sizeof(glm::ivec4);
    VkDeviceSize size = 0;
    for (const auto piece : pieces) size += piece.size();
    if (size > limit)
        throw_error(ErrorCode::too_large, "there are too many {} for {}", what, context_.name());
    if (!table || table->size() < size)
        table = make_buffer(context_, std::clamp<VkDeviceSize>(std::bit_ceil(size), 4096, limit),
                            Buffer::Kind::quads);
    VkDeviceSize offset = 0;
    for (const auto piece : pieces) {
        if (!piece.empty()) upload(table, offset, piece);
        offset += piece.size();
    }
}

void Commands::copy(const SharedBuffer& from, const SharedBuffer& to, VkDeviceSize size,
                    VkDeviceSize to_offset) {
    assert(size <= from->size() && to_offset + size <= to->size());
    const VkBufferCopy region{0, to_offset, size};
    vkCmdCopyBuffer(handle_, from->handle(), to->handle(), 1, &region);
    keep(from);
    keep(to);
}

void Commands::copy(const SharedTexture& from, const SharedBuffer& to) {
    const VkBufferImageCopy region = region_of(*from, 0, 0);
    constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    change_layout(handle_, *from, VK_IMAGE_LAYOUT_GENERAL, layout);
    vkCmdCopyImageToBuffer(handle_, from->handle(), layout, to->handle(), 1, &region);
    change_layout(handle_, *from, layout, VK_IMAGE_LAYOUT_GENERAL);
    keep(from);
    keep(to);
}

void Commands::blit(const SharedTexture& from, VkImage to, VkExtent2D extent, VkImageLayout layout) {
    constexpr VkImageLayout destination = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    change_layout(handle_, to, whole, VK_IMAGE_LAYOUT_UNDEFINED, destination);
    if (from) {
        constexpr VkImageLayout source = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
        const VkImageSubresourceLayers colors{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
        const VkImageBlit region{colors,
                                 {{}, {from->shape().size.x, from->shape().size.y, 1}},
                                 colors,
                                 {{}, {static_cast<int>(extent.width), static_cast<int>(extent.height), 1}}};
        change_layout(handle_, *from, VK_IMAGE_LAYOUT_GENERAL, source);
        vkCmdBlitImage(handle_, from->handle(), source, to, destination, 1, &region, VK_FILTER_LINEAR);
        change_layout(handle_, *from, source, VK_IMAGE_LAYOUT_GENERAL);
        keep(from);
    } else {
        const VkClearColorValue black{{0, 0, 0, 1}};
        vkCmdClearColorImage(handle_, to, destination, &black, 1, &whole);
    }
    change_layout(handle_, to, whole, destination, layout);
}

void Commands::clear(const SharedTexture& texture) {
    change_layout(handle_, *texture, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    const VkImageSubresourceRange whole = texture->whole();
    const VkClearColorValue zero{};
    if (!texture->is_depth())
        vkCmdClearColorImage(handle_, texture->handle(), VK_IMAGE_LAYOUT_GENERAL, &zero, 1, &whole);
    keep(texture);
}

void Commands::lap(std::string_view name) {
    if (context_.chosen().timestamp_bits == 0 || lap_names_.size() == max_passes) return;
    vkCmdWriteTimestamp(handle_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clock_.get(),
                        static_cast<std::uint32_t>(lap_names_.size()));
    lap_names_.push_back(name);
}

void Commands::read_clock() {
    laps_.clear();
    if (lap_names_.size() < 2) return;
    std::array<std::uint64_t, max_passes> ticks{};
    check(vkGetQueryPoolResults(context_.device(), clock_.get(), 0,
                                static_cast<std::uint32_t>(lap_names_.size()), sizeof(ticks), ticks.data(),
                                sizeof(ticks[0]), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "read the clock");
    const std::uint64_t mask = forever >> (64 - context_.chosen().timestamp_bits);
    for (std::size_t i = 1; i < lap_names_.size(); ++i) {
        const double milliseconds =
            static_cast<double>((ticks[i] - ticks[i - 1]) & mask) * context_.limits().timestampPeriod / 1e6;
        if (!lap_names_[i].empty()) add_lap(laps_, {lap_names_[i], milliseconds});
    }
}

void add_lap(std::vector<Commands::Lap>& laps, Commands::Lap lap) {
    const auto same = std::ranges::find(laps, lap.name, &Commands::Lap::name);
    if (same == laps.end()) {
        laps.push_back(lap);
    } else {
        same->milliseconds += lap.milliseconds;
    }
}

}  // namespace karst::gpu
