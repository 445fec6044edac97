#include "karst/voxel/model.h"

#include <algorithm>
#include <glm/common.hpp>
#include <limits>
#include <ranges>

#include "core/fail.h"
#include "voxel/posing.h"
#include "voxel/volume_builder.h"

namespace karst {
namespace {

// A small file can describe a vast scene by sharing nodes. These bound the work that it can ask for.
constexpr std::size_t max_unfolded_nodes = std::size_t{1} << 20;
constexpr std::uint64_t max_placed_sections = 1 << 22, max_placed_voxels = std::uint64_t{1} << 31,
                        max_placed_bytes = std::uint64_t{1} << 32;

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

/// What it takes to place a model, or several.
struct Cost {
    std::uint64_t sections = 0, voxels = 0, bytes = 0;

    static Cost of(const Volume& model) {
        Cost cost{.bytes = model.memory_bytes()};
        model.for_each_section([&](VoxelPos, const Section& section) {
            ++cost.sections;
            cost.voxels += section.nonzero_count();
        });
        return cost;
    }

    Result<> add(const Cost& more) {
        sections += more.sections;
        voxels += more.voxels;
        bytes += more.bytes;
        constexpr const char* start = "the scene is too large: its instances";
        if (voxels > max_placed_voxels)
            return fail(ErrorCode::too_large, "{} have more than {} voxels", start, max_placed_voxels);
        if (sections > max_placed_sections)
            return fail(ErrorCode::too_large, "{} spread over more than {} cubes of 16 voxels a side", start,
                        max_placed_sections);
        if (bytes > max_placed_bytes)
            return fail(ErrorCode::too_large, "{} take more than {} MiB", start, max_placed_bytes >> 20);
        return {};
    }
};

void place(const Volume& model, const GridTransform& transform, VolumeBuilder& builder) {
    const bool keeps_sections =
        transform == GridTransform{.shift = transform.shift & std::int64_t{-section_side}};
    model.for_each_section([&](VoxelPos corner, const Section& section) {
        if (keeps_sections) {
            builder.add_section(transform(corner), section);
        } else if (section.uniform()) {
            const VoxelPos low = VoxelPos::from(
                glm::min(transform(corner).vec(), transform(corner + glm::ivec3(section_side - 1)).vec()));
            for_each_voxel({low, low + glm::ivec3(1, section_side, section_side)},
                           [&](VoxelPos first) { builder.add_row(first, section_side, section.get(0)); });
        } else {
            section.for_each_nonzero([&](int index, MaterialId id) {
                builder.add(transform(corner + Section::offset_of(index)), id);
            });
        }
    });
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

Textures visible_textures(const Textures* own, const Textures& world) {
    if (own == nullptr) return world;
    Textures all = *own;
    all.insert(world.begin(), world.end());
    return all;
}

ModelSet ModelSet::of(Volume model, MaterialTable materials) {
    return {std::move(materials), {std::move(model)}, {{.models = {{}}}}};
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
            return fail(ErrorCode::too_large, "the scene graph unfolds to more than {} nodes",
                        max_unfolded_nodes);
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
    if (placed->size() == 1 && placed->front().world_from_model == GridTransform())
        return models[placed->front().model];
    std::vector<std::optional<std::pair<Box, Cost>>> known(models.size());
    Cost total;
    for (const ModelInstance& instance : *placed) {
        auto& facts = known[instance.model];
        if (!facts) facts.emplace(models[instance.model].bounds(), Cost::of(models[instance.model]));
        if (!facts->first.empty() && !in_world(instance.world_from_model, facts->first))
            return fail("model {} lies outside the world, which ends at +-{}", instance.model, world_limit);
        if (const Result<> added = total.add(facts->second); !added) return pass_on(added);
    }
    VolumeBuilder builder;
    for (const ModelInstance& instance : *placed)
        place(models[instance.model], instance.world_from_model, builder);
    return builder.finish();
}

}  // namespace karst
