#include <numbers>
#include <set>

#include "karst/mesh/light.h"
#include "mesh/smooth/gpu_samples.h"
#include "support/helpers.h"
#include "support/smooth_fields.h"

namespace karst::test {
namespace {

using namespace smooth_ids;

constexpr std::array<ChunkKey, 1> first_chunk{};

Box round_origin(int reach) {
    return Box::cube({-reach, -reach, -reach}, 2 * reach);
}

glm::dvec3 normal_of(const SmoothVertex& vertex) {
    return glm::normalize(glm::dvec3(vertex.normal[0], vertex.normal[1], vertex.normal[2]));
}

double degrees_between(glm::dvec3 a, glm::dvec3 b) {
    return std::acos(std::min(glm::dot(glm::normalize(a), glm::normalize(b)), 1.0)) * 180 / std::numbers::pi;
}

/// Calls `visit(position, vertex)` for each corner of each triangle of one surface.
template <class Visit>
void for_each_corner(const SmoothMeshes& meshes, MatterState state, Visit visit) {
    for (const auto& [key, mesh] : meshes) {
        const std::span indices(mesh.indices);
        const auto part = state == MatterState::solid ? indices.first(mesh.first_liquid)
                                                      : indices.subspan(mesh.first_liquid);
        for (const std::uint32_t index : part)
            visit(position_of(key, mesh.vertices[index]), mesh.vertices[index]);
    }
}

TEST(Smooth, EveryCaseIsClosedAndFacesOutwards) {
    for (int inside = 1; inside < 256; ++inside) {
        const auto meshes =
            mesh_all(make_chunks(first_chunk, Box::cube({3, 3, 3}, 2), [&](glm::dvec3 p, int) {
                const glm::ivec3 corner = glm::ivec3(p) - 3;
                return CellValues{(inside >> (corner.x + 2 * corner.y + 4 * corner.z) & 1) != 0 ? rock : air};
            }));
        ASSERT_TRUE(closed_and_manifold(meshes)) << inside;
        // A lone cell is an octahedron that reaches its faces.
        ASSERT_GT(enclosed_volume(meshes), std::popcount(1u * inside) / 6.0 - 1e-9) << inside;
        ASSERT_LT(enclosed_volume(meshes), 8) << inside;
    }
}

TEST(Smooth, TheCheckFindsHolesAndTurnedTriangles) {
    const auto meshes = mesh_all(make_chunks(first_chunk, Box::cube({3, 3, 3}, 2), random_cells(1, {rock})));
    SmoothMeshes holed = meshes;
    holed[{}].first_liquid -= 3;
    EXPECT_FALSE(closed_and_manifold(holed));
    SmoothMeshes turned = meshes;
    std::swap(turned[{}].indices[0], turned[{}].indices[1]);
    EXPECT_FALSE(closed_and_manifold(turned));
}

TEST(Smooth, RandomFieldsHaveOneVertexForEachFaceOfTheSolid) {
    std::vector<MaterialId> many(600);
    for (std::size_t i = 0; i < many.size(); i += 2) many[i] = static_cast<MaterialId>(i);
    for (const auto& ids : {std::vector{air, rock}, {air, rock, soil, reed}, many}) {
        const Chunks chunks = make_chunks(keys_round_origin(0), round_origin(10), random_cells(7, ids));
        const SmoothMeshes meshes = mesh_all(chunks);
        EXPECT_TRUE(closed_and_manifold(meshes));

        Volume volume;
        for (const auto& [key, chunk] : chunks) volume.set_chunk(key.position, chunk);
        const auto is_solid = [&](VoxelPos p) {
            return smooth_types()[volume.get(p)].state == MatterState::solid;
        };
        std::size_t faces = 0;
        for_each_voxel(round_origin(10), [&](VoxelPos p) {
            for (int face = 0; face < 6; ++face)
                faces += is_solid(p) && !is_solid(p + karst::normal_of(static_cast<Face>(face))) ? 1 : 0;
        });
        std::set<std::array<double, 3>> points;
        for_each_corner(meshes, MatterState::solid, [&](glm::dvec3 p, const SmoothVertex& vertex) {
            if (!points.insert({p.x, p.y, p.z}).second) return;
            const VoxelPos low = VoxelPos::from(glm::floor(p - 0.5));
            ASSERT_EQ(vertex.material, volume.get(is_solid(low) ? low : VoxelPos::from(glm::ceil(p - 0.5))));
        });
        EXPECT_EQ(points.size(), faces);
    }
}

TEST(Smooth, EveryArrangementOfLevelsIsClosed) {
    // The two levels have nothing in common, which is the worst that streaming can give.
    for (int coarse = 0; coarse < 256; ++coarse) {
        const Chunks chunks =
            make_chunks(keys_round_origin(coarse), round_origin(4), random_cells(coarse, {air, rock}));
        ASSERT_TRUE(closed_and_manifold(mesh_all(chunks))) << coarse;
    }
}

TEST(Smooth, SeamsAreClosedInTheMiddleOfCoarseFacesAndEdges) {
    for (int seed = 0; seed < 24; ++seed) {
        const int coarse = Random(seed).integer(1, 255);
        const VoxelPos middle{seed % 2 * 64, seed / 2 % 2 * -64, seed % 3 == 0 ? 0 : 64};
        const Box region = Box::cube(middle - glm::ivec3(8), 16);
        ASSERT_TRUE(closed_and_manifold(
            mesh_all(make_chunks(keys_filling_octants(coarse), region, random_cells(seed, {air, rock})))))
            << seed;
    }
}

TEST(Smooth, MissingChunksAreAir) {
    for (int seed = 0; seed < 200; ++seed) {
        Random random(seed);
        std::vector<ChunkKey> keys = keys_round_origin(seed % 2 == 0 ? 0 : random.integer(0, 256));
        std::erase_if(keys, [&](ChunkKey) { return random.integer(0, 3) == 0; });
        ASSERT_TRUE(closed_and_manifold(
            mesh_all(make_chunks(keys, round_origin(4), random_cells(seed, {air, rock, rock})))))
            << seed;
    }
}

TEST(Smooth, UniformChunksHaveSurfaceOnlyAgainstOthers) {
    Channel::Sections sections;
    sections.fill(Section(rock));
    Chunks chunks;
    for_each_voxel(Box::cube({-1, -1, -1}, 3),
                   [&](VoxelPos p) { chunks.push_back({{ChunkPos::from(p.vec())}, {Channel(sections)}}); });
    EXPECT_TRUE(mesh_smooth({{}, chunks}, smooth_types()).indices.empty());
    EXPECT_TRUE(sample_smooth({{}, chunks}, smooth_types()).words.empty());
    chunks.resize(1);
    EXPECT_TRUE(mesh_smooth({{}, chunks}, smooth_types()).indices.empty());
    const SmoothMeshes lone = mesh_all(chunks);
    EXPECT_TRUE(closed_and_manifold(lone));
    EXPECT_NEAR(enclosed_volume(lone), 64 * 64 * 64, 12 * 32);
}

struct Ball {
    int coarse;
    bool has_distances;
    double volume_error, radius_error, worst_degrees;
};

class SmoothBall : public testing::TestWithParam<Ball> {};

TEST_P(SmoothBall, HasItsVolumeAndItsNormals) {
    constexpr double radius = 20;
    constexpr glm::dvec3 center(1.3, -2.1, 0.6);
    const Ball ball = GetParam();
    const SmoothMeshes meshes =
        mesh_all(make_chunks(keys_round_origin(ball.coarse), round_origin(32), [&](glm::dvec3 p, int width) {
            const CellValues values = from_distance(glm::distance(p, center) - radius, width);
            return ball.has_distances ? values : CellValues{values.id};
        }));
    EXPECT_TRUE(closed_and_manifold(meshes));
    EXPECT_NEAR(enclosed_volume(meshes) / (4 * std::numbers::pi / 3 * radius * radius * radius), 1,
                ball.volume_error);
    double worst_degrees = 0;
    double worst_radius = 0;
    std::map<std::array<double, 3>, std::array<std::int8_t, 4>> normals;
    for_each_corner(meshes, MatterState::solid, [&](glm::dvec3 p, const SmoothVertex& vertex) {
        worst_degrees = std::max(worst_degrees, degrees_between(normal_of(vertex), p - center));
        worst_radius = std::max(worst_radius, std::abs(glm::distance(p, center) - radius));
        ASSERT_EQ(normals.try_emplace({p.x, p.y, p.z}, vertex.normal).first->second, vertex.normal);
    });
    EXPECT_LT(worst_degrees, ball.worst_degrees);
    EXPECT_LT(worst_radius, ball.radius_error);
}

INSTANTIATE_TEST_SUITE_P(Levels, SmoothBall,
                         testing::Values(Ball{0, true, 0.003, 0.03, 2}, Ball{0x0F, true, 0.01, 0.1, 4},
                                         Ball{0x96, true, 0.01, 0.1, 4}, Ball{0, false, 0.01, 0.5, 30}));

TEST(Smooth, AWallOfBlocksKeepsItsThickness) {
    const Box wall{{2, 2, 5}, {12, 12, 6}};
    int corners = 0;
    for_each_corner(
        mesh_all(make_chunks(first_chunk, wall, [](glm::dvec3, int) { return CellValues{rock}; })),
        MatterState::solid, [&](glm::dvec3 p, const SmoothVertex& vertex) {
            if (std::max(std::abs(p.x - 7), std::abs(p.y - 7)) > 4) return;
            ++corners;
            EXPECT_EQ(p.z, 5.5 + normal_of(vertex).z / 2);
        });
    EXPECT_GT(corners, 0);
}

TEST(Smooth, AVertexHasTheLightOfItsOpenCell) {
    const Chunks chunks = make_chunks(keys_round_origin(0), round_origin(10), random_cells(3, {air, rock}));
    const Surroundings surroundings = surroundings_of({}, chunks);
    SkyAbove sky;
    for (Columns& columns : sky) columns.fill(~std::uint64_t{0});
    const ChunkLight light(surroundings, sky, smooth_types());
    std::set<std::uint32_t> seen;
    for (const SmoothVertex& vertex : mesh_smooth(surroundings, smooth_types(), {&light}).vertices) {
        // The solid cell is dark.
        const glm::dvec3 p = position_of({}, vertex) - 0.5;
        ASSERT_EQ(vertex.light, light.get(glm::floor(p)).bytes() | light.get(glm::ceil(p)).bytes());
        seen.insert(vertex.light);
    }
    EXPECT_GT(seen.size(), 3u);
}

struct Lake {
    int coarse;
    double slope;
    double deepest_dip;  ///< Of the surface, where it is above the ground.
};

class SmoothLake : public testing::TestWithParam<Lake> {};

TEST_P(SmoothLake, IsLevelAndEndsUnderItsShore) {
    constexpr double level = 2;
    constexpr double radius = 17.3;
    const Lake lake = GetParam();
    const auto above_ground = [&](glm::dvec3 p) {
        return (p.y - level - lake.slope * (std::hypot(p.x, p.z) - radius)) / std::hypot(1, lake.slope);
    };
    const auto mesh_with = [&](MaterialId filling) {
        return mesh_all(make_chunks(keys_round_origin(lake.coarse), {{-32, -16, -32}, {32, 16, 32}},
                                    [&](glm::dvec3 p, int width) {
                                        const double distance = std::min(above_ground(p), p.y + 8);
                                        return from_distance(distance, width, p.y < level ? filling : air);
                                    }));
    };
    const SmoothMeshes meshes = mesh_with(water);
    EXPECT_TRUE(closed_and_manifold(meshes));
    EXPECT_EQ(enclosed_volume(meshes), enclosed_volume(mesh_with(air)));
    int corners = 0;
    for_each_corner(meshes, MatterState::liquid, [&](glm::dvec3 p, const SmoothVertex& vertex) {
        ASSERT_EQ(vertex.material, water);
        ASSERT_LE(p.y, level);
        ASSERT_GE(p.y, level - (above_ground(p) > 0 ? 0 : lake.deepest_dip));
        corners += above_ground(p) > 0 ? 1 : 0;
        ASSERT_EQ(normal_of(vertex), glm::dvec3(0, 1, 0));
    });
    EXPECT_GT(corners, 300);
    const std::vector<glm::dvec3> rim = liquid_rim(meshes);
    EXPECT_FALSE(rim.empty());
    for (const glm::dvec3 p : rim) ASSERT_LT(above_ground(p), 0) << p.x << " " << p.y << " " << p.z;
}

INSTANTIATE_TEST_SUITE_P(Shores, SmoothLake,
                         testing::Values(Lake{0, 8, 0.07}, Lake{0, 1, 0.07}, Lake{0, 0.25, 0},
                                         Lake{0, 0.05, 0.5}, Lake{0x11, 0.5, 1}, Lake{0x55, 0.3, 1},
                                         Lake{0xA5, 2, 1}));

TEST(Smooth, LiquidInTheOpenIsClosedAcrossLevels) {
    for (int coarse = 0; coarse < 256; coarse += 5) {
        const SmoothMeshes meshes = mesh_all(make_chunks(keys_round_origin(coarse), round_origin(4),
                                                         random_cells(coarse, {air, reed, water})));
        std::size_t indices = 0;
        for (const auto& [key, mesh] : meshes) {
            ASSERT_EQ(mesh.first_liquid, 0u);
            indices += mesh.indices.size();
        }
        ASSERT_GT(indices, 0u);
        ASSERT_TRUE(liquid_rim(meshes).empty()) << coarse;
    }
}

TEST(Smooth, UnpackingKeepsTheTrianglesAndPartsTheSurfaces) {
    const SmoothMesh mesh =
        mesh_all(make_chunks(first_chunk, round_origin(6), random_cells(5, {air, rock, water})))[{}];
    Triangles solid;
    Triangles liquid;
    Triangles both;
    unpack(mesh, solid, liquid);
    unpack(mesh, both, both);
    EXPECT_EQ(solid.indices.size(), mesh.first_liquid);
    EXPECT_EQ(solid.vertices.size() + liquid.vertices.size(), mesh.vertices.size());
    EXPECT_EQ(liquid.vertices.at(0).material, water);
    ASSERT_EQ(both.indices.size(), mesh.indices.size());
    for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
        const SmoothVertex& packed = mesh.vertices[mesh.indices[i]];
        const MeshVertex& plain = both.vertices[both.indices[i]];
        ASSERT_EQ(glm::dvec3(plain.position), position_of({}, packed));
        ASSERT_LT(glm::distance(glm::dvec3(plain.normal), normal_of(packed)), 1e-6);
        ASSERT_EQ(plain.light, glm::vec4(1, 0, 0, 0));
    }
}

}  // namespace
}  // namespace karst::test
