// Parses the options before a map's name, finds its file, and picks and scales its channels.
#include "formats/triangles/mtl_maps.h"

#include <algorithm>
#include <array>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "formats/limits.h"
#include "formats/triangles/text_numbers.h"

namespace karst::triangles {
namespace {

/// Those that take one word.
constexpr std::array<std::string_view, 10> map_switches{
    "-blendu", "-blendv", "-bm", "-boost", "-cc", "-clamp", "-type", "-colorspace", "-imfchan", "-texres"};
/// Those that take up to three numbers.
constexpr std::array<std::string_view, 4> map_vectors{"-mm", "-o", "-s", "-t"};

/// Returns the first two. The last word of a line is the file's name, even if it is a number.
glm::vec2 take_map_vector(std::string_view& line, int most, glm::vec2 values) {
    for (int i = 0; i < most; ++i) {
        std::string_view rest = line;
        const std::optional<double> value = finite_number(take_word(rest));
        if (!value || rest.empty()) break;
        if (i < 2) values[i] = static_cast<float>(std::clamp(*value, -1e6, 1e6));
        line = rest;
    }
    return values;
}

/// Returns false if the line does not start with an option.
bool take_map_option(std::string_view& line, MtlMap& map) {
    std::string_view rest = line;
    const std::string option = lower_case(take_word(rest));
    if (std::ranges::count(map_switches, option) > 0) {
        const std::string value = lower_case(take_word(rest));
        if (option == "-clamp" && value == "on") map.texture.wrap = {Wrap::clamp, Wrap::clamp};
        if (option == "-imfchan" && !value.empty()) map.channel = value[0];
    } else if (std::ranges::count(map_vectors, option) > 0) {
        const glm::vec2 values =
            take_map_vector(rest, option == "-mm" ? 2 : 3, {option == "-s" ? 1 : 0, option == "-o" ? 0 : 1});
        if (option == "-s") map.texture.scale = values;
        if (option == "-o") map.texture.offset = values;
        if (option == "-mm") std::tie(map.base, map.gain) = std::pair(values.x, values.y);
    } else {
        return false;
    }
    line = rest;
    return true;
}

/// A name may hold spaces and signs, so it is tried whole, and then up to each place where a comment or more
/// options could start.
std::vector<std::string_view> map_names_in(std::string_view line) {
    constexpr std::size_t most = 8;
    std::vector<std::string_view> names;
    for (std::size_t i = 1; i < line.size() && names.size() < most; ++i) {
        if (line[i] == '#' || line.substr(i - 1).starts_with(" -"))
            names.push_back(trimmed(line.substr(0, i)));
    }
    names.push_back(line);
    std::ranges::reverse(names);
    return names;
}

Result<std::span<const std::uint8_t>> map_file_of(std::string_view name, std::string_view folder,
                                                  SideFiles& side_files) {
    if (name.size() > 1 && name.starts_with('"') && name.ends_with('"'))
        name = name.substr(1, name.size() - 2);
    const auto beside = guarded([&] { return side_files.read(std::string(folder).append(name)); });
    return beside || folder.empty() ? beside : guarded([&] { return side_files.read(name); });
}

std::uint8_t remapped_byte(const MtlMap& map, float byte) {
    return static_cast<std::uint8_t>(std::lround(std::clamp(255 * map.base + map.gain * byte, 0.0f, 255.0f)));
}

/// The pixel at a place in the picture itself, from 0 to 1.
glm::u8vec4 map_pixel_at(const MtlMap& map, glm::vec2 uv) {
    const BytePicture& picture = *map.texture.picture;
    const glm::ivec2 size(picture.width, picture.height);
    const glm::ivec2 at = glm::min(glm::ivec2(uv * glm::vec2(size)), size - 1);
    return picture.pixels[static_cast<std::size_t>(at.y) * picture.width + at.x];
}

/// A scalar map's value. One with no picture is white.
std::uint8_t map_value_at(const MtlMap& map, glm::vec2 uv) {
    if (!map.texture.picture) return 255;
    const glm::vec4 pixel(map_pixel_at(map, uv));
    const std::size_t channel = std::string_view("rgbm").find(map.channel);
    return remapped_byte(map, channel < 4 ? pixel[static_cast<int>(channel)]
                                          : glm::dot(glm::vec3(pixel), glm::vec3(0.2126f, 0.7152f, 0.0722f)));
}

}  // namespace

MtlMap MtlMaps::read(std::string_view line, std::string_view folder) {
    MtlMap map;
    while (take_map_option(line, map)) {
    }
    Result<std::span<const std::uint8_t>> bytes;
    std::string_view name;
    for (const std::string_view guess : map_names_in(line)) {
        name = guess;
        bytes = map_file_of(name, folder, side_files_);
        if (bytes || bytes.error().code != ErrorCode::not_found) break;
    }
    for (line = trimmed(line.substr(name.size())); take_map_option(line, map);) {
    }
    map.texture.offset.y = 1 - map.texture.scale.y - map.texture.offset.y;  // OBJ counts upwards.

    const auto picture =
        bytes.and_then([&](auto found) { return guarded([&] { return side_files_.picture(found); }); });
    if (!picture)
        side_files_.skip(fmt::format("left out a texture{}: {}",
                                     bytes ? fmt::format(", '{}'", excerpt(name)) : "",
                                     picture.error().message));
    map.texture.picture = picture.value_or(nullptr);
    return map;
}

template <class Texel>
Texture MtlMaps::derive(Purpose purpose, const MtlMap& map, const MtlMap& other, Texel texel) {
    const auto source_of = [](const MtlMap& m) {
        return Source(m.texture.picture.get(), m.channel, m.base, m.gain);
    };
    Texture texture = map.texture.picture ? map.texture : other.texture;
    std::shared_ptr<const BytePicture>& known = derived_[{purpose, source_of(map), source_of(other)}];
    if (!known) {
        derived_pixels_ += texture.picture->pixels.size();
        if (derived_pixels_ > limits::pixels)
            throw_error(ErrorCode::too_large, "its masks and scaled maps have more than {} pixels together",
                        limits::pixels);
        BytePicture made = *texture.picture;
        const glm::vec2 size(made.width, made.height);
        for (std::size_t i = 0; i < made.pixels.size(); ++i)
            made.pixels[i] = texel((glm::vec2(i % made.width, i / made.width) + 0.5f) / size);
        known = std::make_shared<const BytePicture>(std::move(made));
    }
    texture.picture = known;
    return texture;
}

MtlMaps::AlphaUse MtlMaps::alpha_use_of(const MtlMap& map) {
    if (!map.texture.picture) return AlphaUse::none;
    const auto [known, is_new] = alpha_uses_.try_emplace(map.texture.picture.get(), AlphaUse::none);
    if (!is_new) return known->second;
    std::size_t clear = 0;
    std::size_t solid = 0;
    for (const glm::u8vec4 pixel : map.texture.picture->pixels) {
        clear += pixel.a < 26 ? 1 : 0;
        solid += pixel.a > 191 ? 1 : 0;
    }
    const std::size_t all = map.texture.picture->pixels.size();
    // Programs that have no use for alpha leave it all zero. A leaf is half clear only at its edges.
    if (clear < all && solid < all)
        known->second = all - clear - solid > solid ? AlphaUse::glass : AlphaUse::holes;
    return known->second;
}

Texture MtlMaps::colors_of(const MtlMap& map) {
    if (!map.texture.picture || (map.base == 0 && map.gain == 1)) return map.texture;
    return derive(Purpose::color, map, {}, [&](glm::vec2 uv) {
        glm::u8vec4 pixel = map_pixel_at(map, uv);
        for (int i = 0; i < 3; ++i) pixel[i] = remapped_byte(map, pixel[i]);
        return pixel;
    });
}

void MtlMaps::set_color(const MtlMap& diffuse, const MtlMap& dissolve, MeshMaterial& material) {
    material.color_map = colors_of(diffuse);
    // A map_d that names the colour's picture asks for its alpha, and not for its dark parts to be holes.
    const bool same = dissolve.texture.picture == diffuse.texture.picture &&
                      (dissolve.channel == 0 || dissolve.channel == 'm');
    const AlphaUse use = alpha_use_of(diffuse);
    if (use != AlphaUse::none) material.cutoff = use == AlphaUse::glass ? 0.1f : 0.5f;
    material.blends = use == AlphaUse::glass;
    if (!dissolve.texture.picture) return;
    if (same) {
        const bool all_clear = use == AlphaUse::none && diffuse.texture.picture->pixels[0].a < 128;
        if (all_clear) material.cutoff = 0.5f;
        return;
    }
    MtlMap mask = dissolve;
    if (mask.channel == 0) mask.channel = alpha_use_of(mask) != AlphaUse::none ? 'm' : 'l';
    material.mask =
        derive(Purpose::mask, mask, {}, [&](glm::vec2 uv) { return glm::u8vec4(map_value_at(mask, uv)); });
}

void MtlMaps::set_metal(const MtlMap& metal, const MtlMap& rough, MeshMaterial& material) {
    if (material.finish.metal == 0 && material.finish.glass == 0) return;
    if (!metal.texture.picture && !rough.texture.picture) return;
    material.metal_map = derive(Purpose::metal, metal, rough, [&](glm::vec2 uv) {
        return glm::u8vec4(255, map_value_at(rough, uv), map_value_at(metal, uv), 255);
    });
}

}  // namespace karst::triangles
