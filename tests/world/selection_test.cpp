// Selections, against the same work done voxel by voxel.
#include "karst/brush/selection.h"

#include <glm/common.hpp>
#include <set>

#include "support/helpers.h"

namespace karst::test {
namespace {

using VoxelMap = std::map<VoxelPos, MaterialId>;

/// It lies across the corner of eight chunks.
constexpr Box noise_box = Box::cube({-5, -5, -5}, 10);

VoxelMap map_of(const Volume& volume) {
    VoxelMap voxels;
    volume.for_each_solid([&](VoxelPos p, MaterialId id) { voxels[p] = id; });
    return voxels;
}

Volume speckled(Random& random, int percent) {
    Volume volume;
    for_each_voxel(noise_box, [&](VoxelPos p) {
        if (random.integer(0, 100) < percent) volume.set(p, static_cast<MaterialId>(random.integer(1, 3)));
    });
    return volume;
}

/// Grows a set from `start` by comparing all pairs, until nothing more joins.
VoxelMap grown(const VoxelMap& candidates, VoxelPos start, bool diagonal) {
    if (!candidates.contains(start)) return {};
    VoxelMap part{*candidates.find(start)};
    for (std::vector waiting{start}; !waiting.empty();) {
        const VoxelPos from = waiting.back();
        waiting.pop_back();
        for (const auto& [p, id] : candidates) {
            const glm::ivec3 gap = glm::abs(p - from);
            const int distance = diagonal ? std::max({gap.x, gap.y, gap.z}) : gap.x + gap.y + gap.z;
            if (distance == 1 && part.emplace(p, id).second) waiting.push_back(p);
        }
    }
    return part;
}

TEST(Selections, SpreadAsABruteForceSearchDoes) {
    std::size_t found = 0;
    for (unsigned seed = 0; seed < 120; ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        const Volume volume = speckled(random, 45);
        const VoxelPos start = random.voxel(noise_box);
        const Spread spread{seed % 2 == 0, seed % 4 < 2};
        const auto face = static_cast<Face>(random.integer(0, 6));
        VoxelMap candidates = map_of(volume);
        std::erase_if(candidates, [&](const auto& voxel) {
            return spread.same_material && voxel.second != volume.get(start);
        });
        if (spread.same_material) {
            EXPECT_EQ(map_of(select_material(volume, volume.get(start))), candidates);
        }
        EXPECT_EQ(map_of(select_connected(volume, start, spread)), grown(candidates, start, spread.diagonal));
        std::erase_if(candidates, [&](const auto& voxel) {
            return (voxel.first - start) * normal_of(face) != glm::ivec3(0) ||
                   volume.get(voxel.first + normal_of(face)) != air;
        });
        const VoxelMap surface = map_of(select_face(volume, start, face, spread));
        EXPECT_EQ(surface, grown(candidates, start, spread.diagonal));
        found += surface.size();
    }
    EXPECT_GT(found, 100);
}

TEST(Selections, CombineVoxelByVoxel) {
    Random random(1);
    Volume a = speckled(random, 50);
    Volume b = speckled(random, 50);
    fill(a, Box::cube({16, 0, 0}, 32), 3);
    fill(b, Box::cube({32, 0, 0}, 40), 4);
    const Volume both = union_of(a, b);
    const Volume common = intersection(a, b);
    const Volume rest = difference(a, b);
    for_each_voxel({{-6, -6, -6}, {74, 42, 42}}, [&](VoxelPos p) {
        const bool in_b = b.get(p) != air;
        ASSERT_EQ(both.get(p), in_b ? b.get(p) : a.get(p)) << p;
        ASSERT_EQ(common.get(p), in_b ? a.get(p) : air) << p;
        ASSERT_EQ(rest.get(p), in_b ? air : a.get(p)) << p;
    });
    EXPECT_TRUE(difference(a, a).chunk_positions().empty());
}

TEST(Selections, ExtrudeAlongTheNormalAndStopAtTheEndOfTheWorld) {
    Volume face;
    face.set({0, 0, 0}, 1);
    face.set({world_limit - 2, 1, 0}, 2);
    EXPECT_EQ(map_of(extruded(face, Face::pos_x, 1, 2)),
              (VoxelMap{{{1, 0, 0}, 1}, {{2, 0, 0}, 1}, {{world_limit - 1, 1, 0}, 2}}));
    EXPECT_EQ(extruded(face, Face::neg_y, -2, 0).get({0, 2, 0}), 1);
}

TEST(Selections, AClipTurnsAsAPasteTurnsItAndScalesToWholeBlocks) {
    Random random(2);
    VoxelEdit source(speckled(random, 60));
    must(source.set({-5, -5, -3}, 1));
    must(source.set_data_at({-5, -5, -3}, "chest"));
    const Clip clip = must(source.copy({{-5, -5, -5}, {0, -1, -2}}));
    for (int turns = 0; turns < 4; ++turns) {
        VoxelEdit pasted{Volume()};
        must(pasted.paste(clip, {}, {.quarter_turns = turns, .mirror = {false, true, false}}));
        const Clip turned = must(transformed(
            clip,
            placement_of({.rotation = rotation_from_degrees(0, 90.0 * turns, 0), .scale = {1, -1, 1}}).axes));
        EXPECT_EQ(map_of(turned.voxels), map_of(pasted.volume()));
        EXPECT_EQ(turned.data, must(pasted.data_in(Box::cube({}, 9))));
    }
    const Clip doubled = must(transformed(clip, glm::dmat3(2)));
    EXPECT_EQ(doubled.size, 2 * clip.size);
    for_each_voxel(Box::cube({}, 12), [&](VoxelPos p) {
        ASSERT_EQ(doubled.voxels.get(p), clip.voxels.get(VoxelPos::from(p.vec() / 2))) << p;
    });
    EXPECT_EQ(must(transformed(doubled, glm::dmat3(0.5))).voxels, clip.voxels);
}

}  // namespace
}  // namespace karst::test
