// Groups the glowing voxels of a chunk into a few boxes, which are the leaves of the light tree. The chunk is
// halved again and again, until each part's emitters fill enough of a small box or the allowed number of
// boxes is used up.
#include "gpu/scene/lamp_tree.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "render/shading/prelude.h"
#include "trace/smooth/smooth_walk.h"

namespace karst::gpu {
namespace {

constexpr int most_boxes = 128;
// A shadow ray aimed at an emptier box often misses, and one aimed at a longer box has an uneven worth.
constexpr double least_fill = 0.5;
constexpr int longest_side = 6;
// About how much of the smooth surface a voxel of its shell holds.
constexpr float area_in_shell = 0.5f;

double volume_of(const ShapeBox& box) {
    const glm::dvec3 size = box.max - box.min;
    return size.x * size.y * size.z;
}

/// The area of a shape, as a share of a cube's.
float share_of_area(const BlockGeometry& shape) {
    float share = shape.is_cross() ? 1 : 0;
    if (shape.faces) {
        for (const TracedFace& face : shape.faces->faces())
            share += face.is_seen() ? glm::length(glm::cross(face.geometry.across, face.geometry.up)) / 6 : 0;
        return share;
    }
    for (const ShapeBox& box : shape.boxes) {
        const glm::vec3 size = box.max - box.min;
        share += (size.x * size.y + size.y * size.z + size.z * size.x) / 3;
    }
    return share;
}

LampBox lamp_of(const Box& cube, const Optics& optics, float open_faces) {
    const ShapeBox part = optics.shape ? optics.shape->bounds() : ShapeBox();
    // A shape may show even in a voxel that is walled in.
    const float area = optics.shape ? std::max(open_faces, 1.0f) * share_of_area(*optics.shape) : open_faces;
    return {cube,
            {glm::vec3(cube.min.vec()) + part.min, glm::vec3(cube.max.vec() - 1) + part.max},
            area * shading::luminance(optics.emission)};
}

/// How much of the surface of a wet voxel's liquid may be seen, in faces. It reads only the `chunk`, and
/// `opens(beside, liquid)` tells whether a neighbour leaves any of the liquid's face bare.
template <class Opens>
float open_area(const Accel& accel, const Box& chunk, VoxelPos p, LiquidLevel level, const Opens& opens) {
    constexpr glm::ivec3 up(0, 1, 0);
    int height = level.is_partial() || opens(p + up, level.liquid) ? full_height : 0;
    if (opens(p - up, level.liquid)) height += full_height;
    for (const Face side : {Face::neg_x, Face::pos_x, Face::neg_z, Face::pos_z}) {
        const VoxelPos next = p + normal_of(side);
        const LiquidLevel beside = chunk.contains(next) ? accel.liquid_level(next) : LiquidLevel();
        const int covered = beside.liquid == level.liquid ? std::min(beside.height, level.height) : 0;
        if (opens(next, level.liquid)) height += level.height - covered;
    }
    return static_cast<float>(height) / full_height;
}

/// Halves `region`, an aligned box around the cubes, so that no cube is ever cut.
void split(std::span<LampBox> cubes, Box region, int allowed, std::vector<LampBox>& boxes) {
    if (cubes.empty()) return;
    LampBox all{{}, cubes[0].tight, 0};
    double filled = 0;
    for (const LampBox& cube : cubes) {
        all = {enclosing(all.box, cube.box),
               {glm::min(all.tight.min, cube.tight.min), glm::max(all.tight.max, cube.tight.max)},
               all.power + cube.power};
        filled += volume_of(cube.tight);
    }
    if (all.power == 0) return;
    const auto size = all.box.size();
    const bool good =
        filled >= least_fill * volume_of(all.tight) && std::max({size.x, size.y, size.z}) <= longest_side;
    if (good || allowed == 1 || cubes.size() == 1) {
        boxes.push_back(all);
        return;
    }
    int axis = region.size().y > region.size().x ? 1 : 0;
    if (region.size().z > region.size()[axis]) axis = 2;
    glm::ivec3 half(0);
    half[axis] = static_cast<int>(region.size()[axis] / 2);
    const int middle = region.min.vec()[axis] + half[axis];
    const std::size_t upper = std::ranges::partition(cubes, [&](const LampBox& cube) {
                                  return cube.box.min.vec()[axis] < middle;
                              }).size();
    const int each = upper == 0 || upper == cubes.size() ? allowed : allowed / 2;
    split(cubes.first(cubes.size() - upper), {region.min, region.max - half}, each, boxes);
    split(cubes.last(upper), {region.min + half, region.max}, each, boxes);
}

/// The number of a cube's voxel faces beyond which `opens(VoxelPos)`.
float open_faces(const Box& cube, const auto& opens) {
    float faces = 0;
    for (int side = 0; side < 6; ++side) {
        const glm::ivec3 normal = normal_of(static_cast<Face>(side));
        const glm::ivec3 inwards = -normal * (cube.max.x - cube.min.x - 1);
        for_each_voxel(intersection(cube, {cube.min - inwards, cube.max - inwards}),
                       [&](VoxelPos p) { faces += opens(p + normal) ? 1.0f : 0.0f; });
    }
    return faces;
}

}  // namespace

std::vector<LampBox> find_lamp_boxes(const Accel& accel, const ChunkTree& chunk,
                                     std::span<const Optics> optics, MaterialId& highest) {
    highest = air;
    const auto of = [&](MaterialId id) -> const Optics& {
        highest = std::max(highest, id);
        return optics[std::min<std::size_t>(id, optics.size() - 1)];
    };
    const auto level_at = [&](VoxelPos p) {
        const LiquidLevel level = accel.liquid_level(p);
        return of(level.liquid).has_level ? level : LiquidLevel();
    };
    const Box whole = chunk.key.box();
    // What is beyond the chunk counts as air, so that the answer depends on the chunk alone.
    const auto opens = [&](VoxelPos p, MaterialId id) {
        if (!whole.contains(p)) return true;
        if (const LiquidLevel level = level_at(p)) return level.is_partial() || level.liquid != id;
        const shell::ShellMaterials both = materials_in(accel, p);
        const auto other = static_cast<MaterialId>(of(id).smooth ? both.solid : both.open);
        return of(other).shape != nullptr || (other != id && of(other).translucent);
    };
    std::vector<LampBox> cubes;
    const auto emits = [&](MaterialId id) { return of(id).emits(); };
    for_each_shell_voxel(accel, chunk, emits, [&](VoxelPos p, shell::ShellMaterials both) {
        const Box cube = Box::cube(p - whole.min.vec(), 1);
        const glm::vec3 emission = of(static_cast<MaterialId>(both.solid)).emission +
                                   of(static_cast<MaterialId>(both.open)).emission;
        cubes.push_back(
            {cube, {cube.min.vec(), cube.max.vec()}, area_in_shell * shading::luminance(emission)});
    });
    for_each_wet_voxel(accel, chunk, emits, [&](VoxelPos p, LiquidLevel level) {
        const auto [solid, open] = materials_in(accel, p);
        if (!of(level.liquid).has_level || (solid != open && open == level.liquid)) return;
        const Box cube = Box::cube(p - whole.min.vec(), 1);
        ShapeBox tight{cube.min.vec(), cube.max.vec()};
        // A shared voxel may be listed twice, and `split` ends at such a pair only if one fills the voxel.
        if (open == level.liquid) tight.max.y = tight.min.y + static_cast<float>(level.top());
        cubes.push_back(
            {cube, tight,
             open_area(accel, whole, p, level, opens) * shading::luminance(of(level.liquid).emission)});
    });
    for_each_cube(accel, chunk, emits, [&](const Box& cube, MaterialId id) {
        if (level_at(cube.min).liquid == id) return;
        if (const auto [solid, open] = materials_in(accel, cube.min); solid != open) return;
        const float faces = open_faces(cube, [&](VoxelPos p) { return opens(p, id); });
        cubes.push_back(lamp_of({cube.min - whole.min.vec(), cube.max - whole.min.vec()}, of(id), faces));
    });
    std::vector<LampBox> boxes;
    split(cubes, Box::cube({}, chunk_side), most_boxes, boxes);
    return boxes;
}

}  // namespace karst::gpu
