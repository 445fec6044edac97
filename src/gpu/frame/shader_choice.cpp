// A frame is drawn with the features that the scene has had so far, if their pipelines are ready, and
// otherwise with the last set that was. A second set, with what a game is likely to add next, is compiled in
// spare time.
#include "gpu/frame/shader_choice.h"

#include "gpu/frame/passes.h"
#include "gpu/shaders/frame_data.h"

namespace karst::gpu {
namespace {

constexpr int likely_features = models_feature | lamps_feature;

}  // namespace

std::optional<int> ShaderChoice::choose(const Context& context, RenderMethod method, int needed,
                                        ShaderWait wait) {
    using Urgency = Pipelines::Urgency;
    Pipelines& pipelines = context.pipelines();
    const auto lacking = [&](int features, Urgency urgency) {
        return pipelines.request(passes_for(method, features), features, urgency);
    };
    const bool interactive = wait != ShaderWait::always;
    const bool compiles_ahead = interactive && !context.chosen().compiles_late;
    wanted_ |= needed;
    // Without another feature, glass is opaque, or a shape or a wet voxel is a cube, for a moment. Without
    // this one, shaders would misread the trees, as they would smooth ones.
    if (interactive) wanted_ |= deep_trees_feature;
    // No worker can do the compiling that such a driver leaves for a frame, so the first frame gets it over
    // with.
    if (interactive && !compiles_ahead) wanted_ |= likely_features;

    // A feature that none of the method's shaders has would only restart the path tracer.
    const int mask = method == RenderMethod::path ? passes().reference.features : ~0;
    const int wanted = wanted_ & mask;
    const auto spare_for = [&](int features) {
        return (features | likely_features | overlay_feature) & mask;
    };
    const auto last = ready_.find(method);
    const std::optional<int> last_good = last != ready_.end() ? std::optional(last->second) : std::nullopt;
    awaited_ = 0;
    if (last_good && (wanted & ~*last_good) == 0) return last_good;
    const bool has_spare = compiles_ahead && last_good && lacking(spare_for(*last_good), Urgency::later) == 0;
    if (has_spare && (wanted & ~spare_for(*last_good)) == 0) {
        wanted_ |= spare_for(*last_good);
        return ready_[method] = spare_for(*last_good);
    }

    awaited_ = lacking(wanted, Urgency::now);
    const bool is_safe = last_good && (needed & (deep_trees_feature | smooth_feature) & ~*last_good) == 0;
    if (awaited_ > 0 && (!interactive || (!is_safe && wait == ShaderWait::first_frame))) {
        for (const Pass* const pass : passes_for(method, wanted))
            static_cast<void>(pipelines.get(*pass, wanted));
        awaited_ = 0;
    }
    if (awaited_ > 0) return is_safe ? last_good : std::nullopt;
    if (compiles_ahead) lacking(spare_for(wanted), Urgency::later);
    return ready_[method] = wanted;
}

}  // namespace karst::gpu
