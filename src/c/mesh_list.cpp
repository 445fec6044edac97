#include "c/mesh_list.h"

#include <cstddef>

#include "c/boundary.h"

namespace karst::c {
namespace {

// The host reads the library's own vertices, with no copy.
static_assert(sizeof(karst_vertex) == sizeof(MeshVertex) &&
              offsetof(karst_vertex, normal) == offsetof(MeshVertex, normal) &&
              offsetof(karst_vertex, uv) == offsetof(MeshVertex, uv) &&
              offsetof(karst_vertex, light) == offsetof(MeshVertex, light) &&
              offsetof(karst_vertex, shade) == offsetof(MeshVertex, shade) &&
              offsetof(karst_vertex, material) == offsetof(MeshVertex, material) &&
              offsetof(karst_vertex, shape_face) == offsetof(MeshVertex, shape_face));

/// Unpacks the layers in their order, and points `out` at them.
void unpack_layers(const ChunkMesh& mesh, const MaterialTable& materials, Triangles& triangles,
                   karst_mesh& out) {
    const auto index_count = [&] { return static_cast<std::uint32_t>(triangles.indices.size()); };
    triangles.vertices.reserve(4 * mesh.blocks.quads.size() + mesh.smooth.vertices.size());
    triangles.indices.reserve(6 * mesh.blocks.quads.size() + mesh.smooth.indices.size());

    Triangles liquid;
    unpack(mesh.smooth, triangles, liquid);
    unpack(mesh.blocks.layer(Opacity::opaque), triangles, materials);
    out.first_cut_out = index_count();
    unpack(mesh.blocks.layer(Opacity::cut_out), triangles, materials);
    out.first_translucent = index_count();
    unpack(mesh.blocks.layer(Opacity::translucent), triangles, materials);
    const auto first_liquid = static_cast<std::uint32_t>(triangles.vertices.size());
    triangles.vertices.insert(triangles.vertices.end(), liquid.vertices.begin(), liquid.vertices.end());
    for (const std::uint32_t index : liquid.indices) triangles.indices.push_back(first_liquid + index);

    out.vertices = reinterpret_cast<const karst_vertex*>(triangles.vertices.data());
    out.vertex_count = static_cast<std::uint32_t>(triangles.vertices.size());
    out.indices = triangles.indices.data();
    out.index_count = index_count();
}

}  // namespace

const std::vector<karst_mesh>& MeshList::take(const Meshes& meshes, std::size_t limit,
                                              const MaterialTable& materials, JobSystem* jobs) {
    const std::vector<Step> steps = steps_to(meshes, limit);
    taken_.assign(steps.size(), {});
    triangles_ = std::vector<Triangles>(steps.size());
    parallel_for(jobs, steps.size(), [&](std::size_t i) {
        if (steps[i].mesh) unpack_layers(*steps[i].mesh, materials, triangles_[i], taken_[i]);
    });
    // Only now, so that no step is lost if the triangles do not fit in memory.
    for (std::size_t i = 0; i < steps.size(); ++i) record(steps[i], taken_[i]);
    return taken_;
}

std::vector<MeshList::Step> MeshList::steps_to(const Meshes& meshes, std::size_t limit) const {
    std::vector<Step> steps;
    std::vector<Step> removals;
    auto old = given_.begin();
    for (const std::shared_ptr<const ChunkMesh>& mesh : meshes.chunks()) {
        for (; old != given_.end() && old->first < mesh->key; ++old)
            removals.push_back({old->first, nullptr});
        const bool known = old != given_.end() && old->first == mesh->key;
        if (!known || old->second.mesh.lock() != mesh) steps.push_back({mesh->key, mesh});
        if (known) ++old;
    }
    for (; old != given_.end(); ++old) removals.push_back({old->first, nullptr});
    steps.insert(steps.end(), removals.begin(), removals.end());
    if (steps.size() > limit) steps.resize(limit);
    return steps;
}

void MeshList::record(const Step& step, karst_mesh& out) {
    out.origin = to_c(step.key.box().min);
    out.cell_size = 1 << step.key.level;
    const auto found = given_.find(step.key);
    if (found == given_.end()) {
        if (free_slots_.empty()) free_slots_.push_back(static_cast<std::uint32_t>(given_.size()));
        out.event = KARST_MESH_ADDED;
        out.slot = free_slots_.back();
        given_.emplace(step.key, Given{out.slot, step.mesh});
        free_slots_.pop_back();
    } else if (step.mesh) {
        out.event = KARST_MESH_REPLACED;
        out.slot = found->second.slot;
        found->second.mesh = step.mesh;
    } else {
        out.event = KARST_MESH_REMOVED;
        out.slot = found->second.slot;
        free_slots_.push_back(out.slot);
        given_.erase(found);
    }
}

}  // namespace karst::c
