// What the renderer needs of its arguments and its device.
#pragma once

#include "gpu/vulkan/context.h"
#include "karst/gpu/renderer.h"

namespace karst::gpu {

inline constexpr float least_scale = 0.125f;
inline constexpr std::size_t least_tree_bytes = 256 << 10;

[[nodiscard]] Result<> check_settings(const RenderSettings& settings, const Context& context);
[[nodiscard]] Result<> check_frame(const Frame& frame);
/// What Vulkan 1.3 leaves open, though desktop GPUs all have it.
[[nodiscard]] Result<> check_abilities(const Context& context);

}  // namespace karst::gpu
