// The frame of a pass that casts rays for each pixel. It is compiled twice. The opaque variant runs over the
// screen, has no code for glass or mirrors, and so needs far fewer registers. It queues the pixels whose rays
// meet them, and the queued variant does those again from the start, with the same random numbers.
// A pass may also queue the few pixels that need more rays, so that the others do not wait for them.
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/traced/queue.glsl"

// Each pass defines these two.

ivec2 size_of_pass();
/// Returns false if the pixel must be queued. The opaque variant has then claimed no entry of the cache.
bool shade(ivec2 pixel);

void main() {
    const bool is_queued = (features & queued_variant) != 0;
    if (is_queued ? queue_position() >= queue_length : !inside(this_pixel(), size_of_pass())) return;
    const ivec2 pixel = is_queued ? queued_texel(queue_position()) : this_pixel();
    if (!shade(pixel) && is_opaque_pass) enqueue(pixel);
}
