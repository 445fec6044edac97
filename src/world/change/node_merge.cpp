// Merges two versions of an asset's nodes. A node has no id but its place in the list, so each version is
// first matched to the list that both came from. A version that kept the structure is matched by place. In
// any other a node is known by its contents, and one that was edited as well counts as removed and added.
// Whatever that leaves in doubt is a clash.
#include "world/change/node_merge.h"

#include <list>
#include <numeric>
#include <set>

#include "save/codecs/model_codec.h"

namespace karst {
namespace {

using NodeList = std::vector<Instance>;

/// A version whose nodes have labels. Those of the common list are its ids, and new nodes have higher ones.
struct LabelledNodes {
    std::vector<std::uint32_t> order;
    std::map<std::uint32_t, Instance> nodes;  ///< Their parents are labels too.
    bool is_restructured = false, is_reordered = false, has_new = false;
};

/// All of a node but its parent.
std::string contents_key(Instance node) {
    node.parent = {};
    const save::Bytes bytes = save::encode(node);
    return {bytes.begin(), bytes.end()};
}

bool share_a_volume(const Instance& a, const Instance& b) {
    std::set<std::uint32_t> volumes;
    for (const auto& key : a.models) volumes.insert(key.value);
    return std::ranges::any_of(b.models, [&](const auto& key) { return volumes.contains(key.value); });
}

/// Whether each node can be the one that was in its place: an object by a volume, and a group by its name or
/// by having children, which are checked in their turn. The parents must be the same.
bool keeps_identities(const NodeList& base, const NodeList& side) {
    std::vector<bool> has_children(base.size() + 1);
    for (const Instance& node : base) has_children[node.parent.number] = true;
    for (std::size_t i = 0; i < base.size(); ++i) {
        if (base[i].models != side[i].models) {
            if (!share_a_volume(base[i], side[i])) return false;
        } else if (base[i].models.empty() && base[i].name != side[i].name && !has_children[i + 1]) {
            return false;
        }
    }
    return true;
}

/// Whether the parents are the same, and no node has taken the place of another.
bool keeps_structure(const NodeList& base, const NodeList& side) {
    if (!std::ranges::equal(base, side, {}, &Instance::parent, &Instance::parent)) return false;
    if (!keeps_identities(base, side)) return false;
    std::set<std::string> replaced;
    for (std::size_t i = 0; i < base.size(); ++i) {
        if (base[i] != side[i]) replaced.insert(contents_key(base[i]));
    }
    for (std::size_t i = 0; i < base.size(); ++i) {
        if (base[i] != side[i] && replaced.contains(contents_key(side[i]))) return false;
    }
    return true;
}

/// Gives the nodes of `side` the ids of their equals in `base`. Equal nodes, or twins, are matched in order
/// if both lists have as many. Returns the ids of those.
std::set<std::uint32_t> match_by_contents(const NodeList& base, const NodeList& side,
                                          std::vector<std::uint32_t>& labels) {
    std::map<std::string, std::array<std::vector<std::uint32_t>, 2>> places;
    for (std::uint32_t i = 0; i < base.size(); ++i) places[contents_key(base[i])][0].push_back(i);
    for (std::uint32_t i = 0; i < side.size(); ++i) places[contents_key(side[i])][1].push_back(i);
    std::set<std::uint32_t> twins;
    for (const auto& [key, in] : places) {
        if (in[0].size() != in[1].size()) continue;
        for (std::size_t i = 0; i < in[0].size(); ++i) {
            labels[in[1][i]] = in[0][i] + 1;
            if (in[0].size() > 1) twins.insert(in[0][i] + 1);
        }
    }
    return twins;
}

/// New nodes take the labels after `last_label`. Nothing if twins may have been taken for each other.
std::optional<LabelledNodes> labelled(const NodeList& base, const NodeList& side, std::uint32_t& last_label) {
    LabelledNodes result{std::vector<std::uint32_t>(side.size()), {}, !keeps_structure(base, side)};
    std::set<std::uint32_t> twins;
    if (result.is_restructured) {
        twins = match_by_contents(base, side, result.order);
    } else {
        std::iota(result.order.begin(), result.order.end(), 1U);
    }
    std::uint32_t last_known = 0;
    for (std::size_t i = 0; i < side.size(); ++i) {
        std::uint32_t& label = result.order[i];
        Instance node = side[i];
        if (node.parent != InstanceId()) node.parent = {result.order[node.parent.number - 1]};
        if (label == 0) {
            label = ++last_label;
            result.has_new = true;
        } else {
            const InstanceId parent = base[label - 1].parent;
            const bool involves_twin = twins.contains(label) ||
                                       (twins.contains(parent.number) && twins.contains(node.parent.number));
            if (parent != node.parent && involves_twin) return std::nullopt;
            result.is_reordered = result.is_reordered || label < last_known;
            last_known = label;
        }
        result.nodes.emplace(label, std::move(node));
    }
    return result;
}

template <class T>
void fit_keys(std::vector<Keyframe<T>>& present, const std::vector<Keyframe<T>>& before,
              const std::vector<Keyframe<T>>& after, Fit fit) {
    if (before == after) return;
    const auto by_frame = [](const std::vector<Keyframe<T>>& keys) {
        std::map<int, T> values;
        for (const Keyframe<T>& key : keys) values.emplace(key.frame, key.value);
        return values;
    };
    std::map<int, T> values = by_frame(present);
    fit_entries(values, by_frame(before), by_frame(after),
                [&](int, auto& value, const auto& from, const auto& to) { fit_value(value, from, to, fit); });
    present.clear();
    for (const auto& [frame, value] : values) present.push_back({frame, value});
}

/// The fields that a node may set.
void fit_node(Instance& present, const Instance& before, const Instance& after, Fit fit) {
    const auto take = [&](auto field) { fit_value(present.*field, before.*field, after.*field, fit); };
    take(&Instance::pose);
    take(&Instance::parent);
    take(&Instance::hidden);
    take(&Instance::name);
    take(&Instance::playback);
    take(&Instance::layer);
    take(&Instance::locked);
    fit_keys(present.poses, before.poses, after.poses, fit);
    fit_keys(present.models, before.models, after.models, fit);
}

/// By label. Nothing if one version has removed a node that the other has changed, or may have.
std::optional<std::map<std::uint32_t, Instance>> surviving_nodes(const NodeList& base,
                                                                 const LabelledNodes& theirs,
                                                                 const LabelledNodes& ours, Fit fit) {
    std::map<std::uint32_t, Instance> nodes = theirs.nodes;
    nodes.insert(ours.nodes.begin(), ours.nodes.end());
    for (std::uint32_t label = 1; label <= base.size(); ++label) {
        const Instance& before = base[label - 1];
        if (theirs.nodes.contains(label) && ours.nodes.contains(label)) {
            fit_node(nodes.at(label), before, ours.nodes.at(label), fit);
            continue;
        }
        const auto left = nodes.extract(label);
        if (left ? left.mapped() != before : theirs.has_new || ours.has_new) return std::nullopt;
    }
    return nodes;
}

/// The order of `leader`, with each node that only `other` has behind the one that it follows there.
std::list<std::uint32_t> interleaved(const LabelledNodes& leader, const LabelledNodes& other) {
    std::list<std::uint32_t> order(leader.order.begin(), leader.order.end());
    std::map<std::uint32_t, std::list<std::uint32_t>::iterator> places;
    for (auto place = order.begin(); place != order.end(); ++place) places.emplace(*place, place);
    auto next = order.begin();
    for (const std::uint32_t label : other.order) {
        if (const auto known = places.find(label); known != places.end()) {
            next = std::next(known->second);
        } else {
            order.insert(next, label);
        }
    }
    return order;
}

/// With ids in place of labels. Nothing if a parent is gone, or comes after its child.
std::optional<NodeList> numbered_nodes(std::map<std::uint32_t, Instance> nodes,
                                       const std::list<std::uint32_t>& order) {
    NodeList list;
    std::map<std::uint32_t, std::uint32_t> ids{{0, 0}};
    for (const std::uint32_t label : order) {
        auto node = nodes.extract(label);
        if (!node) continue;
        const auto parent = ids.find(node.mapped().parent.number);
        if (parent == ids.end()) return std::nullopt;
        list.emplace_back(std::move(node.mapped())).parent = {parent->second};
        ids.emplace(label, static_cast<std::uint32_t>(list.size()));
    }
    return list;
}

}  // namespace

std::optional<NodeList> merged_nodes(const NodeList& present, const NodeList& before, const NodeList& after,
                                     Fit fit) {
    if (before == after || present == after) return present;
    if (present == before) return after;
    auto last_label = static_cast<std::uint32_t>(before.size());
    const std::optional<LabelledNodes> theirs = labelled(before, present, last_label);
    const std::optional<LabelledNodes> ours = labelled(before, after, last_label);
    if (!theirs || !ours || (theirs->is_reordered && ours->is_reordered)) return std::nullopt;
    if (fit == Fit::values && ours->is_restructured) return present;
    auto nodes = surviving_nodes(before, *theirs, *ours, fit);
    if (!nodes) return std::nullopt;
    return numbered_nodes(std::move(*nodes),
                          ours->is_reordered ? interleaved(*ours, *theirs) : interleaved(*theirs, *ours));
}

}  // namespace karst
