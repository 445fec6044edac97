// The false colours of the debug views, for both the traced and the mesh method.

vec3 false_color(float share) {
    return pow(clamp(1.5 - abs(4.0 * share - vec3(3, 2, 1)), 0.0, 1.0), vec3(2.2));
}

/// A surface's colour in the view of albedo, of normals, or else of levels of detail.
vec3 surface_debug_color(vec3 albedo, vec3 normal, int level) {
    if (frame.view == albedo_view) return albedo;
    if (frame.view == normals_view) return pow(0.5 + 0.5 * normal, vec3(2.2));
    const float relief = 0.7 + 0.3 * dot(normal, vec3(0.4, 1, -0.4));
    return relief * false_color(0.1 + float(level * 3 % 8) / 8.0);
}
