// The bindings of "resources.glsl", which says what each holds. This header compiles as C++ and as GLSL.
#ifndef KARST_GPU_SHADERS_SLOTS_H
#define KARST_GPU_SHADERS_SLOTS_H
#ifdef __cplusplus
namespace karst::gpu {
#endif

const int frame_slot = 0;
const int trees_slot = 1;
const int materials_slot = 2;
const int parts_slot = 3;
const int lamps_slot = 4;
const int atlas_slot = 5;
const int panorama_slot = 6;
const int positions_slot = 7;
const int old_positions_slot = 8;
const int view_directions_slot = 9;
const int albedo_slot = 10;
const int emission_slot = 11;
const int motion_slot = 12;
const int sunlight_slot = 13;
const int hit_positions_slot = 14;
const int hit_weights_slot = 15;
const int hit_light_slot = 16;
const int cache_tags_slot = 17;
const int cache_light_slot = 18;
const int claims_slot = 19;
const int queue_slot = 20;
const int lamp_light_slot = 21;
const int fresh_light_slot = 22;
const int fresh_sun_slot = 23;
const int light_slot = 24;
const int old_light_slot = 25;
const int moments_slot = 26;
const int old_moments_slot = 27;
const int occlusion_slot = 28;
const int fog_light_slot = 29;
const int old_fog_light_slot = 30;
const int filter_in_slot = 31;
const int filter_out_slot = 32;
const int color_slot = 33;
const int picture_slot = 34;
const int old_picture_slot = 35;
const int ages_slot = 36;
const int old_ages_slot = 37;
const int exposure_slot = 38;
const int source_slot = 39;
const int display_slot = 40;
const int tufts_slot = 41;
const int tuft_draw_slot = 42;
const int blades_slot = 43;
const int blade_colors_slot = 44;
const int depth_slot = 45;
const int ambient_slot = 46;
const int validation_slot = 47;
// Those of the passes over meshes, which the files in "raster/" declare.
const int mesh_pool_slot = 48;
const int draws_slot = 49;
const int solid_attributes_slot = 50;
const int solid_distances_slot = 51;
const int layer_attributes_slot = 52;
const int layer_distances_slot = 53;
const int shadows_slot = 54;
const int through_slot = 55;
const int medium_slot = 56;
// Those of the passes in "overlay/".
const int points_slot = 57;
const int point_light_slot = 58;
const int old_point_light_slot = 59;
const int particles_slot = 60;
const int overlay_motion_slot = 61;
const int voxel_color_slot = 62;
const int color_copy_slot = 63;
// Those of "traced/reflect.comp".
const int ray_origins_slot = 64;
const int ray_directions_slot = 65;
// The tables of "render/sky/".
const int air_slot = 66;
const int noise_slot = 67;
// The direct light of lamps, over frames and in the blur.
const int lamp_mean_slot = 68;
const int old_lamp_mean_slot = 69;
const int wide_filter_in_slot = 70;
const int wide_filter_out_slot = 71;
// Those of "traced/outlines.comp".
const int lamp_cover_slot = 72;
const int old_lamp_cover_slot = 73;
/// The first of the levels of the bloom.
const int bloom_slot = 74;
const int bloom_levels = 6;

#ifdef __cplusplus
}  // namespace karst::gpu
#endif
#endif
