// A three-way merge of models. It looks only at what differs between the two sides of the change, which is
// why those may leave out all else.
#include "world/change/model_merge.h"

#include "core/fail.h"
#include "save/codecs/model_codec.h"
#include "voxel/graph/posing.h"
#include "world/change/node_merge.h"
#include "world/change/transitions.h"

namespace karst {
namespace {

std::size_t volumes_shown_by(std::span<const Instance> nodes) {
    std::size_t count = 0;
    for (const Instance& node : nodes) {
        for (const auto& key : node.models) count = std::max(count, std::size_t{key.value} + 1);
    }
    return count;
}

std::vector<Material> listed_materials(const MaterialTable& table) {
    std::vector<Material> list;
    list.reserve(table.size());
    for (std::size_t id = 0; id < table.size(); ++id) list.push_back(table[static_cast<MaterialId>(id)]);
    return list;
}

class ModelMerger {
public:
    ModelMerger(const ModelSet& present, const ModelSet& before, const ModelSet& after, Fit fit)
        : present_(present), before_(before), after_(after), fit_(fit), result_(present) {}

    /// Nothing if the whole change is passed over.
    std::optional<ModelSet> run() && {
        merge_voxels();
        merge_structure();
        merge_materials();
        merge_layers();
        // Half of a step may be only what it takes away.
        if (has_clashed_ && fit_ != Fit::values) return std::nullopt;
        merge_canvases();
        merge_textures();
        fit_value(result_.disposable, before_.disposable, after_.disposable, fit_);
        fit_value(result_.range, before_.range, after_.range, fit_);
        fit_value(result_.foreign, before_.foreign, after_.foreign, fit_);
        assert(result_.check());
        return std::move(result_);
    }

private:
    /// For a part that the change cannot take away. A commit fails. Any other change goes on and leaves that
    /// part, which loses nothing.
    void must_stay(std::string_view what) const {
        if (fit_ == Fit::commit) throw_error(ErrorCode::conflict, "someone else has {} meanwhile", what);
    }
    /// A commit fails, and any other change is passed over whole.
    void clash(std::string_view what) {
        must_stay(what);
        has_clashed_ = true;
    }
    /// Returns `fits`. If that is false, it is a clash.
    [[nodiscard]] bool expect(bool fits, std::string_view what) {
        if (!fits) clash(what);
        return fits;
    }

    void merge_voxels() {
        // Nothing flows in a model, so an undo takes a liquid for a material like any other.
        static const MaterialTable no_liquids;
        for (std::size_t i = 0; i < std::min(before_.models.size(), after_.models.size()); ++i) {
            const VolumeChange change = volume_change(before_.models[i], after_.models[i]);
            if (i >= result_.models.size()) {
                if (before_.models[i] != after_.models[i]) clash("removed that volume of the model");
                continue;
            }
            Volume& volume = result_.models[i];
            for (const auto& [position, sections] : change) {
                const Chunk& old = volume.chunk(position);
                Chunk chunk = fit_ == Fit::undo ? overwritten_where_unchanged(old, sections, no_liquids)
                                                : overwritten(old, sections);
                if (!same_cells(chunk, old)) volume.set_chunk(position, std::move(chunk));
            }
        }
    }

    /// Later changes name a volume by its index, so it is added there or not at all.
    bool add_volumes() {
        const std::size_t first = before_.models.size();
        const auto added = std::span(after_.models).subspan(first);
        if (present_.models.size() == first) {
            result_.models.insert(result_.models.end(), added.begin(), added.end());
            return true;
        }
        const bool is_done = present_.models.size() == after_.models.size() &&
                             present_.nodes == after_.nodes &&
                             std::ranges::equal(std::span(present_.models).subspan(first), added);
        return expect(is_done, "added or removed volumes of the model");
    }

    [[nodiscard]] bool removed_volumes_are_untouched() {
        for (std::size_t i = after_.models.size();
             i < std::min(before_.models.size(), present_.models.size()); ++i) {
            if (!expect(present_.models[i] == before_.models[i], "changed a volume that it removes"))
                return false;
        }
        return true;
    }

    /// A volume that loses its last node counts as removed, though it keeps its index. The other author must
    /// not have changed it, or given it a new node.
    void check_volumes_without_nodes() {
        const std::size_t count = before_.models.size();
        const std::vector<bool> at_first = volumes_with_nodes(before_, count);
        const std::vector<bool> ours = volumes_with_nodes(after_, count);
        const std::vector<bool> theirs = volumes_with_nodes(present_, count);
        const std::vector<bool> merged = volumes_with_nodes(result_, count);
        for (std::size_t i = 0; i < count; ++i) {
            if (!at_first[i] || ours[i] == theirs[i]) continue;
            const ModelSet& keeper = ours[i] ? after_ : present_;
            if (merged[i] || keeper.models[i] != before_.models[i])
                clash(ours[i] ? "removed that object of the model" : "worked on an object that it removes");
        }
    }

    /// The list of volumes and the nodes go together: nodes are not added without their volume.
    void merge_structure() {
        const std::size_t count = after_.models.size();
        const bool resizes = count != before_.models.size();
        if (resizes && fit_ == Fit::values) return;
        if (count > before_.models.size() ? !add_volumes() : !removed_volumes_are_untouched()) return;
        std::optional<std::vector<Instance>> nodes =
            merged_nodes(present_.nodes, before_.nodes, after_.nodes, fit_);
        if (nodes && nodes->size() <= max_graph_nodes && volumes_shown_by(*nodes) <= result_.models.size()) {
            result_.nodes = std::move(*nodes);
        } else {
            clash("changed the model's nodes");
        }
        check_volumes_without_nodes();
        if (count >= before_.models.size() || count >= result_.models.size()) return;
        if (result_.models.size() > before_.models.size() || volumes_shown_by(result_.nodes) > count) {
            must_stay("added to the model's volumes or nodes");
        } else {
            result_.models.resize(count);
        }
    }

    /// Adds to the list, or takes from it, as the change does. False if ids that it adds are taken.
    [[nodiscard]] bool resize_materials(std::vector<Material>& list) const {
        const std::vector<Material> wanted = listed_materials(after_.materials);
        const std::size_t found = before_.materials.size();
        for (std::size_t id = found; id < wanted.size(); ++id) {
            if (id == list.size()) list.push_back(wanted[id]);
            if (id >= list.size() || list[id] != wanted[id]) return false;
        }
        if (wanted.size() >= found || list.size() != found) return true;
        // A material stays if someone else has changed it or used it.
        for (std::size_t id = wanted.size(); id < found; ++id) {
            if (list[id] != before_.materials[static_cast<MaterialId>(id)]) return true;
        }
        if (!writes_materials_from(wanted.size(), {}, result_)) list.resize(wanted.size());
        return true;
    }

    /// It is a clash if the change's voxels would not have the materials that it meant.
    void merge_materials() {
        if (before_.materials != after_.materials) {
            std::vector<Material> list = listed_materials(present_.materials);
            const std::size_t common =
                std::min({list.size(), before_.materials.size(), after_.materials.size()});
            for (std::size_t i = 1; i < common; ++i) {
                const auto id = static_cast<MaterialId>(i);
                fit_value(list[i], before_.materials[id], after_.materials[id], fit_);
            }
            if (!expect(fit_ == Fit::values || resize_materials(list),
                        "added or removed materials of the model"))
                return;
            MaterialTable table;
            const auto add = [&](const Material& material) { return table.add(material).has_value(); };
            if (expect(std::ranges::all_of(std::span(list).subspan(1), add), "taken a material's name"))
                result_.materials = std::move(table);
        }
        if (fit_ == Fit::values || save::uses_world_ids(result_) || present_.materials == before_.materials)
            return;
        if (writes_materials_from(result_.materials.size(), before_, after_))
            clash("removed a material that it uses");
    }

    void merge_canvases() {
        if (before_.canvases == after_.canvases) return;
        const bool has_its_volumes = result_.models.size() == after_.models.size();
        const bool has_only_its_volumes = has_its_volumes && present_.models.size() == before_.models.size();
        if (has_only_its_volumes && present_.canvases == before_.canvases) {
            result_.canvases = after_.canvases;
            return;
        }
        const auto canvas = [](const ModelSet& model, std::size_t i) {
            return i < model.canvases.size() ? std::optional(model.canvases[i]) : std::nullopt;
        };
        const std::size_t own = has_only_its_volumes ? after_.models.size()
                                                     : std::min(before_.models.size(), after_.models.size());
        result_.canvases.clear();
        for (std::size_t i = 0; i < result_.models.size(); ++i) {
            std::optional<Box> box = canvas(present_, i);
            if (i < own) fit_value(box, canvas(before_, i), canvas(after_, i), fit_);
            if (!box) continue;
            while (result_.canvases.size() < i)
                result_.canvases.push_back(result_.models[result_.canvases.size()].bounds());
            result_.canvases.push_back(*box);
        }
    }

    void merge_layer(int key, std::optional<Layer>& layer, const std::optional<Layer>& from,
                     const std::optional<Layer>& to) {
        if (from == to || layer == to) return;
        if (layer && from && to) {
            fit_value(layer->name, from->name, to->name, fit_);
            fit_value(layer->hidden, from->hidden, to->hidden, fit_);
            fit_value(layer->color, from->color, to->color, fit_);
            fit_value(layer->locked, from->locked, to->locked, fit_);
            return;
        }
        const auto uses = [&](const ModelSet& model) {
            return std::ranges::find(model.nodes, key, &Instance::layer) != model.nodes.end();
        };
        const bool strands_nodes = !to && uses(result_) && !uses(after_);
        if (layer == from && !strands_nodes) {
            layer = to;
        } else if (from) {
            must_stay("changed that layer of the model");
        } else {
            clash("added that layer to the model");
        }
    }

    void merge_layers() {
        fit_entries(result_.layers, before_.layers, after_.layers,
                    std::bind_front(&ModelMerger::merge_layer, this));
    }

    void merge_textures() {
        using Entry = std::optional<std::shared_ptr<const Image>>;
        const auto same = [](const Entry& a, const Entry& b) {
            return a && b ? same_picture(*a, *b) : a == b;
        };
        fit_entries(result_.textures, before_.textures, after_.textures,
                    [&](const std::string&, Entry& picture, const Entry& from, const Entry& to) {
                        if (!same(from, to) && (fit_ != Fit::undo || same(picture, from))) picture = to;
                    });
    }

    const ModelSet &present_, &before_, &after_;
    Fit fit_;
    ModelSet result_;
    bool has_clashed_ = false;
};

}  // namespace

SharedModel merged_model(const SharedModel& present, const ModelChange& change, Fit fit) {
    assert(present && change.before && change.after);
    if (present == change.before || present == change.after) return change.after;
    // Ids mean something else once a model has a table of its own, so no voxel can be carried across that.
    if (save::uses_world_ids(*present) != save::uses_world_ids(*change.before) ||
        save::uses_world_ids(*present) != save::uses_world_ids(*change.after)) {
        if (same_model(present, change.before)) return change.after;
        if (fit != Fit::commit || same_model(present, change.after)) return present;
        throw_error(ErrorCode::conflict, "someone else has changed the model meanwhile");
    }
    std::optional<ModelSet> result = ModelMerger(*present, *change.before, *change.after, fit).run();
    return !result || *result == *present ? present : std::make_shared<ModelSet>(std::move(*result));
}

ModelChange joined_models(const ModelChange& first, const ModelChange& second) {
    const auto& [start, left] = first;
    const auto& [found, end] = second;
    if (left == found || !left) return {start, end};
    if (!found) return second;
    if (!start) return {nullptr, end ? merged_model(left, second, Fit::force) : nullptr};
    const SharedModel before = merged_model(found, {left, start}, Fit::force);
    if (!end) return {before, nullptr};
    // Where someone has overwritten the first and the second has not, the side after has the first's value.
    const SharedModel as_left = merged_model(found, first, Fit::values);
    return {before, as_left == found ? end : merged_model(end, {found, as_left}, Fit::undo)};
}

}  // namespace karst
