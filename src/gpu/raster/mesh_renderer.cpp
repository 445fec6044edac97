// Records the draws of the mesh method, which is a deferred renderer. It draws the shadow maps that are due,
// and the solid surfaces into a G-buffer. Glass and water follow a layer at a time, by depth peeling, and a
// last compute pass lights each pixel.
#include "gpu/raster/mesh_renderer.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "gpu/scene/medium.h"
#include "gpu/shaders/slots.h"
#include "mesh/remesher.h"

namespace karst::gpu {
namespace {

constexpr std::uint32_t quads_a_draw = 1 << 16;

SharedBuffer make_quad_indices(Commands& commands) {
    std::vector<std::uint32_t> indices;
    for (std::uint32_t quad = 0; quad < quads_a_draw; ++quad) {
        for (const std::uint32_t corner : {0, 1, 2, 2, 1, 3}) indices.push_back(4 * quad + corner);
    }
    SharedBuffer buffer =
        make_buffer(commands.context(), std::span(indices).size_bytes(), Buffer::Kind::meshes);
    commands.upload(buffer, 0, std::as_bytes(std::span(indices)));
    return buffer;
}

using Range = std::pair<std::uint32_t, std::uint32_t>;

Range solid_part(const MeshPool::Resident& resident) {
    return {0, resident.first_liquid};
}

Range liquid_part(const MeshPool::Resident& resident) {
    return {resident.first_liquid, resident.index_count};
}

bool has_clear_parts(const DrawList::Item& item) {
    return !item.resident->mesh->blocks.layer(Opacity::translucent).empty() ||
           item.resident->first_liquid < item.resident->index_count;
}

/// The glass or water that the meshes show around the eye, which is in the voxel `p`.
MaterialId medium_round_eye(VoxelPos p, const Meshes& shown, const Frame& frame) {
    const MaterialTable& materials = frame.scene.materials;
    const Liquid liquid = Remesher::level_at(shown, p, materials);
    if (!liquid) return medium_at(frame.camera.eye, frame);
    const bool is_under = frame.camera.eye.y - p.y < liquid.fill();
    return is_under && fills_its_voxel(liquid.material, Opacity::translucent, materials) ? liquid.material
                                                                                         : air;
}

}  // namespace

void MeshRenderer::update(Commands& commands, const Frame& frame, const RenderSettings& settings,
                          SceneChanges& changes, FrameData& data) {
    if (!quad_indices_) quad_indices_ = make_quad_indices(commands);
    const bool new_meshes = store_.update(commands, frame, settings, changes.materials);
    changes.trees = changes.trees || new_meshes;
    changed_ = new_meshes || changes.models || changes.materials;
    draws_.update(commands, store_, frame.voxels, data.anchor);

    const VoxelPos eye =
        VoxelPos::from(glm::floor(glm::clamp(frame.camera.eye, -1.0 * world_limit, 1.0 * world_limit)));
    data.eye_material = medium_round_eye(eye, store_.terrain(), frame);
    data.eye_sky = static_cast<float>(store_.terrain().light(eye)[LightLevels::sky]) / max_light;
}

void MeshRenderer::prepare_view(const Preset& preset, FrameData& data) {
    const glm::vec3 furthest =
        glm::max(glm::abs(draws_.low() - data.lens.eye), glm::abs(draws_.high() - data.lens.eye));
    data.far_plane = std::max(data.far_plane, 1 + glm::length(furthest));
    due_cascades_ = cascades_.follow(draws_, preset.cascade_side, changed_, data);
    in_view_ = draws_.within(planes_of(data.lens), data.lens.forward);
}

void MeshRenderer::draw_quads(Commands& commands, PassRunner& runner, const Pass& pass, Items items,
                              Opacity opacity, int cascade) const {
    bool ready = false;
    for (const DrawList::Item& item : items) {
        const auto& starts = item.resident->mesh->blocks.starts;
        const std::size_t run = 64 * static_cast<std::size_t>(opacity);
        for (std::uint32_t first = starts[run]; first < starts[run + 64]; first += quads_a_draw) {
            if (!std::exchange(ready, true)) runner.use(pass, quad_indices_, glm::ivec4(cascade));
            vkCmdDrawIndexed(commands.handle(), 6 * std::min(starts[run + 64] - first, quads_a_draw), 1, 0,
                             4 * (item.resident->first_quad + static_cast<int>(first)), item.number);
        }
    }
}

template <class Part>
void MeshRenderer::draw_triangles(Commands& commands, PassRunner& runner, const Pass& pass, Items items,
                                  Part part, int cascade) const {
    bool ready = false;
    for (const DrawList::Item& item : items) {
        const auto [first, end] = part(*item.resident);
        if (first == end) continue;
        if (!std::exchange(ready, true)) runner.use(pass, store_.pool().buffer(), glm::ivec4(cascade));
        if ((pass.variant & blend_variant) != 0) {
            vkCmdDraw(commands.handle(), end - first, 1, first, item.number);
        } else {
            vkCmdDrawIndexed(commands.handle(), end - first, 1, 4 * item.resident->first_index + first,
                             item.resident->first_vertex, item.number);
        }
    }
}

void MeshRenderer::draw_solids(Commands& commands, PassRunner& runner, const Preset& preset,
                               const FrameData& data) const {
    runner.bind(mesh_pool_slot, store_.pool().buffer());
    runner.bind(draws_slot, draws_.buffer());
    runner.run(passes().ambient, glm::ivec2(1));
    for (const int cascade : due_cascades_) {
        const std::vector<DrawList::Item> casters =
            draws_.within(Cascades::planes_of(cascade, data), -data.sun_direction);
        runner.begin_drawing(
            passes().quad_shadows,
            glm::ivec2(cascade % cascades_across, cascade / cascades_across) * preset.cascade_side,
            glm::ivec2(preset.cascade_side));
        draw_quads(commands, runner, passes().quad_shadows, casters, Opacity::opaque, cascade);
        draw_triangles(commands, runner, passes().smooth_shadows, casters, solid_part, cascade);
        draw_quads(commands, runner, passes().cut_out_shadows, casters, Opacity::cut_out, cascade);
        runner.end_drawing(passes().quad_shadows);
    }
    const auto solid_where = [](bool finest) {
        return [finest](const MeshPool::Resident& resident) {
            return (resident.mesh->key.level == 0) == finest ? solid_part(resident) : Range();
        };
    };
    runner.begin_drawing(passes().quads, glm::ivec2(0), data.size);
    draw_quads(commands, runner, passes().quads, in_view_, Opacity::opaque);
    draw_triangles(commands, runner, passes().blended, in_view_, solid_where(true));
    draw_triangles(commands, runner, passes().smooth, in_view_, solid_where(false));
    draw_quads(commands, runner, passes().cut_outs, in_view_, Opacity::cut_out);
    runner.end_drawing(passes().quads);
    runner.run(passes().mesh_surfaces, data.size);
}

/// Glass and water are peeled, nearest first, so that their order is right in each pixel.
void MeshRenderer::draw_glass_and_compose(Commands& commands, PassRunner& runner, const Preset& preset,
                                          const FrameData& data) const {
    const int layers = std::ranges::any_of(in_view_, has_clear_parts) ? preset.clear_layers : 0;
    for (int layer = 0; layer < layers; ++layer) {
        runner.begin_drawing(passes().clear_quads, glm::ivec2(0), data.size);
        draw_quads(commands, runner, passes().clear_quads, in_view_, Opacity::translucent);
        draw_triangles(commands, runner, passes().liquids, in_view_, liquid_part);
        runner.end_drawing(passes().clear_quads);
        runner.run(passes().layer, data.size, glm::ivec4(layer == 0 ? preset.mirror_steps : 0));
    }
    runner.run(passes().mesh_compose, data.size);
}

void MeshRenderer::release() {
    in_view_.clear();
    store_.clear();
}

void MeshRenderer::report(RenderStats& stats) const {
    if (!store_.pool().buffer()) return;
    store_.report(stats);
    for (const DrawList::Item& item : in_view_)
        stats.triangles += 2 * item.resident->mesh->blocks.quads.size() + item.resident->index_count / 3;
}

}  // namespace karst::gpu
