// The camera: rays through points of the picture, and the projection back. The picture's coordinates run from
// 0 to 1.

void ray_through(Lens lens, vec2 point, out vec3 origin, out vec3 direction) {
    const vec2 slope = (2.0 * point - 1.0) * vec2(lens.half_width, lens.half_height);
    const vec3 across = slope.x * lens.right - slope.y * lens.up;
    origin = lens.eye + across * lens.parallel_distance;
    direction = lens.parallel_distance > 0.0 ? lens.forward : lens.forward + across;
}

/// From -w to w across the picture, the depth, and w.
vec4 project(Lens lens, vec3 from_eye) {
    const float depth = dot(from_eye, lens.forward);
    return vec4(dot(from_eye, lens.right) / lens.half_width, -dot(from_eye, lens.up) / lens.half_height,
                depth, lens.parallel_distance > 0.0 ? lens.parallel_distance : depth);
}

/// A point's position for the rasteriser, in this frame's jitter. Depth is reversed, so nearer is greater.
vec4 clip_position(vec3 from_eye) {
    const vec4 projected = project(frame.lens, from_eye);
    const float nearness =
        frame.lens.parallel_distance > 0.0 ? projected.w * (1.0 - projected.z / frame.far_plane) : near_plane;
    return vec4(projected.xy - 2.0 * frame.jitter / vec2(frame.size) * projected.w, nearness, projected.w);
}

/// From a point of the picture to where `old_point`, which shows there now, was in the last frame.
vec2 motion_of(vec2 point, vec3 old_point) {
    const vec4 before = project(frame.old_lens, old_point - frame.old_lens.eye);
    return before.w > 0.0 ? 0.5 * before.xy / before.w + 0.5 - point : vec2(4);
}

/// Stands for the distance of the sky.
const float sky_distance = 1e7;

/// The distance along a ray at which its pixel is looked for in the last frame. An orthographic camera does
/// not divide by depth, so at the sky's distance rounding would move the point by whole voxels.
float reprojected_distance(float distance) {
    return frame.lens.parallel_distance > 0.0 && distance >= sky_distance ? frame.lens.parallel_distance
                                                                          : distance;
}

/// The width of a rendered pixel.
float footprint(float distance) {
    return frame.lens.pixel_slope *
           (frame.lens.parallel_distance > 0.0 ? frame.lens.parallel_distance : distance);
}

/// Where this frame samples a pixel.
vec2 sample_point(ivec2 pixel) {
    return (vec2(pixel) + 0.5 + frame.jitter) / vec2(frame.size);
}
