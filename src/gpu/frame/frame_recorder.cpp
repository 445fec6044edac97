// The order of a frame's passes. `record` binds the resources, draws by one of three methods (traced, meshes,
// or the reference path tracer), and ends with exposure, bloom and tone mapping. A new pass is run from here,
// once "passes.cpp" declares it.
#include "gpu/frame/frame_recorder.h"

#include "gpu/shaders/slots.h"

namespace karst::gpu {
namespace {

constexpr double least_meadow = 24, largest_meadow = 128;
/// The meadow is planted again when the eye has moved this share of its radius, over which tufts have faded.
constexpr double meadow_slack = 0.1;

template <class T>
void upload_value(Commands& commands, const SharedBuffer& buffer, const T& value) {
    commands.upload(buffer, 0, std::as_bytes(std::span(&value, 1)));
}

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
      constants_(make_buffer(context, sizeof(FrameData), Buffer::Kind::storage)),
      queue_head_(make_buffer(context, sizeof(glm::ivec4), Buffer::Kind::storage)),
      validation_(make_buffer(context, sizeof(glm::ivec4), Buffer::Kind::storage)),
      tuft_draw_(make_buffer(context, sizeof(glm::ivec4), Buffer::Kind::storage)) {}

void FrameRecorder::prepare_meadow(Commands& commands, const Frame& frame, const Preset& preset,
                                   bool new_trees, FrameData& data) {
    const double voxel_size = frame.scene.voxel_size;
    const double radius = (features_ & foliage_feature) != 0
                              ? std::clamp(preset.meadow_metres / voxel_size, least_meadow, largest_meadow)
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
    upload_value(commands, tuft_draw_, VkDrawIndirectCommand{.vertexCount = 4});
}

bool FrameRecorder::prepare(Commands& commands, const Frame& frame, const RenderSettings& settings,
                            int features, bool new_trees, FrameData& data) {
    const bool real_time = settings.method != RenderMethod::path;
    const Preset& preset = preset_of(settings.quality);
    features_ = real_time && settings.foliage ? features : features & ~foliage_feature;
    const glm::ivec2 output(settings.size.width, settings.size.height);
    const glm::ivec2 size =
        real_time ? glm::ivec2(glm::ceil(glm::vec2(output) * settings.scale)) : glm::ivec2(1);
    const Targets::Layout layout{output,
                                 size,
                                 preset.light_step,
                                 (features & (glass_feature | metal_feature)) != 0,
                                 (features_ & foliage_feature) != 0,
                                 settings.method == RenderMethod::meshes ? preset.cascade_side : 0};
    const bool renews = output != targets_.layout().output_size;
    if (layout != targets_.layout()) targets_.lay_out(commands, layout);
    if (!exposure_) {
        exposure_ =
            std::make_shared<Texture>(commands.context(), Texture::Shape{VK_FORMAT_R32_SFLOAT, {1, 1}});
        commands.clear(exposure_);
        upload_value(commands, validation_, glm::ivec4(0));
    }
    prepare_meadow(commands, frame, preset, new_trees, data);

    data.output_size = output;
    data.size = real_time ? targets_.layout().size : output;
    data.light_step = preset.light_step;
    data.mirror_row = targets_.light_size().y;
    data.cache_shift = targets_.cache_shift();
    data.light_steps = real_time ? preset.light_steps : view_steps;
    data.occlusion_strength = preset.occlusion_strength;
    data.far_distance = preset.far_distance;
    data.transparent = settings.transparent ? 1 : 0;
    data.exposure = frame.scene.exposure + frame.exposure;
    data.bloom = real_time && settings.view != DebugView::none ? 0 : settings.bloom;
    show_terms(real_time ? settings.view : DebugView::none, data);
    return renews;
}

SharedTexture FrameRecorder::filter(const Pass& pass, std::array<SharedTexture, 2> images, int levels) {
    for (int level = 0; level < levels; ++level) {
        runner_.bind(filter_in_slot, images[0]);
        runner_.bind(filter_out_slot, images[1]);
        runner_.run(pass, targets_.layout().size, glm::ivec4(1 << level));
        images[0].swap(images[1]);
    }
    return images[0];
}

void FrameRecorder::find_light(const Preset& preset) {
    const Targets& targets = targets_;
    const glm::ivec2 size = targets.layout().size;
    runner_.bind(filter_out_slot, targets.sunlight[0]);
    runner_.run(passes_.sun, size);
    runner_.bind(sunlight_slot, filter(passes_.soften, targets.sunlight, preset.softening_levels));
    runner_.run(passes_.bounce, targets.light_size());
    if ((features_ & (lamps_feature | panorama_feature)) != 0)
        runner_.run(passes_.lamps, targets.light_size());
    if (targets.layout().mirrors) runner_.run(passes_.reflect, size);
    runner_.run(passes_.cache_queue, targets[hit_light_slot]->shape().size);
    runner_.run_indirect(passes_.cache_trace, queue_head_slot);
    runner_.run_indirect(passes_.cache_store, queue_head_slot);
}

void FrameRecorder::draw_foliage(const FrameData& data) {
    if (replants_) runner_.run(passes_.plant, glm::ivec2(2 * data.meadow_radius + 1));
    if (targets_.layout().foliage) runner_.run_indirect(passes_.foliage, tuft_draw_slot);
}

void FrameRecorder::draw_meshes(Commands& commands, const MeshRenderer& mesh_renderer, const Preset& preset,
                                const FrameData& data) {
    draw_foliage(data);
    runner_.bind(source_slot, targets_[medium_slot], unfiltered_.get());
    runner_.bind(shadows_slot, targets_[shadows_slot], unfiltered_.get());
    mesh_renderer.draw_solids(commands, runner_, preset, data);
    runner_.run(passes_.occlusion, data.size);
    mesh_renderer.draw_glass_and_compose(commands, runner_, preset, data);
    runner_.run(passes_.resolve, data.output_size);
}

void FrameRecorder::draw_traced(const Preset& preset, const FrameData& data) {
    const Targets& targets = targets_;
    draw_foliage(data);
    runner_.run(passes_.surfaces, data.size);
    find_light(preset);
    runner_.run(passes_.occlusion, data.size);
    runner_.bind(filter_out_slot, targets.blurred[0]);
    runner_.run(passes_.accumulate, data.size);
    if (data.validates_history != 0) {
        runner_.run(passes_.probe, glm::ivec2(probes_across));
        runner_.run(passes_.validate_history, glm::ivec2(group_side));
    }
    runner_.bind(filter_in_slot, filter(passes_.blur, targets.blurred, preset.blur_levels));
    if ((features_ & fog_feature) != 0) runner_.run(passes_.fog, targets[fog_light_slot]->shape().size);
    runner_.bind(source_slot, targets[fog_light_slot], sampler_.get());
    runner_.run(passes_.compose, data.size);
    runner_.run(passes_.resolve, data.output_size);
}

void FrameRecorder::finish(const RenderSettings& settings) {
    const Targets& targets = targets_;
    runner_.run(passes_.meter, glm::ivec2(group_side));
    const auto spread = [&](const SharedTexture& from, const SharedTexture& to, bool upwards) {
        runner_.bind(source_slot, from, sampler_.get());
        runner_.bind(filter_out_slot, to);
        runner_.run(passes_.bloom, to->shape().size, glm::ivec4(upwards ? 1 : 0));
    };
    const int levels = settings.bloom > 0 ? static_cast<int>(targets.bloom.size()) : 0;
    for (int i = 0; i < levels; ++i)
        spread(i == 0 ? targets[picture_slot] : targets.bloom[i - 1], targets.bloom[i], false);
    for (int i = levels - 1; i > 0; --i) spread(targets.bloom[i], targets.bloom[i - 1], true);
    runner_.bind(source_slot, targets.bloom[0], sampler_.get());
    runner_.run(passes_.display, targets.layout().output_size);
}

void FrameRecorder::record(Commands& commands, const SceneStore& scene, const MeshRenderer* mesh_renderer,
                           const RenderSettings& settings, const FrameData& data) {
    const bool real_time = settings.method != RenderMethod::path;
    upload_value(commands, constants_, data);
    upload_value(commands, queue_head_, glm::ivec4(0, 1, 1, 0));
    commands.barrier();
    commands.copy(validation_, constants_, sizeof(int), offsetof(FrameData, stale_index));
    commands.lap("upload");
    if (real_time) targets_.swap_history();
    targets_.bind(runner_, sampler_.get());
    scene.bind(runner_);
    runner_.bind(frame_slot, constants_);
    runner_.bind(queue_head_slot, queue_head_);
    runner_.bind(validation_slot, validation_);
    runner_.bind(tufts_slot, tufts_);
    runner_.bind(tuft_draw_slot, tuft_draw_);
    runner_.bind(exposure_slot, exposure_);
    runner_.begin(commands, features_, settings.exact_times);
    if (mesh_renderer != nullptr) {
        draw_meshes(commands, *mesh_renderer, preset_of(settings.quality), data);
    } else if (real_time) {
        draw_traced(preset_of(settings.quality), data);
    } else {
        runner_.run(passes_.reference, data.output_size);
    }
    finish(settings);
}

}  // namespace karst::gpu
