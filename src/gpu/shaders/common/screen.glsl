// The workgroup size and the pixel coordinates of compute passes that have an invocation for each pixel.
layout(local_size_x = group_side, local_size_y = group_side) in;

/// Successive invocations go down a column. On lavapipe that makes a frame faster than rows or blocks do.
ivec2 this_pixel() {
    return ivec2(gl_WorkGroupID.xy) * group_side + ivec2(gl_LocalInvocationID.yx);
}

bool inside(ivec2 pixel, ivec2 size) {
    return all(lessThan(uvec2(pixel), uvec2(size)));
}

ivec2 on_screen(ivec2 pixel) {
    return clamp(pixel, ivec2(0), frame.size - 1);
}

/// The size of the grid of points in the fog.
ivec2 fog_size() {
    return (frame.size + 1) / 2;
}

/// The size of the grid of bounce rays...
ivec2 light_size() {
    return (frame.size + frame.light_step - 1) / frame.light_step;
}

/// ...and the pixel that casts one of them.
ivec2 caster_of(ivec2 block) {
    return on_screen(block * frame.light_step + frame.light_offset);
}
