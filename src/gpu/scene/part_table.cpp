// Uploads the placed models: their bounding volume hierarchy, and then a record for each with its transforms,
// its tree and its materials. Each is matched with the last frame's, which gives its motion vectors.
#include "gpu/scene/part_table.h"

#include <glm/geometric.hpp>
#include <glm/mat3x4.hpp>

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

std::vector<NodeRecord> node_records(const Bvh& hierarchy, glm::dvec3 anchor) {
    std::vector<NodeRecord> records(hierarchy.nodes().size());
    if (!records.empty()) records[0].skip.fill(-1);
    for (int i = 0; i < std::ssize(records); ++i) {
        const Bvh::Node& node = hierarchy.nodes()[i];
        const auto link = static_cast<int>(node.link);
        const glm::dvec3 low = node.bounds.low - anchor;
        const glm::dvec3 high = node.bounds.high - anchor;
        const glm::dvec3 rounding = 1e-3 + 1e-6 * glm::max(glm::abs(low), glm::abs(high));
        records[i] = {low - rounding, node.axis == Bvh::leaf ? link + 1 : link, high + rounding, node.axis,
                      records[i].skip};
        for (int octant = 0; octant < 8 && node.axis != Bvh::leaf; ++octant) {
            const bool backward = (octant >> node.axis & 1) != 0;
            records[backward ? link : i + 1].skip[octant] = backward ? i + 1 : link;
            records[backward ? i + 1 : link].skip[octant] = records[i].skip[octant];
        }
    }
    return records;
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
    auto old = old_parts.begin();
    std::vector<PartRecord> records;
    records.reserve(parts.size());
    changed_ = parts.size() != old_parts.size();
    for (const Part& part : parts) {
        // Both lists are in the order of their instances.
        while (old != old_parts.end() && old->placed.instance < part.placed.instance) ++old;
        const Part* const match =
            old != old_parts.end() && old->placed.instance == part.placed.instance ? &*old++ : nullptr;

        changed_ = changed_ || differs(part, match);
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
