// Block meshes and flood light for liquids that have levels or share their voxels, against a list of faces
// that is made one cell at a time.
#include <map>

#include "mesh/naive.h"
#include "mesh/remesher.h"
#include "support/wet_volumes.h"

namespace karst::test {
namespace {

constexpr MaterialId mud = blocks_end, lava = blocks_end + 1;
/// It spans eight chunks, and the border between two sections of one.
constexpr Box swamp{{-5, -5, -5}, {20, 5, 6}};

MaterialTable swamp_materials() {
    MaterialTable table = block_materials();
    EXPECT_TRUE(table.add({.name = "mud", .state = MatterState::liquid}));
    EXPECT_TRUE(table.add({.name = "lava", .emission = {8, 0, 0}, .state = MatterState::liquid}));
    return table;
}

void scatter_liquids(Volume& volume, const Box& box, Random& random) {
    write_cells(volume, box, [&](VoxelPos) -> LiquidCell {
        const MaterialId liquid = random.integer(0, 3) == 0 ? mud : water;
        const int kind = random.integer(0, 10);
        if (kind < 4) return {std::array{air, air, stone, slab}[kind]};
        if (kind < 6) return {kind == 4 ? plant : slab, liquid, random_fill(random)};
        return {liquid, air, random_fill(random)};
    });
}

bool is_opaque_cube(LiquidCell cell) {
    return cell.id == stone || (cell.id == mud && height_of(cell) == 256);
}

/// The part of a cell's face that shows, in `mesh_steps` from the cell's floor.
struct ShownFace {
    int from, to;
    friend bool operator==(const ShownFace&, const ShownFace&) = default;
};
using FaceKey = std::tuple<VoxelPos, int, MaterialId>;
using ShownFaces = std::map<FaceKey, ShownFace>;

std::optional<ShownFace> naive_liquid_face(LiquidCell own, LiquidCell other, MaterialId liquid, Face face) {
    const int top = 2 * height_of(own);
    const int others = other.id == liquid || other.liquid == liquid ? 2 * height_of(other) : 0;
    const int of_slab = own.id == slab ? 256 : 0;
    if (face == Face::pos_y && top < 512)
        return top != of_slab ? std::optional(ShownFace{top, top}) : std::nullopt;
    if (is_opaque_cube(other)) return std::nullopt;
    if (face == Face::pos_y) return others == 0 ? std::optional(ShownFace{top, top}) : std::nullopt;
    if (face == Face::neg_y)
        return others < 512 && of_slab == 0 ? std::optional(ShownFace{0, 0}) : std::nullopt;
    const int from = std::max(others, of_slab);
    return from < top ? std::optional(ShownFace{from, top}) : std::nullopt;
}

ShownFaces naive_shown_faces(const Volume& volume) {
    ShownFaces faces;
    volume.for_each_solid([&](VoxelPos p, MaterialId id) {
        const LiquidCell own = cell_in(volume, p);
        const MaterialId liquid = id == water || id == mud ? id : own.liquid;
        for (int face = 0; face < 6; ++face) {
            const LiquidCell other = cell_in(volume, p + normal_of(static_cast<Face>(face)));
            if (id == stone && !is_opaque_cube(other))
                faces[{p, face, stone}] = {face == 3 ? 512 : 0, face == 2 ? 0 : 512};
            if (liquid == air) continue;
            if (const auto shown = naive_liquid_face(own, other, liquid, static_cast<Face>(face)))
                faces[{p, face, liquid}] = *shown;
        }
    });
    return faces;
}

/// Calls `visit(FaceKey, ShownFace, glm::dvec2 middle)` for each cell of a quad. `middle` is from 0 to 1 in
/// the quad.
template <class Visit>
void for_each_cell_of(const BlockQuad& quad, ChunkPos position, Visit visit) {
    const int axis = quad.facing / 2;
    const int u = axis == 0 ? 2 : 0;
    const int v = axis == 1 ? 2 : 1;
    for (int along_v = 0; along_v < quad.size[1]; along_v += mesh_steps) {
        for (int along_u = 0; along_u < quad.size[0]; along_u += mesh_steps) {
            glm::ivec3 low(quad.low[0], quad.low[1], quad.low[2]);
            low[u] += along_u;
            low[v] += along_v;
            glm::ivec3 inner = low;
            inner[axis] -= quad.facing % 2;
            const glm::ivec3 cell = inner / mesh_steps;
            const int from = low.y - cell.y * mesh_steps;
            const int extent = std::min(quad.size[1] - along_v, mesh_steps);
            visit(FaceKey{voxel_at(position) + cell, quad.facing, quad.material},
                  ShownFace{from, from + (axis == 1 ? 0 : extent)},
                  glm::dvec2((along_u + 256.0) / quad.size[0], (along_v + extent / 2.0) / quad.size[1]));
        }
    }
}

/// The faces of stone and liquids, and the sky light and the occlusion in the middle of each.
struct MeshedFaces {
    ShownFaces faces;
    std::map<FaceKey, glm::dvec2> shades;
    std::size_t quads = 0;

    MeshedFaces(const Volume& volume, bool merge) {
        const BlockTypes types(swamp_materials());
        SkyAbove sky;
        for (Columns& columns : sky) columns.fill(~std::uint64_t{0});
        for (const ChunkPos position : volume.chunk_positions()) {
            const Surroundings around = Surroundings::of(volume, position);
            const ChunkLight light(around, sky, types);
            BlockMesh mesh;
            mesh_blocks(around, types, mesh, {.merge = merge, .light = &light});
            for (const BlockQuad& quad : mesh.quads) add(quad, position);
        }
    }

    void add(const BlockQuad& quad, ChunkPos position) {
        if (quad.material == slab || quad.material == plant) return;
        ++quads;
        for_each_cell_of(quad, position, [&](const FaceKey& key, ShownFace face, glm::dvec2 middle) {
            EXPECT_TRUE(faces.emplace(key, face).second) << std::get<0>(key);
            glm::dvec2& shade = shades[key] = glm::dvec2(0);
            for (int corner = 0; corner < 4; ++corner)
                shade += glm::dvec2(quad.light[corner] & 255, quad.occlusion >> 2 * corner & 3) *
                         (corner % 2 == 1 ? middle.x : 1 - middle.x) *
                         (corner >= 2 ? middle.y : 1 - middle.y);
        });
    }
};

Meshes round_of(Remesher& remesher, const Volume& volume) {
    for (const ChunkPos position : volume.chunk_positions()) remesher.put({position}, volume.chunk(position));
    std::vector<ChunkJob> jobs = remesher.plan();
    for (ChunkJob& job : jobs) remesher.run(job);
    return remesher.finish(jobs);
}

TEST(LiquidLevels, FacesAreThoseOfBoxesUpToTheLevel) {
    for (unsigned seed = 0; seed < 6; ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        Volume volume;
        scatter_liquids(volume, swamp, random);
        // Sheets that merge: in the open, under a ceiling, and beside a section that has no levels.
        const MaterialId liquid = seed % 2 == 0 ? water : mud;
        fill_cells(volume, {{-9, 5, -9}, {16, 6, 20}}, {liquid, air, 77});
        fill_cells(volume, {{-9, 6, 8}, {16, 7, 20}}, {stone});
        fill_cells(volume, {{16, 0, 16}, {32, 16, 32}}, {liquid});
        const ShownFaces expected = naive_shown_faces(volume);
        const MeshedFaces single(volume, false);
        const MeshedFaces merged(volume, true);
        EXPECT_TRUE(single.faces == expected);
        ASSERT_TRUE(merged.faces == expected);
        EXPECT_EQ(single.quads, expected.size());
        EXPECT_LT(merged.quads + 1000, single.quads);
        for (const auto& [key, shade] : single.shades)
            ASSERT_LT(glm::distance(shade, merged.shades.at(key)), 1e-6) << std::get<0>(key);
    }
}

TEST(LiquidLevels, ALakeHasAsFewQuadsAndTheSameLightAtAnyLevel) {
    const auto lake_with = [](std::uint16_t fill) {
        Volume volume;
        fill_cells(volume, {{0, 0, 0}, {48, 4, 48}}, {water});
        fill_cells(volume, {{0, 3, 0}, {48, 4, 48}}, {water, air, fill});
        fill_cells(volume, {{5, 0, 5}, {9, 3, 30}}, {plant, water});
        const Meshes meshes = Meshes::build(volume, swamp_materials());
        std::vector<BlockQuad> top;
        std::ranges::copy_if(
            meshes.chunks()[0]->blocks.layer(Opacity::translucent), std::back_inserter(top),
            [](const BlockQuad& quad) { return quad.facing == static_cast<int>(Face::pos_y); });
        return top;
    };
    std::vector<BlockQuad> full = lake_with(0);
    EXPECT_EQ(full.size(), 9);
    for (BlockQuad& quad : full) quad.low[1] = 3 * mesh_steps + 200;
    EXPECT_TRUE(lake_with(100) == full);
}

TEST(LiquidLevels, ACoarseNeighbourShowsItsSideAboveALowLiquid) {
    const auto sides_towards = [](LiquidCell fine) {
        Volume volume;
        fill_cells(volume, {{0, 0, 0}, {2, 2, 2}}, fine);
        Chunk coarse;
        coarse.ids.set({63, 0, 0}, mud);
        const ChunkKey key{{-1, 0, 0}, 1};
        BlockMesh mesh;
        mesh_blocks({key, {{key, coarse}, {{}, volume.chunk({})}}}, BlockTypes(swamp_materials()), mesh);
        return std::ranges::count(mesh.quads, static_cast<int>(Face::pos_x), &BlockQuad::facing);
    };
    EXPECT_EQ(sides_towards({mud}), 0);
    EXPECT_EQ(sides_towards({plant, mud}), 0);
    EXPECT_EQ(sides_towards({mud, air, 200}), 1);
}

TEST(LiquidLevels, LightIsDimmedByAnyLiquidAndStoppedOnlyByAFullOpaqueOne) {
    Random random(3);
    Volume volume;
    scatter_liquids(volume, swamp, random);
    fill_cells(volume, {{0, 100, 0}, {9, 101, 9}}, {plant, water, 5});
    Volume plain;
    volume.for_each_solid([&](VoxelPos p, MaterialId id) {
        const LiquidCell cell = cell_in(volume, p);
        const MaterialId open = id == mud || cell.liquid != air ? water : id;
        plain.set(p, is_opaque_cube(cell) ? stone : open);
    });
    const NaiveLight truth(plain, {{-22, -22, -22}, {37, 102, 23}});
    const Meshes meshes = Meshes::build(volume, swamp_materials());
    for_each_voxel(grown(swamp, 1), [&](VoxelPos p) {
        ASSERT_TRUE(plain.get(p) == stone || meshes.light(p) == truth.at(p)) << p;
    });

    fill_cells(volume, Box::cube({4, 8, 4}, 1), {slab, lava, 200});
    EXPECT_EQ(Meshes::build(volume, swamp_materials()).light({4, 10, 4})[LightLevels::red], 13);
}

TEST(LiquidLevels, RemeshingGivesWhatAFreshStartDoes) {
    const MaterialTable materials = swamp_materials();
    for (const Mesher mesher : {Mesher::blocks, Mesher::smooth}) {
        Random random(7);
        Volume volume;
        fill_cells(volume, swamp, {mud});
        Remesher remesher({mesher}, BlockTypes(materials), 0);
        for (int step = 0; step < (mesher == Mesher::blocks ? 40 : 10); ++step) {
            const Box box = intersection(Box::cube(random.voxel(grown(swamp, 1)) - glm::ivec3(2), 5), swamp);
            if (step % 3 == 0) scatter_liquids(volume, box, random);
            write_cells(volume, box, [&](VoxelPos p) {
                LiquidCell cell = cell_in(volume, p);
                if (step % 4 == 1 && cell.id == slab) cell = {slab, cell.liquid == air ? lava : air};
                if (cell.held(materials)) cell.fill = random_fill(random);
                return cell;
            });
            const Meshes kept = round_of(remesher, volume);
            const Meshes fresh = Meshes::build(volume, materials, {mesher});
            ASSERT_TRUE(std::ranges::equal(kept.chunks(), fresh.chunks(), [](const auto& a, const auto& b) {
                return a->blocks.quads == b->blocks.quads && a->smooth.vertices == b->smooth.vertices;
            })) << step;
            for_each_voxel(swamp, [&](VoxelPos p) { ASSERT_EQ(kept.light(p), fresh.light(p)) << p; });
        }
    }
}

TEST(LiquidLevels, ANewLevelRemeshesOneSectionAndRelightsNone) {
    const MaterialTable materials = swamp_materials();
    constexpr VoxelPos p{24, 24, 24};
    Volume volume;
    fill_cells(volume, {{0, 24, 0}, {64, 25, 64}}, {water, air, 50});
    Remesher remesher({}, BlockTypes(materials), 0);
    round_of(remesher, volume);
    const auto sections_for = [&](LiquidCell cell) {
        fill_cells(volume, Box::cube(p, 1), cell);
        remesher.put({}, volume.chunk({}));
        std::vector<ChunkJob> jobs = remesher.plan();
        const Leaf& leaf = remesher.leaves().at({});
        const glm::ivec2 marked(std::popcount(leaf.to_remesh), std::popcount(leaf.to_relight));
        for (ChunkJob& job : jobs) remesher.run(job);
        const Liquid shown = Remesher::level_at(remesher.finish(jobs), p, materials);
        EXPECT_EQ(shown, (Liquid{water, height_of(cell)}));
        return marked;
    };
    EXPECT_EQ(sections_for({water, air, 60}), glm::ivec2(1, 0));
    EXPECT_EQ(sections_for({water, air, fill_covered | 60}), glm::ivec2(1, 0));
    EXPECT_EQ(sections_for({water, air, fill_covered | 70}), glm::ivec2(0, 0));
    EXPECT_EQ(sections_for({plant, water, 70}), glm::ivec2(1, 27));
}

}  // namespace
}  // namespace karst::test
