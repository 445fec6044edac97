// The block mesher. Its peers are not packaged; docs/performance.md has the ratios.
#include "benchmarks.h"
#include "karst/mesh/meshes.h"

namespace karst::bench {
namespace {

std::size_t count_faces(const Terrain& terrain) {
    std::size_t faces = 0;
    for_each_voxel(Terrain::box, [&](VoxelPos p) {
        for (int face = 0; face < 6 && terrain.at(p) != air; ++face)
            faces += terrain.at(p + normal_of(static_cast<Face>(face))) == air ? 1 : 0;
    });
    return faces;
}

std::size_t faces_in(const BlockMesh& mesh) {
    std::size_t faces = 0;
    for (const BlockQuad& quad : mesh.quads)
        faces += static_cast<std::size_t>(quad.size[0] / mesh_steps) * (quad.size[1] / mesh_steps);
    return faces;
}

/// Whether the underside of a terrain has both dark corners and ones that the sky reaches from the side.
bool is_shaded_below(const Meshes& meshes) {
    bool dark = false;
    bool dim = false;
    for (const auto& mesh : meshes.chunks()) {
        for (const BlockQuad& quad : mesh->blocks.quads) {
            if (mesh->key.position.y != 0 || quad.low[1] != 0) continue;
            dark = dark || quad.light[0] == 0;
            dim = dim || (quad.light[0] != 0 && quad.light[0] != open_sky.bytes());
        }
    }
    return dark && dim;
}

Row time_blocks(const Terrain& terrain, bool occlusion) {
    const BlockTypes types{MaterialTable()};
    BlockMesh mesh;
    std::size_t faces = 0;
    const auto mesh_all = [&](bool counts) {
        for (const ChunkPos position : terrain.volume.chunk_positions()) {
            mesh_blocks(Surroundings::of(terrain.volume, position), types, mesh, {.occlusion = occlusion});
            faces += counts ? faces_in(mesh) : 0;
        }
    };
    mesh_all(true);
    require(faces == count_faces(terrain), "the mesh does not cover the faces");
    return time_row(in_ms, race({[&] { mesh_all(false); }})[0]);
}

}  // namespace

Row mesh_plain_blocks(const Input& input) {
    return time_blocks(input.terrain, false);
}

Row mesh_occluded_blocks(const Input& input) {
    return time_blocks(input.terrain, true);
}

Row mesh_lit_blocks(const Input& input) {
    const Volume& volume = input.terrain.volume;
    Meshes lit;
    Meshes unlit;
    const std::vector<Timing> times = race({[&] { lit = Meshes::build(volume, {}); },
                                            [&] { unlit = Meshes::build(volume, {}, {.light = false}); }});
    const std::size_t expected = count_faces(input.terrain);
    for (const Meshes& meshes : {lit, unlit}) {
        std::size_t faces = 0;
        for (const auto& mesh : meshes.chunks()) faces += faces_in(mesh->blocks);
        require(faces == expected, "the mesh does not cover the faces");
    }
    require(is_shaded_below(lit) && !is_shaded_below(unlit), "the light is wrong under the terrain");
    return time_row(in_ms, times[0], "with occlusion and no light", times[1]);
}

}  // namespace karst::bench
