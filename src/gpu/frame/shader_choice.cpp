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
    // Shaders that lack any other feature only leave something out, but without this they would misread the
    // trees.
    if (interactive) wanted_ |= deep_trees_feature;
    // No worker can do the compiling that such a driver leaves for a frame, so the first frame gets it over
    // with.
    if (interactive && !compiles_ahead) wanted_ |= likely_features;

    const auto last = ready_.find(method);
    const std::optional<int> last_good = last != ready_.end() ? std::optional(last->second) : std::nullopt;
    awaited_ = last_good == wanted_ ? 0 : lacking(wanted_, Urgency::now);
    const bool is_safe = last_good && (needed & deep_trees_feature & ~*last_good) == 0;
    if (awaited_ > 0 && (!interactive || (!is_safe && wait == ShaderWait::first_frame))) {
        for (const Pass* const pass : passes_for(method, wanted_))
            static_cast<void>(pipelines.get(*pass, wanted_));
        awaited_ = 0;
    }
    if (awaited_ == 0) {
        if (compiles_ahead && last_good != wanted_)
            lacking(wanted_ | likely_features | overlay_feature, Urgency::later);
        return ready_[method] = wanted_;
    }
    if (!is_safe) return std::nullopt;
    const int spare = *last_good | likely_features | overlay_feature;
    if (!compiles_ahead || lacking(spare, Urgency::later) > 0) return last_good;
    if ((wanted_ & ~spare) == 0) awaited_ = 0;
    return ready_[method] = spare;
}

}  // namespace karst::gpu
