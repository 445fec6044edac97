#pragma once

#include "karst/liquid/liquids.h"
#include "script/simulation/disturbance.h"

namespace karst::script {

/// Runs liquids, and physics where that is built, around a disturbance.
/// It loads the ground that it needs, and what it does joins the last step of undo. Returns whether
/// all came to rest. `spend` is told the work, and may throw to end it. `liquids` is made by the first call,
/// and carries a flood on to the next.
[[nodiscard]] Result<bool> run_simulation(World& world, std::optional<Liquids>& liquids,
                                          const Disturbance& disturbance, double seconds,
                                          const std::function<void(double)>& spend);

}  // namespace karst::script
