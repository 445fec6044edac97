// The order of a frame's passes, by one of three methods: traced, meshes, or the reference path tracer. A new
// pass is run from here, once "passes.cpp" declares it. The runner lets those overlap that can.
#include "gpu/frame/frame_recorder.h"

#include <bit>

#include "gpu/shaders/slots.h"

namespace karst::gpu {
namespace {

constexpr double least_meadow = 24, largest_meadow = 128;
/// The meadow is planted again when the eye has moved this share of its radius, over which tufts have faded.
constexpr double meadow_slack = 0.1;

void show_terms(DebugView view, FrameData& data) {
    static_assert(static_cast<int>(DebugView::levels) == levels_view &&
                  static_cast<int>(DebugView::history) == history_view);
    const auto gain = [&](DebugView term) { return view < DebugView::sun || view == term ? 1.0f : 0.0f; };
    data.view = static_cast<int>(view);
    data.sun_gain = gain(DebugView::sun);
    data.lamp_gain = gain(DebugView::emitters);
    data.bounce_gain = gain(DebugView::bounces);
    data.mirror_gain = gain(DebugView::reflections);
}

}  // namespace

FrameRecorder::FrameRecorder(const Context& context)
    : sampler_(make_sampler(context, Sampling::screen)),
      unfiltered_(make_sampler(context, Sampling::texels)),
      constants_(make_buffer(context, sizeof(FrameData), Buffer::Kind::uniform)),
      validation_(make_buffer(context, sizeof(glm::ivec4), Buffer::Kind::storage)),
      tuft_draw_(make_buffer(context, sizeof(glm::ivec4), Buffer::Kind::storage)) {}

void FrameRecorder::prepare_meadow(Commands& commands, const Frame& frame, const RenderSettings& settings,
                                   bool new_trees, FrameData& data) {
    const double voxel_size = frame.scene.voxel_size;
    const bool grows =
        settings.foliage && settings.method != RenderMethod::path && (features_ & foliage_feature) != 0;
    const double radius = grows ? std::clamp(preset_of(settings.quality).meadow_metres / voxel_size,
                                             least_meadow, largest_meadow)
                                : 0;
    const glm::dvec3 eye = glm::clamp(frame.camera.eye, -1.0 * world_limit, 1.0 * world_limit);
    replants_ = radius > 0 && (new_trees || static_cast<int>(radius) != data.meadow_radius ||
                               static_cast<float>(voxel_size) != data.voxel_size ||
                               glm::distance(eye, glm::dvec3(data.meadow_center)) > meadow_slack * radius);
    data.meadow_radius = static_cast<int>(radius);
    data.voxel_size = static_cast<float>(voxel_size);
    if (!replants_) return;
    data.meadow_center = eye;
    if (!tufts_)
        tufts_ = make_buffer(commands.context(), max_tufts * sizeof(glm::ivec4), Buffer::Kind::storage);
    commands.upload_value(tuft_draw_, VkDrawIndirectCommand{.vertexCount = 4});
}

bool FrameRecorder::prepare(Commands& commands, const Frame& frame, const RenderSettings& settings,
                            int features, bool new_trees, FrameData& data) {
    const bool real_time = settings.method != RenderMethod::path;
    const Preset& preset = preset_of(settings.quality);
    const bool new_shaders = std::exchange(features_, features) != features;
    const Targets::Layout layout = Targets::Layout::of(settings, features);
    // The path tracer's mean must not mix what two sets of shaders have seen.
    const bool renews = layout.output_size != targets_.layout().output_size || (new_shaders && !real_time);
    if (layout != targets_.layout()) targets_.lay_out(commands, layout);
    data.exposure = frame.scene.exposure + frame.exposure;
    if (!exposure_) {
        exposure_ = std::make_shared<Texture>(
            commands.context(), Texture::Shape{VK_FORMAT_R32G32B32A32_SFLOAT,
                                               {1, 1},
                                               VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT});
        commands.clear(exposure_);
        const std::array<float, 4> unadapted{std::exp2(data.exposure)};
        commands.upload(exposure_, 0, std::as_bytes(std::span(unadapted)));
        commands.upload_value(validation_, glm::ivec4(0));
        commands.barrier();
    }
    prepare_meadow(commands, frame, settings, new_trees || new_shaders, data);

    data.output_size = layout.output_size;
    data.size = real_time ? layout.size : layout.output_size;
    data.light_step = preset.light_step;
    data.mirror_row = layout.light_size().y;
    data.cache_shift = layout.cache_shift();
    data.light_steps = real_time ? preset.light_steps : view_steps;
    data.occlusion_strength = preset.occlusion_strength;
    data.far_distance = preset.far_distance;
    data.transparent = settings.transparent ? 1 : 0;
    const Finish& look = frame.scene.finish;
    data.bloom = real_time && settings.view != DebugView::none ? 0 : settings.bloom.value_or(look.bloom);
    data.vignette = look.vignette;
    data.contrast = look.contrast;
    data.tone_curve = static_cast<int>(look.curve);
    show_terms(real_time ? settings.view : DebugView::none, data);
    return renews;
}

void FrameRecorder::begin(Commands& commands, const SceneStore& scene, const Overlay& overlay,
                          const RenderSettings& settings, const FrameData& data) {
    // One field comes from the device itself, and the rest is uploaded around it.
    constexpr std::size_t stale = offsetof(FrameData, stale_index);
    constexpr std::size_t rest = stale + sizeof(data.stale_index);
    const auto bytes = std::as_bytes(std::span(&data, 1));
    commands.upload(constants_, 0, bytes.first(stale));
    commands.copy(validation_, constants_, sizeof(data.stale_index), stale);
    commands.upload(constants_, rest, bytes.subspan(rest));
    if (settings.method != RenderMethod::path) targets_.begin_frame(commands);
    // Otherwise fog that comes back would start with the light of where it was last seen.
    if ((features_ & fog_feature) != 0 && data.fog_distance == 0) commands.clear(targets_[fog_light_slot]);
    commands.lap("upload");
    runner_ = {};  // What only an earlier frame bound is let go.
    targets_.bind(runner_, sampler_.get());
    scene.bind(runner_);
    overlay.bind(runner_);
    runner_.bind(frame_slot, constants_);
    runner_.bind(validation_slot, validation_);
    runner_.bind(tufts_slot, tufts_);
    runner_.bind(tuft_draw_slot, tuft_draw_);
    runner_.bind(exposure_slot, exposure_);
    runner_.begin(commands, features_, settings.exact_times);
}

void FrameRecorder::draw_foliage(const FrameData& data) {
    if (replants_) runner_.run(passes().plant, glm::ivec2(2 * data.meadow_radius + 1));
    if (data.meadow_radius > 0) runner_.run_indirect(passes().foliage, tuft_draw_slot);
}

void FrameRecorder::cast_rays(const RayPass& pass, Targets::Queue queue, glm::ivec2 size) {
    runner_.bind(queue_slot, targets_[queue]);
    runner_.run(pass.opaque, size);
    if ((features_ & pass.queues_for) != 0) runner_.run_indirect(pass.queued, queue_slot);
}

void FrameRecorder::find_surfaces(const FrameData& data) {
    draw_foliage(data);
    cast_rays(passes().surfaces, Targets::Queue::surfaces, data.size);
    // Debug views put other things in the image of emission, and a clear picture would need its alpha
    // measured too.
    if ((features_ & lamps_feature) != 0 && data.view == 0 && data.transparent == 0)
        cast_rays(passes().outlines, Targets::Queue::outlines,
                  data.lamp_count > 0 ? data.size : glm::ivec2(1));
    runner_.run(passes().reproject, data.size);
}

void FrameRecorder::find_direct_light(const Preset& preset, const FrameData& data) {
    std::array sunlight{targets_[Targets::sun_a], targets_[Targets::sun_b]};
    if (preset.softening_levels % 2 != 0) sunlight[0].swap(sunlight[1]);
    runner_.bind(filter_out_slot, sunlight[0]);
    cast_rays(passes().sun, Targets::Queue::sun, data.size);
    for (int level = 0; level < preset.softening_levels; ++level) {
        runner_.bind(filter_in_slot, sunlight.at(level % 2));
        runner_.bind(filter_out_slot, sunlight.at(1 - level % 2));
        runner_.run(passes().soften, data.size, glm::ivec4(1 << level));
    }
    // With nothing to aim at it still runs for one pixel, which has lavapipe compile it before the first
    // lamp.
    const bool aims = data.lamp_count > 0 || data.has_panorama != 0;
    if ((features_ & (lamps_feature | panorama_feature)) != 0)
        cast_rays(passes().lamps, Targets::Queue::lamps,
                  aims ? targets_.layout().light_size() : glm::ivec2(1));
    if ((features_ & fog_feature) == 0 || data.fog_distance == 0) return;
    cast_rays(passes().fog, Targets::Queue::fog, targets_.layout().fog_texels());
    runner_.run(passes().fog_blur, (data.size + 1) / 2);
}

void FrameRecorder::refresh_cache(const Overlay& overlay, const FrameData& data) {
    const auto gather_into = [&](int light, int sun) {
        runner_.bind(fresh_light_slot, targets_[light]);
        runner_.bind(fresh_sun_slot, targets_[sun]);
    };
    runner_.bind(queue_slot, targets_[Targets::Queue::cache]);
    runner_.run(passes().cache_queue, targets_[hit_light_slot]->shape().size);
    runner_.run_indirect(passes().gather, queue_slot, glm::ivec4(cache_job));
    // The other two jobs come before the cache is written, so that all three overlap.
    gather_into(Targets::probe_light, Targets::probe_sun);
    if (data.validates_history != 0)
        runner_.run(passes().gather, in_a_row(probes_across * probes_across), glm::ivec4(probe_job), "probe");
    overlay.trace_light(runner_, data);
    gather_into(fresh_light_slot, fresh_sun_slot);
    runner_.run_indirect(passes().cache_store, queue_slot);
}

void FrameRecorder::denoise(const Preset& preset, const FrameData& data) {
    const std::array narrow{targets_[Targets::blur_a], targets_[Targets::blur_b]};
    // "reproject.comp" was the last to need these.
    const std::array wide{targets_[old_positions_slot], targets_[old_lamp_mean_slot]};
    const auto bind = [&](int narrow_slot, int wide_slot, int level) {
        runner_.bind(narrow_slot, narrow.at(level % 2));
        runner_.bind(wide_slot, wide.at(level % 2));
    };
    runner_.run(passes().occlusion, data.size);
    bind(filter_out_slot, wide_filter_out_slot, 0);
    runner_.run(passes().accumulate, data.size);
    runner_.bind(fresh_light_slot, targets_[Targets::probe_light]);
    // It runs when it has nothing to do too, so that lavapipe compiles it in the first frame.
    runner_.run(passes().validate_history, glm::ivec2(group_side));
    for (int level = 0; level < preset.blur_levels; ++level) {
        bind(filter_in_slot, wide_filter_in_slot, level);
        bind(filter_out_slot, wide_filter_out_slot, level + 1);
        runner_.run(passes().blur, data.size, glm::ivec4(1 << level));
    }
    bind(filter_in_slot, wide_filter_in_slot, preset.blur_levels);
}

void FrameRecorder::draw_traced(const Overlay& overlay, const Preset& preset, const FrameData& data) {
    find_surfaces(data);
    find_direct_light(preset, data);
    cast_rays(passes().bounce, Targets::Queue::bounce, targets_.layout().light_size());
    if ((features_ & passes().surfaces.queues_for) != 0) {
        runner_.bind(queue_slot, targets_[Targets::Queue::surfaces]);
        runner_.run_indirect(passes().reflect, queue_slot);
        runner_.run_indirect(passes().reflect_sun, queue_slot);
    }
    refresh_cache(overlay, data);
    denoise(preset, data);
    runner_.run(passes().compose, data.size);
}

void FrameRecorder::draw_meshes(Commands& commands, const MeshRenderer& mesh_renderer, const Preset& preset,
                                const FrameData& data) {
    draw_foliage(data);
    runner_.bind(source_slot, targets_[medium_slot], unfiltered_.get());
    runner_.bind(shadows_slot, targets_[shadows_slot], unfiltered_.get());
    mesh_renderer.draw_solids(commands, runner_, preset, data);
    runner_.run(passes().occlusion, data.size);
    if (data.point_count > 0) runner_.run(passes().point_flood, in_a_row(data.point_count));
    mesh_renderer.draw_glass_and_compose(commands, runner_, preset, data);
}

void FrameRecorder::resolve(Commands& commands, const Overlay& overlay, const HostDrawing& host,
                            const FrameData& data) {
    if (data.has_overlay != 0) {
        runner_.bind(source_slot, targets_[motion_slot], unfiltered_.get());
        runner_.bind(color_copy_slot, targets_[Targets::sun_b], unfiltered_.get());
        overlay.draw(commands, runner_, host, data);
    }
    runner_.bind(source_slot, targets_[depth_slot], unfiltered_.get());
    runner_.run(passes().resolve, data.output_size);
}

int FrameRecorder::path_tiles() const {
    const glm::uvec2 tiles((targets_.layout().output_size + group_side - 1) / group_side);
    return static_cast<int>(std::bit_ceil(tiles.x * tiles.y));
}

void FrameRecorder::trace_paths(int first_tile, int count) {
    runner_.run(passes().reference, {count * group_side, 1}, {first_tile, path_tiles() - 1, 0, 0});
    runner_.flush();
}

/// Each even level is a half of the level before, and each odd one a quarter of that same level.
void FrameRecorder::spread_glare() {
    const int levels = targets_.layout().bloom_count();
    for (int level = 0; level < levels; ++level) {
        const SharedTexture& image = targets_[bloom_slot + level];
        runner_.bind(source_slot, targets_[level < 2 ? picture_slot : bloom_slot + level / 2 * 2 - 1],
                     sampler_.get());
        runner_.bind(filter_out_slot, image);
        runner_.run(passes().bloom, image->shape().size, glm::ivec4(1 + level % 2));
    }
    if (levels == 1) return;
    for (int level = 1; level < bloom_levels; ++level)
        runner_.bind(bloom_slot + level, targets_[bloom_slot + std::min(level, levels - 1)], sampler_.get());
    runner_.bind(filter_out_slot, targets_[bloom_slot]);
    runner_.run(passes().glare, targets_[bloom_slot]->shape().size);
}

void FrameRecorder::finish(const FrameData& data) {
    runner_.run(passes().meter, glm::ivec2(group_side));
    if (data.bloom > 0) spread_glare();
    runner_.bind(source_slot, targets_[bloom_slot], sampler_.get());
    runner_.run(passes().display, targets_.layout().output_size);
    runner_.flush();
}

}  // namespace karst::gpu
