// The table of passes: each one's shader, and the slots that it reads and writes. `PassRunner` derives
// descriptors and barriers from these lists, so they must name all that the shader touches.
// "gpu/shaders/common/resources.glsl" says what each slot holds.
#include "gpu/frame/passes.h"

#include "gpu/shaders/frame_data.h"
#include "gpu/shaders/slots.h"
#include "gpu/spirv/accumulate.comp.h"
#include "gpu/spirv/bloom.comp.h"
#include "gpu/spirv/blur.comp.h"
#include "gpu/spirv/bounce.comp.h"
#include "gpu/spirv/cache_queue.comp.h"
#include "gpu/spirv/cache_store.comp.h"
#include "gpu/spirv/cache_trace.comp.h"
#include "gpu/spirv/compose.comp.h"
#include "gpu/spirv/display.comp.h"
#include "gpu/spirv/fog.comp.h"
#include "gpu/spirv/foliage.frag.h"
#include "gpu/spirv/foliage.vert.h"
#include "gpu/spirv/lamps.comp.h"
#include "gpu/spirv/meter.comp.h"
#include "gpu/spirv/occlusion.comp.h"
#include "gpu/spirv/plant.comp.h"
#include "gpu/spirv/probe.comp.h"
#include "gpu/spirv/reference.comp.h"
#include "gpu/spirv/reflect.comp.h"
#include "gpu/spirv/resolve.comp.h"
#include "gpu/spirv/soften.comp.h"
#include "gpu/spirv/sun.comp.h"
#include "gpu/spirv/surfaces.comp.h"
#include "gpu/spirv/validate_history.comp.h"

namespace karst::gpu {
namespace {

constexpr int shadow_features =
    models_feature | glass_feature | metal_feature | deep_trees_feature | shapes_feature;
constexpr int bounce_features = ~(fog_feature | foliage_feature);

std::vector<int> and_scene(std::vector<int> slots) {
    slots.insert(slots.end(),
                 {frame_slot, trees_slot, materials_slot, parts_slot, lamps_slot, atlas_slot, panorama_slot});
    return slots;
}

}  // namespace

Passes make_passes() {
    // A name, a shader, what it reads, what it writes, and the features that matter to it if not all do.
    return {
        .plant = {"plant", plant_comp, and_scene({}), {tufts_slot, tuft_draw_slot}, deep_trees_feature},
        .foliage = {"foliage",
                    foliage_vert,
                    and_scene({tufts_slot, tuft_draw_slot}),
                    {},
                    patterns_feature,
                    foliage_frag,
                    {blades_slot, blade_colors_slot, blade_depth_slot}},
        .surfaces = {"surfaces",
                     surfaces_comp,
                     and_scene({blades_slot, blade_colors_slot}),
                     {positions_slot, view_directions_slot, albedo_slot, emission_slot, motion_slot,
                      hit_positions_slot, hit_weights_slot, hit_light_slot},
                     ~lamps_feature},
        .sun = {"sun",
                sun_comp,
                and_scene({positions_slot, view_directions_slot, motion_slot}),
                {filter_out_slot},
                shadow_features},
        .soften = {"soften",
                   soften_comp,
                   {frame_slot, positions_slot, motion_slot, filter_in_slot},
                   {filter_out_slot},
                   models_feature},
        .bounce = {"bounce",
                   bounce_comp,
                   and_scene({positions_slot, view_directions_slot, motion_slot, cache_tags_slot,
                              cache_light_slot}),
                   {hit_positions_slot, hit_weights_slot, hit_light_slot, claims_slot},
                   bounce_features},
        .lamps = {"lamps",
                  lamps_comp,
                  and_scene({positions_slot, view_directions_slot}),
                  {hit_light_slot},
                  shadow_features | lamps_feature | panorama_feature},
        .reflect = {"reflect",
                    reflect_comp,
                    and_scene({cache_tags_slot, cache_light_slot}),
                    {hit_positions_slot, hit_weights_slot, hit_light_slot, claims_slot},
                    ~foliage_feature},
        .cache_queue = {"cache_queue",
                        cache_queue_comp,
                        {frame_slot, hit_positions_slot, hit_weights_slot, cache_tags_slot, cache_light_slot,
                         claims_slot},
                        {queue_slot, queue_head_slot},
                        glass_feature | metal_feature},
        .cache_trace = {"cache_trace",
                        cache_trace_comp,
                        and_scene({hit_positions_slot, hit_weights_slot, cache_tags_slot, cache_light_slot,
                                   queue_slot, queue_head_slot}),
                        {fresh_light_slot, fresh_sun_slot},
                        bounce_features},
        .cache_store = {"cache_store",
                        cache_store_comp,
                        {frame_slot, hit_weights_slot, fresh_light_slot, fresh_sun_slot, queue_slot,
                         queue_head_slot},
                        {cache_tags_slot, cache_light_slot, claims_slot},
                        0},
        .occlusion =
            {"occlusion", occlusion_comp, {frame_slot, positions_slot, motion_slot}, {occlusion_slot}, 0},
        .accumulate = {"accumulate",
                       accumulate_comp,
                       {frame_slot, positions_slot, old_positions_slot, motion_slot, hit_positions_slot,
                        hit_weights_slot, hit_light_slot, cache_tags_slot, cache_light_slot, occlusion_slot,
                        old_light_slot, old_moments_slot},
                       {light_slot, moments_slot, filter_out_slot},
                       models_feature},
        .probe = {"probe",
                  probe_comp,
                  and_scene({positions_slot, view_directions_slot, light_slot}),
                  {probes_slot},
                  bounce_features},
        .validate_history = {"judge", validate_history_comp, {frame_slot, probes_slot}, {validation_slot}, 0},
        .blur = {"blur",
                 blur_comp,
                 {frame_slot, positions_slot, motion_slot, filter_in_slot},
                 {filter_out_slot},
                 models_feature},
        .fog = {"fog",
                fog_comp,
                and_scene({view_directions_slot, motion_slot, old_fog_light_slot}),
                {fog_light_slot},
                shadow_features | fog_feature},
        .compose = {"compose",
                    compose_comp,
                    {frame_slot, albedo_slot, emission_slot, sunlight_slot, filter_in_slot, light_slot,
                     moments_slot, hit_positions_slot, hit_weights_slot, hit_light_slot, cache_tags_slot,
                     cache_light_slot, source_slot, panorama_slot},
                    {color_slot},
                    glass_feature | metal_feature | fog_feature | panorama_feature},
        .resolve = {"resolve",
                    resolve_comp,
                    {frame_slot, color_slot, motion_slot, view_directions_slot, moments_slot,
                     old_picture_slot, old_ages_slot},
                    {picture_slot, ages_slot},
                    models_feature},
        .reference = {"reference", reference_comp, and_scene({}), {picture_slot}},
        .meter = {"meter", meter_comp, {frame_slot, picture_slot}, {exposure_slot}, 0},
        .bloom = {"bloom", bloom_comp, {frame_slot, source_slot}, {filter_out_slot}, 0},
        .display = {"display",
                    display_comp,
                    {frame_slot, picture_slot, source_slot, exposure_slot},
                    {display_slot},
                    0},
    };
}

}  // namespace karst::gpu
