// Follows the drawing of solid meshes. It merges in the grass, writes the positions and motion vectors that
// shared passes read, and resets each pixel's light and transmittance for the layers of glass.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/raster/lighting.glsl"

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    uvec4 attributes = imageLoad(solid_attributes, pixel);
    uvec4 position = imageLoad(solid_distances, pixel);
    const Ray eye = eye_ray(pixel);
    vec3 point = eye.origin + uintBitsToFloat(position.x) * eye.direction;
    const vec4 blade = has_foliage() ? imageLoad(blades, pixel) : vec4(0);
    if (blade.w > 0.0 && (position.x == 0 || blade.w < uintBitsToFloat(position.x))) {
        // It has the sun of the ground at its root, and the flood light of what is behind it.
        point = blade.xyz;
        attributes = uvec4(packUnorm4x8(vec4(sqrt(imageLoad(blade_colors, pixel).rgb), 1)),
                           pack_direction(vec3(0, 1, 0)), position.x == 0 ? 255 : attributes.z, 0);
        position = uvec4(floatBitsToUint(blade.w), 0, 0, 0);
        imageStore(solid_attributes, pixel, attributes);
        imageStore(solid_distances, pixel, position);
    }
    const Fragment f = fragment_in(attributes, position);
    const bool moved = with_models && f.model != 0 && (part_words(f.model, 4).w & 512) != 0;
    const vec3 shift = moved ? point - vec4(point, 1) * part_motion(f.model) : vec3(0);
    const float distance = f.distance > 0.0 ? f.distance : sky_distance;
    const vec3 old_point = eye.origin + reprojected_distance(distance) * eye.direction - shift;
    imageStore(motion, pixel, vec4(motion_of(sample_point(pixel), old_point), distance, distance));
    imageStore(positions, pixel, texel_of(SurfacePoint(point, f.distance > 0.0 ? attributes.y : 0)));
    imageStore(view_directions, pixel, uvec4(moved ? moved_flag : 0, 0, 0, 0));
    imageStore(moments, pixel, vec4(0));
    imageStore(emission, pixel, vec4(0));
    imageStore(through, pixel, vec4(1, 1, 1, 0));
    imageStore(
        medium, pixel,
        vec4(with_glass && frame.eye_material != 0 ? optics_of(frame.eye_material, 0).absorption : vec3(0),
             0));
}
