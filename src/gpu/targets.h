#pragma once

#include "gpu/pass_runner.h"

namespace karst::gpu {

/// The images that passes draw into, for one size of picture.
class Targets {
public:
    struct Layout {
        glm::ivec2 output_size, size;
        int light_step;
        bool mirrors, foliage;

        bool operator==(const Layout&) const = default;
    };

    /// Records nothing, so that it can fail for lack of memory and be tried again.
    Targets(const Context& context, const Layout& layout);
    /// Before their first use.
    void clear(Commands& commands) const;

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
    Layout layout_;
    int cache_shift_;
    std::map<int, SharedTexture> images_;
};

}  // namespace karst::gpu
