#include "karst/voxel/model.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "core/fail.h"
#include "karst/voxel/edit_view.h"

namespace karst {
namespace {

// A small file can describe a vast scene by sharing nodes. These bound the work that it can ask for.
constexpr std::size_t max_unfolded_nodes = std::size_t{1} << 20;
constexpr std::size_t max_placed_sections = std::size_t{1} << 19;

using WidePoint = glm::vec<3, std::int64_t>;

WidePoint map_point(const GridTransform& transform, WidePoint point) {
    WidePoint mapped = transform.shift;
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t value = point[transform.source_axis[axis]];
        mapped[axis] += transform.negated[axis] ? -value : value;
    }
    return mapped;
}

bool in_world(const GridTransform& transform, const Box& box) {
    return std::ranges::all_of(std::array{box.min, box.max}, [&](VoxelPos corner) {
        const WidePoint p = map_point(transform, WidePoint(corner.vec()));
        return std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) <= world_limit;
    });
}

/// `keys` is not empty, and may be in any order.
template <class T>
const T& value_at(const std::vector<Keyframe<T>>& keys, int frame) {
    const Keyframe<T>* best = &*std::ranges::min_element(keys, {}, &Keyframe<T>::frame);
    for (const Keyframe<T>& key : keys) {
        if (key.frame <= frame && key.frame > best->frame) best = &key;
    }
    return best->value;
}

/// Checks every node, hidden ones too, without unfolding shared ones.
Result<> check_hierarchy(const ModelSet& set) {
    // Peels off nodes that have no parent left; a cycle never runs out of parents (Kahn's algorithm).
    std::vector<std::size_t> parents(set.nodes.size());
    for (const ModelNode& node : set.nodes) {
        for (const std::uint32_t child : node.children) {
            if (child >= set.nodes.size())
                return fail("the scene graph names node {}, which is missing", child);
            ++parents[child];
        }
        for (const auto& key : node.models) {
            if (key.value < set.models.size()) continue;
            return fail("the scene graph names model {}, but there are only {}", key.value,
                        set.models.size());
        }
    }
    std::vector<std::size_t> peeled;
    for (std::size_t i = 0; i < parents.size(); ++i) {
        if (parents[i] == 0) peeled.push_back(i);
    }
    for (std::size_t i = 0; i < peeled.size(); ++i) {
        for (const std::uint32_t child : set.nodes[peeled[i]].children) {
            if (--parents[child] == 0) peeled.push_back(child);
        }
    }
    if (peeled.size() != set.nodes.size()) return fail("the scene graph has a cycle");
    return {};
}

std::size_t count_sections(const Volume& volume) {
    std::size_t count = 0;
    for (const ChunkPos position : volume.chunk_positions()) {
        for (int s = 0; s < 64; ++s) count += volume.chunk(position).ids.section(s).is(air) ? 0 : 1;
    }
    return count;
}

}  // namespace

VoxelPos GridTransform::operator()(VoxelPos voxel) const {
    const WidePoint corner = map_point(*this, WidePoint(voxel.vec()));
    return VoxelPos::from(corner - WidePoint(negated[0], negated[1], negated[2]));
}

GridTransform operator*(const GridTransform& outer, const GridTransform& inner) {
    GridTransform product{.shift = map_point(outer, inner.shift)};
    for (int axis = 0; axis < 3; ++axis) {
        product.source_axis[axis] = inner.source_axis[outer.source_axis[axis]];
        product.negated[axis] = outer.negated[axis] != inner.negated[outer.source_axis[axis]];
    }
    return product;
}

int ModelSet::frame_count() const {
    int last = 0;
    for (const ModelNode& node : nodes) {
        for (const auto& key : node.transforms) last = std::max(last, key.frame);
        for (const auto& key : node.models) last = std::max(last, key.frame);
    }
    return std::min(last, std::numeric_limits<int>::max() - 1) + 1;
}

Result<std::vector<ModelInstance>> ModelSet::instances(int frame) const {
    if (auto checked = check_hierarchy(*this); !checked) return pass_on(checked);
    std::vector<ModelInstance> posed(nodes.size());  // Each node relative to its parent.
    for (std::uint32_t i = 0; i < nodes.size(); ++i) {
        posed[i].node = i;
        if (!nodes[i].transforms.empty()) posed[i].world_from_model = value_at(nodes[i].transforms, frame);
        if (!nodes[i].models.empty()) posed[i].model = value_at(nodes[i].models, frame);
    }

    std::vector<ModelInstance> visible;
    std::vector<ModelInstance> pending(posed.begin(), posed.begin() + (posed.empty() ? 0 : 1));
    std::size_t unfolded = 0;
    while (!pending.empty()) {
        const ModelInstance current = pending.back();
        pending.pop_back();
        const ModelNode& node = nodes[current.node];
        if (node.hidden) continue;
        if (!node.models.empty()) visible.push_back(current);
        unfolded += node.children.size();
        if (unfolded > max_unfolded_nodes) {
            return fail("the scene graph unfolds to more than {} nodes", max_unfolded_nodes);
        }
        for (const std::uint32_t child : std::views::reverse(node.children)) {
            ModelInstance& placed = pending.emplace_back(posed[child]);
            placed.world_from_model = current.world_from_model * placed.world_from_model;
        }
    }
    return visible;
}

Result<Volume> ModelSet::flatten(int frame) const {
    const auto placed = instances(frame);
    if (!placed) return pass_on(placed);
    std::vector<Box> bounds;
    std::vector<std::size_t> sections;
    for (const Volume& model : models) {
        bounds.push_back(model.bounds());
        sections.push_back(count_sections(model));
    }
    std::size_t total = 0;
    for (const ModelInstance& instance : *placed) {
        total += sections[instance.model];
        if (bounds[instance.model].empty() || in_world(instance.world_from_model, bounds[instance.model]))
            continue;
        return fail("model {} lies outside the world, which ends at +-{}", instance.model, world_limit);
    }
    if (total > max_placed_sections) {
        return fail(
            "the scene is too large: its instances fill {} cubes of 16 voxels a side, and the limit is {}",
            total, max_placed_sections);
    }

    Volume flat;
    for (const ModelInstance& instance : *placed) {
        if (bounds[instance.model].empty()) continue;
        EditView view = flat.edit(Box::world());
        models[instance.model].for_each_solid(
            [&](VoxelPos p, MaterialId id) { view.set(instance.world_from_model(p), id); });
        flat.commit(view);
    }
    return flat;
}

}  // namespace karst
