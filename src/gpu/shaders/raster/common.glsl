// What all passes of the mesh method share: their variants, the space of a shadow cascade, and the G-buffer's
// record.
const bool cuts_out = (features & cut_out_variant) != 0;
const bool peels = (features & peel_variant) != 0;
const bool blends = (features & blend_variant) != 0;

/// From -1 to 1 across a cascade of the shadow map, and from 0 to 1 towards the sun.
vec3 in_cascade(int index, vec3 point) {
    const vec4 cascade = cascades[index];
    const vec3 offset = (point - cascade.xyz) / cascade.w;
    return vec3(dot(offset, frame.sun_right), dot(offset, frame.sun_up),
                0.5 + dot(offset, frame.sun_direction) / cascade_depth);
}

/// The nearest triangle in a pixel, as two texels.
struct Fragment {
    float distance;  ///< 0 if there is none.
    vec3 color;
    vec3 normal;
    vec4 light;  ///< The flood's levels, over 15.
    float open;  ///< 1, less its occlusion.
    int material, model, level;
    bool from_behind;
};
