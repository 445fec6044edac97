// The geometry of a hit, on a face or on the smooth surface: its normals, and the points from which the next
// ray may start. It is a part of "rays.glsl".

struct Contact {
    vec3 before, beyond;  ///< Points just to either side of the face, and within its edges.
    vec3 normal;          ///< For shading.
    ivec3 voxel;          ///< In the world, or in its model.
    vec3 within;          ///< That voxel.
    vec3 facet;           ///< The normal of the face or the triangle itself.
    // The rest is only for a hit on a triangle, and is as in `ShellPoint`.
    vec3 lift;
    ivec3 materials;
    vec3 weights;
    ivec3 open_voxel;  ///< From the origin of the tree.
    vec3 own_normal;   ///< `normal` in the space of its model or terrain, which is that of textures.
};

Contact contact_on_triangle(Tree tree, Ray ray, Hit hit) {
    const bool on_model = with_models && hit.model != 0;
    ivec3 origin = tree.origin + frame.anchor;
    float rounding = 0.0;  // Of a position in the world, in the model's voxels.
    if (on_model) {
        const mat3x4 into = into_part(hit.model);
        const vec3 point = ray.origin + hit.distance * ray.direction;
        rounding = 1e-6 * largest(vec4(abs(point), 1) * mat3x4(abs(into[0]), abs(into[1]), abs(into[2])));
        tree = tree_of_part(hit.model);
        origin = origin_of_part(hit.model);
        ray.origin = vec4(ray.origin, 1) * into;
        ray.direction = vec4(ray.direction, 0) * into;
    }
    const Cell cell = find_cell(grid_of(tree), hit.voxel, with_deep_trees);
    const int solid = shell_materials_of(cell.node, material_at(cell, hit.voxel)).solid;
    const float width = float(1 << hit.level);
    const ivec3 first = hit.voxel >> hit.level << hit.level;
    const vec3 corner = vec3(first + tree.origin);
    const ShellPoint at = shell_point(cell.node, hit.voxel >> hit.level & 15, hit.part, solid,
                                      (ray.origin - corner + hit.distance * ray.direction) / width);
    const float side = hit.material == solid ? 1.0 : -1.0;
    float clearance = max(6.0 * shell_slack * width, largest(abs(corner)) * 1e-6);
    if (on_model) clearance = min(max(clearance, rounding), 0.25);
    const vec3 gap = side * clearance * at.facet;
    const vec3 in_cell = clamp(at.point, 0.0, 0.9999) * width;
    Contact contact =
        Contact(corner + (at.point * width + gap), corner + (at.point * width - gap), side * at.normal,
                first + origin + ivec3(in_cell), fract(in_cell), side * at.facet, at.lift * width,
                at.materials, at.weights, first + (at.open_cell << hit.level), side * at.normal);
    if (on_model) {
        const mat3x4 into = into_part(hit.model);
        const mat3x4 out_of = out_of_part(hit.model);
        contact.before = vec4(contact.before, 1) * out_of;
        contact.beyond = vec4(contact.beyond, 1) * out_of;
        contact.lift = vec4(contact.lift, 0) * out_of;
        contact.normal = normalize((into * contact.normal).xyz);
        contact.facet = normalize((into * contact.facet).xyz);
    }
    return contact;
}

Contact contact_of(Tree terrain, Ray ray, Hit hit) {
    const bool on_triangle = hit.part >= first_triangle;
    if (with_smooth && on_triangle) return contact_on_triangle(terrain, ray, hit);
    vec3 point = ray.origin + hit.distance * ray.direction;
    // Several times the rounding of a position.
    float gap = max(1e-3, largest(abs(point)) * 5e-7);
    vec3 outwards =
        with_shapes && hit.part >= first_diagonal ? diagonal_normal(hit.part) : vec3(normal_of(hit.face));
    if (is_on_face(hit)) outwards = plane_of_face(-hit.part).xyz;
    Contact contact;
    contact.normal = outwards;
    contact.voxel = hit.voxel + terrain.origin + frame.anchor;
    vec3 corner = vec3(hit.voxel + terrain.origin);
    const bool on_model = with_models && hit.model != 0;
    if (on_model) {
        const mat3x4 into = into_part(hit.model);
        const vec3 stretched = (into * outwards).xyz;
        point = vec4(point, 1) * into;
        gap = min(2.0 * gap * max(length(stretched), 1.0), 0.25);
        corner = vec3(hit.voxel);
        contact.normal = normalize(stretched);
        contact.voxel = hit.voxel + origin_of_part(hit.model);
    }
    contact.facet = contact.normal;
    const float inset = min(gap, 0.5);
    contact.within = mix(clamp(point - corner, inset, 1.0 - inset), max(outwards, 0.0), abs(outwards));
    if ((with_shapes || with_wet) && hit.part != whole_cube) contact.within = hit.within;
    contact.before = corner + (contact.within + gap * outwards);
    contact.beyond = corner + (contact.within - gap * outwards);
    if (on_model) {
        const mat3x4 out_of = out_of_part(hit.model);
        contact.before = vec4(contact.before, 1) * out_of;
        contact.beyond = vec4(contact.beyond, 1) * out_of;
    }
    return contact;
}
