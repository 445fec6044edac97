// The queue of cache entries to refresh, each named by the texel of the ray that won it. Define
// `QUEUE_ACCESS` as a memory qualifier before including this.
const uint queue_group = group_side * group_side;
const uint groups_across = 1024;

layout(binding = queue_head_slot, std430) QUEUE_ACCESS buffer QueueHead {
    uvec3 queue_groups;  // For an indirect dispatch.
    uint queue_length;
};

uint queue_position() {
    return (gl_WorkGroupID.y * groups_across + gl_WorkGroupID.x) * queue_group + gl_LocalInvocationIndex;
}

ivec2 queued_texel(uint position) {
    const uint both = imageLoad(queue, cache_texel(position)).x;
    return ivec2(both & 0xFFFFu, both >> 16);
}
