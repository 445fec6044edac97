// Traces whole paths from a sparse grid of pixels, with no cache and no history. It stores each one's
// luminance beside the one that the pixel shows, for "validate_history.comp" to compare.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/gather.glsl"

void main() {
    const ivec2 probe = this_pixel();
    seed_sampler(probe, 10);
    const ivec2 pixel = on_screen(ivec2((vec2(probe) + draw()) / float(probes_across) * vec2(frame.size)));
    const SurfacePoint position = unpack_point(imageLoad(positions, pixel));
    const vec4 shown = imageLoad(light, pixel);
    vec2 both = vec2(0);
    if (position.facing != 0 && shown.a > 0.0) {
        const Gathered fresh =
            gather(surface_of(position, imageLoad(view_directions, pixel)), most_bounces, false);
        both = vec2(luminance(storable(fresh.rest)), luminance(shown.rgb));
    }
    imageStore(probes, probe, vec4(both, 0, 0));
}
