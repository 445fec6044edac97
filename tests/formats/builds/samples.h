// Writes Bedrock structures, Luanti schematics and Java builds of several ages from their specifications, and
// gives small samples of each for fuzzing.
#pragma once

#include <zlib.h>

#include <algorithm>
#include <string>
#include <vector>

#include "support/file_builders.h"

namespace karst::test {

/// Bedrock's tags: those of `Nbt`, but little-endian.
namespace bedrock {

inline std::string number(std::int64_t value, int bytes) {
    std::string text = big_endian(value, bytes);
    std::ranges::reverse(text);
    return text;
}
inline Nbt byte(int value) {
    return {1, number(value, 1)};
}
inline Nbt int32(int value) {
    return {3, number(value, 4)};
}
inline Nbt text(const std::string& value) {
    return {8, number(std::ssize(value), 2) + value};
}
inline Nbt list(const std::vector<Nbt>& elements) {
    Nbt tag{9, (elements.empty() ? '\0' : elements[0].type) + number(std::ssize(elements), 4)};
    for (const Nbt& element : elements) tag.payload += element.payload;
    return tag;
}
inline Nbt compound(const Nbt::Members& members) {
    Nbt tag{10, ""};
    for (const auto& [name, member] : members)
        tag.payload += member.type + text(name).payload + member.payload;
    tag.payload += '\0';
    return tag;
}
inline Nbt ints(const std::vector<int>& values, bool as_array = false) {
    const std::string payload = number(std::ssize(values), 4) + little_endian(values);
    return as_array ? Nbt{11, payload} : Nbt{9, '\3' + payload};
}
inline Nbt block(const std::string& name, const Nbt::Members& states = {}) {
    const bool has_namespace = name.find(':') != std::string::npos;
    return compound(
        {{"name", text(has_namespace ? name : "minecraft:" + name)}, {"states", compound(states)}});
}

struct Structure {
    Triple size;
    std::vector<Nbt> palette;
    std::vector<std::vector<int>> layers;  ///< z fastest, then y, then x.
    std::vector<std::pair<int, Nbt::Members>> block_entities{};
    int version = 1;
    std::size_t entities = 0;

    [[nodiscard]] std::string file() const {
        std::vector<Nbt> indices;
        indices.reserve(layers.size());
        for (const std::vector<int>& layer : layers) indices.push_back(ints(layer, version > 1));
        Nbt::Members extras;
        for (const auto& [cell, entity] : block_entities)
            extras.emplace_back(std::to_string(cell), compound({{"block_entity_data", compound(entity)}}));
        const Nbt usual =
            compound({{"block_palette", list(palette)}, {"block_position_data", compound(extras)}});
        return compound({{"format_version", int32(version)},
                         {"size", ints({size[0], size[1], size[2]})},
                         {"structure", compound({{"block_indices", list(indices)},
                                                 {"entities", list(std::vector<Nbt>(entities, compound({})))},
                                                 {"palette", compound({{"default", usual}})}})}})
            .file();
    }
};

}  // namespace bedrock

struct MtsNode {
    std::string name;
    int param2 = 0, param1 = 255;
};

/// The nodes run along x fastest, then y, then z.
inline std::string mts(int version, Triple size, const std::vector<MtsNode>& nodes,
                       std::vector<int> slices = {}) {
    std::string file = "MTSM" + big_endian(version, 2);
    for (const int side : size) file += big_endian(side, 2);
    slices.resize(version >= 3 ? size[1] : 0, version == 3 ? 255 : 127);
    for (const int chance : slices) file += static_cast<char>(chance);
    std::vector<std::string> names;
    std::string contents;
    std::string chances;
    std::string turns;
    for (const MtsNode& node : nodes) {
        if (std::ranges::count(names, node.name) == 0) names.push_back(node.name);
        contents += big_endian(std::ranges::find(names, node.name) - names.begin(), 2);
        chances += static_cast<char>(node.param1);
        turns += static_cast<char>(node.param2);
    }
    file += big_endian(std::ssize(names), 2);
    for (const std::string& name : names) file += Nbt::text(name).payload;
    const std::string plain = contents + chances + turns;
    uLongf length = compressBound(plain.size());
    std::string packed(length, '\0');
    compress(reinterpret_cast<Bytef*>(packed.data()), &length, reinterpret_cast<const Bytef*>(plain.data()),
             plain.size());
    return file + packed.substr(0, length);
}

using StateProperties = std::vector<std::pair<std::string, std::string>>;

/// An entry of a Java palette, in the form before 26.3 unless `is_new`.
inline Nbt java_state(const std::string& name, const StateProperties& properties = {}, bool is_new = false) {
    Nbt::Members members;
    for (const auto& [key, value] : properties) members.emplace_back(key, Nbt::text(value));
    return Nbt::compound({{is_new ? "id" : "Name", Nbt::text("minecraft:" + name)},
                          {is_new ? "properties" : "Properties", Nbt::compound(members)}});
}

/// A structure with one block of each state in a row along `axis`. A `version` of 0 is left out.
inline std::string structure_row(int version, const std::vector<Nbt>& states, const Nbt::Members& entity = {},
                                 int axis = 0) {
    std::vector<Nbt> blocks;
    for (int i = 0; i < std::ssize(states); ++i) {
        std::vector<Nbt> place(3, Nbt::int32(0));
        place[axis] = Nbt::int32(i);
        Nbt::Members block{{"pos", Nbt::list(place)}, {"state", Nbt::int32(i)}};
        if (!entity.empty()) block.emplace_back("nbt", Nbt::compound(entity));
        blocks.push_back(Nbt::compound(block));
    }
    Nbt::Members root{{"palette", Nbt::list(states)}, {"blocks", Nbt::list(blocks)}};
    if (version != 0) root.emplace_back("DataVersion", Nbt::int32(version));
    return Nbt::compound(root).file();
}

/// A Litematica file with the second of the states in its one cell.
inline std::string litematic_cell(int version, const std::vector<Nbt>& states) {
    const auto all = [](int n) {
        return Nbt::compound({{"x", Nbt::int32(n)}, {"y", Nbt::int32(n)}, {"z", Nbt::int32(n)}});
    };
    const Nbt region = Nbt::compound({{"Position", all(0)},
                                      {"Size", all(1)},
                                      {"BlockStatePalette", Nbt::list(states)},
                                      {"BlockStates", Nbt::longs({1})}});
    return Nbt::compound(
               {{"MinecraftDataVersion", Nbt::int32(version)}, {"Regions", Nbt::compound({{"a", region}})}})
        .file();
}

inline Nbt tile_entity(int x, Nbt::Members members) {
    members.insert(members.end(), {{"x", Nbt::int32(x)}, {"y", Nbt::int32(0)}, {"z", Nbt::int32(0)}});
    return Nbt::compound(members);
}

inline std::vector<std::string> mcstructure_samples() {
    using namespace bedrock;
    Structure sample{{2, 2, 2},
                     {block("wool", {{"color", text("silver")}}),
                      block("oak_stairs", {{"weirdo_direction", int32(2)}}), block("fence"),
                      block("flower_pot"), block("water"), block("skull", {{"facing_direction", int32(1)}}),
                      block("chest", {{"minecraft:cardinal_direction", text("east")}})},
                     {{0, 1, 2, 3, -1, 5, 6, 2}, {-1, 4, -1, -1, -1, -1, -1, -1}},
                     {{3, {{"PlantBlock", block("poppy")}}},
                      {5, {{"SkullType", byte(2)}, {"Rotation", {5, little_endian<float>({90})}}}},
                      {6, {{"z", int32(0)}, {"pairz", int32(1)}}}}};
    const std::string first = sample.file();
    sample.version = 2;
    sample.layers.pop_back();
    return {first, sample.file()};
}

inline std::vector<std::string> mts_samples() {
    std::vector<std::string> samples;
    for (int version = 1; version <= 4; ++version) {
        samples.push_back(mts(version, {2, 2, 2},
                              {{"default:stone"},
                               {"doors:door_wood_a", 1},
                               {"stairs:stair_wood", 9},
                               {"doors:hidden"},
                               {"air"},
                               {"default:fence_wood"},
                               {"mod:thing", 7, 90},
                               {"ignore", 0, 0}}));
    }
    return samples;
}

inline std::vector<std::string> upgraded_nbt_samples() {
    const Nbt entities =
        Nbt::list({tile_entity(0, {{"Base", Nbt::int32(1)}}),
                   tile_entity(1, {{"SkullType", Nbt::int32(4)}, {"Rot", Nbt::int32(3)}}),
                   tile_entity(2, {{"Item", Nbt::text("minecraft:sapling")}, {"Data", Nbt::int32(1)}})});
    return {structure_row(1343,
                          {java_state("wool", {{"color", "red"}}), java_state("fence"), java_state("bed"),
                           java_state("stone_slab", {{"half", "top"}, {"variant", "brick"}})},
                          {{"color", Nbt::int32(3)}}),
            structure_row(5023, {java_state("oak_slab", {{"type", "top"}}, true),
                                 Nbt::compound({{"", Nbt::text("dirt")}})}),
            structure_row(0, {Nbt::text("minecraft:stone"), Nbt::text("grass_path")}),
            litematic_cell(1631, {java_state("air"), java_state("cauldron", {{"level", "2"}})}),
            legacy_schematic({4, 1, 2}, {176, 144, 140, 55, 54, 54, 139, 53}, {4, 1, 0, 9, 2, 2, 0, 1},
                             {{"TileEntities", entities}}),
            legacy_schematic({2, 1, 1}, {1, 2}, {14, 0},
                             {{"SchematicaMapping", Nbt::compound({{"minecraft:wool", Nbt::int16(1)}})},
                              {"BlockIDs", Nbt::compound({{"258", Nbt::text("mod:ore")}})},
                              {"Add", Nbt::bytes({0, 1})}})};
}

}  // namespace karst::test
