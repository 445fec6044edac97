// Reads a PNG as voxels. Unless the options say which it is, a grey and opaque picture is a height map, and
// any other is a flat picture, one voxel thick.
#include "formats/readers.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

#include "formats/bad_file.h"
#include "formats/color_table.h"
#include "formats/limits.h"
#include "formats/pictures/height_field.h"
#include "formats/pictures/picture_decoder.h"
#include "formats/single_model.h"
#include "voxel/volume_builder.h"

namespace karst {
namespace {

constexpr int top_level = 65535, relief_bands = 32;

bool is_solid(glm::u8vec4 pixel) {
    return pixel.a >= 128;
}
Paint paint_of_pixel(glm::u8vec4 pixel) {
    return paint_of({pixel.r, pixel.g, pixel.b});
}

bool looks_like_heights(const BytePicture& picture) {
    return std::ranges::all_of(picture.pixels,
                               [](glm::u8vec4 p) { return p.r == p.g && p.g == p.b && p.a == 255; });
}

/// Upright, and the right way round when seen from +Z.
VoxelFile flat_picture(const BytePicture& picture) {
    VoxelFile file{.format = "PNG picture", .kind = FileKind::flat_picture};
    ColorTable colors;
    for (const glm::u8vec4 pixel : picture.pixels) {
        if (is_solid(pixel)) colors.count(paint_of_pixel(pixel));
    }
    colors.make_materials(file);
    VolumeBuilder builder;
    auto pixel = picture.pixels.begin();
    for (int y = picture.height - 1; y >= 0; --y) {
        for (int x = 0; x < picture.width; ++x, ++pixel) {
            if (is_solid(*pixel)) builder.add({x, y, 0}, colors.id(paint_of_pixel(*pixel)));
        }
    }
    set_single_model(file, builder.finish());
    return file;
}

/// As on a relief map: green lowlands, then earth, rock and snow.
Paint relief_paint(int band) {
    constexpr std::array<glm::vec3, 5> stops{
        {{74, 124, 62}, {112, 148, 72}, {146, 128, 88}, {136, 130, 126}, {238, 240, 242}}};
    const float place = static_cast<float>(band) * (stops.size() - 1) / (relief_bands - 1);
    const std::size_t low = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    return paint_of_pixel({glm::mix(stops[low], stops[low + 1], place - static_cast<float>(low)), 255});
}

BytePicture read_color_map(const ReadOptions& options) {
    const std::filesystem::path& path = options.color_map;
    const std::vector<std::uint8_t> bytes = limits::read_input(options, path, limits::file_bytes);
    Result<BytePicture> picture = guarded([&] { return decode_picture(bytes, options); });
    if (!picture) throw Exception(in_file(path, picture.error()));
    return std::move(*picture);
}

VoxelFile height_map(GreyPicture grey, const ReadOptions& options) {
    const BytePicture color_map = options.color_map.empty() ? BytePicture() : read_color_map(options);
    const auto paint_at = [&](std::int64_t i) {
        if (color_map.pixels.empty()) return relief_paint(grey.levels[i] * relief_bands / (top_level + 1));
        const std::int64_t x = (2 * (i % grey.width) + 1) * color_map.width / (std::int64_t{2} * grey.width);
        const std::int64_t y =
            (2 * (i / grey.width) + 1) * color_map.height / (std::int64_t{2} * grey.height);
        return paint_of_pixel(color_map.pixels[y * color_map.width + x]);
    };
    const std::int64_t usual = std::clamp(std::max(grey.width, grey.height) / 4, 8, 256);
    const std::int64_t height = options.height > 0 ? options.height : usual;
    HeightField field{.width = grey.width, .depth = grey.height};
    field.heights.reserve(grey.levels.size());
    for (const std::int64_t level : grey.levels)
        field.heights.push_back(
            static_cast<std::uint16_t>(1 + (level * (height - 1) + top_level / 2) / top_level));
    field.check_size();

    VoxelFile file{.format = "PNG height map", .kind = FileKind::height_map};
    constexpr Paint earth = paint_of({110, 92, 74});
    ColorTable colors;
    colors.count(earth, grey.levels.size());
    for (std::int64_t i = 0; i < std::ssize(grey.levels); ++i) colors.count(paint_at(i));
    colors.make_materials(file);
    field.surface.reserve(grey.levels.size());
    for (std::int64_t i = 0; i < std::ssize(grey.levels); ++i)
        field.surface.push_back(colors.id(paint_at(i)));
    field.inside = colors.id(earth);
    set_single_model(file, field.voxels(options));
    return file;
}

}  // namespace

VoxelFile decode_png_voxels(std::span<const std::uint8_t> bytes, const ReadOptions& options) {
    const bool asks_for_heights = options.height > 0 || !options.color_map.empty();
    if (options.picture == PictureUse::flat) return flat_picture(decode_picture(bytes, options));
    if (options.picture == PictureUse::by_content && !asks_for_heights) {
        if (const BytePicture picture = decode_picture(bytes, options); !looks_like_heights(picture))
            return flat_picture(picture);
    }
    return height_map(decode_grey_png(bytes, options), options);
}

}  // namespace karst
