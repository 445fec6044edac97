// Changes the colours and materials of a scene and of its models, and touches no voxel.
// Any thread may call these, each on values of its own.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "karst/scene/scene.h"

namespace karst::io {

struct MaterialChange {
    /// A material's name or id, a Minecraft block in any state, an sRGB colour such as "#ff8800", or "all".
    std::string target;
    std::vector<std::function<void(Material&)>> edits;  ///< Applied in order to each material that matches.

    [[nodiscard]] bool matches(const Material& material, MaterialId id) const;
};

/// Gives a material a linear colour. An emitter glows in that colour, as strongly as before.
void recolor(Material& material, glm::vec3 color);

struct Restyling {
    std::filesystem::path palette{};  ///< A file for `read_palette`, or empty. Its colours replace textures.
    /// Whether material n takes the palette's nth colour, or else the nearest. By default it is the nth if
    /// the palette is long enough.
    std::optional<bool> by_index{};
    std::vector<MaterialChange> changes{};
    /// False for a world that is still adding materials: a change that matches none is then no error.
    bool must_match = true;
};

/// Changes the scene's materials, and gives its instances changed copies of their own. The palette goes
/// first, but changes are matched in the materials as given, so that two colours can be swapped. `terrain`
/// tells which of the scene's are in use; if it is empty, all are. Returns warnings.
///
/// A failure changes nothing. An error about the palette has its path. A change that matches no material is
/// `not_found`, with no path.
[[nodiscard]] Result<std::vector<std::string>> restyle(Scene& scene, std::span<const Volume> terrain,
                                                       const Restyling& restyling);

}  // namespace karst::io
