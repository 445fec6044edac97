// Makes the smooth mesh of a chunk by marching cubes. "plan.cpp" finds and counts the cubes that the surface
// crosses. Seams to coarser chunks and the surfaces of liquids are then meshed as patches. The regular cubes,
// which are most of the work, are marched on the CPU by "march.cpp" or packed for the GPU by "samples.cpp".
#include "karst/mesh/smooth.h"

#include <glm/geometric.hpp>
#include <optional>

#include "mesh/shading/flood.h"
#include "mesh/smooth/gpu_samples.h"
#include "mesh/smooth/steps.h"

namespace karst {
namespace {

/// A mesh whose regular cubes are yet to be marched.
struct Draft {
    smooth::Plan plan;
    SmoothMesh
        patches{};  ///< Seams and liquids, which follow the plan's part. They are indexed as in the whole.
};

/// Nothing if there can be no surface.
std::optional<Draft> make_draft(const smooth::Field& field, const ChunkLight* light) {
    if (field.source_at({0, 0, 0}).chunk == nullptr) return std::nullopt;
    const unsigned states = smooth::states_near(field);
    const bool has_levels = smooth::has_levels_near(field);
    if (std::has_single_bit(states) && !has_levels) return std::nullopt;

    Draft draft{plan_solid(field, cells_in_state(field, MatterState::solid))};
    add_seams(field, draft.plan.seam_corners, light, draft.patches);
    draft.patches.first_liquid =
        draft.plan.index_count + static_cast<std::uint32_t>(draft.patches.indices.size());
    constexpr unsigned open_liquid =
        smooth::bit_of(MatterState::liquid) | smooth::bit_of(MatterState::passable);
    if (has_levels || (states & open_liquid) == open_liquid)
        add_liquids(field, draft.plan.solid, light, draft.patches);
    for (std::uint32_t& index : draft.patches.indices) index += draft.plan.vertex_count;
    return draft;
}

MeshVertex unpacked(const SmoothVertex& vertex) {
    const glm::vec3 position(vertex.position[0], vertex.position[1], vertex.position[2]);
    const glm::vec3 normal = glm::normalize(glm::vec3(vertex.normal[0], vertex.normal[1], vertex.normal[2]));
    const glm::vec4 light(glm::uvec4(vertex.light) >> glm::uvec4(0, 8, 16, 24) & 255u);
    return {position / static_cast<float>(mesh_steps) - static_cast<float>(smooth_margin),
            normal,
            glm::vec2(0),
            light / 255.0f,
            shading::direction_shade(normal.x, normal.y, normal.z),
            vertex.material};
}

/// Appends the triangles, and just the vertices that they use.
void append(const SmoothMesh& mesh, std::span<const std::uint32_t> indices, Triangles& triangles) {
    constexpr std::uint32_t unused = ~0u;
    std::vector<std::uint32_t> remap(indices.empty() ? 0 : mesh.vertices.size(), unused);
    for (const std::uint32_t index : indices) {
        if (remap[index] == unused) {
            remap[index] = static_cast<std::uint32_t>(triangles.vertices.size());
            triangles.vertices.push_back(unpacked(mesh.vertices[index]));
        }
        triangles.indices.push_back(remap[index]);
    }
}

}  // namespace

SmoothMesh mesh_smooth(const Surroundings& surroundings, const BlockTypes& types,
                       const SmoothOptions& options) {
    const smooth::Field field(surroundings, types);
    const std::optional<Draft> draft = make_draft(field, options.light);
    if (!draft) return {};
    const auto& [plan, patches] = *draft;
    SmoothMesh mesh{std::vector<SmoothVertex>(plan.vertex_count + patches.vertices.size()),
                    std::vector<std::uint32_t>(plan.index_count + patches.indices.size()),
                    patches.first_liquid};
    march(field, plan, options.light, mesh);
    std::ranges::copy(patches.vertices, mesh.vertices.begin() + plan.vertex_count);
    std::ranges::copy(patches.indices, mesh.indices.begin() + plan.index_count);
    return mesh;
}

SmoothSamples sample_smooth(const Surroundings& surroundings, const BlockTypes& types,
                            const SmoothOptions& options) {
    const smooth::Field field(surroundings, types);
    const std::optional<Draft> draft = make_draft(field, options.light);
    if (!draft || (draft->plan.bricks.empty() && draft->patches.vertices.empty())) return {};
    const auto& [plan, patches] = *draft;
    return {write_words(field, plan, options.light, patches),
            plan.vertex_count + static_cast<std::uint32_t>(patches.vertices.size()),
            plan.index_count + static_cast<std::uint32_t>(patches.indices.size()), patches.first_liquid};
}

void unpack(const SmoothMesh& mesh, Triangles& solid, Triangles& liquid) {
    append(mesh, std::span(mesh.indices).first(mesh.first_liquid), solid);
    append(mesh, std::span(mesh.indices).subspan(mesh.first_liquid), liquid);
}

}  // namespace karst
