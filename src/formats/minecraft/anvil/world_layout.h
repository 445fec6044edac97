// Finds a world, its dimensions and their regions, from whichever part of it the user names.
#pragma once

#include "formats/minecraft/anvil/regions.h"

namespace karst::minecraft {

/// Whether `find_world` is the one to open a path, or to say what is wrong with it.
[[nodiscard]] bool looks_like_world(const std::filesystem::path& path);

/// Karst's name for a dimension, from the game's name or number: "nether" for "minecraft:the_nether" or "-1".
[[nodiscard]] std::string dimension_named(std::string_view name);

struct WorldLayout {
    std::shared_ptr<const FileTree> tree;
    std::string root{};  ///< The folder in the tree that has `level.dat`. It is empty, or ends in `/`.
    /// What must not be written in or replaced: the world's folder, or else the file that was named.
    std::filesystem::path own_place{};
    /// What to name to find it again, however it was named now: the same, unless it is one region.
    std::filesystem::path address{};
    std::vector<std::string> dimensions{};  ///< Those that have regions.
    std::string dimension{};
    std::map<PlanPos, Region> regions{};  ///< Of that one. Empty files are left out.
};

/// `path` is a world's folder or one around it, a zip of either, `level.dat`, the folder of a dimension or of
/// its regions, or one region. With no `dimension` it takes the one that the path leads to, or else the
/// first. Failures throw.
[[nodiscard]] WorldLayout find_world(const std::filesystem::path& path, std::string_view dimension);

}  // namespace karst::minecraft
