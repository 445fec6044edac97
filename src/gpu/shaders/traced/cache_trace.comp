// The second pass that refreshes the radiance cache. It traces a path from each queued entry, and blends the
// light into a copy of the entry. A path goes on until it lands on an entry with enough samples, so a new
// cache is as bright as it should be from its first frame, and an old one costs one bounce.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/traced/gather.glsl"
#define QUEUE_ACCESS readonly
#include "gpu/shaders/traced/queue.glsl"

const int far_bounces = 2;

void main() {
    const uint position = queue_position();
    if (position >= queue_length) return;
    const ivec2 texel = queued_texel(position);
    const Landing landing = landing_in(imageLoad(hit_weights, texel));
    const Surface surface =
        surface_of(unpack_point(imageLoad(hit_positions, texel)), uvec4(0, landing.medium, landing.model, 0));
    const Entry own = find_entry(landing.key, surface.point);
    seed_sampler(texel, 6);
    const Gathered fresh = gather(surface, is_far(surface.point) ? far_bounces : most_bounces, true);
    const int samples = min(own.samples + 1, fresh.transient ? 1
                                             : fresh.moved   ? settled_samples
                                                             : sample_limit());
    const float share = min(1.5 / (float(samples) + 0.5), 1.0);
    const ivec2 result = cache_texel(position);
    imageStore(fresh_light, result,
               vec4(mix(own.rest, storable(fresh.rest), share), fresh.transient ? transient_mark : samples));
    imageStore(fresh_sun, result,
               vec4(mix(own.sun, storable(fresh.sun), share), own.slot == first_slot(landing.key)));
}
