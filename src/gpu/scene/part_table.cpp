// Uploads the placed models: their bounding volume hierarchy, and then a record for each with its transforms,
// its tree and its materials. Each is matched with the last frame's, which gives its motion vectors.
#include "gpu/scene/part_table.h"

#include <glm/geometric.hpp>
#include <glm/mat3x4.hpp>
#include <map>

#include "gpu/scene/geometry.h"
#include "trace/models/model_layer.h"

namespace karst::gpu {
namespace {

using Part = ModelLayer::Part;

struct NodeRecord {
    glm::vec3 low;
    int link;  ///< The second child, or a leaf's model.
    glm::vec3 high;
    int axis;
    std::array<int, 8> skip;  ///< By octant: the next node that is not under this one, or -1.
};
static_assert(sizeof(NodeRecord) == node_texels * sizeof(glm::vec4));

struct PartRecord {
    glm::mat3x4 into;
    glm::ivec3 low;
    int first_word;
    glm::ivec3 high;
    int flags;  ///< The grid's shift, the cells' << 4, and whether it has moved << 9.
    glm::ivec3 origin;
    int first_material;
    glm::mat3x4 out_of, motion;
};
static_assert(sizeof(PartRecord) == part_texels * sizeof(glm::vec4));

/// Adds a subtree depth first, so that a node's first child follows it. `skip` is its root's.
void add_node_records(const Bvh& hierarchy, std::uint32_t index, glm::dvec3 anchor, std::array<int, 8> skip,
                      std::vector<NodeRecord>& records) {
    const Bvh::Node& node = hierarchy.nodes()[index];
    const glm::dvec3 low = node.bounds.low - anchor;
    const glm::dvec3 high = node.bounds.high - anchor;
    const glm::dvec3 rounding = 1e-3 + 1e-6 * glm::max(glm::abs(low), glm::abs(high));
    records.push_back(
        {low - rounding, static_cast<int>(Bvh::item_of(index)) + 1, high + rounding, node.axis, skip});
    if (node.axis == Bvh::leaf) return;
    const auto first = static_cast<int>(records.size());
    const int second = first + 2 * static_cast<int>(hierarchy.nodes()[node.children[0]].items) - 1;
    records.back().link = second;
    std::array<int, 8> after_first{};
    std::array<int, 8> after_second{};
    for (int octant = 0; octant < 8; ++octant) {
        const bool backward = (octant >> node.axis & 1) != 0;
        after_first[octant] = backward ? skip[octant] : second;
        after_second[octant] = backward ? first : skip[octant];
    }
    add_node_records(hierarchy, node.children[0], anchor, after_first, records);
    add_node_records(hierarchy, node.children[1], anchor, after_second, records);
}

std::vector<NodeRecord> node_records(const Bvh& hierarchy, glm::dvec3 anchor) {
    std::vector<NodeRecord> records;
    records.reserve(hierarchy.nodes().size());
    add_node_records(hierarchy, hierarchy.root(), anchor, {-1, -1, -1, -1, -1, -1, -1, -1}, records);
    return records;
}

/// For each part, the same one among `old_parts`, or null. Most keep their places in the list.
std::vector<const Part*> earlier_parts(std::span<const Part> parts, std::span<const Part> old_parts) {
    std::vector<const Part*> earlier(parts.size());
    std::map<ModelLayer::PartKey, const Part*> displaced;
    for (std::size_t i = 0; i < old_parts.size(); ++i) {
        if (i < parts.size() && parts[i].key() == old_parts[i].key()) {
            earlier[i] = &old_parts[i];
        } else {
            displaced.emplace_hint(displaced.end(), old_parts[i].key(), &old_parts[i]);
        }
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (earlier[i] != nullptr) continue;
        if (const auto found = displaced.find(parts[i].key()); found != displaced.end())
            earlier[i] = found->second;
    }
    return earlier;
}

bool differs(const Part& part, const Part* old) {
    return old == nullptr || part.accel != old->accel || part.placed.axes != old->placed.axes ||
           part.placed.origin != old->placed.origin;
}

PartRecord part_record(const Part& part, const Part* old, const Tree& tree, int first_material,
                       glm::dvec3 anchor) {
    const glm::dvec3 corner(tree.origin);
    const glm::dvec3 origin = part.placed.origin - anchor;
    const PlacedVolume& before = (old != nullptr ? *old : part).placed;
    const glm::dmat3 back = before.axes * part.inverse_axes;
    return {rows_of(part.inverse_axes, -(part.inverse_axes * origin) - corner),
            tree.low,
            tree.first_word,
            tree.high,
            tree.grid_shift | tree.cell_shift << 4 | (differs(part, old) ? 1 << 9 : 0),
            tree.origin,
            first_material,
            rows_of(part.placed.axes, part.placed.axes * corner + origin),
            rows_of(back, before.origin - anchor - back * origin)};
}

std::span<const Part> parts_of(const Snapshot& voxels) {
    return model_layer_of(voxels) != nullptr ? std::span(model_layer_of(voxels)->parts())
                                             : std::span<const Part>();
}

}  // namespace

void PartTable::update(Commands& commands, const Snapshot& voxels, const Snapshot& before,
                       const TreeStore& trees, const OpticsTable& optics, VoxelPos anchor, bool stale) {
    if (buffer_ && !stale && !changed_ && model_layer_of(voxels) == model_layer_of(before)) return;
    const glm::dvec3 from(anchor.vec());
    const std::span<const Part> parts = parts_of(voxels);
    const std::span<const Part> old_parts = parts_of(before);
    const std::vector<const Part*> earlier = earlier_parts(parts, old_parts);
    std::vector<PartRecord> records;
    records.reserve(parts.size());
    changed_ = parts.size() != old_parts.size();
    for (const Part& part : parts) {
        const Part* const match = earlier[records.size()];
        // A new number is a change too, since the radiance cache knows models by theirs.
        changed_ = changed_ || differs(part, match) || match != &old_parts[records.size()];
        const auto first_material =
            static_cast<int>(optics.table(static_cast<std::uint32_t>(records.size() + 1)).first);
        records.push_back(part_record(part, match, trees.tree_of(*part.accel), first_material, from));
    }

    const std::vector<NodeRecord> nodes =
        parts.empty() ? std::vector<NodeRecord>() : node_records(model_layer_of(voxels)->hierarchy(), from);
    first_part_ = static_cast<int>(nodes.size()) * node_texels;
    commands.upload_table(buffer_, {std::as_bytes(std::span(nodes)), std::as_bytes(std::span(records))},
                          "models");
}

}  // namespace karst::gpu
