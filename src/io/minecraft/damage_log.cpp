#include "io/minecraft/damage_log.h"

#include <fmt/core.h>

#include <utility>

#include "formats/text.h"

namespace karst::minecraft {

void DamageLog::note(PlanPos chunk, const Region& region, const Error& cause) {
    constexpr int low_bits = (1 << region_shift) - 1;
    constexpr std::size_t longest_name = 200;
    const std::scoped_lock lock(mutex_);
    auto is_noted =
        noted_[chunk >> region_shift][(chunk.x & low_bits) | (chunk.z & low_bits) << region_shift];
    if (is_noted) return;
    is_noted = true;
    if (new_++ > 0 && first_ < chunk) return;
    first_ = chunk;
    first_cause_ = fmt::format("in {}: {}", excerpt(region.name, longest_name), cause.message);
}

std::optional<std::string> DamageLog::take_summary() {
    constexpr int side = 1 << game_chunk_shift;
    const std::scoped_lock lock(mutex_);
    const std::size_t count = std::exchange(new_, 0);
    if (count == 0) return std::nullopt;
    return fmt::format("{} chunk {},{}, at x = {}, z = {}, {}",
                       count == 1
                           ? "1 chunk cannot be read, and is a hole:"
                           : fmt::format("{} chunks cannot be read, and are holes. The first is", count),
                       first_.x, first_.z, first_.x * side, first_.z * side, first_cause_);
}

}  // namespace karst::minecraft
