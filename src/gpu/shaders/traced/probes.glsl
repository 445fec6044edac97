// The sparse pixels at which whole paths check the light that is shown. They change with each frame.
#include "render/shading/random.h"

ivec2 pixel_of_probe(uint probe) {
    const vec2 cell = vec2(probe % probes_across, probe / probes_across);
    const vec2 u = random_pair(uint(frame.sample_index), mix_bits(frame.seed + probe));
    return on_screen(ivec2((cell + u) / float(probes_across) * vec2(frame.size)));
}
