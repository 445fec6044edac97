// Keeps the choice of objects. A node's number is its place in a list, so after others' changes it is found
// again by its name and its volumes.
#include "sandbox/editing/objects.h"

#include <algorithm>
#include <glm/common.hpp>

namespace karst::app::sandbox {
namespace {

/// Null if it has gone.
InstanceId find_again(const ModelSet& before, InstanceId id, const ModelSet& now) {
    const Instance& old = before.nodes.at(id.number - 1);
    const auto first_volume = [](const Instance& node) {
        return node.models.empty() ? std::nullopt : std::optional(node.models[0].value);
    };
    const auto is_same = [&](const Instance& node) {
        return node.name == old.name && first_volume(node) == first_volume(old);
    };
    if (id.number <= now.nodes.size() && is_same(now.nodes[id.number - 1])) return id;
    const auto are_alike = [&](const Instance& a, const Instance& b) {
        return &a == &old || (a.name == b.name && a.parent == b.parent);
    };
    if (std::ranges::equal(before.nodes, now.nodes, are_alike))
        return id;  // Only it has changed, or only keys have.
    if (const auto found = std::ranges::find_if(now.nodes, is_same); found != now.nodes.end())
        return {static_cast<std::uint32_t>(found - now.nodes.begin() + 1)};
    return {};
}

ObjectRef parent_of(const Document& document, ObjectRef ref) {
    const Instance* const object = find_object(document, ref);
    if (object == nullptr) return {};
    return ref.node != InstanceId() ? ObjectRef{ref.instance, object->parent} : ObjectRef{object->parent};
}

Box box_through(const Placement& map, const Box& box) {
    if (box.empty()) return {};
    const glm::dvec3 half = glm::dvec3(box.size()) / 2.0;
    const glm::dvec3 middle = map(glm::dvec3(box.min.vec()) + half);
    const glm::dvec3 reach =
        glm::dmat3(glm::abs(map.axes[0]), glm::abs(map.axes[1]), glm::abs(map.axes[2])) * half - 1e-5;
    const auto inside = [](glm::dvec3 p) {
        return VoxelPos::from(glm::clamp(p, -1.0 * world_limit, 1.0 * world_limit));
    };
    return {inside(glm::floor(middle - reach)), inside(glm::ceil(middle + reach))};
}

}  // namespace

bool Objects::covers(ObjectRef ref) const {
    for (; ref != ObjectRef(); ref = parent_of(*document_, ref)) {
        if (is_chosen(ref)) return true;
    }
    return false;
}

bool Objects::locked() const {
    const ModelSet* const asset = model();
    for (ObjectRef ref : chosen_) {
        for (; ref != ObjectRef(); ref = parent_of(*document_, ref)) {
            const Instance& object = *find_object(*document_, ref);
            if (object.locked || (ref.node != InstanceId() && asset->layers.contains(object.layer) &&
                                  asset->layers.at(object.layer).locked))
                return true;
        }
    }
    return false;
}

Box Objects::bounds_in(const Placement& space) const {
    const Snapshot& voxels = document_->voxels();
    const Placement back = space.inverse();
    Box bounds;
    for (std::uint32_t number = 1; !chosen_.empty() && number <= voxels.model_count(); ++number) {
        const PlacedVolume& part = voxels.model(number);
        if (covers({part.instance, part.node}))
            bounds = enclosing(bounds,
                               box_through(back * Placement{part.axes, part.origin}, part.volume->bounds()));
    }
    return bounds;
}

NodeIds Objects::chosen_nodes() const {
    NodeIds nodes;
    for (const ObjectRef ref : chosen_) {
        if (ref.node != InstanceId()) nodes.push_back(ref.node);
    }
    return nodes;
}

void Objects::remember() {
    sorted_ = chosen_;
    std::ranges::sort(sorted_);
    const Instance* const instance = find_object(*document_, {active().instance});
    seen_ = has_nodes() ? document_->scene().models.models().at(instance->model) : nullptr;
}

void Objects::choose(ObjectRef ref, bool adds) {
    const bool is_node = ref.node != InstanceId();
    if (!adds || is_node != has_nodes() || (is_node && ref.instance != active().instance)) chosen_.clear();
    const bool is_choosable = find_object(*document_, ref) != nullptr && ref != ObjectRef{document_->root()};
    if (std::erase(chosen_, ref) == 0 && is_choosable) chosen_.push_back(ref);
    remember();
}

void Objects::choose_layer(int key) {
    const InstanceId instance = active().instance;
    const ModelSet* const asset = model();
    std::vector<ObjectRef> members;
    for (std::uint32_t i = 0; asset != nullptr && i < asset->nodes.size(); ++i) {
        if (asset->nodes[i].layer == key) members.push_back({instance, {i + 1}});
    }
    if (members.empty()) return;
    chosen_ = std::move(members);
    remember();
}

void Objects::follow() {
    if (const ModelSet* const now = model(); seen_ && now != seen_.get()) {
        for (ObjectRef& ref : chosen_)
            ref.node = now != nullptr ? find_again(*seen_, ref.node, *now) : InstanceId();
        std::erase_if(chosen_, [](ObjectRef ref) { return ref.node == InstanceId(); });
    }
    std::erase_if(chosen_, [&](ObjectRef ref) { return find_object(*document_, ref) == nullptr; });
    if (chosen_.empty() && document_->asset() && document_->asset()->nodes.size() == 1)
        chosen_.push_back({document_->root(), {1}});
    remember();
}

}  // namespace karst::app::sandbox
