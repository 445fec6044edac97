// Checks settings, frames and the device before anything is recorded, so that bad input leaves the renderer
// usable.
#include "gpu/frame/settings.h"
#include "core/ranges.h"

namespace karst::gpu {

Result<> check_settings(const RenderSettings& settings, const Context& context) {
    if (Result<> size = settings.size.check(); !size) return size;
    // Bounce rays and reflections share images of twice the height.
    const int widest = static_cast<int>(std::min(context.limits().maxImageDimension2D, 1u << 15));
    if (const auto [width, height] = settings.size; width > widest || height > widest / 2)
        return fail(ErrorCode::too_large, "the size is {}x{}, but on {} it may be at most {}x{}", width,
                    height, context.name(), widest, widest / 2);
    if (settings.tree_bytes < least_tree_bytes)
        return fail("tree_bytes is {}, but must be at least 256 KiB", settings.tree_bytes);
    Ranges ranges;
    ranges("the render scale", settings.scale, least_scale, 1);
    ranges("the bloom", settings.bloom, 0, 1);
    ranges("darken_stops", settings.darken_stops, 0, 30);
    ranges("brighten_stops", settings.brighten_stops, 0, 30);
    ranges("the method", static_cast<int>(settings.method), 0, static_cast<int>(RenderMethod::meshes));
    ranges("the quality", static_cast<int>(settings.quality), 0, static_cast<int>(Quality::high));
    ranges("the debug view", static_cast<int>(settings.view), 0, static_cast<int>(DebugView::reflections));
    return ranges.result();
}

Result<> check_frame(const Frame& frame) {
    return first_failure({frame.camera.check(),
                          (frame.lighting ? *frame.lighting : frame.scene.lighting).check(),
                          check_range("the time since the last frame", frame.seconds, 0, 1e9),
                          check_range("the exposure", frame.scene.exposure + frame.exposure, -60, 60),
                          check_range("the voxel size", frame.scene.voxel_size, 1e-9, 1e9)});
}

Result<> check_capabilities(const Context& context) {
    VkFormatProperties format;
    vkGetPhysicalDeviceFormatProperties(context.chosen().device, VK_FORMAT_R32G32B32A32_SFLOAT, &format);
    const bool filters =
        (format.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) != 0;
    if (filters && context.limits().maxPerStageDescriptorStorageImages >= 16) return {};
    return fail(ErrorCode::device, "{} cannot {}; the CPU path tracer still works", context.name(),
                filters ? "give a shader 16 storage images" : "filter images of 32-bit floats");
}

}  // namespace karst::gpu
