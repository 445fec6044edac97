#pragma once

#include <glm/vec2.hpp>
#include <memory>

#include "gpu/vulkan/context.h"

namespace karst::gpu {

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
    tiles,     ///< Repeats, and magnifies to sharp squares.
};

[[nodiscard]] Owned<VkSampler> make_sampler(const Context& context, Sampling sampling);

}  // namespace karst::gpu
