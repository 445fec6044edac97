// What a world's `level.dat` and its players' files tell (Minecraft wiki, "Java Edition level format").
#pragma once

#include <glm/vec3.hpp>

#include "formats/file_tree.h"

namespace karst::minecraft {

struct Whereabouts {
    std::string dimension;
    glm::dvec3 position{0};
    std::optional<double> yaw_deg{};  ///< The game's: 0 looks along +Z, and 90 along -X.
};

struct LevelInfo {
    std::string name{}, version{};
    std::vector<Whereabouts> starts{};  ///< The player's, if there is one, and then the spawn.
    std::optional<std::string> warning{};
};

/// The terrain needs none of it, so what is missing or damaged is left out.
[[nodiscard]] LevelInfo read_level_info(const FileTree& tree, const std::string& root);

}  // namespace karst::minecraft
