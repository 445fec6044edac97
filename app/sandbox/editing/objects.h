// The chosen objects, and what can be done to them.
#pragma once

#include <algorithm>

#include "sandbox/editing/target.h"

namespace karst::app::sandbox {

/// Those that are chosen together are all instances of the world, or all nodes of one instance. Each change
/// is part of the document's present step. Failures throw.
class Objects {
public:
    explicit Objects(Document& document) : document_(&document) { follow(); }

    [[nodiscard]] const std::vector<ObjectRef>& chosen() const { return chosen_; }
    /// The last that was chosen. With none it is an asset's root, or else the terrain.
    [[nodiscard]] ObjectRef active() const {
        return chosen_.empty() ? ObjectRef{document_->root()} : chosen_.back();
    }
    [[nodiscard]] Target target() const { return {*document_, active()}; }
    [[nodiscard]] bool is_chosen(ObjectRef ref) const { return std::ranges::binary_search(sorted_, ref); }
    /// Whether it, or something that it lies in, is chosen.
    [[nodiscard]] bool covers(ObjectRef ref) const;
    /// Whether one of the chosen is locked.
    [[nodiscard]] bool locked() const;
    /// Around all that the chosen show, in a space that has this placement in the world.
    [[nodiscard]] Box bounds_in(const Placement& space) const;

    /// With `adds`, it joins those that are chosen, or leaves them.
    void choose(ObjectRef ref, bool adds = false);
    void choose_layer(int key);
    /// Finds the chosen again, after an undo or another player may have renumbered them.
    void follow();

    /// An empty object, beside the active one. In a world it stands at `position`.
    void add(glm::dvec3 position);
    /// Adds an object with these voxels, which stands and moves as the active one does.
    void add_twin(Volume voxels);
    /// Into the asset, or else into the world.
    void place(const ModelSet& model, Instance instance);
    /// The chosen nodes as an asset of their own.
    [[nodiscard]] ModelSet extract() const;

    // These need a choice.
    void duplicate(Duplicate kind);
    void remove();
    void group();
    void ungroup();
    /// Into `parent`, before its child `before` if that is a node. A node stays in its own model.
    void move_into(ObjectRef parent, InstanceId before = {});
    /// One place up or down among its siblings.
    void reorder(int by);
    /// By a map of the world's space.
    void transform(const Placement& map);

    void change(ObjectRef ref, const std::function<void(Instance&)>& change) const;
    void change_all(const std::function<void(Instance&)>& change) const;
    /// The model whose layers and frames are on show, which is that of the active object. It may be null.
    [[nodiscard]] const ModelSet* model() const { return nodes_of(*document_, active().instance); }
    void change_model(const std::function<void(ModelSet&)>& change) const;
    [[nodiscard]] NodeIds chosen_nodes() const;

    /// Moves the chosen nodes to it.
    void add_layer() const;
    void put_on_layer(int key) const;
    /// Its nodes go to the first layer that is neither hidden nor locked.
    void remove_layer(int key) const;
    void swap_layers(int one, int other) const;

    Keying keying = Keying::this_frame;  ///< For `transform`.

private:
    void check_changeable() const;
    [[nodiscard]] bool has_nodes() const { return !chosen_.empty() && chosen_[0].node != InstanceId(); }
    [[nodiscard]] std::vector<InstanceId> topmost_instances() const;
    /// `change` returns the nodes to choose.
    void rearrange(const std::function<NodeIds(ModelSet&, int frame)>& change);
    void rearrange_instances(const std::function<std::vector<InstanceId>(Models&)>& change);
    void remember();

    Document* document_;
    std::vector<ObjectRef> chosen_, sorted_;
    std::shared_ptr<const ModelSet> seen_;  // The model that the chosen nodes are numbered by.
};

}  // namespace karst::app::sandbox
