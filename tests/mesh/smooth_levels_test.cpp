// Smooth meshes of liquids that have levels or share their voxels.
#include "support/smooth_fields.h"
#include "support/wet_volumes.h"

namespace karst::test {
namespace {

constexpr MaterialId bedrock = smooth_ids::rock, pond = smooth_ids::water, rush = smooth_ids::reed;

/// Gives each cell of the finest level in `region` what `change(VoxelPos, MaterialId)` makes of it.
template <class Change>
Chunks with_levels(Chunks chunks, const Box& region, Change change) {
    for (auto& [key, chunk] : chunks) {
        if (key.level > 0) continue;
        Volume volume;
        volume.set_chunk(key.position, chunk);
        write_cells(volume, intersection(region, key.box()),
                    [&](VoxelPos p) { return change(p, volume.get(p)); });
        chunk = volume.chunk(key.position);
    }
    return chunks;
}

/// Of the triangles of the liquids, with their normals.
std::vector<std::pair<glm::dvec3, SmoothVertex>> liquid_corners_of(const SmoothMeshes& meshes) {
    std::vector<std::pair<glm::dvec3, SmoothVertex>> corners;
    for (const auto& [key, mesh] : meshes) {
        for (const std::uint32_t index : std::span(mesh.indices).subspan(mesh.first_liquid))
            corners.emplace_back(position_of(key, mesh.vertices[index]), mesh.vertices[index]);
    }
    return corners;
}

void check_lake(double slope, int amount) {
    constexpr Box region{{-24, -12, -24}, {24, 12, 24}};
    SCOPED_TRACE(testing::Message() << slope << " " << amount);
    const double level = 1 + amount / 256.0;
    const auto above_ground = [&](glm::dvec3 p) {
        return (p.y - 2 - slope * (std::hypot(p.x, p.z) - 13.3)) / std::hypot(1, slope);
    };
    const Chunks full = make_chunks(keys_round_origin(0), region, [&](glm::dvec3 p, int) {
        return from_distance(std::min(above_ground(p), p.y + 8), 1, p.y < 2 ? pond : air);
    });
    const SmoothMeshes meshes =
        mesh_all(with_levels(full, region, [&](VoxelPos p, MaterialId id) -> LiquidCell {
            if (id != pond) return {id};
            const auto fill = static_cast<std::uint16_t>(p.y == 1 ? amount : 0);
            return (p.x + p.z) % 3 == 0 ? LiquidCell{rush, pond, fill} : LiquidCell{pond, air, fill};
        }));
    int in_the_open = 0;
    for (const auto& [p, vertex] : liquid_corners_of(meshes)) {
        ASSERT_EQ(vertex.material, pond);
        ASSERT_EQ(vertex.normal[1], 127);
        if (above_ground(p) < 0) continue;
        // Where the ground stands above the level in a wet cell, a film lies on it.
        ASSERT_TRUE(p.y == level || (p.y > level && p.y < 1.54 && above_ground(p) < 0.05)) << p.y;
        in_the_open += p.y == level ? 1 : 0;
    }
    EXPECT_GT(in_the_open, 1000);
    const std::vector<glm::dvec3> rim = liquid_rim(meshes);
    EXPECT_FALSE(rim.empty());
    for (const glm::dvec3 p : rim) ASSERT_LT(above_ground(p), 0) << p.x << " " << p.y << " " << p.z;
}

TEST(SmoothLevels, ALakeLiesAtItsLevelAndEndsUnderItsShore) {
    for (const double slope : {8.0, 1.0, 0.25}) {
        for (const int amount : {8, 100, 160, 250}) check_lake(slope, amount);
    }
}

TEST(SmoothLevels, AFilmLiesJustAboveAFloorOfAnyHeightAndUnderACeiling) {
    constexpr Box region{{-12, -6, -12}, {12, 6, 12}};
    constexpr Box puddle{{-4, 0, -4}, {4, 1, 4}};
    for (const auto& [floor, has_ceiling] :
         {std::pair(0.0, false), {0.375, false}, {-0.25, false}, {0.0, true}}) {
        const Chunks dry = make_chunks(
            keys_round_origin(0), region, [&, ground = floor, roofed = has_ceiling](glm::dvec3 p, int) {
                return from_distance(std::min(p.y - ground, roofed ? 1 - p.y : 9), 1);
            });
        const SmoothMeshes meshes =
            mesh_all(with_levels(dry, puddle, [](VoxelPos, MaterialId) { return LiquidCell{pond, air, 8}; }));
        const double top = std::max(floor, 0.0) + 1.0 / 32;
        int on_top = 0;
        for (const auto& [p, vertex] : liquid_corners_of(meshes)) {
            ASSERT_LE(p.y, top) << floor;
            if (std::max(std::abs(p.x), std::abs(p.z)) > 3.5) continue;
            ASSERT_EQ(p.y, top) << floor;
            ASSERT_GT(vertex.normal[1], 125);
            ++on_top;
        }
        EXPECT_GE(on_top, 7 * 7 * 6) << floor;
        for (const glm::dvec3 p : liquid_rim(meshes)) ASSERT_LT(p.y, floor);
    }
}

TEST(SmoothLevels, LiquidInTheOpenIsClosedAcrossLevels) {
    constexpr Box region = Box::cube({-4, -4, -4}, 8);
    for (int coarse = 0; coarse < 255; coarse += 23) {
        Random random(coarse);
        const Chunks full =
            make_chunks(keys_round_origin(coarse), region, random_cells(coarse, {air, rush, pond}));
        const SmoothMeshes meshes =
            mesh_all(with_levels(full, region, [&](VoxelPos, MaterialId id) -> LiquidCell {
                if (id == pond) return {pond, air, random_fill(random)};
                return id == rush && random.integer(0, 2) == 0 ? LiquidCell{rush, pond, random_fill(random)}
                                                               : LiquidCell{id};
            }));
        ASSERT_FALSE(liquid_corners_of(meshes).empty());
        ASSERT_TRUE(liquid_rim(meshes).empty()) << coarse;
    }
}

TEST(SmoothLevels, PlantsInWaterLeaveItsSurfaceAsItIs) {
    constexpr Box region = Box::cube({-4, -4, -4}, 8);
    const Chunks plain = make_chunks(keys_round_origin(0x12), region, random_cells(4, {air, bedrock, pond}));
    const SmoothMeshes expected = mesh_all(plain);
    const SmoothMeshes planted = mesh_all(with_levels(plain, region, [](VoxelPos, MaterialId id) {
        return id == pond ? LiquidCell{rush, pond} : LiquidCell{id};
    }));
    for (const auto& [key, mesh] : expected) {
        EXPECT_TRUE(planted.at(key).vertices == mesh.vertices);
        EXPECT_EQ(planted.at(key).indices, mesh.indices);
    }
}

}  // namespace
}  // namespace karst::test
