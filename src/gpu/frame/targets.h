// The render targets: the G-buffer, the history of the filters, the radiance cache and the picture.
#pragma once

#include "gpu/vulkan/pass_runner.h"

namespace karst::gpu {

/// The images that passes draw into, for one size of picture.
class Targets {
public:
    struct Layout {
        glm::ivec2 output_size, size;
        int light_step;
        bool mirrors, foliage;
        int cascade_side;  ///< 0 unless it is for meshes.

        bool operator==(const Layout&) const = default;
    };

    /// Makes the images that a layout needs. Those whose size it leaves alone keep what they hold.
    void lay_out(Commands& commands, const Layout& layout);

    /// Turns this frame's images into the last frame's.
    void swap_history();
    void bind(PassRunner& runner, VkSampler sampler) const;

    [[nodiscard]] const Layout& layout() const { return layout_; }
    [[nodiscard]] glm::ivec2 light_size() const {
        return (layout_.size + layout_.light_step - 1) / layout_.light_step;
    }
    [[nodiscard]] int cache_shift() const { return cache_shift_; }
    [[nodiscard]] const SharedTexture& operator[](int slot) const { return images_.at(slot); }

    std::array<SharedTexture, 2> sunlight, blurred;  ///< Filters go from one of a pair to the other.
    std::vector<SharedTexture> bloom;                ///< Each half the size of the last.

private:
    Layout layout_{};
    int cache_shift_ = 0;
    std::map<int, SharedTexture> images_;
};

}  // namespace karst::gpu
