// The commands of one submission, with the uploads, copies, barriers and timestamps that the renderer
// records.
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
    /// The commands after this wait for a semaphore, and those before it do not. Call it once at most.
    void await(VkSemaphore semaphore);
    void submit();
    /// Afterwards the host sees all that was written. False if there was nothing to wait for.
    bool wait();

    /// Waits, and lets go of all that it holds.
    void release();

    [[nodiscard]] const Context& context() const { return context_; }
    [[nodiscard]] VkCommandBuffer handle() const { return handle_; }
    void keep(std::shared_ptr<const void> resource) { kept_.push_back(std::move(resource)); }
    /// `wait` calls it, once the commands have run.
    void when_done(std::function<void()> call) { when_done_ = std::move(call); }
    [[nodiscard]] VkDescriptorSet allocate_set(VkDescriptorSetLayout layout);

    /// Orders all commands before it, and their writes, before all after it.
    void barrier();
    /// The same for dispatches alone, which flushes far fewer of a GPU's caches.
    void compute_barrier();

    // Transfers need a barrier before what they wrote is used.

    void upload(const SharedBuffer& to, VkDeviceSize offset, std::span<const std::byte> bytes);
    template <class T>
    void upload_value(const SharedBuffer& to, const T& value) {
        upload(to, 0, std::as_bytes(std::span(&value, 1)));
    }
    /// A level of a texture, for all its layers.
    void upload(const SharedTexture& to, int level, std::span<const std::byte> bytes);
    /// Parts of a texture, whose offsets count from the first of the bytes.
    void upload(const SharedTexture& to, std::vector<VkBufferImageCopy> regions,
                std::span<const std::byte> bytes);
    /// Replaces a table's contents, and the table too if it is null or too small. `what` names it in an
    /// error.
    void upload_table(SharedBuffer& table, std::initializer_list<std::span<const std::byte>> pieces,
                      const char* what);
    void copy(const SharedBuffer& from, const SharedBuffer& to, VkDeviceSize size,
              VkDeviceSize to_offset = 0);
    void copy(const SharedTexture& from, const SharedBuffer& to);
    /// Stretches a texture over an image of the host's, and leaves that in `layout`. With no texture, it is
    /// made black.
    void blit(const SharedTexture& from, VkImage to, VkExtent2D extent, VkImageLayout layout);
    /// Puts a texture in the general layout and, unless it holds depth, clears it to zero. A new texture
    /// needs this first.
    void clear(const SharedTexture& texture);

    struct Lap {
        std::string_view name;
        double milliseconds;
    };
    /// Times the commands since the last call, under a name that must be a string literal. With an empty one,
    /// they go untimed.
    void lap(std::string_view name);
    /// The times of the last submission that `wait` saw finish.
    [[nodiscard]] const std::vector<Lap>& laps() const { return laps_; }

private:
    /// Copies the bytes into the last staging buffer, and returns their offset.
    VkDeviceSize stage(std::span<const std::byte> bytes);
    void start(VkCommandBuffer buffer);
    void read_clock();

    const Context& context_;
    Owned<VkCommandPool> pool_;
    std::array<VkCommandBuffer, 2> buffers_{};  // For before `await`, and after.
    VkCommandBuffer handle_ = VK_NULL_HANDLE;   // The one that is being recorded.
    VkSemaphore awaited_ = VK_NULL_HANDLE;
    std::function<void()> when_done_;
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

/// Appends a lap, or adds its time to the one of the same name.
void add_lap(std::vector<Commands::Lap>& laps, Commands::Lap lap);

}  // namespace karst::gpu
