// Selects by flooding from a voxel, and combines selections a section at a time.
#include "karst/brush/selection.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "voxel/volume_builder.h"

namespace karst {
namespace {

/// The steps to a voxel's neighbours. With a face, only those in its plane.
std::vector<glm::ivec3> steps_for(Spread spread, Face face) {
    std::vector<glm::ivec3> steps;
    for_each_voxel(Box::cube({-1, -1, -1}, 3), [&](VoxelPos p) {
        const int axes = std::abs(p.x) + std::abs(p.y) + std::abs(p.z);
        if ((axes == 1 || (axes > 1 && spread.diagonal)) && p.vec() * normal_of(face) == glm::ivec3(0))
            steps.push_back(p.vec());
    });
    return steps;
}

/// With a face, it takes only voxels that have air before that face.
Volume spread_from(const Volume& volume, VoxelPos start, Face face, Spread spread) {
    const MaterialId material = volume.get(start);
    const std::vector<glm::ivec3> steps = steps_for(spread, face);
    Volume part;
    EditView reached = part.edit(volume.bounds());
    std::vector<VoxelPos> front;
    const auto visit = [&](VoxelPos p) {
        const MaterialId id = volume.get(p);
        if (id == air || (spread.same_material && id != material) || reached.get(p) != air) return;
        if (face != Face::none && volume.get(p + normal_of(face)) != air) return;
        reached.set(p, id);
        front.push_back(p);
    };
    visit(start);
    while (!front.empty()) {
        const VoxelPos p = front.back();
        front.pop_back();
        for (const glm::ivec3 step : steps) visit(p + step);
    }
    part.commit(reached);
    return part;
}

/// Sets the ids of `result`, in each chunk of `where`, to `combine` of those of `a` and `b`.
Volume combined(Volume result, const Volume& where, const Volume& a, const Volume& b, const auto& combine) {
    Section::Values ours;
    Section::Values theirs;
    for (const ChunkPos position : where.chunk_positions()) {
        Channel::Sections sections = a.chunk(position).ids.sections();
        for (int s = 0; s < 64; ++s) {
            const Section& other = b.chunk(position).ids.section(s);
            if (sections[s].uniform() && other.uniform()) {
                sections[s] = Section(combine(sections[s].get(0), other.get(0)));
                continue;
            }
            sections[s].unpack(ours);
            other.unpack(theirs);
            std::ranges::transform(ours, theirs, ours.begin(), combine);
            sections[s] = Section(ours);
        }
        result.set_chunk(position, {Channel(std::move(sections))});
    }
    return result;
}

}  // namespace

Volume select_material(const Volume& volume, MaterialId id) {
    return combined({}, volume, volume, {},
                    [id](MaterialId own, MaterialId) { return own == id ? own : air; });
}

Volume select_connected(const Volume& volume, VoxelPos start, Spread spread) {
    return spread_from(volume, start, Face::none, spread);
}

Volume select_face(const Volume& volume, VoxelPos start, Face face, Spread spread) {
    return face == Face::none ? Volume() : spread_from(volume, start, face, spread);
}

Volume union_of(const Volume& bottom, const Volume& top) {
    return combined(bottom, top, bottom, top,
                    [](MaterialId under, MaterialId over) { return over != air ? over : under; });
}

Volume intersection(const Volume& volume, const Volume& mask) {
    return combined({}, mask, volume, mask,
                    [](MaterialId id, MaterialId masked) { return masked != air ? id : air; });
}

Volume difference(const Volume& volume, const Volume& mask) {
    return combined(volume, mask, volume, mask,
                    [](MaterialId id, MaterialId masked) { return masked == air ? id : air; });
}

Volume extruded(const Volume& part, Face face, int first, int last) {
    const glm::vec<3, std::int64_t> normal(normal_of(face));
    VolumeBuilder builder;
    part.for_each_solid([&](VoxelPos p, MaterialId id) {
        for (std::int64_t step = first; step <= last; ++step) {
            const auto moved = glm::vec<3, std::int64_t>(p.vec()) + normal * step;
            if (moved == glm::clamp(moved, std::int64_t{-world_limit}, std::int64_t{world_limit - 1}))
                builder.add(VoxelPos::from(moved), id);
        }
    });
    return builder.finish();
}

Result<Clip> transformed(const Clip& clip, const glm::dmat3& axes) {
    if (axes == glm::dmat3(1)) return clip;
    const glm::dvec3 half = glm::dvec3(clip.size) / 2.0;
    const glm::dvec3 size =
        glm::round(glm::dmat3(glm::abs(axes[0]), glm::abs(axes[1]), glm::abs(axes[2])) * half * 2.0);
    const Placement placement{axes, size / 2.0 - axes * half};
    ModelSet set = ModelSet::of(clip.voxels);
    set.nodes[0].pose = pose_of(placement);
    return set.flatten().map([&](const Volume& voxels) {
        Clip result{voxels.cropped({{}, VoxelPos::from(size)}), size};
        for (const auto& [p, bytes] : clip.data)
            result.data[VoxelPos::from(glm::floor(placement(glm::dvec3(p.vec()) + 0.5)))] = bytes;
        return result;
    });
}

}  // namespace karst
