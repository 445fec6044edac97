// Scales a mesh to the grid, refuses one that would take too much work, voxelises its surface, gives the
// colours materials, and fills the inside if that is asked for.
#include "formats/triangles/voxelizer.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/single_model.h"
#include "voxel/volume_builder.h"

namespace karst::triangles {
namespace {

/// In voxels. Nearer than this to a plane of the grid is on it, so that a mesh made of blocks gives them
/// back.
constexpr double snap_distance = 2e-3;
/// Cells that triangles pass through, each counted once for each triangle.
constexpr double max_crossed_cells = 1 << 28;

double snapped(double value) {
    return std::abs(value - std::round(value)) < snap_distance ? std::round(value) : value;
}

/// A triangle in a plane of the grid belongs to the voxels behind it.
void move_off_grid_planes(Triangle& triangle, glm::ivec3 size) {
    auto& [a, b, c] = triangle.corners;
    const glm::dvec3 normal =
        glm::cross(glm::dvec3(b.position - a.position), glm::dvec3(c.position - a.position));
    for (int axis = 0; axis < 3; ++axis) {
        const float plane = a.position[axis];
        if (plane != std::round(plane) || plane != b.position[axis] || plane != c.position[axis]) continue;
        const float moved = std::clamp(plane + (normal[axis] > 0 ? -0.5f : 0.5f), 0.5f,
                                       static_cast<float>(size[axis]) - 0.5f);
        for (Corner& corner : triangle.corners) corner.position[axis] = moved;
    }
}

/// Gives absorbing glass the depth in voxels at which it has its colour. A hollow shell must absorb in its
/// two walls what the solid object would.
void set_tint_depths(std::vector<MeshMaterial>& materials, double scale, bool filled) {
    for (MeshMaterial& material : materials) {
        const Absorption& absorption = material.absorption;
        if (absorption.thickness <= 0) continue;
        const double depth = absorption.depth * (filled ? scale : 2 / absorption.thickness);
        material.finish.tint_depth = static_cast<float>(std::clamp(depth, 0.01, 1e5));
    }
}

/// Makes the mesh's lengths voxels, and returns the size of the grid.
glm::ivec3 fit_to_grid(TriangleMesh& mesh, const ReadOptions& options) {
    std::vector<Triangle>& triangles = mesh.triangles;
    if (triangles.empty()) refuse("it has no triangles");
    glm::dvec3 low(std::numeric_limits<double>::max());
    glm::dvec3 high(-low);
    for (Triangle& triangle : triangles) {
        for (Corner& corner : triangle.corners) {
            glm::vec3& p = corner.position;
            if (options.z_up.value_or(false)) p = {p.x, p.z, -p.y};
            low = glm::min(low, glm::dvec3(p));
            high = glm::max(high, glm::dvec3(p));
        }
    }
    const glm::dvec3 extent = high - low;
    const double scale = options.resolution / std::max({extent.x, extent.y, extent.z});
    set_tint_depths(mesh.materials, scale, options.fill);
    const auto in_voxels = [&](glm::dvec3 p) {
        p = (p - low) * scale;
        return glm::vec3(snapped(p.x), snapped(p.y), snapped(p.z));
    };
    const glm::ivec3 size = glm::max(glm::ceil(in_voxels(high)), 1.0f);
    for (Triangle& triangle : triangles) {
        for (Corner& corner : triangle.corners) corner.position = in_voxels(corner.position);
        move_off_grid_planes(triangle, size);
    }
    return size;
}

void check_work(const std::vector<Triangle>& triangles, const ReadOptions& options) {
    const auto sum = [](glm::vec3 v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z); };
    double cells = 0;
    for (const auto& [corners, material] : triangles) {
        const glm::vec3 u = corners[1].position - corners[0].position;
        const glm::vec3 v = corners[2].position - corners[0].position;
        cells += 1 + (sum(glm::cross(u, v)) + sum(u) + sum(v) + sum(u - v)) / 2;
    }
    if (cells > max_crossed_cells) {
        throw_error(
            ErrorCode::too_large,
            "at a resolution of {} its triangles pass through about {:.0f} voxels, and the limit is {:.0f}; "
            "choose a lower one",
            options.resolution, cells, max_crossed_cells);
    }
    limits::request_memory(options, triangles.size() * sizeof(Triangle) +
                                        static_cast<std::uint64_t>(cells) * sizeof(ShellChunk::Voxel));
}

/// Calls `visit(VoxelPos, Paint)`.
template <class Visit>
void for_each_voxel(const std::vector<ShellChunk>& shell, ColorTable& colors, Visit visit) {
    for (const ShellChunk& chunk : shell) {
        std::vector<std::uint8_t> finishes;
        finishes.reserve(chunk.finishes.list.size());
        for (const Finish& finish : chunk.finishes.list)
            finishes.push_back(colors.finishes.number_of(finish));
        colors.finishes.overflowed |= chunk.finishes.overflowed;
        for (const ShellChunk::Voxel& voxel : chunk.voxels)
            visit(chunk.place_of(voxel), paint_of(voxel.color, finishes[voxel.finish]));
    }
}

/// The inside gets the surface's commonest material, which keeps it as cheap as air.
void fill(const std::vector<ShellChunk>& shell, ColorTable& colors, VolumeBuilder& builder, VoxelFile& file) {
    std::vector<VoxelPos> places;
    std::vector<std::size_t> counts(file.content.materials.size());
    for_each_voxel(shell, colors, [&](VoxelPos p, Paint paint) {
        places.push_back(p);
        ++counts[colors.id(paint)];
    });
    const std::vector<Span> inside = enclosed_by(std::move(places));
    if (inside.empty())
        file.warnings.emplace_back("there is nothing to fill: the mesh is thin, or its surface has holes");
    std::uint64_t voxels = 0;
    for (const Span& span : inside) voxels += span.length;
    if (voxels > limits::voxels)
        throw_error(ErrorCode::too_large,
                    "filled, it has {} voxels, and the limit is {}; choose a lower resolution", voxels,
                    limits::voxels);
    const auto commonest = static_cast<MaterialId>(std::ranges::max_element(counts) - counts.begin());
    for (const Span& span : inside) builder.add_row(span.first, span.length, commonest);
}

}  // namespace

void voxelize(TriangleMesh mesh, const ReadOptions& options, VoxelFile& file) {
    const glm::ivec3 size = fit_to_grid(mesh, options);
    check_work(mesh.triangles, options);
    const std::vector<ShellChunk> shell = voxelize_shell(mesh, size, options.jobs);
    mesh = TriangleMesh();
    if (std::ranges::all_of(shell, [](const ShellChunk& chunk) { return chunk.voxels.empty(); }))
        file.warnings.emplace_back("it has no voxels: all of its surface is clear, or cut out by a mask");

    ColorTable colors;
    for_each_voxel(shell, colors, [&](VoxelPos, Paint paint) { colors.count(paint); });
    colors.make_materials(file);
    VolumeBuilder builder;
    if (options.fill) fill(shell, colors, builder, file);
    for_each_voxel(shell, colors, [&](VoxelPos p, Paint paint) { builder.add(p, colors.id(paint)); });
    set_single_model(file, builder.finish());
}

}  // namespace karst::triangles
