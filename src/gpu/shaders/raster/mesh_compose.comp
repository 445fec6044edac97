// The last lighting pass of the mesh method. It shades each pixel's solid surface, or the sky, and puts that
// behind the glass, water and fog that earlier passes have gathered.
#version 460

#include "gpu/shaders/common/resources.glsl"
#include "gpu/shaders/common/debug_colors.glsl"
#include "gpu/shaders/raster/lighting.glsl"

void main() {
    const ivec2 pixel = this_pixel();
    if (!inside(pixel, frame.size)) return;
    seed_sampler(pixel, 12);
    Fragment f = fragment_in(imageLoad(solid_attributes, pixel), imageLoad(solid_distances, pixel));
    // Flood light dies within a few voxels of water, however clear. Seen from above, the tint dims it
    // instead.
    if (with_glass) f.light.x = mix(f.light.x, max(f.light.x, imageLoad(through, pixel).a), 0.85);
    const Ray eye = eye_ray(pixel);
    const bool lands = f.distance > 0.0;
    // The light on a lake's bed has come down through the water too.
    const Transport transport =
        transport_to(pixel, eye, f.distance, f.light.x, 1.0 + max(-eye.direction.y, 0.0));
    const vec3 point = unpack_point(imageLoad(positions, pixel)).point;
    const Optics optics = optics_of(f.material, f.model);
    const float open = imageLoad(occlusion, pixel).x;
    // A leaf with the sun behind it takes the light that falls one voxel further on. That may be beyond a
    // wall, but then no sky light reaches the leaf.
    const float away = -dot(f.normal, frame.sun_direction);
    const bool shines_through = with_backlight && optics.backlit && away > 0.0;
    Fragment sunny_side = f;
    if (shines_through) sunny_side.normal = -f.normal;
    const float sun = sunlit(shines_through ? point + 1.5 * frame.sun_direction : point, sunny_side);
    vec3 behind = radiance_of(f, optics, point, -eye.direction, open, shines_through ? 0.0 : sun);
    if (shines_through)
        behind += frame.sun_gain * sun * sky_share(f.light.x) * away * f.color * exp(-optics.absorption) *
                  full_sunlight();
    if (frame.view == 0) behind += seen_emission(optics, f.color);
    float clear = 0.0;
    if (!lands) {
        const vec3 sky =
            sky_beyond_fog(eye.origin, eye.direction, sun_towards(eye.direction), draw_evenly().x);
        behind = frame.view == 0 ? behind_fog(sky, eye.origin, eye.direction, 0.0) : vec3(0);
        if (frame.transparent != 0) clear = min(-largest(-transport.through), 1.0);
    }
    vec3 radiance = transport.light + (transport.through - clear) * behind;
    if (frame.view >= levels_view && frame.view <= history_view)
        radiance = lands ? surface_debug_color(f.color, f.normal, f.level) : vec3(0);
    if (frame.view == occlusion_view) radiance = vec3(lands ? open * open * f.open * f.open : 1.0);
    imageStore(color, pixel, vec4(storable(radiance), 1.0 - clear));
}
