// Checks settings, frames and the device before anything is recorded, so that bad input leaves the renderer
// usable.
#include "gpu/frame/settings.h"
#include "core/ranges.h"

namespace karst::gpu {
namespace {

/// Stands in for `Ranges` where there is no time to word an error.
struct QuickRanges {
    bool valid = true;

    template <class Number>
    QuickRanges& operator()(std::string_view /*name*/, Number value, double low, double high) {
        valid = valid && value >= static_cast<Number>(low) && value <= static_cast<Number>(high);
        return *this;
    }
};

template <class Checks>
Checks check_particle(const Particle& particle) {
    Checks ranges;
    ranges("its size", particle.size, 0, 1e6);
    ranges("its shape", static_cast<int>(particle.shape), 0, static_cast<int>(ParticleShape::puff));
    ranges("its opacity", particle.opacity, 0, 1);
    ranges("the length of its rotation", glm::length(particle.rotation), 1e-6, 1e6);
    for (int i = 0; i < 3; ++i) {
        ranges("its position", particle.position[i], -2.0 * world_limit, 2.0 * world_limit);
        ranges("its velocity", particle.velocity[i], -1e9, 1e9);
        ranges("its color", particle.color[i], 0, 1)("its emission", particle.emission[i], 0, 1e9);
    }
    return ranges;
}

Result<> check_particles(std::span<const Particle> particles) {
    if (particles.size() > most_particles)
        return fail(ErrorCode::too_large, "there are {} particles, but a frame may have at most {}",
                    particles.size(), most_particles);
    for (std::size_t i = 0; i < particles.size(); ++i) {
        if (check_particle<QuickRanges>(particles[i]).valid) continue;
        if (const Result<> checked = check_particle<Ranges>(particles[i]).result(); !checked)
            return tl::unexpected(in_context(fmt::format("particle {}", i), checked.error()));
    }
    return {};
}

}  // namespace

Result<> check_settings(const RenderSettings& settings, const Context& context) {
    if (const std::string& problem = context.chosen().info.problem; !problem.empty())
        return fail(ErrorCode::device, "{} {}; the CPU path tracer still works", context.name(), problem);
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
    ranges("the bloom", settings.bloom.value_or(0), 0, 1);
    ranges("darken_stops", settings.darken_stops, 0, 30);
    ranges("brighten_stops", settings.brighten_stops, 0, 30);
    ranges("the method", static_cast<int>(settings.method), 0, static_cast<int>(RenderMethod::meshes));
    ranges("the quality", static_cast<int>(settings.quality), 0, static_cast<int>(Quality::high));
    ranges("the debug view", static_cast<int>(settings.view), 0, static_cast<int>(DebugView::reflections));
    ranges("shader_wait", static_cast<int>(settings.shader_wait), 0, static_cast<int>(ShaderWait::never));
    return ranges.result();
}

Result<> check_frame(const Frame& frame) {
    return first_failure(
        {frame.camera.check(), (frame.lighting ? *frame.lighting : frame.scene.lighting).check(),
         frame.scene.finish.check(), check_range("the time since the last frame", frame.seconds, 0, 1e9),
         check_range("the exposure", frame.scene.exposure + frame.exposure, -60, 60),
         check_range("the voxel size", frame.scene.voxel_size, 1e-9, 1e9), check_particles(frame.particles)});
}

}  // namespace karst::gpu
