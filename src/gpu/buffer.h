#pragma once

#include <cstddef>
#include <span>

#include "gpu/context.h"

namespace karst::gpu {

/// A buffer with memory of its own, which can be copied to and from. The context must outlive it.
class Buffer {
public:
    enum class Place : std::uint8_t { device, host };

    Buffer(const Context& context, VkDeviceSize size, Place place, VkBufferUsageFlags usage = 0);

    [[nodiscard]] VkBuffer handle() const { return buffer_.get(); }

    /// The contents of a buffer on the host.
    template <class T>
    [[nodiscard]] std::span<T> mapped() const {
        return {static_cast<T*>(mapped_), size_ / sizeof(T)};
    }

private:
    Owned<VkDeviceMemory> memory_;
    Owned<VkBuffer> buffer_;
    VkDeviceSize size_;
    void* mapped_ = nullptr;
};

/// Records a copy from the start of `from`.
void copy(VkCommandBuffer commands, const Buffer& from, const Buffer& to, VkDeviceSize size,
          VkDeviceSize to_offset = 0);

/// A buffer on the device that holds `bytes`, which are not empty.
[[nodiscard]] Buffer upload(Context& context, std::span<const std::byte> bytes, VkBufferUsageFlags usage);

}  // namespace karst::gpu
