// Fitting a change to a model that someone else may have changed since. docs/models.md gives the rules.
#pragma once

#include "world/change/model_difference.h"
#include "world/change/three_way.h"

namespace karst {

/// `present` with what the change did, or `present` itself if that makes no difference. None of the three
/// models may be null, and the change may be `trimmed`. The result passes `ModelSet::check`.
[[nodiscard]] SharedModel merged_model(const SharedModel& present, const ModelChange& change, Fit fit);

/// The change with the effect of both. What others did between the two is on both its sides, so an undo
/// leaves that alone. Only the first may be `trimmed`.
[[nodiscard]] ModelChange joined_models(const ModelChange& first, const ModelChange& second);

}  // namespace karst
