// Changes the chosen objects. Nodes are changed by the library's calls for assets, and a world's instances
// here.
#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>
#include <set>

#include "sandbox/editing/objects.h"

namespace karst::app::sandbox {
namespace {

/// The stem and a number, which none of the nodes is called.
std::string unused_name(const ModelSet& model, const std::string& stem) {
    std::set<std::string_view> names;
    for (const Instance& node : model.nodes) names.insert(node.name);
    for (int number = 2;; ++number) {
        if (std::string name = fmt::format("{} {}", stem, number); !names.contains(name)) return name;
    }
}

std::string without_number(const std::string& name) {
    const std::size_t end = name.find_last_not_of("0123456789");
    return end != std::string::npos && end + 1 < name.size() && name[end] == ' ' ? name.substr(0, end) : name;
}

NodeIds children_in(const ModelSet& model, InstanceId parent) {
    NodeIds children;
    for (std::uint32_t i = 0; i < model.nodes.size(); ++i) {
        if (model.nodes[i].parent == parent) children.push_back({i + 1});
    }
    return children;
}

/// The first on which a new object could be seen and edited, or else none.
int open_layer_of(const ModelSet& model) {
    const auto found = std::ranges::find_if(
        model.layers, [](const auto& entry) { return !entry.second.hidden && !entry.second.locked; });
    return found != model.layers.end() ? found->first : -1;
}

/// Puts a group's children in its place, and returns their ids.
NodeIds dissolve(ModelSet& model, InstanceId group, int frame) {
    const Instance old = model.nodes.at(group.number - 1);
    const NodeIds members = must(move_nodes(model, children_in(model, group), old.parent, group, frame));
    if (members.empty()) {
        must(remove_nodes(model, std::array{group}));
        return members;
    }
    for (const InstanceId member : members) model.nodes[member.number - 1].hidden |= old.hidden;
    const NodeIds siblings = children_in(model, old.parent);
    must(remove_nodes(model, std::array{*(std::ranges::find(siblings, members.back()) + 1)}));
    return members;
}

/// It stays where it stands.
void set_parent(Models& models, InstanceId id, InstanceId parent, int frame) {
    Instance instance = models.instances().at(id);
    const Placement into = parent == InstanceId() ? Placement() : must(locate(models, parent, {}, frame)).own;
    instance.pose =
        pose_of(into.inverse() * must(locate(models, id, {}, frame)).parent * placement_of(instance.pose));
    instance.parent = parent;
    must(models.set(id, std::move(instance)));
}

/// With all that is under it.
InstanceId duplicate_instance(Models& models, InstanceId top, Duplicate kind) {
    std::multimap<InstanceId, InstanceId> children;
    for (const auto& [id, instance] : models.instances()) children.emplace(instance.parent, id);
    std::map<ModelId, ModelId> copies;
    // Each is an original, and the parent of its twin.
    std::vector<std::pair<InstanceId, InstanceId>> pending{{top, models.instances().at(top).parent}};
    InstanceId first;
    for (std::size_t i = 0; i < pending.size(); ++i) {
        const InstanceId original = pending[i].first;
        Instance twin = models.instances().at(original);
        twin.parent = pending[i].second;
        if (kind == Duplicate::copy && twin.model != ModelId()) {
            if (!copies.contains(twin.model))
                copies[twin.model] = must(models.add(*models.models().at(twin.model)));
            twin.model = copies.at(twin.model);
        }
        const InstanceId placed = must(models.place(std::move(twin)));
        if (i == 0) first = placed;
        while (const auto child = children.extract(original)) pending.emplace_back(child.mapped(), placed);
    }
    return first;
}

}  // namespace

void Objects::check_changeable() const {
    if (chosen_.empty())
        throw std::runtime_error("Choose an object first: Ctrl+click it, or click its name.");
    if (locked())
        throw std::runtime_error(chosen_.size() == 1 ? "That object is locked."
                                                     : "One of those objects is locked.");
}

std::vector<InstanceId> Objects::topmost_instances() const {
    std::vector<InstanceId> ids;
    for (const ObjectRef ref : chosen_) {
        if (!covers({find_object(*document_, ref)->parent})) ids.push_back(ref.instance);
    }
    return ids;
}

void Objects::change_model(const std::function<void(ModelSet&)>& change) const {
    if (model() == nullptr) throw std::runtime_error("Choose a model first: press M, and click it.");
    document_->change_model(find_object(*document_, {active().instance})->model, change);
}

void Objects::rearrange(const std::function<NodeIds(ModelSet&, int)>& change) {
    const InstanceId instance = active().instance;
    NodeIds nodes;
    change_model([&](ModelSet& model) { nodes = change(model, target().place().frame); });
    chosen_.clear();
    for (const InstanceId node : nodes) chosen_.push_back({instance, node});
    remember();
}

void Objects::rearrange_instances(const std::function<std::vector<InstanceId>(Models&)>& change) {
    std::vector<InstanceId> ids;
    document_->change_models([&](Models& models) { ids = change(models); });
    chosen_.clear();
    for (const InstanceId id : ids) chosen_.push_back({id});
    remember();
}

void Objects::change(ObjectRef ref, const std::function<void(Instance&)>& change) const {
    Instance instance = *find_object(*document_, {ref.instance});
    if (ref.node != InstanceId()) {
        document_->change_model(instance.model,
                                [&](ModelSet& model) { change(model.nodes.at(ref.node.number - 1)); });
        return;
    }
    change(instance);
    document_->change_models([&](Models& models) { must(models.set(ref.instance, instance)); });
}

void Objects::change_all(const std::function<void(Instance&)>& change) const {
    if (has_nodes()) {
        change_model([&](ModelSet& model) {
            for (const InstanceId node : chosen_nodes()) change(model.nodes[node.number - 1]);
        });
        return;
    }
    document_->change_models([&](Models& models) {
        for (const ObjectRef ref : chosen_) {
            Instance instance = models.instances().at(ref.instance);
            change(instance);
            must(models.set(ref.instance, std::move(instance)));
        }
    });
}

void Objects::add(glm::dvec3 position) {
    if (!has_nodes() && !document_->asset()) {
        rearrange_instances([&](Models& models) {
            return std::vector{must(models.place(
                {.model = models.add(Volume()), .pose = {glm::round(position)}, .name = "object"}))};
        });
        return;
    }
    rearrange([&](ModelSet& model, int) {
        Instance node{.name = unused_name(model, "object"), .layer = open_layer_of(model)};
        if (has_nodes() && !locked() && !target().place().hidden) {
            const Instance& beside = *find_object(*document_, active());
            node.parent = beside.models.empty() ? active().node : beside.parent;
            node.layer = beside.layer;
        }
        return NodeIds{must(add_object(model, std::move(node), {}))};
    });
}

void Objects::add_twin(Volume voxels) {
    const InstanceId original = target().ref().node;
    assert(original != InstanceId());
    rearrange([&](ModelSet& model, int) {
        Instance node = model.nodes[original.number - 1];
        node.name = unused_name(model, "object");
        return NodeIds{must(add_object(model, std::move(node), std::move(voxels)))};
    });
}

void Objects::place(const ModelSet& model, Instance instance) {
    if (!document_->asset()) {
        rearrange_instances([&](Models& models) {
            if (!models.models().contains(instance.model)) instance.model = must(models.add(model));
            return std::vector{must(models.place(instance))};
        });
        return;
    }
    rearrange([&](ModelSet& asset, int frame) {
        const int layer = open_layer_of(asset);
        const InstanceId group =
            must(add_asset(asset, {.pose = instance.pose, .name = instance.name, .layer = layer}, model));
        if (children_in(asset, group).size() != 1) return NodeIds{group};
        const NodeIds alone = dissolve(asset, group, frame);
        std::string& name = asset.nodes[alone[0].number - 1].name;
        if (name.empty()) name = instance.name;
        return alone;
    });
}

ModelSet Objects::extract() const {
    assert(has_nodes());
    ModelSet part = *model();
    const NodeIds kept = must(move_nodes(part, chosen_nodes(), {}, {}, target().place().frame));
    NodeIds others = children_in(part, {});
    others.resize(others.size() - kept.size());
    must(remove_nodes(part, others));
    part.foreign.clear();
    if (part.materials.size() == 1) {
        part.materials = document_->scene().materials;
        part.textures = document_->scene().textures;
    }
    return part;
}

void Objects::duplicate(Duplicate kind) {
    check_changeable();
    if (!has_nodes()) {
        rearrange_instances([&](Models& models) {
            std::vector<InstanceId> ids = topmost_instances();
            for (InstanceId& id : ids) id = duplicate_instance(models, id, kind);
            return ids;
        });
        return;
    }
    rearrange([&](ModelSet& model, int) {
        const NodeIds twins = must(duplicate_nodes(model, chosen_nodes(), kind));
        for (const InstanceId twin : twins) {
            std::string& name = model.nodes[twin.number - 1].name;
            name = unused_name(model, name.empty() ? "object" : without_number(name));
        }
        return twins;
    });
}

void Objects::remove() {
    check_changeable();
    if (has_nodes()) {
        rearrange([&](ModelSet& model, int) {
            must(remove_nodes(model, chosen_nodes()));
            return NodeIds();
        });
        return;
    }
    rearrange_instances([&](Models& models) {
        for (const InstanceId id : topmost_instances()) must(models.remove(id));
        return std::vector<InstanceId>();
    });
}

void Objects::group() {
    check_changeable();
    if (has_nodes()) {
        rearrange([&](ModelSet& model, int frame) {
            return NodeIds{must(group_nodes(model, chosen_nodes(), unused_name(model, "group"), frame))};
        });
        return;
    }
    const Instance& first = *find_object(*document_, {topmost_instances()[0]});
    Instance group{.pose = {first.pose.position}, .parent = first.parent, .name = "group"};
    const std::vector<ObjectRef> members = chosen_;
    rearrange_instances([&](Models& models) { return std::vector{must(models.place(group))}; });
    const ObjectRef made = active();
    chosen_ = members;
    remember();
    move_into(made);
    choose(made);
}

void Objects::ungroup() {
    check_changeable();
    const Instance& group = *find_object(*document_, active());
    if (!group.models.empty() || group.model != ModelId()) throw std::runtime_error("That is not a group.");
    if (!group.poses.empty()) throw std::runtime_error("That group has keys, which its members would lose.");
    if (has_nodes()) {
        rearrange([&](ModelSet& model, int frame) { return dissolve(model, active().node, frame); });
        return;
    }
    rearrange_instances([&](Models& models) {
        std::vector<InstanceId> members;
        for (const auto& [id, instance] : models.instances()) {
            if (instance.parent == active().instance) members.push_back(id);
        }
        for (const InstanceId id : members) set_parent(models, id, group.parent, document_->frame());
        must(models.remove(active().instance));
        return members;
    });
}

void Objects::move_into(ObjectRef parent, InstanceId before) {
    check_changeable();
    if (has_nodes() ? parent.instance != active().instance : parent.node != InstanceId())
        throw std::runtime_error("An object stays in its own model. Copy it, and paste it there.");
    if (has_nodes()) {
        rearrange([&](ModelSet& model, int frame) {
            return must(move_nodes(model, chosen_nodes(), parent.node, before, frame));
        });
        return;
    }
    const auto& bodies = document_->world().bodies();
    rearrange_instances([&](Models& models) {
        const std::vector<InstanceId> ids = topmost_instances();
        for (const InstanceId id : ids) {
            if (bodies.contains(id)) throw std::runtime_error("A physical body cannot go in a group.");
            set_parent(models, id, parent.instance, document_->frame());
        }
        return ids;
    });
}

void Objects::reorder(int by) {
    check_changeable();
    if (!has_nodes()) throw std::runtime_error("Only the objects inside a model have an order.");
    const InstanceId parent = find_object(*document_, active())->parent;
    NodeIds siblings = children_in(*model(), parent);
    const auto place = std::ranges::find(siblings, active().node) - siblings.begin() + (by > 0 ? by + 1 : by);
    siblings.emplace_back();
    if (place >= 0 && place < std::ssize(siblings)) move_into({active().instance, parent}, siblings[place]);
}

void Objects::transform(const Placement& map) {
    check_changeable();
    if (has_nodes()) {
        const ObjectPlace place = target().place();
        change_model([&](ModelSet& model) {
            must(transform_nodes(model, chosen_nodes(), place.asset.inverse() * map * place.asset,
                                 place.frame, keying));
        });
        return;
    }
    document_->change_models([&](Models& models) {
        for (const InstanceId id : topmost_instances()) {
            const Placement parent = must(locate(models, id, {}, document_->frame())).parent;
            must(models.move(
                id, pose_of(parent.inverse() * map * parent * placement_of(models.instances().at(id).pose))));
        }
    });
}

void Objects::add_layer() const {
    if (has_nodes()) check_changeable();
    int key = 0;
    change_model([&](ModelSet& model) {
        // Once there are layers, what was on none would be on the first in a .vox.
        if (model.layers.empty()) {
            model.layers[0].name = "layer 1";
            for (Instance& node : model.nodes) node.layer = 0;
        }
        std::set<int> used;
        for (const Instance& node : model.nodes) used.insert(node.layer);
        // MagicaVoxel has a fixed list, so one that its files have left blank is taken first.
        const auto is_taken = [&](int k) {
            return used.contains(k) || (model.layers.contains(k) && !model.layers.at(k).name.empty());
        };
        while (is_taken(key)) ++key;
        Layer& layer = model.layers[key];
        layer = {.name = fmt::format("layer {}", key + 1), .color = layer.color};
    });
    if (has_nodes()) put_on_layer(key);
}

void Objects::put_on_layer(int key) const {
    check_changeable();
    change_model([&](ModelSet& model) {
        for (const InstanceId node : chosen_nodes()) model.nodes[node.number - 1].layer = key;
    });
}

void Objects::remove_layer(int key) const {
    change_model([&](ModelSet& model) {
        model.layers.erase(key);
        for (Instance& node : model.nodes) {
            if (node.layer == key) node.layer = open_layer_of(model);
        }
    });
}

void Objects::swap_layers(int one, int other) const {
    change_model([&](ModelSet& model) {
        std::swap(model.layers.at(one), model.layers.at(other));
        for (Instance& node : model.nodes) {
            if (node.layer == one || node.layer == other) node.layer = node.layer == one ? other : one;
        }
    });
}

}  // namespace karst::app::sandbox
