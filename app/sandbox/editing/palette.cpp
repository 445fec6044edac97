#include "sandbox/editing/palette.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>
#include <glm/gtc/color_space.hpp>

#include "input.h"
#include "karst/formats/palette_file.h"
#include "karst/voxel/summary.h"
#include "sandbox/editing/drawing.h"

namespace karst::app::sandbox {
namespace {

constexpr std::size_t vox_table_size = 256;

float brightest_of(glm::vec3 v) {
    return std::max({v.r, v.g, v.b});
}

/// A matt entry, with the values that a `.vox` gives one.
Material plain_entry(Srgb8 color) {
    return {.color = to_linear(color), .roughness = 0.1f};
}

/// A name that a `.vox` keeps, unless that is taken.
void append(MaterialTable& table, Material material) {
    material.name = fmt::format("palette-{}", table.size());
    while (table.find(material.name)) material.name += '+';
    must(table.add(std::move(material)));
}

Srgb8 from_hsv(float hue_deg, float saturation, float value) {
    const glm::vec3 pure =
        glm::clamp(glm::abs(glm::mod(hue_deg / 60 + glm::vec3(0, 4, 2), 6.0f) - 3.0f) - 1.0f, 0.0f, 1.0f);
    return to_srgb8(glm::convertSRGBToLinear(value * glm::mix(glm::vec3(1), pure, saturation)));
}

/// From light to dark. As painters do, it turns the shadows a little towards violet.
void append_shades(MaterialTable& table, float hue_deg, float saturation) {
    constexpr std::array saturations{0.25f, 0.48f, 0.7f, 0.86f, 0.9f, 0.9f, 0.86f, 0.8f};
    constexpr std::array values{1.0f, 0.99f, 0.97f, 0.92f, 0.76f, 0.58f, 0.41f, 0.26f};
    const float towards_violet = std::copysign(2.0f, std::remainder(260 - hue_deg, 360.0f));
    for (int i = 0; i < 8; ++i)
        append(table, plain_entry(from_hsv(hue_deg + towards_violet * static_cast<float>(i - 3),
                                           saturation * saturations[i], values[i])));
}

}  // namespace

MaterialTable starter_palette() {
    MaterialTable table;
    for (const std::uint8_t grey : std::array<std::uint8_t, 8>{255, 222, 186, 150, 116, 84, 54, 22})
        append(table, plain_entry({grey, grey, grey}));
    for (const Srgb8 color : {Srgb8{255, 214, 130}, {236, 238, 240}, {232, 150, 116}}) {
        Material metal = plain_entry(color);
        metal.metallic = 1;
        metal.roughness = 0.25f;
        append(table, metal);
    }
    for (const Srgb8 color : {Srgb8{232, 246, 250}, {96, 184, 226}}) {
        Material glass = plain_entry(color);
        glass.opacity = Opacity::translucent;
        append(table, glass);
    }
    for (const Srgb8 color : {Srgb8{255, 222, 160}, {255, 110, 56}, {110, 226, 255}}) {
        Material lamp = plain_entry(color);
        lamp.emission = lamp.color * 8.0f;
        append(table, lamp);
    }
    for (const float hue :
         {2.0f, 26.0f, 48.0f, 82.0f, 128.0f, 166.0f, 194.0f, 218.0f, 256.0f, 292.0f, 334.0f})
        append_shades(table, hue, hue > 60 ? 0.85f : 1);
    for (const float hue : {16.0f, 30.0f, 48.0f, 100.0f, 170.0f, 214.0f, 280.0f})
        append_shades(table, hue, 0.5f);
    append_shades(table, 32, 0.2f);
    append_shades(table, 216, 0.2f);
    while (table.size() < vox_table_size) append(table, plain_entry({75, 75, 75}));
    return table;
}

glm::vec3 own_color(const Material& material) {
    const float glow = brightest_of(material.emission);
    return glow > 0 && brightest_of(material.color) == 0 ? material.emission / glow : material.color;
}

Material recolored(Material material, Srgb8 color) {
    material.color = to_linear(color);
    const float level = brightest_of(material.color);
    if (level > 0) material.emission = material.color * (brightest_of(material.emission) / level);
    return material;
}

void MaterialsInUse::update(const Target& target) {
    Document& document = target.document();
    const std::pair now(document.revision(), target.ref().instance);
    if ((target.is_terrain() && document.loading()) || std::exchange(counted_for_, now) == now) return;
    std::vector<Volume> volumes;
    if (const Instance* const instance = find_object(document, {now.second});
        instance != nullptr && instance->model != ModelId()) {
        volumes = document.scene().models.models().at(instance->model)->models;
    } else if (const std::optional<Drawing> drawing = drawing_of(document)) {
        volumes.push_back(drawing->terrain);
    }
    decltype(chunks_) old = std::exchange(chunks_, {});
    ids_.clear();
    for (std::size_t i = 0; i < volumes.size(); ++i) {
        for (const ChunkPos position : volumes[i].chunk_positions()) {
            Volume part;
            part.set_chunk(position, {volumes[i].chunk(position).ids});
            chunks_.insert(old.extract({i, position}));
            auto& [counted, ids] = chunks_[{i, position}];
            if (std::exchange(counted, part) != part) ids = summarize(part, {}).voxels_by_id;
            for (const auto& [id, count] : ids) ids_.insert(id);
        }
    }
}

MaterialId add_swatch(const Target& target, MaterialId original, const std::set<MaterialId>& in_use) {
    MaterialId added = air;
    target.change_materials([&](MaterialTable& table) {
        Material copy = original < table.size() && original != air ? table[original] : Material();
        // A blank entry is unused, and repeats the palette's last.
        const Material last = table[static_cast<MaterialId>(table.size() - 1)];
        for (MaterialId id = vox_table_size - 1;
             table.size() == vox_table_size && !target.is_terrain() && id > 0; --id) {
            if (table[id].color != last.color || in_use.contains(id) || id == original) break;
            added = id;
        }
        if (added == air || added == vox_table_size - 1) {
            added = static_cast<MaterialId>(table.size());
            append(table, std::move(copy));
            return;
        }
        copy.name = table[added].name;
        must(table.replace(added, std::move(copy)));
    });
    return added;
}

void make_ramp(const Target& target, MaterialId from, MaterialId to) {
    if (from > to) std::swap(from, to);
    if (from == air || to - from < 2)
        throw std::runtime_error("Click one end of the ramp, and Shift+click the other.");
    target.change_materials([&](MaterialTable& table) {
        if (to >= table.size()) return;
        const auto end_color = [&](MaterialId id) { return glm::convertLinearToSRGB(own_color(table[id])); };
        for (auto id = static_cast<MaterialId>(from + 1); id < to; ++id) {
            const glm::vec3 color = glm::mix(end_color(from), end_color(to),
                                             static_cast<float>(id - from) / static_cast<float>(to - from));
            must(table.replace(id, recolored(table[id], to_srgb8(glm::convertSRGBToLinear(color)))));
        }
    });
}

void load_palette(const Target& target, const std::filesystem::path& path) {
    const bool is_vox = extension_of(path) == ".vox";
    const MaterialTable theirs = is_vox ? must(read_voxel_file(path)).content.materials : MaterialTable();
    std::vector<Srgb8> colors = is_vox ? std::vector<Srgb8>() : must(read_palette(path));
    // MagicaVoxel's strips have a 256th colour, which no voxel can have.
    if (colors.size() == vox_table_size && target.materials().size() <= vox_table_size) colors.pop_back();
    target.change_materials([&](MaterialTable& table) {
        for (std::size_t i = 1; i < std::max(theirs.size(), colors.size() + 1); ++i) {
            const auto id = static_cast<MaterialId>(i);
            if (i >= table.size()) append(table, plain_entry({}));
            Material material = is_vox ? theirs[id] : recolored(table[id], colors[i - 1]);
            material.name = table[id].name;
            must(table.replace(id, std::move(material)));
        }
    });
}

void save_palette(const Target& target, const std::filesystem::path& path, const OutputRule& rule) {
    const MaterialTable& table = target.materials();
    std::vector<Srgb8> colors;
    for (std::size_t id = 1; id < table.size(); ++id)
        colors.push_back(to_srgb8(own_color(table[static_cast<MaterialId>(id)])));
    must(write_palette(path, colors, rule));
}

}  // namespace karst::app::sandbox
