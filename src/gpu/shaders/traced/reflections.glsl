// The workgroups of the passes over reflections, which go through the queue of "surfaces.comp".
#include "gpu/shaders/common/screen.glsl"
#define ONLY_READS_QUEUE
#include "gpu/shaders/traced/queue.glsl"

/// Gives this invocation's texel of the hit images. False if it has no reflection.
bool find_reflection(out ivec2 texel) {
    if (queue_position() >= queue_length) return false;
    const ivec2 pixel = queued_texel(queue_position());
    texel = pixel + ivec2(0, frame.mirror_row);
    return (imageLoad(view_directions, pixel).x & reflects_flag) != 0;
}
