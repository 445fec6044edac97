// The camera's ray for a pixel. Include "rays/rays.glsl" and "common/lens.glsl" before this.

/// Through this frame's sample of the pixel, in air.
Ray eye_ray(ivec2 pixel) {
    Ray eye = Ray(vec3(0), vec3(0), 0, 0);
    ray_through(frame.lens, sample_point(pixel), eye.origin, eye.direction);
    eye.direction = normalize(eye.direction);
    return eye;
}
