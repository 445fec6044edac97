// Parses the chunks and dictionaries of a .gox file. The format is described at the top of Goxel's
// src/formats/gox.c, and no packaged library reads it.
#include "formats/grids/gox_project.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <glm/common.hpp>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/text.h"

namespace karst::gox {
namespace {

constexpr int newest_version = 2;
constexpr std::size_t max_layers = 1 << 12;

/// The keys and values at the end of a chunk.
class ChunkDictionary {
public:
    ChunkDictionary(ByteReader in, std::string_view chunk) {
        while (in.remaining() > 0) {
            const std::string_view key = in.text(in.u32());
            if (key.empty()) break;
            entries_.emplace_back(key, in.text(in.u32()));
        }
        if (in.overrun()) refuse("an entry of a {} chunk runs past the chunk's end", chunk);
    }

    /// Empty if the key is missing.
    [[nodiscard]] std::string_view bytes(std::string_view key) const {
        const auto found = std::ranges::find(entries_, key, &Entry::first);
        return found == entries_.end() ? std::string_view() : found->second;
    }

    [[nodiscard]] std::string_view text(std::string_view key) const {
        std::string_view value = bytes(key);
        return take_until(value, '\0');
    }

    /// As in Goxel, a value of the wrong size counts as missing.
    template <class T>
    [[nodiscard]] T get(std::string_view key, T fallback) const {
        if (const std::string_view value = bytes(key); value.size() == sizeof(T))
            std::memcpy(static_cast<void*>(&fallback), value.data(), sizeof(T));
        return fallback;
    }

private:
    using Entry = std::pair<std::string_view, std::string_view>;
    std::vector<Entry> entries_;
};

LayerMaterial parse_material(const ChunkDictionary& entries) {
    // NaN becomes 0.
    const auto within = [](float value, float most) { return value > 0 ? std::min(value, most) : 0; };
    LayerMaterial material{entries.get("color", glm::vec4(1)), entries.get("emission", glm::vec3(0)),
                           within(entries.get("metallic", 0.0f), 1),
                           within(entries.get("roughness", 0.0f), 1)};
    for (int i = 0; i < 4; ++i) material.color[i] = within(material.color[i], 1);
    for (int i = 0; i < 3; ++i) material.emission[i] = within(material.emission[i], 1e4f);
    return material;
}

PlacedBlock parse_placed_block(ByteReader& in, const Project& project) {
    const std::uint32_t index = in.u32();
    limits::Size corner{in.i32(), in.i32(), in.i32()};
    in.u32();
    if (project.version == 1) corner -= 8;  // That version gives a block's middle.
    if (index >= project.blocks.size())
        refuse("a layer names block {}, but there are {}", index, project.blocks.size());
    const limits::Size reach = glm::abs(corner);
    if (std::max({reach.x, reach.y, reach.z}) > limits::side)
        throw_error(ErrorCode::too_large, "a block lies more than {} voxels from the origin", limits::side);
    return {index, glm::ivec3(corner)};
}

LayerMode layer_mode_of(int number) {
    for (const LayerMode mode : {LayerMode::subtract, LayerMode::paint, LayerMode::intersect}) {
        if (number == static_cast<int>(mode)) return mode;
    }
    return LayerMode::add;
}

ProjectLayer parse_layer(ByteReader in, const Project& project) {
    if (project.layers.size() == max_layers)
        throw_error(ErrorCode::too_large, "it is too large: it has more than {} layers", max_layers);
    constexpr std::size_t placed_block_bytes = 20;
    const std::uint32_t count = in.count(placed_block_bytes);
    if (in.overrun()) refuse("a layer counts more blocks than its chunk holds");
    ProjectLayer layer;
    for (std::uint32_t i = 0; i < count; ++i) layer.blocks.push_back(parse_placed_block(in, project));
    const ChunkDictionary entries(in, "LAYR");
    layer.name = entries.text("name");
    layer.id = entries.get("id", 0);
    layer.base_id = entries.get("base_id", 0);
    layer.matrix = entries.get("mat", layer.matrix);
    layer.shape = entries.text("shape");
    layer.shape_color = entries.get("color", layer.shape_color);
    layer.material = entries.get("material", layer.material);
    layer.mode = layer_mode_of(entries.get("mode", 0));
    layer.visible = entries.get<std::uint8_t>("visible", 1) != 0;
    layer.has_picture = !entries.bytes("img-path").empty();
    return layer;
}

void parse_chunk(std::string_view type, std::span<const std::uint8_t> data, Project& project) {
    const ByteReader in(data);
    if (type == "BL16") project.blocks.push_back(data);
    if (type == "LAYR") project.layers.push_back(parse_layer(in, project));
    if (type == "MATE") project.materials.push_back(parse_material(ChunkDictionary(in, type)));
    if (type == "CAMR") ++project.cameras;
    if (type == "LIGH") project.has_light = true;
    if (type == "IMG ") {
        // Goxel stands for no box with a matrix that ends in 0.
        const glm::mat4 box = ChunkDictionary(in, "IMG").get("box", glm::mat4(0));
        if (box[3][3] != 0) project.image_box = box;
    }
    if (std::max(project.blocks.size(), project.materials.size()) > limits::models)
        throw_error(ErrorCode::too_large, "it is too large: it has more than {} {} chunks", limits::models,
                    type);
}

}  // namespace

Project parse_project(std::span<const std::uint8_t> bytes) {
    ByteReader in(bytes);
    in.text(magic.size());
    Project project;
    project.version = in.i32();
    if (in.overrun()) refuse("the file is cut short inside its header");
    if (project.version < 1 || project.version > newest_version)
        throw_error(ErrorCode::unsupported, "it is a Goxel file of version {}, and only 1 and 2 are read",
                    project.version);
    while (in.remaining() > 0) {
        const std::string_view type = in.text(4);
        const std::span<const std::uint8_t> data = in.bytes(in.u32());
        in.u32();  // This is meant for a checksum, but Goxel writes 0.
        if (in.overrun()) refuse("the file is cut short inside a chunk");
        parse_chunk(type, data, project);
    }
    // Goxel keeps at least one layer, and writes the layers after their blocks.
    if (project.layers.empty()) refuse("the file is cut short before its first layer");
    return project;
}

}  // namespace karst::gox
