// Shadow rays to the sun, a lamp and the sky, for the light that a point of fog scatters back along a ray.
#include "gpu/shaders/traced/direct.glsl"

/// Its weight is a radiance, or for a lamp a factor of one. The sky takes the panorama's turn.
Aim aim_from_fog(int source, vec3 point, vec3 view, const int user) {
    const vec2 u = draw_evenly();
    if (source == sun_source) {
        Aim aim = aim_at_sun(u);
        aim.weight =
            frame.sun_irradiance * (fog_phase(dot(view, frame.sun_direction)) * cloud_shade_at(point));
        return aim;
    }
    if (with_lamps && source == lamp_source) {
        Surface fog = no_surface;
        fog.point = point;
        Aim aim = aim_at_lamps(fog, u, draw_evenly());
        aim.weight = aim.weight.x > 0.0 ? aim.weight * fog_phase(dot(view, aim.direction)) : vec3(0);
        if (user != for_reference) aim.weight = min(aim.weight, 4.0);
        return aim;
    }
    return Aim(fog_sky_direction(u), no_limit, skylight_in_fog(view), -1);
}
