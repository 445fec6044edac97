// Applies the table of nodes. The meanings of param2 are those of "Node paramtypes" in Luanti's lua_api.md.
#include "formats/luanti/nodes.h"

#include <array>
#include <charconv>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>

#include "formats/minecraft/files/upgrade/state_rules.h"

namespace karst::luanti {
namespace {

using minecraft::BlockState;

std::optional<BlockState> known_block(std::string_view node, minecraft::Properties inputs) {
    static const minecraft::StateRules rules{
#include "luanti_nodes.inc"
    };
    // A name without a mod is an alias of some game's own, and would pass for a block.
    if (node.find(':') == std::string_view::npos && node != "air" && node != "ignore") return std::nullopt;
    inputs["node"] = node;
    inputs["item"] = node.substr(node.find(':') + 1);
    BlockState block = rules.apply({std::string(node)}, std::move(inputs));
    if (block.name.find(':') != std::string::npos) return std::nullopt;
    return block;
}

}  // namespace

BlockState block_of_node(std::string_view node, std::uint8_t param2) {
    return known_block(
               node, {{"facedir", std::to_string(param2 % 32)}, {"wallmounted", std::to_string(param2 % 8)}})
        .value_or(BlockState{std::string(node), {{"param2", std::to_string(param2)}}});
}

void turn_by_facedir(const BlockState& state, Material& material) {
    constexpr glm::vec3 north(0, 0, -1);
    constexpr glm::vec3 east(1, 0, 0);
    constexpr glm::vec3 up(0, 1, 0);
    const std::string_view text = state["facedir"];
    std::size_t facedir = 0;
    std::from_chars(text.data(), text.data() + text.size(), facedir);
    if (facedir < 4 || facedir >= 20) return;
    const std::array<glm::vec3, 4> tops{north, -north, east, -east};
    const std::array<glm::vec3, 4> first_backs{-up, up, north, north};
    const glm::vec3 top = tops[facedir / 4 - 1];
    glm::vec3 back = first_backs[facedir / 4 - 1];
    for (std::size_t turn = 0; turn < facedir % 4; ++turn) back = glm::cross(back, top);
    const glm::mat3 rotation(glm::cross(back, top), top, -back);
    for (ShapeBox& box : material.boxes) {
        const glm::vec3 a = rotation * (box.min - 0.5f) + 0.5f;
        const glm::vec3 b = rotation * (box.max - 0.5f) + 0.5f;
        box = {glm::min(a, b), glm::max(a, b)};
    }
}

std::optional<BlockState> block_of_material(const BlockState& material) {
    std::optional<BlockState> block = known_block(material.name, material.properties);
    if (!block) return std::nullopt;
    block->properties = material.properties;
    block->properties.erase("facedir");
    return block;
}

}  // namespace karst::luanti
