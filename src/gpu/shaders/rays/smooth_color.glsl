// The colour of the smooth surface. It is the GLSL twin of "render/smooth_color.cpp".

int blending_material(int material, int own, int model) {
    const Optics optics = optics_of(material, model);
    return optics.translucent || optics.emission != vec3(0) ? own : material;
}

/// `own` and `model` are those of the hit, and `width` is as for `color_at`.
vec3 smooth_color(int own, int model, Contact contact, float width) {
    ivec3 corners = ivec3(blending_material(contact.materials.x, own, model),
                          blending_material(contact.materials.y, own, model),
                          blending_material(contact.materials.z, own, model));
    if (blending_material(own, missed, model) == missed) corners = ivec3(own);
    const vec3 shares = color_shares(corners, contact.weights);
    const vec3 squares = contact.own_normal * contact.own_normal;
    const vec3 sides = with_patterns ? squares * squares / dot(squares, squares) : vec3(1, 0, 0);
    vec3 color = vec3(0);
    // One loop over the materials and the axes, so that the code for textures stands here once.
    [[dont_unroll]] for (int i = 0; i < (with_patterns ? 9 : 3); ++i) {
        const vec3 corner = vec3(equal(ivec3(i % 3), ivec3(0, 1, 2)));
        const vec3 axis = vec3(equal(ivec3(i / 3), ivec3(0, 1, 2)));
        const float share = dot(corner, shares) * dot(axis, sides);
        if (share < 1e-3) continue;
        Optics optics = optics_of(int(dot(corner, vec3(corners))), model);
        optics.variation = 0.0;
        const int face = i / 3 * 2 + int(dot(axis, contact.own_normal) > 0.0);
        color += share * color_at(optics, contact.voxel, contact.within, face, width);
    }
    return color;
}
