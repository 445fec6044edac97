// A list of texels that one pass fills and a later one works through, in an indirect dispatch. A pass that
// defines `ONLY_READS_QUEUE` before including this can overlap others that read it.
const uint groups_across = 1024;

#ifdef ONLY_READS_QUEUE
#define QUEUE_ACCESS readonly
#else
#define QUEUE_ACCESS
#endif
layout(binding = queue_slot, std430) QUEUE_ACCESS buffer Queue {
    uvec3 queue_groups;
    uint queue_length;
    uint queued[];
};

/// This invocation's place in the queue, which may be beyond its end.
uint queue_position() {
    return (gl_WorkGroupID.y * groups_across + gl_WorkGroupID.x) * group_size + gl_LocalInvocationIndex;
}

ivec2 queued_texel(uint position) {
    return ivec2(queued[position] & 0xFFFFu, queued[position] >> 16);
}

#ifndef ONLY_READS_QUEUE
/// The queue has room for each texel once.
void enqueue(ivec2 texel) {
    const uint position = atomicAdd(queue_length, 1);
    queued[position] = texel.y << 16 | texel.x;
    if (position % group_size != 0) return;
    atomicMax(queue_groups.x, min(position / group_size + 1, groups_across));
    atomicMax(queue_groups.y, position / group_size / groups_across + 1);
}
#endif
