// The normal map that goes with a sprite sheet: its bytes, which have no gamma, and its file.
#pragma once

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/files/file_set.h"
#include "core/files/system.h"
#include "formats/images/encoders.h"

namespace karst {

/// A clear pixel that faces the viewer, so that filtering at a sprite's edge mixes in no stray direction.
inline constexpr glm::u8vec4 clear_normal{128, 128, 255, 0};

/// An anti-aliased edge covers pixels whose centres miss the model. They take their neighbours' normals.
inline glm::vec3 sum_of_normals_around(const Image& normals, int x, int y) {
    glm::vec3 sum(0);
    for (int row = std::max(y - 1, 0); row < std::min(y + 2, normals.height()); ++row) {
        for (int column = std::max(x - 1, 0); column < std::min(x + 2, normals.width()); ++column)
            sum += glm::vec3(normals.at(column, row));
    }
    return sum;
}

/// Stores the direction of each of `normals` as (n + 1) / 2, with the alpha of `colors`, which has the same
/// size.
inline BytePicture normals_to_bytes(const Image& normals, const BytePicture& colors) {
    const auto has_direction = [](glm::vec3 normal) { return std::isnormal(glm::dot(normal, normal)); };
    BytePicture map{colors.width, colors.height, {}};
    map.pixels.reserve(colors.pixels.size());
    for (int y = 0; y < map.height; ++y) {
        for (int x = 0; x < map.width; ++x) {
            const std::uint8_t alpha = colors.pixels[map.pixels.size()].a;
            glm::vec3 normal(normals.at(x, y));
            if (!has_direction(normal) && alpha > 0 && alpha < 255)
                normal = sum_of_normals_around(normals, x, y);
            normal = alpha > 0 && has_direction(normal) ? glm::normalize(normal) : glm::vec3(0, 0, 1);
            map.pixels.emplace_back(glm::round((normal + 1.0f) * 127.5f), alpha);
        }
    }
    return map;
}

/// `walk.png` gives `walk-normal.png`.
inline std::filesystem::path normal_map_path(const std::filesystem::path& sheet) {
    return std::filesystem::path(sheet).replace_filename(sheet.stem().string() + "-normal" +
                                                         sheet.extension().string());
}

/// Has `files` delete the normal map of the sheet that they replace, if Karst made it and nobody has changed
/// it.
inline Result<> remove_old_normal_map(FileSet& files, const std::filesystem::path& sheet,
                                      const OutputRule& rule) {
    const std::filesystem::path map = normal_map_path(sheet);
    if (!file_id(sheet) || read_mark(map) != Mark::normal_map || !rule.check(map)) return {};
    return files.remove(map);
}

}  // namespace karst
