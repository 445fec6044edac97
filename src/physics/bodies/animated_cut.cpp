#include "physics/bodies/animated_cut.h"

#include <glm/common.hpp>
#include <glm/matrix.hpp>
#include <set>

#include "karst/voxel/edit_view.h"
#include "voxel/graph/posing.h"

namespace karst::physics {
namespace {

/// The voxels of a placed volume that are seen at `gone`.
std::vector<VoxelPos> cells_shown_at(const SparseBits& gone, const Placement& placement) {
    const glm::dmat3 inverse = glm::inverse(placement.axes);
    constexpr double edge = world_limit;
    std::vector<VoxelPos> cells;
    for (const auto& [section, voxels] : gone) {
        voxels.for_each(section, [&](VoxelPos p) {
            const glm::dvec3 source = inverse * (glm::dvec3(p.vec()) + 0.5 - placement.origin);
            cells.push_back(VoxelPos::from(glm::clamp(glm::floor(source), -edge, edge)));
        });
    }
    return cells;
}

void clear_cells(Volume& volume, const std::vector<VoxelPos>& cells) {
    EditView view = volume.edit(Box::world());
    for (const VoxelPos p : cells) {
        if (volume.get(p) != air) view.set(p, air);
    }
    volume.commit(view);
}

std::set<std::uint32_t> volumes_shown_by(const Instance& node) {
    std::set<std::uint32_t> indices;
    for (const auto& key : node.models) indices.insert(key.value);
    return indices;
}

/// Gives a node a copy of a volume if another node shows it too. Returns the index of the one that it has.
std::uint32_t unshare_volume(ModelSet& model, Instance& node, std::uint32_t index, std::vector<int>& users) {
    if (users[index] == 1) return index;
    --users[index];
    const auto copy = static_cast<std::uint32_t>(model.models.size());
    model.models.push_back(model.models[index]);
    if (index < model.canvases.size()) {
        while (model.canvases.size() < copy)
            model.canvases.push_back(model.models[model.canvases.size()].bounds());
        model.canvases.push_back(model.canvases[index]);
    }
    for (auto& key : node.models) {
        if (key.value == index) key.value = copy;
    }
    return copy;
}

}  // namespace

bool is_animated(const ModelSet& model, const Instance& instance) {
    if (!instance.models.empty()) return instance.models.size() > 1;
    return std::ranges::any_of(
        model.nodes, [](const Instance& node) { return node.models.size() > 1 || node.poses.size() > 1; });
}

ModelSet without_voxels(const ModelSet& model, const Instance& instance, const SparseBits& gone) {
    ModelSet cut = model;
    if (!instance.models.empty()) {
        const std::vector<VoxelPos> cells = cells_shown_at(gone, {});
        for (const std::uint32_t index : volumes_shown_by(instance)) {
            if (index < cut.models.size()) clear_cells(cut.models[index], cells);
        }
        return cut;
    }
    std::vector<int> users(model.models.size());
    for (const Instance& node : model.nodes) {
        for (const std::uint32_t index : volumes_shown_by(node)) ++users[index];
    }
    for (const PosedNode& posed : pose_nodes(model, shown_frame(model.frames(), instance, 0))) {
        if (posed.volume == nullptr) continue;
        std::vector<VoxelPos> cells = cells_shown_at(gone, posed.in_asset);
        std::erase_if(cells, [&](VoxelPos p) { return posed.volume->get(p) == air; });
        if (cells.empty()) continue;
        for (const std::uint32_t index : volumes_shown_by(model.nodes[posed.node])) {
            const std::uint32_t own = unshare_volume(cut, cut.nodes[posed.node], index, users);
            clear_cells(cut.models[own], cells);
        }
    }
    return cut;
}

}  // namespace karst::physics
