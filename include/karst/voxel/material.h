#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "karst/core/image.h"
#include "karst/core/result.h"
#include "karst/voxel/material_id.h"

namespace karst {

enum class Opacity : std::uint8_t { opaque, cut_out, translucent };
enum class MatterState : std::uint8_t { solid, liquid, passable };
enum class BlockShape : std::uint8_t { cube, cross, boxes };

/// Part of a voxel, in coordinates from 0 to 1.
struct ShapeBox {
    glm::vec3 min{0}, max{1};
    friend bool operator==(const ShapeBox&, const ShapeBox&) = default;
};

/// A flat part of a block's model, at any angle: a parallelogram in the voxel's coordinates from 0 to 1. It
/// is seen only from its front, to which `cross(across, up)` points, and only as far as it lies in the voxel.
struct ShapeFace {
    glm::vec3 corner{0}, across{1, 0, 0}, up{0, 1, 0};
    /// Where `corner` lies in the picture, and how far the two edges lead in it. The picture's top left is
    /// (0, 0), and its bottom right is (1, 1).
    glm::vec2 uv{0, 1}, uv_across{1, 0}, uv_up{0, -1};
    std::string texture{};  ///< As in `Material::textures`.
    friend bool operator==(const ShapeFace&, const ShapeFace&) = default;
};
inline constexpr std::size_t max_shape_faces = 1024;

/// Pictures by the names in `Material::textures`. To change one, put a new picture in its place.
using Textures = std::map<std::string, std::shared_ptr<const Image>>;

/// Plants on a material's open top faces. They are seen, but are no voxels. Each is from 0 to 1.
struct Foliage {
    float grass = 0, flowers = 0;
    friend bool operator==(const Foliage&, const Foliage&) = default;
};

/// What a voxel is made of. With only a name and a colour it is a solid Lambertian cube.
struct Material {
    std::string name{};     ///< Unique in its table, and stable: files know a material by it.
    glm::vec3 color{0.5f};  ///< Linear reflectance, 0 to 1.
    glm::vec3 emission{0};  ///< Radiance.
    float metallic = 0;     ///< 0 to 1: the share of the surface that reflects as metal of `color`.
    float roughness = 0;    ///< 0 to 1, of metal and of translucent surfaces.

    Opacity opacity = Opacity::opaque;
    // These four apply to translucent materials.
    float transmission = 1;  ///< 0 to 1: the share of the surface that is clear.
    float ior = 1.5f;        ///< Index of refraction, 1 to 4.
    float tint_depth = 4;    ///< White light has become `color` after this many voxels.
    float cloudiness = 0;    ///< Scattering events per voxel. Above 0, `color` is their albedo, not a tint.

    /// A name for each `Face`, of a picture that multiplies `color`. An empty or unknown one is white.
    std::array<std::string, 6> textures{};
    int texture_span = 1;  ///< The voxels that a texture spans before it repeats, up to 4096.
    float variation = 0;   ///< 0 to 1: each voxel is brighter or darker by up to this share.
    Foliage foliage{};

    bool hides_own_faces = true;  ///< No face shows between two such voxels. False for leaves.
    MatterState state = MatterState::solid;
    BlockShape shape = BlockShape::cube;
    std::vector<ShapeBox> boxes{};  ///< The parts of `BlockShape::boxes`.
    float density = 1000;           ///< Kilograms per cubic metre.
    float friction = 0.6f;          ///< Coulomb's coefficient.
    std::uint64_t tag = 0;          ///< For the host. Karst does not look at it.

    float ripples = 0;      ///< 0 to 1: how steep the waves on the level faces of a translucent material are.
    int ripple_length = 8;  ///< From crest to crest, in voxels, up to 4096.
    /// 0 to 1: the share of sunlight that comes through one voxel and lights its far side, as with leaves. It
    /// does not apply to translucent materials.
    float backlight = 0;

    float viscosity = 0.001f;  ///< Of a liquid, in pascal seconds. That is water's; honey has 10, lava 100.
    /// Makes each voxel of this liquid that was generated or placed a source, which stays full whatever flows
    /// out of it or into it. That suits an ocean or a spring.
    bool endless = false;
    float strength = 5e6f;  ///< Of a solid: the stress at which it breaks, in pascals.

    /// If there are any, pictures and meshes show these in place of the boxes of `BlockShape::boxes`. The
    /// boxes still collide, and stand in wherever there is no room for detail, as at coarse levels.
    std::vector<ShapeFace> faces{};
    /// Above 0, the eye sees an emitter glow with this multiple of its textured colour, in place of
    /// `emission`, which still lights all else. So a bright lamp keeps its picture.
    float texture_glow = 0;

    friend bool operator==(const Material&, const Material&) = default;
};

/// Materials by id. It starts with air alone, and an id never changes its meaning.
/// Any number of threads may read it while none writes.
class MaterialTable {
public:
    MaterialTable();

    /// Fails on an empty or taken name, a value out of range, or a full table.
    [[nodiscard]] Result<MaterialId> add(Material material);

    /// Changes a material for every voxel that has it. Fails as `add` does, and for air or an unknown id.
    [[nodiscard]] Result<> replace(MaterialId id, Material material);

    [[nodiscard]] std::optional<MaterialId> find(std::string_view name) const;

    /// `id` must be below `size()`. The reference lasts until the next `add`.
    [[nodiscard]] const Material& operator[](MaterialId id) const { return materials_[id]; }

    /// The number of materials, counting air.
    [[nodiscard]] std::size_t size() const { return materials_.size(); }

    friend bool operator==(const MaterialTable& a, const MaterialTable& b) {
        return a.materials_ == b.materials_;
    }

private:
    std::vector<Material> materials_;
    std::map<std::string, MaterialId, std::less<>> ids_;
};

}  // namespace karst
