// A point on a surface, as one texel.

struct Place {
    vec3 point;   ///< Just off the surface.
    uint facing;  ///< The packed normal, or 0 if there is no surface.
};

/// Never 0. Exact for the axes, and for the zero normal of a cloud.
uint pack_direction(vec3 direction) {
    const uvec3 steps = uvec3(direction * 511.0 + 512.5);
    return steps.x | steps.y << 10 | steps.z << 20;
}

vec3 unpack_direction(uint bits) {
    return (vec3(ivec3(bits) >> ivec3(0, 10, 20) & 1023) - 512.0) * (1.0 / 511.0);
}

Place place_in(uvec4 texel) {
    return Place(uintBitsToFloat(texel.xyz), texel.w);
}

uvec4 texel_of(Place place) {
    return uvec4(floatBitsToUint(place.point), place.facing);
}

/// Whether `other` faces the same way as `place`, and is within `slack` of its plane.
bool shares_plane(Place place, vec3 normal, Place other, float slack) {
    const bool parallel =
        other.facing == place.facing ||
        (with_models && dot(normal, unpack_direction(other.facing)) > 0.95 && other.facing != 0);
    return parallel && abs(dot(normal, other.point - place.point)) < slack;
}

/// The frames since the light at a point was last known to change.
int frames_unchanged(vec3 point) {
    const bool near = all(greaterThan(point, frame.changed_low)) && all(lessThan(point, frame.changed_high));
    return frame.index - (near ? max(frame.changed_index, frame.stale_index) : frame.stale_index);
}
