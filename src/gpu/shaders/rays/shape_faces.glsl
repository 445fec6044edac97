// Intersects a ray with the faces of a block's model. It is the GLSL twin of "trace/shapes/face_model.cpp".

/// The first face whose front a ray meets before it leaves the voxel.
ShapeHit enter_faces(Shape shape, VoxelRay voxel_ray) {
    // Planes that are this close coincide, and faces overlap by a hair.
    const float rounding = 2e-6, reach = 0.5 + 2e-5;
    const vec3 to_exit =
        abs(step(0.0, voxel_ray.direction) - voxel_ray.point) / max(abs(voxel_ray.direction), 1e-20);
    float nearest = -largest(-to_exit);
    int best = 0;
    for (int index = 0; index < shape.face_count; ++index) {
        if (index % faces_a_group == 0) {
            const Span span = span_in(shape.first_group + index / faces_a_group, voxel_ray);
            if (max(largest(span.near), 0.0) > min(-largest(-span.far), nearest)) {
                index += faces_a_group - 1;
                continue;
            }
        }
        const int face = face_in(shape, index);
        const vec4 plane = plane_of_face(face);
        const float speed = -dot(plane.xyz, voxel_ray.direction);
        const float height = dot(plane, vec4(voxel_ray.point, 1));
        if (speed <= 0.0 || height < 0.0 || height > nearest * speed + rounding) continue;
        const float distance = min(height / speed, nearest);
        const vec2 shares = shares_on_face(face, voxel_ray.point + distance * voxel_ray.direction);
        if (any(greaterThan(abs(shares - 0.5), vec2(reach))) || is_hole_in_face(face, shape.flags, shares))
            continue;
        nearest = distance;
        best = face;
    }
    if (best == 0) return ShapeHit(no_limit, no_face, whole_cube, vec3(0));
    const vec3 inner = clamp(voxel_ray.point + nearest * voxel_ray.direction, 2e-3, 1.0 - 2e-3);
    const vec4 plane = plane_of_face(best);
    return ShapeHit(nearest, side_of_face(best), -best, inner - plane.xyz * dot(plane, vec4(inner, 1)));
}
