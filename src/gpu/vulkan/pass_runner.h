// Pipelines, the passes that use them, and the small render graph that runs those.
#pragma once

#include <map>
#include <span>

#include "gpu/vulkan/commands.h"
#include "gpu/vulkan/context.h"

namespace karst::gpu {

using Spirv = std::span<const std::uint32_t>;

inline constexpr std::uint32_t push_constant_bytes = 16;
inline constexpr VkShaderStageFlags pushed_stages = VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_VERTEX_BIT;

/// What a pass that draws makes of its vertices. Front faces are anticlockwise.
enum class Topology : std::uint8_t { strips, triangles, front_faces };

/// Compiled shaders, and the layout of their one set of descriptors.
class Pipeline {
public:
    struct Description {
        Spirv shader;    ///< A compute shader, or a vertex shader...
        Spirv fragment;  ///< ...if this is not empty. The greatest depth is the nearest.
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        std::vector<VkFormat> color_formats;
        int features;  ///< Specialisation constant 0.
        Topology topology;
    };

    Pipeline(const Context& context, const Description& description);

    [[nodiscard]] VkPipeline handle() const { return pipeline_.get(); }
    [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }
    [[nodiscard]] VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }

private:
    Owned<VkDescriptorSetLayout> set_layout_;
    Owned<VkPipelineLayout> layout_;
    Owned<VkPipeline> pipeline_;
};

/// A shader, and the slots that it uses.
struct Pass {
    std::string_view name;
    Spirv shader;
    std::vector<int> reads, writes;  ///< It may also read what it writes.
    int features = ~0;               ///< Those that it is compiled anew for.
    /// For a pass that draws: its fragment shader, and the images that it clears and fills, the depth last.
    Spirv fragment{};
    std::vector<int> targets{};
    int variant = 0;  ///< Joins the features.
    Topology topology = Topology::strips;
};

/// Runs passes on the resources in their slots. It compiles each when first needed, puts a barrier before one
/// that depends on an earlier one, and times them. It must outlive the commands, and the passes must outlive
/// it.
class PassRunner {
public:
    void bind(int slot, SharedBuffer buffer) { slots_[slot] = {std::move(buffer), {}, VK_NULL_HANDLE}; }
    /// Binds a texture for sampling or, if there is no sampler, as a storage image.
    void bind(int slot, SharedTexture texture, VkSampler sampler = VK_NULL_HANDLE) {
        slots_[slot] = {{}, std::move(texture), sampler};
    }

    /// Passes come after all that `commands` holds so far.
    /// If `serialized`, none overlap.
    void begin(Commands& commands, int features = 0, bool serialized = false);

    /// Dispatches a compute pass, with an invocation for each pixel of `size`.
    void run(const Pass& pass, glm::ivec2 size, glm::ivec4 constants = glm::ivec4(0));
    /// Dispatches or draws as much as the buffer in a slot says. The pass must list that slot.
    void run_indirect(const Pass& pass, int slot);

    /// For drawing by hand: clears a rectangle of the pass's targets, and aims at it.
    void begin_drawing(const Pass& pass, glm::ivec2 corner, glm::ivec2 size);
    /// Readies that pass, or another with the same slots, for draws.
    void use(const Pass& pass, const SharedBuffer& indices, glm::ivec4 constants);
    void end_drawing(const Pass& pass);

    [[nodiscard]] int compiled() const { return static_cast<int>(pipelines_.size()); }

private:
    struct Slot {
        SharedBuffer buffer;
        SharedTexture texture;
        VkSampler sampler;

        [[nodiscard]] const void* identity() const {
            return buffer ? static_cast<const void*>(buffer.get()) : texture.get();
        }
        [[nodiscard]] VkDescriptorType type() const;
    };

    const Pipeline& pipeline_for(const Pass& pass, const std::vector<int>& used);
    /// Records a barrier if the pass conflicts with any since the last one, and notes what it reads and
    /// writes.
    void place_barrier(const Pass& pass);
    /// Binds the pass and its resources.
    void prepare(const Pass& pass, glm::ivec4 constants = glm::ivec4(0));

    std::map<int, Slot> slots_;
    std::map<std::pair<const Pass*, int>, Pipeline> pipelines_;
    Commands* commands_ = nullptr;
    int features_ = 0;
    bool serialized_ = false;
    std::vector<const void*> read_, written_;  // Since the last barrier.
};

}  // namespace karst::gpu
