// Climates and fixed colours are those of the game's biome definitions. The rule that finds a climate in a
// colormap is on the Minecraft wiki's page "Color".
#include "formats/minecraft/blocks/biomes.h"

#include <algorithm>
#include <array>
#include <glm/common.hpp>

#include "formats/minecraft/blocks/block_rules.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

struct BiomeClimate {
    std::string_view patterns;
    float temperature = 0, downfall = 0;
    std::array<std::uint32_t, 4> fixed{};  ///< 0xRRGGBB by `TintKind`, or 0 where the climate decides.
    bool darkens_grass = false;
};

constexpr std::uint32_t usual_water = 0x3f76e4, cold_water = 0x3d57d6, frozen_water = 0x3938c9;

/// The first that fits counts. The patterns cover the names of all versions, and the likes of them in mods.
constexpr std::array biome_climates{
    BiomeClimate{"plains sunflower_plains beach beaches deep_dark dripstone_caves", 0.8f, 0.4f},
    BiomeClimate{"*mangrove*", 0.8f, 0.9f, {0x6a7039, 0x8db127, 0x7b5334, 0x3a7a6a}},
    BiomeClimate{"*swamp* *marsh* *bayou* bog *_bog", 0.8f, 0.9f, {0x6a7039, 0x6a7039, 0x7b5334, 0x617b64}},
    BiomeClimate{"*badlands* *mesa*", 2, 0, {0x90814d, 0x9e814d}},
    BiomeClimate{"*cherry* *sakura*", 0.5f, 0.8f, {0xb6db61, 0xb6db61, 0, 0x5db7ef}},
    BiomeClimate{"dappled_forest", 0.6f, 0.6f, {0xdf6827, 0xe68e30, 0x8c3a04, 0x375154}},
    BiomeClimate{"sulfur_caves", 0.8f, 0.4f, {0, 0, 0, 0x34bf89}},
    BiomeClimate{"pale_garden", 0.7f, 0.8f, {0x778272, 0x878d76, 0xa0a69c, 0x76889d}},
    BiomeClimate{"*dark_forest* *roofed_forest", 0.7f, 0.8f, {0, 0, 0x7b5334}, true},
    BiomeClimate{"*meadow*", 0.5f, 0.8f, {0, 0, 0, 0x0e4ecf}},
    BiomeClimate{"deep_frozen_ocean frozen_deep_ocean", 0.5f, 0.5f, {0, 0, 0, frozen_water}},
    BiomeClimate{"*frozen_ocean* *frozen_river*", 0, 0.5f, {0, 0, 0, frozen_water}},
    BiomeClimate{"*cold*ocean*", 0.5f, 0.5f, {0, 0, 0, cold_water}},
    BiomeClimate{"*lukewarm*", 0.5f, 0.5f, {0, 0, 0, 0x45adf2}},
    BiomeClimate{"*warm*ocean*", 0.5f, 0.5f, {0, 0, 0, 0x43d5ee}},
    BiomeClimate{"snowy_beach cold_beach", 0.05f, 0.3f, {0, 0, 0, cold_water}},
    BiomeClimate{"snowy_taiga* *taiga_cold*", -0.5f, 0.4f, {0, 0, 0, cold_water}},
    BiomeClimate{"stony_peaks", 1, 0.3f},
    BiomeClimate{"*snow* *frozen* ice_* *_ice_* *tundra* *glacier* *_peaks grove", 0, 0.5f},
    BiomeClimate{"*desert* *savanna* *dunes* *nether* hell soul_sand_valley crimson_forest warped_forest "
                 "basalt_deltas",
                 2, 0},
    BiomeClimate{"sparse_jungle *jungle_edge", 0.95f, 0.8f},
    BiomeClimate{"*jungle* *rainforest* *tropic*", 0.95f, 0.9f},
    BiomeClimate{"*mushroom*", 0.9f, 1},
    BiomeClimate{"old_growth_pine_taiga giant_tree_taiga* redwood_taiga*", 0.3f, 0.8f},
    BiomeClimate{"*taiga* *conifer* *boreal*", 0.25f, 0.8f},
    BiomeClimate{"*birch*", 0.6f, 0.6f},
    BiomeClimate{"*windswept* *mountain* *extreme_hills* stony_shore stone_shore stone_beach", 0.2f, 0.3f},
    BiomeClimate{"*forest* *wood*", 0.7f, 0.8f},
    BiomeClimate{"*ocean* *river* lush_caves the_end end_* small_end_islands sky* *void", 0.5f, 0.5f},
};

const BiomeClimate& climate_of(std::string_view biome) {
    biome.remove_prefix(biome.find(':') + 1);
    for (const BiomeClimate& climate : biome_climates) {
        for (std::string_view patterns = climate.patterns; !patterns.empty();) {
            if (fits_pattern(take_word(patterns), biome)) return climate;
        }
    }
    return biome_climates.front();
}

Srgb8 color_of_bytes(glm::ivec3 bytes) {
    const glm::u8vec3 narrow(bytes);
    return {narrow.r, narrow.g, narrow.b};
}

/// The colours where it is hot and wet, hot and dry, and cold, for each `TintKind` but water.
constexpr std::array<std::array<glm::vec3, 3>, 3> climate_corners{{
    {{{71, 205, 51}, {191, 183, 85}, {128, 180, 151}}},
    {{{26, 191, 0}, {174, 164, 42}, {96, 161, 123}}},
    {{{163, 95, 70}, {163, 128, 70}, {143, 122, 90}}},
}};

Srgb8 color_of_climate(const BiomeClimate& climate, TintKind kind, const Image* colormap) {
    const double warmth = std::clamp(climate.temperature, 0.0f, 1.0f);
    const double wetness = warmth * climate.downfall;
    if (colormap != nullptr && !colormap->empty()) {
        // The game's maps have 256 pixels a side.
        const auto pixel = [](double share, int side) {
            return static_cast<int>((1 - share) * 255) * side / 256;
        };
        return to_srgb8(colormap->at(pixel(warmth, colormap->width()), pixel(wetness, colormap->height())));
    }
    const auto& [wet, dry, cold] = climate_corners[static_cast<int>(kind)];
    const glm::vec3 share(wetness, warmth - wetness, 1 - warmth);
    return color_of_bytes(glm::round(wet * share.x + dry * share.y + cold * share.z));
}

/// Each run of numbers starts with its first.
constexpr std::array<std::pair<int, std::string_view>, 8> legacy_biome_runs{{
    {0,
     "ocean plains desert mountains forest taiga swamp river nether_wastes the_end frozen_ocean frozen_river "
     "snowy_tundra snowy_mountains mushroom_fields mushroom_field_shore beach desert_hills wooded_hills "
     "taiga_hills mountain_edge jungle jungle_hills jungle_edge deep_ocean stone_shore snowy_beach "
     "birch_forest birch_forest_hills dark_forest snowy_taiga snowy_taiga_hills giant_tree_taiga "
     "giant_tree_taiga_hills wooded_mountains savanna savanna_plateau badlands wooded_badlands_plateau "
     "badlands_plateau small_end_islands end_midlands end_highlands end_barrens warm_ocean lukewarm_ocean "
     "cold_ocean deep_warm_ocean deep_lukewarm_ocean deep_cold_ocean deep_frozen_ocean"},
    {127,
     "the_void plains sunflower_plains desert_lakes gravelly_mountains flower_forest taiga_mountains "
     "swamp_hills"},
    {140, "ice_spikes"},
    {149, "modified_jungle"},
    {151, "modified_jungle_edge"},
    {155, "tall_birch_forest tall_birch_hills dark_forest_hills snowy_taiga_mountains"},
    {160,
     "giant_spruce_taiga giant_spruce_taiga_hills modified_gravelly_mountains shattered_savanna "
     "shattered_savanna_plateau eroded_badlands modified_wooded_badlands_plateau "
     "modified_badlands_plateau bamboo_jungle bamboo_jungle_hills"},
    {170, "soul_sand_valley crimson_forest warped_forest basalt_deltas dripstone_caves lush_caves"},
}};

}  // namespace

std::string_view legacy_biome_name(int id) {
    static const auto names = [] {
        std::array<std::string_view, 256> all;
        all.fill("plains");
        for (auto [number, words] : legacy_biome_runs) {
            while (!words.empty()) all[number++] = take_word(words);
        }
        return all;
    }();
    return id >= 0 && id < std::ssize(names) ? names[id] : "plains";
}

Srgb8 biome_color(std::string_view biome, TintKind kind, const Image* colormap) {
    const BiomeClimate& climate = climate_of(biome);
    std::uint32_t fixed = climate.fixed[static_cast<int>(kind)];
    if (fixed == 0 && kind == TintKind::water) fixed = usual_water;
    if (fixed != 0) return color_of_bytes(glm::ivec3(fixed >> 16, fixed >> 8 & 0xFF, fixed & 0xFF));
    const Srgb8 color = color_of_climate(climate, kind, colormap);
    if (kind != TintKind::grass || !climate.darkens_grass) return color;
    return color_of_bytes(((glm::ivec3(color.r, color.g, color.b) & 0xFE) + glm::ivec3(0x28, 0x34, 0x0A)) /
                          2);
}

}  // namespace karst::minecraft
