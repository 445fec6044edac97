// Buffers, images and samplers. Each buffer and image owns its memory.
#pragma once

#include <cstddef>
#include <glm/vec2.hpp>
#include <memory>
#include <span>

#include "gpu/vulkan/context.h"

namespace karst::gpu {

/// A buffer with memory of its own, which can be copied to and from. The context must outlive it.
class Buffer {
public:
    enum class Kind : std::uint8_t {
        staging,  ///< On the host. The others are on the device.
        uniform,  ///< Lavapipe reads it as a storage buffer.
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
    void* mapped_ = nullptr;
};

using SharedBuffer = std::shared_ptr<const Buffer>;

[[nodiscard]] inline SharedBuffer make_buffer(const Context& context, VkDeviceSize size, Buffer::Kind kind) {
    return std::make_shared<Buffer>(context, size, kind);
}

/// An image on the device. It stays in the general layout, once `Commands::clear` has put it there.
class Texture {
public:
    struct Shape {
        VkFormat format;
        glm::ivec2 size;
        VkImageUsageFlags usage = VK_IMAGE_USAGE_STORAGE_BIT;
        int layers = 0;  ///< Above 0 for an array.
        int levels = 1;
    };

    Texture(const Context& context, const Shape& shape);

    [[nodiscard]] VkImage handle() const { return image_.get(); }
    [[nodiscard]] VkImageView view() const { return view_.get(); }
    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] bool is_depth() const { return shape_.format == VK_FORMAT_D32_SFLOAT; }
    [[nodiscard]] VkImageSubresourceRange whole() const;

private:
    Shape shape_;
    Owned<VkDeviceMemory> memory_;
    Owned<VkImage> image_;
    Owned<VkImageView> view_;
};

using SharedTexture = std::shared_ptr<const Texture>;

/// All but the first filter linearly when they shrink a picture.
enum class Sampling : std::uint8_t {
    texels,    ///< For formats that cannot be filtered.
    screen,    ///< Clamps.
    panorama,  ///< Repeats across.
    tables,    ///< Repeats both ways.
    tiles,     ///< Repeats, and magnifies to sharp squares.
};

[[nodiscard]] Owned<VkSampler> make_sampler(const Context& context, Sampling sampling);

}  // namespace karst::gpu
