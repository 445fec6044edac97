// Builds the light tree, and turns its choice of a face into a direction. A node is made by cutting the
// largest of its clusters in the middle of its longest side, until it has eight. So a lamp's faces stay
// together, and lamps that are far apart do not share a box.
#include "render/lights/emitter_tree.h"

#include <algorithm>
#include <cassert>
#include <limits>

#include "core/machine_memory.h"
#include "render/shading/prelude.h"

namespace karst {
namespace {

/// With its share of the nodes a face takes up to about 400 bytes, so these take half of a world's default
/// budget.
std::size_t most_faces() {
    return std::max<std::size_t>(default_memory_budget() / 800, 1);
}

/// Turns the chance of a face into a density of directions.
float per_steradian(float chance, glm::vec3 offset, const EmitterFace& face) {
    const float squared = glm::dot(offset, offset);
    const float height_by_area = -glm::dot(offset, face.area_normal());
    return height_by_area > 1e-15f ? chance * squared * std::sqrt(squared) / height_by_area : 0;
}

/// Some of a node's items, and the box of their centres.
template <class Item>
struct ItemGroup {
    std::span<Item> items;
    glm::vec3 low{std::numeric_limits<float>::max()}, high{std::numeric_limits<float>::lowest()};

    explicit ItemGroup(std::span<Item> all) : items(all) {
        for (const Item& item : items) {
            low = glm::min(low, item.center);
            high = glm::max(high, item.center);
        }
    }

    /// How much it matters to cut it. Zero for a single item.
    [[nodiscard]] float bulk() const {
        return static_cast<float>(items.size() - 1) * (glm::dot(high - low, high - low) + 1);
    }

    /// Sorts the items into two sides, of which neither is empty, and returns the size of the first.
    [[nodiscard]] std::size_t cut() const {
        const glm::vec3 size = high - low;
        int axis = size.y > size.x ? 1 : 0;
        if (size.z > size[axis]) axis = 2;
        const float middle = low[axis] + size[axis] / 2;
        const std::size_t beyond = std::ranges::partition(items, [&](const Item& item) {
                                       return item.center[axis] < middle;
                                   }).size();
        return beyond == 0 || beyond == items.size() ? items.size() / 2 : items.size() - beyond;
    }
};

}  // namespace

EmitterTree::EmitterTree(const Snapshot& voxels, const OpticsTable& optics, glm::dvec3 eye)
    : voxels_(voxels),
      optics_(optics),
      origin_(0),
      faces_(find_emitter_faces(voxels, optics, eye, most_faces())) {
    if (empty()) return;
    // Floats are most exact around the lamp that is nearest to the eye.
    const auto distance = [&](const EmitterFace& face) { return glm::distance(face.corner, eye); };
    origin_ = glm::floor(std::ranges::min(faces_, {}, distance).corner);
    std::vector<Item> items(faces_.size());
    for (std::uint32_t i = 0; i < items.size(); ++i) items[i] = {faces_[i].center() - origin_, i};
    build(items, 0);
    face_of_leaf_.resize(items.size());
    leaf_of_face_.resize(items.size());
    for (std::uint32_t leaf = 0; leaf < items.size(); ++leaf) {
        face_of_leaf_[leaf] = items[leaf].face;
        leaf_of_face_[items[leaf].face] = leaf;
    }
}

EmitterTree::Cluster EmitterTree::cluster_of(const EmitterFace& face) const {
    const glm::vec3 corner(face.corner - origin_);
    const glm::vec3 emission = optics_.of(face.material, face.model).emission;
    const glm::vec3 power = face.area_normal() * (emission.r + emission.g + emission.b);
    return {corner + glm::min(face.u, 0.0f) + glm::min(face.v, 0.0f),
            corner + glm::max(face.u, 0.0f) + glm::max(face.v, 0.0f), glm::max(-power, 0.0f),
            glm::max(power, 0.0f)};
}

EmitterTree::Cluster EmitterTree::build(std::span<Item> items, std::uint32_t first_leaf) {
    using Group = ItemGroup<Item>;
    std::vector<Group> groups{Group(items)};
    while (groups.size() < std::min<std::size_t>(EmitterNode::arity, items.size())) {
        const auto largest = std::ranges::max_element(groups, {}, &Group::bulk);
        const std::span<Item> whole = largest->items;
        const std::size_t cut = largest->cut();
        *largest = Group(whole.subspan(cut));
        groups.insert(largest, Group(whole.first(cut)));
    }

    const std::size_t place = nodes_.size();
    nodes_.emplace_back();
    EmitterNode node{};
    node.first.fill(std::numeric_limits<std::uint32_t>::max());
    Cluster all{glm::vec3(std::numeric_limits<float>::max()), glm::vec3(std::numeric_limits<float>::lowest()),
                glm::vec3(0), glm::vec3(0)};
    for (std::size_t i = 0; i < groups.size(); ++i) {
        const std::span<Item> own = groups[i].items;
        node.first[i] = first_leaf + static_cast<std::uint32_t>(own.data() - items.data());
        node.below[i] = own.size() > 1 ? static_cast<std::uint32_t>(nodes_.size()) : 0;
        const Cluster child = own.size() > 1 ? build(own, node.first[i]) : cluster_of(faces_[own[0].face]);
        for (int a = 0; a < 3; ++a) {
            node.low[a][i] = child.low[a];
            node.high[a][i] = child.high[a];
            node.backward_power[a][i] = child.backward_power[a];
            node.forward_power[a][i] = child.forward_power[a];
        }
        all = {glm::min(all.low, child.low), glm::max(all.high, child.high),
               all.backward_power + child.backward_power, all.forward_power + child.forward_power};
    }
    nodes_[place] = node;
    return all;
}

void EmitterTree::sample(std::span<const Receiver> receivers, const Vec2Column& choices,
                         const Vec2Column& points, LightSamples& lights,
                         BatchColumn<const EmitterFace*>& faces) const {
    const auto count = static_cast<int>(receivers.size());
    assert(!empty() && count <= batch_capacity);
    std::array<EmitterDescent, batch_capacity> descents;
    for (int i = 0; i < count; ++i) {
        // One float has too few digits to choose among millions of faces.
        const double choice = choices.x[i] + double{choices.y[i]} / (1 << 24);
        descents[i] = {receivers[i].position - origin_, receivers[i].normal, choice, 1, 0};
    }
    descend_to_leaves(nodes_.data(), std::span(descents).first(count));
    for (int i = 0; i < count; ++i) {
        const EmitterFace& face = faces_[face_of_leaf_[descents[i].place]];
        const glm::vec2 shares = face.spread(points[i]);
        const glm::vec3 offset =
            glm::vec3(face.corner - receivers[i].position) + face.u * shares.x + face.v * shares.y;
        lights.set(i, {glm::normalize(offset), optics_.of(face.material, face.model).emission,
                       per_steradian(descents[i].chance, offset, face)});
        faces[i] = &face;
    }
}

float EmitterTree::density(const Receiver& receiver, const Hit& hit, glm::dvec3 point) const {
    const auto key = EmitterFace::key_of(hit, is_on_triangle(voxels_, hit));
    const auto found = std::ranges::lower_bound(faces_, key, {}, &EmitterFace::key);
    if (found == faces_.end() || found->key() != key || found->material != hit.material) return 0;
    const float chance = chance_of_leaf(nodes_.data(), receiver.position - origin_, receiver.normal,
                                        leaf_of_face_[found - faces_.begin()]);
    return per_steradian(chance, point - receiver.position, *found);
}

}  // namespace karst
