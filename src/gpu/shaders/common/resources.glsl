// Declares the buffers and images that passes share, and says what each holds. Semicolons in a comment
// separate an image's channels. A pass is given those that its code uses.
#extension GL_EXT_control_flow_attributes : require

#include "gpu/shaders/frame_data.h"
#include "gpu/shaders/slots.h"
#include "render/shading/prelude.h"

layout(constant_id = 0) const int features = 0;
const bool with_models = (features & models_feature) != 0;
const bool is_opaque_pass = (features & opaque_variant) != 0;
const bool with_glass = (features & glass_feature) != 0 && !is_opaque_pass;
const bool with_metal = (features & metal_feature) != 0;
const bool with_mirrors = (features & (glass_feature | metal_feature)) != 0 && !is_opaque_pass;
const bool defers_glass = (features & glass_feature) != 0 && is_opaque_pass;
const bool defers_mirrors = with_metal && is_opaque_pass;
const bool with_patterns = (features & patterns_feature) != 0;
const bool with_lamps = (features & lamps_feature) != 0;
const bool with_panorama = (features & panorama_feature) != 0;
const bool with_lamp_light = with_lamps || with_panorama;
const bool with_deep_trees = (features & deep_trees_feature) != 0;
const bool with_foliage = (features & foliage_feature) != 0;
const bool with_overlay = (features & overlay_feature) != 0;
const bool with_fog = (features & fog_feature) != 0;
const bool with_sky_detail = (features & sky_detail_feature) != 0;
const bool with_ripples = (features & ripples_feature) != 0;
const bool with_backlight = (features & backlight_feature) != 0;
const bool with_smooth = (features & smooth_feature) != 0;
const bool with_wet = (features & wet_feature) != 0;
const bool with_shapes = (features & shapes_feature) != 0;
const bool with_faces = (features & faces_feature) != 0;
const bool with_glow = (features & glow_feature) != 0;
const bool with_joined = (features & joined_feature) != 0 && with_glass;

// Fields are read in place, since a copy would hold registers for the whole shader.
layout(binding = frame_slot, std140) uniform Frame {
    FrameData frame;
    vec4 cascades[cascade_count];
    vec4 sky_samples[sky_sample_count];
};

// A feature stays on when the scene no longer has it, so these ask the frame too.
bool has_panorama() {
    return with_panorama && frame.has_panorama != 0;
}

bool has_lamps() {
    return with_lamps && frame.lamp_count > 0;
}

bool has_foliage() {
    return with_foliage && frame.meadow_radius > 0;
}

// The scene. Lavapipe reads texel buffers and images several times as fast as storage buffers.
layout(binding = trees_slot) uniform isamplerBuffer trees;
layout(binding = materials_slot) uniform isamplerBuffer materials;
layout(binding = parts_slot) uniform isamplerBuffer parts;
layout(binding = lamps_slot) uniform isamplerBuffer lamps;
layout(binding = atlas_slot) uniform sampler2DArray atlas;
layout(binding = panorama_slot) uniform sampler2D panorama;  // Radiance; density of its samples.
layout(binding = air_slot) uniform sampler2D air_table;
layout(binding = noise_slot) uniform sampler2D noise_table;

// The G-buffer holds the first matt surface, which may be behind glass or in a mirror.
layout(binding = positions_slot, rgba32ui) uniform uimage2D positions;  // See `SurfacePoint`.
layout(binding = old_positions_slot, rgba32ui) uniform uimage2D old_positions;
// Direction to the eye, with the two flags below; medium, metal and roughness; the medium's model or, in air,
// the `leaf_of` the surface; the top half of the length of the ray in fog, and as a half float how far the
// surface has moved along its normal.
layout(binding = view_directions_slot, rgba32ui) uniform uimage2D view_directions;
const uint moved_flag = 1u << 31, reflects_flag = 1u << 30;
layout(binding = albedo_slot, rgba16f) uniform image2D albedo;      // With all that dims it; alpha.
layout(binding = emission_slot, rgba16f) uniform image2D emission;  // Emitters and sky; share of fog.
/// In place of an alpha of 1, where "outlines.comp" has anti-aliased a lamp.
const float outline_alpha = 1.0 + 1.0 / 1024.0;
// To the last frame, in picture widths and heights; distance along the path; and to what hides the view.
layout(binding = motion_slot, rgba32f) uniform image2D motion;
layout(binding = lamp_cover_slot, r32f) uniform image2D lamp_cover;  // The share that bright lamps fill.
layout(binding = old_lamp_cover_slot, r32f) uniform image2D old_lamp_cover;
layout(binding = blades_slot, rgba32f) uniform image2D blades;  // Foliage: its root; distance, or 0.
layout(binding = blade_colors_slot, rgba16f) uniform image2D blade_colors;

// Where bounce rays and, from `mirror_row` on, reflections landed.
layout(binding = hit_positions_slot, rgba32ui) uniform uimage2D hit_positions;
layout(binding = hit_weights_slot, rgba32ui) uniform uimage2D hit_weights;  // See `Landing`.
// Light found on the way; for a bounce whether it met a moving model, and for a reflection its share of fog.
layout(binding = hit_light_slot, rgba16f) uniform image2D hit_light;

// The radiance cache; see "cache.glsl".
layout(binding = cache_tags_slot, rgba32ui) uniform uimage2D cache_tags;
layout(binding = cache_light_slot, rgba16f) uniform image2D cache_light;
layout(binding = claims_slot, r32ui) uniform uimage2D claims;
// The results of "gather.comp", by `gathered_texel`.
layout(binding = fresh_light_slot, rgba16f) uniform image2D fresh_light;  // All but the sun's; samples.
layout(binding = fresh_sun_slot,
       rgba16f) uniform image2D fresh_sun;  // Share; whether it takes its first slot.

// Light on the G-buffer's surfaces, as if they were white.
layout(binding = sunlight_slot, rgba16f) uniform image2D sunlight;  // Light; width of the penumbra.
// From emitters and a panorama, for each bounce ray; its shadow rays, negative if one met a moving model.
layout(binding = lamp_light_slot, rgba16f) uniform image2D lamp_light;
layout(binding = light_slot, rgba32f) uniform image2D light;  // From bounce rays; frames of history.
layout(binding = old_light_slot, rgba32f) uniform image2D old_light;
// The mean of `lamp_light`; its rays in all. They are floats, kept as words so that the blur can use the old
// image.
layout(binding = lamp_mean_slot, rgba32ui) uniform uimage2D lamp_mean;
layout(binding = old_lamp_mean_slot, rgba32ui) uniform uimage2D old_lamp_mean;
// Root mean square of `light`; share of rays that met moving models; occlusion; the first for `lamp_mean`.
layout(binding = moments_slot, rgba16f) uniform image2D moments;
layout(binding = old_moments_slot, rgba16f) uniform image2D old_moments;
layout(binding = occlusion_slot, r32f) uniform image2D occlusion;
// The radiance of the fog, times a weight; that weight. Once the old is used up, it takes the blurred light.
layout(binding = fog_light_slot, rgba16f) uniform image2D fog_light;
layout(binding = old_fog_light_slot, rgba16f) uniform image2D old_fog_light;

// For passes that run more than once.
layout(binding = filter_in_slot, rgba16f) uniform image2D filter_in;
layout(binding = filter_out_slot, rgba16f) uniform image2D filter_out;
layout(binding = wide_filter_in_slot, rgba32ui) uniform uimage2D wide_filter_in;  // See "filtered.glsl".
layout(binding = wide_filter_out_slot, rgba32ui) uniform uimage2D wide_filter_out;
layout(binding = source_slot) uniform sampler2D source;

layout(binding = color_slot, rgba16f) uniform image2D color;      // This frame's radiance.
layout(binding = picture_slot, rgba32f) uniform image2D picture;  // Radiance over frames, at the output size.
layout(binding = old_picture_slot) uniform sampler2D old_picture;
layout(binding = ages_slot, r32f) uniform image2D ages;  // Weight of the samples; negative on a moving model.
layout(binding = old_ages_slot, r32f) uniform image2D old_ages;
// The factor for radiance; the eye's adaptation, in stops.
layout(binding = exposure_slot, rgba32f) uniform image2D exposure;
layout(binding = display_slot, rgba16f) uniform image2D display;

ivec2 gathered_texel(uint path) {
    return ivec2(path % gathered_across, path / gathered_across);
}

/// Clamps a radiance to what a half float can hold, and turns NaN into 0.
vec3 storable(vec3 radiance) {
    return clamp(mix(radiance, vec3(0), isnan(radiance)), 0.0, 6e4);
}
