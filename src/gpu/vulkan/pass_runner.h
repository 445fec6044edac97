// The small render graph that runs passes.
#pragma once

#include <map>

#include "gpu/vulkan/commands.h"

namespace karst::gpu {

/// The size for `PassRunner::run` that gives so many invocations, in one row of workgroups.
[[nodiscard]] glm::ivec2 in_a_row(int invocations);

/// Runs passes on the resources that are in their slots at the time of the call, and times them. Dispatches
/// are held back until `flush`, and then recorded in as few groups as their dependencies allow, with one
/// barrier between groups.
class PassRunner {
public:
    void bind(int slot, SharedBuffer buffer) { slots_[slot] = {std::move(buffer), {}, VK_NULL_HANDLE}; }
    /// Binds a texture for sampling or, if there is no sampler, as a storage image.
    void bind(int slot, SharedTexture texture, VkSampler sampler = VK_NULL_HANDLE) {
        slots_[slot] = {{}, std::move(texture), sampler};
    }

    [[nodiscard]] const Texture& texture_in(int slot) const { return *slots_.at(slot).texture; }

    /// Passes come after all that `commands` holds so far. If `serialized`, none overlap.
    void begin(Commands& commands, int features = 0, bool serialized = false);
    /// Records the dispatches that are held back. It must come before any other command that depends on them.
    void flush();

    /// Dispatches a compute pass, with an invocation for each pixel of `size`. It is timed under `name`, or
    /// its own.
    void run(const Pass& pass, glm::ivec2 size, glm::ivec4 constants = glm::ivec4(0),
             std::string_view name = {});
    /// Dispatches or draws as much as the buffer in a slot says. The pass must use that slot, unless it
    /// draws.
    void run_indirect(const Pass& pass, int slot, glm::ivec4 constants = glm::ivec4(0));

    enum class Load : std::uint8_t { clear, keep };
    /// For drawing by hand: aims at a rectangle of the pass's targets.
    void begin_drawing(const Pass& pass, glm::ivec2 corner, glm::ivec2 size, Load load = Load::clear);
    /// Readies that pass, or another with the same targets, for draws. `indices` may be null.
    void use(const Pass& pass, const SharedBuffer& indices = {}, glm::ivec4 constants = glm::ivec4(0));
    void end_drawing(const Pass& pass);

private:
    struct Slot {
        SharedBuffer buffer;
        SharedTexture texture;
        VkSampler sampler;

        [[nodiscard]] const void* identity() const {
            return buffer ? static_cast<const void*>(buffer.get()) : texture.get();
        }
    };
    struct Dispatch {
        std::string_view name;
        const Pipeline* pipeline;
        VkDescriptorSet set;
        glm::ivec4 constants;
        glm::uvec2 groups{0};
        VkBuffer amounts = VK_NULL_HANDLE;  ///< In place of `groups`.
        int level = 0;                      ///< Those of one level may overlap.
    };
    /// The last levels that read and wrote a resource.
    struct Use {
        int read = -1, written = -1;
    };

    [[nodiscard]] VkDescriptorSet make_set(const Pipeline& pipeline) const;
    void bind_pipeline(VkPipelineBindPoint point, const Pipeline& pipeline, VkDescriptorSet set,
                       glm::ivec4 constants) const;
    Dispatch& hold(const Pass& pass, glm::ivec4 constants);

    std::map<int, Slot> slots_;
    Commands* commands_ = nullptr;
    int features_ = 0;
    bool serialized_ = false;
    std::vector<Dispatch> held_;
    std::map<const void*, Use> uses_;  // By those that are held.
    bool owes_barrier_ = false;        // Whether passes have been recorded since the last full one.
};

}  // namespace karst::gpu
