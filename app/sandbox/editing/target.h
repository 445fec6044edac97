// The voxels that the tools work on, and their palette: those of one object, or the terrain.
#pragma once

#include "karst/voxel/asset_edit.h"
#include "sandbox/editing/document.h"

namespace karst::app::sandbox {

/// An instance of the world, or a node of its model. With no instance it stands for the terrain.
struct ObjectRef {
    InstanceId instance{}, node{};

    friend auto operator<=>(ObjectRef, ObjectRef) = default;
};

/// Null if there is no such thing.
[[nodiscard]] const Instance* find_object(const Document& document, ObjectRef ref);
/// The model whose nodes an instance shows. Null for a group, and for one that shows a single volume.
[[nodiscard]] const ModelSet* nodes_of(const Document& document, InstanceId instance);
/// As an outliner shows it.
[[nodiscard]] std::string label_of(const Document& document, ObjectRef ref);

/// It is valid for one frame of animation, and until the document's objects change. Failures throw.
class Target {
public:
    /// An instance whose model has a single object stands for that object.
    Target(Document& document, ObjectRef ref);

    [[nodiscard]] Document& document() const { return *document_; }
    [[nodiscard]] ObjectRef ref() const { return ref_; }
    [[nodiscard]] const ObjectPlace& place() const { return place_; }
    [[nodiscard]] bool is_terrain() const { return ref_.instance == InstanceId(); }
    /// False for a group, which has only a palette.
    [[nodiscard]] bool has_voxels() const { return is_terrain() || place_.volume; }
    /// An object's voxels. Null for the terrain and for a group.
    [[nodiscard]] const Volume* volume() const;
    /// Whether a hit is on its voxels.
    [[nodiscard]] bool holds(const Snapshot& voxels, const Hit& hit) const;

    /// Its voxels in a box of its own space.
    [[nodiscard]] Volume voxels_in(const Box& box) const;
    /// All of an object's, or as much of the terrain around a voxel as a tool may take at once.
    [[nodiscard]] Volume voxels_near(VoxelPos voxel) const;
    /// With their data.
    [[nodiscard]] Clip copy(const Box& box) const;
    /// Throws, with the reason, if its voxels cannot be changed.
    void check_editable() const;
    /// As part of the document's present step, as are the changes below.
    void change(const std::function<void(VoxelEdit&)>& change) const;

    [[nodiscard]] const MaterialTable& materials() const;
    /// An asset of these voxels, with the target's palette.
    [[nodiscard]] ModelSet model_of(Volume voxels) const;
    [[nodiscard]] Textures textures() const;
    /// Materials may be replaced or added.
    void change_materials(const std::function<void(MaterialTable&)>& change) const;
    /// Brings the materials that a model uses into the palette, and returns their ids for `Volume::remapped`.
    [[nodiscard]] std::vector<MaterialId> adopt(const ModelSet& other) const;

private:
    [[nodiscard]] const Instance* instance() const { return find_object(*document_, {ref_.instance}); }
    /// Null for the terrain, and for a group of instances.
    [[nodiscard]] const ModelSet* model() const;
    [[nodiscard]] bool has_model_palette() const;
    [[nodiscard]] VoxelEdit edit_of_object() const;

    Document* document_;
    ObjectRef ref_;
    ObjectPlace place_;
};

}  // namespace karst::app::sandbox
