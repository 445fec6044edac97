// Reads the .mtl material libraries of OBJ files, and allows for the ways in which exporters disagree about
// them.
#include "formats/triangles/mesh_readers.h"

#include <glm/common.hpp>

#include "formats/limits.h"
#include "formats/triangles/text_numbers.h"

namespace karst::triangles {
namespace {

/// One number is a grey.
glm::dvec3 take_color(std::string_view line) {
    const double red = take_number(line);
    if (trimmed(line).empty() || trimmed(line).starts_with('#')) return glm::dvec3(red);
    return {red, take_number(line), take_number(line)};
}

float take_limited(std::string_view line, double low, double high) {
    if (line.starts_with("-halo")) take_word(line);
    return static_cast<float>(std::clamp(take_number(line), low, high));
}

/// Options such as `-s 1 1 1` come first, and the name may hold spaces.
Texture texture_of(std::string_view line, SideFiles& side_files) {
    Texture texture;
    while (line.starts_with('-')) {
        const std::string_view option = take_word(line);
        std::vector<std::string_view> values{take_word(line)};
        for (std::string_view rest = line; values.size() < 3; line = rest) {
            const std::string_view word = take_word(rest);
            if (!finite_number(word)) break;
            values.push_back(word);
        }
        if (option == "-clamp" && values[0] == "on") texture.wrap = {Wrap::clamp, Wrap::clamp};
        for (int i = 0;
             i < std::min<int>(2, static_cast<int>(values.size())) && (option == "-s" || option == "-o"); ++i)
            (option == "-s" ? texture.scale : texture.offset)[i] = take_limited(values[i], -1e6, 1e6);
    }
    texture.offset.y = 1 - texture.scale.y - texture.offset.y;  // OBJ counts upwards.
    if (line.size() > 1 && line.starts_with('"') && line.ends_with('"'))
        line = line.substr(1, line.size() - 2);
    const auto bytes = guarded([&] { return side_files.read(line); });
    const auto picture =
        bytes.and_then([&](auto found) { return guarded([&] { return side_files.picture(found); }); });
    if (!picture)
        side_files.skip(fmt::format("left out a texture{}: {}",
                                    bytes ? fmt::format(", '{}'", excerpt(line)) : "",
                                    picture.error().message));
    texture.picture = picture.value_or(nullptr);
    return texture;
}

/// Applies one statement that is not a texture. `seen` holds the earlier keys of this material that override
/// it.
void read_setting(const std::string& key, std::string_view rest, const std::set<std::string>& seen,
                  MeshMaterial& material) {
    const bool is_rgb = !rest.starts_with("spectral") && !rest.starts_with("xyz");
    // Exporters leave any Kd beside a texture, and viewers do not tint with it.
    if (key == "kd" && is_rgb && !material.color_map.picture)
        material.color = {linear_from_obj(take_color(rest)), 1};
    if (key == "ke" && is_rgb && !seen.contains("map_ke"))
        material.emission = glm::clamp(take_color(rest), 0.0, 1e6);
    if (key == "d") material.finish.glass = 1 - take_limited(rest, 0, 1);
    // Some exporters write Tr as the opposite of d, and some as the same. Nobody means all clear.
    if (key == "tr" && !seen.contains("d") && take_limited(rest, 0, 1) < 1)
        material.finish.glass = take_limited(rest, 0, 1);
    if (key == "ni") material.finish.ior = take_limited(rest, 1, 4);
    if (key == "pm") material.finish.metal = take_limited(rest, 0, 1);
    if (key == "pr") material.finish.rough = take_limited(rest, 0, 1);
}

void read_map(const std::string& key, std::string_view rest, SideFiles& side_files, MeshMaterial& material) {
    if (key == "map_ke") {
        material.emission_map = texture_of(rest, side_files);
        material.emission =
            glm::vec3(material.emission_map.picture ? std::max(brightest(material.emission), 1.0f) : 0);
    }
    if (key == "map_d") {
        material.mask = texture_of(rest, side_files);
        material.cutoff = 0.5f;
    }
    if (key == "map_kd") material.color_map = texture_of(rest, side_files);
    if (material.color_map.picture) material.color = glm::vec4(1);
}

}  // namespace

glm::vec3 linear_from_obj(glm::dvec3 color) {
    const glm::vec<3, std::uint8_t> bytes(glm::clamp(color, 0.0, 1.0) * 255.0 + 0.5);
    return to_linear({bytes.r, bytes.g, bytes.b});
}

void read_mtl(std::span<const std::uint8_t> bytes, SideFiles& side_files, NamedMaterials& materials) {
    MeshMaterial* material = nullptr;
    std::set<std::string> seen;
    for_each_statement(plain_text(bytes), [&](std::string_view keyword, std::string_view rest) {
        const std::string key = lower_case(keyword);
        if (materials.size() > limits::models)
            throw_error(ErrorCode::too_large, "there are more than {} materials", limits::models);
        if (key == "newmtl") {
            material = &materials.insert_or_assign(std::string(rest), MeshMaterial()).first->second;
            seen.clear();
        }
        if (material == nullptr) return;
        read_setting(key, rest, seen, *material);
        read_map(key, rest, side_files, *material);
        if (key == "d" || key == "map_ke") seen.insert(key);
    });
}

}  // namespace karst::triangles
