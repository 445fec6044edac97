// Changes to a world. docs/editing.md is the guide.
#pragma once

#include "karst/world/change.h"

namespace karst {

class DraftPool;

/// A buffer of changes, from `World::edit`, which nothing else sees until `World::commit`. It has all the
/// brushes of a `VoxelEdit`, and they reach anywhere, loaded or not. It belongs to its world's thread, and
/// must not be used once the world is closed.
class Edit : public VoxelEdit {
public:
    Edit(Edit&&) noexcept;
    Edit& operator=(Edit&&) noexcept;
    ~Edit();

    /// The host's own bytes, saved with the world. Empty ones remove the entry.
    void set_data(std::string key, std::string bytes);

    // The commit fails if one of these is out of range, or names something that the world lacks.

    /// Changes a material for every voxel that has it. New ones come from `World::add_material`.
    void set_material(MaterialId id, Material material);
    /// Null removes it.
    void set_texture(std::string name, std::shared_ptr<const Image> picture);
    void set_lighting(Lighting lighting);
    /// Makes an instance a body, changes its body, or with nothing takes that away. Undo also puts the
    /// instance back where it is at the commit.
    void set_body(InstanceId id, std::optional<Body> body);

    /// Joins two bodies, or a body and the terrain, where they stand in this edit. The id stays valid after
    /// the commit, which fails unless they are bodies by then. Fails on an unknown instance, and as
    /// `Joint::check` does.
    [[nodiscard]] Result<JointId> add_joint(JointKind kind, const JointPlacement& placement,
                                            const JointOptions& options = {});
    /// The same for a joint whose ends are known, such as one from `World::joints`.
    [[nodiscard]] Result<JointId> add_joint(const Joint& joint);
    /// Changes a joint, or with nothing removes it. Undo also puts back the bodies that it held together.
    void set_joint(JointId id, const std::optional<Joint>& joint);

    /// The world's models with this edit's changes. The world keeps one copy of them for its edits, so
    /// only an edit that asks while another has that pays for a list of all instances. The ids that it gives
    /// out stay valid after the commit, and the reference lasts until then.
    [[nodiscard]] Models& models();

    /// Whether it holds no change, as when its brushes have met nothing.
    [[nodiscard]] bool empty() const;
    /// Heap bytes of the chunks that it has read or changed, and of its data. It looks at all of them.
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    friend class Store;
    struct Parts;

    Edit(std::unique_ptr<EditBuffer> buffer, std::shared_ptr<DraftPool> drafts);
    /// All that it holds, with what it has read as the side before.
    [[nodiscard]] Change proposal() const;

    std::unique_ptr<Parts> parts_;
};

}  // namespace karst
