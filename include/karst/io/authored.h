// The cameras, light and film that a file's author set. docs/formats.md is the guide.
// Any number of threads may call this at once. Nothing keeps a reference to an argument.
#pragma once

#include <cstddef>
#include <glm/vec3.hpp>
#include <optional>
#include <vector>

#include "karst/formats/voxel_file.h"
#include "karst/scene/camera.h"
#include "karst/scene/lighting.h"

namespace karst::io {

/// Each optional is empty unless the author changed that setting from what the editor writes by itself.
/// The cameras pass `Camera::check`, and the sun and the sky pass `Lighting::check`.
struct Authored {
    /// One for each of the file's slots, up to 1,000, in the space of `ModelSet::flatten`. A slot that has no
    /// position frames the model from its angles, in any picture that is at least as wide as it is high.
    std::vector<Camera> cameras{};
    /// The index of the first camera that the author placed and that sees the model at frame 0.
    std::optional<std::size_t> camera{};
    std::optional<Sun> sun{};
    std::optional<glm::vec3> sky{};    ///< The radiance of a `UniformSky`.
    std::optional<glm::vec3> floor{};  ///< A linear colour.
    std::optional<float> exposure{};   ///< In stops.
    std::optional<float> vignette{};   ///< From 0 to 1.
    std::optional<float> bloom{};      ///< The share of light that spreads as glare.
    std::optional<bool> aces{};        ///< Whether the tone curve is that of ACES.
};

/// Reads the settings of a MagicaVoxel file; any other file has none. A value that cannot be read counts as
/// unchanged, and one that is out of range is clamped. If the author placed a camera, this flattens the file.
[[nodiscard]] Authored authored_settings(const VoxelFile& file);

}  // namespace karst::io
