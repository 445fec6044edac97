// Brushes for any voxels: a world's terrain, a model or a bare volume. docs/editing.md is the guide.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "karst/field/shape.h"
#include "karst/voxel/edit_view.h"
#include "karst/voxel/model.h"
#include "karst/voxel/voxel_data.h"

namespace karst {

class EditBuffer;

/// What a brush or a commit did.
struct Tally {
    /// Voxels by material, without air. One that changed its material counts in both.
    std::map<MaterialId, std::int64_t> added, removed;
    VoxelData removed_data{};  ///< What went with the voxels that became air, or that a paste replaced.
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
    VoxelData data{};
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

/// Brushes that work on a buffer of changes. A world's `Edit` is one of these; so is the editor of a model or
/// of any other `Volume`, whose voxels come back from `volume`. Lengths are in voxels. One thread at a time
/// may use it.
///
/// A call that fails changes nothing. It fails on a value out of range, on an unknown material, on a chunk
/// that cannot be read, and on a shape or box with no end or that meets more than 32,768 chunks (4,096 where
/// distances are worked out).
class VoxelEdit {
public:
    /// `materials` says which ids exist and which are solid. With `smooth`, distances to the surface are
    /// kept.
    explicit VoxelEdit(Volume volume, MaterialTable materials = {}, bool smooth = false);
    VoxelEdit(VoxelEdit&&) noexcept;
    VoxelEdit& operator=(VoxelEdit&&) noexcept;
    ~VoxelEdit();

    /// The volume that it was given, with the changes so far. A world's edit has only the chunks that it
    /// changed.
    [[nodiscard]] Volume volume() const;

    /// With this edit's own changes.
    [[nodiscard]] Result<MaterialId> get(VoxelPos p);
    [[nodiscard]] Result<> set(VoxelPos p, MaterialId id);
    [[nodiscard]] Result<Liquid> liquid(VoxelPos p);
    /// In place of any liquid that the voxel has; an amount of 0 dries it. A plant, or a block that is no
    /// cube, stays and shares the voxel. Fails on a solid cube.
    [[nodiscard]] Result<> set_liquid(VoxelPos p, Liquid liquid);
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
    /// Pasted voxels bring their data. `corner` is the lowest voxel of the box that the turned clip fills.
    [[nodiscard]] Result<Tally> paste(const Clip& clip, VoxelPos corner, const PasteOptions& options = {});

    /// The host's own bytes for one voxel; empty ones remove the entry. The data belongs to the voxel: it is
    /// copied and pasted with it, stays when it is painted, and goes when it becomes air.
    [[nodiscard]] Result<> set_data_at(VoxelPos p, std::string bytes);
    /// In a box of any size, with this edit's own changes.
    [[nodiscard]] Result<VoxelData> data_in(const Box& box);

protected:
    explicit VoxelEdit(std::unique_ptr<EditBuffer> buffer);
    /// Null once it has been moved from.
    [[nodiscard]] EditBuffer* buffer() const { return buffer_.get(); }

private:
    friend EditBuffer& buffer_of(VoxelEdit& edit) { return *edit.buffer_; }

    std::unique_ptr<EditBuffer> buffer_;
};

}  // namespace karst
