// A position and its normal, packed into one texel of the G-buffer. The filters compare two of them to tell
// whether two pixels show the same plane, and so may share their light.

struct SurfacePoint {
    vec3 point;   ///< Just off the surface.
    uint facing;  ///< The packed normal, or 0 if there is no surface.
};

/// Packs a direction into 10 bits an axis. The result is never 0, and is exact for the axes and for the zero
/// normal of a cloud.
uint pack_direction(vec3 direction) {
    const uvec3 steps = uvec3(direction * 511.0 + 512.5);
    return steps.x | steps.y << 10 | steps.z << 20;
}

vec3 unpack_direction(uint bits) {
    return (vec3(ivec3(bits) >> ivec3(0, 10, 20) & 1023) - 512.0) * (1.0 / 511.0);
}

SurfacePoint unpack_point(uvec4 texel) {
    return SurfacePoint(uintBitsToFloat(texel.xyz), texel.w);
}

uvec4 texel_of(SurfacePoint position) {
    return uvec4(floatBitsToUint(position.point), position.facing);
}

/// Whether `other` faces the same way as `position`, and is within `slack` of its plane. Turned models and
/// smooth ground count as flat over a small angle.
bool shares_plane(SurfacePoint position, vec3 normal, SurfacePoint other, float slack) {
    const bool parallel =
        other.facing == position.facing ||
        ((with_models || with_smooth) &&
         dot(normal, unpack_direction(other.facing)) > (with_smooth ? 0.9 : 0.95) && other.facing != 0);
    return parallel && abs(dot(normal, other.point - position.point)) < slack;
}

/// The frames since the light at a point was last known to change.
int frames_unchanged(vec3 point) {
    const bool near = all(greaterThan(point, frame.changed_low)) && all(lessThan(point, frame.changed_high));
    return frame.index - (near ? max(frame.changed_index, frame.stale_index) : frame.stale_index);
}
