// What a voxel's index looks like.
#pragma once

#include "karst/sprite/canvas.h"
#include "karst/sprite/splat.h"

namespace karst {

enum class Cover : std::uint8_t {
    no_entry,
    solid,  ///< It hides the faces of its neighbours, and blends with nothing.
    small,  ///< As `solid`, but too small to close a crease, so voxels that touch air by an edge or a corner
            ///< are drawn.
    see_through,  ///< It has holes or partly clear pixels, and hides only the faces of its own index.
    part,         ///< It hides no face, as a slab does not.
};

/// Derive from it to draw voxels in a way of your own. It must not change while it is drawn from,
/// and its calls come on the thread of each `draw_sprites` that uses it.
class LookMap {
public:
    virtual ~LookMap() = default;

    [[nodiscard]] virtual Cover cover(MaterialId /*index*/) const { return Cover::solid; }
    /// Whether it is drawn up to its level, and in the voxels that it shares. If not, it fills its own voxels
    /// and no others, as a liquid does that has frozen.
    [[nodiscard]] virtual bool has_level(MaterialId /*index*/) const { return true; }
    /// Whether two different indices are drawn as one body, with no face between them.
    [[nodiscard]] virtual bool joins(MaterialId /*index*/, MaterialId /*other*/) const { return false; }
    /// Called only for an index that has an entry.
    virtual void draw(const Splat& splat, SpriteCanvas& canvas) const = 0;
};

enum class LookKind : std::uint8_t {
    pixel,   ///< One, whatever the scale.
    rect,    ///< A rectangle that meets those of its neighbours.
    cube,    ///< Its faces.
    bitmap,  ///< A picture, centred on it.
};

struct VoxelLook {
    LookKind kind = LookKind::cube;
    glm::vec4 color{1};  ///< Linear and premultiplied. It multiplies a bitmap.
    bool shaded = true;
    std::shared_ptr<const Image> bitmap{};
    float bitmap_scale = 1;         ///< The width of the bitmap's pixels, times `Splat::zoom`.
    std::vector<ShapeBox> boxes{};  ///< If there are any, a cube is drawn as these.
    bool has_level = true;          ///< As `LookMap::has_level`.
    float joining_index = 0;  ///< Looks that share one above 0 join. A translucent liquid's is its `ior`.

    /// In its `plain_color`. Glass is partly clear, emitters are not shaded, and shapes are kept.
    [[nodiscard]] static VoxelLook of(const Material& material, LookKind kind, const Textures& textures = {});
};

/// A material's colour, times about the mean of its top texture. A black emitter has its light's colour.
[[nodiscard]] glm::vec3 plain_color(const Material& material, const Textures& textures);

/// The built-in look map: an entry for each index.
class LookTable final : public LookMap {
public:
    LookTable() = default;
    /// With `VoxelLook::of` each.
    LookTable(const MaterialTable& materials, LookKind kind, const Textures& textures = {});

    /// Restyles every voxel that has the index. Fails for a bitmap look with no bitmap, or a value out of
    /// range.
    [[nodiscard]] Result<> set(MaterialId index, VoxelLook look);
    /// Null if it has no entry. Valid until the next `set`.
    [[nodiscard]] const VoxelLook* find(MaterialId index) const;

    [[nodiscard]] Cover cover(MaterialId index) const override;
    [[nodiscard]] bool has_level(MaterialId index) const override;
    [[nodiscard]] bool joins(MaterialId index, MaterialId other) const override;
    void draw(const Splat& splat, SpriteCanvas& canvas) const override;

private:
    struct Entry {
        VoxelLook look{};
        Cover cover = Cover::no_entry;
    };
    std::vector<Entry> entries_;
};

}  // namespace karst
