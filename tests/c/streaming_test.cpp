// Generators, meshes and rays.
#include <cmath>
#include <glm/geometric.hpp>
#include <map>
#include <numbers>

#include "c/fixture.h"

namespace karst::test {
namespace {

/// The triangles of all of a loader's meshes, kept as an engine would. It checks each event.
class MeshMirror {
public:
    explicit MeshMirror(karst_loader loader) : loader_(loader) {}

    /// Returns how many were added, replaced and removed.
    std::array<int, 3> take(size_t limit = 0) {
        const karst_mesh* first = nullptr;
        size_t count = 0;
        EXPECT_OK(karst_loader_take_meshes(loader_, limit, &first, &count));
        std::array<int, 3> events{};
        for (const karst_mesh& mesh : std::vector(first, first + count)) {
            ++events.at(mesh.event);
            EXPECT_EQ(slots.contains(mesh.slot), mesh.event != KARST_MESH_ADDED);
            slots.erase(mesh.slot);
            if (mesh.event != KARST_MESH_REMOVED) slots[mesh.slot] = triangles_of(mesh);
        }
        return events;
    }

    /// What a layer's triangles enclose, by the divergence theorem. It is negative if they are inside out.
    [[nodiscard]] double volume(int layer, uint16_t material) const {
        double sum = 0;
        for (const auto& [slot, triangles] : slots) {
            for (const auto& [corners, its_layer, its_material] : triangles) {
                if (its_layer == layer && its_material == material)
                    sum += glm::dot(corners[0], glm::cross(corners[1], corners[2])) / 6;
            }
        }
        return sum;
    }

    struct Triangle {
        std::array<glm::dvec3, 3> corners;
        int layer;
        uint16_t material;
    };
    std::map<uint32_t, std::vector<Triangle>> slots;

private:
    static std::vector<Triangle> triangles_of(const karst_mesh& mesh) {
        const std::vector<karst_vertex> vertices(mesh.vertices, mesh.vertices + mesh.vertex_count);
        const glm::dvec3 origin(mesh.origin.x, mesh.origin.y, mesh.origin.z);
        std::vector<Triangle> triangles(mesh.index_count / 3);
        for (uint32_t i = 0; i < mesh.index_count; ++i) {
            const karst_vertex& vertex = vertices.at(mesh.indices[i]);
            Triangle& triangle = triangles.at(i / 3);
            triangle.corners[i % 3] =
                origin + glm::dvec3(vertex.position[0], vertex.position[1], vertex.position[2]) *
                             double(mesh.cell_size);
            triangle.layer = int(i >= mesh.first_cut_out) + int(i >= mesh.first_translucent);
            triangle.material = vertex.material;
        }
        return triangles;
    }

    karst_loader loader_;
};

constexpr double ball_radius = 20.3;
constexpr double ball_volume = 4 * std::numbers::pi / 3 * ball_radius * ball_radius * ball_radius;

/// A ball of stone around the origin, with distances.
int32_t smooth_ball(void* /*user*/, const karst_chunk* chunk) {
    const glm::ivec3 origin(chunk->origin.x, chunk->origin.y, chunk->origin.z);
    const double cell = chunk->cell_size;
    if (glm::length(glm::dvec3(origin) + 32 * cell) > 64 * cell) return KARST_CHUNK_UNIFORM;
    if (chunk->distances == nullptr) return KARST_CHUNK_FAILED;
    for (int i = 0; i < 64 * 64 * 64; ++i) {
        const glm::dvec3 p = glm::dvec3(origin) + (glm::dvec3(i & 63, i >> 6 & 63, i >> 12) + 0.5) * cell;
        chunk->distances[i] = static_cast<float>((glm::length(p) - ball_radius) / cell);
        if (chunk->distances[i] < 0) chunk->ids[i] = stone;
    }
    return KARST_CHUNK_FILLED;
}

TEST_F(CApi, AGeneratorsCellsHaveXFastest) {
    create([](void*, const karst_chunk* chunk) -> int32_t {
        if (chunk->origin.x == 64 && chunk->origin.y == -64 && chunk->origin.z == 128)
            chunk->ids[1 + 64 * (2 + 64 * 3)] = glass;
        return KARST_CHUNK_FILLED;
    });
    EXPECT_EQ(at({65, -62, 131}), glass);
    EXPECT_EQ(at({65, -61, 130}), 0);
}

TEST_F(CApi, AGeneratorsFailuresAreReported) {
    create([](void*, const karst_chunk* chunk) -> int32_t {
        if (chunk->origin.x == 640) chunk->ids[100] = 4;
        return chunk->origin.x == 0 ? KARST_CHUNK_FAILED : KARST_CHUNK_FILLED;
    });
    uint16_t id = 0;
    EXPECT_FAILS(karst_world_get(world, {0, 64, 0}, &id), KARST_CANCELLED, "(0, 64, 0)");
    EXPECT_FAILS(karst_world_get(world, {640, 0, 0}, &id), KARST_INVALID_ARGUMENT, "the id 4");
    ASSERT_NE(load().id, 0);
    const std::vector<karst_problem> found = problems();
    ASSERT_FALSE(found.empty());
    EXPECT_EQ(found[0].code, KARST_CANCELLED);
    EXPECT_NE(std::string(found[0].message).find("the generator failed"), std::string::npos);
    EXPECT_TRUE(problems().empty());
}

TEST_F(CApi, MeshesFollowEditsAndEncloseTheVoxels) {
    create();
    fill({{60, 2, 2}, {70, 6, 7}}, stone);
    fill({{10, 10, 10}, {13, 12, 12}}, glass);
    fill({{20, 20, 20}, {21, 21, 21}}, leaves);
    MeshMirror mirror(load(KARST_MESHER_AUTO));
    EXPECT_EQ(mirror.take(), (std::array{2, 0, 0}));
    EXPECT_NEAR(mirror.volume(KARST_OPAQUE, stone), 200, 1e-6);
    EXPECT_NEAR(mirror.volume(KARST_CUT_OUT, leaves), 1, 1e-6);
    EXPECT_NEAR(mirror.volume(KARST_TRANSLUCENT, glass), 12, 1e-6);
    EXPECT_EQ(mirror.take(), (std::array{0, 0, 0}));

    // A limit spreads the three events, with the removal last.
    fill({{64, 2, 2}, {70, 6, 7}}, 0);
    fill({{-30, -30, -30}, {-28, -28, -28}}, stone);
    ASSERT_OK(karst_world_wait(world, nullptr));
    EXPECT_EQ(mirror.take(2), (std::array{1, 1, 0}));
    EXPECT_EQ(mirror.take(2), (std::array{0, 0, 1}));
    EXPECT_NEAR(mirror.volume(KARST_OPAQUE, stone), 88, 1e-6);

    fill({{30, 100, 30}, {31, 101, 31}}, stone);
    ASSERT_OK(karst_world_wait(world, nullptr));
    EXPECT_EQ(mirror.take()[KARST_MESH_ADDED], 1);
    EXPECT_EQ(mirror.slots.rbegin()->first, 2) << "the free slot is used again";
}

TEST_F(CApi, FarMeshesHaveLargerCells) {
    options.threads = 1;
    create();
    fill({{256, 8, 8}, {272, 24, 24}}, stone);
    karst_loader_options settings = defaults(karst_default_loader_options);
    settings.view_distance = 300;
    karst_loader loader{};
    ASSERT_OK(karst_loader_create(world, &settings, &loader));
    EXPECT_GT(info().awaited_chunks, 0);
    ASSERT_OK(karst_world_wait(world, nullptr));
    EXPECT_EQ(info().awaited_chunks, 0);
    MeshMirror mirror(loader);
    EXPECT_EQ(mirror.take(), (std::array{1, 0, 0}));
    EXPECT_NEAR(mirror.volume(KARST_OPAQUE, stone), 4096, 1e-6);

    ASSERT_OK(karst_loader_move(loader, {256, 0, 0}));
    ASSERT_OK(karst_world_wait(world, nullptr));
    EXPECT_EQ(mirror.take(), (std::array{1, 0, 1}));
    EXPECT_NEAR(mirror.volume(KARST_OPAQUE, stone), 4096, 1e-6);
}

TEST_F(CApi, ASmoothWorldHasRoundMeshesAndRaysAlsoFromItsSave) {
    options.smooth = true;
    create(smooth_ball);
    const std::string path = (folder / "ball.karst").string();
    ASSERT_OK(karst_world_save_as(world, path.c_str(), false));
    ASSERT_OK(karst_world_destroy(world, false));
    options.smooth = false;
    ASSERT_OK(karst_world_open(path.c_str(), &options, &world));
    EXPECT_TRUE(info().smooth);

    const karst_loader loader = load(KARST_MESHER_AUTO);
    MeshMirror mirror(loader);
    EXPECT_EQ(mirror.take()[KARST_MESH_ADDED], 8);
    EXPECT_NEAR(mirror.volume(KARST_OPAQUE, stone), ball_volume, 0.01 * ball_volume);
    const karst_ray ray{{20, 30, 60}, {-2, -3, -6}, 100};
    karst_hit hit{};
    ASSERT_OK(karst_loader_raycast(loader, &ray, &hit));
    EXPECT_NEAR(hit.distance, 70 - ball_radius, 0.05);
    EXPECT_NEAR(hit.normal.z, 6.0 / 7, 0.05);
}

TEST_F(CApi, ARayMeetsTheWorldAsOfTheLastUpdate) {
    create(flat_ground);
    const karst_loader loader = load();
    const karst_ray ray{{0.5, 4, 2.5}, {3e-40, -4e-40, 0}, INFINITY};
    karst_hit hit{};
    ASSERT_OK(karst_loader_raycast(loader, &ray, &hit));
    EXPECT_TRUE(hit.hit);
    EXPECT_NEAR(hit.distance, 5, 1e-5);
    EXPECT_NEAR(hit.position.x, 3.5, 1e-5);
    EXPECT_EQ(hit.normal.y, 1);
    EXPECT_EQ(std::tuple(hit.voxel.x, hit.voxel.y, hit.voxel.z, hit.material), std::tuple(3, -1, 2, stone));

    fill({{0, 0, 0}, {8, 2, 8}}, glass);
    ASSERT_OK(karst_world_wait(world, nullptr));
    ASSERT_OK(karst_loader_raycast(loader, &ray, &hit));
    EXPECT_NEAR(hit.distance, 2.5, 1e-5);
    EXPECT_EQ(hit.material, glass);

    std::vector<karst_ray> misses(6, ray);
    misses[0].max_distance = 2;
    misses[1].max_distance = NAN;
    misses[2].max_distance = -1e300;
    misses[3].direction = {};
    misses[4].direction.x = INFINITY;
    misses[5].origin.y = NAN;
    for (const karst_ray& miss : misses) {
        ASSERT_OK(karst_loader_raycast(loader, &miss, &hit));
        EXPECT_FALSE(hit.hit) << &miss - misses.data();
    }
}

TEST_F(CApi, ASnapshotAnswersBatchesAfterItsWorldIsGone) {
    create(flat_ground);
    karst_snapshot snapshot{};
    ASSERT_OK(karst_snapshot_create(load(), &snapshot));
    fill({{-9, 0, -9}, {9, 1, 9}}, glass);
    ASSERT_OK(karst_world_wait(world, nullptr));
    ASSERT_OK(karst_world_destroy(world, false));

    std::vector<karst_ray> rays(10001);
    for (size_t i = 0; i < rays.size(); ++i) {
        const auto turn = static_cast<double>(i);
        rays[i] = {{0, 2 + turn / 1000, 0}, {std::cos(turn), i % 7 == 0 ? 1.0 : -1.0, std::sin(turn)}, 100};
    }
    std::vector<karst_hit> hits(rays.size());
    ASSERT_OK(karst_snapshot_raycast(snapshot, rays.data(), hits.data(), rays.size()));
    for (size_t i = 0; i < rays.size(); ++i)
        ASSERT_NEAR(hits[i].distance, i % 7 == 0 ? 0 : rays[i].origin.y * std::numbers::sqrt2, 1e-4) << i;
    EXPECT_OK(karst_snapshot_raycast(snapshot, nullptr, nullptr, 0));
    EXPECT_FAILS(karst_snapshot_raycast(snapshot, rays.data(), nullptr, 1), KARST_INVALID_ARGUMENT, "'hits'");
    EXPECT_OK(karst_snapshot_destroy(snapshot));
}

}  // namespace
}  // namespace karst::test
