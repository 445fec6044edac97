// Gathers the chunks that could not be read, so that they make one warning.
#pragma once

#include <bitset>
#include <mutex>

#include "formats/minecraft/anvil/regions.h"
#include "karst/core/result.h"

namespace karst::minecraft {

/// Any thread may use it.
class DamageLog {
public:
    /// A chunk counts once, however often it is read.
    void note(PlanPos chunk, const Region& region, const Error& cause);
    /// About those that are new since the last call. It gives the place and the cause of the first in order
    /// of place.
    [[nodiscard]] std::optional<std::string> take_summary();

private:
    std::mutex mutex_;
    std::map<PlanPos, std::bitset<1 << 2 * region_shift>> noted_;  // By region.
    std::size_t new_ = 0;
    PlanPos first_{};
    std::string first_cause_;
};

}  // namespace karst::minecraft
