// The table of passes: each one's shaders, and the features that it is compiled anew for.
#include "gpu/frame/passes.h"

#include "gpu/raster/smooth_mesher.h"
#include "gpu/shaders/frame_data.h"
#include "gpu/shaders/slots.h"
#include "gpu/spirv/accumulate.comp.h"
#include "gpu/spirv/ambient.comp.h"
#include "gpu/spirv/bloom.comp.h"
#include "gpu/spirv/blur.comp.h"
#include "gpu/spirv/bounce.comp.h"
#include "gpu/spirv/cache_queue.comp.h"
#include "gpu/spirv/cache_store.comp.h"
#include "gpu/spirv/canvas.frag.h"
#include "gpu/spirv/canvas.vert.h"
#include "gpu/spirv/compose.comp.h"
#include "gpu/spirv/cubes.frag.h"
#include "gpu/spirv/cubes.vert.h"
#include "gpu/spirv/display.comp.h"
#include "gpu/spirv/fog.comp.h"
#include "gpu/spirv/fog_blur.comp.h"
#include "gpu/spirv/foliage.frag.h"
#include "gpu/spirv/foliage.vert.h"
#include "gpu/spirv/gather.comp.h"
#include "gpu/spirv/glare.comp.h"
#include "gpu/spirv/lamps.comp.h"
#include "gpu/spirv/mesh_compose.comp.h"
#include "gpu/spirv/mesh_layer.comp.h"
#include "gpu/spirv/mesh_surfaces.comp.h"
#include "gpu/spirv/meter.comp.h"
#include "gpu/spirv/occlusion.comp.h"
#include "gpu/spirv/outlines.comp.h"
#include "gpu/spirv/plant.comp.h"
#include "gpu/spirv/point_flood.comp.h"
#include "gpu/spirv/point_light.comp.h"
#include "gpu/spirv/puffs.frag.h"
#include "gpu/spirv/puffs.vert.h"
#include "gpu/spirv/quad_shadows.frag.h"
#include "gpu/spirv/quad_shadows.vert.h"
#include "gpu/spirv/quads.frag.h"
#include "gpu/spirv/quads.vert.h"
#include "gpu/spirv/reference.comp.h"
#include "gpu/spirv/reflect.comp.h"
#include "gpu/spirv/reflect_sun.comp.h"
#include "gpu/spirv/reproject.comp.h"
#include "gpu/spirv/resolve.comp.h"
#include "gpu/spirv/smooth.frag.h"
#include "gpu/spirv/smooth.vert.h"
#include "gpu/spirv/smooth_shadows.frag.h"
#include "gpu/spirv/smooth_shadows.vert.h"
#include "gpu/spirv/soften.comp.h"
#include "gpu/spirv/sun.comp.h"
#include "gpu/spirv/surfaces.comp.h"
#include "gpu/spirv/validate_history.comp.h"

namespace karst::gpu {
namespace {

using Attachments = std::vector<Pass::Attachment>;

constexpr int mirror_features = glass_feature | metal_feature;
constexpr int shadow_features = models_feature | mirror_features | deep_trees_feature | shapes_feature |
                                patterns_feature | sky_detail_feature | smooth_feature | wet_feature |
                                faces_feature | joined_feature;
constexpr int lamp_light_features = lamps_feature | panorama_feature;
constexpr int light_features = shadow_features | lamp_light_features;
constexpr int outline_features =
    (shadow_features & ~(mirror_features | sky_detail_feature | joined_feature)) | fog_feature |
    foliage_feature | glow_feature;
/// Those that change which pixels share a plane, and what light the filters hold.
constexpr int filter_features = models_feature | smooth_feature | lamp_light_features;
constexpr int air_features = fog_feature | panorama_feature | sky_detail_feature;
constexpr int surface_features = ripples_feature | backlight_feature | glow_feature;
constexpr int mesh_light_features = models_feature | mirror_features | air_features | surface_features;

constexpr Pass::Attachment depth_target{depth_slot, VK_FORMAT_D32_SFLOAT};

Pass::Attachment in_halves(int slot) {
    return {slot, VK_FORMAT_R16G16B16A16_SFLOAT};
}

Attachments mesh_targets(int attributes, int distances) {
    return {
        {attributes, VK_FORMAT_R32G32B32A32_UINT}, {distances, VK_FORMAT_R32G32B32A32_UINT}, depth_target};
}

RayPass ray_pass(std::string_view name, std::string_view queued_name, Spirv shader, int features,
                 int queues_for) {
    return {{name, shader, features, opaque_variant},
            {queued_name, shader, features, queued_variant},
            queues_for};
}

Pass mesh_pass(std::string_view name, Spirv vertex, Spirv fragment, Attachments targets, int variant) {
    return {name,
            vertex,
            models_feature | patterns_feature | faces_feature,
            variant,
            fragment,
            std::move(targets),
            (variant & peel_variant) != 0 ? Topology::triangles : Topology::front_faces};
}

Passes make_passes() {
    const Attachments shadows{{shadows_slot, VK_FORMAT_D32_SFLOAT}};
    const Attachments solid = mesh_targets(solid_attributes_slot, solid_distances_slot);
    const Attachments clear = mesh_targets(layer_attributes_slot, layer_distances_slot);
    return {
        .plant = {"plant", plant_comp, deep_trees_feature | shapes_feature | smooth_feature},
        .foliage = {"foliage",
                    foliage_vert,
                    patterns_feature | deep_trees_feature | faces_feature,
                    0,
                    foliage_frag,
                    {{blades_slot, VK_FORMAT_R32G32B32A32_SFLOAT},
                     in_halves(blade_colors_slot),
                     depth_target}},
        .occlusion = {"occlusion", occlusion_comp},
        .resolve = {"resolve", resolve_comp, models_feature | overlay_feature},

        .surfaces =
            ray_pass("surfaces", "surfaces+", surfaces_comp,
                     shadow_features | air_features | surface_features | foliage_feature, mirror_features),
        .outlines = ray_pass("outlines", "outlines+", outlines_comp, outline_features, lamps_feature),
        .sun = ray_pass("sun", "sun+", sun_comp, shadow_features | backlight_feature, glass_feature),
        .bounce = ray_pass("bounce", "bounce+", bounce_comp, light_features, mirror_features),
        .lamps = ray_pass("lamps", "lamps+", lamps_comp, light_features, lamp_light_features),
        .fog = ray_pass("fog", "fog+", fog_comp, light_features | fog_feature, glass_feature),
        .reproject = {"reproject", reproject_comp, filter_features},
        .soften = {"soften", soften_comp, models_feature | smooth_feature},
        .fog_blur = {"fog", fog_blur_comp},
        .reflect = {"reflect", reflect_comp, light_features | fog_feature | glow_feature},
        .reflect_sun = {"reflect", reflect_sun_comp, shadow_features},
        .cache_queue = {"cache_queue", cache_queue_comp, mirror_features},
        .gather = {"cache_trace", gather_comp, light_features},
        .cache_store = {"cache_store", cache_store_comp},
        .accumulate = {"accumulate", accumulate_comp, filter_features},
        .validate_history = {"judge", validate_history_comp, lamp_light_features},
        .blur = {"blur", blur_comp, filter_features},
        .compose = {"compose", compose_comp, mirror_features | fog_feature | lamp_light_features},

        .ambient = {"ambient", ambient_comp, panorama_feature | sky_detail_feature},
        .quad_shadows = mesh_pass("shadows", quad_shadows_vert, quad_shadows_frag, shadows, 0),
        .smooth_shadows = mesh_pass("shadows", smooth_shadows_vert, smooth_shadows_frag, shadows, 0),
        .cut_out_shadows =
            mesh_pass("shadows", quad_shadows_vert, quad_shadows_frag, shadows, cut_out_variant),
        .quads = mesh_pass("solids", quads_vert, quads_frag, solid, 0),
        .blended = mesh_pass("solids", smooth_vert, smooth_frag, solid, blend_variant),
        .smooth = mesh_pass("solids", smooth_vert, smooth_frag, solid, 0),
        .cut_outs = mesh_pass("solids", quads_vert, quads_frag, solid, cut_out_variant),
        .mesh_surfaces = {"surfaces", mesh_surfaces_comp, models_feature | glass_feature | foliage_feature},
        .clear_quads = mesh_pass("glass", quads_vert, quads_frag, clear, peel_variant),
        .liquids = mesh_pass("glass", smooth_vert, smooth_frag, clear, peel_variant),
        .layer = {"glass", mesh_layer_comp, mesh_light_features | faces_feature},
        .mesh_compose = {"compose", mesh_compose_comp, mesh_light_features},

        .point_light = {"points", point_light_comp},
        .point_flood = {"points", point_flood_comp, sky_detail_feature},
        .canvas = {"canvas",
                   canvas_vert,
                   0,
                   0,
                   canvas_frag,
                   {in_halves(overlay_motion_slot), in_halves(voxel_color_slot), depth_target},
                   Topology::triangles,
                   Merge::replace},
        .cubes = {"particles",
                  cubes_vert,
                  air_features,
                  0,
                  cubes_frag,
                  {in_halves(color_slot), in_halves(overlay_motion_slot), depth_target},
                  Topology::front_faces},
        .puffs = {"particles",
                  puffs_vert,
                  air_features,
                  0,
                  puffs_frag,
                  {in_halves(color_slot), depth_target},
                  Topology::strips,
                  Merge::blend},

        .reference = {"reference", reference_comp, light_features | fog_feature | surface_features},
        .meter = {"meter", meter_comp},
        .bloom = {"bloom", bloom_comp},
        .glare = {"bloom", glare_comp},
        .display = {"display", display_comp},
    };
}

}  // namespace

const Passes& passes() {
    static const Passes all = make_passes();
    return all;
}

std::vector<const Pass*> passes_for(RenderMethod method, int features) {
    const Passes& p = passes();
    std::vector<const Pass*> needed{&p.meter, &p.bloom, &p.glare, &p.display};
    const auto add = [&](std::initializer_list<const Pass*> more, int with = 0) {
        if (with == 0 || (features & with) != 0) needed.insert(needed.end(), more);
    };
    const auto add_rays = [&](const RayPass& pass, int with = 0) {
        add({&pass.opaque}, with);
        if ((features & pass.queues_for) != 0) add({&pass.queued}, with);
    };
    if (method == RenderMethod::path) {
        add({&p.reference});
        return needed;
    }
    add({&p.occlusion, &p.resolve});
    add({&p.plant, &p.foliage}, foliage_feature);
    add({&p.canvas, &p.cubes, &p.puffs, method == RenderMethod::meshes ? &p.point_flood : &p.point_light},
        overlay_feature);
    if (method == RenderMethod::meshes) {
        add({&SmoothMesher::pass, &p.ambient, &p.quad_shadows, &p.smooth_shadows, &p.cut_out_shadows,
             &p.quads, &p.blended, &p.smooth, &p.cut_outs, &p.mesh_surfaces, &p.clear_quads, &p.liquids,
             &p.layer, &p.mesh_compose});
        return needed;
    }
    add({&p.reproject, &p.soften, &p.cache_queue, &p.cache_store, &p.accumulate, &p.validate_history, &p.blur,
         &p.compose});
    add_rays(p.sun);
    add({&p.fog_blur}, fog_feature);
    add_rays(p.fog, fog_feature);
    add_rays(p.outlines, lamps_feature);
    add_rays(p.lamps, lamp_light_features);
    add_rays(p.surfaces);
    add_rays(p.bounce);
    add({&p.reflect_sun, &p.reflect}, mirror_features);
    add({&p.gather});
    return needed;
}

}  // namespace karst::gpu
