// What the host tells the renderer's shaders. This header compiles as C++ and as GLSL.
// Positions are floats from `FrameData::anchor`, a voxel near the eye.
#ifndef KARST_GPU_SHADERS_FRAME_DATA_H
#define KARST_GPU_SHADERS_FRAME_DATA_H
#ifdef __cplusplus
#include <array>
#include <cstddef>
#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

namespace karst::gpu {
using glm::ivec2, glm::ivec3, glm::vec2, glm::vec3, glm::vec4;
using uint = std::uint32_t;
#endif

const int group_side = 8, group_size = group_side * group_side;

// Shaders are compiled for a set of features. They draw any scene that needs no more than those.
const int models_feature = 1;
const int glass_feature = 2;
const int metal_feature = 4;
const int patterns_feature = 8;
const int lamps_feature = 16;
const int panorama_feature = 32;
const int deep_trees_feature = 64;
const int foliage_feature = 128;
const int fog_feature = 256;
const int shapes_feature = 512;
const int overlay_feature = 1024;     ///< Particles, a host's drawing, and the light at points.
const int sky_detail_feature = 2048;  ///< Clouds and stars.
const int ripples_feature = 4096;
const int backlight_feature = 8192;
const int smooth_feature = 16384;
const int wet_feature = 32768;  ///< Liquids that fill a part of a voxel, or share one.
/// `Material::faces`, and an atlas that has several pictures in each layer.
const int faces_feature = 1 << 16;
const int joined_feature = 1 << 17;  ///< Different liquids that have no surface between them.
const int glow_feature = 1 << 18;    ///< `Material::texture_glow`.
// Some also for what a pass uses them for.
const int cut_out_variant = 1 << 19;
const int peel_variant = 1 << 20;
const int blend_variant = 1 << 21;
const int opaque_variant = 1 << 22;  ///< It queues the rays that meet glass or mirrors...
const int queued_variant = 1 << 23;  ///< ...for this one. See "traced/ray_pass.glsl".

// Values of `DebugView` that shaders act on.
const int levels_view = 1;
const int steps_view = 2;
const int normals_view = 3;
const int albedo_view = 4;
const int occlusion_view = 5;
const int history_view = 6;

// The lengths of records, in texels of four words. The files that write them give their layouts.
const int material_texels = 7;
const int face_texels = 7;
const int part_texels = 12;
const int node_texels = 4;
const int draw_texels = 5;
const int particle_texels = 5;
const int point_texels = 2;

// A `BlockGeometry` follows the materials' records: a texel with its number of boxes, these flags, and the
// first texel of its `FaceModel` and its number of faces; and then a texel with the two corners of each box.
// A `FaceModel` is such a texel for each group, and then a record for each face.
const int shape_is_cut = 1;
const int shape_hides_own_faces = 2;
const int shape_is_bulky = 4;
const int shape_is_clear = 8;  ///< Its faces are translucent.
const int faces_a_group = 8;

/// A corner is a word of three numbers, in these parts of a voxel.
const int shape_steps = 512;
const int shape_corner_bits = 10;

/// A camera ray that takes more is blocked.
const int view_steps = 2048;
const int sky_sample_count = 256;
const int probes_across = 48;
/// The paths that measure the light on each of the six faces of a point, in one frame.
const int paths_a_face = 8;
/// The width of the images that hold the results of "gather.comp"...
const int gathered_across = 1024;
/// ...and where its paths start: at entries of the radiance cache, at sparse pixels, or at points.
const int cache_job = 0, probe_job = 1, point_job = 2;
/// The sun, lamps and the sky each light the fog in a band of its image.
const int fog_sources = 3;
const int max_tufts = 1 << 18;
/// A cache entry that has not been refreshed for this many frames is void.
const int cache_lifetime = 64;

/// The distance of the near plane. Depth is this over a point's distance along the camera's axis.
const float near_plane = 0.02f;

/// The parts of the shadow map, how many lie side by side in it, and their depth in radii.
const int cascade_count = 6, cascades_across = 3;
const float cascade_depth = 16.0f;

/// An `Accel` on the device.
struct Tree {
    ivec3 origin;
    int first_word;
    ivec3 low;
    int grid_shift;
    ivec3 high;
    int cell_shift;
};

struct Lens {
    vec3 eye;
    float parallel_distance;  ///< Of the target, for an orthographic camera. Otherwise 0.
    vec3 right;
    float half_width;  ///< Of the picture, at distance 1.
    vec3 up;
    float half_height;
    vec3 forward;
    float pixel_slope;  ///< The width of a rendered pixel, at distance 1.
};

/// Laid out by the rules of std140, with no gaps.
struct FrameData {
    Tree view_tree, light_tree;
    Lens lens, old_lens;

    ivec3 anchor;
    int index;         ///< Counts frames, for the cache.
    vec3 anchor_step;  ///< From the last frame's anchor to this one.
    int sample_index;  ///< Counts frames since a cut, or samples of the path tracer.
    ivec2 size, output_size;
    vec2 jitter;
    ivec2 light_offset;  ///< The pixel of each block that casts its bounce ray.

    int light_step;   ///< The side of such a block.
    int mirror_row;   ///< The row of the hit images at which reflections begin.
    int cache_shift;  ///< The cache is a square of 2^this entries on a side.
    int light_steps;  ///< A ray of light that takes more is blocked.

    vec3 sun_direction;
    float sun_depth;  ///< 1 - cos(radius).
    vec3 sun_radiance;
    float panorama_turn;
    vec3 sun_irradiance;
    float fog_distance;
    vec3 sky_ambient;
    float fog_start;
    vec3 cloud_origin;  ///< The anchor, in the space of "render/shading/clouds.h".
    float fog_height;
    vec2 sun_heading;
    float fog_blueness, fog_falloff;

    vec3 changed_low;   ///< A box around the last edits...
    int changed_index;  ///< ...and the frame of the latest.
    vec3 changed_high;
    float history_limit;

    float picture_limit;  ///< The most frames that a still pixel of the picture averages.
    int clamps_history;
    float occlusion_strength;
    float far_distance;  ///< Light beyond it is cheaper.

    float sun_gain, lamp_gain, bounce_gain, mirror_gain;  ///< 1, unless a debug view hides that term.

    int view;
    int transparent;
    uint seed;
    int first_part;  ///< The texel of the first model, after their hierarchy.

    float lens_radius, focus_distance;
    int terrain_materials;  ///< Their number.
    int lamp_count;

    ivec3 meadow_center;  ///< In the world.
    int meadow_radius;
    float voxel_size, wind_phase;
    float exposure, adaptation_rate;
    float least_adaptation, most_adaptation, bloom;
    int encodes_srgb;

    int stale_index;        ///< The last frame in which all light was found to be stale. The device sets it.
    int validates_history;  ///< Whether the scene has changed lately, so that probes look for that.
    int eye_material;       ///< The glass or water that the eye is in, for meshes.
    float eye_sky;          ///< The level of sky light there, over 15.

    vec3 sun_right;
    float far_plane;  ///< For an orthographic camera, whose depth falls evenly from 1 at the eye to 0 there.
    vec3 sun_up;
    int has_panorama;

    int has_overlay;  ///< Whether anything is drawn over the voxels in this frame.
    int point_count;  ///< Of those at which the light is measured.
    float vignette, contrast;
    float cloud_cover, cloud_scale, stars;
    int tone_curve;

    vec4 overcast;
    ivec2 unused;
    int atlas_shift;  ///< A layer of the atlas has 2^this pictures along each side.
    float ripple_phase;
#ifdef __cplusplus  // GLSL has other arrays, so shaders declare these after the struct.
    /// The centre of each, and its radius, which is 0 if it is not in use.
    std::array<vec4, cascade_count> cascades;
    /// Directions, and their densities, drawn afresh for each frame by the brightness of the panorama.
    std::array<vec4, sky_sample_count> sky_samples;
#endif
};

/// The light at a point, as the radiance of a white surface there.
struct PointRecord {
#ifdef __cplusplus
    std::array<vec4, 6> faces;
#else
    vec4 faces[6];
#endif
    vec4 sun;  ///< For a surface that faces the sun, which `faces` leave out; the frames that are averaged.
};

#ifdef __cplusplus
static_assert(sizeof(Tree) == 48 && sizeof(Lens) == 64);
static_assert(offsetof(FrameData, stale_index) == 544 && offsetof(FrameData, cascades) == 656);
}  // namespace karst::gpu
#endif
#endif
