// Declares the buffers and images that passes share, and says what each holds. Semicolons in a comment
// separate an image's channels. "gpu/frame/passes.cpp" lists which pass uses which.
#extension GL_EXT_control_flow_attributes : require

#include "gpu/shaders/frame_data.h"
#include "gpu/shaders/slots.h"
#include "render/shading/prelude.h"

layout(constant_id = 0) const int features = 0;
const bool with_models = (features & models_feature) != 0;
const bool with_glass = (features & glass_feature) != 0;
const bool with_metal = (features & metal_feature) != 0;
const bool with_mirrors = (features & (glass_feature | metal_feature)) != 0;
const bool with_patterns = (features & patterns_feature) != 0;
const bool with_lamps = (features & lamps_feature) != 0;
const bool with_panorama = (features & panorama_feature) != 0;
const bool with_deep_trees = (features & deep_trees_feature) != 0;
const bool with_foliage = (features & foliage_feature) != 0;
const bool with_fog = (features & fog_feature) != 0;
const bool with_shapes = (features & shapes_feature) != 0;

// Not a uniform buffer: lavapipe 22.3 copies a shader, and keeps the copy, in each dispatch whose loops
// depend on one.
layout(binding = frame_slot, std140) readonly restrict buffer Frame {
    FrameData stored_frame;
    vec4 cascades[cascade_count];
    vec4 sky_samples[sky_sample_count];
};
// Within any branch or loop, lavapipe would read the buffer again, and once for each lane.
FrameData frame = stored_frame;

// The scene. Lavapipe reads texel buffers and images several times as fast as storage buffers.
layout(binding = trees_slot) uniform isamplerBuffer trees;
layout(binding = materials_slot) uniform isamplerBuffer materials;
layout(binding = parts_slot) uniform isamplerBuffer parts;
layout(binding = lamps_slot) uniform isamplerBuffer lamps;
layout(binding = atlas_slot) uniform sampler2DArray atlas;
layout(binding = panorama_slot) uniform sampler2D panorama;  // Radiance; density of its samples.

// The G-buffer holds the first matt surface, which may be behind glass or in a mirror.
layout(binding = positions_slot, rgba32ui) uniform uimage2D positions;  // See `SurfacePoint`.
layout(binding = old_positions_slot, rgba32ui) uniform uimage2D old_positions;
// Direction to the eye, with the top bit set on a moving model; medium, metal and roughness; the medium's
// model; length of the ray in fog.
layout(binding = view_directions_slot, rgba32ui) uniform uimage2D view_directions;
layout(binding = albedo_slot, rgba16f) uniform image2D albedo;      // With all that dims it; alpha.
layout(binding = emission_slot, rgba16f) uniform image2D emission;  // Emitters and sky; share of fog.
// To the last frame, in picture widths and heights; distance; how far it has moved along its normal.
layout(binding = motion_slot, rgba32f) uniform image2D motion;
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
layout(binding = queue_slot, r32ui) uniform uimage2D queue;
layout(binding = fresh_light_slot, rgba16f) uniform image2D fresh_light;  // By place in the queue; samples.
layout(binding = fresh_sun_slot,
       rgba16f) uniform image2D fresh_sun;  // Alpha: whether it takes its first slot.

// Light on the G-buffer's surfaces, as if they were white.
layout(binding = sunlight_slot, rgba16f) uniform image2D sunlight;  // Light; width of the penumbra.
layout(binding = light_slot, rgba32f) uniform image2D light;        // All but the sun's; frames of history.
layout(binding = old_light_slot, rgba32f) uniform image2D old_light;
// Root mean square of the light; share of rays that met moving models; occlusion.
layout(binding = moments_slot, rgba16f) uniform image2D moments;
layout(binding = old_moments_slot, rgba16f) uniform image2D old_moments;
layout(binding = occlusion_slot, r32f) uniform image2D occlusion;
layout(binding = fog_light_slot,
       rgba16f) uniform image2D fog_light;  // Share of fog under the sky; of all fog.
layout(binding = old_fog_light_slot, rgba16f) uniform image2D old_fog_light;

layout(binding = probes_slot, rgba32f) uniform image2D probes;  // Luminance: by a whole path, and as shown.

// For passes that run more than once.
layout(binding = filter_in_slot, rgba16f) uniform image2D filter_in;
layout(binding = filter_out_slot, rgba16f) uniform image2D filter_out;
layout(binding = source_slot) uniform sampler2D source;

layout(binding = color_slot, rgba16f) uniform image2D color;      // This frame's radiance.
layout(binding = picture_slot, rgba32f) uniform image2D picture;  // Radiance over frames, at the output size.
layout(binding = old_picture_slot) uniform sampler2D old_picture;
layout(binding = ages_slot, r32f) uniform image2D ages;  // Weight of the samples; negative on a moving model.
layout(binding = old_ages_slot, r32f) uniform image2D old_ages;
layout(binding = exposure_slot, r32f) uniform image2D exposure;  // The eye's adaptation, in stops.
layout(binding = display_slot, rgba16f) uniform image2D display;

/// Clamps a radiance to what a half float can hold, and turns NaN into 0.
vec3 storable(vec3 radiance) {
    return clamp(mix(radiance, vec3(0), isnan(radiance)), 0.0, 6e4);
}
