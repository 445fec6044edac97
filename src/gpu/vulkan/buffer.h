#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "gpu/vulkan/context.h"

namespace karst::gpu {

/// A buffer with memory of its own, which can be copied to and from. The context must outlive it.
class Buffer {
public:
    enum class Kind : std::uint8_t {
        staging,  ///< On the host. The others are on the device.
        uniform,
        storage,  ///< Also for indirect commands.
        bytes,    ///< A texel buffer, as are the rest.
        words,
        quads,   ///< Of words.
        meshes,  ///< The same, and also for indices.
    };

    Buffer(const Context& context, VkDeviceSize size, Kind kind);

    [[nodiscard]] VkBuffer handle() const { return buffer_.get(); }
    [[nodiscard]] const VkBufferView& texels() const { return texels_.get(); }
    [[nodiscard]] VkDeviceSize size() const { return size_; }
    [[nodiscard]] VkDescriptorType descriptor_type() const;

    /// The contents of a staging buffer.
    template <class T>
    [[nodiscard]] std::span<T> mapped() const {
        return {static_cast<T*>(mapped_), size_ / sizeof(T)};
    }

private:
    Owned<VkDeviceMemory> memory_;
    Owned<VkBuffer> buffer_;
    Owned<VkBufferView> texels_;
    VkDeviceSize size_;
    Kind kind_;
    void* mapped_ = nullptr;
};

using SharedBuffer = std::shared_ptr<const Buffer>;

[[nodiscard]] inline SharedBuffer make_buffer(const Context& context, VkDeviceSize size, Buffer::Kind kind) {
    return std::make_shared<Buffer>(context, size, kind);
}

}  // namespace karst::gpu
