// The chunks of a Goxel project, parsed but not yet turned into voxels. Everything here has Goxel's axes,
// with Z up, and points into the file's bytes.
#pragma once

#include <cstdint>
#include <glm/mat4x4.hpp>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace karst::gox {

inline constexpr std::string_view magic = "GOX ";

/// How a layer acts on those below it. The numbers are the file's, and these four are all that the editor
/// offers.
enum class LayerMode : std::uint8_t { add = 0, subtract = 1, paint = 3, intersect = 5 };

struct LayerMaterial {
    glm::vec4 color{1};  ///< Linear. It multiplies the voxels' colours, and its alpha is the opacity.
    glm::vec3 emission{0};
    float metallic = 0, roughness = 0;
};

struct PlacedBlock {
    std::uint32_t index;  ///< Into `Project::blocks`.
    glm::ivec3 corner;
};

struct ProjectLayer {
    std::string_view name{};
    std::vector<PlacedBlock> blocks{};
    int id = 0;
    int base_id = 0;  ///< The id of the layer that it is a clone of, or 0.
    /// For a clone it moves the base's voxels, and for a shape it moves the cube from -1 to 1. The blocks of
    /// any other layer are in place already.
    glm::mat4 matrix{1};
    std::string_view shape{};  ///< "sphere", "cube" or "cylinder", or empty.
    std::uint32_t shape_color = 0;
    int material = -1;  ///< An index into `Project::materials`. Any other number means a plain material.
    LayerMode mode = LayerMode::add;
    bool visible = true;
    bool has_picture = false;  ///< Whether it shows a reference picture.
};

struct Project {
    int version = 0;
    std::vector<std::span<const std::uint8_t>> blocks;  ///< Each is a PNG that holds 16x16x16 voxels.
    std::vector<ProjectLayer> layers;                   ///< From the bottom up.
    std::vector<LayerMaterial> materials;
    std::optional<glm::mat4> image_box;  ///< It moves the cube from -1 to 1, and shapes end at its sides.
    int cameras = 0;
    bool has_light = false;
};

/// Throws on bad input.
[[nodiscard]] Project parse_project(std::span<const std::uint8_t> bytes);

}  // namespace karst::gox
