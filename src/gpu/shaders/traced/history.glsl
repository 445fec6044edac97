// How long a pixel's light is averaged, and how many rays it gets meanwhile.

/// The share of the rays that met a moving model which a pixel still remembers a frame later.
const float moving_share_kept = 0.85;
/// A pixel is young for this many frames, and casts this many shadow rays at lamps in each.
const float young_frames = 8.0;
const int young_rays = 4;

/// The most frames that the light at a point may average.
float history_limit_at(vec3 point, float moving_share) {
    return min(frame.history_limit,
               min(3.0 + float(frames_unchanged(point)), 1.0 + 0.5 / (moving_share + 1e-4)));
}

/// The shadow rays that a pixel casts at lamps in this frame, once "reproject.comp" has run. One that has
/// just come into view casts more. One whose history is short because the light keeps changing does not, or
/// digging and carrying a torch would slow every frame.
int lamp_rays_of(ivec2 pixel, vec3 point) {
    const float frames = imageLoad(light, pixel).a;
    const float moving_share = with_models ? moving_share_kept * imageLoad(moments, pixel).y : 0.0;
    return frames + 0.5 < min(young_frames, history_limit_at(point, moving_share) - 1.0) ? young_rays : 1;
}
