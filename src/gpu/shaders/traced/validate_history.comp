// History validation. It compares the light that "gather.comp" traced afresh with the light on show. If they
// drift apart by more than noise explains, it marks the radiance cache and the history as stale. The cache
// feeds on itself, so without this a room would glow for seconds after its door had shut.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/common/group_sum.glsl"
#include "gpu/shaders/traced/probes.glsl"

layout(binding = validation_slot, std430) buffer HistoryValidation {
    int stale_index;  // Copied into `FrameData` for the next frame.
    float drift;      // The recent mean of (probed - shown) / (probed + shown)...
    float variance;   // ...and the variance of that in one frame.
};

const float drift_rate = 0.3, variance_rate = 0.05;
const float tolerated_drift = 0.05, deviations = 3.0;

void main() {
    if (frame.validates_history == 0) return;
    vec4 sum = vec4(0);
    for (uint probe = gl_LocalInvocationIndex; probe < probes_across * probes_across; probe += group_size) {
        vec4 shown = imageLoad(light, pixel_of_probe(probe));
        if (with_lamp_light) shown.rgb += uintBitsToFloat(imageLoad(lamp_mean, pixel_of_probe(probe)).rgb);
        const bool counts = shown.a > 0.0 && imageLoad(positions, pixel_of_probe(probe)).w != 0;
        const vec2 both =
            vec2(luminance(imageLoad(fresh_light, gathered_texel(probe)).rgb), luminance(shown.rgb));
        if (counts) sum += vec4(both, (both.x - both.y) * (both.x - both.y), 0);
    }
    sum = group_sum(sum);
    if (gl_LocalInvocationIndex != 0) return;
    const float level = sum.x + sum.y + 1e-12;
    // History needs a few frames to take in what was found last time.
    const bool settling = frame.index - stale_index < 3 || frame.sample_index < 3;
    drift = settling ? 0.0 : mix(drift, (sum.x - sum.y) / level, drift_rate);
    variance = mix(variance, sum.z / (level * level), variance_rate);
    const float noise = sqrt(variance * drift_rate / (2.0 - drift_rate));
    if (abs(drift) > tolerated_drift + deviations * noise) stale_index = frame.index + 1;
}
