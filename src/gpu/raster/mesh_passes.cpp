// The table of passes for the mesh method, laid out like "gpu/frame/passes.cpp".
#include "gpu/frame/passes.h"
#include "gpu/shaders/frame_data.h"
#include "gpu/shaders/slots.h"
#include "gpu/spirv/ambient.comp.h"
#include "gpu/spirv/mesh_compose.comp.h"
#include "gpu/spirv/mesh_layer.comp.h"
#include "gpu/spirv/mesh_surfaces.comp.h"
#include "gpu/spirv/quad_shadows.frag.h"
#include "gpu/spirv/quad_shadows.vert.h"
#include "gpu/spirv/quads.frag.h"
#include "gpu/spirv/quads.vert.h"
#include "gpu/spirv/smooth.frag.h"
#include "gpu/spirv/smooth.vert.h"
#include "gpu/spirv/smooth_shadows.frag.h"
#include "gpu/spirv/smooth_shadows.vert.h"

namespace karst::gpu {
namespace {

constexpr int lighting_features =
    models_feature | glass_feature | metal_feature | panorama_feature | fog_feature;

Pass drawing(std::string_view name, Spirv vertex, Spirv fragment, std::vector<int> targets, int variant) {
    return {.name = name,
            .shader = vertex,
            .reads = {frame_slot, materials_slot, parts_slot, atlas_slot, mesh_pool_slot, draws_slot,
                      source_slot},
            .writes = {},
            .features = models_feature | patterns_feature,
            .fragment = fragment,
            .targets = std::move(targets),
            .variant = variant,
            .topology = (variant & peel_variant) != 0 ? Topology::triangles : Topology::front_faces};
}

std::vector<int> and_lighting(std::vector<int> slots) {
    slots.insert(slots.end(),
                 {frame_slot, materials_slot, parts_slot, panorama_slot, probes_slot, shadows_slot});
    return slots;
}

}  // namespace

MeshPasses make_mesh_passes() {
    const std::vector solid{solid_attributes_slot, solid_distances_slot, mesh_depth_slot};
    const std::vector clear{layer_attributes_slot, layer_distances_slot, mesh_depth_slot};
    return {
        .ambient = {"ambient", ambient_comp, {frame_slot, panorama_slot}, {probes_slot}, panorama_feature},
        .quad_shadows = drawing("shadows", quad_shadows_vert, quad_shadows_frag, {shadows_slot}, 0),
        .smooth_shadows = drawing("shadows", smooth_shadows_vert, smooth_shadows_frag, {shadows_slot}, 0),
        .cut_out_shadows =
            drawing("shadows", quad_shadows_vert, quad_shadows_frag, {shadows_slot}, cut_out_variant),
        .quads = drawing("solids", quads_vert, quads_frag, solid, 0),
        .blended = drawing("solids", smooth_vert, smooth_frag, solid, blend_variant),
        .smooth = drawing("solids", smooth_vert, smooth_frag, solid, 0),
        .cut_outs = drawing("solids", quads_vert, quads_frag, solid, cut_out_variant),
        .surfaces = {"surfaces",
                     mesh_surfaces_comp,
                     {frame_slot, materials_slot, parts_slot, blades_slot, blade_colors_slot},
                     {solid_attributes_slot, solid_distances_slot, motion_slot, positions_slot,
                      view_directions_slot, moments_slot, emission_slot, through_slot, medium_slot},
                     models_feature | glass_feature | foliage_feature},
        .clear_quads = drawing("glass", quads_vert, quads_frag, clear, peel_variant),
        .liquids = drawing("glass", smooth_vert, smooth_frag, clear, peel_variant),
        .layer = {"glass",
                  mesh_layer_comp,
                  and_lighting({layer_attributes_slot, layer_distances_slot, motion_slot, old_picture_slot}),
                  {emission_slot, through_slot, medium_slot},
                  lighting_features},
        .compose = {"compose",
                    mesh_compose_comp,
                    and_lighting({solid_attributes_slot, solid_distances_slot, positions_slot, occlusion_slot,
                                  emission_slot, through_slot, medium_slot}),
                    {color_slot},
                    lighting_features},
    };
}

}  // namespace karst::gpu
