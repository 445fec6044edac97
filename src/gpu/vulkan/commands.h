// A command buffer, with the uploads, copies, barriers and timestamps that the renderer records in it.
#pragma once

#include <glm/vec4.hpp>
#include <string_view>
#include <vector>

#include "gpu/vulkan/resources.h"

namespace karst::gpu {

/// One submission at a time, with its own staging memory, descriptors and clock. It keeps all that its
/// commands use alive until they have run. Two of these, taking turns, keep the device busy while the host
/// records.
class Commands {
public:
    explicit Commands(const Context& context);
    Commands(const Commands&) = delete;
    Commands& operator=(const Commands&) = delete;
    ~Commands();

    /// Waits for its last submission. The new commands come after all earlier ones.
    void begin();
    /// Transfers wait for the semaphore, unless it is null.
    void submit(VkSemaphore awaited = VK_NULL_HANDLE);
    /// Afterwards the host sees all that was written. False if there was nothing to wait for.
    bool wait();

    /// Waits, and lets go of all that it holds.
    void release();

    [[nodiscard]] const Context& context() const { return context_; }
    [[nodiscard]] VkCommandBuffer handle() const { return handle_; }
    void keep(std::shared_ptr<const void> resource) { kept_.push_back(std::move(resource)); }
    [[nodiscard]] VkDescriptorSet allocate_set(VkDescriptorSetLayout layout);

    /// Orders all commands before it, and their writes, before all after it.
    void barrier();

    // Transfers need a barrier before what they wrote is used.

    void upload(const SharedBuffer& to, VkDeviceSize offset, std::span<const std::byte> bytes);
    /// A level of a texture, for all its layers.
    void upload(const SharedTexture& to, int level, std::span<const std::byte> bytes);
    /// Replaces a table's contents, and the table too if it is null or too small. `what` names it in an
    /// error.
    void upload_table(SharedBuffer& table, std::initializer_list<std::span<const std::byte>> pieces,
                      const char* what);
    void copy(const SharedBuffer& from, const SharedBuffer& to, VkDeviceSize size,
              VkDeviceSize to_offset = 0);
    void copy(const SharedTexture& from, const SharedBuffer& to);
    /// Stretches a texture over an image of the host's, and leaves that in `layout`.
    void blit(const SharedTexture& from, VkImage to, VkExtent2D extent, VkImageLayout layout);
    /// Puts a texture in the general layout and, unless it holds depth, clears it to zero. A new texture
    /// needs this first.
    void clear(const SharedTexture& texture);

    struct Lap {
        std::string_view name;
        double milliseconds;
    };
    /// Times the commands since the last call, under a name that must be a string literal.
    void lap(std::string_view name);
    /// The times of the last submission that `wait` saw finish.
    [[nodiscard]] const std::vector<Lap>& laps() const { return laps_; }

private:
    /// Copies the bytes into the last staging buffer, and returns their offset.
    VkDeviceSize stage(std::span<const std::byte> bytes);
    void read_clock();

    const Context& context_;
    Owned<VkCommandPool> pool_;
    VkCommandBuffer handle_ = VK_NULL_HANDLE;
    Owned<VkFence> done_;
    Owned<VkDescriptorPool> descriptors_;
    Owned<VkQueryPool> clock_;
    bool in_flight_ = false;
    std::vector<std::shared_ptr<const void>> kept_;
    SharedBuffer staging_;
    VkDeviceSize staged_ = 0;
    std::vector<std::string_view> lap_names_;
    std::vector<Lap> laps_;
};

}  // namespace karst::gpu
