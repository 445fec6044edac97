// The render targets: the G-buffer, the history of the filters, the radiance cache, the queues and the
// picture.
#pragma once

#include "gpu/vulkan/pass_runner.h"
#include "karst/gpu/renderer.h"

namespace karst::gpu {

/// The images and queues that passes work on, for one size of picture.
class Targets {
public:
    struct Layout {
        glm::ivec2 output_size{0}, size{0};
        int light_step = 1;
        int features = 0;
        int cascade_side = 0;  ///< 0 unless it is for meshes.
        bool paths = false;    ///< Whether it is for the path tracer.

        [[nodiscard]] static Layout of(const RenderSettings& settings, int features);
        [[nodiscard]] glm::ivec2 light_size() const { return (size + light_step - 1) / light_step; }
        [[nodiscard]] glm::ivec2 fog_texels() const;
        [[nodiscard]] int cache_shift() const;
        [[nodiscard]] int bloom_count() const;
        /// Without what a driver adds for alignment.
        [[nodiscard]] std::size_t bytes() const;
        bool operator==(const Layout&) const = default;
    };

    /// Names for the images that have no slot of their own, beside those of "gpu/shaders/slots.h". Filters go
    /// from one of a pair to the other. The first of `sun` ends up with the result.
    enum Image : std::uint8_t { blur_a = 100, blur_b, sun_a, sun_b, probe_light, probe_sun };
    enum class Queue : std::uint8_t { surfaces, outlines, sun, bounce, lamps, fog, cache };
    static constexpr std::size_t queue_count = 7;

    /// Makes what a layout needs. Images whose size it leaves alone keep what they hold.
    void lay_out(Commands& commands, const Layout& layout);

    /// Turns this frame's images into the last frame's, and empties the queues.
    void begin_frame(Commands& commands);
    void bind(PassRunner& runner, VkSampler sampler) const;

    [[nodiscard]] const Layout& layout() const { return layout_; }
    [[nodiscard]] const SharedTexture& operator[](int name) const { return images_.at(name); }
    [[nodiscard]] const SharedBuffer& operator[](Queue queue) const {
        return queues_.at(static_cast<std::size_t>(queue));
    }

private:
    Layout layout_{};
    std::map<int, SharedTexture> images_;
    std::array<SharedBuffer, queue_count> queues_;
};

/// The size of the images for so many results of "gather.comp". Its sides are powers of two, since lavapipe
/// would compile the shader again for others.
[[nodiscard]] glm::ivec2 gathered_size(std::size_t paths);

}  // namespace karst::gpu
