// Changes to a world. docs/editing.md is the guide.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "karst/field/shape.h"
#include "karst/voxel/edit_view.h"
#include "karst/voxel/model.h"

namespace karst {

class Canvas;

/// Voxels by material, without air. One that changed its material counts in both.
struct Tally {
    std::map<MaterialId, std::int64_t> added, removed;
};

struct Brush {
    /// 0 to 1: how far the surface moves towards the result, or else the share of voxels that change.
    float strength = 1;
    /// If any are listed, only voxels of these materials change. Air is a material too.
    std::vector<MaterialId> only{};
    std::vector<MaterialId> except{};
    /// 0 to 1: the share of the way to the middle over which smooth, flatten, raise and lower fade in.
    float softness = 0.5f;
    std::uint32_t seed = 0;  ///< Varies which voxels a weak brush picks.
};

/// Copied voxels, from (0, 0, 0) to `size`.
struct Clip {
    Volume voxels;
    glm::ivec3 size{0};
};

struct PasteOptions {
    int quarter_turns = 0;  ///< Anticlockwise about Y, after the mirrors.
    std::array<bool, 3> mirror{};
    bool with_air = false;  ///< Whether the clip's air overwrites too.
    Brush brush{};
};

struct FloodOptions {
    Box within = Box::world();
    std::size_t max_voxels = 1 << 22;  ///< More is an error, as when the space is open.
};

/// A buffer of changes, from `World::edit`, which nothing else sees until `World::commit`. It reaches
/// anywhere, loaded or not. Lengths are in voxels.
/// It belongs to its world's thread, and must not be used once the world is closed.
///
/// A call that fails changes nothing. It fails on a value out of range, on an unknown material, on a chunk
/// that cannot be read, and on a shape or box with no end or that meets more than 32,768 chunks (4,096 where
/// distances are worked out).
class Edit {
public:
    Edit(Edit&&) noexcept;
    Edit& operator=(Edit&&) noexcept;
    ~Edit();

    /// With this edit's own changes.
    [[nodiscard]] Result<MaterialId> get(VoxelPos p);
    [[nodiscard]] Result<> set(VoxelPos p, MaterialId id);
    /// For many voxels one by one: write to the view, and then `apply` it.
    [[nodiscard]] Result<EditView> view(const Box& box);
    [[nodiscard]] Result<Tally> apply(const EditView& view);

    /// With the shape's materials, over whatever is there.
    [[nodiscard]] Result<Tally> add(const field::Shape& shape, const Brush& brush = {});
    [[nodiscard]] Result<Tally> carve(const field::Shape& shape, const Brush& brush = {});
    /// Moves no surface: a solid paints solids, and any other material paints the others but air.
    [[nodiscard]] Result<Tally> paint(const field::Shape& shape, MaterialId material,
                                      const Brush& brush = {});
    [[nodiscard]] Result<Tally> replace(const field::Shape& shape, MaterialId from, MaterialId to,
                                        const Brush& brush = {});

    // These move the surface of what is solid. New voxels take the material of the nearest old one.
    [[nodiscard]] Result<Tally> smooth(const field::Shape& shape, const Brush& brush = {});
    /// Towards the plane through `point`, solid behind it.
    [[nodiscard]] Result<Tally> flatten(const field::Shape& shape, glm::dvec3 point,
                                        glm::dvec3 normal = {0, 1, 0}, const Brush& brush = {});
    /// By up to 32 voxels.
    [[nodiscard]] Result<Tally> raise(const field::Shape& shape, double height, const Brush& brush = {});
    [[nodiscard]] Result<Tally> lower(const field::Shape& shape, double height, const Brush& brush = {});

    /// Changes all that is joined to `start` by faces, and is of its material.
    [[nodiscard]] Result<Tally> flood(VoxelPos start, MaterialId id, const FloodOptions& options = {});

    [[nodiscard]] Result<Clip> copy(const Box& box);
    /// `corner` is the lowest voxel of the box that the turned clip fills.
    [[nodiscard]] Result<Tally> paste(const Clip& clip, VoxelPos corner, const PasteOptions& options = {});

    /// The host's own bytes, saved with the voxels. Empty ones remove the entry. Undo leaves these alone...
    void set_data(std::string key, std::string bytes);
    /// ...but takes these back. They stay when their voxel changes.
    [[nodiscard]] Result<> set_data_at(VoxelPos p, std::string bytes);

    /// Whether it has changed no voxel and holds no data, as when its brushes have met nothing.
    [[nodiscard]] bool empty() const;
    /// Heap bytes of the chunks that it has read or changed, and of its data. It looks at all of them.
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    friend class World;
    explicit Edit(std::unique_ptr<Canvas> canvas);

    std::unique_ptr<Canvas> canvas_;
};

}  // namespace karst
