// Levels are mapped so that each of the game's sixteen comes back as it was.
#include "formats/minecraft/blocks/block_liquids.h"

#include <algorithm>
#include <charconv>

#include "formats/minecraft/blocks/block_rules.h"
#include "formats/text.h"
#include "voxel/liquid_cells.h"

namespace karst::minecraft {
namespace {

constexpr int first_falling = 8, amount_a_level = Liquid::full / first_falling;

constexpr std::string_view wet_by_default = "*_coral *_fan conduit sea_pickle";
constexpr std::string_view dry_by_default =
    "*_stairs *_slab *_fence *_wall *_pane *_bars *_trapdoor *_sign *chain *lantern ladder *chest *campfire "
    "scaffolding *rail *candle *lightning_rod *_cluster *_bud pointed_dripstone *dripleaf* glow_lichen "
    "hanging_roots mangrove_propagule sculk_vein sculk_shrieker *sculk_sensor decorated_pot light heavy_core "
    "resin_clump dried_ghast *_shelf *_golem_statue";

/// A mod's block is never among them.
bool is_named_in(std::string_view patterns, const BlockState& state) {
    while (!patterns.empty() && state.name.find(':') == std::string::npos) {
        if (fits_pattern(take_word(patterns), state.name)) return true;
    }
    return false;
}

}  // namespace

std::uint16_t fill_of_level(std::string_view level) {
    int number = 0;
    std::from_chars(level.data(), level.data() + level.size(), number);
    if (number <= 0 || number >= 2 * first_falling) return 0;
    // Falling liquid is never quite full, which tells it from a source.
    const int amount = std::min(Liquid::full - number % first_falling * amount_a_level, Liquid::full - 1);
    return static_cast<std::uint16_t>(amount | (number >= first_falling ? fill_covered : 0));
}

int level_of_fill(std::uint16_t fill) {
    const int missing = Liquid::full - amount_of(fill);
    const bool falls = missing > 0 && (fill & fill_covered) != 0;
    return std::min((missing + amount_a_level / 2) / amount_a_level, first_falling - 1) +
           (falls ? first_falling : 0);
}

bool is_always_in_water(const BlockState& state) {
    return is_named_in("kelp kelp_plant seagrass tall_seagrass bubble_column", state);
}

bool is_waterlogged_by_default(const BlockState& state) {
    return is_named_in(wet_by_default, state);
}

bool can_be_waterlogged(const BlockState& state) {
    return !state["waterlogged"].empty() || is_waterlogged_by_default(state) ||
           is_named_in(dry_by_default, state);
}

}  // namespace karst::minecraft
