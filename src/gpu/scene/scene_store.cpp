// Brings the device's copy of the scene up to date for a frame, through one store each for trees, materials,
// models, lamps and sky. Shaders work in floats, so positions count from an anchor, which is a voxel near the
// eye.
#include "gpu/scene/scene_store.h"

#include "gpu/shaders/slots.h"
#include "render/shading/sampling.h"

namespace karst::gpu {
namespace {

/// The anchor stays until the eye is this far from it, since the tables of models and lamps count from it.
constexpr double anchor_slack = 256;
/// How much the light is taken to change when awaited chunks arrive, on the scale of `SceneChanges::light`.
constexpr float change_by_streaming = 0.02f;

/// The budget for ray trees in the mesh method. Only foliage needs them there, and it grows near the eye.
constexpr std::size_t trees_beside_meshes = 8 << 20;

/// The voxel from which this frame's positions count: one near the eye, or the nearest within the scene's
/// bounds.
ivec3 anchor_for(const Frame& frame, ivec3 last) {
    const Box bounds = frame.voxels.bounds();
    const glm::dvec3 wanted =
        glm::clamp(frame.camera.eye, glm::dvec3(bounds.min.vec()), glm::dvec3(bounds.max.vec()));
    return glm::distance(wanted, glm::dvec3(last)) > anchor_slack ? ivec3(wanted) : last;
}

Tree anchored(Tree tree, ivec3 anchor) {
    tree.origin =
        glm::clamp(glm::dvec3(tree.origin) - glm::dvec3(anchor), -1.0 * world_limit, 1.0 * world_limit);
    return tree;
}

/// Whether some ray upwards from the eye finds the sky through chunks that have all arrived.
bool is_surely_outdoors(const Frame& frame) {
    constexpr int probes = 16;
    const Snapshot known = frame.voxels.for_light();
    for (int i = 0; i < probes; ++i) {
        const glm::vec3 up =
            shading::cosine_direction(glm::fract(static_cast<float>(i) * glm::vec2(1.0f / probes, 0.618f)));
        if (!known.occluded({frame.camera.eye, {up.x, up.z, up.y}})) return true;
    }
    return false;
}

}  // namespace

SceneStore::SceneStore(const Context& context)
    : tiles_(make_sampler(context, Sampling::tiles)),
      around_(make_sampler(context, Sampling::panorama)),
      tables_(make_sampler(context, Sampling::tables)) {}

SceneChanges SceneStore::update(Commands& commands, const Frame& frame, const RenderSettings& settings,
                                FrameData& data) {
    const bool meshed = settings.method == RenderMethod::meshes;
    const Snapshot voxels = meshed ? frame.voxels : frame.voxels.smoothed();
    const Lighting& lighting = frame.lighting ? *frame.lighting : frame.scene.lighting;
    const ivec3 old_anchor = std::exchange(data.anchor, anchor_for(frame, data.anchor));
    const VoxelPos anchor = VoxelPos::from(data.anchor);
    data.anchor_step = glm::dvec3(data.anchor) - glm::dvec3(old_anchor);

    OpticsTable made(frame.scene.materials, frame.scene.textures, voxels, optics_ ? &*optics_ : nullptr);
    const OpticsTable& optics = optics_.emplace(std::move(made));
    const bool had_gaps = trees_.has_gaps();
    RenderSettings limits = settings;
    if (meshed) limits.tree_bytes = std::min(settings.tree_bytes, trees_beside_meshes);
    const bool new_trees = trees_.update(commands, voxels, optics, frame.camera.eye, limits);
    const bool new_materials =
        materials_.update(commands, optics, voxels.model_count(), frame.scene.textures);
    const bool stale = new_materials || data.anchor != old_anchor;
    parts_.update(commands, voxels, last_, trees_, optics, anchor, stale || new_trees);
    const Snapshot& shining = meshed ? nothing_ : voxels;
    lamps_.update(commands, shining, std::exchange(last_shining_, shining), optics, anchor, stale);
    const double seconds = settings.method == RenderMethod::path ? 0 : frame.seconds;
    const float light = std::max(
        {sky_.update(commands, lighting, seconds, data), new_trees && had_gaps ? change_by_streaming : 0});
    last_ = voxels;

    data.light_tree = anchored(trees_.tree_for_light(), data.anchor);
    // Indoors, the camera too must not see through a wall that has yet to arrive.
    const bool sees_past_gaps = trees_.has_gaps() && is_surely_outdoors(frame);
    data.view_tree =
        sees_past_gaps ? anchored(trees_.tree_of(accel_of(voxels)), data.anchor) : data.light_tree;
    data.first_part = parts_.first_part();
    data.terrain_materials = static_cast<int>(frame.scene.materials.size());
    data.atlas_shift = materials_.atlas().shift();
    data.lamp_count = lamps_.lamp_count();
    features_ = materials_.features() | (voxels.model_count() > 0 ? models_feature : 0) |
                (data.lamp_count > 0 ? lamps_feature : 0) | (voxels.is_smooth() ? smooth_feature : 0) |
                (trees_.has_deep_trees() ? deep_trees_feature : 0) |
                (trees_.has_wet_trees() && !meshed ? wet_feature : 0) | sky_.features();
    const bool windy = lighting.clouds.cover > 0 && lighting.clouds.wind != glm::vec2(0);
    const bool drifts = seconds > 0 && (windy || (features_ & ripples_feature) != 0);
    return {new_trees, parts_.changed(), new_materials, trees_.changes(), light, drifts};
}

void SceneStore::bind(PassRunner& runner) const {
    runner.bind(trees_slot, trees_.buffer());
    runner.bind(materials_slot, materials_.buffer());
    runner.bind(parts_slot, parts_.buffer());
    runner.bind(lamps_slot, lamps_.buffer());
    runner.bind(atlas_slot, materials_.atlas().texture(), tiles_.get());
    runner.bind(panorama_slot, sky_.panorama(), around_.get());
    runner.bind(air_slot, sky_.air(), tables_.get());
    runner.bind(noise_slot, sky_.noise(), tables_.get());
}

void SceneStore::report(RenderStats& stats) const {
    trees_.report(stats);
    stats.lamps = lamps_.lamp_count();
}

}  // namespace karst::gpu
