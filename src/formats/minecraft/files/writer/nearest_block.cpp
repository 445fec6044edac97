// Compares mean colours in Oklab (Björn Ottosson, "A perceptual color space for image processing", 2020). The
// blocks' colours are those that Karst draws them in.
#include "formats/minecraft/files/writer/nearest_block.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "core/mean_color.h"
#include "formats/color_table.h"
#include "formats/minecraft/blocks/block_palette.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

/// `*` is each dye. Of two that look the same, the earlier is taken.
constexpr std::string_view opaque_blocks = R"(
*_concrete *_terracotta terracotta *_wool stone smooth_stone cobblestone andesite polished_andesite diorite
polished_diorite granite polished_granite smooth_sandstone smooth_red_sandstone smooth_quartz snow_block clay
coarse_dirt blackstone obsidian netherrack nether_bricks red_nether_bricks nether_wart_block warped_wart_block
end_stone purpur_block prismarine_bricks dark_prismarine packed_ice bricks honeycomb_block coal_block iron_block
gold_block diamond_block emerald_block lapis_block oak_planks spruce_planks birch_planks jungle_planks
acacia_planks dark_oak_planks crimson_planks warped_planks)";
constexpr std::string_view glass_blocks = "glass *_stained_glass";
constexpr std::string_view lamp_blocks = "glowstone sea_lantern shroomlight magma_block crying_obsidian";
constexpr std::string_view dye_names =
    "white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown green red black";

/// A fainter glow is closer to none than to the light of any block.
constexpr float least_lamp_radiance = 0.05f, least_glass_transmission = 0.1f;

std::vector<std::string> names_in(std::string_view list) {
    std::vector<std::string> names;
    while (!list.empty()) {
        const std::string_view word = take_word(list);
        if (!word.starts_with('*')) {
            names.emplace_back(word);
            continue;
        }
        for (std::string_view dyes = dye_names; !dyes.empty();)
            names.push_back(std::string(take_word(dyes)).append(word.substr(1)));
    }
    return names;
}

glm::vec3 to_oklab(glm::vec3 linear) {
    const glm::vec3 cones(std::cbrt(glm::dot(linear, {0.4122214708f, 0.5363325363f, 0.0514459929f})),
                          std::cbrt(glm::dot(linear, {0.2119034982f, 0.6806995451f, 0.1073969566f})),
                          std::cbrt(glm::dot(linear, {0.0883024619f, 0.2817188376f, 0.6299787005f})));
    return {glm::dot(cones, {0.2104542553f, 0.7936177850f, -0.0040720468f}),
            glm::dot(cones, {1.9779984951f, -2.4285922050f, 0.4505937099f}),
            glm::dot(cones, {0.0259040371f, 0.7827717662f, -0.8086757660f})};
}

}  // namespace

NearestBlock::NearestBlock(const Textures& textures) : textures_(textures) {
    VoxelFile blocks;
    BlockPalette palette(blocks, {});
    for (const auto& [kind, list] :
         {std::pair(Kind::opaque, opaque_blocks), {Kind::glass, glass_blocks}, {Kind::lamp, lamp_blocks}}) {
        for (const std::string& name : names_in(list)) {
            const MaterialId id = palette.id_of({name});
            candidates_[kind].push_back(
                {name, oklab_of(blocks.content.materials[id], kind, blocks.content.textures)});
        }
    }
    // The blocks' pictures end here, and others may take their addresses.
    means_.clear();
}

glm::vec3 NearestBlock::oklab_of(const Material& material, Kind kind, const Textures& textures) {
    // A lamp is known by the hue of its light, whatever its strength.
    if (kind == Kind::lamp && brightest(material.emission) > 0)
        return to_oklab(material.emission / brightest(material.emission));
    glm::vec3 sum(0);
    for (const std::string& name : material.textures) {
        const auto found = textures.find(name);
        if (found == textures.end() || !found->second) {
            sum += 1.0f;
            continue;
        }
        const auto [mean, is_new] = means_.try_emplace(found->second.get());
        if (is_new) mean->second = mean_color(*found->second).value_or(glm::vec3(1));
        sum += mean->second;
    }
    return to_oklab(material.color * sum / 6.0f);
}

const std::string& NearestBlock::operator()(const Material& material) {
    if (material.state == MatterState::liquid)
        return brightest(material.emission) >= least_lamp_radiance ? lava_ : water_;
    Kind kind = Kind::opaque;
    if (material.opacity == Opacity::translucent && material.transmission >= least_glass_transmission)
        kind = Kind::glass;
    if (brightest(material.emission) >= least_lamp_radiance) kind = Kind::lamp;
    const glm::vec3 wanted = oklab_of(material, kind, textures_);
    const auto distance = [&](const Candidate& block) { return glm::distance(block.oklab, wanted); };
    return std::ranges::min_element(candidates_[kind], {}, distance)->name;
}

}  // namespace karst::minecraft
